package privacy

import (
	"math"
	"math/rand/v2"
	"testing"
)

// patient draws a number, and whether the event came.
type patient func() (float64, bool)

func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

// simulatedStudy has Weibull times to the event, entry over any part of its length, and up to 30% lost.
func simulatedStudy(random *rand.Rand) patient {
	shape, hazard := logUniform(random, 0.5, 2), -math.Log1p(-logUniform(random, 0.05, 0.8))
	entry, loss := random.Float64(), -math.Log1p(-0.3*random.Float64())
	return func() (float64, bool) {
		followed := min(1-entry*random.Float64(), random.ExpFloat64()/loss)
		event := math.Pow(random.ExpFloat64()/hazard/math.Exp(random.NormFloat64()), 1/shape)
		return min(event, followed), event < followed
	}
}

// simulatedMeasurement is skewed, has a floor at zero or is bounded, and has a usual effect either way.
func simulatedMeasurement(random *rand.Rand) patient {
	kind, spread, power := random.IntN(3), logUniform(random, 0.1, 1.5), logUniform(random, 0.5, 2)
	risk, effect := logUniform(random, 0.05, 0.5), 0.55*random.NormFloat64()
	return func() (float64, bool) {
		z := random.NormFloat64()
		value := []float64{math.Exp(spread * z), max(0, 1+spread*z), math.Pow(math.Erfc(-z/math.Sqrt2)/2, power)}[kind]
		return value, random.Float64() < 1/(1+(1-risk)/risk*math.Exp(-effect*z))
	}
}

// admitted simulates columns, and returns what gives the share of them that some limits admit.
func admitted(columns int, simulate func(*rand.Rand) patient) func(times) float64 {
	random := rand.New(rand.NewPCG(1, 0))
	var found []times
	for range columns {
		draw, rows := simulate(random), int(logUniform(random, 150, 3000))
		values, labels := make([]float64, rows), make([]int, rows)
		for row := range values {
			var event bool
			if values[row], event = draw(); event {
				labels[row] = 1
			}
		}
		if t, ok := timesOf(values, labels, 1, false); ok {
			found = append(found, t)
		}
	}
	return func(limits times) float64 {
		count := 0
		for _, t := range found {
			if limits.admit(t) {
				count++
			}
		}
		return float64(count) / float64(columns)
	}
}

func TestFollowUpLimitsAreTheBestInSimulation(t *testing.T) {
	const mostFalse = 0.05
	found, mistaken := admitted(1000, simulatedStudy), admitted(3000, simulatedMeasurement)
	var best times
	for _, earlier := range []float64{0.75, 0.7, 0.65, 0.6, 0.55, 0.5} {
		for _, start := range []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6} {
			for _, end := range []float64{1.5, 2, 2.5, 3, 4, 5} {
				if limits := (times{earlier: earlier, start: start, end: end}); mistaken(limits) <= mostFalse && found(limits) > found(best) {
					best = limits
				}
			}
		}
	}
	t.Logf("%+v find %.0f%% of follow-up times, and %.1f%% of measurements", best, 100*found(best), 100*mistaken(best))
	if best != followUpLimits {
		t.Errorf("the limits are %+v", followUpLimits)
	}
}
