package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"lbc/shared/card"
	"lbc/shared/metrics"
	classes "lbc/shared/outcome/class"
	"lbc/shared/score"
)

// The verdicts on an assumption.
const (
	held    = "held"
	unclear = "unclear"
	wrong   = "wrong way"
)

// Assumption is what is taken of a new column, set against the outcomes.
type Assumption struct {
	Column string `json:"column"`
	// Used is the effect that predictions use, after the user's verdict. It is not checked where it is switched
	// off, or was fitted to these outcomes.
	Used Claim `json:"used"`
	// Said is what the judge or the user held before the site's rows had their say, if anything.
	Said     *Claim        `json:"said,omitempty"`
	Override card.Override `json:"override,omitempty"`
	Caution  string        `json:"caution,omitempty"`
}

// Claim is one view of a column's effect.
type Claim struct {
	Direction string `json:"direction"`
	Source    string `json:"source"`
	// AUC is that of ranking patients by the claim alone. Verdict is empty for a claim that was not checked.
	AUC     metrics.Estimate `json:"auc"`
	Verdict string           `json:"verdict,omitempty"`
}

// Check gives the verdict with its figure.
func (c Claim) Check() Figure {
	if c.Verdict == "" {
		return Figure{Value: "not checked"}
	}
	return Figure{c.Verdict, "AUC " + figure(c.AUC, asCoarse.verb, 1).String()}
}

func (r *Report) checkAssumptions() {
	in := &r.input
	schema := &in.Result.Table.Schema
	if in.Site == nil || len(in.Site.Effects) != len(schema.Columns)-schema.Known() {
		return
	}
	for i, effect := range in.Site.Effects {
		column := schema.Known() + i
		a := Assumption{Column: effect.Column, Used: Claim{Direction: effect.Direction, Source: effect.Source}, Override: effect.Override, Caution: effect.Caution}
		if len(effect.Scores) > 0 && effect.Override != card.Off && r.Unseen && !r.CrossFitted {
			a.Used = r.claim(column, overruled(effect), effect.Source)
		}
		if opinion := effect.Opinion; opinion != nil {
			scores := score.Matrix(len(schema.Columns[column].Levels), len(opinion.LogOdds))
			for class, byLevel := range opinion.LogOdds {
				for level, logOdds := range byLevel {
					scores[level][class] = logOdds
				}
			}
			// With two classes, either one's log odds say it all.
			if len(opinion.LogOdds) == 2 && opinion.LogOdds[0] != nil && opinion.LogOdds[1] != nil {
				for level := range scores {
					scores[level][0] = 0
				}
			}
			a.Said = new(r.claim(column, scores, opinion.Source))
		}
		switch r.Assumptions = append(r.Assumptions, a); {
		case a.Used.Verdict == wrong:
			r.caution("The assumption about %q went the wrong way: it was that %s (from %s), and the outcomes say otherwise, with an %s. "+
				"Check how the column is coded, and then flip it, switch it off, or adapt with outcomes.", a.Column, a.Used.Direction, a.Used.Source, a.Used.Check().Interval)
		case a.Said != nil && a.Said.Verdict == wrong:
			r.caution("What was said of %q went the wrong way: it was that %s (from %s), and the outcomes say otherwise, with an %s. "+
				"Check how the column is coded.", a.Column, a.Said.Direction, a.Said.Source, a.Said.Check().Interval)
		}
	}
}

// overruled returns an effect's scores, turned round if the user has flipped it.
func overruled(effect card.Effect) [][]float64 {
	if effect.Override != card.Flip {
		return effect.Scores
	}
	scores := score.Matrix(len(effect.Scores), len(effect.Scores[0]))
	for level := range scores {
		floats.ScaleTo(scores[level], -1, effect.Scores[level])
	}
	return scores
}

// claim checks a column's scores, by level, on the rows that have the column.
func (r *Report) claim(index int, scores [][]float64, source string) Claim {
	table := r.input.Result.Table
	kind, column := classes.Outcome{Target: r.input.Model.Schema.Target}, &table.Schema.Columns[index]
	described := kind.Describe(column, scores)
	claim := Claim{Direction: described.Direction, Source: source}
	rows := slices.DeleteFunc(slices.Clone(r.scored), func(row int) bool { return column.Settle(table.Rows[row][index]) < 0 })
	if described.Strength < classes.Negligible || len(rows) == 0 {
		return claim
	}
	sample, byLevel := r.sample(r.input.Predictions, rows), make([][]float64, len(scores))
	for level := range scores {
		byLevel[level] = kind.Probabilities(scores[level])[:len(r.Target.Classes)]
	}
	for i, row := range rows {
		sample.Probabilities[i] = byLevel[column.Settle(table.Rows[row][index])]
	}
	auc := metrics.AUC(sample)
	auc.Error *= math.Sqrt(float64(len(rows)) / float64(r.countPatients(rows)))
	claim.AUC = auc.Share()
	if claim.Verdict = byInterval(claim.AUC, 0.5, wrong, unclear, held); auc.Error == 0 && r.Resamples > 0 {
		claim.Verdict = cmp.Or(map[float64]string{0: wrong, 1: held}[auc.Value], unclear)
	}
	return claim
}

// AssumptionTable has a header, and a row for each claim.
func (r *Report) AssumptionTable() [][]string {
	rows := [][]string{{"New column", "Against the outcomes", "Assumption"}}
	for _, a := range r.Assumptions {
		rows = append(rows, []string{a.Column, a.Used.Check().String(), a.Used.Direction + " (" + a.Used.Source + ")"})
		if a.Said != nil && a.Said.Direction != a.Used.Direction || a.Said != nil && a.Used.Verdict == "" {
			rows = append(rows, []string{"", a.Said.Check().String(), "first said: " + a.Said.Direction + " (" + a.Said.Source + ")"})
		}
	}
	return rows
}
