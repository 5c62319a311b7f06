package metrics

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"lbc/shared/binned"
)

// Comparison is a model's metrics beside a baseline's on the same rows.
type Comparison struct {
	Model Scores `json:"model"`
	// Baseline and Gain are nil without a baseline. Gain is the model's value minus the baseline's,
	// with an interval from the same resamples for both.
	Baseline *Scores `json:"known_columns,omitempty"`
	Gain     *Scores `json:"gain,omitempty"`
}

// Resamples is how many resamples a sample gets: 1,000, falling to 200 for one so large that its
// intervals are narrow anyway.
func (s Sample) Resamples() int {
	const work = 10_000_000
	return min(max(work/(len(s.Labels)*len(s.DetailedClasses())), 200), 1000)
}

// Bootstrap measures a model with 95% percentile intervals. It draws whole patients, who are given
// by any number per row; with nil, each row is a patient. The baseline may be nil. The same input
// gives the same intervals. With no resamples there are none.
func Bootstrap(model Sample, baseline *Sample, patients []int, resamples int) Comparison {
	return BootstrapAll([]Contest{{model, baseline}}, patients, resamples)[0]
}

// Contest is a model's predictions, and any baseline's.
type Contest struct {
	Model    Sample
	Baseline *Sample
}

// BootstrapAll is Bootstrap for each contest. They have the same rows and follow-up, and so share much of the work.
func BootstrapAll(contests []Contest, patients []int, resamples int) (comparisons []Comparison) {
	arrange := func(sample Sample) Sample { return sample }
	if followUp := contests[0].Model.FollowUp; followUp != nil {
		// Each resample passes through time again and again, and then finds its rows side by side.
		order := followUp.order()
		arrange, patients = func(sample Sample) Sample { return sample.pick(order) }, binned.Pick(patients, order)
	}
	var scorers []*scorer
	for _, contest := range contests {
		if scorers = append(scorers, newScorer(arrange(contest.Model))); contest.Baseline != nil {
			scorers = append(scorers, newScorer(arrange(*contest.Baseline)))
		}
	}
	shareConcordance(scorers)
	values, resampled := make([][]float64, len(scorers)), make([][][]float64, len(scorers))
	for i, s := range scorers {
		values[i] = s.estimate()
	}
	draws := newResampler(patients, len(scorers[0].Labels))
	for range resamples {
		weights := draws.next()
		for i, s := range scorers {
			resampled[i] = append(resampled[i], s.score(weights))
		}
	}
	at := 0
	for _, contest := range contests {
		comparison := Comparison{Model: scorers[at].scores(values[at], resampled[at])}
		if contest.Baseline != nil {
			gains := make([][]float64, resamples)
			for i := range gains {
				gains[i] = minus(resampled[at][i], resampled[at+1][i])
			}
			comparison.Baseline = new(scorers[at+1].scores(values[at+1], resampled[at+1]))
			comparison.Gain = new(scorers[at].scores(minus(values[at], values[at+1]), gains))
			at++
		}
		comparisons, at = append(comparisons, comparison), at+1
	}
	return comparisons
}

// shareConcordance has pairs counted once for scorers that rank the rows alike, as a model's horizons do.
// They must then score each resample in their order.
func shareConcordance(scorers []*scorer) {
	for i, s := range scorers {
		for _, earlier := range scorers[:i] {
			if s.timed != nil && slices.Equal(s.timed.pairs.ranks, earlier.timed.pairs.ranks) {
				s.timed.pairs, s.timed.counted = earlier.timed.pairs, true
			}
		}
	}
}

func minus(a, b []float64) []float64 {
	difference := make([]float64, len(a))
	for i := range difference {
		difference[i] = a[i] - b[i]
	}
	return difference
}

// resampler draws patients with replacement, and gives each row the number of its patient's draws.
type resampler struct {
	random *rand.PCG
	// patients are numbered from zero, without gaps.
	patients       []int
	draws, weights []float64
}

func newResampler(patients []int, rows int) *resampler {
	r := &resampler{random: rand.NewPCG(1, 2), weights: make([]float64, rows)}
	if r.draws = r.weights; patients == nil {
		return r
	}
	numbers := map[int]int{}
	for _, patient := range patients {
		if _, seen := numbers[patient]; !seen {
			numbers[patient] = len(numbers)
		}
		r.patients = append(r.patients, numbers[patient])
	}
	r.draws = make([]float64, len(numbers))
	return r
}

func (r *resampler) next() []float64 {
	clear(r.draws)
	for range r.draws {
		// This is rand's IntN without its calls, or its care for a bias under one in 10¹².
		patient, _ := bits.Mul64(r.random.Uint64(), uint64(len(r.draws)))
		r.draws[patient]++
	}
	for row, patient := range r.patients {
		r.weights[row] = r.draws[patient]
	}
	return r.weights
}

// interval is undefined if the metric is in over a tenth of the resamples. So it is if both ends
// agree, as for 3 events out of 3 found, where no width would claim a certainty that is not there.
func interval(resampled [][]float64, metric int) (low, high *float64) {
	var values []float64
	for _, resample := range resampled {
		if !math.IsNaN(resample[metric]) {
			values = append(values, resample[metric])
		}
	}
	if len(values) == 0 || 10*len(values) < 9*len(resampled) {
		return nil, nil
	}
	slices.Sort(values)
	low, high = new(quantile(values, 0.025)), new(quantile(values, 0.975))
	if *high-*low < 1e-12 {
		return nil, nil
	}
	return low, high
}

// quantile interpolates between sorted values, as NumPy does by default.
func quantile(sorted []float64, share float64) float64 {
	whole, part := math.Modf(share * float64(len(sorted)-1))
	below := int(whole)
	return sorted[below] + part*(sorted[min(below+1, len(sorted)-1)]-sorted[below])
}
