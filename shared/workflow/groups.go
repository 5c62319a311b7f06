package workflow

import (
	"fmt"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/report"
)

// PrepareBy is Source.ForModel for a validation that groups by some columns, or compares with them. They do
// not become new ones, unless the settings keep them or the site profile has them.
func PrepareBy(source *prepare.Source, model *card.Model, site *card.Site, settings prepare.Settings, aside ...string) (*prepare.Result, error) {
	draft, err := source.DraftForModel(model, site, settings)
	if err != nil {
		return nil, err
	}
	aside = slices.DeleteFunc(slices.Clone(aside), func(name string) bool {
		isNew := func(column prepare.ColumnReview) bool {
			return column.Role == prepare.New && sameName(name)(column.Name)
		}
		return name == "" || site != nil || slices.ContainsFunc(settings.Keep, sameName(name)) || !slices.ContainsFunc(draft.Review.Columns, isNew)
	})
	if len(aside) == 0 {
		return draft.Finish(), nil
	}
	return source.ForModel(model, site, settings.With(prepare.Settings{Exclude: aside}))
}

// groups gives levels to a column that the model does not use, so that it can still form subgroups.
// It returns nil for any other.
func (c *Cohort) groups(name string) (*binned.Table, error) {
	if name == "" || c.Source == nil || report.FindColumn(c.Rows.Table, name) >= 0 {
		return nil, nil
	}
	settings := c.Settings.At(c.Site)
	source, err := c.Source.AsShaped(c.Model.Card(), c.Site, settings)
	if err != nil {
		return nil, err
	}
	settings.Time, settings.Start, settings.Competing, settings.Horizons = "", "", "", nil
	settings.Target, settings.ID, settings.Rename, settings.Keep, settings.Exclude = "", "", nil, nil, nil
	settings.Centre = ""
	for _, column := range c.Rows.Review.Columns {
		if sameName(name)(column.Name) && column.Role != prepare.Absent {
			settings.Keep = []string{column.Name}
		} else if column.Role != prepare.Absent {
			settings.Exclude = append(settings.Exclude, column.Name)
		}
	}
	if settings.Keep == nil {
		return nil, fmt.Errorf("subgroups by %q: the table has no such column, only %q", name, settings.Exclude)
	}
	draft, err := source.DraftTraining(settings)
	if err != nil {
		return nil, fmt.Errorf("subgroups by %q: it does not form groups of patients, so name another column (%w)", name, err)
	}
	return draft.Sample(c.Rows.Order...), nil
}
