package timer_test

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/timer"
	"github.com/saturday/saturday/shared/testenv"
)

// awkward holds all that a shell, cron or systemd might take for its own.
const awkward = `a b'c"d$HOME%n\%e;#<&>`

func job() timer.Job {
	return timer.Job{Name: "saturday-test", When: &timer.Weekly{Day: time.Saturday, Hour: 6}, Command: []string{"/usr/bin/env", "printf", "%s", awkward}}
}

func choose(t *testing.T, name string) timer.Scheduler {
	home := t.TempDir()
	s, err := timer.Choose(t.Context(), name, func(variable string) string { return map[string]string{"HOME": home}[variable] })
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTheLatestSlot(t *testing.T) {
	when, err := timer.ParseWeekly("Saturday 06:00")
	for now, want := range map[string]string{"2027-01-02 06:00": "2027-01-02", "2027-01-02 05:59": "2026-12-26", "2027-01-08 23:00": "2027-01-02"} {
		at, _ := time.Parse("2006-01-02 15:04", now)
		if got := when.Last(at).Format("2006-01-02 15:04"); err != nil || got != want+" 06:00" {
			t.Errorf("at %s: %s, %v", now, got, err)
		}
	}
	for _, text := range []string{"sat", "s 06:00", "sat 25:00", "06:00"} {
		if _, err := timer.ParseWeekly(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	analyze, dir, serve := testenv.SystemTool(t, "systemd-analyze"), t.TempDir(), job()
	serve.Name, serve.When = "saturday-serve", nil
	args, units := []string{"verify"}, choose(t, "systemd")
	for _, f := range append(units.Files(job()), units.Files(serve)...) {
		args = append(args, filepath.Join(dir, filepath.Base(f.Path)))
		if err := os.WriteFile(args[len(args)-1], []byte(f.Text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), analyze, args...).CombinedOutput(); err != nil || strings.Contains(string(out), "saturday-") {
		t.Errorf("%v\n%s", err, out)
	}
	if want := `"a b'c\"d$$HOME%%n\\%%e;#<&>"`; !strings.Contains(units.Files(job())[0].Text, want) {
		t.Errorf("%s is not in the service", want)
	}
}

func TestLaunchdIsGivenTheWordsAsTheyAre(t *testing.T) {
	var plist struct {
		Words []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(choose(t, "launchd").Files(job())[0].Text), &plist); err != nil || !slices.Equal(plist.Words, job().Command) {
		t.Errorf("%q, %v", plist.Words, err)
	}
}

func TestACronLineReachesTheProgramAsItIs(t *testing.T) {
	j := job()
	j.Log = filepath.Join(t.TempDir(), "100% log")
	fields := strings.SplitN(choose(t, "cron").Files(j)[0].Text, " ", 6)
	if regexp.MustCompile(`[^\\]%`).MatchString(fields[5]) {
		t.Fatalf("cron would cut the line: %s", fields[5])
	}
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", strings.ReplaceAll(fields[5], `\%`, "%")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if got, _ := os.ReadFile(j.Log); string(got) != awkward {
		t.Errorf("the program got %s", got)
	}
}
