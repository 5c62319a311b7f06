package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"lbc/bridge"
	"lbc/shared/card"
	"lbc/shared/report"
)

func studyCommand() *cobra.Command {
	command := serverCommand("study", "Train one model on tables that several hospitals contribute to a server",
		openStudyCommand(), contributeCommand(),
		onServer("withdraw STUDY", "Delete this token's contribution", 1, func(command *cobra.Command, client *bridge.Client, args []string) error {
			return client.Withdraw(command.Context(), args[0])
		}),
		onServer("remove STUDY CENTRE", "Delete another centre's contribution, as the study's opener", 2,
			func(command *cobra.Command, client *bridge.Client, args []string) error {
				if err := bridge.CheckName(args[1]); err != nil {
					return err
				}
				return client.RemoveContribution(command.Context(), args[0], args[1])
			}),
		onServer("list", "List the studies and who has contributed", 0, listStudies),
		trainStudyCommand(),
		onServer("close STUDY", "Delete a study and all its rows; its models stay", 1,
			func(command *cobra.Command, client *bridge.Client, args []string) error {
				return client.CloseStudy(command.Context(), args[0])
			}))
	command.Example = `  lbc study open heart hospital_a.csv --target heart_disease --server https://lbc.example.org
  lbc study contribute heart hospital_b.csv --server https://lbc.example.org
  lbc study withdraw heart --server https://lbc.example.org
  lbc study remove heart hull --server https://lbc.example.org
  lbc study list --server https://lbc.example.org
  lbc study train heart --out heart --server https://lbc.example.org
  lbc study close heart --server https://lbc.example.org`
	return command
}

func openStudyCommand() *cobra.Command {
	var table tableFlags
	command := onServer("open STUDY TABLE --target COLUMN", "Open a study on a table's columns and levels, without sending its rows", 2,
		func(command *cobra.Command, client *bridge.Client, args []string) error {
			in, err := table.read(command, args[1], newConsole(command))
			if err != nil {
				return err
			}
			result, err := in.forTraining()
			if err != nil {
				return err
			}
			study, err := client.OpenStudy(command.Context(), args[0], result.Table)
			if err != nil {
				return err
			}
			in.console.saveHeldBack(study.Card().Training.Digest, "", result.HeldBack)
			in.console.say("Opened %s with %d columns. No row was sent: `lbc study contribute` sends them.", study.Name, len(study.Schema.Columns))
			return nil
		})
	table.addQuestion(command.Flags())
	table.addHorizons(command.Flags())
	table.addMatching(command.Flags())
	table.add(command.Flags())
	return command
}

func contributeCommand() *cobra.Command {
	var (
		table tableFlags
		out   string
	)
	command := onServer("contribute STUDY TABLE", "Send a table's levels and outcomes, in place of this token's earlier ones", 2,
		func(command *cobra.Command, client *bridge.Client, args []string) error {
			if err := table.checkFiles(args[1:], out); err != nil {
				return err
			}
			study, err := client.Study(command.Context(), args[0])
			if err != nil {
				return err
			}
			in, err := table.read(command, args[1], newConsole(command))
			if err != nil {
				return err
			}
			// What this machine left out of the study must not come back as its own columns.
			in.settings.HeldBack = append(in.settings.HeldBack, readHeldBack(study.Card().Training.Digest, "")...)
			result, err := in.forLearning(study.Card())
			if err != nil {
				return err
			}
			rows := result.Table
			if err := study.CheckContribution(rows); err != nil {
				return err
			}
			if in.prepared == nil {
				// The study's models will know this centre by the same digest.
				centre := card.NewCentre("", rows)
				in.console.saveKey(centre.Digest, report.CentreKey(centre, result))
				in.console.saveHeldBack(centre.Digest, "", slices.Concat(result.HeldBack, in.settings.HeldBack))
			}
			if out != "" {
				return writeJSON(command.OutOrStdout(), out, rows)
			}
			if _, err := client.Contribute(command.Context(), study.Name, rows); err != nil {
				return err
			}
			in.console.say("Contributed %d rows as %s, in the study's %d columns and %d more.", len(rows.Rows), client.Server().Name,
				len(study.Schema.Columns), len(rows.Schema.Columns)-len(study.Schema.Columns))
			return nil
		})
	command.Flags().StringVar(&out, "out", "", "send nothing, and write what would be sent to this `FILE`, which can be contributed later")
	table.addMatching(command.Flags())
	table.add(command.Flags())
	return command
}

func listStudies(command *cobra.Command, client *bridge.Client, _ []string) error {
	studies, err := client.Studies(command.Context())
	if err != nil {
		return err
	}
	rows := [][]string{{"Study", "Opened by", "Centre", "Rows", "Received", "Question"}}
	for _, study := range studies {
		rows = append(rows, []string{study.Name, study.Opener, "", "", "", study.Schema.Question})
		for _, given := range study.Contributions {
			rows = append(rows, []string{"", "", given.Centre, fmt.Sprint(given.Rows), localTime(given.Received), ""})
		}
	}
	return printTable(command, rows)
}

func trainStudyCommand() *cobra.Command {
	var (
		training trainingFlags
		order    bridge.Order
	)
	command := onServer("train STUDY --out NAME", "Train a model on what has been contributed", 1,
		func(command *cobra.Command, client *bridge.Client, args []string) (err error) {
			if order.Options, err = training.parse(command.Flags()); err != nil {
				return err
			}
			order.Study = args[0]
			job, err := client.Train(command.Context(), order)
			if err != nil {
				return suggestReplace(err)
			}
			return watchJob(command, client, []string{job.ID})
		})
	flags := command.Flags()
	flags.StringVar(&order.Model, "out", "", "the model's `NAME` on the server")
	flags.BoolVar(&order.Replace, "replace", false, "replace a model of that name")
	flags.StringVar((*string)(&training.options.Method), "method", "", "the `METHOD`: auto (default) or paper")
	training.add(flags)
	training.addJudge(flags)
	require(command, "out")
	return command
}
