// Package timer has this machine run a command every week: by a systemd user timer, a launchd agent or a cron line.
package timer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/safety/privatefile"
)

// Weekly is a time of the week, in this machine's zone.
type Weekly struct {
	Day          time.Weekday
	Hour, Minute int
}

// ParseWeekly reads a time such as "sat 06:00".
func ParseWeekly(text string) (Weekly, error) {
	day, clock, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " ")
	at, err := time.Parse("15:04", strings.TrimSpace(clock))
	for d := time.Sunday; d <= time.Saturday && err == nil; d++ {
		if len(day) >= 3 && strings.HasPrefix(strings.ToLower(d.String()), day) {
			return Weekly{d, at.Hour(), at.Minute()}, nil
		}
	}
	return Weekly{}, fmt.Errorf("%q is not a day and a time; write it like \"sat 06:00\"", text)
}

func (w Weekly) String() string { return fmt.Sprintf("%s %02d:%02d", w.Day, w.Hour, w.Minute) }

// Last returns the latest such time that is not after now, in now's zone.
func (w Weekly) Last(now time.Time) time.Time {
	last := time.Date(now.Year(), now.Month(), now.Day()-int(now.Weekday()-w.Day+7)%7, w.Hour, w.Minute, 0, 0, now.Location())
	if last.After(now) {
		return last.AddDate(0, 0, -7)
	}
	return last
}

// Job is a command for this machine to run.
type Job struct {
	// Name is unique, and safe in a file's name.
	Name    string
	Command []string
	// When is nil for a command that is kept running.
	When *Weekly
	// Log is where output goes, unless the system keeps its own journal.
	Log string
}

// File is what a scheduler stores for a job. A cron line has no path.
type File struct {
	Path string `json:"path,omitempty"`
	Text string `json:"text"`
}

// Scheduler is one of the systems that can run a job.
type Scheduler interface {
	Name() string
	// Polls reports whether a weekly job is started every hour, and must itself find out whether it is due.
	// That is how a scheduler with no memory catches up after the machine was off.
	Polls() bool
	Files(Job) []File
	Install(context.Context, Job) error
	// Remove reports whether the job was installed.
	Remove(ctx context.Context, name string) (bool, error)
}

// Choose returns the scheduler of that name, or with no name the one that suits this machine.
func Choose(ctx context.Context, name string, getenv func(string) string) (Scheduler, error) {
	home := getenv("HOME")
	if home == "" || runtime.GOOS == "windows" {
		return nil, errors.New("a schedule needs systemd, launchd or cron, and HOME to be set; elsewhere, have the system run: saturday schedule --run DIR")
	}
	units := systemd{filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "systemd", "user")}
	all := []Scheduler{units, launchd{filepath.Join(home, "Library", "LaunchAgents")}, cron{}}
	switch _, noCron := exec.LookPath("crontab"); {
	case name != "":
	case runtime.GOOS == "darwin":
		name = "launchd"
	case noCron == nil && run(ctx, "", "systemctl", "--user", "show-environment") != nil:
		name = "cron"
	default:
		name = "systemd"
	}
	if i := slices.IndexFunc(all, func(s Scheduler) bool { return s.Name() == name }); i >= 0 {
		return all[i], nil
	}
	return nil, fmt.Errorf("there is no scheduler %q; choose systemd, launchd or cron", name)
}

// Check refuses a job that no scheduler's format can hold.
func (j Job) Check() error {
	for _, word := range append([]string{j.Log}, j.Command...) {
		if strings.ContainsFunc(word, unicode.IsControl) || !utf8.ValidString(word) {
			return fmt.Errorf("%q holds a character that a schedule cannot store; rename it", word)
		}
	}
	return nil
}

func run(ctx context.Context, input, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin = strings.NewReader(input)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(out))
	}
	return nil
}

func write(files []File) error {
	for _, f := range files {
		if err := privatefile.Replace(filepath.Dir(f.Path), filepath.Base(f.Path), []byte(f.Text)); err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
