package prepare

import (
	"slices"

	"lbc/shared/binned"
)

// ForTraining prepares the rows that have an outcome. If the user must decide something first,
// the error is a *Stop.
func (s *Source) ForTraining(settings Settings) (*Result, error) {
	draft, err := s.DraftTraining(settings)
	if err != nil {
		return nil, err
	}
	if len(draft.Pending) > 0 {
		return nil, &Stop{Problems: draft.Pending, Review: draft.Review}
	}
	return assemble([]*Draft{draft})
}

// DraftTraining is the cheap part of ForTraining. It needs no target or positive class yet, and
// takes a table that is too small to train on.
func (s *Source) DraftTraining(settings Settings) (*Draft, error) {
	file, err := s.choose(settings, nil, nil)
	if err != nil {
		return nil, err
	}
	drafts, err := draftTraining(file)
	if err != nil {
		return nil, err
	}
	return drafts[0], nil
}

// draftTraining returns a draft of each file, all with one schema. The first file names the outcome,
// and the first to have a column names that.
func draftTraining(files ...*chosen) ([]*Draft, error) {
	sources := []*screened{screenForTraining(files[0], nil)}
	lead := sources[0]
	for _, file := range files[1:] {
		sources = append(sources, screenForTraining(file, lead))
	}

	rows, patients := 0, 0
	for _, s := range sources {
		rows, patients = rows+len(s.rows), patients+s.patientCount()
	}

	for _, s := range sources {
		// A table that is too small to be sent can still be looked at.
		if patients >= binned.MinTrainingRows {
			s.screenItems()
		}
	}

	columns := levelAll(matchFiles(sources))
	if patients < binned.MinTrainingRows {
		lead.pending = slices.Insert(lead.pending, 0, tooFew(rows, patients, lead.identity))
	}
	dropUninformative(columns, patients < binned.MinTrainingRows)
	vetCentres(sources, columns)
	checkPatientsApart(sources, columns)
	for _, s := range sources {
		s.dropLeaks(columns)
		s.anonymise(columns)
	}

	cutFollowUp(sources)

	used := inPromptOrder(inUse(columns), lead.settings.FileOrder)
	if len(used) == 0 && len(lead.log.problems) == 0 {
		lead.log.problems = append(lead.pending, nothingLeft(lead))
	}
	schema := binned.Schema{Question: lead.question, Recipe: lead.recipe, Target: lead.standInGoal()}
	drafts := make([]*Draft, len(sources))
	for i, s := range sources {
		var err error
		if drafts[i], err = s.conclude(schema, used, columns, nil); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}
