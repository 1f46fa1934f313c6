package citedfacts

import (
	"math"
	"math/bits"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// countable is the largest number that a reader is assumed to have counted, not copied.
const countable = 12

// allowsFigure reports whether a figure is in what the claim cites, or need not be.
func (r reading) allowsFigure(m mention) bool {
	n := value(m.text)
	whole, measured := !strings.Contains(m.text, "."), r.unit.MatchString(m.after)
	percent := strings.HasPrefix(strings.TrimSpace(m.after), "%") || strings.HasPrefix(m.after, " percent")
	switch {
	case r.label.MatchString(m.before), whole && n <= countable && !percent && (r.code || !measured):
		return true
	case !r.code:
	case r.place.MatchString(m.before), r.things.MatchString(m.after), r.example.MatchString(m.before):
		return true
	case whole && !measured && (http.StatusText(int(n)) != "" || isIntegerLimit(n)):
		return true
	case !r.outside && !measured && (r.day.MatchString(m.after) || isEpochYear(n)):
		return true
	case r.isHypothetical(m) && (!r.outside || !percent):
		return true
	case !percent && !r.outside && r.isInput(m):
		return true
	}
	return slices.ContainsFunc(r.number.FindAllString(r.cited, -1), func(cited string) bool {
		// In code, 100,200 may be two arguments.
		return r.matchesCited(n, value(cited)) || slices.Contains(strings.Split(cited, ","), m.text)
	}) || (!whole && r.allowsVersion(m) && !r.isHypothetical(m))
}

// isInput reports whether a figure is an input, as in "an order of 250 items", or comes after one in its sentence.
func (r reading) isInput(m mention) bool {
	for _, at := range r.number.FindAllStringIndex(m.before, -1) {
		if r.input.MatchString(m.before[:at[0]]) {
			return true
		}
	}
	// "A timeout of 45 seconds" and "after 45 seconds" have the shape of an input, but describe the code.
	return r.input.MatchString(m.before) && !r.setting.MatchString(m.before)
}

// matchesCited reports whether a figure is the cited one. From code it may also be off by one, or in another unit.
func (r reading) matchesCited(n, cited float64) bool {
	same := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(a) }
	if same(n, cited) || !r.code || cited == 0 {
		return same(n, cited)
	}
	if n > countable && math.Abs(n-cited) == 1 {
		return true
	}
	return slices.ContainsFunc([]float64{24, 60, 100, 1000, 1024, 3600, 60_000, 86_400, 1e6, 1 << 20, 3_600_000}, func(scale float64) bool {
		return same(n, cited*scale) || same(n*scale, cited)
	})
}

// isIntegerLimit reports whether a number is a limit of some integer type, or the width of one.
func isIntegerLimit(n float64) bool {
	return n >= math.MaxInt64 || bits.OnesCount64(uint64(n)) == 1 || bits.OnesCount64(uint64(n)+1) == 1
}

// isEpochYear reports whether a year is one at which clocks start, or calendars go wrong.
func isEpochYear(year float64) bool {
	return slices.Contains([]float64{1900, 1970, 2000, 2038, 2100}, year)
}

func value(figure string) float64 {
	n, _ := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(figure), 64) // only its size can be wrong
	return n
}
