// Package knowledge works out what columns mean for the outcome without, or before, their outcomes.
// An opinion is a prior with an uncertainty. The known columns, the site's rows and any outcomes are
// evidence. docs/knowledge.md has the model.
package knowledge

import (
	"context"
	"slices"

	"lbc/native/internal/learn/classic"
	"lbc/native/internal/learn/judge"
	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/outcome"
	"lbc/shared/progress"
)

const (
	// siteRows bounds the rows from which a profile is fitted, and apart from those the rows with outcomes.
	siteRows = 5000
	// unrelatedTrust is what is left of the trust in the judge where the rows may be misjoined.
	unrelatedTrust = 0.6
)

// Site is a site's rows, and what a model knows of them.
type Site struct {
	// Table has known and new columns. Its labels, if any, are used.
	Table *binned.Table
	// Scores[row][class] is the model's score from the known columns. Their softmax is the row's risk.
	Scores [][]float64
	// Prior is the logarithm of the base rate of the TrainingRows.
	Prior        []float64
	TrainingRows int
	// Importance and Additive are the model's reliance on each known column, and its effect.
	Importance []float64
	Additive   classic.Additive
	// Judge is nil for a model without one.
	Judge   judge.Judge
	Options card.AdaptOptions
	// WithoutStatistics ignores how the new columns relate to the known ones.
	WithoutStatistics bool
	Seed              uint64
	Threads           int
	Report            progress.Func
}

// Effects returns one effect per new column.
func Effects(ctx context.Context, site Site) ([]card.Effect, error) {
	if len(site.Importance) == len(site.Table.Schema.Columns) {
		return []card.Effect{}, nil
	}
	c := site.cohort(classic.Span(0, len(site.Table.Rows)))
	known, added, err := c.terms(ctx)
	if err != nil {
		return nil, err
	}
	beliefs, doubted := c.believe(known, added)
	var unadjusted [][]float64
	var variances []float64
	for _, b := range beliefs {
		unadjusted, variances = append(unadjusted, b.mean()...), append(variances, b.variances...)
	}
	shared, err := newOverlap(c.table, known, added, site.Threads)
	if err != nil {
		return nil, err
	}
	coefficients, err := added.adjust(c.table, shared.design(c.table), unadjusted, c.rates)
	if err != nil {
		return nil, err
	}
	learnt := classic.Matrix(len(coefficients), len(c.rates))
	if rows := site.Table.LabelledRows(); len(rows) > 0 {
		labelled := site.cohort(rows)
		if learnt, err = labelled.learn(ctx, shared.design(labelled.table), coefficients, variances); err != nil {
			return nil, err
		}
		classic.AddScaled(coefficients, 1, learnt)
	}
	effects, starts := make([]card.Effect, len(added)), added.starts()
	for i, t := range added {
		own := coefficients[starts[i]:starts[i+1]]
		t.keepOrder(own, len(c.rates))
		effects[i].Scores, effects[i].Overlap = shared.tables(i, own, len(site.Importance), len(c.rates))
	}
	c.anchor(effects)
	for i, t := range added {
		effect := &effects[i]
		classic.Round(effect.Scores...)
		classic.Round(slices.Concat(effect.Overlap...)...)
		described := outcome.Of(site.Table.Schema.Target).Describe(&site.Table.Schema.Columns[t.column], effect.Scores)
		effect.Column, effect.Direction, effect.Strength, effect.Opinion = described.Column, described.Direction, described.Strength, t.opinion
		effect.Source, effect.Caution = t.credit(beliefs[i], learnt[starts[i]:starts[i+1]], c.rates), t.caution(beliefs[i], doubted)
	}
	return effects, nil
}

// terms returns the leading known columns and the new ones, with the opinions on them. Their shares are
// the whole site's, since its sample may lack a column that few rows have.
func (c *cohort) terms(ctx context.Context) (known, added terms, err error) {
	site := c.site
	opinions, err := gather(ctx, &site.Table.Schema, c.added, c.leading, site.Judge, site.Options.Effects, site.Report)
	if err != nil {
		return nil, nil, err
	}
	for _, column := range c.leading {
		known = append(known, newTerm(site.Table, column, opinions[column], c.rates, freeLevels))
	}
	for _, column := range c.added {
		added = append(added, newTerm(site.Table, column, opinions[column], c.rates, freeLevels))
	}
	if added.starts()[len(added)] > mostShapes {
		return nil, nil, errTooWide
	}
	return known, added, nil
}

// believe weighs the opinions on the new terms against the evidence, and says why if it doubts the judge.
func (c *cohort) believe(known, added terms) (beliefs []belief, doubted string) {
	seen := map[*term]evidence{}
	for _, t := range known {
		seen[t] = c.measured(t)
	}
	for _, t := range added {
		seen[t] = c.echoed(t)
	}
	judged := assess(known, slices.Concat(known, added), seen)
	if judged.trust*judged.scale < 0.4 {
		doubted = "the judge's reading of this table's names disagrees with what training measured, so it counts little: check the question and the headers"
	} else if c.site.Judge != nil && !slices.ContainsFunc(added, func(t *term) bool { return seen[t].clear }) && c.unrelated() {
		judged.trust *= unrelatedTrust
		doubted = "no new column is related to any known one, so the judge counts less: check that they belong to the same patients"
	}
	for _, t := range added {
		beliefs = append(beliefs, t.believe(seen[t], judged, len(c.rates)))
	}
	return beliefs, doubted
}
