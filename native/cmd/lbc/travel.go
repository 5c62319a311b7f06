package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"lbc/native"
	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/progress"
	"lbc/shared/report"
)

// journey is a model's visit to one more hospital, as --from asks for.
type journey struct {
	folder, centre string
	earlier        *card.Model
	table          *tableFlags
}

func (j *journey) open(table *tableFlags, paths []string, out, server string) (err error) {
	switch {
	case len(paths) > 1:
		return errors.New("--from takes one table: go on to the next from the model that it makes")
	case server != "":
		return errors.New("--from trains on this machine, so that no row leaves it: fetch the model with `lbc models export`, and leave --server out")
	case sameFile(j.folder, out):
		return errors.New("--out would replace the model that --from names: save to another folder, so that the step can be undone")
	}
	j.table = table
	j.earlier, err = native.ReadCard(j.folder)
	return err
}

// read is tableFlags.forTraining for the earlier model.
func (j *journey) read(command *cobra.Command, paths []string, console *console) (*input, *prepare.Result, error) {
	in, err := j.table.read(command, paths[0], console)
	if err != nil {
		return nil, nil, err
	}
	asked, schema := &in.settings, &j.earlier.Schema
	if asked.Positive != "" && asked.Positive != schema.Target.Positive || asked.Method != "" && asked.Method != card.Auto {
		return nil, nil, fmt.Errorf("the earlier model's outcome and method stay as they are: it answers %q with yes for %q", schema.Question, schema.Target.Positive)
	}
	left := *asked
	if forgetFollowUp(&left, schema.Target); left.Horizons != nil || left.Competing != "" {
		return nil, nil, errors.New("the earlier model's horizons and competing event stay as they are: leave out --horizon and --competing")
	}
	if asked.Question != "" && asked.Question != schema.Question {
		console.say("Note: the question stays the earlier model's: %s", schema.Question)
	}
	heldBack := heldBackFrom(j.earlier, j.folder)
	j.centre, asked.HeldBack = cmp.Or(asked.Centre, centreNames(paths)[0]), append(asked.HeldBack, heldBack...)
	result, err := in.forLearning(j.earlier)
	if err != nil {
		return nil, nil, err
	}
	if known := report.Learnt(j.earlier, result, readKey); len(known) > 0 {
		return nil, nil, errors.New("the model has already learnt from this table, or from a part of it, and would count those patients twice: " +
			"give it only rows that it has not seen")
	}
	if j.earlier.HasAdapter() {
		console.say("Note: the earlier model's tuned language model does not travel. Its regression and trees do.")
	}
	result.HeldBack = slices.Compact(slices.Sorted(slices.Values(append(result.HeldBack, heldBack...))))
	return in, result, nil
}

// travelling is this machine, as a host whose training goes on from a model.
type travelling struct {
	thisMachine
	*journey
}

func (t travelling) Train(ctx context.Context, folder string, table *binned.Table, options card.TrainOptions, report progress.Func,
) (*card.Model, error) {
	if err := native.CheckDestination(folder); err != nil {
		return nil, err
	}
	model, err := t.TrainFrom(ctx, t.earlier, t.centre, table, options, native.Run{Report: report})
	if err != nil {
		return nil, err
	}
	return model.Card(), model.Save(folder)
}

// saveKeys keeps what this machine needs of the rows that a model has just learnt from. A model that travels
// on knows them by their centres.
func (c *console) saveKeys(model *card.Model, folder string, rows *prepare.Result) {
	centres := model.Training.Centres
	if last := len(centres) - 1; last >= 0 && centres[last].From != "" {
		centres = centres[last:]
		c.saveKey(centres[0].Digest, report.CentreKey(centres[0], rows))
	} else {
		c.saveKey(model.Training.Digest, report.NewKey(rows))
	}
	for _, centre := range centres {
		c.saveHeldBack(centre.Digest, "", rows.HeldBack)
	}
	c.saveHeldBack(model.Training.Digest, folder, rows.HeldBack)
}

func countPredictors(schema *binned.Schema) int {
	return len(schema.Predictors()) + len(schema.Columns) - schema.Known()
}
