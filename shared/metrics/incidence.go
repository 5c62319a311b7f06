package metrics

import (
	"math"
	"slices"
	"sort"

	"lbc/shared/binned"
)

// Incidence returns the risk of the event by each of the ascending times: one less Kaplan-Meier's
// estimate or, with competing events, Aalen-Johansen's. It is not defined past the follow-up.
// Patients and resamples are as for Bootstrap.
func (f FollowUp) Incidence(times []float64, patients []int, resamples int) []Estimate {
	line := newTimeline(f)
	return withIntervals(len(f.Times), patients, resamples, func(draws []float64) []float64 {
		risks, curve, next := make([]float64, len(times)), newSurvivors(), 0
		for _, draw := range draws {
			curve.left += draw
		}
		for i, time := range times {
			for ; next < len(line.moments) && line.moments[next].time <= time; next++ {
				m := &line.moments[next]
				for _, rows := range [][]int{m.ended, m.censored} {
					for _, row := range rows {
						curve.count(f.Ends[row], draws[row])
					}
				}
				curve.pass(m.time)
			}
			risks[i] = curve.by(time)
		}
		return risks
	})
}

// AtRisk counts the rows that were followed for at least so long.
func (f FollowUp) AtRisk(time float64) (rows int) {
	for _, own := range f.Times {
		if own >= time {
			rows++
		}
	}
	return rows
}

// survivors is the Aalen-Johansen estimate, on its way through time.
type survivors struct {
	left, free, risk, last float64
	// now counts the rows of the present moment, by how they end.
	now [binned.Competing + 1]float64
}

func newSurvivors() survivors { return survivors{free: 1} }

func (s *survivors) count(end int, draws float64) { s.now[end] += draws }

func (s *survivors) pass(time float64) {
	if ended := s.now[binned.Event] + s.now[binned.Competing]; ended+s.now[binned.Censored] > 0 {
		s.risk, s.free = s.risk+s.free*s.now[binned.Event]/s.left, s.free*(s.left-ended)/s.left
		s.left, s.last = s.left-ended-s.now[binned.Censored], time
		clear(s.now[:])
	}
}

func (s *survivors) by(time float64) float64 {
	if s.left == 0 && s.free > 0 && s.last < time {
		return math.NaN()
	}
	return s.risk
}

// NetBenefits is Curves.NetBenefit at each of the ascending thresholds, after Vickers and others: the
// events among the rows at or above a threshold are estimated from those rows' own follow-up.
func (f FollowUp) NetBenefits(risks, thresholds []float64, patients []int, resamples int) []Estimate {
	line, reached := newTimeline(f), make([]int, len(risks))
	for row, risk := range risks {
		reached[row] = sort.Search(len(thresholds), func(i int) bool { return thresholds[i] > risk })
	}
	return withIntervals(len(risks), patients, resamples, func(draws []float64) []float64 {
		curves, flagged, rows := slices.Repeat([]survivors{newSurvivors()}, len(thresholds)), make([]float64, len(thresholds)+1), 0.0
		for row, draw := range draws {
			flagged[reached[row]], rows = flagged[reached[row]]+draw, rows+draw
		}
		for i := len(curves) - 1; i >= 0; i-- {
			curves[i].left, flagged[i] = flagged[i+1], flagged[i]+flagged[i+1]
		}
		for next := 0; next < len(line.moments) && line.moments[next].time <= f.Horizon; next++ {
			m, touched := &line.moments[next], 0
			for _, rows := range [][]int{m.ended, m.censored} {
				for _, row := range rows {
					if highest := reached[row]; highest > 0 && draws[row] > 0 {
						curves[highest-1].count(f.Ends[row], draws[row])
						touched = max(touched, highest)
					}
				}
			}
			// A row that reaches a threshold counts at all lower ones.
			for i := touched - 1; i >= 0; i-- {
				for end := 0; i > 0 && end < len(curves[i].now); end++ {
					curves[i-1].count(end, curves[i].now[end])
				}
				curves[i].pass(m.time)
			}
		}
		benefits := make([]float64, len(thresholds))
		for i, threshold := range thresholds {
			if risk := curves[i].by(f.Horizon); flagged[i+1] > 0 {
				benefits[i] = flagged[i+1] / rows * (risk - (1-risk)*threshold/(1-threshold))
			}
		}
		return benefits
	})
}
