package report

import "strconv"

// HTML returns the report as a document, which has no patient's row.
func (r *Report) HTML() (string, error) {
	known, added := r.columns()
	return document("Validation report: "+r.Target.Name,
		el("header",
			el("p.kicker", either(r.Validated, "Validation report", r.Verdict)),
			el("h1", r.input.Model.Schema.Question),
			note("Predictions of ", r.Target.Name, ", compared with the recorded outcomes in ", r.Flow.Scored, " rows",
				when(r.input.Result.Review.PatientKey != "", " of ", r.Flow.Patients, " patients"), ". Ranges are 95% intervals.")),
		cautionList(r.Cautions, !r.Validated),
		r.briefSection(), r.performanceSection(), r.curvesSection(), r.subgroupSection(), r.comparedSection(), r.assumptionSection(),
		r.flowSection(), r.sitesSection(known, added), relianceSection(known, added), r.methodSection())
}

// outcomes says how common each class is.
func (r *Report) outcomes() (outcomes []levelView) {
	if r.Timed != nil {
		return r.timedOutcomes()
	}
	for class, counts := range r.Confusion {
		outcomes = append(outcomes, levelView{r.Target.Classes[class], r.input.Model.Training.Prevalence[class], sum(counts) / float64(r.Flow.Scored)})
	}
	return outcomes
}

// wholePercent does not round a few to none, nor most to all.
func wholePercent(share float64) string {
	switch {
	case share > 0 && share <= 0.005:
		return "<1%"
	case share < 1 && share >= 0.995:
		return ">99%"
	default:
		return strconv.FormatFloat(100*share, 'f', 0, 64) + "%"
	}
}
