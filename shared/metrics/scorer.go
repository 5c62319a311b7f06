package metrics

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// scorer holds what does not change between resamples of a sample. A resample is a weight per row,
// so it needs no sorting or copying.
type scorer struct {
	Sample
	classes  int
	squared  []float64
	detailed []oneClass
	timed    *timeScorer
}

// oneClass is a class against the rest.
type oneClass struct {
	class int
	// contrasted says that the sample has rows of this class and of another.
	contrasted  bool
	ranking     ranking
	calibration calibration
}

func newScorer(sample Sample) *scorer {
	sample = sample.withPredicted()
	s := &scorer{Sample: sample, classes: len(sample.Probabilities[0]), squared: make([]float64, len(sample.Labels))}
	for _, class := range sample.DetailedClasses() {
		events, probabilities := sample.against(class)
		contrasted := slices.Contains(events, true) && slices.Contains(events, false)
		s.detailed = append(s.detailed, oneClass{class, contrasted, rank(events, probabilities), newCalibration(events, probabilities)})
		for row, miss := range probabilities {
			if events[row] {
				miss--
			}
			s.squared[row] += miss * miss
		}
	}
	if sample.FollowUp != nil {
		s.timed = newTimeScorer(sample)
	}
	return s
}

// DetailedClasses returns the classes that Scores.Classes describes.
func (s Sample) DetailedClasses() []int {
	classes := make([]int, len(s.Probabilities[0]))
	if len(classes) == 2 {
		return []int{s.Event}
	}
	for class := range classes {
		classes[class] = class
	}
	return classes
}

func (s Sample) withPredicted() Sample {
	if s.Predicted == nil {
		for _, row := range s.Probabilities {
			s.Predicted = append(s.Predicted, slices.Index(row, slices.Max(row)))
		}
	}
	return s
}

func (s Sample) against(class int) (events []bool, probabilities []float64) {
	events, probabilities = make([]bool, len(s.Labels)), make([]float64, len(s.Labels))
	for row, label := range s.Labels {
		events[row], probabilities[row] = label == class, s.Probabilities[row][class]
	}
	return events, probabilities
}

// estimate scores the sample itself, and leaves its calibration as the start for resamples.
func (s *scorer) estimate() []float64 {
	weights := s.weights()
	for i := range s.detailed {
		s.detailed[i].calibration.settle(weights)
	}
	return s.score(ones(len(s.Labels)))
}

// score returns the metrics in the order of Scores.estimates, with NaN for those that are undefined.
func (s *scorer) score(draws []float64) []float64 {
	if s.timed != nil {
		return s.timed.score(s, draws)
	}
	return s.scoreWeighted(draws, draws)
}

// scoreWeighted takes other weights for the AUC.
func (s *scorer) scoreWeighted(weights, forAUC []float64) []float64 {
	confusion, squared := s.confusion(weights), floats.Dot(weights, s.squared)
	actual, named := make([]float64, s.classes), make([]float64, s.classes+1)
	var total, right, f1 float64
	for label, counts := range confusion {
		for class, count := range counts {
			actual[label], named[class], total = actual[label]+count, named[class]+count, total+count
		}
	}
	for class, size := range actual {
		if hits := confusion[class][class]; hits > 0 {
			right, f1 = right+hits, f1+size*2*hits/(size+named[class])
		}
	}
	values := []float64{0, right / total, f1 / total, squared / total, slices.Max(actual) / total}
	ranked := 0.0
	for i := range s.detailed {
		one := &s.detailed[i]
		auc := one.ranking.auc(forAUC)
		// A resample that lacks one of the sample's classes has no mean, as it would be of other classes.
		if one.contrasted {
			values[0], ranked = values[0]+auc, ranked+1
		}
		hits, events, called := confusion[one.class][one.class], actual[one.class], named[one.class]
		cleared := total - events - called + hits
		if s.classes == 2 {
			// An unanswered row is no true negative.
			other := 1 - one.class
			values = append(values, auc, hits/events, confusion[other][other]/actual[other], hits/called,
				confusion[other][other]/named[other])
		} else {
			values = append(values, auc, hits/events, cleared/(total-events), hits/called, cleared/(total-called))
		}
		slope, intercept := one.calibration.fit(weights, resampleTolerance)
		values = append(values, slope.slope, intercept.intercept)
	}
	values[0] /= ranked
	return values
}

// confusion adds up weights by outcome, then by predicted class. A last column has the unanswered rows.
func (s Sample) confusion(weights []float64) [][]float64 {
	classes := len(s.Probabilities[0])
	counts := make([]float64, classes*(classes+1))
	for row, class := range s.Predicted {
		if class < 0 {
			class = classes
		}
		counts[s.Labels[row]*(classes+1)+class] += weights[row]
	}
	return slices.Collect(slices.Chunk(counts, classes+1))
}

// Confusion counts rows by outcome, then by predicted class. A last column has the unanswered rows.
func (s Sample) Confusion() [][]float64 {
	return s.withPredicted().confusion(s.weights())
}

// scores puts values, and the resamples of each if there are any, into their fields.
func (s *scorer) scores(values []float64, resampled [][]float64) Scores {
	scores := Scores{Classes: make([]ClassScores, len(s.detailed))}
	for i, one := range s.detailed {
		scores.Classes[i].Class = one.class
	}
	if s.timed != nil {
		scores.Time = &TimeScores{}
	}
	for i, estimate := range scores.estimates() {
		if estimate.Value = defined(values[i]); estimate.Value != nil {
			estimate.Low, estimate.High = interval(resampled, i)
		}
	}
	return scores
}
