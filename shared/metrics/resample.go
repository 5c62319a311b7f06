package metrics

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"lbc/shared/bulk"
)

// resample returns a statistic of each resample. Each core asks for a statistic of its own, and the
// results do not depend on how many cores there are.
func resample[T any](rows int, patients []int, resamples int, statisticFor func(core int) func(draws []float64) T) []T {
	results, cores := make([]T, resamples), min(resamples, bulk.Cores(rows*resamples))
	bulk.Each(cores, rows*resamples, func(core int) {
		statistic, draws := statisticFor(core), newResampler(patients, rows)
		for i := core; i < resamples; i += cores {
			results[i] = statistic(draws.draw(i))
		}
	})
	return results
}

// withIntervals returns a statistic's values, with 95% percentile intervals over patients.
func withIntervals(rows int, patients []int, resamples int, statistic func(draws []float64) []float64) []Estimate {
	values := statistic(ones(rows))
	resampled := resample(rows, patients, resamples, func(int) func([]float64) []float64 { return statistic })
	estimates := make([]Estimate, len(values))
	for i := range estimates {
		if estimates[i].Value = defined(values[i]); estimates[i].Value != nil {
			estimates[i].Low, estimates[i].High = interval(resampled, i)
		}
	}
	return estimates
}

// resampler draws patients with replacement, and gives each row the number of its patient's draws.
type resampler struct {
	// patients are numbered from zero, without gaps.
	patients       []int
	draws, weights []float64
}

func newResampler(patients []int, rows int) *resampler {
	r := &resampler{weights: make([]float64, rows)}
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

func (r *resampler) draw(resample int) []float64 {
	random := rand.NewPCG(1, uint64(resample))
	clear(r.draws)
	for range r.draws {
		// This is rand's IntN without its calls, or its care for a bias under one in 10¹².
		patient, _ := bits.Mul64(random.Uint64(), uint64(len(r.draws)))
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
