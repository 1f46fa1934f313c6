package assertion

import "testing"

func TestJudge(t *testing.T) {
	for text, want := range map[string]bool{
		"Auth works as expected":                                false,
		"The page shows 'all clear' while the database is down": true,
	} {
		if got, why := Judge(text); got != want {
			t.Errorf("Judge(%q) = %v, %s", text, got, why)
		}
	}
}
