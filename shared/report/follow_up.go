package report

import (
	"fmt"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/metrics"
	"lbc/shared/outcome/survival"
	"lbc/shared/prepare"
)

// Timed is what a validation with follow-up adds. The report's other figures are by its Horizon.
type Timed struct {
	// Horizon is the model's last one that the site's follow-up reaches.
	Horizon float64 `json:"horizon"`
	// Events, Competing and Lost count the scored rows that ended so by the horizon.
	Events    int `json:"events"`
	Competing int `json:"competing"`
	Lost      int `json:"censored_before"`
	// Earlier has the figures by the model's earlier horizons.
	Earlier    []AtHorizon `json:"earlier,omitempty"`
	RiskGroups []RiskGroup `json:"risk_groups"`
	NetBenefit []Benefit   `json:"net_benefit"`
}

// AtHorizon is the figures by one horizon.
type AtHorizon struct {
	Horizon float64 `json:"horizon"`
	metrics.Comparison
}

// followUp returns that of all the table's rows, without a horizon.
func (in *Input) followUp() metrics.FollowUp {
	return metrics.FollowUp{Times: in.Result.Times, Ends: in.Result.Labels}
}

func (in *Input) checkFollowUp() error {
	switch result := in.Result; {
	case in.Model.Schema.Target.FollowUp == nil:
		return nil
	case result.Review.Untimed != nil:
		return &prepare.Stop{Problems: result.Review.Untimed, Review: result.Review}
	case result.Times == nil:
		return ErrNoOutcomes
	}
	_, err := in.horizonsReached(labelledRows(in.Result))
	return err
}

// horizonsReached returns the model's horizons up to which enough of the rows were followed.
func (in *Input) horizonsReached(rows []int) ([]float64, error) {
	f, seen := in.Model.Schema.Target.FollowUp, in.followUp().Select(rows)
	// Where everybody had an event, the risk is known however few were followed for long.
	enough := min(binned.MinPatients, len(slices.DeleteFunc(slices.Clone(seen.Ends), func(end int) bool { return end != binned.Censored })))
	reached := slices.DeleteFunc(slices.Clone(f.Horizons), func(horizon float64) bool { return seen.AtRisk(horizon) < enough })
	if len(reached) == 0 {
		return nil, fmt.Errorf("the horizon of %s is past this table's follow-up, as fewer than %d patients were followed for so long: "+
			"convert the times if they are in another unit (--convert COLUMN=FACTOR), or train with an earlier horizon", f.Span(f.Horizons[0]), enough)
	}
	return reached, nil
}

// followRows makes the report one of two classes: the event by the horizon, or not.
func (r *Report) followRows() error {
	f := r.Target.FollowUp
	if f == nil {
		return nil
	}
	reached, err := r.input.horizonsReached(r.scored)
	if err != nil {
		return err
	}
	r.seen, r.Timed = r.input.followUp(), &Timed{Horizon: reached[len(reached)-1]}
	if r.Target.Classes = r.Target.Classes[:binned.Competing]; r.Timed.Horizon < f.Horizon() {
		r.caution("Too few patients here were followed up to the horizon of %s, so these figures are for that of %s.",
			f.Span(f.Horizon()), f.Span(r.Timed.Horizon))
	}
	r.seen.Horizon, r.scored = r.Timed.Horizon, binned.Pick(r.scored, r.seen.Select(r.scored).Order())
	for _, row := range r.scored {
		switch early := r.seen.Times[row] <= r.Timed.Horizon; {
		case r.seen.Lost(row):
			r.Timed.Lost++
		case early && r.seen.Ends[row] == binned.Event:
			r.Timed.Events++
		case early && r.seen.Ends[row] == binned.Competing:
			r.Timed.Competing++
		}
	}
	return nil
}

// risksBy returns the rows' predicted risks by a horizon.
func (r *Report) risksBy(horizon float64, predictions []card.Prediction, rows []int) []float64 {
	risks, by, times := make([]float64, len(rows)), survival.Of(r.input.Model.Schema.Target).Risks(), []float64{horizon}
	for i, row := range rows {
		if risks[i] = predictions[row].Probabilities[binned.Event]; horizon != r.Target.FollowUp.Horizon() {
			risks[i] = by(predictions[row].Probabilities, times)[0].Event
		}
	}
	return risks
}

func (r *Report) timedSample(horizon float64, predictions []card.Prediction, rows []int) metrics.Sample {
	seen, risks := r.seen.Select(rows), r.risksBy(horizon, predictions, rows)
	seen.Horizon = horizon
	sample := seen.Sample(risks)
	sample.Predicted = make([]int, len(rows))
	for i, risk := range risks {
		if risk >= r.Threshold {
			sample.Predicted[i] = binned.Event
		}
	}
	return sample
}

