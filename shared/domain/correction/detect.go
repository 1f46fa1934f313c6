package correction

import (
	"regexp"
	"strings"
	"sync"
)

// Remark is something that a person said about an agent's work.
type Remark struct {
	Text string
	// Stopped is set if they interrupted the agent, or refused a tool call, to say it.
	Stopped bool
	// Reply is what the agent answered, if that is known.
	Reply string
}

// Only the start of a text is read: what follows is mostly a pasted log, or a new subject.
const (
	wordsOfRemark = 80
	wordsOfReply  = 25
)

// cue is a phrase that is evidence of a correction. It is matched against lower-case words, one space apart.
func cue(phrases ...string) *regexp.Regexp {
	return regexp.MustCompile(`\b(` + strings.Join(phrases, "|") + `)\b`)
}

type cues struct{ harmless, firm, weak, admission, concession *regexp.Regexp }

var english = sync.OnceValue(func() cues {
	const not = `(don t|dont|do not|doesn t|doesnt|does not|didn t|didnt|did not|isn t|is not|aren t|are not|wasn t|was not|not)`
	return cues{
		harmless: cue(`no (problem|worries|thanks|rush)`, `(don t|do not) (know|worry|mind|forget)`, `not sure`, `if not`, `or not`, `i was (wrong|mistaken)`),
		firm: cue(
			`^(no|nope|wrong|stop|wait|undo|revert|don t|dont|do not|never|not)`,
			`you (\w+ )?(forgot|missed|broke|ignored|skipped|removed|deleted|never|didn t|didnt|did not|haven t|have not|shouldn t|should not|should have|keep|were supposed)`,
			`why (did|didn t|are|aren t|do|don t|would|have) you`, `i (\w+ )?(said|told you|asked|meant|was talking about|would have (expected|thought))`,
			`i (didn t|did not|never) (ask|say|want|mean)`, `not what i`, `(that s|that is|this is|it s|it is|is|are|looks) (\w+ )?(wrong|incorrect|broken|not right|not correct)`,
			not+` (\w+ ){0,2}work(ing)?`, `still (\w+ )?(fail\w*|broken|wrong|see\w*|get\w*|show\w*|has|have the|not|doesn t|isn t|no|the same)`,
			`(tests?|lint|build|checks?|ci) (is |are )?(fail\w*|red|broken)`, `(shouldn t|should not) (be|have|use)`, `we (don t|do not|never) (need|use|want)`,
			`(don t|do not|never|stop) (use|using|add|adding|touch|edit|modify|change|commit|push|create|mock)`, `(revert|undo) (that|this|it|the|your)`,
			`too (complex|complicated|verbose)`, `over ?engineer\w*`, `^(please |always )*run the tests`, `run (the )?tests (before|first)`, `always (use|run)`,
		),
		weak: cue(
			not, `^(\w+ )?(but|hmm+|actually|really)`, `instead`, `rather`, `should(n t)?`, `why`, `wrong`, `missing`, `redundant`, `duplicat\w+`,
			`unnecessary`, `simplif\w+`, `fail(s|ed|ing)`, `broken?`, `bug(ged|gy)?`, `i (would |d )?(prefer|expect\w*)`, `can t`, `never`, `avoid`, `try again`,
		),
		admission:  cue(`you (re|are|were) (\w+ )?(right|correct)`, `(good|great|excellent|nice|fair) catch`, `sorry`, `apolog\w+`, `my (mistake|bad|error)`, `i (should have|missed|misread|misunderstood|forgot|was wrong)`),
		concession: cue(`(good|fair|valid) (point|call)`, `fair enough`, `^(agreed|understood|fixed|reverted)`),
	}
})

// Corrects reports whether a remark tells the agent that its work, or its way of working, was wrong. It takes one firm
// cue, or two weak ones of different kinds. It reads English only.
func (r Remark) Corrects() bool {
	c, reply := english(), opening(r.Reply, wordsOfReply)
	said := strings.TrimSpace(c.harmless.ReplaceAllString(opening(r.Text, wordsOfRemark), ""))
	if !strings.Contains(said, " ") { // a bare "no" teaches nothing
		return false
	}
	if c.firm.MatchString(said) || c.admission.MatchString(reply) {
		return true
	}
	weak := 0
	for _, found := range []bool{c.weak.MatchString(said), c.concession.MatchString(reply), r.Stopped} {
		if found {
			weak++
		}
	}
	return weak >= 2
}

func opening(text string, most int) string {
	all := words(text)
	return strings.Join(all[:min(len(all), most)], " ")
}
