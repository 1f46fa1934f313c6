package main

import (
	"slices"
	"testing"
)

func TestAFitDependsOnlyOnTheSignsOfTheOldWeights(t *testing.T) {
	// Machine texts show the first rule, and plain texts the second. No text shows the third.
	const share = 0.5 / fewestTexts
	all := slices.Repeat([]example{{[]float64{1, 1, 0, 0}, 1, share}, {[]float64{1, 0, 1, 0}, 0, share}}, fewestTexts)
	a, b := []float64{-3, 0.2, 5, 2}, []float64{4, 9, 0.3, 2}
	fit(a, all)
	fit(b, all)
	if !slices.Equal(a, b) || a[0] >= 0 || a[1] < 1 || a[2] != leastWeight || a[3] != 2 {
		t.Errorf("got %v and %v", a, b)
	}
}
