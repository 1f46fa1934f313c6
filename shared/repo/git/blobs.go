package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// maxIdle is how many git processes are kept between reads.
const maxIdle = 8

// blobs is a snapshot.Source over a pool of "git cat-file" processes, one for each read in flight.
type blobs struct {
	git     runner
	missing map[string]bool // ids that a partial clone lacks; asking for one would end the process

	mu     sync.Mutex
	idle   []*catFile
	closed bool
}

func (b *blobs) Read(ctx context.Context, entries []snapshot.Entry) ([][]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p, err := b.take(ctx)
	if err != nil {
		return nil, err
	}
	spare := context.AfterFunc(ctx, p.kill)
	contents, err := p.read(entries, b.missing)
	if spare() && err == nil {
		b.release(p)
		return contents, nil
	}
	p.end()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("git cat-file: %w: %s", err, bytes.TrimSpace(p.stderr.Bytes()))
}

func (b *blobs) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.idle {
		p.end()
	}
	b.idle, b.closed = nil, true
	return nil
}

func (b *blobs) take(ctx context.Context) (*catFile, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, os.ErrClosed
	}
	if last := len(b.idle) - 1; last >= 0 {
		p := b.idle[last]
		b.idle = b.idle[:last]
		return p, nil
	}
	return startCatFile(context.WithoutCancel(ctx), b.git) // it outlives this read
}

func (b *blobs) release(p *catFile) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || len(b.idle) == maxIdle {
		p.end()
		return
	}
	b.idle = append(b.idle, p)
}

// catFile is one process that answers object ids with their contents.
type catFile struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr bytes.Buffer
}

func startCatFile(ctx context.Context, git runner) (*catFile, error) {
	// By default each process may hold 96 MB of delta bases and map whole packs, and there are several.
	p := &catFile{cmd: git.command(ctx, "-c", "core.deltaBaseCacheLimit=24m",
		"-c", "core.packedGitWindowSize=4m", "-c", "core.packedGitLimit=32m", "cat-file", "--batch")}
	p.cmd.Stderr = &p.stderr
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	p.stdin, p.stdout = stdin, bufio.NewReaderSize(stdout, 64<<10)
	return p, failure(ctx, "cat-file", p.cmd.Start(), "")
}

func (p *catFile) read(entries []snapshot.Entry, missing map[string]bool) ([][]byte, error) {
	var ids bytes.Buffer
	for _, e := range entries {
		if !missing[e.ID] {
			ids.WriteString(e.ID + "\n")
		}
	}
	// Writing and reading at once keeps either pipe from filling. A failed write shows as a failed read.
	go func() { _, _ = ids.WriteTo(p.stdin) }()

	contents := make([][]byte, len(entries))
	for i, e := range entries {
		if missing[e.ID] {
			continue
		}
		var err error
		if contents[i], err = p.next(); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// next reads one answer: "id type size\n", the contents and "\n"; or "id missing\n".
func (p *catFile) next() ([]byte, error) {
	header, err := p.stdout.ReadString('\n')
	if err != nil {
		return nil, err
	}
	last := header[strings.LastIndexByte(header, ' ')+1 : len(header)-1]
	if last == "missing" {
		return nil, nil
	}
	size, err := strconv.Atoi(last)
	if err != nil || size < 0 || size > snapshot.MaxFileBytes {
		return nil, fmt.Errorf("unexpected answer %q", header)
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(p.stdout, data)
	return data[:size], err
}

// kill also closes the input, which ends a git that was started through a wrapper.
func (p *catFile) kill() {
	_ = p.stdin.Close()
	_ = p.cmd.Process.Kill()
}

// end kills the process, which only ever reads, and waits for it.
func (p *catFile) end() {
	p.kill()
	_ = p.cmd.Wait()
}
