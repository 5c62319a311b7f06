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

// Discrimination is Scores' AUC, calibration slope and calibration intercept, with standard errors that
// need no resampling and take the rows as independent. With more than two classes, each is their mean.
func Discrimination(sample Sample) (auc, slope, intercept Measured) {
	influence, weights, ranked := make([]float64, len(sample.Labels)), sample.weights(), 0.0
	for _, class := range sample.DetailedClasses() {
		events, probabilities := sample.against(class)
		if !slices.Contains(events, true) || !slices.Contains(events, false) {
			continue
		}
		auc.Value, ranked = auc.Value+rank(events, probabilities).addInfluence(influence, weights), ranked+1
		fitted := newCalibration(events, probabilities)
		fitted.settle(weights)
		slopeError, interceptError := fitted.errors(weights)
		// Errors are averaged as if the classes' fits erred together, which they largely do.
		slope = Measured{slope.Value + fitted.free.slope, slope.Error + slopeError}
		intercept = Measured{intercept.Value + fitted.shifted.intercept, intercept.Error + interceptError}
	}
	auc.Error = rootSumOfSquares(influence)
	for _, m := range []*Measured{&auc, &slope, &intercept} {
		m.Value, m.Error = m.Value/ranked, m.Error/ranked
	}
	return auc, slope, intercept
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
