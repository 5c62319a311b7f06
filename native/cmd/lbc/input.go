package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"lbc/shared/binned"
	"lbc/shared/bulk"
	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/table"
	_ "lbc/shared/table/formats" // So that every format is read.
)

// input is a table as the user gave it: an export, or a file that was prepared earlier.
type input struct {
	data, dictionary []byte
	joined           [][]byte
	settings         prepare.Settings
	// earlier, if set, has read the joined tables already.
	earlier *prepare.Source
	// prepared is set if data is a prepared table.
	prepared *binned.Table
	// site, if set, has the decisions under which the export is read.
	site    *card.Site
	console *console
}

// read takes the table from a file, or from standard input if the path is "-".
func (t *tableFlags) read(command *cobra.Command, path string, console *console) (*input, error) {
	if err := checkOutputs(append(t.joinedFiles(), path, t.dictionary), t.saveTo); err != nil {
		return nil, err
	}
	in := &input{console: console}
	var err error
	if in.settings, err = t.settings(); err != nil {
		return nil, err
	}
	if in.data, err = readTable(command, path); err != nil {
		return nil, err
	}
	if t.dictionary != "" {
		if in.dictionary, err = readTable(command, t.dictionary); err != nil {
			return nil, err
		}
		if len(in.dictionary) == 0 {
			return nil, fmt.Errorf("the dictionary %s is empty: save it again, or leave --dictionary out", t.dictionary)
		}
	}
	for i, path := range t.joinedFiles() {
		data, err := readTable(command, path)
		if err != nil {
			return nil, err
		}
		// Names for these files replace those of the settings file, whose number still counts.
		in.settings.Joined = slices.Replace(slices.Clone(in.settings.Joined), i, min(i+1, len(in.settings.Joined)), filepath.Base(t.join[i]))
		in.joined = append(in.joined, data)
	}
	if chosen := in.settings; t.saveTo != "" {
		// Choices that fail must not replace ones that worked.
		command.PostRunE = func(*cobra.Command, []string) error { return writeJSON(command.OutOrStdout(), t.saveTo, chosen) }
	}
	if in.prepared, err = binned.Parse(in.data); err != nil || in.prepared == nil {
		return in, err
	}
	return in, in.checkNoChoices()
}

// joinedFiles returns the joined tables' paths, without their sheets.
func (t *tableFlags) joinedFiles() []string {
	paths := make([]string, len(t.join))
	for i, name := range t.join {
		paths[i], _ = table.CutSheet(name)
	}
	return paths
}

// checkFiles is checkOutputs with the files that the flags name. Saved settings may replace only
// the file that they were read from.
func (t *tableFlags) checkFiles(inputs []string, outputs ...string) error {
	return cmp.Or(checkOutputs(inputs, t.saveTo), checkOutputs(slices.Concat(inputs, t.joinedFiles(), []string{t.dictionary, t.file, t.saveTo}), outputs...))
}

// readTable stops one byte past the limit, which the reader then refuses in its own words.
func readTable(command *cobra.Command, path string) ([]byte, error) {
	data := &bytes.Buffer{}
	source := command.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source = file
		if info, err := file.Stat(); err == nil {
			data = bytes.NewBuffer(bulk.Make[byte](int(min(info.Size(), table.MaxBytes+1)) + bytes.MinRead)[:0])
		}
	}
	_, err := data.ReadFrom(io.LimitReader(source, table.MaxBytes+1))
	return data.Bytes(), err
}

// checkNoChoices refuses choices that a prepared table can no longer follow, such as leaving a
// column out. Those that only repeat what it says are harmless.
func (in *input) checkNoChoices() error {
	left, schema := in.settings, &in.prepared.Schema
	for field, frozen := range map[*string]string{
		&left.Target: schema.Target.Name, &left.Positive: schema.Target.Positive, &left.Question: schema.Question,
	} {
		if *field == frozen {
			*field = ""
		}
	}
	// The question and the method change no level, so they can still be chosen for training.
	if left.Question != "" {
		schema.Question, left.Question = left.Question, ""
	}
	in.prepared.Method, left.Method = cmp.Or(string(left.Method), in.prepared.Method), ""
	left.SendOutcomes = false
	forgetFollowUp(&left, schema.Target)
	if in.dictionary != nil || !reflect.DeepEqual(left, prepare.Settings{}) {
		return errors.New("the table is already prepared, so choices about its columns cannot apply: " +
			"give them to `lbc prepare`, or use the original table")
	}
	return nil
}

// prepare runs a step on the export and tells the user what it found.
func (in *input) prepare(step func(*prepare.Source) (*prepare.Result, error)) (*prepare.Result, error) {
	if in.prepared != nil {
		return prepare.FromPrepared(in.prepared), nil
	}
	source, err := in.open()
	if err != nil {
		return nil, err
	}
	if in.joined != nil {
		// Otherwise the collector would size the heap as if these large files were still in use.
		in.joined = nil
		runtime.GC()
	}
	result, err := step(source)
	if err != nil {
		return nil, err
	}
	in.console.sayNotices(result)
	return result, nil
}

func (in *input) open() (*prepare.Source, error) {
	if in.earlier != nil {
		return in.earlier.OpenAnother(in.data, in.dictionary, in.settings.At(in.site))
	}
	return prepare.Open(in.data, in.dictionary, in.settings.At(in.site), in.joined...)
}

func (in *input) forTraining() (*prepare.Result, error) {
	return in.prepare(func(source *prepare.Source) (*prepare.Result, error) { return source.ForTraining(in.settings) })
}

func (in *input) forModel(model *card.Model, site *card.Site) (*prepare.Result, error) {
	in.site = site
	return in.prepare(func(source *prepare.Source) (*prepare.Result, error) {
		return source.ForModel(model, site, in.settings)
	})
}

func (c *console) sayNotices(result *prepare.Result) {
	for _, notice := range result.Review.Notices {
		c.say("Note: %s", notice)
	}
}

func (c *console) note(notices []string) {
	for _, notice := range notices {
		c.say("Note: %s", notice)
	}
}

// readSite returns nil if no file is named.
func readSite(path string, model *card.Model) (*card.Site, error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	site, err := card.ParseSite(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return site, site.Check(model)
}
