package binned

import "math"

// Shares returns each level's share of the rows that had a value, in the table that fixed the levels.
// A share that was rounded to less than least counts as that.
func (c *Column) Shares(least float64) []float64 {
	shares, total := make([]float64, len(c.Levels)), math.SmallestNonzeroFloat64
	for i, level := range c.Levels {
		shares[i] = max(level.Share, least)
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}
