package bridge

import (
	"context"
	"time"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/progress"
)

// Service is the native side, as a Handler sees it. Its methods are called concurrently, and only
// with names, ids, tables and profiles that have passed their checks. Clients see its errors.
type Service interface {
	// Authenticate is called again for every request, so that a revoked token stops at once.
	Authenticate(token string) (User, error)
	Bases() []string
	JudgeEndpoint() string
	// Record is told of every request as it ends, and of every attempt to sign in.
	Record(Activity)

	Models() ([]ModelSummary, error)
	Open(name string) (Model, error)
	Export(name string) (archive []byte, err error)
	Import(name string, archive []byte, replace bool) (*card.Model, error)
	Delete(name string) error

	// Train returns once the job is durable.
	Train(user User, order Order) (Job, error)
	Jobs() []Job
	// Watch calls changed with the job as it is and as it changes, and returns it when it has ended.
	Watch(ctx context.Context, id string, changed func(Job)) (Job, error)
	Cancel(ctx context.Context, id string) (Job, error)

	Studies() Studies
}

// Model is a model that a Service has lent out. It stays the same until it is released, even if
// its name is deleted or trained again.
type Model interface {
	Card() *card.Model
	AdaptWith(ctx context.Context, table *binned.Table, options card.AdaptOptions, report progress.Func) (*card.Site, error)
	// Predict returns a result for each row, in order. The caller fills in Result.Row. Calls with
	// the same profile get the same pointer, as a rule, and must not change it.
	Predict(ctx context.Context, rows [][]binned.Cell, site *card.Site, options card.PredictOptions) ([]Result, error)
	Release()
}

// Activity is a finished request. Its only text from a client is valid names and a job id.
type Activity struct {
	User, Address string
	// Request is the request's type, or "unknown".
	Request           string
	Model, Study, Job string
	// Centre is set where a request names another token's contribution.
	Centre   string
	Rows     int
	Duration time.Duration
	// Code is empty on success.
	Code Code
	// Cause is the error behind Code. Its text may quote a client's columns or classes.
	Cause error
}

// Writes says whether the request is of a type that changes models, studies or jobs.
func (a Activity) Writes() bool {
	return operations[a.Request].writes
}
