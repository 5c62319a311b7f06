// Package bridge is the websocket protocol between a user's device and an lbc server: its messages,
// the server's Handler and the Go Client. docs/protocol.md specifies it.
package bridge

import (
	"encoding/json"
	"time"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/progress"
)

// version is the protocol's version.
const version = 1

// The types of request.
const (
	helloRequest    = "hello"
	modelsRequest   = "models"
	describeRequest = "describe"
	predictRequest  = "predict"
	uploadRequest   = "upload"
	adaptRequest    = "adapt"
	stopRequest     = "stop"
	trainRequest    = "train"
	jobsRequest     = "jobs"
	watchRequest    = "watch"
	cancelRequest   = "cancel"
	exportRequest   = "export"
	importRequest   = "import"
	deleteRequest   = "delete"
	tallyRequest    = "tally"

	studiesRequest    = "studies"
	studyRequest      = "study"
	openStudyRequest  = "open_study"
	contributeRequest = "contribute"
	withdrawRequest   = "withdraw"
	trainStudyRequest = "train_study"
	closeStudyRequest = "close_study"
)

// The types of reply. The first two are final.
const (
	doneReply     = "done"
	errorReply    = "error"
	resultsReply  = "results"
	progressReply = "progress"
	jobReply      = "job"
	dataReply     = "data"
	aliveReply    = "alive"
)

// request has the fields of every type of request.
type request struct {
	ID      int64  `json:"id"`
	Type    string `json:"type"`
	Version int    `json:"version,omitempty"`
	Token   string `json:"token,omitempty"`

	Model string `json:"model,omitempty"`
	Hash  string `json:"hash,omitempty"`
	// Site stays text until its model is known. SiteFrom stands for that of an earlier request.
	Site     json.RawMessage `json:"site,omitempty"`
	SiteFrom int64           `json:"site_from,omitempty"`
	Rows     []row           `json:"rows,omitempty"`
	card.PredictOptions
	// profile is the site profile, whichever of the two fields carries it.
	profile *siteText

	Offset int    `json:"offset,omitempty"`
	Table  *chunk `json:"table,omitempty"`
	Data   []byte `json:"data,omitempty"`
	Count  int    `json:"count,omitempty"`

	Job     string            `json:"job,omitempty"`
	Options card.TrainOptions `json:"options,omitzero"`
	Adapt   card.AdaptOptions `json:"adapt,omitzero"`
	Replace bool              `json:"replace,omitempty"`
	Request int64             `json:"request,omitempty"`

	Study  string         `json:"study,omitempty"`
	Centre string         `json:"centre,omitempty"`
	Schema *binned.Schema `json:"schema,omitempty"`
}

// chunk is a stretch of a prepared table. Only the first has a format, a schema and a method.
type chunk struct {
	Format    int          `json:"format,omitempty"`
	Schema    *namedSchema `json:"schema,omitempty"`
	Method    card.Method  `json:"method,omitempty"`
	Rows      []row        `json:"rows"`
	Labels    perRow       `json:"labels,omitempty"`
	Intervals perRow       `json:"intervals,omitempty"`
	Folds     perRow       `json:"folds,omitempty"`
	Visits    perRow       `json:"visits,omitempty"`
}

// namedSchema is a schema that may name a method, as one of format 1 does.
type namedSchema struct {
	binned.Schema
	Method card.Method `json:"method,omitempty"`
}

// reply has the fields of every type of reply.
type reply struct {
	ID       int64          `json:"id"`
	Type     string         `json:"type"`
	Error    *Error         `json:"error,omitempty"`
	Server   *Server        `json:"server,omitempty"`
	Models   []ModelSummary `json:"models,omitempty"`
	Card     *card.Model    `json:"card,omitempty"`
	Site     *card.Site     `json:"site,omitempty"`
	Job      *Job           `json:"job,omitempty"`
	Jobs     []Job          `json:"jobs,omitempty"`
	Progress progress.Event `json:"progress,omitzero"`
	Results  []Result       `json:"results,omitempty"`
	Data     []byte         `json:"data,omitempty"`
	Study    *Study         `json:"study,omitempty"`
	Studies  []Study        `json:"studies,omitempty"`
	Count    int            `json:"count,omitempty"`
	Tally    *tally         `json:"tally,omitempty"`
}

