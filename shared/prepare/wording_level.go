package prepare

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/binning"
	"lbc/shared/privacy"
	"lbc/shared/table"
)

// What is said of levels and cells: how values were read, what leaves, and the rows' warnings.

// unreadable words an error from reading a column, with the ways on.
func unreadable(c *choice, err error) Notice {
	if doubt, ok := errors.AsType[*table.AmbiguousError](err); ok {
		problem := ambiguous(doubt)
		problem.Column = c.Name
		return problem
	}
	return notice(AboutUnit, c.Name, "%v", err).offer(excludeWay(c.Name))
}

func ambiguous(doubt *table.AmbiguousError) Notice {
	if doubt.Date {
		return notice(AboutDateOrder, "", "column %q, line %d: a date written like 01/02/2024 can be 1 February or "+
			"January 2", doubt.Column, doubt.Line).offer(
			way("read the day first", "--date-order", "dmy", &Settings{DateOrder: "dmy"}),
			way("read the month first", "--date-order", "mdy", &Settings{DateOrder: "mdy"}))
	}
	return notice(AboutDecimal, "", "column %q, line %d: a number written like 1,234 or 1.234 can be 1234 or the "+
		"decimal 1.234", doubt.Column, doubt.Line).offer(
		way("read the point as the decimal mark", "--decimal", "point", &Settings{Decimal: "point"}),
		way("read the comma as the decimal mark", "--decimal", "comma", &Settings{Decimal: "comma"}))
}

func missingWay(column string, code float64) Way {
	return way("read "+decimal(code)+" as missing", "--missing", column+"="+decimal(code),
		forColumn(column, ColumnSettings{Missing: []float64{code}}))
}

func realWay(column string, code float64) Way {
	return way("if it is a real value, list it under the column's \"real\" in the settings", "--settings", "FILE",
		forColumn(column, ColumnSettings{Real: []float64{code}}))
}

func likelyMissingCode(c *choice, code table.MissingCode) Notice {
	found := notice(AboutMissingCode, c.Name, "column %q has %s in %s, far from all its other values, which is likely a missing code",
		c.Name, decimal(code.Value), counted(code.Count, "row"))
	if code.Value == 0 {
		found.Text += ", though it is read as a number"
		return found.offer(missingWay(c.Name, 0))
	}
	found.Text += ", and is read as missing"
	return found.offer(realWay(c.Name, code.Value))
}

func strayMissingCode(c *choice, code float64) Notice {
	return notice(AboutMissingCode, c.Name, "column %q has %s, far outside its range, which is likely a missing code, and is read as missing",
		c.Name, decimal(code)).offer(realWay(c.Name, code))
}

func blanksAreValues(c *choice, word string) Notice {
	return notice(AboutValues, c.Name, "column %q is either marked or left empty, so an empty cell is read as %q", c.Name, word).
		offer(way("if empty means unknown, set the column's \"ticks\" to false in the settings", "--settings", "FILE",
			forColumn(c.Name, ColumnSettings{Ticks: new(false)})))
}

func limitsAveraged(c *choice, rows int) Notice {
	return notice(AboutValues, c.Name, "column %q gives only a limit in %s, which stands for all the levels beyond it", c.Name, counted(rows, "row"))
}

func idleRecoding(c *choice, cells []string) Notice {
	return notice(AboutSettings, c.Name, "column %q has no value %s to recode, so check the spelling", c.Name, quoted(cells))
}

func ageFromBirthDate(c *choice) Notice {
	at := c.ageAt.Date
	if c.ageAt.column != nil {
		at = "the date in column " + strconv.Quote(c.ageAt.column.Name)
	} else if c.ageAt.today {
		at = "today's date"
	}
	return notice(AboutPrivacy, c.Name, "the birth date in column %q stays on this device, and becomes a level of age at %s", c.Name, at).
		offer(way("choose another date column, or a date", "--age-at", "COLUMN", nil))
}

func unreadableDates(c *choice, rows, firstLine int) Notice {
	columns := strconv.Quote(c.Name)
	if c.asAge() && c.ageAt.column != nil {
		columns += " or " + strconv.Quote(c.ageAt.column.Name)
	}
	return notice(AboutValues, c.Name, "column %s has no readable date in %s, first on line %d, so %q is missing there",
		columns, counted(rows, "row"), firstLine, c.name).offer(Way{Text: "write dates like 2024-02-01"})
}

func unreadableNumbers(c *choice, cells, firstRow int) Notice {
	return notice(AboutValues, c.Name, "column %q holds numbers, but %s cannot be read as one, first on %s: counted as missing",
		c.Name, counted(cells, "cell"), c.Place(firstRow))
}

func oldCutsUnused(c *choice) Notice {
	return notice(AboutPrivacy, c.Name, "the cut points of %q above %d years are not used, since ages over 89 are pooled", c.Name, pooledAge)
}

func oldAgesPooled(headers []string) Notice {
	return notice(AboutPrivacy, "", "ages over 89 are pooled in %s", quoted(headers))
}

func rareValuesPooled(headers []string) Notice {
	return notice(AboutPrivacy, "", "values that fewer than %d patients have are pooled as %q in %s", binned.MinPatients, binning.PoolWord, quoted(headers))
}

func codesGrouped(headers []string) Notice {
	return notice(AboutValues, "", "the codes in %s are categories, and rare ones are grouped by how they begin", quoted(headers))
}

func opaqueHeaders(headers []string) Notice {
	return notice(AboutMeaning, "", "the language model may not understand names as opaque as %s", quoted(headers)).
		offer(way("describe them in plain words", "--dictionary", "FILE", nil))
}

