// Package session holds one file between the calls of a host, and passes each call on to shared/.
package session

import (
	"errors"
	"slices"
	"sync"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/prompt"
	"lbc/wasm/internal/wire"
)

var errOutOfOrder = errors.New("an earlier step is not finished: go back to it")

// Session is a file on its way from bytes to predictions. Each field is made from those before it.
// Each method is the export of that name: it takes a request, then any files.
type Session struct {
	purpose wire.Purpose
	source  *prepare.Source
	draft   *prepare.Draft
	// layout is how the model being trained will word its prompts, once the whole table has settled it.
	layout func() prompt.Layout
	// result was prepared with settings, and predictions were made with the profile predictedAt.
	settings    prepare.Settings
	result      *prepare.Result
	predictions []card.Prediction
	predictedAt *card.Site
	// relay is the workflow that waits for a server's answer.
	relay *relay
}

// Close forgets the file, and all that was made of it.
func (s *Session) Close(struct{}) error {
	s.abandon()
	*s = Session{purpose: s.purpose}
	return nil
}

// Read replaces the session's file. An empty dictionary is none.
func (s *Session) Read(choices wire.Choices, data, dictionary []byte, joined ...[]byte) (err error) {
	_ = s.Close(struct{}{})
	s.source, err = prepare.Open(data, dictionary, choices.Settings.At(s.purpose.Site), joined...)
	return err
}

// Purpose names the model and site profile that later calls work for.
func (s *Session) Purpose(purpose wire.Purpose) error {
	if purpose.Model != nil {
		if err := purpose.Model.Check(); err != nil {
			return err
		}
		if purpose.Site != nil {
			if err := purpose.Site.Check(purpose.Model); err != nil {
				return err
			}
		}
	}
	s.purpose = purpose
	return nil
}

// Screen decides each column's role and levels. It is cheap enough to follow every keystroke.
func (s *Session) Screen(choices wire.Choices) (_ *prepare.Draft, err error) {
	if s.source == nil {
		return nil, errOutOfOrder
	}
	switch {
	case s.purpose.Model == nil:
		s.draft, err = s.source.DraftTraining(s.settingsOf(choices))
	case s.purpose.Learning:
		s.draft, err = s.source.DraftForLearning(s.purpose.Model, s.settingsOf(choices))
	default:
		s.draft, err = s.source.DraftForModel(s.purpose.Model, s.purpose.Site, s.settingsOf(choices))
	}
	s.layout = nil
	return s.draft, err
}

// Prepare makes the prepared table. Without a model or an outcome, it has no labels.
func (s *Session) Prepare(choices wire.Choices) (*Summary, error) {
	s.abandon()
	s.result, s.predictions = nil, nil
	draft, err := s.Screen(choices)
	switch {
	case err != nil:
	case choices.Carried && s.purpose.Model != nil && choices.Settings.ID == "" && draft.Review.PatientKey != "":
		// The key that was found is shown beside each prediction, as one that was named is.
		choices.Settings.ID = draft.Review.PatientKey
		return s.Prepare(choices)
	case s.purpose.Model == nil && draft.Review.Target.Name != "":
		s.result, err = s.source.ForTraining(s.settingsOf(choices))
	default:
		s.result = draft.Finish()
	}
	if err != nil {
		return nil, err
	}
	table := s.result.Table
	s.layout = sync.OnceValue(func() prompt.Layout { return card.Method(table.Method).Layout(table) })
	s.settings = s.settingsOf(choices)
	return summarise(s.result), nil
}

// Span is at most Count rows of the prepared table, counted from 0. The zero Span is all of them.
type Span struct {
	From  uint `json:"from"`
	Count uint `json:"count"`
	// Asked takes them from the table that a workflow asks about.
	Asked bool `json:"asked"`
}

func (s Span) within(table *binned.Table) (from, to int) {
	rows := uint(len(table.Rows))
	return int(min(s.From, rows)), int(min(s.From+s.Count, rows))
}

// Table returns the prepared table as a file: all that may leave the device.
func (s *Session) Table(span Span) ([]byte, error) {
	if s.result == nil || span.Asked && s.relay == nil {
		return nil, errOutOfOrder
	}
	table := s.result.Table
	if span.Asked {
		table = s.relay.table
	}
	if span.Count == 0 {
		return table.Encode()
	}
	var rows []int
	for row, to := span.within(table); row < to; row++ {
		rows = append(rows, row)
	}
	return table.Select(rows).Encode()
}

// Kept returns what stays on the device: the result without its table.
func (s *Session) Kept(struct{}) (*prepare.Result, error) {
	if s.result == nil {
		return nil, errOutOfOrder
	}
	kept := *s.result
	kept.Table = nil
	return &kept, nil
}

// settingsOf returns the settings that apply to the open file.
func (s *Session) settingsOf(choices wire.Choices) prepare.Settings {
	settings := choices.Settings
	settings.SendOutcomes = choices.SendOutcomes
	for _, kept := range s.purpose.Keepsakes {
		settings = settings.With(prepare.Settings{HeldBack: kept.HeldBack})
	}
	if choices.Carried {
		// An exclusion is never dropped, since the column may be there under another spelling.
		needless := slices.DeleteFunc(append([]string{settings.Target, settings.ID}, settings.Keep...), s.source.Has)
		settings = settings.With(prepare.Settings{Forget: needless})
	}
	return settings
}
