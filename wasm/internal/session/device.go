package session

import (
	"io/fs"

	"lbc/shared/archive"
	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/report"
	"lbc/shared/score"
	"lbc/shared/table"
)

// Unpack opens a model's zip archive, to predict with on this device.
func (s *Session) Unpack(_ struct{}, zipped []byte) (*card.Model, error) {
	files, err := archive.Unpack(zipped, table.MaxBytes)
	if err != nil {
		return nil, err
	}
	model, _, err := card.ReadModel(func(name string) ([]byte, error) {
		if files[name] == nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		return files[name], nil
	})
	if err == nil {
		_, err = score.OnDevice(model)
	}
	if err != nil {
		return nil, err
	}
	return model, s.Offer(*model)
}

// Scoring is prepared rows to predict with the session's model, as a server would.
type Scoring struct {
	Rows    [][]binned.Cell `json:"rows"`
	Site    *card.Site      `json:"site,omitempty"`
	Explain bool            `json:"explain,omitempty"`
}

// Score predicts on this device.
func (s *Session) Score(request Scoring) ([]card.Prediction, error) {
	model := s.purpose.Model
	if model == nil {
		return nil, errOutOfOrder
	}
	rows := &binned.Table{Format: binned.Format, Schema: model.SchemaAt(request.Site), Rows: request.Rows}
	return score.Predict(model, rows, request.Site, card.PredictOptions{Explain: request.Explain})
}

// ScoreAsked predicts a span of the rows that a workflow asks about, and gathers them for it.
func (s *Session) ScoreAsked(span Span) ([]card.Prediction, error) {
	r := s.relay
	if r == nil || len(r.predictions) != len(r.table.Rows) {
		return nil, errOutOfOrder
	}
	from, to := span.within(r.table)
	predictions, err := s.Score(Scoring{Rows: r.table.Rows[from:to], Site: r.site})
	copy(r.predictions[from:], predictions)
	return predictions, err
}

// Described is a model to report on, and any site profile of it.
type Described struct {
	Model card.Model `json:"model"`
	Site  *card.Site `json:"site,omitempty"`
}

// Describe returns the model's report.
func (*Session) Describe(request Described) (string, error) {
	err := request.Model.Check()
	if err == nil && request.Site != nil {
		err = request.Site.Check(&request.Model)
	}
	if err != nil {
		return "", err
	}
	description, err := report.Describe(&request.Model, request.Site)
	if err != nil {
		return "", err
	}
	return description.HTML()
}
