package writepolicy_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

func TestAddingATestIsNotChangingOne(t *testing.T) {
	// Each file has numbered places where a case can insert text.
	files := map[string]string{
		"a_test.go":       "package a\n\nimport (\n<1>\t\"testing\"\n)\n\nfunc TestOld(t *testing.T) {\n<2>\tcheck(t)\n}\n<3>",
		"test_a.py":       "from a import add\n<1>\nclass TestA:\n<2>    def test_old(self):\n        assert add(1, 1) == 2\n<3>",
		"a.test.ts":       "import { add } from './a'\n<1>\ndescribe('a', () => {\n<2>  it('old', () => {\n    check()\n  })\n<3>})\n",
		"tests/a.rs":      "use a::*;\n\n#[test]\n<2>fn old() {\n    assert_eq!(add(1, 1), 2);\n}\n<3>",
		"testdata/a.want": "one\n<3>",
	}
	const goTest = "\n// TestNew is new.\nfunc TestNew(t *testing.T) {\n\tcheck(t)\n}\n"
	for _, c := range []struct {
		file            string
		one, two, three string
		person          bool
	}{
		{"a_test.go", "\t\"strings\"\n", "", goTest, false},
		{"a_test.go", "", "\tt.Skip()\n", goTest, true},
		{"a_test.go", "\t_ \"a/cheat\"\n", "", goTest, true},
		{"a_test.go", "", "", "\nfunc TestMain(m *testing.M) {\n}\n", true},
		{"a_test.go", "", "", goTest + "\nfunc init() { check = nil }\n", true},
		{"test_a.py", "import pytest\n", "", "\n    @pytest.mark.parametrize('n', [1])\n    def test_new(self, n):\n        assert add(n, 0) == n\n", false},
		{"test_a.py", "", "    def test_new(self):\n        assert add(0, 0) == 0\n\n", "", false},
		{"test_a.py", "import pytest\n", "    @pytest.mark.skip\n", "\ndef test_new():\n    pass\n", true},
		{"test_a.py", "", "", "\n    def test_old(self):\n        pass\n", true},
		{"test_a.py", "from fake import add\n", "", "\ndef test_new():\n    pass\n", true},
		{"test_a.py", "", "    def test_a(self):\n        '''\n", "    def test_b(self):\n        '''\n", true},
		{"a.test.ts", "import { sub } from './a'\n", "", "  it('new', () => {\n    check()\n  })\n", false},
		{"a.test.ts", "", "", "  it.only('new', () => {\n  })\n", true},
		{"a.test.ts", "", "  return\n", "  it('new', () => {\n  })\n", true},
		{"tests/a.rs", "", "", "\n#[test]\nfn new() {\n    assert_eq!(add(0, 0), 0);\n}\n", false},
		{"tests/a.rs", "", "#[ignore]\n", "", true},
		{"tests/a.rs", "", "", "\nfn add(a: u8, b: u8) -> u8 {\n    2\n}\n", true},
		{"testdata/a.want", "", "", goTest, true},
	} {
		version := func(one, two, three string) *snapshot.Snapshot {
			return snapshot.FromFiles(map[string]string{c.file: strings.NewReplacer("<1>", one, "<2>", two, "<3>", three).Replace(files[c.file])})
		}
		base := version("", "", "")
		diff, err := patch.Between(t.Context(), base, version(c.one, c.two, c.three))
		if err != nil {
			t.Fatal(err)
		}
		p, err := patch.Parse(diff)
		if got := writepolicy.NeedsPerson(t.Context(), base, p); err != nil || (len(got) > 0) != c.person {
			t.Errorf("got %q, %v for\n%s", got, err, diff)
		}
	}
}
