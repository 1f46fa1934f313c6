package faults

import (
	"context"
	"errors"
	"strings"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/model"
)

// A port is one of the flow's interfaces as a process sees it: the world's own, behind the injector.

type storePort struct{ *process }

func (s storePort) Get(ctx context.Context, partition, key string) (store.Item, error) {
	return call(s.process, op{"store", "get " + partition, reads}, func() (store.Item, error) { return s.backend.Get(ctx, partition, key) })
}

func (s storePort) List(ctx context.Context, partition, prefix, after string) (store.Page, error) {
	return call(s.process, op{"store", "list " + partition, reads}, func() (store.Page, error) { return s.backend.List(ctx, partition, prefix, after) })
}

func (s storePort) Commit(ctx context.Context, all []store.Write) error {
	name := "commit"
	for _, w := range all {
		name += " " + w.Partition
	}
	return s.do(op{"store", name, writes}, func() error { return s.backend.Commit(ctx, all) })
}

type blobPort struct{ *process }

func folder(key string) string {
	top, _, _ := strings.Cut(key, "/")
	return top
}

func (b blobPort) Get(ctx context.Context, key string) ([]byte, error) {
	return call(b.process, op{"blobs", "get " + folder(key), reads}, func() ([]byte, error) { return b.blobs.Get(ctx, key) })
}

func (b blobPort) Put(ctx context.Context, key string, data []byte) error {
	return b.do(op{"blobs", "put " + folder(key), writes}, func() error { return b.blobs.Put(ctx, key, data) })
}

func (b blobPort) Delete(ctx context.Context, key string) error {
	return b.do(op{"blobs", "delete " + folder(key), writes}, func() error { return b.blobs.Delete(ctx, key) })
}

type switchPort struct{ *process }

func (s switchPort) On(ctx context.Context, name switches.Name) (bool, error) {
	return call(s.process, op{"switches", string(name), reads}, func() (bool, error) { return s.board.On(ctx, name) })
}

func (s switchPort) Set(context.Context, switches.Name, bool) error {
	return errors.New("only the owner sets a switch")
}

type mailPort struct{ *process }

func (m mailPort) Send(ctx context.Context, key string, message mail.Message) (string, error) {
	return call(m.process, op{"mail", "send", writes}, func() (string, error) { return m.sender.Send(ctx, key, message) })
}

// modelPort charges each reply to an account, whether or not the caller lives to hear it.
type modelPort struct {
	*process
	stage, account string
}

func (m modelPort) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	return call(m.process, op{"model", m.stage, once}, func() (model.Reply, error) {
		reply, err := m.cast[m.stage].Reply(ctx, request)
		reply.Usage = model.Usage{Output: request.MaxTokens} // the dearest reply that the request allows
		m.billed[m.account] += m.price.Cost(reply.Usage) + m.surcharge
		return reply, err
	})
}

type launchPort struct{ *process }

func (l launchPort) Launch(_ context.Context, name, run string) error {
	return l.do(op{"machine", "start", writes}, func() error {
		l.launch(name, run)
		return nil
	})
}

// gatePort is a job's way to the gatekeeper, where each request is a process of its own.
type gatePort struct {
	*process
	caller job.Caller
}

// ask tries again after all but a refusal, as a job's client does. It gives up sooner, so that a few faults can end a job.
func ask[T any](g gatePort, name string, request func(context.Context, fix.API) (T, error)) (answer T, err error) {
	for range 3 {
		answer, err = call(g.process, op{"gate", name, writes}, func() (T, error) {
			return spawn(g.world, "gatekeeper", func(ctx context.Context, p *process) (T, error) {
				return request(ctx, fix.NewGatekeeper(p.desk(), unmasked{}).For(g.caller))
			})
		})
		if err == nil || errors.Is(err, job.ErrNotYours) {
			break
		}
	}
	return answer, err
}

func (g gatePort) Claim(_ context.Context, c job.Credential) (job.Claim[fix.Assignment], error) {
	a, err := ask(g, "claim", func(ctx context.Context, gate fix.API) (job.Claim[fix.Assignment], error) {
		return gate.Claim(ctx, c)
	})
	if err == nil && a.Reply.Stop == "" {
		g.builders++
	}
	return a, err
}

func (g gatePort) Report(_ context.Context, c job.Credential, spent money.Amount, r fix.Report) (job.Reply, error) {
	orders, err := ask(g, "report", func(ctx context.Context, gate fix.API) (job.Reply, error) { return gate.Report(ctx, c, spent, r) })
	if orders.Stop != "" {
		g.builders-- // another may go on from where it stops
	}
	return orders, err
}

func (g gatePort) Submit(_ context.Context, c job.Credential, spent money.Amount, s fix.Submission) error {
	_, err := ask(g, "submit", func(ctx context.Context, gate fix.API) (struct{}, error) {
		return struct{}{}, gate.Submit(ctx, c, spent, s)
	})
	return err
}
