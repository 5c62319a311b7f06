package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lbc/shared/effects"
	"lbc/shared/prepare"
	"lbc/shared/workflow"
)

// cohortFlags are the flags of every command that takes a model to a site's table.
type cohortFlags struct {
	table  tableFlags
	where  hostFlags
	site   string
	stated effectsFile
	// validation is set by the command that validates.
	validation *workflow.Choices
}

func (f *cohortFlags) add(flags *pflag.FlagSet) {
	flags.SortFlags = false
	f.table.addMatching(flags)
	f.table.add(flags)
	f.stated.add(flags)
	f.where.add(flags)
}

func (f *cohortFlags) addSite(flags *pflag.FlagSet) {
	flags.StringVar(&f.site, "site", "", "the site profile `FILE` that lbc adapt wrote")
}

// run opens the model args[0], prepares the table args[1] and calls work. Outputs are the files that
// work will write.
func (f *cohortFlags) run(command *cobra.Command, args, outputs []string, work func(context.Context, *workflow.Cohort, *console) error) error {
	return f.open(command, args, outputs, func(ctx context.Context, cohort *workflow.Cohort, in *input, statements []effects.Statement) error {
		if err := f.prepare(cohort, in); err != nil {
			return err
		}
		notices, err := cohort.State(statements)
		if err != nil {
			return err
		}
		in.console.note(notices)
		if f.validation == nil {
			// A validation has these among its own cautions.
			in.console.caution(cohort.Model.Card().Cautions())
		}
		return work(ctx, cohort, in.console)
	})
}

// open is run up to the point where the files are read, and the cohort has no rows yet.
func (f *cohortFlags) open(command *cobra.Command, args, outputs []string,
	work func(context.Context, *workflow.Cohort, *input, []effects.Statement) error,
) error {
	ctx, console := command.Context(), newConsole(command)
	defer console.endStage()
	if err := f.table.checkFiles(append(modelPaths(args[0]), args[1], f.site, string(f.stated)), outputs...); err != nil {
		return err
	}
	if f.site != "" && f.stated != "" {
		return errors.New("a site profile's effects are fixed: give --effects to `lbc adapt`, and use the profile that it saves")
	}
	statements, err := f.stated.read(command)
	if err != nil {
		return err
	}
	place, err := f.where.open(ctx)
	if err != nil {
		return err
	}
	defer place.Close()
	cohort := &workflow.Cohort{Keys: readKey, Report: console.report}
	if cohort.Model, err = place.Open(ctx, args[0]); err != nil {
		return err
	}
	if cohort.Site, err = readSite(f.site, cohort.Model.Card()); err != nil {
		return err
	}
	in, err := f.table.read(command, args[1], console)
	if err != nil {
		return err
	}
	in.settings.HeldBack = append(in.settings.HeldBack, heldBackFrom(cohort.Model.Card(), args[0])...)
	return work(ctx, cohort, in, statements)
}

func (f *cohortFlags) prepare(cohort *workflow.Cohort, in *input) (err error) {
	var aside []string
	if f.validation != nil {
		// On this machine, a profile that used outcomes may be fitted again, to this table's.
		in.settings.SendOutcomes = in.settings.SendOutcomes || f.where.server == "" && cohort.Site != nil && cohort.Site.Outcomes != nil
		aside = []string{f.validation.By, f.validation.Compare}
	}
	in.site, cohort.Settings = cohort.Site, in.settings
	cohort.Rows, err = in.prepare(func(source *prepare.Source) (*prepare.Result, error) {
		cohort.Source = source
		return workflow.PrepareBy(source, cohort.Model.Card(), cohort.Site, in.settings, aside...)
	})
	if err == nil && !in.settings.SendOutcomes {
		cohort.Rows.Table = cohort.Rows.Table.WithoutOutcomes()
	}
	return err
}

// sayBuilt tells of a site profile that the user did not ask for.
func (f *cohortFlags) sayBuilt(cohort *workflow.Cohort, console *console) {
	if f.site == "" && cohort.Site != nil && cohort.Site.Outcomes == nil {
		console.say("Note: built a site profile from this table's %d rows, without outcomes, to use its new columns. "+
			"To keep it for later rows, run `lbc adapt DIR TABLE --out site.json` and predict with --site site.json", cohort.Site.Rows)
		console.note(cohort.Site.Cautions())
	}
}
