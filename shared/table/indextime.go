package table

import (
	"fmt"
	"slices"
	"strings"

	"lbc/shared/table/recipe"
)

var (
	// timeHeaders are the keys of columns that say when, whatever their cells look like.
	timeHeaders = wordSet(`date time datetime timestamp day studyday visitday offset charttime chartdate measurementdate measurementdatetime
		labdate testdate resultdate resulttime sampledate collectiondate lbdtc labresultoffset`)
	lifeWords = wordSet("birth born dob birthdate birthday death died dod deathdate deathtime")
	// laterWords mark a time that is not when something was measured.
	laterWords = wordSet("store storetime stored end stop updated modified created entered verified order ordered")
)

func (c *Column) hasWord(words map[string]bool) bool {
	return slices.ContainsFunc(Words(c.Name), func(word string) bool { return words[word] })
}

// mostly tests a sample of the cells that are not missing, of which there must be some.
func (c *Column) mostly(test func(cell string) bool) bool {
	const sampleRows = 500
	lead := 0
	for i := range min(c.table.Rows, sampleRows) {
		if cell := c.Text(scatter(i, c.table.Rows)); IsMissing(cell) {
			continue
		} else if test(cell) {
			lead++
		} else {
			lead--
		}
	}
	return lead > 0
}

func (c *Column) holdsClocks() bool {
	return c.mostly(onlyClock.MatchString)
}

// timeColumns returns those that may say when a row was recorded, likeliest first.
func (t *Table) timeColumns(plan recipe.Recipe) []*Column {
	if named := t.named(plan.Time); named != nil {
		return []*Column{named}
	}
	columns := t.where(func(c *Column) bool {
		return (c.Kind == Date || timeHeaders[c.key] || c.Kind == Number && c.hasWord(dateWords)) && !c.cells.blank() && !c.hasWord(lifeWords) && !c.holdsClocks()
	})
	index := t.named(plan.At)
	rank := func(c *Column) int {
		return slices.Index([]bool{c == index, c.hasWord(laterWords), !c.mostly(func(cell string) bool { return strings.Contains(cell, ":") }), true}, true)
	}
	slices.SortStableFunc(columns, func(a, b *Column) int { return rank(b) - rank(a) })
	return columns
}

var dateWords = wordSet("date datetime")

// named is Column for a name that may be empty.
func (t *Table) named(name string) *Column {
	if name == "" {
		return nil
	}
	return t.Column(name)
}

// indexColumn returns the index time of each row, which may be one date or day for all. It is nil if
// the plan says that time does not count.
func (s *shaper) indexColumn(dated string) (*Column, error) {
	at := s.plan.At
	switch c := s.named(at); {
	case c != nil:
		return c, nil
	case at == recipe.NoIndex:
		return nil, nil
	case isValue(at):
		one := &Column{Name: at, table: s.Table, cells: newCells(0)}
		one.cells.add(at)
		return one.picked(make([]int32, s.Rows)), nil
	}
	problem := fmt.Sprintf("%s has dates, but there is no index time, so results from after the prediction could not be left out", dated)
	if at != "" {
		problem = fmt.Sprintf("there is no column %q to use as the index time of %s", at, dated)
	}
	dates := s.where(func(c *Column) bool { return c.Kind == Date && !c.hasWord(lifeWords) })
	return nil, &UndecidedError{Problem: problem, Question: AskAt, Choices: namesOf(dates)}
}
