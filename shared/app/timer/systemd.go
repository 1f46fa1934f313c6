package timer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type systemd struct{ dir string }

func (systemd) Name() string { return "systemd" }
func (systemd) Polls() bool  { return false }

// A run that cannot start, as when the network is not yet up after sleep, is tried three more times.
const weeklyService = `[Unit]
Description=Saturday's weekly audit
StartLimitIntervalSec=6h
StartLimitBurst=4

[Service]
Type=oneshot
ExecStart=%s
Restart=on-failure
RestartSec=15min
Nice=10
`

const weeklyTimer = `[Unit]
Description=Saturday's weekly audit

[Timer]
OnCalendar=%.3s *-*-* %02d:%02d:00
Persistent=true

[Install]
WantedBy=timers.target
`

const lastingService = `[Unit]
Description=Saturday's pages

[Service]
ExecStart=%s
Restart=always
RestartSec=1min

[Install]
WantedBy=default.target
`

// Files ends with the unit that is enabled.
func (s systemd) Files(j Job) []File {
	words := make([]string, len(j.Command))
	for i, word := range j.Command {
		if words[i] = strings.NewReplacer("%", "%%", "$", "$$").Replace(word); !plain(word) {
			words[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(words[i]) + `"`
		}
	}
	base, command := filepath.Join(s.dir, j.Name), strings.Join(words, " ")
	if j.When == nil {
		return []File{{base + ".service", fmt.Sprintf(lastingService, command)}}
	}
	return []File{
		{base + ".service", fmt.Sprintf(weeklyService, command)},
		{base + ".timer", fmt.Sprintf(weeklyTimer, j.When.Day, j.When.Hour, j.When.Minute)},
	}
}

func (s systemd) Install(ctx context.Context, j Job) error {
	files := s.Files(j)
	err := write(files)
	unit := filepath.Base(files[len(files)-1].Path)
	for _, args := range [][]string{{"daemon-reload"}, {"enable", unit}, {"restart", unit}} {
		if err == nil {
			err = run(ctx, "", "systemctl", append([]string{"--user"}, args...)...)
		}
	}
	if err != nil { // files that nothing runs would look like a schedule
		_, _ = s.Remove(ctx, j.Name)
	}
	return err
}

func (s systemd) Remove(ctx context.Context, name string) (found bool, err error) {
	for _, unit := range []string{name + ".timer", name + ".service"} {
		if path := filepath.Join(s.dir, unit); exists(path) {
			found, err = true, errors.Join(err, run(ctx, "", "systemctl", "--user", "disable", "--now", unit), os.Remove(path))
		}
	}
	if !found {
		return false, nil
	}
	return true, errors.Join(err, run(ctx, "", "systemctl", "--user", "daemon-reload"))
}

// plain reports whether a word needs no quotes, in a unit or in a shell.
func plain(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_.,:=@+-") == ""
}
