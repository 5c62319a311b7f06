package table

import (
	"regexp"
	"slices"
	"strings"
)

var (
	pressureWords = wordSet("bp nibp abp rr pressure bloodpressure blutdruck")
	pressurePair  = regexp.MustCompile(`(?i)^\d{2,3} ?/ ?\d{2,3}( ?mm ?hg)?$`)
)

// splitBloodPressures turns a column of cells like 120/80 into two columns of numbers.
func (t *Table) splitBloodPressures() {
	var columns []*Column
	for _, c := range t.Columns {
		if !c.holdsBloodPressures() {
			columns = append(columns, c)
			continue
		}
		name, _ := cutUnit(c.Name)
		half := func(which string) *Column {
			return &Column{Name: name + " " + which, Unit: "mmHg", Item: c.Item, pickedAt: c.pickedAt, table: c.table, cells: newCells(0)}
		}
		systolic, diastolic := half("systolic"), half("diastolic")
		for row := range t.Rows {
			upper, lower, isPair := strings.Cut(c.Text(row), "/")
			if !isPair || !isDigit(c.Text(row)[0]) {
				upper, lower = c.Text(row), ""
			}
			systolic.cells.add(trim(upper))
			diastolic.cells.add(trim(lower))
		}
		columns = append(columns, systolic, diastolic)
		t.notify("Column %q was split into %q and %q.", c.Name, systolic.Name, diastolic.Name)
	}
	t.Columns = columns
}

// holdsBloodPressures leaves a column whole if the dictionary gives it a role.
func (c *Column) holdsBloodPressures() bool {
	if e := c.table.options.Dictionary.find(c.Name); e != nil && e.role != "" && e.role != RolePredictor {
		return false
	}
	if !slices.ContainsFunc(Words(c.Name), func(word string) bool { return pressureWords[word] }) {
		return false
	}
	const enough = 100
	pairs, others := 0, 0
	for row := 0; row < c.table.Rows && pairs+others < enough; row++ {
		if cell := c.Text(row); pressurePair.MatchString(cell) {
			pairs++
		} else if !isMissingNumber(cell) {
			others++
		}
	}
	return pairs > others
}
