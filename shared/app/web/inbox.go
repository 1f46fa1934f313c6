package web

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// readsAtOnce keeps a page's reads of a remote store from adding up.
const readsAtOnce = 8

// inbox is all that needs the owner: alerts, then one page of the waiting findings.
type inbox struct {
	paged[inboxRow]
	Heading, Lead string
	Alerts        []alert
	// MoreAlerts are folded away, so that a fleet's alerts do not bury its findings.
	MoreAlerts []alert
	// Building leads to the builds that are under way, if any are.
	Building anchor
	Filters  filters
	// Notice says what came of the answer that was just given. It stands before row At, where the owner left the list.
	Notice *notice
	At     int
	// Action and Kept are the address and hidden fields of the form that answers several findings.
	Action string
	Kept   url.Values
	Select anchor
}

type inboxRow struct {
	entry
	// Pick is the value of its checkbox. Open shows a grave finding without a tap.
	Pick         string
	Picked, Open bool
}

func inboxPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	groups, err := d.waiting(ctx, d.shown())
	if err != nil {
		return page{}, err
	}
	in := inbox{Action: d.token, Kept: d.listQuery(), At: -1}
	if err := d.addAlerts(ctx, &in); err != nil {
		return page{}, err
	}
	in.Filters = d.filters(groups, len(in.Alerts) > 0)
	chosen := slices.DeleteFunc(slices.Clone(groups), func(g waitingGroup) bool { return !d.matches(g, "") })
	if err := d.addRows(ctx, &in, chosen); err != nil {
		return page{}, err
	}
	if at, err := strconv.Atoi(d.query("at")); err == nil {
		in.At = min(max(at, 0), len(in.Items))
	}
	if in.Notice, err = d.notice(ctx); in.Notice != nil {
		in.At = max(in.At, 0)
	}
	in.Heading, in.Lead = d.inboxHeading(countOf(groups), len(in.Alerts) > 0)
	return show("Inbox", "inbox.html", in), err
}

func (d *dashboardVisit) inboxHeading(waiting int, alerts bool) (heading, lead string) {
	switch {
	case waiting > 0:
		return briefing.Count(waiting, "finding needs", "findings need") + " your call", ""
	case alerts:
		return "No finding is waiting", ""
	case len(d.repos) == 0:
		return "Nothing needs your call", "Nothing has been audited yet. Run `saturday scout` in a checkout."
	}
	lead = "Findings stay here until you answer them, or until they are shown to be fixed."
	if shown := d.shown(); len(shown) == 1 && !shown[0].Finished.IsZero() {
		lead = "The latest audit ended on " + moment(shown[0].Finished) + ". " + lead
	}
	return "Nothing needs your call", lead
}

// waitingGroup is the waiting findings of one class in one repository.
type waitingGroup struct {
	record.WaitingGroup
	repo  string
	count int
}

func countOf(groups []waitingGroup) (n int) {
	for _, g := range groups {
		n += g.count
	}
	return n
}

// waiting ranks the waiting findings of some repositories, without reading any of them.
func (d *dashboardVisit) waiting(ctx context.Context, repos []*record.Repo) ([]waitingGroup, error) {
	byRepo, err := readAll(repos, func(r *record.Repo) ([]record.WaitingGroup, error) { return d.Env.DB.Waiting(ctx, r.ID) })
	var groups []waitingGroup
	for i, some := range byRepo {
		for _, g := range some {
			groups = append(groups, waitingGroup{g, repos[i].ID, g.Len()})
		}
	}
	slices.SortStableFunc(groups, func(x, y waitingGroup) int {
		return cmp.Or(x.Compare(y.Class), cmp.Compare(d.names[x.repo], d.names[y.repo]))
	})
	return groups, err
}

// addRows reads only the findings of the page that is asked for.
func (d *dashboardVisit) addRows(ctx context.Context, in *inbox, groups []waitingGroup) error {
	in.paged = pageOf[inboxRow](d, countOf(groups))
	var ids []string
	before := 0
	for _, g := range groups {
		if from, to := max(in.First-1-before, 0), min(in.Last-before, g.count); from < to {
			ids = append(ids, g.IDs()[from:to]...)
		}
		before += g.count
	}
	found, err := d.findings(ctx, ids)
	all := d.query("select") == "all"
	for i, f := range slices.DeleteFunc(found, func(f *record.Finding) bool { return f.State != finding.Waiting }) {
		in.Items = append(in.Items, inboxRow{
			entry: d.entryFrom(f, d.spot(strconv.Itoa(i))), Pick: strconv.Itoa(i) + ":" + f.ID, Picked: all, Open: f.Severity.Rank() >= finding.High.Rank(),
		})
	}
	query := d.listQuery()
	if in.Select.Label = "Clear the selection"; !all {
		in.Select.Label = "Select all " + strconv.Itoa(len(in.Items))
		query.Set("select", "all")
	}
	in.Select.URL = address(d.token, query) + in.Filters.fragment
	return err
}

// listQuery is the part of the address that chooses a page of the inbox.
func (d *dashboardVisit) listQuery() url.Values {
	query := url.Values{}
	for _, name := range []string{"repo", "severity", "topic", "proof", "n"} {
		if value := d.query(name); value != "" {
			query.Set(name, value)
		}
	}
	return query
}

// spot is the address of a row of the inbox, by its position. After an answer, the next finding is in that position.
func (d *dashboardVisit) spot(at string) string {
	query := d.listQuery()
	query.Set("at", at)
	return address(d.token, query)
}

// findings reads findings by id. It leaves out those that do not exist, or that the visitor may not see.
func (d *dashboardVisit) findings(ctx context.Context, ids []string) ([]*record.Finding, error) {
	found, err := readAll(ids, func(id string) (*record.Finding, error) {
		f, err := record.Get[record.Finding](ctx, d.Env.DB, id)
		if missing(err) {
			return nil, nil
		}
		return f, err
	})
	return slices.DeleteFunc(found, func(f *record.Finding) bool { return f == nil || !d.mayOpen(f.Repo) }), err
}

// missing reports whether a read failed because its id, which may come from an address, names no record.
func missing(err error) bool {
	return errors.Is(err, record.ErrNotFound) || errors.Is(err, store.ErrInvalid)
}

func readAll[Key, Value any](keys []Key, read func(Key) (Value, error)) ([]Value, error) {
	values := make([]Value, len(keys))
	var reads errgroup.Group
	reads.SetLimit(readsAtOnce)
	for i, key := range keys {
		reads.Go(func() (err error) {
			values[i], err = read(key)
			return err
		})
	}
	return values, reads.Wait()
}
