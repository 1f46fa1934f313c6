package finding

import "fmt"

// Evidence is one fact that code can check. It takes one of four forms:
//
//	path, line, quote   this text is in that file; with commit, it was there at that earlier commit
//	absent, in          this regular expression matches nothing in the files of that glob
//	no_file             nothing exists at this path
//	source, quote       this text is in that document from an outside source
type Evidence struct {
	Path   string `json:"path,omitempty" mask:"-"`
	Line   int    `json:"line,omitempty"`
	Quote  string `json:"quote,omitempty"`
	Absent string `json:"absent,omitempty"`
	In     string `json:"in,omitempty" mask:"-"`
	NoFile string `json:"no_file,omitempty"`
	Source string `json:"source,omitempty" mask:"-"`
	Commit string `json:"commit,omitempty"`
}

// QuotesCode reports whether the evidence quotes a file as it is today.
func (e Evidence) QuotesCode() bool { return e.Path != "" && e.Commit == "" }

// Where names the place of the evidence in a few words, such as "store.go:40".
func (e Evidence) Where() string {
	switch {
	case e.Source != "":
		return e.Source
	case e.NoFile != "":
		return "no file at " + e.NoFile
	case e.Absent != "":
		return fmt.Sprintf("no match for /%s/ in %s", e.Absent, e.In)
	case e.Commit != "":
		return fmt.Sprintf("%s as it was at commit %.7s", Evidence{Path: e.Path, Line: e.Line}.Where(), e.Commit)
	case e.Line > 0:
		return fmt.Sprintf("%s:%d", e.Path, e.Line)
	default:
		return e.Path
	}
}
