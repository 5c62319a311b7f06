package metrics

import (
	"math"
	"slices"
)

// Z is the number of standard errors on each side of a 95% interval.
const Z = 1.959963984540054

// Measured is a value with its standard error. Both are NaN where it is not defined.
type Measured struct {
	Value, Error float64
}

// Estimate gives the value a normal interval.
func (m Measured) Estimate() Estimate {
	if !(m.Error > 0) {
		return Estimate{Value: defined(m.Value)}
	}
	return Estimate{&m.Value, new(m.Value - Z*m.Error), new(m.Value + Z*m.Error)}
}

// Share gives a value between zero and one an interval that is normal in its log odds, and so stays there.
func (m Measured) Share() Estimate {
	if !(m.Error > 0) {
		return Estimate{Value: defined(m.Value)}
	}
	odds, factor := m.Value/(1-m.Value), math.Exp(Z*m.Error/(m.Value*(1-m.Value)))
	return Estimate{&m.Value, new(odds / (odds + factor)), new(1 - 1/(1+odds*factor))}
}

// AUC is that of Scores, with a standard error that needs no resampling and takes the rows as independent.
func AUC(sample Sample) Measured {
	influence, weights, total, ranked := make([]float64, len(sample.Labels)), sample.weights(), 0.0, 0.0
	for events, probabilities := range sample.contrasts {
		total, ranked = total+rank(events, probabilities).addInfluence(influence, weights), ranked+1
	}
	return Measured{total / ranked, rootSumOfSquares(influence) / ranked}
}

// Calibration is Scores' slope and intercept, with errors like AUC's. With more than two classes, each is their mean.
func Calibration(sample Sample) (slope, intercept Measured) {
	weights, count := sample.weights(), 0.0
	for events, probabilities := range sample.contrasts {
		fitted := newCalibration(events, probabilities)
		fitted.settle(weights)
		slopeError, interceptError := fitted.errors(weights)
		// Errors are averaged as if the classes' fits erred together, which they largely do.
		slope = Measured{slope.Value + fitted.free.slope, slope.Error + slopeError}
		intercept, count = Measured{intercept.Value + fitted.shifted.intercept, intercept.Error + interceptError}, count+1
	}
	return Measured{slope.Value / count, slope.Error / count}, Measured{intercept.Value / count, intercept.Error / count}
}

// contrasts yields each detailed class against the rest, where the sample has both.
func (s Sample) contrasts(yield func(events []bool, probabilities []float64) bool) {
	for _, class := range s.DetailedClasses() {
		events, probabilities := s.against(class)
		if slices.Contains(events, true) && slices.Contains(events, false) && !yield(events, probabilities) {
			return
		}
	}
}

// DeLong returns the AUC of any scores, with DeLong's standard error.
func DeLong(events []bool, scores []float64) Measured {
	influence := make([]float64, len(events))
	return Measured{rank(events, scores).addInfluence(influence, ones(len(events))), rootSumOfSquares(influence)}
}

func rootSumOfSquares(values []float64) float64 {
	total := 0.0
	for _, value := range values {
		total += value * value
	}
	return math.Sqrt(total)
}

// addInfluence returns the AUC, and adds each row's part in its error, so that their squares sum to DeLong's variance.
func (r ranking) addInfluence(influence, weights []float64) float64 {
	var total, above [2]float64
	for _, ranked := range r {
		total[ranked.event] += weights[ranked.row]
	}
	auc, start := r.auc(weights), 0
	for end, ranked := range r {
		if !ranked.last {
			continue
		}
		var tied [2]float64
		for _, row := range r[start : end+1] {
			tied[row.event] += weights[row.row]
		}
		// The share of the other kind of row that a row is ranked rightly against.
		right := [2]float64{(above[1] + tied[1]/2) / total[1], 1 - (above[0]+tied[0]/2)/total[0]}
		for _, row := range r[start : end+1] {
			influence[row.row] += weights[row.row] * (right[row.event] - auc) / math.Sqrt(total[row.event]*(total[row.event]-1))
		}
		above, start = [2]float64{above[0] + tied[0], above[1] + tied[1]}, end+1
	}
	return auc
}

// errors returns the Wald standard errors of the settled slope and intercept, as a sandwich around the weights.
func (c *calibration) errors(weights []float64) (slope, intercept float64) {
	variance := func(risk float64) float64 { return risk * (1 - risk) }
	var curve, mean, spread, noise, shiftedCurve, shiftedNoise float64
	for row, x := range c.logOdds {
		free, shifted := weights[row]*variance(c.atFree[row]), weights[row]*variance(c.atShifted[row])
		curve, mean, shiftedCurve, shiftedNoise = curve+free, mean+free*x, shiftedCurve+shifted, shiftedNoise+weights[row]*shifted
	}
	for row, x := range c.logOdds {
		part := weights[row] * variance(c.atFree[row]) * (x - mean/curve) * (x - mean/curve)
		spread, noise = spread+part, noise+weights[row]*part
	}
	return math.Sqrt(noise) / spread, math.Sqrt(shiftedNoise) / shiftedCurve
}
