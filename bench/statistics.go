package main

import (
	"slices"
	"time"
)

// spread sums up one figure over the rounds.
type spread struct{ median, min, max float64 }

func spreadOf(values []float64) spread {
	sorted := slices.Sorted(slices.Values(values))
	n := len(sorted)
	return spread{(sorted[(n-1)/2] + sorted[n/2]) / 2, sorted[0], sorted[n-1]}
}

// quantile returns the least sample that so many thousandths of the sorted samples do not exceed.
func quantile(sorted []time.Duration, thousandths int) time.Duration {
	return sorted[(len(sorted)*thousandths+999)/1000-1]
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
