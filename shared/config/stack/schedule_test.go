package stack

import (
	"strings"
	"testing"
	"time"
)

func TestSlots(t *testing.T) {
	for _, c := range []struct{ why, cron, zone, now, last, next string }{
		{"a slot is its own last", "cron(0 6 ? * SAT *)", "UTC", "2026-12-26T06:00:00Z", "2026-12-26T06:00:00Z", "2027-01-02T06:00:00Z"},
		{"six stays six as clocks go forward", "cron(0 6 ? * SAT *)", "America/New_York", "2027-03-15T00:00:00Z", "2027-03-13T11:00:00Z", "2027-03-20T10:00:00Z"},
		{"a time that spring skips", "cron(30 2 ? * SUN *)", "America/New_York", "2027-03-15T00:00:00Z", "2027-03-07T07:30:00Z", "2027-03-21T06:30:00Z"},
		{"Saturday there is Friday here", "cron(0 6 ? * SAT *)", "Pacific/Auckland", "2026-12-25T18:00:00Z", "2026-12-25T17:00:00Z", "2027-01-01T17:00:00Z"},
		{"weekdays", "cron(05 07 ? * MON-FRI *)", "UTC", "2026-12-26T12:00:00Z", "2026-12-25T07:05:00Z", "2026-12-28T07:05:00Z"},
		{"a range round the weekend", "cron(0 6 ? * WED,SAT-MON *)", "UTC", "2026-12-29T12:00:00Z", "2026-12-28T06:00:00Z", "2026-12-30T06:00:00Z"},
	} {
		schedule, err := ParseSchedule(c.cron, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		now, _ := time.Parse(time.RFC3339, c.now)
		if last, next := schedule.Last(now).Format(time.RFC3339), schedule.Next(now).Format(time.RFC3339); last != c.last || next != c.next {
			t.Errorf("%s: last %s, next %s", c.why, last, next)
		}
	}
}

func TestBadSchedulesSayHowToWriteOne(t *testing.T) {
	for _, c := range [][2]string{
		{"0 6 * * SAT", "UTC"}, {"cron(0 6 * * SAT *)", "UTC"}, {"cron(0 24 ? * SAT *)", "UTC"}, {"cron(0 6 ? * 7 *)", "UTC"},
		{"rate(7 days)", "UTC"}, {"cron(0 6 ? * SAT *)", "Europe/Lisboa"}, {"cron(0 6 ? * SAT *)", ""},
	} {
		if _, err := ParseSchedule(c[0], c[1]); err == nil || !strings.Contains(err.Error(), "write it like") {
			t.Errorf("%q: %v", c, err)
		}
	}
}
