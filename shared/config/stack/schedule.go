package stack

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Lambda's runtime has no zone database
)

const dayName = `(?:SUN|MON|TUE|WED|THU|FRI|SAT)`

// SchedulePattern is the part of EventBridge's cron syntax that a stack accepts: one time of day, on some days of
// the week. template.yaml holds its Schedule parameter to the same pattern.
const SchedulePattern = `^cron\(([0-5]?[0-9]) ([01]?[0-9]|2[0-3]) \? \* (` + dayName + `(?:[,-]` + dayName + `)*) \*\)$`

var scheduleForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(SchedulePattern) })

// Schedule computes when EventBridge Scheduler should fire, so that a missed slot can be detected.
type Schedule struct {
	hour, minute int
	days         [7]bool
	zone         *time.Location
}

// ParseSchedule reads the stack's Schedule and TimeZone parameters.
func ParseSchedule(cron, zone string) (Schedule, error) {
	parts := scheduleForm().FindStringSubmatch(cron)
	if parts == nil {
		return Schedule{}, fmt.Errorf("the schedule %q is not a time on days of the week; write it like cron(0 6 ? * SAT *) or cron(30 5 ? * MON-FRI *)", cron)
	}
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "" || zone == "Local" {
		return Schedule{}, fmt.Errorf("there is no time zone %q; write it like Europe/Lisbon", zone)
	}
	s := Schedule{zone: location}
	s.minute, _ = strconv.Atoi(parts[1]) // the pattern admits only numbers
	s.hour, _ = strconv.Atoi(parts[2])
	names := []string{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"}
	for span := range strings.SplitSeq(parts[3], ",") {
		day, last := slices.Index(names, span[:3]), slices.Index(names, span[len(span)-3:])
		for s.days[last] = true; day != last; day = (day + 1) % len(names) {
			s.days[day] = true
		}
	}
	return s, nil
}

// Next returns the first slot after t.
func (s Schedule) Next(t time.Time) time.Time {
	for days := 0; ; days++ {
		if slot, fires := s.on(t, days); fires && slot.After(t) {
			return slot
		}
	}
}

// Last returns the latest slot that is not after t.
func (s Schedule) Last(t time.Time) time.Time {
	for days := 0; ; days-- {
		if slot, fires := s.on(t, days); fires && !slot.After(t) {
			return slot
		}
	}
}

// on returns the slot some days from t. Like EventBridge, it skips a time that daylight saving leaves out.
func (s Schedule) on(t time.Time, days int) (slot time.Time, fires bool) {
	year, month, day := t.In(s.zone).Date()
	slot = time.Date(year, month, day+days, s.hour, s.minute, 0, 0, s.zone)
	return slot.UTC(), s.days[slot.Weekday()] && slot.Hour() == s.hour && slot.Minute() == s.minute
}
