package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Snapshot returns the files of a commit. Close it to end the git processes that read them.
// It returns snapshot.ErrTooLarge as soon as the listing passes a limit.
func (r *Repo) Snapshot(ctx context.Context, commit string) (*snapshot.Snapshot, error) {
	commit, err := r.Resolve(ctx, commit)
	if err != nil {
		return nil, err
	}
	source := &blobs{git: r.git}
	entries, err := r.list(ctx, "--long", commit)
	if exitedWith(err, 128) {
		entries, source.missing, err = r.listPartial(ctx, commit)
	}
	if err != nil {
		return nil, err
	}
	return snapshot.New(snapshot.Tree{Commit: commit, Entries: entries}, source), nil
}

// list runs ls-tree, and stops it early if the tree is too large.
func (r *Repo) list(ctx context.Context, args ...string) ([]snapshot.Entry, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := r.git.command(ctx, append([]string{"ls-tree", "-r", "-z", "--full-tree"}, args...)...)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, failure(ctx, "ls-tree", err, "")
	}
	entries, err := parseTree(stdout)
	if err != nil {
		stop()
		_ = cmd.Wait() // it was just killed
		return nil, err
	}
	err = cmd.Wait()
	return entries, failure(ctx, "ls-tree", err, stderr.String())
}

// parseTree reads records of the form "mode type id [size]\tpath\x00".
func parseTree(listing io.Reader) ([]snapshot.Entry, error) {
	var entries []snapshot.Entry
	var total int64
	in := bufio.NewReaderSize(listing, 64<<10)
	for {
		record, err := in.ReadString(0)
		if errors.Is(err, io.EOF) {
			return entries, nil
		}
		if err != nil {
			return nil, err
		}
		facts, path, _ := strings.Cut(record[:len(record)-1], "\t")
		fields := strings.Fields(facts)
		if len(fields) < 3 {
			return nil, fmt.Errorf("git ls-tree printed %q, which is not an entry", record)
		}
		e := snapshot.Entry{Path: path, ID: fields[2]}
		e.Mode, _ = snapshot.ParseMode(fields[0])
		if len(fields) > 3 {
			e.Size, _ = strconv.ParseInt(fields[3], 10, 64) // a submodule or a missing blob has no size
		}
		entries, total = append(entries, e), total+e.Size
		if err := snapshot.CheckSize(len(entries), total); err != nil {
			return nil, err
		}
	}
}

// OpenHead opens the checkout around dir, and returns it with the files of its HEAD commit. Close the snapshot.
func OpenHead(ctx context.Context, dir string) (*Repo, *snapshot.Snapshot, error) {
	r, err := Open(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	commit, err := r.Head(ctx)
	if err != nil {
		return nil, nil, err
	}
	code, err := r.Snapshot(ctx, commit)
	return r, code, err
}
