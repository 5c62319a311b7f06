package report

import (
	"fmt"

	"lbc/shared/card"
)

func (r *Report) flowSection() node {
	flow, key := r.Flow, r.input.Result.Review.PatientKey
	step := func(rows int, text ...any) node { return el("li", el("b", rows), group(text...)) }
	return section("Which rows were scored",
		el("ol.flow",
			step(flow.File, " rows in the file"),
			step(flow.NoOutcome, " left out for having no known outcome"),
			when(flow.Fitted > 0, step(flow.Fitted, " left out for having been fitted to")),
			step(flow.Scored, " scored", when(key != "", ", of ", flow.Patients, " patients"))),
		note(either(key != "", "Patients are told apart by the column "+key+".",
			"No column tells patients apart, so each row counts as one. If some patients have several rows, the intervals are too narrow.")),
		when(flow.Warned > 0, note("Rows with a warning, such as an empty or unfamiliar value, are scored like the others: ", flow.Warned, " here.")))
}

func (r *Report) sitesSection(known, added []columnView) node {
	var leftOut []string
	for _, review := range r.input.Result.Review.Columns {
		if review.Reason != "" {
			leftOut = append(leftOut, review.Name+": "+review.Reason)
		}
	}
	return section("This site beside the training site",
		note("The share of recorded values at each level, and the missing data. A model tends to do worse where patients differ from those that it learnt from."),
		scrolling(el("table.sites",
			head("Column", "Level", aside("Training site", r.input.Model.Training.Rows, " rows"), aside("This site", r.Flow.Scored, " rows")),
			levelRows(aside(r.Target.Name, "the outcome"), r.outcomes(), false),
			each(known, columnView.levelRows), each(added, columnView.levelRows))),
		when(leftOut != nil, note("Columns of the file that were not used:"), el("ul.note", items(leftOut))))
}

func (c columnView) levelRows() node {
	return levelRows(aside(
		group(c.Description, either(c.New, group(" ", el("span.tag", "new")), when(c.Shifted, " ", el("span.tag.differs", "differs")))),
		either(c.Missing > 0, group("missing here in ", c.Missing, " rows (", wholePercent(c.MissingShare), ")"), "none missing here"),
		when(c.Unseen > 0, "; ", c.Unseen, " with an unfamiliar value"),
		when(c.More > 0, "; ", c.More, " rarer levels not shown")), c.Levels, c.New)
}

func levelRows(header node, levels []levelView, untrained bool) node {
	share := func(share float64) node { return bar(wholePercent(share), share) }
	var rows []any
	for i, level := range levels {
		rows = append(rows, el("tr",
			when(i == 0, el("th", attr("scope", "rowgroup"), attr("rowspan", len(levels)), header)),
			el("td", level.Name),
			el("td.there", either(untrained, when(i == 0, el("small", "not in training")), share(level.Training))),
			el("td", share(level.Here))), "\n")
	}
	return el("tbody", rows...)
}

func relianceSection(known, added []columnView) node {
	return section("What the model relies on",
		note("These describe the model, not the causes of the outcome."),
		el("table.effects", head("Known column", "Share of its reliance"),
			el("tbody", each(known, func(c columnView) node { return line(c.Description, bar(wholePercent(c.Weight), c.Bar)) }))),
		when(len(added) > 0, el("table.effects",
			head("New column, and what the model assumes of it", aside("Strength", "typical change in log-odds: 0.7 doubles the odds")),
			el("tbody", each(added, func(c columnView) node {
				return line(group(c.Description, overrideTag(c.Effect.Override), " ",
					when(c.Effect.Direction != "", el("span.assumption", c.Effect.Direction)),
					when(c.Effect.Source != "", el("small", "From ", c.Effect.Source))), bar(fmt.Sprintf("%.2f", c.Weight), c.Bar))
			})))))
}

func (r *Report) methodSection() node {
	model := r.input.Model
	options, training := model.Options, model.Training
	return section("What was validated, and how", el("dl.facts",
		fact("Model hash", el("code", r.ModelHash)),
		fact("Site profile hash", either(r.SiteHash != "", el("code", r.SiteHash), "No site profile was used.")),
		with(r.input.Site, r.siteFact),
		fact("Method", model.Method, each(options.Without, func(part card.Technique) node { return group(", without ", part) })),
		when(model.HasAdapter(), fact("Language model", pinned(&model.Base))),
		with(model.Judge, func(judge *card.Base) node { return fact("Judge of new columns", pinned(judge)) }),
		fact("Training", training.Rows, " rows, ",
			when(model.HasAdapter(), training.Steps, " steps of ", options.Batch, " rows, LoRA rank ", options.Rank, ", learning rate ", options.LearningRate, ", "),
			"seed ", options.Seed),
		fact("At the training site", HeldOutSummary(training.HeldOut), ", on ", training.HeldOut.Rows, " held-out rows"),
		when(r.Timed != nil, fact("Censoring", "It is taken to say nothing of a patient's risk. Figures by a horizon weigh each row by the inverse of "+
			"the Kaplan-Meier chance of being followed for long enough.")),
		fact("Missing values", "They are not filled in. The model treats them as unknown."),
		fact("Intervals", either(r.Resamples == 0, "None, for so few patients.",
			group("95% percentile intervals from ", r.Resamples, " bootstrap resamples of whole patients. They cover chance in these patients, "+
				"with the model and the site profile held fixed. A figure has none if it did not vary, or was too often not defined."))),
		fact("Limits", "The figures hold for patients like these. A part of the training file is recognised only on the machine that "+
			"trained the model, and the same patients with other values nowhere. To report along TRIPOD+AI, add the source and dates of the data, "+
			"who was eligible, how the outcome was assessed, and the intended use.")))
}

func (r *Report) siteFact(site *card.Site) node {
	outcomes := "without their outcomes."
	if site.Outcomes != nil {
		outcomes = fmt.Sprintf("with the outcomes of %d.", site.Outcomes.Rows)
	}
	return fact("Site profile", "Built from ", site.Rows, " rows, ", outcomes,
		when(r.CrossFitted, " So that no row is scored by its own outcome, the patients were split in five, and each part was "+
			"predicted by a profile fitted without that part's outcomes (cross-fitting)."))
}

func pinned(base *card.Base) node {
	return group(base.Name, when(base.Revision != "", ", revision ", el("code", base.Revision)))
}