func unnamedWord(number int) string { return fmt.Sprintf("unnamed %d", number) }

func valuesUnnamed(c *choice, count int) Notice {
	return notice(AboutPrivacy, c.Name, "column %q is used without the words of %s that may be people or places, "+
		"so the language model cannot read them", c.Name, counted(count, "value")).
		offer(keepWay("send them as written if they name nobody", c.Name), excludeWay(c.Name))
}

func keptAsWritten(c *choice) Notice {
	return notice(AboutPrivacy, c.Name, "column %q is kept as you asked, so its values leave this device and are stored in the model "+
		"as they are written, even those of one patient, and any other text counts as \"other\" later", c.Name)
}

// describeSent says what leaves the device of a column that is in use.
func describeSent(p placed) string {
	switch column := &p.of.column; {
	case column.Kind == binned.Number:
		return "as ranges"
	case holdsOwnTexts(column, max(p.of.frozenRows, len(p.from.rows))) || p.keep && p.verdict.LeftOut():
		return "with its values as they are written"
	case countUnnamed(column) > 0:
		return "as categories, without the words of those that may be people or places"
	default:
		return "as categories"
	}
}

// describeRecoding says what the user's choices make of a column's cells.
func describeRecoding(settings ColumnSettings) string {
	var steps []string
	for _, cell := range slices.Sorted(maps.Keys(settings.Values)) {
		if meaning := strings.TrimSpace(settings.Values[cell]); meaning == "" {
			steps = append(steps, fmt.Sprintf("%q is missing", cell))
		} else {
			steps = append(steps, fmt.Sprintf("%q is read as %q", cell, meaning))
		}
	}
	for _, code := range settings.Missing {
		steps = append(steps, decimal(code)+" is missing")
	}
	if settings.Factor != 0 {
		steps = append(steps, "numbers are multiplied by "+decimal(settings.Factor))
	}
	if settings.Offset != 0 {
		steps = append(steps, decimal(settings.Offset)+" is added")
	}
	if settings.Ticks != nil && *settings.Ticks {
		steps = append(steps, "an empty cell is read as no")
	}
	return strings.Join(steps, "; ")
}

func couldBePickedOut(risk *privacy.Risk) Notice {
	return notice(AboutPrivacy, "", "%s could be picked out by %s alone", counted(risk.UniqueOnQuasiIdentifiers, "row"), quoted(risk.QuasiIdentifiers)).
		offer(way("coarsen them until at least 5 patients look alike", "--k-anonymity", "5", &Settings{KAnonymity: 5}))
}

func anonymityIsForTraining() Notice {
	return notice(AboutAnonymity, "", "k-anonymity is not applied here, since only a training table can be coarsened")
}

func anonymityImpossible(k, patients int) Notice {
	return notice(AboutAnonymity, "", "k-anonymity of %d is impossible with %s", k, counted(patients, "patient")).
		offer(way("choose a smaller k", "--k-anonymity", "5", nil))
}

func anonymityIdle() Notice {
	return notice(AboutAnonymity, "", "k-anonymity changes nothing, because no column is a quasi-identifier").
		offer(way("mark some with \"quasi_identifier\" in the settings", "--settings", "FILE", nil))
}

func anonymityDropsRows(rows int) Notice {
	return notice(AboutAnonymity, "", "for k-anonymity, %s left out of training, for a rare pattern of empty cells", counted(rows, "row"))
}

func anonymityDropsColumn(k int, c *choice) Notice {
	return notice(AboutAnonymity, c.Name, "column %q is left out because k-anonymity of %d cannot be reached with it", c.Name, k).
		offer(way("choose a smaller k", "--k-anonymity", "K", nil))
}

func anonymityCoarsens(k int, c *choice, fine, coarse *binned.Column) Notice {
	report := notice(AboutAnonymity, c.Name, "for k-anonymity of %d, column %q has %d levels instead of %d", k, c.Name, len(coarse.Levels), len(fine.Levels))
	if coarse.Kind == binned.Category {
		report.Text += fmt.Sprintf(", with its rarest values pooled as %q", binning.PoolWord)
	}
	return report
}

func describeRange(column *binned.Column) string {
	return withUnit(decimal(column.Range.Low)+" to "+decimal(column.Range.High), column.Unit)
}

func withUnit(text, unit string) string {
	return strings.TrimSpace(text + " " + unit)
}

func warnFar(column *binned.Column, isCode bool) string {
	text := fmt.Sprintf("%s is far outside the range that the model has seen (%s)", column.Name, describeRange(column))
	if isCode {
		text += " and looks like a missing code"
	}
	return text
}

func warnUnreadable(column *binned.Column, isDate bool) string {
	if isDate {
		return column.Name + " has no readable date"
	}
	return column.Name + " is not a number"
}

func warnUnit(column *binned.Column, unit string) string {
	return fmt.Sprintf("%s is written in %s, and the model does not say what unit it expects", column.Name, unit)
}

// warnUnfamiliar quotes the value, unless it could be an identifier or a note typed into the wrong
// cell: predictions get passed on.
func warnUnfamiliar(column *binned.Column, value string) string {
	text := column.Name + " has a value"
	if value != "" && !privacy.MayIdentify(value) {
		text += " (" + value + ")"
	}
	if column.Pool() >= 0 {
		return text + " that is rare or new to the model"
	}
	return text + " that the model has not seen"
}

func warnEmpty(names []string) string { return "no value for " + strings.Join(names, ", ") }

func warnLacking(share float64) string {
	return fmt.Sprintf("less reliable: the row lacks %.0f%% of what the model relies on", 100*share)
}
