package report

import (
	"cmp"
	"math"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/prepare"
)

const (
	// notableShift is the share of rows that must change level for two sites to be called different.
	notableShift = 0.2
	// mostLevels bounds the levels that are listed for a column.
	mostLevels = 12
)

// columnView is a column of the model or the site profile, as the scored rows have it.
type columnView struct {
	*binned.Column
	Missing, Unseen int
	MissingShare    float64
	Levels          []levelView
	// More counts the levels that are not listed.
	More    int
	Shifted bool
	// Weight is a known column's importance, or a new one's strength. Bar is that against the largest.
	Weight, Bar float64
	Effect      card.Effect
}

type levelView struct {
	Name           string
	Training, Here float64
}

func levelName(level prepare.LevelReview) string {
	if level.Range == "" {
		return level.Word
	}
	return level.Word + " (" + level.Range + ")"
}

// columns returns the known and the new columns, each from the weightiest.
func (r *Report) columns() (known, added []columnView) {
	rows := r.input.Result.Table.Select(r.scored)
	views := make([]columnView, len(rows.Schema.Columns))
	for i := range views {
		views[i] = viewColumn(rows, i)
	}
	known, added = views[:rows.Schema.Known()], views[rows.Schema.Known():]
	for i := range known {
		known[i].Weight = r.input.Model.Importance[i]
	}
	known = slices.DeleteFunc(known, func(view columnView) bool { return view.Centre })
	if site := r.input.Site; site != nil && len(site.Effects) == len(added) {
		for i, effect := range site.Effects {
			added[i].Effect, added[i].Weight = effect, effect.Strength
		}
	}
	for _, group := range [][]columnView{known, added} {
		slices.SortStableFunc(group, func(a, b columnView) int { return cmp.Compare(b.Weight, a.Weight) })
		for i := range group {
			group[i].Bar = group[i].Weight / max(group[0].Weight, 1e-9)
		}
	}
	return known, added
}

func viewColumn(rows *binned.Table, index int) columnView {
	view := columnView{Column: &rows.Schema.Columns[index]}
	for _, cells := range rows.Rows {
		switch cells[index] {
		case binned.Missing:
			view.Missing++
		case binned.Unseen:
			view.Unseen++
		}
	}
	view.MissingShare = float64(view.Missing) / float64(len(rows.Rows))
	moved := 0.0
	for _, level := range prepare.ReviewWords(rows, index) {
		view.Levels = append(view.Levels, levelView{levelName(level), level.FrozenShare, level.Share})
		moved += math.Abs(level.FrozenShare-level.Share) / 2
	}
	view.Shifted = moved >= notableShift && view.Missing < len(rows.Rows)
	if len(view.Levels) > mostLevels && view.Kind == binned.Category {
		slices.SortStableFunc(view.Levels, func(a, b levelView) int {
			return cmp.Compare(max(b.Training, b.Here), max(a.Training, a.Here))
		})
		view.Levels, view.More = view.Levels[:mostLevels], len(view.Levels)-mostLevels
	}
	return view
}
