package session

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/progress"
	"lbc/shared/workflow"
)

// Turn is where a workflow stands: it has something to ask of a server, or else it has ended.
type Turn struct {
	Ask     *Ask       `json:"ask,omitempty"`
	Site    *card.Site `json:"site,omitempty"`
	Report  *Report    `json:"report,omitempty"`
	Notices []string   `json:"notices,omitempty"`
}

// Ask is a request about a table, which the host fetches with Table. It is for a site profile if
// Adapt is set, and otherwise for predictions.
type Ask struct {
	Size
	Adapt *card.AdaptOptions `json:"adapt,omitempty"`
	Site  *card.Site         `json:"site,omitempty"`
}

// Reply ends an Ask. Predictions come before it, through Gather or ScoreAsked.
type Reply struct {
	Site *card.Site `json:"site,omitempty"`
}

// Arrival is the prediction for a row of the table that is asked about.
type Arrival struct {
	Row        uint            `json:"row"`
	Prediction card.Prediction `json:"prediction"`
}

var errMisfit = errors.New("the server's answer does not fit the table: send it again")

// relay is a workflow.Model for a module that has no network. Each call suspends the workflow
// until the host has asked the server and called Answer.
type relay struct {
	session *Session
	yield   func(*Ask) bool
	next    func() (*Ask, bool)
	stop    func()
	// table and site are what the waiting call is about. It gets reply and predictions.
	table       *binned.Table
	site        *card.Site
	reply       Reply
	predictions []card.Prediction
	last        Turn
	err         error
}

// start runs a workflow until its first request. It takes the place of one that the host gave up.
func (s *Session) start(run func(*workflow.Cohort) (Turn, error)) (Turn, error) {
	if s.result == nil || s.purpose.Model == nil {
		return Turn{}, errOutOfOrder
	}
	s.abandon()
	r := &relay{session: s}
	cohort := &workflow.Cohort{
		Model: r, Source: s.source, Settings: s.settings, Rows: s.result, Site: s.purpose.Site, Keys: s.purpose.KeyOf,
	}
	r.next, r.stop = iter.Pull(func(yield func(*Ask) bool) {
		r.yield = yield
		r.last, r.err = run(cohort)
	})
	s.relay = r
	return s.Answer(Reply{})
}

func (s *Session) abandon() {
	if s.relay != nil {
		s.relay.stop()
		s.relay = nil
	}
}

// Gather takes a server's predictions as they come, so that they are read while it works on the rest.
func (s *Session) Gather(arrivals []Arrival) error {
	if s.relay == nil {
		return errOutOfOrder
	}
	for _, arrival := range arrivals {
		if arrival.Row >= uint(len(s.relay.predictions)) {
			return errMisfit
		}
		s.relay.predictions[arrival.Row] = arrival.Prediction
	}
	return nil
}

// Answer resumes the waiting workflow with the server's reply.
func (s *Session) Answer(reply Reply) (Turn, error) {
	r := s.relay
	if r == nil {
		return Turn{}, errOutOfOrder
	}
	r.reply = reply
	if ask, waiting := r.next(); waiting {
		return Turn{Ask: ask}, nil
	}
	s.relay = nil
	return r.last, r.err
}

func (r *relay) Card() *card.Model {
	return r.session.purpose.Model
}

func (r *relay) ask(table *binned.Table, ask Ask) error {
	r.table, r.site, ask.Size = table, ask.Site, sizeOf(table)
	if !r.yield(&ask) {
		return context.Canceled
	}
	return nil
}

func (r *relay) AdaptWith(_ context.Context, table *binned.Table, options card.AdaptOptions, _ progress.Func) (*card.Site, error) {
	if err := r.ask(table, Ask{Adapt: &options}); err != nil {
		return nil, err
	}
	if r.reply.Site == nil {
		return nil, errMisfit
	}
	return r.reply.Site, r.reply.Site.Check(r.Card())
}

func (r *relay) Predict(_ context.Context, table *binned.Table, site *card.Site, _ card.PredictOptions, _ progress.Func) ([]card.Prediction, error) {
	// A validation starts from the predictions that the user has just been given.
	if s := r.session; s.predictions != nil && reflect.DeepEqual(site, s.predictedAt) && reflect.DeepEqual(table.Rows, s.result.Table.Rows) {
		return s.predictions, nil
	}
	r.predictions = make([]card.Prediction, len(table.Rows))
	if err := r.ask(table, Ask{Site: site}); err != nil {
		return nil, err
	}
	misfit := func(p card.Prediction) bool { return !p.Fits(table.Schema.Target) }
	if slices.ContainsFunc(r.predictions, misfit) {
		return nil, errMisfit
	}
	return r.predictions, nil
}
