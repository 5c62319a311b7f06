package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"lbc/shared/card"
	"lbc/shared/metrics"
	"lbc/shared/plot"
)

// HTML returns the description as a document.
func (d *Description) HTML() (string, error) {
	return document("Model report: "+d.Target.Name,
		el("header",
			el("p.kicker", "Model report"),
			el("h1", d.Question),
			note("A model of ", d.Target.Name, d.horizon(), ", developed on ", d.Training.Rows, " rows. "+
				"Ranges are 95% intervals. This is no validation: check the model on the patients that it is meant for.")),
		cautionList(d.Cautions, d.model.Unfit() != ""),
		d.briefSection(), centresSection(d.model), with(d.SampleSize, sizeSection), d.effectsSection(), with(d.Points, d.pointsSection),
		d.tripodSection())
}

// effectAxis is one scale for all columns, so that they can be compared. An interval may run off it.
func (d *Description) effectAxis() (axis plot.Axis, withTrees bool) {
	axis = plot.Axis{Label: "Odds ratio", Low: -math.Ln2, High: math.Ln2, Ratio: true}
	for _, effect := range d.Effects {
		for _, level := range effect.Levels {
			logRatio := math.Log(*level.OddsRatio.Value)
			axis.Low, axis.High, withTrees = min(axis.Low, logRatio-0.5), max(axis.High, logRatio+0.5), withTrees || level.WithTrees != nil
		}
	}
	return axis, withTrees
}

// steps draws a number's effect as the model uses it: level by level. The open ends get a width of their own.
func (e ColumnEffect) steps(axis plot.Axis) string {
	cuts := e.column.Cuts
	margin := (cuts[len(cuts)-1] - cuts[0]) / 12
	edges := slices.Concat([]float64{cuts[0] - margin}, cuts, []float64{cuts[len(cuts)-1] + margin})
	additive, trees := plot.Series{Name: "Additive model, with 95% intervals", Band: e.Source == ""}, plot.Series{Name: "With the trees"}
	for i, level := range e.Levels {
		estimate := level.OddsRatio
		twice := func(values []float64, ratio *float64) []float64 {
			return append(values, math.Log(*ratio), math.Log(*ratio))
		}
		additive.X, additive.Y = append(additive.X, edges[i], edges[i+1]), twice(additive.Y, estimate.Value)
		additive.Low, additive.High = twice(additive.Low, cmp.Or(estimate.Low, estimate.Value)), twice(additive.High, cmp.Or(estimate.High, estimate.Value))
		if level.WithTrees != nil {
			trees.X, trees.Y = additive.X, twice(trees.Y, level.WithTrees)
		}
	}
	if slices.Equal(additive.Low, additive.High) {
		additive = plot.Series{Name: "As the model uses it", X: additive.X, Y: additive.Y}
	}
	lines := plot.Lines{
		Title: e.column.Description, X: plot.Axis{Label: cmp.Or(e.column.Unit, e.Column), Low: edges[0], High: edges[len(edges)-1]}, Y: axis,
		Series: []plot.Series{additive},
	}
	if trees.X != nil {
		lines.Series = append(lines.Series, trees)
	}
	return lines.SVG()
}

// dots draws the commonest levels. The table beside it has all.
func (e ColumnEffect) dots(axis plot.Axis) string {
	dots := plot.Dots{Title: e.column.Description, Axis: axis, Guide: new(0.0)}
	place := func(ratio *float64) *float64 {
		if ratio == nil {
			return nil
		}
		return new(max(axis.Low, min(math.Log(*ratio), axis.High)))
	}
	shown := slices.Clone(e.Levels)
	if len(shown) > 2*mostLevels {
		slices.SortStableFunc(shown, func(a, b LevelEffect) int { return cmp.Compare(b.Share, a.Share) })
		shown = shown[:2*mostLevels]
	}
	for _, level := range shown {
		dots.Rows = append(dots.Rows, plot.Dot{
			Name: level.Name, Value: place(level.OddsRatio.Value), Low: place(level.OddsRatio.Low), High: place(level.OddsRatio.High), Ring: place(level.WithTrees),
		})
		if level.WithTrees != nil {
			dots.DotName, dots.RingName = "Additive model", "With the trees"
		}
	}
	return dots.SVG()
}

// Parts says what the model is made of, and what each part beside the additive one was found to add.
func (d *Description) Parts() (sentences []string) {
	if d.stack == nil {
		return []string{"A tuned language model reads the columns together, so no column has an odds ratio of its own. The auto method gives them."}
	}
	weights := map[string]float64{}
	for _, member := range d.stack.Members {
		weights[member.Part.Form()] = member.Weight
	}
	for _, part := range [][2]string{{"trees", "Boosted trees"}, {"tuned", "The tuned language model"}} {
		at := slices.IndexFunc(d.Training.Trials, func(trial card.Trial) bool { return trial.Part == part[0] })
		sentence := part[1] + ": not used."
		if weight := weights[part[0]]; weight != 0 {
			sentence = fmt.Sprintf("%s: used, with a weight of %.2f beside the additive model's %.2f.", part[1], weight, weights["additive"])
		}
		if at >= 0 {
			trial, verdict := d.Training.Trials[at], "no real gain"
			if trial.Earned {
				verdict = "a real gain"
			}
			sentence += fmt.Sprintf(" On %d held-out rows the AUC went from %s to %s and the loss changed by %s, which is %s.",
				trial.Rows, decimal(trial.AUCWithout), decimal(trial.AUCWith), metrics.Format(new(-trial.Gain), "%+.1f%%", 100), verdict)
		}
		sentences = append(sentences, sentence)
	}
	if d.Additive {
		return append(sentences, "So the model is additive: its odds ratios describe it in full.")
	}
	return append(sentences, "The odds ratios and their intervals are those of the additive model alone. To use only that, train with --additive.")
}
