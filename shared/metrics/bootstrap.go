package metrics

import "slices"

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
	first := newPanel(contests)
	all := resample(len(contests[0].Model.Labels), patients, resamples, func(core int) func([]float64) [][]float64 {
		if core == 0 {
			return first.score
		}
		return newPanel(contests).score
	})
	scorers, values, resampled := first.scorers, first.values, make([][][]float64, len(first.scorers))
	for _, byScorer := range all {
		for i, scores := range byScorer {
			resampled[i] = append(resampled[i], scores)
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

// panel has a scorer for each model and baseline, and the values that it gave the sample itself.
type panel struct {
	scorers []*scorer
	values  [][]float64
}

func newPanel(contests []Contest) (p panel) {
	for _, contest := range contests {
		if p.scorers = append(p.scorers, newScorer(contest.Model)); contest.Baseline != nil {
			p.scorers = append(p.scorers, newScorer(*contest.Baseline))
		}
	}
	shareConcordance(p.scorers)
	for _, s := range p.scorers {
		p.values = append(p.values, s.estimate())
	}
	return p
}

func (p panel) score(draws []float64) (values [][]float64) {
	for _, s := range p.scorers {
		values = append(values, s.score(draws))
	}
	return values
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
