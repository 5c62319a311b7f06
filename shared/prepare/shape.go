package prepare

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/privacy"
	"lbc/shared/table"
	"lbc/shared/table/recipe"
)

// shaped is a source after its tables were joined, widened and grouped by a recipe.
type shaped struct {
	*Source
	recipe recipe.Recipe
	err    error
}

// shape follows the settings' recipe, laid over the model's. It does the work again only when a choice
// that bears on it has changed.
func (s *Source) shape(settings Settings, model *card.Model, site *card.Site) shaped {
	if s.form || s.settled {
		return shaped{Source: s}
	}
	plan := table.Plan{Recipe: settings.Recipe, Key: settings.ID, Centre: settings.Centre, Zone: settings.TimeZone, Joined: s.joined, Leave: s.Rejoin(settings.Exclude)}
	plan.Outcomes = []string{settings.Target, settings.Time}
	if model != nil {
		target := model.Schema.Target
		plan.Recipe, plan.Outcomes[0] = model.Schema.Recipe.With(plan.Recipe), cmp.Or(settings.Target, target.Name)
		if target.FollowUp != nil {
			plan.Outcomes[1] = cmp.Or(settings.Time, target.FollowUp.Time)
		}
		if centre := model.Schema.Centre(); centre >= 0 {
			plan.Centre = cmp.Or(plan.Centre, model.Schema.Columns[centre].Name)
		}
		plan.Leave = slices.Concat(plan.Leave, settings.HeldBack)
	}
	if model != nil && model.Schema.Target.FollowUp != nil {
		plan.Outcomes = append(plan.Outcomes, model.Schema.Target.FollowUp.Time)
	}
	if settings.Time != "" {
		plan.Outcomes = append(plan.Outcomes, settings.Time)
	}
	if len(s.joined) > 0 || plan.Layout == recipe.Long {
		plan.Rename, plan.Items, plan.Known = settings.pooling(), settings.items(), knownColumns(model, site)
		plan.Wanted = slices.Concat(settings.wanted(model, site), s.Rejoin(settings.Keep), plan.Outcomes)
	}
	plan.Leave = s.holdingCodes(plan.Leave)
	keep := s.holdingCodes(settings.Keep)
	return s.shaped.get(func() (made shaped) {
		plan.Leave = slices.Concat(plan.Leave, s.leakingCodes(plan.Outcomes[0], keep))
		var t *table.Table
		if t, made.recipe, made.err = s.table.Shape(plan); made.err != nil {
			made.err = stopFor(made.err)
		} else if made.Source = s; t != s.table {
			made.Source, made.err = newSource(t)
		}
		return made
	}, plan.Recipe, plan.Key, plan.Centre, plan.Zone, plan.Outcomes, plan.Leave, plan.Rename, plan.Items, plan.Known, plan.Wanted, keep)
}

// pooling returns the renames that may pool two spellings of a test. One whose values need changing cannot be.
func (s Settings) pooling() map[string]string {
	renames := maps.Clone(s.Rename)
	for name, c := range s.Columns {
		if c.Factor != 0 || c.Offset != 0 || len(c.Values)+len(c.Missing) > 0 {
			maps.DeleteFunc(renames, func(header, _ string) bool { return sameName(header, name) })
		}
	}
	return renames
}

// items returns the kind of each column that a list is known to give.
func (s Settings) items() map[string]string {
	kinds := map[string]string{}
	for name, c := range s.Columns {
		if c.Listed != "" {
			kinds[name] = c.Listed
		}
	}
	return kinds
}

// wanted returns every name and description by which a column can be kept or matched.
func (s Settings) wanted(model *card.Model, site *card.Site) []string {
	names := slices.Clone(s.Keep)
	for header, name := range s.Rename {
		names = append(names, header, name)
	}
	if model != nil {
		for _, column := range model.SchemaAt(site).Columns {
			names = append(names, column.Name, column.Description)
		}
		for name, c := range s.Columns {
			if c.Description != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// knownColumns is a Plan's Known.
func knownColumns(model *card.Model, site *card.Site) map[string]bool {
	if model == nil {
		return nil
	}
	known := map[string]bool{}
	for _, column := range model.SchemaAt(site).Columns {
		known[table.HeaderKey(column.Name)] = column.Kind == binned.Category && levelOf(&column, table.KeyYes) >= 0
	}
	return known
}

// holdingCodes returns those of the named columns that hold diagnoses. Choices about others change no shape.
func (s *Source) holdingCodes(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(append([]*table.Table{s.table}, s.joined...), func(t *table.Table) bool {
			c := t.Column(name)
			return c != nil && c.HoldsDiagnoses()
		})
	})
}

// leakingCodes names the columns of diagnoses that give the outcome away. Spread over the conditions, they
// would pass the screen.
func (s *Source) leakingCodes(target string, keep []string) (names []string) {
	outcome := s.table.Column(target)
	for _, in := range s.inputs {
		if target == "" || outcome == nil || in.Column == outcome || hasName(keep, in.Name) || in.Role == table.RolePredictor || !in.HoldsDiagnoses() {
			continue
		}
		classes, labels := outcome.Categories(), make([]int, s.table.Rows)
		for row, class := range classes.Codes {
			labels[row] = max(int(class), binned.Unlabelled)
		}
		alone := &screened{chosen: &chosen{Source: s}}
		alone.cohort = alone.cohortOf(func(int) bool { return true })
		codes := part{&choice{input: in, name: in.Name, settings: ColumnSettings{Kind: binned.Category}}, alone}
		fitted := &levelled{fit: fitLevels([]part{codes})}
		if cells := fitted.read(codes).cells; cells != nil && privacy.Associate(privacy.Column{Column: fitted.column, Cells: cells}, nil, labels, len(classes.Values)).Leak {
			names = append(names, in.Name)
		}
	}
	return names
}

// AsShaped returns the source with the rows and columns that the model is given, joined ones included. Other
// settings no longer change them.
func (s *Source) AsShaped(model *card.Model, site *card.Site, settings Settings) (*Source, error) {
	made := s.shape(settings, model, site)
	if made.err != nil {
		return nil, made.err
	}
	return &Source{table: made.table, inputs: made.inputs, form: made.form, settled: true}, nil
}

// latest is the source as it was last shaped.
func (s *Source) latest() *Source {
	if s.shaped.value.Source != nil {
		return s.shaped.value.Source
	}
	return s
}

// forModel is what a model keeps of a recipe: nothing that held only for its own patients.
func (s shaped) forModel() recipe.Recipe {
	if kept := s.recipe; s.table.Column(kept.At) == nil && !table.CountsTime(kept.At) {
		kept.At = ""
		return kept
	}
	return s.recipe
}

// stopFor turns a reader's question into a stop, with its ways on.
func stopFor(err error) error {
	var problem Notice
	if hidden, ok := errors.AsType[*table.HiddenRowsError](err); ok {
		problem = hiddenRows(hidden)
	} else if doubt, ok := errors.AsType[*table.AmbiguousError](err); ok {
		problem = ambiguous(doubt)
		// A joined table's name stands before its errors.
		problem.Text = strings.TrimSuffix(err.Error(), doubt.Error()) + problem.Text
	} else if undecided, ok := errors.AsType[*table.UndecidedError](err); ok {
		problem = undecidedShape(undecided)
	} else {
		return err
	}
	return &Stop{Problems: []Notice{problem}, Review: Review{Columns: []ColumnReview{}, Notices: []Notice{}}}
}
