// Package report validates a model on a site's labelled rows, and writes the result as one HTML file.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/metrics"
	"lbc/shared/prepare"
)

// ErrNoOutcomes says that there is nothing to compare the predictions with.
var ErrNoOutcomes = errors.New("no row has an outcome to compare the predictions with")

// Input is a model's predictions for a table that was prepared for it.
type Input struct {
	Model *card.Model
	// Site is nil if no site profile was used.
	Site   *card.Site
	Result *prepare.Result
	// Predictions follow the rows of Result.Table, as does Known.
	Predictions []card.Prediction
	// Known are the predictions from the known columns alone. If it is nil, the predictions' own
	// baselines are used where they have them.
	Known []card.Prediction
	// CrossFitted says that each row was predicted with a site profile that lacked its fold's outcomes.
	CrossFitted bool
	// Threshold is the probability from which a row of two classes is called positive. Zero means a half.
	Threshold float64
	// By names the column whose levels are compared, if any. It is a column of Groups, a table with
	// the rows of Result.Table, or of that table itself if Groups is nil.
	By     string
	Groups *binned.Table
	// Score, unless nil, is one to set the model against.
	Score *Score
	// Keys may be nil. Synthetic says that the rows are the synthetic example's.
	Keys      Keys
	Synthetic bool
}

// Report is a validation. In its JSON, a metric that is not defined is null.
type Report struct {
	// AUC, Accuracy, F1 and Brier repeat the model's main values.
	AUC      *float64 `json:"auc"`
	Accuracy *float64 `json:"accuracy"`
	F1       *float64 `json:"f1"`
	Brier    *float64 `json:"brier"`
	// Concordance is Harrell's. Like Timed, it is only for a target with follow-up.
	Concordance *float64 `json:"concordance,omitempty"`
	Timed       *Timed   `json:"follow_up,omitempty"`
	// Validated says that the figures show the model to hold at this site. Verdict says so, or why not.
	Validated bool   `json:"validated"`
	Verdict   string `json:"verdict"`
	// Unseen is false if the scored rows' outcomes are known to have gone into the model or the
	// site profile, so that the metrics are no validation. True proves nothing: see findRows.
	Unseen      bool     `json:"unseen"`
	CrossFitted bool     `json:"cross_fitted"`
	Cautions    []string `json:"cautions"`
	// Leaks names the new columns that give the outcome away.
	Leaks []string `json:"leaks,omitempty"`

	Target    binned.Target `json:"target"`
	Threshold float64       `json:"threshold,omitempty"`
	Flow      Flow          `json:"rows"`
	Resamples int           `json:"resamples"`
	metrics.Comparison
	// Confusion counts rows by outcome, then by predicted class. A last column has the unanswered rows.
	Confusion [][]float64 `json:"confusion"`
	By        string      `json:"by,omitempty"`
	Subgroups []Subgroup  `json:"subgroups,omitempty"`
	Compared  *Compared   `json:"compared,omitempty"`
	// Assumptions has one entry per new column.
	Assumptions []Assumption `json:"assumptions,omitempty"`
	ModelHash   string       `json:"model_hash"`
	SiteHash    string       `json:"site_hash,omitempty"`

	input    Input
	leakUsed bool
	// scored are the rows of the table that the metrics are about.
	scored []int
	model  metrics.Sample
	known  *metrics.Sample
	// seen is the follow-up of all the table's rows.
	seen metrics.FollowUp
}

// Flow follows the file's rows to those that are scored.
type Flow struct {
	File      int `json:"file"`
	NoOutcome int `json:"no_outcome"`
	// Fitted counts rows that are left out because their outcomes went into the model or the profile.
	Fitted   int `json:"fitted"`
	Scored   int `json:"scored"`
	Patients int `json:"patients"`
	// Warned counts the scored rows that have a warning.
	Warned int `json:"warned"`
}

