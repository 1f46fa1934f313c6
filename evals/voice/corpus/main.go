// Corpus downloads the public texts that sources.txt lists, and writes them as pairs to DIR/tune and DIR/test.
//
//	go run ./evals/voice/corpus https://github.com DIR
package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/saturday/saturday/evals/voice/pairs"
	"github.com/saturday/saturday/shared/check/words"
)

//go:embed sources.txt
var sources string

// mostTexts is how many texts are taken from a file. The limit keeps a fit quick.
const mostTexts = 200

type repository struct{ dir, commit string }

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: corpus GIT_HOST DIR")
	}
	if err := download(context.Background(), sources, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func download(ctx context.Context, list, host, dir string) (err error) {
	var repo repository
	for line := range words.Lines(list) {
		fields := strings.Fields(line)
		if len(fields) == 2 {
			repo = repository{filepath.Join(dir, "clones", fields[0]), fields[1]}
			err = repo.clone(ctx, host+"/"+fields[0])
		} else {
			err = repo.writeSet(ctx, filepath.Join(dir, fields[0]+".jsonl"), fields[1], fields[2:])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", fields[0], err)
		}
	}
	return nil
}

func git(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Stderr = os.Stderr
	return command.Output()
}

func (r repository) clone(ctx context.Context, url string) error {
	if _, err := os.Stat(r.dir); err == nil {
		return nil
	}
	_, err := git(ctx, "clone", "--quiet", "--bare", "--filter=blob:none", "--", url, r.dir)
	return err
}

// writeSet pairs each human text with the text at the same index in each machine file.
func (r repository) writeSet(ctx context.Context, file, humanSource string, machineSources []string) error {
	human, err := r.texts(ctx, humanSource)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	for _, source := range machineSources {
		machine, err := r.texts(ctx, source)
		if err != nil {
			return err
		}
		for i := range min(len(human), len(machine), mostTexts) {
			_ = json.NewEncoder(&out).Encode(pairs.Pair{Plain: human[i], Machine: machine[i]}) // strings always encode
		}
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	return os.WriteFile(file, out.Bytes(), 0o600)
}

// texts reads a JSON list of texts. The source is a path, which may end in ":key" for a list under that key, or
// in ":[]key" for a list of objects that each have a text under that key.
func (r repository) texts(ctx context.Context, source string) (texts []string, err error) {
	path, key, _ := strings.Cut(source, ":")
	data, err := git(ctx, "-C", r.dir, "cat-file", "blob", r.commit+":"+path)
	if err != nil {
		return nil, err
	}
	if field, ok := strings.CutPrefix(key, "[]"); ok {
		var objects []map[string]json.RawMessage
		err = json.Unmarshal(data, &objects)
		texts = make([]string, len(objects))
		for i, object := range objects {
			err = errors.Join(err, json.Unmarshal(object[field], &texts[i]))
		}
		return texts, err
	}
	if key != "" {
		var lists map[string][]string
		err = json.Unmarshal(data, &lists)
		return lists[key], err
	}
	err = json.Unmarshal(data, &texts)
	return texts, err
}
