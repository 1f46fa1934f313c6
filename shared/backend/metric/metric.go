// Package metric reports figures to CloudWatch in its embedded metric format: a line of JSON in the log, which
// needs no call and no permission.
package metric

import (
	"context"
	"log/slog"
	"time"
)

// Namespace holds every metric. Its one dimension is Stack.
const Namespace = "Saturday"

// Name is a metric.
type Name string

// The metrics. Alarms in template.yaml watch the last three.
const (
	Spend          Name = "SpendDollars"   // of a run that ended
	Findings       Name = "Findings"       // that the run kept
	IncompleteRuns Name = "IncompleteRuns" // 1 if it ended incomplete
	Failures       Name = "Failures"       // 1 for an invocation that failed, in whole or in part
	Overdue        Name = "OverdueHours"   // how late the most overdue repository is
	Stuck          Name = "StuckHours"     // the age of the oldest effect that is failing
	EvolverRounds  Name = "EvolverRounds"  // 1 for each day's round of the evolver
)

// Figure is one value of a metric.
type Figure struct {
	Name  Name
	Value float64
}

type (
	metadata struct {
		Timestamp         int64
		CloudWatchMetrics []directive
	}
	directive struct {
		Namespace  string
		Dimensions [][]string
		Metrics    []definition
	}
	definition struct{ Name Name }
)

// Report logs a message that CloudWatch also reads as figures. The logger must write JSON.
func Report(ctx context.Context, log *slog.Logger, stack string, at time.Time, message string, figures ...Figure) {
	d := directive{Namespace: Namespace, Dimensions: [][]string{{"Stack"}}}
	attrs := []slog.Attr{slog.String("Stack", stack)}
	for _, f := range figures {
		d.Metrics = append(d.Metrics, definition{f.Name})
		attrs = append(attrs, slog.Float64(string(f.Name), f.Value))
	}
	attrs = append(attrs, slog.Any("_aws", metadata{Timestamp: at.UnixMilli(), CloudWatchMetrics: []directive{d}}))
	log.LogAttrs(ctx, slog.LevelInfo, message, attrs...)
}