// tally lets a client notice that a proxy has swallowed a message, in either direction.
type tally struct {
	// Lost says that fewer messages arrived than the client counted.
	Lost bool `json:"lost"`
	// Sent is how many messages, at least, the server wrote before this one.
	Sent int64 `json:"sent"`
}

// Server is what a server says of itself to a client that has signed in.
type Server struct {
	Version int `json:"version"`
	User
	// Bases are the language models that clients may name. The first is the default.
	Bases []string `json:"bases"`
	// JudgeEndpoint names the model and host that the server asks about columns, if it asks one.
	JudgeEndpoint string `json:"judge_endpoint,omitempty"`
	Limits        Limits `json:"limits"`
}

// ModelRef names a model on a server. With a Hash, it refuses another model of that name.
type ModelRef struct {
	Name string `json:"name"`
	Hash string `json:"hash,omitempty"`
}

// ModelSummary is a line of a server's list of models.
type ModelSummary struct {
	ModelRef
	Method   card.Method `json:"method,omitempty"`
	Question string      `json:"question,omitempty"`
	Target   string      `json:"target,omitempty"`
	Base     string      `json:"base,omitempty"`
	Columns  int         `json:"columns,omitempty"`
	Rows     int         `json:"rows,omitempty"`
	AUC      *float64    `json:"auc,omitempty"`
	Saved    time.Time   `json:"saved,omitzero"`
	// Unfit says why the model should not be offered, if it did no better than chance.
	Unfit string `json:"unfit,omitempty"`
	// Problem says why the model cannot be read. Only Name is then set.
	Problem string `json:"problem,omitempty"`
}

// Result is a row's prediction, or why it has none.
type Result struct {
	Row        int              `json:"row"`
	Prediction *card.Prediction `json:"prediction,omitempty"`
	Error      *Error           `json:"error,omitempty"`
}

// Order asks for a model to be trained.
type Order struct {
	// Job is the id that the job will have. An order with a known id is a repeat.
	Job     string
	Model   string
	Table   *binned.Table
	Options card.TrainOptions
	// Replace allows the new model to take the place of one with its name.
	Replace bool
	// Study, if set, names the study whose contributions are trained on. There is then no Table.
	Study string
}

// Job is the state of a training job.
type Job struct {
	ID      string    `json:"id"`
	Model   string    `json:"model"`
	User    string    `json:"user"`
	Study   string    `json:"study,omitempty"`
	Created time.Time `json:"created"`
	State   JobState  `json:"state"`
	// Ahead is how many jobs come before a queued one.
	Ahead       int            `json:"ahead,omitempty"`
	Progress    progress.Event `json:"progress,omitzero"`
	SecondsLeft float64        `json:"seconds_left,omitempty"`
	Losses      []Loss         `json:"losses,omitempty"`
	// Hash is the trained model's.
	Hash string `json:"hash,omitempty"`
	// Error says why the job failed or the server cancelled it, or why a queued job cannot go on for now.
	Error string `json:"error,omitempty"`
}

// Loss is a point of the loss curve.
type Loss struct {
	Step int64   `json:"step"`
	Loss float64 `json:"loss"`
}

// JobState is where a job stands.
type JobState string

// The states of a job.
const (
	JobQueued    JobState = "queued"
	JobRunning   JobState = "running"
	JobDone      JobState = "done"
	JobFailed    JobState = "failed"
	JobCancelled JobState = "cancelled"
)

// Ended says whether the state is final.
func (s JobState) Ended() bool {
	return s != JobQueued && s != JobRunning
}
