package flow_test

import (
	"errors"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
)

func TestTheCensusIsMonthlyAndSilentWithoutGaps(t *testing.T) {
	r, news := withNews(t, "")
	for range 2 {
		r.want(r.consulting(news, r.order("")), briefing.Quiet, 0)
		r.wait(4 * week)
	}
	news.down = errors.New("it answered 503")
	told := r.consulting(news, r.order(""))
	r.want(told, briefing.Briefed, 1)
	r.contains(told.Markdown(), "The source news cannot be reached: it answered 503.")
	r.wait(week)
	if r.want(r.consulting(news, r.order("")), briefing.Quiet, 1); news.reads != 2 {
		t.Errorf("the source was tried %d times in two months", news.reads)
	}
}
