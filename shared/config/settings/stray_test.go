package settings

import (
	"slices"
	"strings"
	"testing"
)

func TestStrays(t *testing.T) {
	for entry, want := range map[string][]Stray{
		"SATURDAY_MDOEL=x":         {{"SATURDAY_MDOEL", "SATURDAY_MODEL"}},
		"SATURDAY_SCOUT_CAPS=1":    {{"SATURDAY_SCOUT_CAPS", "SATURDAY_SCOUT_CAP"}},
		"SATURDAY_MODEL_API_KEY=x": {{"SATURDAY_MODEL_API_KEY", "SATURDAY_MODEL_KEY"}},
		"saturday_month_cap=1":     {{"saturday_month_cap", "SATURDAY_MONTH_CAP"}},
		"SATURDAY_WEATHER=fine":    {{"SATURDAY_WEATHER", ""}},
		"SATURDAY_MDOEL=":          nil,
		"SATURDAY_AUDIT_EFFORT=x":  nil,
		"SATURDAY_SOURCE_CHAT=x":   nil,
		"SATURDAYS=x":              nil,
	} {
		name, value, _ := strings.Cut(entry, "=")
		if got := Strays([]string{entry}, variables{name: value}.get); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", entry, got, want)
		}
	}
	anyCase := func(string) string { return "1" }
	if got := Strays([]string{"Saturday_Month_Cap=1"}, anyCase); got != nil {
		t.Errorf("where case is ignored: %v", got)
	}
}
