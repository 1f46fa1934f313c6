package codingagent

import (
	"strings"
	"testing"
)

func TestWorkIsCheckedOnlyByTestsAfterTheLastEdit(t *testing.T) {
	for steps, want := range map[string]bool{
		"edit a.go, go test ./...":                             true,
		"edit a.py, cd api && uv run pytest -q | tail":         true,
		"edit a.py, PYTHONPATH=. python3 -m unittest":          true,
		"edit a.ts, /bin/bash -c 'pnpm exec vitest run'":       true,
		"edit a.ts, npm run test:unit, edit README.md":         true,
		"sed -i s/a/b/ a.rs && cargo test":                     true,
		"edit a.sh, bats check.bats":                           true,
		"edit a.go, go test ./... > /tmp/out; cat /tmp/out":    true,
		"go test ./..., edit a.go":                             false,
		"edit a.go, go test ./..., sed -i s/a/b/ a.go":         false,
		"edit a.py, pytest, cat > a.py <<EOF":                  false,
		"edit a.go, go build ./...":                            false,
		"edit a.py, cat pytest.ini; grep -r 'jest' . ; ls tox": false,
	} {
		var a Attempt
		for step := range strings.SplitSeq(steps, ", ") {
			if file, isEdit := strings.CutPrefix(step, "edit "); isEdit {
				a.Edited(file)
			} else {
				a.Ran(step)
			}
		}
		if checked, known := a.CheckedWork([]string{"bats", "{file}"}); checked != want || !known {
			t.Errorf("%s: checked is %t", steps, checked)
		}
	}
	if _, known := new(Attempt).CheckedWork(nil); known {
		t.Error("an agent that reports no commands was judged")
	}
}
