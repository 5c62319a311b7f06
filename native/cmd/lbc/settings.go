package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"lbc/shared/prepare"
)

// tableFlags are the user's choices about a table. They add to those of a settings file.
type tableFlags struct {
	given                            prepare.Settings
	rename, convert, recode, missing []string
	join                             []string
	dictionary, file, saveTo         string
	// each has all the values of the flags that can differ between several tables.
	each map[string][]string
}

// add defines the flags of every command that reads a table.
func (t *tableFlags) add(flags *pflag.FlagSet) {
	given := &t.given
	flags.StringVar(&given.Target, "target", "", "the outcome `COLUMN`")
	t.addFollowUp(flags)
	flags.StringVar(&given.ID, "id", "", "the `COLUMN` that tells patients apart; it stays on this machine")
	flags.StringVar(&given.Centre, "centre", "", "the `COLUMN` that says which hospital a row comes from; beside a model, also the name of one of its centres")
	flags.StringSliceVar(&given.Exclude, "exclude", nil, "`COLUMNS` to leave out, separated by commas")
	flags.StringSliceVar(&given.Keep, "keep", nil, "`COLUMNS` to use although they look like identifiers, text or leaks")
	flags.StringVar(&t.dictionary, "dictionary", "", "a data dictionary `FILE`, REDCap's or lbc's own")
	flags.StringVar(&t.file, "settings", "", "a settings `FILE`, saved by the page or by --save-settings")
	flags.StringVar(&t.saveTo, "save-settings", "", "on success, save the choices about the table to this `FILE`")
	flags.StringVar(&given.Sheet, "sheet", "", "the workbook's sheet to read, by `NAME`")
	flags.StringVar(&given.Encoding, "encoding", "", "the `NAME` of the encoding of text that is not Unicode, such as windows-1250")
	flags.StringVar(&given.HiddenRows, "hidden-rows", "", "the `CHOICE` for rows that a sheet hides or filters out: skip or keep")
	flags.StringVar(&given.Decimal, "decimal", "", "the decimal `MARK` where the file leaves it open: point or comma")
	flags.StringVar(&given.DateOrder, "date-order", "", "the `ORDER` of dates where the file leaves it open: dmy or mdy")
	flags.StringVar(&given.AgeAt, "age-at", "", "the date `COLUMN`, or YYYY-MM-DD, at which a birth date becomes an age")
	flags.IntVar(&given.Bins, "bins", 0, fmt.Sprintf("how many words describe a number (default %d)", prepare.DefaultBins))
	flags.StringSliceVar(&given.LevelWords, "level-words", nil, "those `WORDS`, lowest first, such as low,normal,high")
	flags.StringArrayVar(&t.convert, "convert", nil, "multiply a column's numbers, as `COLUMN=FACTOR`, or COLUMN=FACTOR,OFFSET to add an offset too")
	flags.StringArrayVar(&t.recode, "recode", nil, "say what a value means, as `COLUMN:OLD=NEW`")
	flags.StringArrayVar(&t.missing, "missing", nil, "name a number that means not measured, as `COLUMN=NUMBER`")
	t.addRecipe(flags)
}

// addRecipe defines the flags that make one row per patient. A model remembers all but --join and --time-zone.
func (t *tableFlags) addRecipe(flags *pflag.FlagSet) {
	given := &t.given.Recipe
	flags.StringArrayVar(&t.join, "join", nil, "another `TABLE` about the same patients, wide or long, or a sheet as book.xlsx#labs; repeat for more")
	flags.StringVar(&given.At, "at", "", "the `COLUMN` of each row's index time, after which no result is used; or one date, a count such as 24h, or none")
	flags.StringVar(&t.given.TimeZone, "time-zone", "", "the `ZONE` of times that name none, beside others in UTC, such as Europe/London")
	flags.StringVar(&given.Pick, "pick", "", "the `RESULT` of a test to use: last (default), first, lowest or highest")
	flags.Float64Var(&given.Window, "window", 0, "use only results from this many `DAYS` before the index time")
	flags.StringVar(&given.Layout, "layout", "", "the main table's `LAYOUT`: long, with a result in each row, or rows")
	flags.StringVar(&given.Test, "test-column", "", "a long table's `COLUMN` of tests, where its header does not tell")
	flags.StringVar(&given.Value, "value-column", "", "its `COLUMN` of values")
	flags.StringVar(&given.Unit, "unit-column", "", "its `COLUMN` of units")
	flags.StringVar(&given.Time, "date-column", "", "its `COLUMN` of dates")
	flags.StringVar(&given.Event, "event", "", "the REDCap `EVENT` that has the outcome; or last, or each to keep every row")
	flags.StringVar(&given.Baseline, "baseline", "", "the REDCap `EVENTS` that have the predictors (default: the first)")
	flags.StringVar(&given.Visit, "visit", "", "the visits that count in tables without dates, as `COLUMN=VISIT` with commas; a number means up to it")
	flags.StringVar(&given.Codes, "codes", "", "the `FORM` of ICD diagnoses: groups (default), or as-is")
}

