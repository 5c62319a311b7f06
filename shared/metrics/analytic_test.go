package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestDeLongIsItsDefinitionOverAllPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var events []bool
	var scores, cases, others []float64
	for row := range 90 {
		score := math.Round(2*random.NormFloat64()) + float64(row%3/2)
		if events, scores = append(events, row%3 == 2), append(scores, score); row%3 == 2 {
			cases = append(cases, score)
		} else {
			others = append(others, score)
		}
	}
	byCase, byOther := make([]float64, len(cases)), make([]float64, len(others))
	for i, a := range cases {
		for j, b := range others {
			right := min(max(a-b+0.5, 0), 1)
			byCase[i], byOther[j] = byCase[i]+right/60, byOther[j]+right/30
		}
	}
	want := Measured{stat.Mean(byCase, nil), math.Sqrt(stat.Variance(byCase, nil)/30 + stat.Variance(byOther, nil)/60)}
	if got := DeLong(events, scores); math.Abs(got.Value-want.Value)+math.Abs(got.Error-want.Error) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnalyticIntervalsCoverTheTruth(t *testing.T) {
	// Scores are normal, one SD apart between the classes, so the true log odds are the score less a half.
	const draws = 400
	random, truths := rand.New(rand.NewPCG(2, 2)), []float64{0.5 + math.Erf(0.5)/2, 1, 0}
	covered := make([]float64, len(truths))
	for range draws {
		sample := Sample{Event: 1}
		for range 200 {
			label := random.IntN(2)
			risk := 1 / (1 + math.Exp(0.5-float64(label)-random.NormFloat64()))
			sample.Labels, sample.Probabilities = append(sample.Labels, label), append(sample.Probabilities, []float64{1 - risk, risk})
		}
		auc := AUC(sample)
		slope, intercept := Calibration(sample)
		for i, estimate := range []Estimate{auc.Share(), slope.Estimate(), intercept.Estimate()} {
			if *estimate.Low < truths[i] && truths[i] < *estimate.High {
				covered[i] += 1.0 / draws
			}
		}
	}
	for i, share := range covered {
		if share < 0.92 || share > 0.98 {
			t.Errorf("interval %d covers %.3f", i, share)
		}
	}
}

func TestAnalyticFiguresOfOneClassOrOneEventAreNotDefined(t *testing.T) {
	probabilities := [][]float64{{0.9, 0.1}, {0.5, 0.5}, {0.2, 0.8}}
	alike := Sample{Labels: []int{0, 0, 0}, Probabilities: probabilities, Event: 1}
	if slope, _ := Calibration(alike); AUC(alike).Share().Value != nil ||
		slope.Estimate().Value != nil {
		t.Errorf("one class gives %v and %v", AUC(alike), slope)
	}
	if auc := AUC(Sample{Labels: []int{0, 1, 0}, Probabilities: probabilities, Event: 1}); auc.Value != 0.5 || auc.Share().Low != nil {
		t.Errorf("one event gives %v", auc)
	}
}
