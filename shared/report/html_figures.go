package report

import (
	"lbc/shared/card"
)

func (r *Report) briefSection() node {
	headline := overallMeasures
	if r.Target.Event() >= 0 {
		headline = []measure{aucMeasure, accuracyMeasure, classMeasures[0], classMeasures[1]}
	}
	if r.Timed != nil {
		headline = []measure{harrellMeasure, timedAUCMeasure, observedMeasure, expectedMeasure}
	}
	return section("In brief",
		el("dl.headline", each(headline, func(m measure) node {
			shown := r.line(m, &r.Comparison, 0)
			return el("div", fact(shown.Name, shown.Model.node()))
		})),
		el("ul", items(r.Summary())))
}

func measureLines(lines []Line, known, gain bool) node {
	return each(lines, func(l Line) node {
		return line(aside(l.Name, l.Meaning), l.Model.node(), when(known, l.Known.node()), when(gain, l.Gain.node()))
	})
}

func (r *Report) performanceSection() node {
	known, gain := r.Baseline != nil, r.Gain != nil
	return section("Performance",
		when(known, note("Known columns are those that the model was trained on. New columns are recorded here, but were not in training.")),
		scrolling(el("table.figures",
			head("Measure", either(known, "With the new columns", "The model"), when(known, "Known columns only"), when(gain, "Change")),
			each(r.Sections(), func(s Section) node {
				return el("tbody",
					when(s.Heading != "", el("tr.heading", el("th", attr("scope", "rowgroup"), attr("colspan", 4), s.Heading))),
					measureLines(s.Lines, known, gain))
			}))))
}

func (c chart) node() node {
	var counts node
	if len(c.Table) > 0 {
		counts = textGrid("table.counts", c.Table)
	}
	return el("figure", drawing(c.Lines.SVG()), counts, el("figcaption", c.Caption))
}

func (r *Report) curvesSection() node {
	sets := r.chartSets()
	var calls node
	if r.Timed == nil {
		calls = r.confusionFigure()
	}
	return section("Curves and calls", el("div.charts",
		each(sets, func(set chartSet) node {
			return group(when(set.Heading != "", el("h3.wide", set.Heading)), each(set.Charts, chart.node))
		}),
		when(len(sets) == 0, el("p", "The curves are not defined, because all rows have the same outcome.")),
		calls))
}

func (r *Report) confusionFigure() node {
	classes, unanswered := r.Target.Classes, false
	headers := []any{"Recorded outcome"}
	for class, counts := range r.Confusion {
		headers, unanswered = append(headers, "Predicted "+classes[class]), unanswered || counts[len(classes)] > 0
	}
	if unanswered {
		headers = append(headers, "No answer")
	}
	var rows []any
	for actual, counts := range r.Confusion {
		cells := []any{el("th", attr("scope", "row"), aside(classes[actual], int(sum(counts)), " rows"))}
		for predicted, count := range counts[:len(headers)-1] {
			cells = append(cells, el("td", when(predicted == actual, attr("class", "right")), int(count)))
		}
		rows = append(rows, el("tr", cells...))
	}
	return el("figure", when(len(classes) > 2, attr("class", "wide")),
		scrolling(el("table.confusion", el("caption", "Right and wrong calls (confusion matrix)"), head(headers...), el("tbody", rows...))),
		el("figcaption", "Each cell counts rows. The shaded ones are right."))
}

func (r *Report) subgroupSection() node {
	if r.By == "" {
		return nil
	}
	return section("Subgroups by "+r.By,
		note("Smaller groups have wider intervals. A figure that needs both outcomes is not defined in a group with only one.",
			when(len(r.outcomes()) > 2, " A group's AUC is the mean over the outcomes that occur in it.")),
		grid("table.figures.subgroups", r.SubgroupTable(), func(f Figure) node { return group(f.Value) }, Figure.node))
}

func (r *Report) comparedSection() node {
	return with(r.Compared, func(compared *Compared) node {
		return section("Against "+compared.Column, note(r.ComparedNote()),
			scrolling(el("table.figures",
				head("Measure", "The model", compared.Column, "Difference"), el("tbody", measureLines(r.ComparedLines(), true, true)))),
			el("div.charts.below", each(r.comparedCharts(), chart.node)))
	})
}

func (r *Report) assumptionSection() node {
	return when(len(r.Assumptions) > 0, section("Did the assumptions about new columns hold?",
		note("Each is checked alone, by how well it ranks these patients. An AUC clearly above 0.5 held, and one clearly below went the wrong way.",
			when(r.CrossFitted, " The effects in use were fitted to these outcomes, so only what was first said is checked.")),
		scrolling(el("table.figures.claims",
			head("New column", "First said, and by whom", "In use, and from what"),
			el("tbody", each(r.Assumptions, func(a Assumption) node {
				return line(group(a.Column, overrideTag(a.Override), when(a.Caution != "", " ", el("small", "Caution: ", a.Caution, "."))),
					either(a.Said != nil, with(a.Said, (*Claim).node), el("small", "Nobody was asked.")), a.Used.node())
			}))))))
}

func (c *Claim) node() node {
	tag := map[string]string{held: "held", unclear: "differs", wrong: "wrong"}[c.Verdict]
	return group(aside(c.Direction, "From ", c.Source),
		when(c.Verdict != "", " ", el("small", el("span.tag."+tag, c.Verdict), " ", c.Check().Interval)))
}

func overrideTag(override card.Override) node {
	text := map[card.Override]string{card.Off: "switched off", card.Flip: "reversed by the user"}[override]
	return when(text != "", " ", el("span.tag.differs", text))
}
