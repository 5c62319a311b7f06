package class

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lbc/shared/card"
)

// pathPoints and pathWeights integrate a smooth function from zero to one.
var pathPoints, pathWeights = gaussLegendre(32)

// gaussLegendre finds the roots of a Legendre polynomial by Newton's method. gonum looks them up, in tables
// that the page would have to download.
func gaussLegendre(count int) (points, weights []float64) {
	degree := float64(count)
	for i := range count {
		x, slope := math.Cos(math.Pi*(float64(i)+0.75)/(degree+0.5)), 0.0
		for range 6 {
			value, lower := x, 1.0
			for n := 2.0; n <= degree; n++ {
				value, lower = ((2*n-1)*x*value-(n-1)*lower)/n, value
			}
			slope = degree * (x*value - lower) / (x*x - 1)
			x -= value / slope
		}
		points, weights = append(points, (1-x)/2), append(weights, 1/((1-x*x)*slope*slope))
	}
	return points, weights
}

// LogOdds returns the log-odds of one class against all others.
func LogOdds(scores []float64, class int) float64 {
	return scores[class] - floats.LogSumExp(slices.Delete(slices.Clone(scores), class, class+1))
}

// Explained is the class whose log-odds an explanation splits: the positive one, or else the likeliest.
func (o Outcome) Explained(scores []float64) int {
	if event := o.Target.Event(); event >= 0 {
		return event
	}
	return floats.MaxIdx(scores)
}

// Explain splits the log-odds of the explained class.
func (o Outcome) Explain(start, end []float64) (*card.Explanation, []float64) {
	class := o.Explained(end)
	return card.NewExplanation(o.Target.Classes[class], LogOdds(start, class)), o.meanSlope(start, end, class)
}

// meanSlope is the gradient of a class's log-odds, averaged along the line from start to end. With
// more than two classes the log-odds are not linear in the scores, and this is the split that adds
// up whatever the columns' order.
func (o Outcome) meanSlope(start, end []float64, class int) []float64 {
	slope := make([]float64, len(start))
	if len(slope) == 2 {
		slope[class], slope[1-class] = 1, -1
		return slope
	}
	for i, along := range pathPoints {
		others := slices.Clone(start)
		floats.Scale(1-along, others)
		floats.AddScaled(others, along, end)
		others[class] = math.Inf(-1)
		floats.AddScaled(slope, -pathWeights[i], o.Probabilities(others))
	}
	slope[class] = 1
	return slope
}