// New measures the predictions.
func New(input Input) (*Report, error) {
	if err := input.Check(); err != nil {
		return nil, err
	}
	if err := input.checkPredictions(); err != nil {
		return nil, err
	}
	r := &Report{
		Unseen: true, CrossFitted: input.CrossFitted, Cautions: []string{}, Target: input.Model.Schema.Target,
		ModelHash: input.Model.Hash, input: input,
	}
	if r.Target.Event() >= 0 {
		r.Threshold = cmp.Or(input.Threshold, 0.5)
	}
	if input.Site != nil {
		r.SiteHash = input.Site.Hash()
	}
	r.chooseRows()
	if err := r.followRows(); err != nil {
		return nil, err
	}
	r.model = r.sample(input.Predictions, r.scored)
	if known := input.knownOnly(); known != nil {
		r.known = new(r.sample(known, r.scored))
	}
	if r.Confusion = r.model.Confusion(); r.Flow.Patients >= binned.MinPatients {
		r.Resamples = r.model.Resamples()
	}
	r.measure()
	r.AUC, r.Accuracy, r.F1, r.Brier = r.Model.AUC.Value, r.Model.Accuracy.Value, r.Model.F1.Value, r.Model.Brier.Value
	r.cautionOfRanking()
	r.nameLeaks()
	r.cautionOfLostOutcomes()
	r.cautionOfSize()
	r.cautionOfMethod()
	r.cautionOfModel()
	r.judge()
	r.measureOverTime()
	r.compareSubgroups()
	r.checkAssumptions()
	return r, r.compareScore()
}

// Check reports what is wrong with an input before its predictions are made.
func (in *Input) Check() error {
	target := in.Model.Schema.Target
	switch {
	case len(labelledRows(in.Result)) == 0:
		return ErrNoOutcomes
	case !(in.Threshold >= 0 && in.Threshold < 1):
		return fmt.Errorf("the threshold is %g: give a probability above 0 and below 1, such as 0.2 for 20%%", in.Threshold)
	case in.Threshold > 0 && target.Event() < 0:
		return fmt.Errorf("a threshold needs two classes, and %q has %d: give none", target.Name, len(target.Classes))
	}
	_, _, err := in.subgroupColumn()
	return cmp.Or(err, in.checkScore(), in.checkFollowUp())
}

func (in *Input) checkPredictions() error {
	rows, classes := len(in.Result.Table.Rows), len(in.Model.Schema.Target.Classes)
	unfit := func(prediction card.Prediction) bool {
		return len(prediction.Probabilities) != classes ||
			slices.ContainsFunc(prediction.Probabilities, func(p float64) bool { return !(p >= 0 && p <= 1) })
	}
	known := in.knownOnly()
	if len(in.Predictions) != rows || slices.ContainsFunc(in.Predictions, unfit) ||
		known != nil && (len(known) != rows || slices.ContainsFunc(known, unfit)) {
		return fmt.Errorf("the predictions do not fit the table's %d rows and %d classes: predict again", rows, classes)
	}
	return nil
}

func (in *Input) hasNewColumns() bool {
	schema := &in.Result.Table.Schema
	return schema.Known() < len(schema.Columns)
}

// knownOnly returns nil if there is no baseline, or no new column to tell it from the model.
func (in *Input) knownOnly() []card.Prediction {
	if !in.hasNewColumns() {
		return nil
	}
	if in.Known != nil || len(in.Predictions) == 0 || in.Predictions[0].Baseline == nil {
		return in.Known
	}
	known := make([]card.Prediction, len(in.Predictions))
	for row := range known {
		known[row].Probabilities = in.Predictions[row].Baseline
	}
	return known
}

func (r *Report) sample(predictions []card.Prediction, rows []int) metrics.Sample {
	if r.Timed != nil {
		return r.timedSample(r.Timed.Horizon, predictions, rows)
	}
	sample := metrics.Sample{Event: r.Target.Event()}
	for _, row := range rows {
		prediction := &predictions[row]
		class := prediction.Class()
		if r.Threshold > 0 && class >= 0 {
			if class = sample.Event; prediction.Probabilities[class] < r.Threshold {
				class = 1 - class
			}
		}
		sample.Labels = append(sample.Labels, r.input.Result.Labels[row])
		sample.Probabilities = append(sample.Probabilities, prediction.Probabilities)
		sample.Predicted = append(sample.Predicted, class)
	}
	return sample
}

// patients is nil if everybody has one row.
func (r *Report) patients(rows []int) []int {
	all := r.input.Result.Patients
	if all == nil {
		return nil
	}
	patients := make([]int, len(rows))
	for i, row := range rows {
		patients[i] = all[row]
	}
	return patients
}

func (r *Report) countPatients(rows []int) int {
	if patients := r.patients(rows); patients != nil {
		slices.Sort(patients)
		return len(slices.Compact(patients))
	}
	return len(rows)
}
