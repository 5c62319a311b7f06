package prepare

import (
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
)

// ForModel prepares every row for a trained model, with the settings laid over the site profile's
// decisions. With a nil site, new columns get their levels from this table if it has
// binned.MinSiteRows rows. If the user must decide something first, the error is a *Stop.
func (s *Source) ForModel(model *card.Model, site *card.Site, settings Settings) (*Result, error) {
	draft, err := s.DraftForModel(model, site, settings)
	if err != nil {
		return nil, err
	}
	return draft.Finish(), nil
}

// DraftForModel is the cheap part of ForModel.
func (s *Source) DraftForModel(model *card.Model, site *card.Site, settings Settings) (*Draft, error) {
	if err := model.Check(); err != nil {
		return nil, err
	}
	if site != nil {
		if err := site.Check(model); err != nil {
			return nil, err
		}
	}
	file, err := s.choose(settings, model, site)
	if err != nil {
		return nil, err
	}
	return screenForModel(file).draftForModel()
}

func (s *screened) draftForModel() (*Draft, error) {
	variables := s.frozenVariables()
	s.match(variables)
	s.placeAtCentres()
	s.screenNew()
	unmatched := s.undecided()

	frozen := levelAll(variables)
	for _, l := range frozen {
		if p, ok := l.in(s); ok {
			p.compare()
		}
	}
	s.dropLeaks(frozen)
	added := levelAll(s.newVariables())
	dropUninformative(added, false)
	s.dropLeaks(added)
	if used := s.log.withRole(unmatched, New); len(used) > 0 {
		s.log.note(newColumns(used))
	}

	absent := s.reportAbsent(frozen, unmatched)
	schema := binned.Schema{Question: s.question, Target: s.goal}
	return s.conclude(schema, slices.Concat(frozen, inPromptOrder(inUse(added), s.settings.FileOrder)), slices.Concat(frozen, added), absent)
}

// newVariables returns the remaining columns, unless using them would make a row's prediction depend
// on a handful of other rows, or depart from the site profile.
func (s *screened) newVariables() []variable {
	if s.table.Rows >= binned.MinSiteRows {
		s.screenItems()
	}
	rest := s.undecided()
	if len(rest) == 0 || s.site == nil && s.table.Rows >= binned.MinSiteRows {
		return s.claim(New)
	}
	// A profile lacks the conditions that were too rare in its cohort.
	named := slices.DeleteFunc(slices.Clone(rest), func(c *choice) bool { return c.Condition && s.site != nil })
	reason, report := newColumnsIgnored(named, s.site != nil)
	if len(named) > 0 {
		s.log.note(report)
	}
	for _, c := range rest {
		s.log.assign(c, Unused, reason)
	}
	return nil
}
