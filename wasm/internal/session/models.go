package session

import (
	"errors"
	"slices"

	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/report"
	"lbc/wasm/internal/wire"
)

// Appraisal is what should be said of a model beside its figures.
type Appraisal struct {
	Cautions []string      `json:"cautions,omitempty"`
	Unfit    bool          `json:"unfit,omitempty"`
	Centres  *CentresShown `json:"centres,omitempty"`
}

// Appraise looks at a model that has just been trained.
func (*Session) Appraise(model card.Model) (Appraisal, error) {
	if err := model.Check(); err != nil {
		return Appraisal{}, err
	}
	appraisal := Appraisal{model.Cautions(), model.Unfit() != "", showCentres(&model)}
	if size := model.SampleSize(); size != nil && size.Patients < size.Needed() {
		appraisal.Cautions = append(appraisal.Cautions, size.String())
	}
	return appraisal, nil
}

// Offer refuses a model that cannot be used.
func (*Session) Offer(model card.Model) error {
	if err := model.Check(); err != nil || model.Unfit() == "" {
		return err
	}
	return errors.New(model.Unfit())
}

// Keepsake returns what the device should keep of a table that it sends for training.
func (s *Session) Keepsake(struct{}) (*wire.Keepsake, error) {
	if s.result == nil {
		return nil, errOutOfOrder
	}
	if s.purpose.Learning {
		// The study's models will know this hospital by the same digest.
		centre := card.NewCentre("", s.result.Table)
		return &wire.Keepsake{
			Digest: centre.Digest, Key: report.CentreKey(centre, s.result), HeldBack: slices.Concat(s.result.HeldBack, s.settings.HeldBack),
		}, nil
	}
	return &wire.Keepsake{Digest: s.result.Table.Digest(), Key: report.NewKey(s.result), HeldBack: s.result.HeldBack}, nil
}

// Form returns the fields for one typed patient.
func (s *Session) Form(choices wire.Choices) ([]prepare.Field, error) {
	if s.purpose.Model == nil {
		return nil, errOutOfOrder
	}
	return prepare.Form(s.purpose.Model, s.siteWith(choices), prepare.Settings{}), nil
}

// Typed is one patient, as a field's name to its text.
type Typed struct {
	wire.Choices
	Cells map[string]string `json:"cells"`
}

// Patient prepares a typed patient as the saved profile would. The file is left as it is.
func (s *Session) Patient(typed Typed) (*prepare.Result, error) {
	if s.purpose.Model == nil {
		return nil, errOutOfOrder
	}
	site := s.siteWith(typed.Choices)
	source, err := prepare.OpenRow(typed.Cells, prepare.Settings{}.At(site))
	if err != nil {
		return nil, err
	}
	return source.ForModel(s.purpose.Model, site, prepare.Settings{})
}
