package rig

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/saturday/saturday/evals/cloud/template"
)

// logs gathers what every instance prints.
type logs struct {
	mu    sync.Mutex
	lines []string
	// reports counts the emulators' closing lines, one for each event that was answered.
	reports int
}

// output is one instance's stream. It passes on whole lines, so that instances do not garble each other.
type output struct {
	*logs
	partial []byte
}

func (l *logs) writer() io.Writer { return &output{logs: l} }

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.partial = append(o.partial, data...)
	for {
		line, rest, whole := bytes.Cut(o.partial, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		switch o.partial = rest; {
		case bytes.HasPrefix(line, []byte("REPORT ")):
			o.reports++
		case !bytes.HasPrefix(line, []byte("START ")) && !bytes.HasPrefix(line, []byte("END ")):
			o.lines = append(o.lines, string(line))
		}
	}
}

// Logs returns the lines that the functions have printed.
func (s *Stack) Logs() []string {
	// An answer can outrun the lines before it, which come through a pipe.
	for limit := time.Now().Add(10 * time.Second); s.logs.behind(s.answered()) && time.Now().Before(limit); {
		time.Sleep(5 * time.Millisecond)
	}
	s.logs.mu.Lock()
	defer s.logs.mu.Unlock()
	return slices.Clone(s.logs.lines)
}

func (l *logs) behind(answered int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reports < answered
}

// Metric returns the values that CloudWatch would read from the logs for one of the stack's own metrics.
func (s *Stack) Metric(name string) []float64 {
	return s.values("Saturday", name, map[string]string{"Stack": string(s.Name)})
}

// Alarming reports whether the latest value of an alarm's metric would set it off, by the template's own terms.
func (s *Stack) Alarming(id string) bool {
	alarm := s.Template.Alarms[id]
	values := s.values(alarm.Namespace, alarm.Metric, dimensions(alarm))
	if len(values) == 0 {
		return alarm.Missing == "breaching"
	}
	if alarm.Comparison == "LessThanThreshold" {
		return values[len(values)-1] < alarm.Threshold
	}
	return values[len(values)-1] >= alarm.Threshold
}

func dimensions(alarm template.Alarm) map[string]string {
	named := map[string]string{}
	for _, d := range alarm.Dimensions {
		named[d.Name] = d.Value
	}
	return named
}

// directive declares the metrics in a line of the embedded metric format.
type directive struct {
	Namespace  string
	Dimensions [][]string
	Metrics    []struct{ Name string }
}

func (s *Stack) values(namespace, name string, dimensions map[string]string) (values []float64) {
	for _, line := range s.Logs() {
		var fields map[string]json.RawMessage
		var metadata struct{ CloudWatchMetrics []directive }
		if json.Unmarshal([]byte(line), &fields) != nil || json.Unmarshal(fields["_aws"], &metadata) != nil {
			continue
		}
		for _, d := range metadata.CloudWatchMetrics {
			var value float64
			if d.Namespace == namespace && d.declares(name, dimensions, fields) && json.Unmarshal(fields[name], &value) == nil {
				values = append(values, value)
			}
		}
	}
	return values
}

func (d directive) declares(name string, dimensions map[string]string, fields map[string]json.RawMessage) bool {
	return slices.Contains(d.Metrics, struct{ Name string }{name}) && slices.ContainsFunc(d.Dimensions, func(set []string) bool {
		return len(set) == len(dimensions) && !slices.ContainsFunc(set, func(key string) bool {
			return strings.Trim(string(fields[key]), `"`) != dimensions[key]
		})
	})
}
