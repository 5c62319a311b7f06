// Package auto is the default method. A stack of estimators scores the known columns, and package
// knowledge gives a site's new columns their effects.
package auto

import (
	"context"
	"encoding/json"
	"slices"

	"lbc/native/internal/learn/judge"
	"lbc/native/internal/learn/method"
	"lbc/native/internal/learn/stack"
	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/prompt"
)

// Method trains and opens auto models.
type Method struct {
	// Threads, unless zero, limits the cores used. Results do not depend on it.
	Threads int
	// CheapTuning says that the device is fast enough to tune a language model unasked.
	CheapTuning bool
	// Judge, unless nil, is asked in place of any model's own.
	Judge judge.Judge
}

// Train fits the stack, and adds a tuned language model if the options or the device call for one.
func (m Method) Train(ctx context.Context, bases method.Bases, job method.Job) (*method.Trained, error) {
	table := new(*job.Table)
	job.Table = withoutCentres(table)
	trained := &method.Trained{Card: card.Model{Schema: table.Schema, Options: job.Options, Prompt: prompt.Compact(job.Table)}}
	model := &trained.Card
	// Wrong names and answer words stop training before it starts.
	err := m.chooseJudge(ctx, bases, model, job)
	var tuner *tuned
	additive := slices.Contains(job.Options.Without, card.Trees)
	if err == nil && !slices.Contains(job.Options.Without, card.TunedModel) && (m.CheapTuning && !additive || job.Options.AsksForTuning()) {
		tuner, err = newTuned(ctx, bases, trained, job)
	}
	if err != nil {
		return nil, err
	}
	if job.Table, err = withBaseline(ctx, job.Table, job.Options.Seed); err != nil {
		return nil, err
	}
	model.Schema.Target, table.Schema.Target = job.Table.Schema.Target, job.Table.Schema.Target
	recipe, err := m.recipe(ctx, bases, model, job)
	if err != nil {
		return nil, err
	}
	fitted, err := recipe.FitCentres(ctx, table)
	if err != nil {
		return nil, err
	}
	// What is validated is a model of the form that was kept, and trees would take most of the time.
	recipe.Estimators = recipe.Estimators[:len(fitted.Members)]
	if model.Training.Centres, err = validateCentres(ctx, recipe, table); err != nil {
		return nil, err
	}
	var apparent *binned.Table
	if tuner != nil {
		if apparent, err = tuner.join(ctx, fitted); err != nil {
			return nil, err
		}
	}
	if err := fitted.SettleCentres(ctx); err != nil {
		return nil, err
	}
	trained.HeldOut, trained.Apparent, model.Importance = fitted.HeldOut(), fitted.Apparent(apparent), fitted.Importance
	model.Training.Trials = fitted.Trials
	model.Stack, err = json.Marshal(fitted.Stack)
	return trained, err
}

// recipe is for the model's columns, of which the job's table has all but the centres'.
func (m Method) recipe(ctx context.Context, bases method.Bases, model *card.Model, job method.Job) (stack.Recipe, error) {
	expected, err := m.expected(ctx, bases, model, job)
	if at := model.Schema.Centre(); at >= 0 && expected != nil {
		expected = slices.Insert(expected, at, nil)
	}
	estimators := []stack.Estimator{stack.Additive{Expected: expected}}
	if !slices.Contains(job.Options.Without, card.Trees) {
		estimators = append(estimators, stack.Trees{})
	}
	return stack.Recipe{Estimators: estimators, Seed: job.Options.Seed, Threads: m.Threads, Report: job.Report}, err
}
