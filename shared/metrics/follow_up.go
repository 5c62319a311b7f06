package metrics

import (
	"cmp"
	"math"
	"slices"

	"lbc/shared/binned"
)

// FollowUp is how long rows were followed, and the time by which risks were predicted for them.
type FollowUp struct {
	Times []float64
	// Ends has binned.Censored, Event or Competing for each row.
	Ends    []int
	Horizon float64
}

// TimeScores are the metrics that only follow-up has.
type TimeScores struct {
	// Harrell is the concordance over all follow-up, and Uno that before the horizon, with censoring
	// weights. A patient with a competing event counts as one who never has the event.
	Harrell Estimate `json:"harrell_c"`
	Uno     Estimate `json:"uno_c"`
	// Observed is the Kaplan-Meier or Aalen-Johansen risk by the horizon, Expected the mean predicted
	// one, and Ratio the first over the second.
	Observed Estimate `json:"observed_risk"`
	Expected Estimate `json:"expected_risk"`
	Ratio    Estimate `json:"observed_over_expected"`
}

// Sample returns the rows as two classes: the event by the horizon, or not. Its metrics weigh each row
// by the inverse of its chance of being followed for long enough to tell.
func (f FollowUp) Sample(risks []float64) Sample {
	sample := Sample{Event: 1, FollowUp: &f, Labels: make([]int, len(risks)), Probabilities: make([][]float64, len(risks))}
	for row, risk := range risks {
		if sample.Probabilities[row] = []float64{1 - risk, risk}; f.Ends[row] == binned.Event && f.Times[row] <= f.Horizon {
			sample.Labels[row] = 1
		}
	}
	return sample
}

// Select returns the follow-up of the given rows.
func (f FollowUp) Select(rows []int) FollowUp {
	return FollowUp{binned.Pick(f.Times, rows), binned.Pick(f.Ends, rows), f.Horizon}
}

// Lost reports a row that was censored before the horizon.
func (f FollowUp) Lost(row int) bool {
	return f.Ends[row] == binned.Censored && f.Times[row] < f.Horizon
}

// Weights returns each row's censoring weight, which is zero for a lost one. The weighted share of
// the rows with the event by the horizon is its Aalen-Johansen estimate.
func (f FollowUp) Weights() []float64 {
	weights := make([]float64, len(f.Times))
	line := newTimeline(f)
	line.censor(ones(len(weights)))
	line.weigh(weights, ones(len(weights)), false)
	return weights
}

// weights returns what each row counts for in the sample itself.
func (s Sample) weights() []float64 {
	if s.FollowUp != nil {
		return s.FollowUp.Weights()
	}
	return ones(len(s.Labels))
}

// timeline is rows in the order of their times.
type timeline struct {
	FollowUp
	moments []moment
}

// moment is the rows that share a time. Its events come before its censoring.
type moment struct {
	time            float64
	ended, censored []int
	// before and after are the chances of still being followed, as censor last left them.
	before, after float64
}

// Order returns the rows by time. At one time, competing events come first and censored rows last.
// Every metric is fastest on rows in this order.
func (f FollowUp) Order() []int {
	order := make([]int, len(f.Times))
	for row := range order {
		order[row] = row
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(f.Times[a], f.Times[b]), f.Ends[b]-f.Ends[a], a-b) })
	return order
}

func newTimeline(f FollowUp) *timeline {
	line, order := &timeline{FollowUp: f}, f.Order()
	for len(order) > 0 {
		time, ended, all := f.Times[order[0]], 0, 0
		for ; all < len(order) && f.Times[order[all]] == time; all++ {
			ended += min(f.Ends[order[all]], 1)
		}
		line.moments, order = append(line.moments, moment{time: time, ended: order[:ended], censored: order[ended:all]}), order[all:]
	}
	return line
}

func total(weights []float64, rows []int) (sum float64) {
	for _, row := range rows {
		sum += weights[row]
	}
	return sum
}

// censor estimates the chance of being followed, by Kaplan-Meier with the roles reversed. It reports
// whether the rows tell the risk by the horizon: they do not if the last was censored before it.
func (t *timeline) censor(draws []float64) (reached bool) {
	left, chance := 0.0, 1.0
	for _, draw := range draws {
		left += draw
	}
	reached = true
	for i := range t.moments {
		m := &t.moments[i]
		censored := total(draws, m.censored)
		m.before, left = chance, left-total(draws, m.ended)
		if censored > 0 {
			chance, left = chance*(left-censored)/left, left-censored
		}
		m.after, reached = chance, reached && (chance > 0 || m.time >= t.Horizon)
	}
	return reached
}

// weigh writes the drawn rows' censoring weights. With tied set, censoring at the very time of an event
// or of the horizon counts against it, as in scikit-survival. That is not done where most follow-up
// ends on the horizon, as few or none would be left to stand for the others.
func (t *timeline) weigh(weights, draws []float64, tied bool) {
	atHorizon := 1.0
	for i := range t.moments {
		if m := &t.moments[i]; m.time == t.Horizon && m.after <= m.before/2 {
			tied = false
		}
	}
	for i := range t.moments {
		m := &t.moments[i]
		ended, censored := atHorizon, atHorizon
		if m.time <= t.Horizon {
			if ended = m.before; tied {
				ended = m.after
			}
			if tied || m.time < t.Horizon {
				censored, atHorizon = 0, m.after
			}
		}
		divide(weights, draws, m.ended, ended)
		divide(weights, draws, m.censored, censored)
	}
}

func divide(weights, draws []float64, rows []int, chance float64) {
	if len(rows) > 0 && chance > 0 {
		chance = 1 / chance
	}
	for _, row := range rows {
		weights[row] = draws[row] * chance
	}
}

// timeScorer adds what follow-up changes to a scorer.
type timeScorer struct {
	*timeline
	risks         []float64
	pairs         *concordance
	weights, tied []float64
	// counted says that another scorer counts the pairs.
	counted bool
}

func newTimeScorer(sample Sample) *timeScorer {
	_, risks := sample.against(sample.Event)
	return &timeScorer{newTimeline(*sample.FollowUp), risks, newConcordance(risks, sample.FollowUp.Ends), make([]float64, len(risks)), make([]float64, len(risks)), false}
}

// score returns the metrics in the order of Scores.estimates.
func (t *timeScorer) score(s *scorer, draws []float64) []float64 {
	reached := t.censor(draws)
	t.weigh(t.weights, draws, false)
	t.weigh(t.tied, draws, true)
	var rows, observed, expected, squared float64
	for row, draw := range draws {
		rows, observed = rows+draw, observed+t.weights[row]*float64(s.Labels[row])
		expected, squared = expected+draw*t.risks[row], squared+t.tied[row]*s.squared[row]
	}
	if !t.counted {
		t.pairs.count(t.timeline, draws)
	}
	harrell, uno := t.pairs.measure(t.timeline, draws)
	values, scores := s.scoreWeighted(t.weights, t.tied), Scores{Classes: make([]ClassScores, 1)}
	for i, estimate := range scores.estimates() {
		switch {
		case !reached:
			values[i], uno, observed = math.NaN(), math.NaN(), math.NaN()
		case estimate == &scores.Brier:
			values[i] = squared / rows
		}
	}
	return append(values, harrell, uno, observed/rows, expected/rows, observed/expected)
}
