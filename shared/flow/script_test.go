package flow_test

import (
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const storeGo = `package shop

func Save(path string, order Order) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	query := "SELECT * FROM orders WHERE id = " + order.ID
	return write(file, query)
}
`

func shop() map[string]string {
	return map[string]string{"store.go": storeGo, "go.mod": "module shop\n"}
}

type claim struct {
	Title    string             `json:"title"`
	Body     string             `json:"body"`
	Fix      string             `json:"fix"`
	Severity finding.Severity   `json:"severity"`
	Evidence []finding.Evidence `json:"evidence"`
}

func (c claim) citing(evidence ...finding.Evidence) claim {
	c.Evidence = evidence
	return c
}

func closeIgnored() claim {
	return claim{
		Title: "Close error ignored", Body: "Save ignores the error from Close, so a failed write of the order file goes unnoticed.",
		Fix: "Return it.", Severity: finding.Medium, Evidence: []finding.Evidence{{Path: "store.go", Line: 8, Quote: "defer file.Close()"}},
	}
}

func injection() claim {
	return claim{
		Title: "SQL injection through the order id", Body: "The order id is joined into the query unescaped, so a customer can run any SQL.",
		Fix: "Use a parameter.", Severity: finding.High, Evidence: []finding.Evidence{{Path: "store.go", Line: 9, Quote: `WHERE id = " + order.ID`}},
	}
}

type ruling struct {
	Verdict  string           `json:"verdict"`
	Reason   string           `json:"reason"`
	Severity finding.Severity `json:"severity,omitempty"`
	Body     string           `json:"body,omitempty"`
	SameAs   string           `json:"same_as,omitempty"`
}

func calls(calls ...model.Call) modeltest.Turn { return modeltest.Turn{Calls: calls} }

func open(tool, file string) model.Call {
	return modeltest.Call(tool, struct {
		Path string `json:"path"`
	}{file})
}

func finish(complete bool) model.Call {
	return modeltest.Call("finish", struct {
		Complete bool `json:"complete"`
	}{complete})
}

// turnOf counts a conversation's turns from 0, so that a script needs no state and survives a restart.
func turnOf(request model.Request) int { return len(request.Messages) / 2 }

// reports reads a file, reports the claims, and finishes.
func reports(file string, claims ...claim) modeltest.Script {
	return func(request model.Request) modeltest.Turn {
		switch turn := turnOf(request); {
		case turn == 0:
			return calls(open("read", file))
		case turn == 1 && len(claims) > 0:
			var all []model.Call
			for _, c := range claims {
				all = append(all, modeltest.Call("report_finding", c))
			}
			return calls(all...)
		default:
			return calls(finish(true))
		}
	}
}

func rules(r ruling) modeltest.Script { return always(calls(modeltest.Call("rule", r))) }

func always(turn modeltest.Turn) modeltest.Script {
	return func(model.Request) modeltest.Turn { return turn }
}

// shown is all the text that a request put before the model.
func shown(request model.Request) string {
	text := request.System
	for _, m := range request.Messages {
		text += m.Text
		for _, result := range m.Results {
			text += result.Text
		}
	}
	return text
}
