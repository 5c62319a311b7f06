package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/table/recipe"
)

var (
	// timeHeaders are the keys of columns that say when, whatever their cells look like.
	timeHeaders = wordSet(`date time datetime timestamp day hour offset studyday visitday lbdy vsdy charttime chartdate measurementdate
		measurementdatetime labdate testdate resultdate resulttime sampledate collectiondate lbdtc`)
	lifeWords = wordSet("birth born dob birthdate birthday death died dod deathdate deathtime")
	dateWords = wordSet("date datetime")
	// whenKeys head a time if their cells are too large for a duration, or have a year.
	whenKeys   = regexp.MustCompile(`^(date|datum|fecha)|(date|datum|time|timestamp|zeit|dt|dtc|dt?tm|collected|drawn|taken|ed(at|on))$`)
	yearInText = regexp.MustCompile(`\b(19|20)\d\d\b`)
	// countOfTime is an index time such as 24h.
	countOfTime = regexp.MustCompile(`(?i)^(-?[\d.]+) ?(min(ute)?s?|h(rs?|ours?)?|d(ays?)?|weeks?)$`)
)

func (c *Column) hasWord(words map[string]bool) bool {
	return slices.ContainsFunc(Words(c.Name), func(word string) bool { return words[word] })
}

// sampled returns the share that pass, in a sample of the cells that are not missing. It is 0 if there are none.
func (c *Column) sampled(test func(cell string) bool) float64 {
	const sampleRows = 500
	var passed, filled float64
	for i := range min(c.table.Rows, sampleRows) {
		if cell := c.Text(scatter(i, c.table.Rows)); !IsMissing(cell) {
			if filled++; test(cell) {
				passed++
			}
		}
	}
	return passed / max(filled, 1)
}

func (c *Column) mostly(test func(cell string) bool) bool {
	return c.sampled(test) > 0.5
}

// timeColumns returns those that may say when a row was recorded.
func (t *Table) timeColumns(plan recipe.Recipe) []*Column {
	// An admission's start may be named for a table of admissions, and must not date the results of another.
	if named := t.named(plan.Time); named != nil && (!named.startsStay() || !t.datesResults()) {
		return []*Column{named}
	}
	columns := t.where((*Column).datesRow)
	for _, c := range slices.Clone(columns) {
		clock := t.clockOf(c)
		columns = slices.DeleteFunc(columns, func(other *Column) bool { return other == clock })
	}
	// Hours could be a predictor in a wide table, but not beside tests and values.
	if len(columns) == 0 && (t.named(plan.Test) != nil || t.headed(testHeaders) != nil && t.headed(valueHeaders) != nil) {
		return t.where(func(c *Column) bool { return c.Kind == Number && c.timeUnit() > 0 && !c.hasWord(durationWords) })
	}
	return columns
}

func (c *Column) datesRow() bool {
	return c.saysWhen() && !c.cells.blank() && !c.hasWord(lifeWords) && !c.holdsClocks()
}

// datesResults reports a date that is a result's own. Beside a discharge, one of unknown kind is the admission's.
func (t *Table) datesResults() bool {
	return slices.ContainsFunc(t.where((*Column).datesRow), func(c *Column) bool {
		return c.headerKind() > unknownDate || c.headerKind() == unknownDate && !anyEndsStay(t.Columns)
	})
}

// saysWhen also reports dates that cannot be read, since a table without any is taken as known.
func (c *Column) saysWhen() bool {
	if c.Kind == Date || timeHeaders[c.key] || c.Kind == Number && (c.hasWord(dateWords) || c.isOffset()) {
		return true
	}
	return whenKeys.MatchString(c.key) && !c.hasWord(durationWords) && c.mostly(func(cell string) bool {
		value, _, _, isNumber := parsePlain(cell)
		return value >= serialOf1980 || !isNumber && yearInText.MatchString(cell)
	})
}

// The kinds of date in a long table, by how well they tell when a result was measured.
const (
	stayDate = iota
	clericalDate
	unknownDate
	plainDate
	reportDate
	sampleDate
	// withClock puts a result's own date that has a time of day above those that have none.
	withClock
)

