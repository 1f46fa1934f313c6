package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/app/web"
	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire"
)

const (
	defaultAddr = "127.0.0.1:7878"
	sweepEvery  = 30 * time.Second
	// drainTime lets a POST that has begun finish.
	drainTime = 25 * time.Second
)

func (p *program) serve() *cobra.Command {
	var addr string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard and the pages that an email's buttons open",
		Long: `Serve the dashboard and the pages that an email's buttons open, until interrupted.
While it runs, it also retries unfinished work, such as an email that could not be sent or a scout that was paused.

Links point at SATURDAY_URL. To answer from a phone, set that to a tunnel's address and set a passphrase.`,
		Example: "  saturday serve\n  SATURDAY_URL=https://laptop.example.net saturday serve",
		Args:    takes(0, 0),
	}
	command.Flags().StringVar(&addr, "addr", "", "listen on this HOST:PORT (default: that of SATURDAY_URL if it is loopback, else "+defaultAddr+")")
	command.RunE = p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, _ []string) error {
		listener, err := listen(ctx, cmp.Or(addr, loopbackAddr(home.Settings.URL), defaultAddr))
		if err != nil {
			return err
		}
		defer listener.Close()
		if err := p.announceServing(ctx, home, listener.Addr().(*net.TCPAddr)); err != nil {
			return err
		}
		return servePages(ctx, home, listener, slog.New(slog.NewTextHandler(p.Err, nil)))
	})
	return command
}

// loopbackAddr is the HOST:PORT of a plain HTTP address on this machine, or "".
func loopbackAddr(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" || !web.Loopback(u.Host) {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))
}

func listen(ctx context.Context, addr string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	_, malformed := errors.AsType[*net.AddrError](err)
	if _, unknown := errors.AsType[*net.DNSError](err); malformed || unknown {
		return nil, usagef("%q is not an address to listen on; write it like %s", addr, defaultAddr)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nIf Saturday is serving there already, saturday link prints its address. Otherwise give SATURDAY_URL another port", err)
	}
	return listener, nil
}

// announceServing prints a dashboard address that reaches this listener, and says what would keep a button from working.
func (p *program) announceServing(ctx context.Context, home *wire.LocalHome, addr *net.TCPAddr) error {
	linker, err := home.Linker(ctx)
	if err != nil {
		return err
	}
	reachable := *addr
	if addr.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	p.remark("Serving %s on %s. Press Ctrl-C to stop.", home.Target, addr)
	configured := loopbackAddr(linker.Base)
	if _, port, _ := net.SplitHostPort(configured); configured != "" && (port != fmt.Sprint(addr.Port) || !reachable.IP.IsLoopback()) {
		p.remark("Links in emails point at %s, not here. To change that, set SATURDAY_URL=http://%s", linker.Base, &reachable)
		linker.Base = "http://" + reachable.String()
	}
	if _, err := home.Vault.Get(ctx, vault.Passphrase); errors.Is(err, vault.ErrNotSet) && (configured == "" || !addr.IP.IsLoopback()) {
		p.remark("No passphrase is set, so other devices cannot answer Yes or resume. Set one with: saturday passphrase")
	}
	address := linker.URL(p.Now(), "", signing.AllRepos, signing.Dashboard)
	return printResult(p, struct {
		Addr string `json:"addr"`
		URL  string `json:"url"`
	}{addr.String(), address}, "%s", address)
}

// servePages serves and sweeps until the context ends, which is not an error.
func servePages(ctx context.Context, home *wire.LocalHome, listener net.Listener, log *slog.Logger) error {
	// A build or a scout can take hours, so each has a sweep of its own, and another does quick work such as mail.
	all, quick := home.Effects(), home.Effects().Quick()
	sweeps := []sweep{
		newSweep(func(ctx context.Context) error { return flow.Sweep(ctx, all) }),
		newSweep(func(ctx context.Context) error { return flow.Sweep(ctx, quick) }),
		newSweep(home.ResumeScouts),
	}
	server := &http.Server{
		Handler: web.New(web.Options{
			Env: home.Env, Decider: home.Decider(), Mailer: home.Mailer(), Vault: home.Vault, Caps: home.Settings.Caps, Evolution: home.Settings.Evolving(), Log: log,
			NoModel: home.Settings.For(settings.Research).Model == "",
			Acted: func() {
				for _, s := range sweeps {
					s.runNow()
				}
			},
		}),
		ReadTimeout: time.Minute, WriteTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	for _, s := range sweeps {
		work.Go(func() error {
			s.repeat(ctx, log)
			return nil
		})
	}
	work.Go(func() error {
		watchSchedule(ctx, home, log)
		return nil
	})
	work.Go(func() error {
		<-ctx.Done()
		draining, stop := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer stop()
		return server.Shutdown(draining)
	})
	return work.Wait()
}

// watchSchedule alerts the owner to a missed run. It first waits, since a machine that has just woken is about to catch up.
func watchSchedule(ctx context.Context, home *wire.LocalHome, log *slog.Logger) {
	for retry.Sleep(ctx, 2*time.Hour) == nil {
		if err := home.Mailer().AlertMissed(ctx, serveGrace); err != nil && ctx.Err() == nil {
			log.Warn("the schedule could not be checked", "error", err)
		}
	}
}

type sweep struct {
	do     func(context.Context) error
	wanted chan struct{}
}

func newSweep(do func(context.Context) error) sweep { return sweep{do, make(chan struct{}, 1)} }

func (s sweep) runNow() {
	select {
	case s.wanted <- struct{}{}:
	default: // a sweep is already requested
	}
}

func (s sweep) repeat(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		if err := s.do(ctx); err != nil && ctx.Err() == nil {
			log.Warn("a task failed, and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-s.wanted:
		case <-time.After(sweepEvery):
		}
	}
}
