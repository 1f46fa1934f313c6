// Package evolve tests evolution from end to end, with a moved clock and a scripted model that obeys the harness.
package evolve
