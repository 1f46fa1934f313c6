package cli

import (
	"context"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/wire"
)

// offerTrust asks, once for each checkout, whether Saturday may run its tests. It asks only a person at a terminal,
// and only if a yes would be of use: there is a model to write tests, a test command and a sandbox.
func (p *program) offerTrust(ctx context.Context, home *wire.LocalHome, order flow.Order, code *snapshot.Snapshot) error {
	_, typing := asTerminal(p.In)
	_, watching := asTerminal(p.Err)
	if !typing || !watching || p.json || home.Settings.For(settings.Research).Model == "" {
		return nil
	}
	trust := home.Trust(order.Repo, order.Dir)
	if _, answered, err := trust.Answer(ctx); answered || err != nil {
		return err
	}
	commands, err := testrun.Detect(ctx, code)
	if err != nil || trust.Machine().Check(ctx, commands) != nil {
		return ctx.Err() // the scout goes on without tests
	}
	p.remark("Saturday can prove its findings with tests that fail.")
	p.showCommands(order.Name, commands)
	yes, err := p.askToTrust(ctx)
	if err != nil {
		return err
	}
	if !yes {
		p.remark("Saturday will not ask again. To allow it later: saturday trust")
		return trust.Refuse(ctx)
	}
	result, err := p.approveAndTry(ctx, trust, code, commands)
	if err == nil {
		p.remark("%s", result)
	}
	return err
}