// dateKinds are tried in order on a header's key.
var dateKinds = []struct {
	kind int
	keys *regexp.Regexp
}{
	{stayDate, regexp.MustCompile(`admi(t|ss)|^adm(d|t)|arriv|disch|encounter|visit(start|end)|enrol|order|request`)},
	{clericalDate, regexp.MustCompile(`store|stop|end(d|t|$)|^end|updat|modif|creat(ed|ion)|enter|entry|verif|revis|extract|export`)},
	{sampleDate, regexp.MustCompile(`collect|sampl|specimen|draw|taken|chart|measur|observ|perform|^(lb|vs)d`)},
	{reportDate, regexp.MustCompile(`result|report`)},
	{plainDate, regexp.MustCompile(`^(lab|test)?(date|time|datetime|timestamp)$`)},
}

func (c *Column) headerKind() int {
	for _, known := range dateKinds {
		if known.keys.MatchString(c.key) {
			return known.kind
		}
	}
	return unknownDate
}

func (t *Table) dateKind(c, index *Column) int {
	switch kind := c.headerKind(); {
	case c != index && c.key == index.key:
		return stayDate
	case kind > unknownDate && (c.showsClocks() || t.clockOf(c) != nil):
		return kind + withClock
	default:
		return kind
	}
}

func (c *Column) showsClocks() bool {
	return c.mostly(func(cell string) bool { return strings.Contains(cell, ":") })
}

// deciding returns the time columns whose latest is a row's time. Those are all that can be compared with
// the index, or for a row of one result the best kind of them. There, a date only stands in for its own datetime.
func (t *Table) deciding(index *Column, when []*Column, oneResult bool) (columns, standIns []*Column) {
	columns = slices.DeleteFunc(slices.Clone(when), func(c *Column) bool { return c.countsFromStart() != index.countsFromStart() })
	if len(columns) == 0 {
		columns = when
	}
	if !oneResult {
		return columns, nil
	}
	all, best := columns, stayDate
	for _, c := range all {
		best = max(best, t.dateKind(c, index))
	}
	columns = slices.DeleteFunc(slices.Clone(all), func(c *Column) bool { return t.dateKind(c, index) < best })
	for _, c := range all {
		if !c.showsClocks() && slices.ContainsFunc(columns, func(timed *Column) bool { return timed.event() == c.event() && timed.showsClocks() }) {
			standIns = append(standIns, c)
		}
	}
	return slices.DeleteFunc(columns, func(c *Column) bool { return slices.Contains(standIns, c) }), standIns
}

// named is Column for a name that may be empty.
func (t *Table) named(name string) *Column {
	if name == "" {
		return nil
	}
	return t.Column(name)
}

// CountsTime reports an index time such as 24h or day 0, which means the same at any site, as no date does.
func CountsTime(at string) bool {
	days, _, _, isNumber := parsePlain(at)
	return countOfTime.MatchString(at) || isNumber && days < firstYear
}

// indexColumn returns the index time of each row, which may be one date or day for all. It is nil if
// the plan says that time does not count.
func (s *shaper) indexColumn(dated string) (*Column, error) {
	at := s.plan.At
	switch c := s.named(at); {
	case c != nil && c.table.Columns != nil:
		return c, nil
	case c != nil:
		// A column that was joined or widened does not know its neighbours, one of which may be its time of day.
		index, beside := *c, *c.table
		index.table, beside.Columns = &beside, s.Columns
		return &index, nil
	case at == recipe.NoIndex:
		return nil, nil
	case isValue(at) || countOfTime.MatchString(at):
		one := &Column{Name: at, table: s.Table, cells: newCells(0)}
		one.cells.add(countOfTime.ReplaceAllString(at, "$1"))
		return one.picked(make([]int32, s.Rows)), nil
	}
	problem := fmt.Sprintf("%s has dates, but there is no index time, so results from after the prediction could not be left out", dated)
	if at != "" {
		problem = fmt.Sprintf("there is no column %q to use as the index time of %s", at, dated)
	}
	return nil, &UndecidedError{Problem: problem, Question: AskAt, Choices: namesOf(s.eventDates())}
}

// eventDates returns the columns that could be an index time.
func (t *Table) eventDates() []*Column {
	return t.where(func(c *Column) bool { return c.Kind == Date && !c.hasWord(lifeWords) })
}
