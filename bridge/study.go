package bridge

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lbc/shared/binned"
	"lbc/shared/card"
)

// Study gathers several centres' prepared tables for one model. No request returns their rows.
type Study struct {
	Name string `json:"name"`
	// Opener is the name of the token that opened it.
	Opener  string    `json:"opener"`
	Created time.Time `json:"created"`
	// Schema is what each centre prepares its table against. Its levels were fixed on SchemaRows rows.
	Schema        binned.Schema  `json:"schema"`
	SchemaRows    int            `json:"schema_rows"`
	Contributions []Contribution `json:"contributions,omitempty"`
}

// Contribution describes a centre's table. A centre is a token's name.
type Contribution struct {
	Centre   string    `json:"centre"`
	Rows     int       `json:"rows"`
	Received time.Time `json:"received"`
}

// Card stands in for a model when a table is prepared for the study.
func (s *Study) Card() *card.Model {
	return card.Untrained(s.Schema, s.SchemaRows)
}

// CheckContribution refuses a table that cannot be trained on along with the study's others. It may
// bring new columns.
func (s *Study) CheckContribution(table *binned.Table) error {
	if err := table.Check(); err != nil {
		return err
	}
	if s.Card().CheckTable(table.KnownOnly(), nil) != nil {
		return Invalid.Errorf("the table was not prepared for the study %q as it now is: prepare it again for the study", s.Name)
	}
	if table.Settled() != table {
		return Invalid.Errorf("a contribution has one level in each cell: prepare it for the study, not for a model")
	}
	return table.KnownOnly().CheckTraining()
}

// Studies keeps a Service's studies. Each change is durable when it returns.
type Studies interface {
	// List returns the studies by name.
	List() ([]Study, error)
	Get(name string) (Study, error)
	// Open takes a study that is already open, with the same opener and schema, for a repeat.
	Open(study Study) (Study, error)
	// Contribute checks the table with Study.CheckContribution, and replaces the centre's earlier one.
	Contribute(study, centre string, table *binned.Table) (Study, error)
	// Withdraw and Close return when the rows are gone and no job is using them.
	Withdraw(ctx context.Context, study, centre string) (Study, error)
	Close(ctx context.Context, study string) error
}

func (s *session) listStudies(*call) (reply, error) {
	studies, err := s.service.Studies().List()
	return reply{Studies: slices.DeleteFunc(studies, func(study Study) bool { return !s.user.reachesStudy(study.Name) })}, err
}

func (s *session) describeStudy(c *call) (reply, error) {
	study, err := s.service.Studies().Get(c.Study)
	return reply{Study: &study}, err
}

func (s *session) openStudy(c *call) (reply, error) {
	if c.Schema == nil || c.Count < binned.MinTrainingRows || c.Schema.Known() < len(c.Schema.Columns) {
		return reply{}, Invalid.Errorf("a study needs the schema of a training table, and the count of its rows, which is at least %d",
			binned.MinTrainingRows)
	}
	if c.Schema.Centre() >= 0 {
		return reply{}, Invalid.Errorf("in a study each token is one centre: open it without a column of centres")
	}
	if err := c.Schema.Check(); err != nil {
		return reply{}, Invalid.Errorf("%v", err)
	}
	study, err := s.service.Studies().Open(Study{Name: c.Study, Opener: s.user.Name, Schema: *c.Schema, SchemaRows: c.Count})
	return reply{Study: &study}, err
}

func (s *session) contribute(c *call) (reply, error) {
	table, err := c.upload.wholeTable(c.Count, (*binned.Table).Check)
	if err != nil {
		return reply{}, err
	}
	if err := checkNewColumns(table.Schema.Columns[table.Schema.Known():]); err != nil {
		return reply{}, err
	}
	study, err := s.service.Studies().Contribute(c.Study, s.user.Name, table)
	return reply{Study: &study}, err
}

func (s *session) withdraw(c *call) (reply, error) {
	centre := cmp.Or(c.Centre, s.user.Name)
	if centre != s.user.Name {
		if _, err := s.ledStudy(c.Study); err != nil {
			return reply{}, err
		}
		if err := CheckName(centre); err != nil {
			return reply{}, err
		}
	}
	study, err := s.service.Studies().Withdraw(c.ctx, c.Study, centre)
	return reply{Study: &study}, err
}

func (s *session) trainStudy(c *call) (reply, error) {
	study, err := s.ledStudy(c.Study)
	if err != nil {
		return reply{}, err
	}
	if len(study.Contributions) == 0 {
		return reply{}, Invalid.Errorf("nobody has contributed to the study %q yet", study.Name)
	}
	return s.order(c, Order{Study: c.Study, Options: c.Options.For(&binned.Table{})})
}

func (s *session) closeStudy(c *call) (reply, error) {
	if _, err := s.ledStudy(c.Study); err != nil {
		return reply{}, err
	}
	return reply{}, s.service.Studies().Close(c.ctx, c.Study)
}

func (s *session) ledStudy(name string) (Study, error) {
	study, err := s.service.Studies().Get(name)
	if err == nil && !s.user.leads(study) {
		err = Forbidden.Errorf("the study %q was opened by %q, whose token it takes to train on it, close it or remove another's rows", name, study.Opener)
	}
	return study, err
}
