package codingagent

import (
	"strings"
	"testing"
)

func TestWorkIsCheckedOnlyByTestsAfterTheLastEdit(t *testing.T) {
	for steps, want := range map[string]bool{
		"edit a.go, go test ./...":                                              true,
		"edit a.py, cd api && uv run pytest -q | tail":                          true,
		"edit a.py, PYTHONPATH=. python3 -m unittest":                           true,
		"edit a.ts, /bin/bash -c 'pnpm exec vitest run'":                        true,
		"edit a.ts, npm run test:unit, edit README.md":                          true,
		"sed -i s/a/b/ a.rs && cargo test":                                      true,
		"edit a.sh, bats check.bats":                                            true,
		"edit a.go, go test ./... > /tmp/out; cat /tmp/out":                     true,
		"edit a.go, time go test ./... 2>&1 | tee log":                          true,
		"edit a.go, go test, cat > /tmp/a.go <<EOF\nx\nEOF":                     true,
		`edit a.go, bash -lc "cd a && go test -run \"A\""`:                      true,
		"edit a.py, python -m py_compile a.py":                                  false,
		"cat > test_a.py <<EOF\nunittest.main()\nEOF":                           false,
		"edit a.js, echo 'now; npm test'":                                       false,
		"pytest, cat > /saturday/code/a.py <<EOF\nx\nEOF":                       false,
		"pytest, tee a.py <<EOF\nx\nEOF":                                        false,
		"pytest, python - <<EOF\np.write_text(s)\nEOF":                          false,
		"edit a.sh, bats":                                                       true,
		"edit a.py, pytest, python - <<EOF\nPath('NEWS.md').write_text(s)\nEOF": true,
		"pytest, cat <<EOF | tee a.py\nx\nEOF":                                  false,
		"go test ./..., edit a.go":                                              false,
		"edit a.go, go test ./..., sed -i s/a/b/ a.go":                          false,
		"edit a.py, pytest, cat > a.py <<EOF\nx\nEOF":                           false,
		"edit a.go, go build ./...":                                             false,
		"edit a.py, cat pytest.ini; grep -r 'jest' . ; ls tox":                  false,
	} {
		var a Attempt
		for step := range strings.SplitSeq(steps, ", ") {
			if file, isEdit := strings.CutPrefix(step, "edit "); isEdit {
				a.Edited(file)
			} else {
				a.Ran(step)
			}
		}
		test := []string{"bats", "--tap", "{file}"}
		if strings.Contains(steps, ".py") {
			test = []string{"python", "-m", "pytest"}
		}
		if checked, known := a.CheckedWork(test); checked != want || !known {
			t.Errorf("%s: checked is %t", steps, checked)
		}
	}
	if _, known := new(Attempt).CheckedWork(nil); known {
		t.Error("an agent that reports no commands was judged")
	}
}
