package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"lbc/shared/card"
	"lbc/shared/report"
	"lbc/shared/workflow"
)

func adaptCommand() *cobra.Command {
	var (
		flags     cohortFlags
		out       string
		flip, off []string
	)
	command := &cobra.Command{
		Use:   "adapt DIR TABLE --out FILE",
		Short: "Fix a site's new columns in a profile, so that single rows can use them",
		Long: "Build a site profile from a site's table, and show what the model assumes about each new column.\n" +
			"With the profile, a row gets the same prediction alone or in any cohort.",
		Example: `  lbc adapt model hospital_b.csv --out site.json
  lbc adapt model hospital_b.csv --out site.json --use-outcomes --off stress_test`,
		Args: exactly(2),
		RunE: func(command *cobra.Command, args []string) error {
			return flags.run(command, args, []string{out}, func(ctx context.Context, cohort *workflow.Cohort, console *console) error {
				if err := cohort.Adapt(ctx); err != nil {
					return err
				}
				if flags.table.given.SendOutcomes && cohort.Site.Outcomes == nil {
					return errors.New("no row has an outcome: name their column with --target, or drop --use-outcomes")
				}
				if err := cmp.Or(overrule(cohort, flip, card.Flip), overrule(cohort, off, card.Off)); err != nil {
					return err
				}
				// The recalibration must be that of the columns which are in use.
				if len(off) > 0 && cohort.Site.Outcomes != nil {
					if err := cohort.Adapt(ctx); err != nil {
						return err
					}
				}
				if err := writeJSON(command.OutOrStdout(), out, cohort.Site); err != nil {
					return err
				}
				saveSpellings(cohort.Rows)
				if outcomes := cohort.Site.Outcomes; outcomes != nil {
					console.saveKey(outcomes.Digest, report.NewKey(cohort.Rows))
				}
				console.say("Saved %s.\n%s", out, siteSummary(cohort.Model.Card(), cohort.Site))
				return nil
			})
		},
	}
	command.Flags().StringVar(&out, "out", "", "the `FILE` to save the profile in")
	command.Flags().BoolVar(&flags.table.given.SendOutcomes, "use-outcomes", false,
		"also use the outcomes that rows have, to refine the weights and recalibrate")
	command.Flags().StringSliceVar(&flip, "flip", nil, "new `COLUMNS` whose assumed direction to reverse")
	command.Flags().StringSliceVar(&off, "off", nil, "new `COLUMNS` to switch off")
	flags.add(command.Flags())
	require(command, "out")
	return command
}

func overrule(cohort *workflow.Cohort, names []string, verdict card.Override) error {
	for _, name := range names {
		site, err := workflow.Overrule(cohort.Site, name, verdict)
		if err != nil {
			return fmt.Errorf("--%s: %w, which adapt lists without this flag", verdict, err)
		}
		cohort.Site = site
	}
	return cohort.Site.Check(cohort.Model.Card())
}
