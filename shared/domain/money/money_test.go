package money_test

import (
	"encoding/json"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{"10": "$10.00", " $2.5": "$2.50", "0.0004": "$0.0004", "0": "$0.00"} {
		if got, err := money.Parse(text); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "NaN", "Inf", "1,50", "ten", "1e30"} {
		if got, err := money.Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v; want an error", text, got)
		}
	}
}

func TestJSONKeepsEveryMillionth(t *testing.T) {
	for _, want := range []money.Amount{0, 1, 299_999, 800*money.Dollar + 1} {
		data, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got money.Amount
		if err := json.Unmarshal(data, &got); err != nil || got != want {
			t.Errorf("%d came back from %s as %d, %v", want, data, got, err)
		}
	}
}