// addTraining defines the flags that a trained model settles for itself.
func (t *tableFlags) addTraining(flags *pflag.FlagSet) {
	flags.StringVar((*string)(&t.given.Method), "method", "", "the `METHOD`: auto (default), paper or lift")
	t.addQuestion(flags)
	t.addHorizons(flags)
}

// addQuestion defines those of them that do not choose the method.
func (t *tableFlags) addQuestion(flags *pflag.FlagSet) {
	given := &t.given
	flags.StringVar(&given.Question, "question", "", "the `TEXT` that the language model is asked about each row")
	flags.StringVar(&given.Positive, "positive", "", "of two classes, the `VALUE` that answers the question with yes")
	flags.IntVar(&given.KAnonymity, "k-anonymity", 0, "coarsen age, sex and the like until `K` patients share each combination")
}

// addMatching defines the flags that fit a table to a trained model.
func (t *tableFlags) addMatching(flags *pflag.FlagSet) {
	flags.StringArrayVar(&t.rename, "rename", nil, "match a header to a column of the model, as `HEADER=COLUMN`")
	flags.StringSliceVar(&t.given.Accept, "accept", nil, "`COLUMNS` whose shift, swap or absence is real")
}

// settings returns the file's settings with the flags laid over them.
func (t *tableFlags) settings() (settings prepare.Settings, err error) {
	if t.file != "" {
		text, err := os.ReadFile(t.file)
		if err != nil {
			return settings, err
		}
		if settings, err = prepare.ParseSettings(text); err != nil {
			return settings, err
		}
	}
	given := t.given
	if err := t.overlayColumns(&given); err != nil {
		return settings, err
	}
	settings = settings.With(given)
	return settings, settings.Check()
}

func (t *tableFlags) overlayColumns(settings *prepare.Settings) error {
	for _, argument := range t.rename {
		header, column, found := cutAssignment(argument)
		if !found {
			return fmt.Errorf("--rename %s: write it as HEADER=COLUMN", argument)
		}
		put(&settings.Rename, header, column)
	}
	for _, argument := range t.recode {
		left, meaning, hasMeaning := cutAssignment(argument)
		parts := columnAndValue.FindStringSubmatch(left)
		if !hasMeaning || parts == nil {
			return fmt.Errorf("--recode %s: write it as COLUMN:OLD=NEW", argument)
		}
		column := settings.Columns[parts[1]]
		put(&column.Values, parts[2], meaning)
		put(&settings.Columns, parts[1], column)
	}
	for _, argument := range t.convert {
		name, numbers := cutNumbers(argument)
		// A decimal comma, as in 38,67, must not pass for a factor and an offset.
		if len(numbers) == 0 || len(numbers) > 2 || numbers[0] <= 0 || decimalComma.MatchString(argument) {
			return fmt.Errorf("--convert %s: write it as COLUMN=NUMBER, with a decimal point and above 0, "+
				"or with an offset as COLUMN=1.8,32", argument)
		}
		column := settings.Columns[name]
		column.Factor, column.Offset = numbers[0], append(numbers, 0)[1]
		put(&settings.Columns, name, column)
	}
	for _, argument := range t.missing {
		name, numbers := cutNumbers(argument)
		if len(numbers) != 1 {
			return fmt.Errorf("--missing %s: write it as COLUMN=NUMBER, with a decimal point, once for each number", argument)
		}
		column := settings.Columns[name]
		column.Missing = append(column.Missing, numbers[0])
		put(&settings.Columns, name, column)
	}
	return nil
}

var (
	decimalComma = regexp.MustCompile(`=\s*\d+,\d+$`)
	// columnAndValue cuts at the last colon, except inside a value such as 1:40 or 08:30.
	columnAndValue = regexp.MustCompile(`(?s)^(.*?):((?:[<>]?\d+:)*[^:]*)$`)
)

// cutNumbers reads COLUMN=A,B. It returns no numbers unless all are finite.
func cutNumbers(argument string) (name string, numbers []float64) {
	name, list, _ := cutAssignment(argument)
	for text := range strings.SplitSeq(list, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return name, nil
		}
		numbers = append(numbers, number)
	}
	return name, numbers
}

// cutAssignment cuts at the last "=", since a header may hold one itself.
func cutAssignment(text string) (before, after string, found bool) {
	if i := strings.LastIndex(text, "="); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

func put[V any](values *map[string]V, key string, value V) {
	if *values == nil {
		*values = map[string]V{}
	}
	(*values)[key] = value
}
