package timer

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

type launchd struct{ dir string }

func (launchd) Name() string { return "launchd" }
func (launchd) Polls() bool  { return true }

const agent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>RunAtLoad</key><true/>
  %s
  <key>StandardOutPath</key><string>%s</string>
  <key>StandardErrorPath</key><string>%[4]s</string>
</dict>
</plist>
`

func (l launchd) path(name string) string { return filepath.Join(l.dir, name+".plist") }

func (l launchd) Files(j Job) []File {
	var words strings.Builder
	for _, word := range j.Command {
		fmt.Fprintf(&words, "    <string>%s</string>\n", html.EscapeString(word))
	}
	when := "<key>KeepAlive</key><true/>"
	if j.When != nil {
		when = fmt.Sprintf("<key>StartCalendarInterval</key><dict><key>Minute</key><integer>%d</integer></dict>", j.When.Minute)
	}
	return []File{{l.path(j.Name), fmt.Sprintf(agent, j.Name, &words, when, html.EscapeString(j.Log))}}
}

func (l launchd) Install(ctx context.Context, j Job) error {
	if _, err := l.Remove(ctx, j.Name); err != nil {
		return err
	}
	if err := write(l.Files(j)); err != nil {
		return err
	}
	if err := run(ctx, "", "launchctl", "bootstrap", session(), l.path(j.Name)); err != nil {
		return errors.Join(err, os.Remove(l.path(j.Name)))
	}
	return nil
}

func (l launchd) Remove(ctx context.Context, name string) (bool, error) {
	if !exists(l.path(name)) {
		return false, nil
	}
	_ = run(ctx, "", "launchctl", "bootout", session()+"/"+name) // it fails for an agent that is not loaded
	return true, os.Remove(l.path(name))
}

func session() string { return fmt.Sprintf("gui/%d", os.Getuid()) }
