// Package money counts US dollars in whole millionths, so that sums and caps are exact.
package money

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Amount is a sum in millionths of a dollar. JSON and settings write it in dollars.
type Amount int64

// Units for writing amounts in code.
const (
	Cent   Amount = 10_000
	Dollar Amount = 100 * Cent
)

// largest keeps every sum of parsed amounts far from overflow.
const largest = 1e9

// Dollars converts a figure in dollars, to the nearest millionth.
func Dollars(d float64) Amount { return Amount(math.Round(d * float64(Dollar))) }

// Parse reads "2.5" or "$2.50". It refuses negative amounts.
func Parse(text string) (Amount, error) {
	d, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	if err != nil || math.IsNaN(d) || d < 0 || d > largest {
		return 0, fmt.Errorf("%q is not an amount of dollars; write it like 10 or 2.50", text)
	}
	return Dollars(d), nil
}

// Float returns the amount in dollars, for statistics and charts.
func (a Amount) Float() float64 { return float64(a) / float64(Dollar) }

// Percent returns p hundredths of the amount.
func (a Amount) Percent(p int) Amount { return a * Amount(p) / 100 }

// String writes dollars and cents. A sum under a cent keeps its digits, so that spend never reads as free.
func (a Amount) String() string {
	if a > 0 && a < Cent {
		return "$" + strconv.FormatFloat(a.Float(), 'f', -1, 64)
	}
	return fmt.Sprintf("$%.2f", a.Float())
}

// MarshalJSON writes a number of dollars.
func (a Amount) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, a.Float(), 'f', -1, 64), nil
}

// UnmarshalJSON reads a number of dollars.
func (a *Amount) UnmarshalJSON(data []byte) error { return a.UnmarshalText(data) }

// UnmarshalText reads what Parse reads.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	*a, err = Parse(string(text))
	return err
}
