package table

import (
	"cmp"
	"fmt"
	"slices"

	"lbc/shared/table/recipe"
)

// widenedName stands for the main table in the messages of its own join.
const widenedName = "The table"

// widen turns a main table with one result in each row into one with a row for each patient and index
// time. Without the plan's leave, it only recognises such a table.
func (s *shaper) widen() error {
	if s.plan.Layout == recipe.Rows {
		return nil
	}
	key := s.patientKey()
	if key == nil && s.plan.Layout == "" {
		return nil
	}
	long, when := *s.Table, s.timeColumns(s.plan.Recipe)
	layout := s.findLongLayout(s.plan, append(s.withCentre(cmp.Or(key, s.Columns[0]), s.plan), when...))
	switch found := layout != nil && layout.values != nil; {
	case !found && s.plan.Layout == recipe.Long:
		s.notify("The table was not widened, as no headers say which columns hold tests and values. Name them if it has one result in each row.")
		return nil
	case !found || s.plan.Layout == "" && !s.looksLong(key, layout):
		return nil
	case key == nil:
		return &UndecidedError{Problem: "a long table needs the column that tells patients apart", Question: AskKey, Choices: namesOf(s.Columns[:1])}
	}
	if s.plan.Layout == "" {
		return &UndecidedError{Question: AskLayout, Problem: fmt.Sprintf(
			"the table seems to have one result in each row, with the test in %q and its value in %q, and not one patient",
			layout.tests[0].Name, layout.values[0].Name)}
	}
	keys := s.withCentre(key, s.plan)
	patients := newRoster(s.Rows, keys...)
	if row := slices.Index(patients.of, absent); row >= 0 {
		return fmt.Errorf("line %d has no patient in column %q: fill it in, or delete the line", s.Line(row), key.Name)
	}
	index := s.named(s.plan.At)
	if index != nil && index.constantWithin(patients) == nil {
		patients = newRoster(s.Rows, append(slices.Clip(keys), index)...)
	}
	var own, occasional, varying []*Column
	for _, c := range s.Columns {
		switch rows := c.constantWithin(patients); {
		case slices.Contains(layout.columns(), c):
		case rows != nil && (c == index || s.among(s.plan.Outcomes, c) || c.fillsPatients(patients, rows)):
			own = append(own, c.picked(rows))
		case rows != nil:
			occasional = append(occasional, c)
		case s.among(s.plan.Outcomes, c):
			return fmt.Errorf("the outcome %q differs between one patient's rows: name the column that has each admission's index time", c.Name)
		case !slices.Contains(when, c):
			varying = append(varying, c)
		}
	}
	if len(varying) > 0 {
		s.notify("Left out what differs between one patient's results: %s.", listed(varying))
	}
	// A date that is the same in all a patient's rows is the patient's, unless there is no other.
	if theirs := slices.DeleteFunc(slices.Clone(when), func(c *Column) bool { return c.constantWithin(patients) != nil }); len(theirs) > 0 {
		when = theirs
	} else if s.plan.At == "" {
		when = nil
	} else if theirs := slices.DeleteFunc(slices.Clone(when), func(c *Column) bool { return c == index || !timeHeaders[c.key] }); len(theirs) > 0 {
		when = theirs
	}
	s.keepRows(patients.firstRows(), own)
	long.name = widenedName
	used := map[*Table]bool{}
	layout.lookUpNames(s.plan.Joined, used)
	s.plan.Joined = slices.DeleteFunc(slices.Clone(s.plan.Joined), func(t *Table) bool { return used[t] })
	j := &join{Table: &long, main: s, keys: keys, when: when, long: layout}
	if err := j.run(s.Column(key.Name)); err != nil || len(occasional) == 0 {
		return err
	}
	// What only some results have, such as a flag, is not known before them.
	results := j.results(j.patients)
	for i, c := range occasional {
		occasional[i] = j.timeline.pick(c, results, recipe.Recipe{})
	}
	return s.add(fromWide, occasional)
}

// fillsPatients reports a column whose values are in all of a patient's rows, or only in the first.
// Filled has each patient's first row with a value.
func (c *Column) fillsPatients(patients *roster, filled []int32) bool {
	rows, values, firsts := make([]int, len(filled)), make([]int, len(filled)), patients.firstRows()
	for row, patient := range patients.of {
		if rows[patient]++; !IsMissing(c.Text(row)) {
			values[patient]++
		}
	}
	for patient, row := range filled {
		if row != absent && (row != firsts[patient] || values[patient] > 1 && values[patient] < rows[patient]) {
			return false
		}
	}
	return true
}

// looksLong wants several tests for a patient, and values that are mostly numbers and not the outcome.
func (s *shaper) looksLong(key *Column, layout *longLayout) bool {
	patients := newRoster(s.Rows, key).size()
	return !s.among(s.plan.Outcomes, layout.values[0]) && layout.values[0].mostly(isValue) &&
		4*newRoster(s.Rows, key, layout.tests[0]).size() > 5*patients
}

// constantWithin returns a row of each patient that has the column's one value, or nil if any has two.
func (c *Column) constantWithin(patients *roster) []int32 {
	rows := slices.Repeat([]int32{absent}, patients.size())
	for row, patient := range patients.of {
		switch cell := c.identifier(row); {
		case patient == absent || IsMissing(cell):
		case rows[patient] == absent:
			rows[patient] = int32(row)
		case cell != c.identifier(int(rows[patient])):
			return nil
		}
	}
	return rows
}
