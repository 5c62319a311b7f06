package prepare

import (
	"maps"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/internal/match"
	"lbc/shared/privacy"
	"lbc/shared/table"
	"lbc/shared/table/recipe"
)

// chosen is a source with the settings applied to its columns.
type chosen struct {
	*Source
	settings Settings
	// recipe is for the schema.
	recipe recipe.Recipe
	// model is nil in training, and site is nil without a profile.
	model   *card.Model
	site    *card.Site
	columns []*choice
	id      *choice
	// centre is the column that names the centres, and name is the file's among several.
	centre *choice
	name   string
	log    *ledger
}

func (s *Source) choose(settings Settings, model *card.Model, site *card.Site) (*chosen, error) {
	settings = settings.At(site)
	if model == nil && settings.Method == card.Lift || model != nil && model.Method == card.Lift {
		settings.Raw, settings.FileOrder = true, true
	}
	if err := settings.Check(); err != nil {
		return nil, err
	}
	made := s.shape(settings, model, site)
	if s = made.Source; made.err != nil {
		return nil, made.err
	}
	f := &chosen{Source: s, recipe: made.forModel(), settings: settings, model: model, site: site, log: newLedger()}
	for _, text := range s.table.Notices {
		f.log.note(fromReader(text))
	}
	var known []binned.Column
	if model != nil {
		known = model.SchemaAt(site).Columns
	}
	for _, in := range s.inputsFor(known) {
		f.columns = append(f.columns, &choice{input: in, name: in.Name, keep: in.Role == table.RolePredictor})
	}
	f.applyRenames()
	for _, name := range s.Rejoin(settings.Keep) {
		for _, c := range f.allNamed(name, "keep", model == nil) {
			c.keep = true
		}
	}
	f.findBirthDate()
	for _, name := range slices.Sorted(maps.Keys(settings.Columns)) {
		if c := f.named(name, "adjust", false); c != nil {
			c.settings = overlayColumn(c.settings, settings.Columns[name])
		}
	}
	for _, name := range s.Rejoin(settings.Accept) {
		if c := f.find(name); c != nil {
			c.accept = true
		}
	}
	for _, name := range s.Rejoin(settings.Exclude) {
		// What was held back from training can be held back from a file that lacks it.
		for _, c := range f.allNamed(name, "leave out", model == nil || f.resembles(name)) {
			f.log.assign(c, Excluded, reasonExcluded)
		}
	}
	if settings.ID != "" {
		if f.id = f.named(settings.ID, "use as the ID", true); f.id != nil {
			f.log.assign(f.id, ID, reasonID)
		}
	}
	f.chooseCentre()
	return f, nil
}

func (f *chosen) undecided() []*choice { return f.log.withRole(f.columns, "") }

func (f *chosen) byHeader(header string) *choice {
	column := f.table.Column(header)
	if at := slices.IndexFunc(f.columns, func(c *choice) bool { return c.Column == column || column == nil && sameName(c.Name, header) }); at >= 0 {
		return f.columns[at]
	}
	return nil
}

// find looks a column up by the file's header, or else by the name that it was given.
func (f *chosen) find(name string) *choice {
	if c := f.byHeader(name); c != nil {
		return c
	}
	for _, c := range f.columns {
		if c.name != c.Name && sameName(c.name, name) {
			return c
		}
	}
	return nil
}

func sameName(a, b string) bool { return table.HeaderKey(a) == table.HeaderKey(b) }

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return sameName(other, name) })
}

// named is find for a name from the settings, and reports one that the file lacks. A misspelling
// is a stop where going on would send or ignore a column against the user's wish.
func (f *chosen) named(name, purpose string, needed bool) *choice {
	c := f.find(name)
	if c != nil || f.form || f.isFamiliar(name) {
		return c
	}
	if missing := noSuchColumn(name, purpose, match.Nearest(name, headersOf(f.columns))); needed {
		f.log.stop(misspelt(missing, name))
	} else {
		f.log.note(missing)
	}
	return nil
}

// allNamed is named, but a question's name stands for all its checkboxes.
func (f *chosen) allNamed(name, purpose string, needed bool) []*choice {
	boxes := slices.DeleteFunc(slices.Clone(f.columns), func(c *choice) bool { return c.Question == nil || !sameName(c.Question.Name, name) })
	if len(boxes) > 0 && f.find(name) == nil {
		return boxes
	}
	if c := f.named(name, purpose, needed); c != nil {
		return []*choice{c}
	}
	return nil
}

func (f *chosen) resembles(name string) bool { return match.Resembles(name, headersOf(f.columns)) }

// isFamiliar reports a name that the model or the site profile has heard of, so that one set of
// choices serves for training and for files with fewer columns.
func (f *chosen) isFamiliar(name string) bool {
	return f.model != nil && (f.modelHasHeardOf(name) || hasName(Settings{}.At(f.site).names(), name))
}

func (f *chosen) modelHasHeardOf(name string) bool {
	schema := f.model.SchemaAt(f.site)
	if followUp := schema.Target.FollowUp; followUp != nil && hasName([]string{followUp.Time, followUp.Start}, name) {
		return true
	}
	return sameName(name, schema.Target.Name) || f.wasHeldBack(name) ||
		slices.ContainsFunc(schema.Columns, func(c binned.Column) bool { return sameName(c.Name, name) })
}

func (f *chosen) applyRenames() {
	for _, header := range slices.Sorted(maps.Keys(f.settings.Rename)) {
		name := strings.TrimSpace(f.settings.Rename[header])
		if f.model != nil && !f.Has(header) && f.Has(name) && f.modelHasHeardOf(header) && !f.modelHasHeardOf(name) {
			// The pair was given the other way round, which can mean only one thing.
			header, name = name, header
		}
		if c := f.byHeader(header); c != nil && name != "" {
			c.name, c.renamed = name, true
		} else if c == nil && f.find(name) == nil {
			f.named(header, "rename", false)
		}
	}
	// A column that is given another's name replaces it.
	owners := map[string]*choice{}
	for _, renamed := range []bool{true, false} {
		for _, c := range f.columns {
			if owner := owners[table.HeaderKey(c.name)]; c.renamed == renamed && owner != nil {
				f.log.leaveOut(c, replacedBy(owner))
			} else if renamed && c.renamed {
				owners[table.HeaderKey(c.name)] = c
			}
		}
	}
}

// findBirthDate turns the first birth date into an age, unless the table has the patient's age already.
func (f *chosen) findBirthDate() {
	birth := slices.IndexFunc(f.columns, func(c *choice) bool { return c.verdict.Finding == privacy.BirthDate })
	// A model that took its age from a birth date beside another age goes on doing so.
	wanted := f.model != nil && slices.ContainsFunc(f.model.SchemaAt(f.site).Columns, func(c binned.Column) bool { return c.Name == ageName })
	if birth < 0 || slices.ContainsFunc(f.columns, func(c *choice) bool {
		isAge := sameName(c.name, ageName) && c.verdict.Finding != privacy.BirthDate
		return isAge || c.Description == ageName && (!wanted || !f.modelHasHeardOf(c.name)) ||
			c.verdict.OwnAge && c.Kind != table.Empty && !c.Hidden && !wanted && !hasName(f.settings.Exclude, c.Name)
	}) {
		return
	}
	c := f.columns[birth]
	if c.ageAt = f.ageReference(c); !c.renamed {
		c.name = ageName
	}
}
