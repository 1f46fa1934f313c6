package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/improve/optimize"
)

// The edges of the plot, inside the template's view box of 720 by 380.
const (
	left, right = 56, 700
	top, bottom = 20, 330
)

// plot is quality against cost on the tune cases, in the coordinates of the SVG.
type plot struct {
	Dots           []dot
	Frontier       string // the points of a polyline
	XTicks, YTicks []tick
}

type dot struct {
	X, Y, Left, Right, Top, Bottom float64
	Class, Label, Title            string
}

type tick struct {
	At    float64
	Label string
}

// axis maps a range of round numbers to a stretch of the picture.
type axis struct{ low, high, step, from, to float64 }

func newAxis(low, high, from, to float64) axis {
	if high <= low {
		high = low + 1
	}
	power := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if (high-low)/(multiple*power) <= 7 {
			step = multiple * power
		}
	}
	return axis{math.Floor(low/step) * step, math.Ceil(high/step) * step, step, from, to}
}

func (a axis) at(value float64) float64 {
	return math.Round(10*(a.from+(value-a.low)/(a.high-a.low)*(a.to-a.from))) / 10
}

func (a axis) ticks() []tick {
	var ticks []tick
	decimals := max(0, -int(math.Floor(math.Log10(a.step))))
	for value := a.low; value < a.high+a.step/2; value += a.step {
		ticks = append(ticks, tick{a.at(value), strconv.FormatFloat(value, 'f', decimals, 64)})
	}
	return ticks
}

func plotOf(s *optimize.State) plot {
	scored := slices.DeleteFunc(slices.Clone(s.Candidates), func(c *optimize.Candidate) bool { return c.Tune == nil })
	maxCost, worst := 0.0, 90.0
	for _, c := range scored {
		maxCost, worst = max(maxCost, c.Tune.Cost.High), min(worst, 100*c.Tune.Quality.Low)
	}
	x, y := newAxis(0, maxCost, left, right), newAxis(worst, 100, bottom, top)
	p, frontier, leader := plot{XTicks: x.ticks(), YTicks: y.ticks()}, s.Frontier(), s.Leader()
	var labelled []dot // drawn last, on top
	for _, c := range scored {
		cost, quality := c.Tune.Cost, c.Tune.Quality
		d := dot{
			X: x.at(cost.Mean), Left: x.at(cost.Low), Right: x.at(cost.High),
			Y: y.at(100 * quality.Mean), Top: y.at(100 * quality.High), Bottom: y.at(100 * quality.Low),
			Class: "other", Title: c.Name + ": " + c.Outcome(),
		}
		if slices.Contains(frontier, c) {
			d.Class = "front"
		}
		switch c {
		case s.Incumbent():
			d.Class, d.Label = "incumbent", c.Name
		case leader:
			d.Class, d.Label = "leader", c.Name
		default:
			p.Dots = append(p.Dots, d)
			continue
		}
		labelled = append(labelled, d)
	}
	var points []string
	for _, c := range frontier {
		points = append(points, fmt.Sprintf("%g,%g", x.at(c.Tune.Cost.Mean), y.at(100*c.Tune.Quality.Mean)))
	}
	p.Dots, p.Frontier = append(p.Dots, labelled...), strings.Join(points, " ")
	return p
}
