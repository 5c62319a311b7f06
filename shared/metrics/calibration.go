package metrics

import (
	"math"
	"slices"
)

const (
	// leastProbability keeps the log-odds of a certain prediction finite.
	leastProbability = 1e-12
	// A fit ends once a Newton step moves no row's log-odds by more than its tolerance. The error
	// that is left is of the order of the tolerance squared.
	exactTolerance, resampleTolerance = 1e-7, 0.1
	maxNewtonSteps                    = 200
)

// calibration regresses outcomes on predicted log-odds.
type calibration struct {
	logOdds []float64
	// events are 1 or 0.
	events []float64
	// free has both parameters fitted, and shifted only its intercept. Fits start from them.
	free, shifted line
	// atFree and atShifted are the rows' risks under those, and spare is room for others.
	atFree, atShifted, spare []float64
	// span is the range of the log-odds.
	span [2]float64
}

type line struct{ intercept, slope float64 }

var noLine = line{math.NaN(), math.NaN()}

func newCalibration(events []bool, probabilities []float64) calibration {
	c := calibration{logOdds: make([]float64, len(events)), events: make([]float64, len(events)), shifted: line{slope: 1}}
	for row, probability := range probabilities {
		probability = min(max(probability, leastProbability), 1-leastProbability)
		c.logOdds[row] = math.Log(probability / (1 - probability))
		if events[row] {
			c.events[row] = 1
		}
	}
	return c
}

// settle makes the exact fits the start of later ones, which then need a step or two.
func (c *calibration) settle(weights []float64) {
	c.span, c.spare = [2]float64{slices.Min(c.logOdds), slices.Max(c.logOdds)}, make([]float64, len(weights))
	c.free, c.shifted = c.fit(weights, exactTolerance)
	c.atFree, c.atShifted = c.risksAt(c.free, slices.Clone(c.spare)), c.risksAt(c.shifted, slices.Clone(c.spare))
}

// fit gives NaN where the likelihood has no maximum: for one class, and for a free slope also
// where the log-odds are all equal or separate the classes.
func (c *calibration) fit(weights []float64, tolerance float64) (free, shifted line) {
	low, high := [2]float64{math.Inf(1), math.Inf(1)}, [2]float64{math.Inf(-1), math.Inf(-1)}
	overlap := func() bool { return low[0] < high[1] && low[1] < high[0] }
	for row := 0; row < len(weights) && !overlap(); row++ {
		if class, value := int(c.events[row]), c.logOdds[row]; weights[row] > 0 {
			low[class], high[class] = min(low[class], value), max(high[class], value)
		}
	}
	free, shifted = noLine, noLine
	if low[0] <= high[0] && low[1] <= high[1] {
		shifted = c.newton(weights, c.shifted, c.atShifted, false, tolerance)
	}
	if overlap() {
		free = c.newton(weights, c.free, c.atFree, true, tolerance)
	}
	return free, shifted
}

// newton takes its first step from the known risks, if there are any. Most resamples need no other.
func (c *calibration) newton(weights []float64, at line, risks []float64, freeSlope bool, tolerance float64) line {
	for range maxNewtonSteps {
		if risks == nil {
			risks = c.risksAt(at, c.spare)
		}
		step := c.newtonStep(weights, risks, freeSlope)
		reach := max(math.Abs(step.intercept+step.slope*c.span[0]), math.Abs(step.intercept+step.slope*c.span[1]))
		if math.IsNaN(reach) || math.IsInf(reach, 0) {
			break
		}
		// The logistic loss is sure to fall along this share of a long step.
		share := 1.0
		if reach > 1 {
			share = math.Log1p(reach) / reach
		}
		if at, risks = (line{at.intercept + share*step.intercept, at.slope + share*step.slope}), nil; reach < tolerance {
			return at
		}
	}
	return noLine
}

func (c *calibration) risksAt(at line, risks []float64) []float64 {
	for row, x := range c.logOdds {
		risks[row] = 1 / (1 + math.Exp(-at.intercept-at.slope*x))
	}
	return risks
}

func (c *calibration) newtonStep(weights, risks []float64, freeSlope bool) line {
	var miss, missByX, curve, curveByX, curveByXX float64
	logOdds, events := c.logOdds[:len(risks)], c.events[:len(risks)]
	for row, weight := range weights[:len(risks)] {
		x, fitted := logOdds[row], risks[row]
		residual, variance := weight*(events[row]-fitted), weight*fitted*(1-fitted)
		miss, missByX = miss+residual, missByX+residual*x
		curve, curveByX, curveByXX = curve+variance, curveByX+variance*x, curveByXX+variance*x*x
	}
	if !freeSlope {
		return line{intercept: miss / curve}
	}
	determinant := curve*curveByXX - curveByX*curveByX
	return line{(miss*curveByXX - missByX*curveByX) / determinant, (missByX*curve - miss*curveByX) / determinant}
}

// Regress turns scores of any scale, which must not all be equal, into risks of the sample's event by a
// logistic regression. Falling says that higher scores have lower risks.
func (s Sample) Regress(scores []float64) (risks []float64, falling bool) {
	events, _ := s.against(s.Event)
	low, high, risks := slices.Min(scores), slices.Max(scores), make([]float64, len(scores))
	c := newCalibration(events, risks)
	for row, score := range scores {
		c.logOdds[row] = (score/2-low/2)/(high/2-low/2) - 0.5
	}
	c.settle(s.weights())
	fitted := c.free
	// The slope has no best value where the scores part the outcomes fully, or there is one outcome.
	if math.IsNaN(fitted.slope) {
		auc, _ := BinaryAUC(events, scores)
		fitted = line{0, math.Copysign(10, auc-0.5)}
	}
	return c.risksAt(fitted, risks), fitted.slope < 0
}
