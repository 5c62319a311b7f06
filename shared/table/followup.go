package table

import (
	"fmt"
	"math"
	"slices"
)

// checkFirstInstances asks for an index time where a repeating instrument's first instance would give predictors, and may
// be follow-up: it has the outcome too, or a date after the record's first.
func (s *shaper) checkFirstInstances(d *study, isBaseline func(row int) bool, outcomes []*Column) error {
	if s.plan.At != "" || len(outcomes) == 0 || d.instance == nil {
		return nil
	}
	fields := s.where(func(c *Column) bool {
		return c != d.record && c.Role == "" && !c.Unnamed && c.Kind != Date && !slices.Contains(outcomes, c)
	})
	dates := s.eventDates()
	days, starts, err := d.firstDays(dates, isBaseline)
	if err != nil {
		return err
	}
	ask := func(field *Column, reason string) error {
		return &UndecidedError{Question: AskAt, Choices: namesOf(dates),
			Problem: fmt.Sprintf("%q repeats %s, and there is no index time, so it could be from after the prediction", field.Name, reason)}
	}
	for row, patient := range d.patients.of {
		if !isBaseline(row) || !d.isRepeat(row) {
			continue
		}
		field := slices.IndexFunc(fields, func(c *Column) bool { return !c.isBlank(row) })
		later := slices.IndexFunc(days, func(own []float64) bool { return own[row] > starts[patient] })
		switch {
		case field < 0:
		case !outcomes[0].isBlank(row):
			return ask(fields[field], fmt.Sprintf("with the outcome %q", outcomes[0].Name))
		case later >= 0 && d.instance.identifier(row) == "1":
			return ask(fields[field], fmt.Sprintf("with %q, which on line %d is after the record's first date", dates[later].Name, s.Line(row)))
		}
	}
	return nil
}

// firstDays returns the days of each column, and the earliest in each record's baseline.
func (d *study) firstDays(dates []*Column, isBaseline func(row int) bool) (days [][]float64, starts []float64, err error) {
	days, starts = make([][]float64, len(dates)), slices.Repeat([]float64{math.Inf(1)}, d.patients.size())
	for i, c := range dates {
		if days[i], err = c.Dates(); err != nil {
			return nil, nil, err
		}
		for row, patient := range d.patients.of {
			if isBaseline(row) && days[i][row] < starts[patient] {
				starts[patient] = days[i][row]
			}
		}
	}
	return days, starts, nil
}
