package tarball_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/snapshot/tarball"
)

// archived returns a commit as git reads it, and as git archives it.
func archived(t *testing.T) (*snapshot.Snapshot, []byte) {
	t.Helper()
	made := gittest.New(t, map[string]string{
		".gitattributes":  "tests/** export-ignore\nversion.txt export-subst\n*.bat text eol=crlf\n",
		"tests/a_test.go": "func TestSave() {}\n",
		"version.txt":     "$Format:%H$\n",
		"run.bat":         "echo one\necho two\n",
		"empty":           "",
		strings.Repeat("long ", 30) + "/日本.md": "# Title\n",
	})
	made.Link("out", "../../elsewhere")
	head := made.Submodule("dep")
	file := filepath.Join(t.TempDir(), "archive.tar.gz")
	made.Git("archive", "--prefix=owner-name-1234567/", "--output="+file, head)
	archive, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	repo, err := git.Open(t.Context(), made.Dir)
	if err != nil {
		t.Fatal(err)
	}
	s, err := repo.Snapshot(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, archive
}

func TestLoadAgreesWithGit(t *testing.T) {
	want, archive := archived(t)
	got, err := tarball.Load(t.Context(), want.Commit(), want.Entries(), false, bytes.NewReader(archive), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer got.Close()
	if !slices.Equal(got.Entries(), want.Entries()) || got.Truncated() {
		t.Errorf("entries: got %v, want %v", got.Entries(), want.Entries())
	}
	unread := []string{"dep", "tests/a_test.go", "version.txt"}
	for _, e := range want.Entries() {
		data, err := got.Bytes(t.Context(), e.Path)
		if same, _ := want.Bytes(t.Context(), e.Path); (err != nil) != slices.Contains(unread, e.Path) || err == nil && !bytes.Equal(data, same) {
			t.Errorf("%s: got %q, %v", e.Path, data, err)
		}
	}
	found, err := got.Search(t.Context(), snapshot.Query{Pattern: "TestSave"})
	if err != nil || len(found.Matches) > 0 || !slices.Equal(found.Unsearched, unread) {
		t.Errorf("got %+v, %v; want %v unsearched", found, err, unread)
	}
}

func TestArchiveAddsToATruncatedTree(t *testing.T) {
	want, archive := archived(t)
	got, err := tarball.Load(t.Context(), want.Commit(), want.Entries()[:1], true, bytes.NewReader(archive), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer got.Close()
	for _, path := range []string{".gitattributes", "empty", "out"} {
		e, _ := got.Stat(path)
		if same, _ := want.Stat(path); e != same {
			t.Errorf("got %+v, want %+v", e, same)
		}
	}
	if !got.Truncated() {
		t.Error("files left out of both lists would pass for absent")
	}
}

// forge returns an archive of one file, which may claim more bytes than it has.
func forge(name string, size int64) ([]byte, error) {
	var out bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&out, gzip.NoCompression)
	files := tar.NewWriter(zip)
	if err := files.WriteHeader(&tar.Header{Name: name, Size: size, Typeflag: tar.TypeReg}); err != nil {
		return nil, err
	}
	_, err := files.Write([]byte("text"))
	_ = files.Close() // it objects to a false size
	err = errors.Join(err, zip.Close())
	return out.Bytes(), err
}

func TestLoadRefuses(t *testing.T) {
	s, archive := archived(t)
	huge, err := forge("top/huge", snapshot.MaxBytes+1)
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		commit  string
		tree    []snapshot.Entry
		archive []byte
		want    string
	}{
		"cut in half":    {s.Commit(), s.Entries(), archive[:len(archive)/2], "unexpected EOF"},
		"cut at the end": {s.Commit(), s.Entries(), archive[:len(archive)-4], "unexpected EOF"},
		"an error page":  {s.Commit(), s.Entries(), []byte("<html>Not Found</html>"), "invalid header"},
		"another commit": {strings.Repeat("0", 40), s.Entries(), archive, "another commit"},
		"a huge file":    {s.Commit(), nil, huge, "more than 2 GB"},
		"a huge tree":    {s.Commit(), []snapshot.Entry{{Size: snapshot.MaxBytes + 1}}, nil, "more than 2 GB"},
		"too many files": {s.Commit(), make([]snapshot.Entry, snapshot.MaxFiles+1), nil, "more than 250000 files"},
	} {
		scratch := t.TempDir()
		_, err := tarball.Load(t.Context(), test.commit, test.tree, false, bytes.NewReader(test.archive), scratch)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("%s: left %v behind", name, left)
		}
	}
}

func FuzzArchivePaths(f *testing.F) {
	for _, name := range []string{"top/a.go", "top/../a", "../a", "top//a", "top/./a", "top/.", "top/.GIT/config", "/a", "a", `top/..\a`, "top/é"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		archive, err := forge(name, 4)
		if err != nil {
			t.Skip("tar cannot hold this name")
		}
		outer := t.TempDir()
		scratch := filepath.Join(outer, "scratch")
		if err := os.Mkdir(scratch, 0o700); err != nil {
			t.Fatal(err)
		}
		s, err := tarball.Load(t.Context(), "", nil, true, bytes.NewReader(archive), scratch)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range s.Entries() {
			text, err := s.Text(t.Context(), e.Path)
			if !fs.ValidPath(e.Path) || strings.Contains("/"+strings.ToLower(e.Path)+"/", "/.git/") || text != "text" {
				t.Errorf("%q became %q: %q, %v", name, e.Path, text, err)
			}
		}
		if err := errors.Join(s.Close(), os.Remove(scratch), os.Remove(outer)); err != nil {
			t.Errorf("%q left something on disk: %v", name, err)
		}
	})
}
