package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lbc/native"
	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/prompt"
)

// purposeFlags say whether a table is prepared for training or for a model, without loading one.
type purposeFlags struct {
	table       tableFlags
	model, site string
}

func (p *purposeFlags) add(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&p.model, "for", "", "prepare the rows for the model in this `DIR`, not for training")
	flags.StringVar(&p.site, "site", "", "with --for, the site profile `FILE`")
	p.table.addTraining(flags)
	p.table.addMatching(flags)
	p.table.add(flags)
}

func (p *purposeFlags) checkFiles(table string, outputs ...string) error {
	return p.table.checkFiles(append(modelPaths(p.model), table, p.site), outputs...)
}

// read returns no model if the table is for training.
func (p *purposeFlags) read(command *cobra.Command, path string) (in *input, model *card.Model, site *card.Site, err error) {
	if p.model != "" {
		if model, err = native.ReadCard(p.model); err == nil {
			site, err = readSite(p.site, model)
		}
	} else if p.site != "" {
		err = errors.New("a site profile belongs to a model: name that with --for")
	}
	if err == nil {
		in, err = p.table.read(command, path, newConsole(command))
	}
	if err == nil && model != nil {
		in.settings.HeldBack = append(in.settings.HeldBack, heldBackFrom(model, p.model)...)
	}
	return in, model, site, err
}

func previewCommand() *cobra.Command {
	var (
		flags  purposeFlags
		config native.Config
	)
	command := &cobra.Command{
		Use:   "preview TABLE",
		Short: "Show each row's prompt, without loading a language model",
		Example: `  lbc preview hospital_a.csv --target heart_disease --method paper
  lbc preview hospital_b.csv --for model`,
		Args: exactly(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := flags.checkFiles(args[0]); err != nil {
				return err
			}
			in, model, site, err := flags.read(command, args[0])
			if err != nil {
				return err
			}
			result, layout, err := previewed(in, model, site)
			if err != nil {
				return err
			}
			if config.JudgeURL != "" {
				return previewRequests(command, config, &result.Table.Schema)
			}
			return writeRows(command.OutOrStdout(), "", 0, result, func(number, row int) any {
				return struct {
					Row    int    `json:"row"`
					Prompt string `json:"prompt"`
				}{number, layout.Text(result.Table, row)}
			})
		},
	}
	flags.add(command.Flags())
	command.Flags().StringVar(&config.JudgeURL, "judge-url", "", "instead of prompts, show all that a judge at this `URL` could be sent; nothing is sent")
	command.Flags().StringVar(&config.Judge, "judge", "", "the `NAME` of the model at --judge-url")
	return command
}

func previewed(in *input, model *card.Model, site *card.Site) (result *prepare.Result, layout prompt.Layout, err error) {
	if model != nil {
		if result, err = in.forModel(model, site); err == nil {
			schema := &result.Table.Schema
			err = model.CheckTable(result.Table, cmp.Or(site, &card.Site{Columns: schema.Columns[schema.Known():]}))
		}
		if layout = model.Prompt; !model.HasAdapter() {
			in.console.say("Note: this model has no tuned language model. These are the prompts that one would read.")
		}
	} else if result, err = in.prepare(func(source *prepare.Source) (*prepare.Result, error) {
		// A draft does without a target, which prompts do not show.
		draft, err := source.DraftTraining(in.settings)
		if err != nil {
			return nil, err
		}
		return draft.Finish(), nil
	}); err == nil {
		layout = card.Method(result.Table.Method).Layout(result.Table)
	}
	if err == nil {
		err = layout.Check(result.Table)
	}
	return result, layout, err
}
