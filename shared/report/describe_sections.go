package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/plot"
)

func (d *Description) horizon() node {
	return with(d.Target.FollowUp, func(f *binned.FollowUp) node { return group(" ", f.By(f.Horizon())) })
}

func (d *Description) briefSection() node {
	held := d.Training.HeldOut
	return section("In brief",
		el("dl.headline",
			el("div", fact("AUC", stored(held.AUC, held.AUCInterval, asDecimal).node())),
			el("div", fact("Calibration slope", stored(held.Slope, held.SlopeInterval, asCoarse).node())),
			el("div", fact("Brier score", decimal(&held.Brier))),
			el("div", fact("Held-out rows", held.Rows))),
		el("ul", items(d.Parts())))
}

func centresSection(model *card.Model) node {
	if len(model.Training.Centres) == 0 {
		return nil
	}
	return section("From one hospital to another",
		note(CentresMethod(model), " The figures are pooled with random effects, and a positive intercept means that risks were predicted too low."),
		textGrid("table.figures", CentreTable(model)),
		each(Forests(model), func(forest plot.Dots) node { return el("figure", drawing(forest.SVG())) }))
}

func sizeSection(size *card.SampleSize) node {
	return section("Were there enough patients?",
		note("Riley's criteria, for a plain regression with ", size.Parameters, " parameters and a Cox-Snell R² of ", decimal(&size.Explained), ". "+
			"Shrinkage and prior knowledge make up for some of a shortfall, and only a validation can say how much."),
		el("table.figures", head("Aim", "Patients needed", group("Training had ", size.Patients)),
			el("tbody", each(size.Criteria, func(c card.Criterion) node {
				return line(c.Aim, c.Patients, either(c.Patients <= size.Patients, "met", el("span.tag.differs", "not met")))
			}))))
}

func (d *Description) effectsSection() node {
	axis, trees := d.effectAxis()
	var updated node
	if d.site != nil && d.site.Outcomes != nil {
		updated = group(" ", UpdateSummary(d.model, d.site.Outcomes), " The ratios below are those before that.")
	}
	return when(len(d.Effects) > 0, section("Each column's effect",
		note("Odds ratios against a reference level, with the other columns held fixed, on the levels that the model uses. "+
			"They are shrunk as the model's own are, and describe the model, not causes.",
			when(trees, " “With the trees” is the whole classical model's mean ratio, over patients whose other columns are drawn at random."), updated),
		each(d.Effects, func(e ColumnEffect) node { return d.effectPart(e, axis, trees) })))
}

func (d *Description) effectPart(e ColumnEffect, axis plot.Axis, trees bool) node {
	column, draw := e.column, e.dots
	if column.Kind == binned.Number && len(e.Levels) > 2 {
		draw = e.steps
	}
	return el("div.effect",
		el("h3", withUnit(column.Description, column.Unit), when(len(d.Target.Classes) > 2, ": odds of ", e.Class), when(column.New, " ", el("span.tag", "new"))),
		note(either(column.New, "Assumed, from "+e.Source, wholePercent(e.Reliance)+" of the model's reliance"), ": ", e.Direction, "."),
		el("figure", drawing(draw(axis))),
		scrolling(el("table.ratios."+string(column.Kind),
			head("Level", "Rows", "Odds ratio", "95% interval", when(trees, "With the trees")),
			el("tbody", each(e.Levels, func(level LevelEffect) node {
				odds := level.Ratio()
				return line(level.Name, either(level.Share > 0, wholePercent(level.Share), "few"), odds.Value, odds.Interval,
					when(trees, with(level.WithTrees, func(value *float64) node { return group(ratio(value)) })))
			})))))
}

func (d *Description) pointsSection(points *Points) node {
	return section("Points chart",
		note("Add up the points of every column below, and read off the risk of ", d.Target.Name, " = ", d.Target.Positive, d.horizon(),
			fmt.Sprintf(". The log odds are %.3f + %.5f × points. For a patient who lacks a column, use lbc itself.", points.Intercept, points.PerPoint)),
		el("div.points",
			each(points.Columns, func(c ColumnPoints) node {
				return el("table.ratios", head(withUnit(c.Column, c.Unit), "Points"),
					el("tbody", each(c.Levels, func(level LevelPoints) node { return line(level.Name, level.Points) })))
			}),
			el("table.ratios.total", head("Total points", "Risk"),
				el("tbody", each(points.Risks, func(total TotalRisk) node { return line(total.Total, percent(&total.Risk)) })))))
}