// measure gives the figures, by each horizon if there are several.
func (r *Report) measure() {
	contests := []metrics.Contest{{Model: r.model, Baseline: r.known}}
	for i := 0; r.Timed != nil && r.Target.FollowUp.Horizons[i] < r.Timed.Horizon; i++ {
		horizon := r.Target.FollowUp.Horizons[i]
		contest := metrics.Contest{Model: r.timedSample(horizon, r.input.Predictions, r.scored)}
		if r.known != nil {
			contest.Baseline = new(r.timedSample(horizon, r.input.knownOnly(), r.scored))
		}
		contests = append(contests, contest)
	}
	compared := metrics.BootstrapAll(contests, r.patients(r.scored), r.Resamples)
	r.Comparison = compared[0]
	for i, earlier := range compared[1:] {
		r.Timed.Earlier = append(r.Timed.Earlier, AtHorizon{r.Target.FollowUp.Horizons[i], earlier})
	}
}

func (r *Report) measureOverTime() {
	if r.Timed == nil {
		return
	}
	r.Concordance = r.Model.Time.Harrell.Value
	for i := 0; r.Gain == nil && i < len(r.Timed.Earlier); i++ {
		r.Timed.Earlier[i].Gain = nil
	}
	r.Timed.RiskGroups, r.Timed.NetBenefit = r.riskGroups(), r.benefits(r.input.Predictions, r.curveResamples())
}

var (
	harrellMeasure = measure{"Harrell's concordance", "How often the earlier of two events had the higher risk, over all follow-up",
		asDecimal, func(s all, _ class) metrics.Estimate { return s.Time.Harrell }}
	unoMeasure = measure{"Uno's concordance", "The same before the horizon, weighted so that censoring does not bias it",
		asDecimal, func(s all, _ class) metrics.Estimate { return s.Time.Uno }}
	timedAUCMeasure = measure{"Time-dependent AUC", "How well those with OUTCOME are told from the others: 0.5 is a coin toss",
		asDecimal, aucMeasure.of}
	observedMeasure = measure{"Observed risk", "By Kaplan-Meier, or Aalen-Johansen with a competing event",
		asPercent, func(s all, _ class) metrics.Estimate { return s.Time.Observed }}
	expectedMeasure = measure{"Mean predicted risk", "It should be close to the observed one",
		asPercent, func(s all, _ class) metrics.Estimate { return s.Time.Expected }}
	ratioMeasure = measure{"Observed over expected", "1 is ideal. Below 1 the risks are too high on average, above 1 too low",
		asCoarse, func(s all, _ class) metrics.Estimate { return s.Time.Ratio }}
)

// timedMeasures are those that differ by horizon.
func timedMeasures() []measure {
	return []measure{unoMeasure, timedAUCMeasure, overallMeasures[3], observedMeasure, expectedMeasure, ratioMeasure, classMeasures[4]}
}

func (r *Report) timedSections() []Section {
	f := r.Target.FollowUp
	section := func(heading string, at AtHorizon, measures ...measure) Section {
		own := *r
		own.Timed = &Timed{Horizon: at.Horizon}
		section := Section{Heading: heading}
		for _, m := range measures {
			section.Lines = append(section.Lines, own.line(m, &at.Comparison, 0))
		}
		return section
	}
	main := AtHorizon{r.Timed.Horizon, r.Comparison}
	sections := []Section{section("", main, harrellMeasure)}
	for _, at := range append(slices.Clip(r.Timed.Earlier), main) {
		sections = append(sections, section("Risk "+f.By(at.Horizon), at, timedMeasures()...))
	}
	finding := fmt.Sprintf("Finding %s, flagged from a risk of %.4g%%", r.outcome(binned.Event), 100*r.Threshold)
	return append(sections, section(finding, main, classMeasures[:4]...))
}

func (r *Report) timedSummary() []string {
	t, estimator, competing := r.Timed, "Kaplan-Meier", ""
	if len(r.input.Model.Schema.Target.Classes) > binned.Competing {
		estimator, competing = "Aalen-Johansen", fmt.Sprintf(", %d had a competing event", t.Competing)
	}
	write := func(m measure) Figure { return r.line(m, &r.Comparison, 0).Model }
	calibration := fmt.Sprintf("Its mean predicted risk was %s, against the %s estimate of %s.", write(expectedMeasure).Value, estimator, write(observedMeasure))
	agrees := " The two agree within what chance allows."
	if r.Model.Time.Ratio.Low == nil {
		agrees = ""
	}
	calibration += byInterval(r.Model.Time.Ratio, 1, " Its risks run too high here.", agrees, " Its risks run too low here.") + r.saySlope()
	sentences := []string{
		fmt.Sprintf("Of %d rows, %d had %s%s and %d were censored before then. All of them count, for as long as they were followed.",
			r.Flow.Scored, t.Events, r.outcome(binned.Event), competing, t.Lost),
		fmt.Sprintf("Harrell's concordance was %s, where 0.5 is a coin toss.", write(harrellMeasure)),
	}
	if !r.writesAnswers() {
		sentences = append(sentences, r.unlessLost(calibration))
	}
	return sentences
}

// timedOutcomes sets the risk here beside that in training, which is known only by the last horizon.
func (r *Report) timedOutcomes() []levelView {
	if r.Timed.Horizon != r.Target.FollowUp.Horizon() {
		return nil
	}
	return []levelView{{
		Name:     r.Target.Positive + " " + r.Target.FollowUp.By(r.Timed.Horizon),
		Training: r.input.Model.Training.Prevalence[binned.Event], Here: *r.Model.Time.Observed.Value,
	}}
}
