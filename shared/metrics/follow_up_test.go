package metrics

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"lbc/shared/binned"
)

func TestFollowUpAgreesWithScikitSurvivalAndLifelines(t *testing.T) {
	// These are the cases of native/reference/survival_values.py.
	var cases []struct {
		FollowUp
		Risks, Thresholds, Benefits []float64
		Values                      map[string]float64
	}
	text, err := os.ReadFile("testdata/sksurv.json")
	if err != nil || json.Unmarshal(text, &cases) != nil || len(cases) == 0 {
		t.Fatal("no cases", err)
	}
	for i, c := range cases {
		scores := Measure(c.Sample(c.Risks))
		got := map[string]Estimate{
			"harrell": scores.Time.Harrell, "uno": scores.Time.Uno, "observed": scores.Time.Observed, "auc": scores.AUC, "brier": scores.Brier,
		}
		for name, want := range c.Values {
			if !near(*got[name].Value, want) {
				t.Errorf("case %d: %s is %.12f, want %.12f", i, name, *got[name].Value, want)
			}
		}
		if risk := *c.Incidence([]float64{c.Horizon / 2, c.Horizon}, nil, 0)[1].Value; !near(risk, c.Values["observed"]) {
			t.Errorf("case %d: the incidence is %.12f, want %.12f", i, risk, c.Values["observed"])
		}
		for j, benefit := range c.NetBenefits(c.Risks, c.Thresholds, nil, 0) {
			if !near(*benefit.Value, c.Benefits[j]) {
				t.Errorf("case %d: the net benefit at %g is %.12f, want %.12f", i, c.Thresholds[j], *benefit.Value, c.Benefits[j])
			}
		}
	}
}

// simulate draws two constant hazards, and returns the rows with and without censoring, and their true risks.
func simulate(rows int, seed uint64) (censored, whole FollowUp, risks []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	censored.Horizon, whole.Horizon = 1, 1
	for range rows {
		x := random.NormFloat64()
		hazard, other := 0.4*math.Exp(x), 0.4*math.Exp(0.3*x)
		time, end := random.ExpFloat64()/(hazard+other), binned.Competing
		if random.Float64() < hazard/(hazard+other) {
			end = binned.Event
		}
		whole.Times, whole.Ends, risks = append(whole.Times, time), append(whole.Ends, end), append(risks, -math.Expm1(-hazard-other)*hazard/(hazard+other))
		if lost := 1.6 * random.Float64(); lost < time {
			time, end = lost, binned.Censored
		}
		censored.Times, censored.Ends = append(censored.Times, time), append(censored.Ends, end)
	}
	return censored, whole, risks
}

func TestCompetingRisksRecoverWhatCensoringHid(t *testing.T) {
	censored, whole, risks := simulate(30000, 1)
	got, uncensored := Measure(censored.Sample(risks)), whole.Sample(risks)
	uno := *Measure(uncensored).Time.Uno.Value
	uncensored.FollowUp = nil
	want := Measure(uncensored)
	for name, c := range map[string][3]float64{
		"AUC": {*got.AUC.Value, *want.AUC.Value, 0.006}, "Brier": {*got.Brier.Value, *want.Brier.Value, 0.003}, "Uno": {*got.Time.Uno.Value, uno, 0.005},
		"ratio": {*got.Time.Ratio.Value, 1, 0.025}, "slope": {*got.Classes[0].Slope.Value, 1, 0.04},
	} {
		if math.Abs(c[0]-c[1]) > c[2] {
			t.Errorf("%s is %.4f, want %.4f", name, c[0], c[1])
		}
	}
}

func TestIntervalsWithFollowUpCoverTheTruth(t *testing.T) {
	const runs = 60
	_, whole, risks := simulate(30000, 0)
	truth, covered := Measure(whole.Sample(risks)), map[string]int{}
	for seed := range uint64(runs) {
		censored, _, risks := simulate(250, seed+1)
		got := Bootstrap(censored.Sample(risks), nil, nil, 100).Model
		analytic := AUC(censored.Sample(risks))
		for name, c := range map[string][2]Estimate{
			"Uno": {got.Time.Uno, truth.Time.Uno}, "observed": {got.Time.Observed, truth.Time.Observed}, "analytic AUC": {analytic.Share(), truth.AUC},
		} {
			if covered[name] += 0; *c[0].Low <= *c[1].Value && *c[1].Value <= *c[0].High {
				covered[name]++
			}
		}
	}
	for name, count := range covered {
		if count < 0.85*runs {
			t.Errorf("%s: %d of %d intervals cover the truth", name, count, runs)
		}
	}
}

func TestHorizonsTogetherGiveWhatEachGivesAlone(t *testing.T) {
	followUp, _, risks := simulate(300, 1)
	_, _, others := simulate(300, 2)
	var contests []Contest
	for _, followUp.Horizon = range []float64{1, 0.3, 0.6} {
		contests = append(contests, Contest{followUp.Sample(risks), new(followUp.Sample(others))})
	}
	contests[1].Baseline = nil
	for i, got := range BootstrapAll(contests, nil, 20) {
		if !reflect.DeepEqual(got, Bootstrap(contests[i].Model, contests[i].Baseline, nil, 20)) {
			t.Errorf("contest %d differs", i)
		}
	}
}

func TestRisksThatDifferByRoundingAreTied(t *testing.T) {
	f := FollowUp{Times: []float64{1, 2}, Ends: []int{1, 0}, Horizon: 2}
	if got := *Measure(f.Sample([]float64{math.Nextafter(0.3, 1), 0.3})).Time.Harrell.Value; got != 0.5 {
		t.Errorf("the concordance is %g", got)
	}
}

func TestFollowUpThatEndsOnTheHorizonIsComplete(t *testing.T) {
	f := FollowUp{Times: []float64{3, 30, 30, 30, 30, 31}, Ends: []int{1, 1, 0, 0, 0, 0}, Horizon: 30}
	risks := []float64{0.9, 0.3, 0.4, 0.2, 0.1, 0.1}
	got, want := Measure(f.Sample(risks)), Measure(binary([]int{1, 1, 0, 0, 0, 0}, risks...))
	if !near(*got.AUC.Value, *want.AUC.Value) || !near(*got.Brier.Value, *want.Brier.Value) || !near(*got.Time.Observed.Value, 2.0/6) {
		t.Errorf("AUC %g, Brier %g, observed %g", *got.AUC.Value, *got.Brier.Value, *got.Time.Observed.Value)
	}
	f.Horizon = 40
	if past := Measure(f.Sample(risks)); past.Time.Observed.Value != nil || past.AUC.Value != nil || past.Time.Harrell.Value == nil ||
		f.Incidence([]float64{40}, nil, 0)[0].Value != nil {
		t.Errorf("past the follow-up: %+v", past)
	}
}
