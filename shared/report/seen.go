package report

import (
	"fmt"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/prepare"
)

// labelledRows returns the table's rows that have an outcome, in the order of the file.
func labelledRows(result *prepare.Result) []int {
	if len(result.Labels) == 0 {
		return nil
	}
	return slices.DeleteFunc(result.InputOrder(), func(row int) bool { return result.Labels[row] == binned.Unlabelled })
}

// findRows returns the rows that have the digest, if they are all the file's labelled rows, or its
// first or last ones, as when an export has grown since. A part of them takes a Key.
func findRows(result *prepare.Result, count int, digest string) []int {
	rows := labelledRows(result)
	if count <= 0 || count > len(rows) {
		return nil
	}
	labelled := *result.Table
	labelled.Labels = result.Labels
	for _, candidates := range [][]int{rows[:count], rows[len(rows)-count:]} {
		if labelled.Select(candidates).Digest() == digest {
			return candidates
		}
	}
	return nil
}

// fittedRows is findRows, and else asks the key if this device has it.
func (in *Input) fittedRows(count int, digest string) (rows []int, keyed bool) {
	var key Key
	if in.Keys != nil {
		key = in.Keys(digest)
	}
	if rows = findRows(in.Result, count, digest); rows == nil {
		rows = key.Find(in.Result)
	}
	return rows, key != nil
}

// Learnt returns the labelled rows that a model seems to have been trained on. The keys may be nil.
func Learnt(model *card.Model, result *prepare.Result, keys Keys) []int {
	rows, _ := (&Input{Model: model, Result: result, Keys: keys}).trainedRows()
	return rows
}

// trainedRows is fittedRows for the training table, and for each centre's on the columns that it had.
func (in *Input) trainedRows() (rows []int, keyed bool) {
	training := &in.Model.Training
	rows, keyed = in.fittedRows(training.Rows, training.Digest)
	for _, centre := range training.Centres {
		own, narrow := *in, *in.Result
		own.Result, narrow.Table = &narrow, centre.Own(narrow.Table)
		found, hasKey := own.fittedRows(centre.Rows, centre.Digest)
		rows, keyed = append(rows, found...), keyed || hasKey
	}
	return rows, keyed
}

// IsProfiled reports whether the site profile was fitted to the outcomes of exactly the table's
// labelled rows. The site may be nil.
func IsProfiled(result *prepare.Result, site *card.Site) bool {
	return site != nil && site.Outcomes != nil && site.Outcomes.Rows == len(labelledRows(result)) &&
		findRows(result, site.Outcomes.Rows, site.Outcomes.Digest) != nil
}

// chooseRows leaves out the rows that the model or the profile was fitted to. If no others remain
// it keeps them, and the report is no validation.
func (r *Report) chooseRows() {
	in := &r.input
	r.scored = labelledRows(in.Result)
	r.Flow = Flow{File: len(in.Result.Table.Rows), NoOutcome: len(in.Result.Table.Rows) - len(r.scored)}
	training := in.Model.Training
	heldOut := fmt.Sprintf("On the %d rows held out in training: %s.", training.HeldOut.Rows, HeldOutSummary(training.HeldOut))
	switch trained, keyed := in.trainedRows(); {
	case !r.leaveOut(trained, "the model was trained on"):
		r.caution("These rows come from the training file: the model was fitted to them. The figures are no validation, and "+
			"will look better than they are on new patients. %s", heldOut)
	case trained == nil && !keyed && !in.hasNewColumns():
		r.caution("No new column is in use, so these rows could come from the training file. Away from the machine that "+
			"trained the model, only that whole file is recognised, not a part of it. If any of these patients were in it, the figures look better than they are. %s", heldOut)
	}
	if !in.CrossFitted && in.Site != nil && in.Site.Outcomes != nil {
		r.leaveOutProfiled()
	}
	// The table's own order makes the resamples independent of how the file was sorted.
	slices.Sort(r.scored)
	r.Flow.Scored, r.Flow.Patients = len(r.scored), r.countPatients(r.scored)
	for _, row := range r.scored {
		if len(in.Predictions[row].Warnings) > 0 || in.Result.Warnings != nil && len(in.Result.Warnings[row]) > 0 {
			r.Flow.Warned++
		}
	}
}

func (r *Report) leaveOutProfiled() {
	in := &r.input
	switch profiled, _ := in.fittedRows(in.Site.Outcomes.Rows, in.Site.Outcomes.Digest); {
	case profiled == nil:
		r.caution("The site profile was fitted to the outcomes of %d rows. They were not recognised in this file, "+
			"but if some patients are in both, the figures look better than they are.", in.Site.Outcomes.Rows)
	case !r.leaveOut(profiled, "the site profile was fitted to"):
		r.caution("The site profile was fitted to the outcomes of these very rows, so the figures are no validation. " +
			"Validate on other patients, or cross-fit with lbc evaluate --use-outcomes.")
	}
}

// leaveOut drops the fitted rows and their patients' other rows. It reports whether any would remain.
func (r *Report) leaveOut(fitted []int, what string) bool {
	if len(fitted) == 0 {
		return true
	}
	patient := func(row int) int { return row }
	if patients := r.input.Result.Patients; patients != nil {
		patient = func(row int) int { return patients[row] }
	}
	seen := map[int]bool{}
	for _, row := range fitted {
		seen[patient(row)] = true
	}
	rest := slices.DeleteFunc(slices.Clone(r.scored), func(row int) bool { return seen[patient(row)] })
	if len(rest) == 0 {
		r.Unseen = false
		return false
	}
	dropped := len(r.scored) - len(rest)
	r.caution("%d rows belong to patients that %s. They are left out, and the other %d are scored.", dropped, what, len(rest))
	r.scored, r.Flow.Fitted = rest, r.Flow.Fitted+dropped
	return true
}
