package finding

import "testing"

func TestSensitive(t *testing.T) {
	for want, findings := range map[bool][]Finding{
		true: {
			{Topic: "security", Title: "The order id is not compared with its owner"},
			{Severity: Urgent, Title: "Delete removes the wrong row"},
			{Topic: "changes", Title: "SQL injection in search"},
			{Topic: "correctness", Title: "The filter is dropped", Body: "Any user can read the invoices."},
		},
		false: {
			{Topic: "correctness", Title: "Save ignores the error from Close"},
			{Origin: FromCode, Title: "README.md links to SECURITY.md, which is gone"},
		},
	} {
		for _, f := range findings {
			if f.Sensitive() != want {
				t.Errorf("%q: got %v", f.Title, !want)
			}
		}
	}
}