func (d *Description) tripodSection() node {
	model, training, stacked := d.model, d.Training, len(d.Effects) > 0
	var shares []string
	for i, class := range d.Target.Classes {
		shares = append(shares, class+" ("+wholePercent(training.Prevalence[i])+")")
	}
	var predictors []any
	for i, column := range model.Schema.Columns {
		predictors = append(predictors, when(i > 0, ", "), withUnit(column.Name, column.Unit), when(column.Centre, " (as a baseline only)"))
	}
	size := "It was not assessed, as an earlier lbc trained this model."
	if d.SampleSize != nil {
		size = d.SampleSize.String()
	}
	return section("How it was developed (TRIPOD+AI)", el("dl.facts",
		fact("Outcome", d.Target.Name, ": ", strings.Join(shares, ", "), "."),
		fact("Participants", training.Rows, " rows", either(training.Patients > 0,
			group(" of ", training.Patients, " patients, whose rows stay together in validation."), ", each counted as one patient.")),
		fact("Predictors", group(predictors...), "."),
		fact("Data preparation", "Numbers are cut into ranges by their frequencies alone, and categories of fewer than 10 patients are pooled."),
		fact("Sample size", size),
		fact("Missing data", "No row is dropped and no value is filled in. An empty cell is no evidence",
			when(stacked, ", and the other columns then count for more"), "."),
		fact("Type of model", d.sayType(), when(model.HasAdapter(), " ", model.Base.Name, " at ", el("code", model.Base.Revision),
			" was tuned with LoRA of rank ", model.Options.Rank, " for ", training.Steps, " steps.")),
		fact("Prior knowledge",
			each(slices.Sorted(maps.Keys(model.Options.Effects)), func(column string) node {
				return group("The effect of ", column, " was stated: ", model.Options.Effects[column].Source, ". ")
			}),
			either(model.Judge == nil || training.HeldOut.BaseLoss == 0, "No judge was asked in training.",
				"Where outcomes are few, the priors are centred on what a judge expects from the columns' names. "+
					"Its knowledge is model-labelled and not clinically reviewed, and the rows can scale it down to nothing.")),
		fact("Class imbalance", "Nothing is resampled or reweighted, so the outputs are risks at the training site's rate."),
		fact("Internal validation", either(stacked && training.Rows <= 10000, "Five-fold cross-validation", "One held-out fifth"),
			", by patient: ", HeldOutSummary(training.HeldOut), ".",
			when(stacked, " The cut points come from all rows, and the intercept and the parts' weights from the held-out ones.",
				when(!d.Additive, " That draws the slope towards 1."))),
		fact("Intervals", "DeLong's for the AUC and Wald's for the slope. Those of the odds ratios come from a normal approximation to the posterior."),
		fact("Privacy", fmt.Sprintf("The model holds no row. Its losses tell training rows from others with an AUC of %.2f, where 0.50 is chance.", training.Membership)),
		fact("Model", "Seed ", model.Options.Seed, ", hash ", el("code", model.Hash),
			with(d.site, func(site *card.Site) node { return group(", with the site profile ", el("code", site.Hash())) }),
			". It is the folder's model.json, and ", el("code", "lbc export --sql"), " writes out one that runs no language model."),
		fact("For the authors to add", "The intended use and users. The source, dates and setting of the data, who was eligible, and their treatments. "+
			"How and when the outcome and the predictors were assessed, and whether blindly. Performance in groups of patients (", el("code", "lbc evaluate --by"),
			"). Ethics approval, registration, funding, conflicts of interest, patients' involvement, and where the data can be had.")))
}

func (d *Description) sayType() string {
	regression := "Logistic regression"
	switch {
	case len(d.Effects) == 0:
		return "The method " + string(d.model.Method) + "."
	case d.Training.HeldOut.BaseLoss == 0:
		return "Ridge logistic regression and boosted trees."
	case d.Target.FollowUp != nil:
		regression = "Proportional-odds regression on censored times"
	}
	return regression + " with a smooth term for each number. Normal priors shrink the effects, by amounts chosen for each column by marginal likelihood. " +
		"Other parts are kept only if they lower the held-out loss."
}
