package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lbc/shared/card"
	"lbc/shared/workflow"
)

// trainingFlags set the options of training.
type trainingFlags struct {
	options  card.TrainOptions
	answers  []string
	without  []string
	additive bool
}

func (t *trainingFlags) add(flags *pflag.FlagSet) {
	options := &t.options
	flags.StringVar(&options.Base, "model", "", "the language model to tune: a Hugging Face `NAME` or a folder (default "+card.DefaultBase+
		"; on a CPU, auto tunes none unless this or a setting of tuning is given)")
	flags.StringSliceVar(&t.without, "without", nil, "`PARTS` of auto to switch off: trees, tuned-model, judge or site-statistics")
	flags.BoolVar(&t.additive, "additive", false, "fit the additive model alone, which odds ratios and a points chart describe in full")
	flags.IntVar(&options.Epochs, "epochs", 0, "passes over the rows; naming them lifts the default bound on steps")
	flags.IntVar(&options.MaxSteps, "max-steps", 0, "the most optimiser steps to take")
	flags.IntVar(&options.Batch, "batch", 0, "rows per step")
	flags.IntVar(&options.Rank, "rank", 0, "the LoRA rank")
	flags.Float64Var(&options.LearningRate, "lr", 0, "the peak learning rate")
	flags.Uint64Var(&options.Seed, "seed", 0, "the same seed gives the same model")
	flags.StringArrayVar(&t.answers, "answer", nil, "a class's answer word and its synonyms, as `CLASS=WORD,WORD`")
	flags.Float64Var(&options.CentralWeight, "central-weight", 0, "the answer word's weight against its synonyms (default 0.8)")
}

// addJudge is for a command that has no judge flags of its host's.
func (t *trainingFlags) addJudge(flags *pflag.FlagSet) {
	flags.StringVar(&t.options.Judge, "judge", "", "whom auto asks what columns mean: a `NAME` or a folder, as for lbc train")
}

func (t *trainingFlags) parse(flags *pflag.FlagSet) (card.TrainOptions, error) {
	options := t.options
	// Zero would quietly mean the default.
	for _, name := range []string{"epochs", "max-steps", "batch", "rank", "lr", "central-weight", "bins"} {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "0" {
			return options, fmt.Errorf("--%s must be above 0", name)
		}
	}
	for _, argument := range t.answers {
		class, words, found := cutAssignment(argument)
		if !found {
			return options, fmt.Errorf("--answer %s: write it as CLASS=WORD,WORD", argument)
		}
		put(&options.Answers, class, strings.Fields(strings.ReplaceAll(words, ",", " ")))
	}
	for _, part := range t.without {
		options.Without = append(options.Without, card.Technique(part))
	}
	if t.additive {
		if options.AsksForTuning() || flags.Changed("method") && flags.Lookup("method").Value.String() != string(card.Auto) {
			return options, errors.New("--additive tunes no language model: drop it, or drop --method, --model and the settings of tuning")
		}
		options.Without = append(options.Without, card.Trees)
	}
	return options, options.Check()
}

func trainCommand() *cobra.Command {
	var (
		table    tableFlags
		training trainingFlags
		where    hostFlags
		out      string
		from     journey
		stated   effectsFile
		asJSON   bool
	)
	command := &cobra.Command{
		Use:   "train TABLE... --target COLUMN --out DIR",
		Short: "Train a model on a labelled table",
		Long: "Train a model on a labelled table: CSV, TSV, xlsx, JSON Lines or a prepared file, or - for standard input.\n" +
			"Several tables are several hospitals. NAME: before the value of --rename, --convert, --recode, --missing, --dictionary,\n" +
			"--join, --sheet or --settings applies it to the table of that name only.",
		Example: `  lbc train hospital_a.csv --target heart_disease --out model \
    --question "Does this patient have heart disease?"
  lbc train hospital_a.csv hospital_b.csv --target heart_disease --out both
  lbc train hospital_b.csv --from model --out travelled`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			console := newConsole(command)
			defer console.endStage()
			options, err := training.parse(command.Flags())
			if err != nil {
				return err
			}
			if err := table.checkFiles(append(modelPaths(out), string(stated))); err != nil {
				return err
			}
			statements, err := stated.read(command)
			if err != nil {
				return err
			}
			read := table.forTraining
			if from.folder != "" {
				if err := from.open(&table, args, out, where.server); err != nil {
					return err
				}
				read = from.read
			}
			in, result, err := read(command, args, console)
			if err != nil {
				return err
			}
			if options.Answers == nil {
				options.Answers = in.settings.Answers
			}
			var notices []string
			if options.Effects, notices, err = workflow.Resolve(statements, result); err != nil {
				return err
			}
			console.note(notices)
			// The model stores a judge of this machine, and never an endpoint.
			if where.config.JudgeURL == "" {
				options.Judge, where.config.Judge = where.config.Judge, ""
			}
			place, err := where.open(command.Context())
			if err != nil {
				return err
			}
			defer place.Close()
			if local, isLocal := place.(thisMachine); isLocal && from.folder != "" {
				place = travelling{local, &from}
			}
			console.say("Training on %d rows and %d columns.", len(result.Table.Rows), countPredictors(&result.Table.Schema))
			model, err := place.Train(command.Context(), out, result.Table, options, console.report)
			if err != nil {
				return err
			}
			saveSpellings(result)
			if in.prepared != nil {
				result.HeldBack = readHeldBack(fileDigest(in.data), "")
			}
			console.saveKeys(model, out, result)
			console.say("Saved %s.\n%s", out, trainingSummary(model))
			if asJSON {
				return writeJSON(command.OutOrStdout(), "", trainedAs(model, result))
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&out, "out", "", "the `DIR` to save the model in")
	flags.StringVar(&from.folder, "from", "", "go on from the model in this `DIR`, whose rows are not needed; --centre then names this hospital")
	table.addTraining(flags)
	table.addMatching(flags)
	table.add(flags)
	table.addSeveral(flags)
	training.add(flags)
	stated.add(flags)
	where.add(flags)
	flags.BoolVar(&where.replace, "replace", false, "with --server, replace a model of the same name")
	flags.BoolVar(&asJSON, "json", false, "print the outcome, the first row of each class and the held-out figures as JSON")
	require(command, "out")
	return command
}
