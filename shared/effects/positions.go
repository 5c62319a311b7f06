package effects

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"lbc/shared/binned"
)

// leastShare stands in for a rare level's share, which may have been rounded to zero.
const leastShare = 0.001

// Shares returns the levels' shares, all above zero and summing to one.
func Shares(column *binned.Column) []float64 {
	return column.Shares(leastShare)
}

// InOrder reports whether a column's levels run from low to high, a pool aside.
func InOrder(column *binned.Column) bool {
	return column.Kind == binned.Number || column.Ordered || !column.Nested && numbersInWords(column) != nil
}

// NormalScores places levels, in their order, on a standard normal scale: each gets the mean of its
// stretch, so a rare level at an end lies far out. A pool gets zero.
func NormalScores(column *binned.Column) []float64 {
	shares := Shares(column)
	if pool := column.Pool(); pool >= 0 && len(shares) > 1 {
		shares[pool] = 0
		floats.Scale(1/floats.Sum(shares), shares)
	}
	scores, below, lower := make([]float64, len(shares)), 0.0, 0.0
	for i, share := range shares {
		if share > 0 {
			below += share
			upper := math.Exp(-math.Pow(quantile(below), 2)/2) / math.Sqrt(2*math.Pi)
			scores[i], lower = (lower-upper)/share, upper
		}
	}
	return scores
}

func quantile(share float64) float64 {
	return math.Sqrt2 * math.Erfinv(2*min(share, 1)-1)
}

// numbersInWords returns the levels of a category such as 1 and 2, or nil unless they are ascending numbers.
func numbersInWords(column *binned.Column) (values []float64) {
	for _, level := range column.Levels {
		value, err := strconv.ParseFloat(level.Word, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil
		}
		values = append(values, value)
	}
	if !slices.IsSorted(values) {
		return nil
	}
	return values
}

// typicalValues estimates each level's mean value from the cuts, or returns nil if they cannot tell.
func typicalValues(column *binned.Column) []float64 {
	cuts := column.Cuts
	if column.Kind != binned.Number {
		return numbersInWords(column)
	}
	if len(cuts) < 2 {
		return nil
	}
	values := make([]float64, len(column.Levels))
	counted := true
	for i := range cuts[1:] {
		counted = counted && cuts[i+1]-cuts[i] == 1
	}
	if counted {
		return floats.Span(values, math.Ceil(cuts[0])-1, math.Ceil(cuts[len(cuts)-1]))
	}
	places := floats.CumSum(make([]float64, len(values)), Shares(column))[:len(cuts)]
	for i, share := range places {
		places[i] = quantile(share)
	}
	// Each level lies on the line between its cuts, and an open one at an end continues its neighbour's.
	for level, score := range NormalScores(column) {
		upper := min(max(level, 1), len(cuts)-1)
		values[level] = cuts[upper] + (score-places[upper])*(cuts[upper]-cuts[upper-1])/(places[upper]-places[upper-1])
	}
	return values
}
