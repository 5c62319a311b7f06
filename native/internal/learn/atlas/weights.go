package atlas

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The traits of an entry that make it near to a column.
const (
	// byName is the logarithm of the names' resemblance, and byCommonness that of the variable's entries.
	byName = iota
	byCommonness
	// byWording is the questions' resemblance, and byDirection how much more it is than the opposite's.
	byWording
	byDirection
	byAgreement
	byColumns
	traitCount
)

// Traits has a value for each trait.
type Traits [traitCount]float64

// Weights say how far a guess gives way to entries.
type Weights struct {
	// ByTrait multiply an entry's traits to give the logarithm of its say.
	ByTrait Traits
	// The odds of the entries against the guess are e to the Base, times their whole say to the Power.
	// The power is below 1, since entries that are near to one column tend to err together.
	Base, Power float64
}

// WithModel are the weights beside a language model's guess, and Alone those beside a guess of no effect.
// TestChooseWeights, in package judge, finds both on the atlas alone.
var (
	WithModel = Weights{Traits{8.1, -0.15, 10.3, 0.2, 1.75, 14.2}, -1.65, 0.33}
	Alone     = Weights{Traits{5.3, -0.09, 6.3, 2.2, 2.2, 20.65}, -0.27, 0.28}
)

// Near is what an entry says of a column's levels.
type Near struct {
	traits  Traits
	logOdds []float64
}

// Refine moves a guess at a column's log odds, by level, toward the near entries. Share says how far,
// from 0 to 1, and spread is their standard deviation.
func (w *Weights) Refine(near []Near, guess []float64) (logOdds []float64, share, spread float64) {
	sum, total, squares := make([]float64, len(guess)), 0.0, 0.0
	for i := range near {
		say := math.Exp(floats.Dot(w.ByTrait[:], near[i].traits[:]))
		for level, said := range near[i].logOdds {
			sum[level], squares = sum[level]+say*said, squares+say*said*said
		}
		total += say
	}
	if total == 0 {
		return guess, 0, 0
	}
	spread = math.Sqrt(max(0, squares/total-floats.Dot(sum, sum)/(total*total)) / float64(len(guess)))
	share = 1 / (1 + math.Exp(-w.Base)*math.Pow(total, -w.Power))
	floats.Scale(share/total, sum)
	floats.AddScaled(sum, 1-share, guess)
	return sum, share, spread
}
