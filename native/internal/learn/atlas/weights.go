package atlas

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The traits of an entry that make it near to a column.
const (
	// byDefault is 1 for every entry.
	byDefault = iota
	// byName is the logarithm of the names' resemblance, and byCommonness that of the variable's entries.
	byName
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

// Weights multiply an entry's traits to give the logarithm of its say, where a guess has a say of 1.
type Weights Traits

// WithModel are the weights beside a language model's guess, and Alone those beside a guess of no effect.
// TestChooseWeights, in package judge, finds both on the atlas alone.
var (
	WithModel = Weights{-4.2, 5.8, -0.3, 7.3, 1.7, 1.5, 18.9}
	Alone     = Weights{-1.2, 3.1, -0.5, 5.1, 2.4, 1.9, 20.7}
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
		say := math.Exp(floats.Dot(w[:], near[i].traits[:]))
		for level, said := range near[i].logOdds {
			sum[level], squares = sum[level]+say*said, squares+say*said*said
		}
		total += say
	}
	if total == 0 {
		return guess, 0, 0
	}
	spread = math.Sqrt(max(0, squares/total-floats.Dot(sum, sum)/(total*total)) / float64(len(guess)))
	floats.Add(sum, guess)
	floats.Scale(1/(total+1), sum)
	return sum, total / (total + 1), spread
}
