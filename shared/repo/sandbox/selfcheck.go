package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/safety/escape"
)

// probe tries to read the file $1 and to connect to the loopback port $2, and prints what worked.
const probe = `(: < "$1") 2>/dev/null && echo file; (: <> "/dev/tcp/127.0.0.1/$2") 2>/dev/null && echo network; echo done`

// selfCheck proves that the sandbox hides a file and a loopback listener, both of which it makes for the purpose.
// It first runs the same probe unconfined, since a probe that can reach nothing would prove nothing.
func selfCheck(ctx context.Context, h host, box backend) error {
	bash, found := h.find("bash", "", "")
	if !found {
		var err error
		if bash, err = exec.LookPath("/bin/bash"); err != nil {
			return errors.New("its self-check needs bash, which is not on PATH")
		}
	}
	dir, err := newScratch()
	if err != nil {
		return err
	}
	defer dir.remove()
	planted, err := os.CreateTemp(h.home(), ".saturday-self-check-")
	if err != nil { // the home may be read-only
		if planted, err = os.CreateTemp("", "saturday-self-check-"); err != nil {
			return err
		}
	}
	defer os.Remove(planted.Name())
	defer planted.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("its self-check cannot listen on loopback: %w", err)
	}
	defer listener.Close()

	argv := []string{bash, "-c", probe, "probe", planted.Name(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	run := func(argv []string) (string, error) {
		exit, err := execute(ctx, argv, dir.code, []string{"PATH=/usr/bin:/bin"}, Limits{Time: 20 * time.Second})
		return strings.Join(strings.Fields(string(exit.Output)), " "), err
	}
	if said, err := run(argv); err != nil || !strings.HasSuffix(said, "file network done") {
		return errors.Join(err, errors.New("its self-check does not work with this machine's bash"))
	}
	said, err := run(box.wrap(view{root: dir.root}, argv))
	switch {
	case err != nil:
		return err
	case strings.HasSuffix(said, "network done"):
		return errors.New("it failed its self-check: a command inside could reach a listener outside")
	case strings.HasSuffix(said, "file done"):
		return errors.New("it failed its self-check: a command inside could read a file outside")
	case !strings.HasSuffix(said, "done"):
		return fmt.Errorf("it does not start here: %s", escape.Cut(escape.Line(said), 200))
	}
	return nil
}
