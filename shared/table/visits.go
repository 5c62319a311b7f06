package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/table/recipe"
)

// visitKeys head a column that names or numbers a study's visits.
var visitKeys = regexp.MustCompile(`^(a|study|visit|followup|fu|hospital|treatment|postop)?` +
	`(visit|timepoint|wave|cycle|session|period|phase|epoch|occasion|followup|pod|(hour|day|week|month|year)s?)` +
	`(n|no|nr|num|number|name|label|code|(since|from|after|post).*)?$`)

// chosenVisits returns the table's column that the plan names visits of, or nil, and those visits.
func (j *join) chosenVisits() (column *Column, visits []string) {
	for name, visit := range j.main.plan.Visits {
		if c := j.named(name); c != nil && !isStayChoice(visit) && (column == nil || c == column) {
			column, visits = c, append(visits, ValueKey(visit))
		}
	}
	return column, visits
}

// visitName has no comma, which parts the plan's choices.
func (c *Column) visitName(row int) string {
	return strings.ReplaceAll(c.identifier(row), ",", "")
}

// settleVisits finds the column of visits that stands in for dates. Unless the plan chooses among them, it returns
// that column and the main table's like it, by which rows are then matched.
func (j *join) settleVisits() (own, theirs []*Column, err error) {
	chosen, _ := j.chosenVisits()
	candidates := j.where(func(c *Column) bool {
		return c == chosen || chosen == nil && visitKeys.MatchString(c.key) && !slices.Contains(j.keys, c)
	})
	if len(candidates) == 0 {
		return nil, nil, nil
	}
	patients, dates := newRoster(j.Rows, j.keys...), slices.DeleteFunc(slices.Clone(j.when), func(c *Column) bool { return c == chosen })
	// A date that is the same in all a patient's rows, as that of enrolment is, cannot keep later visits out.
	if slices.ContainsFunc(dates, func(c *Column) bool { return c.constantWithin(patients) == nil }) {
		return nil, nil, nil
	}
	j.when = dates
	for _, c := range candidates {
		varies := c.constantWithin(patients) == nil
		switch same := j.main.headed([]string{c.key}); {
		case c == chosen && (varies || len(dates) == 0):
			j.visit = c
		case varies && same != nil:
			j.visit = c
			j.main.notify("%s: its rows are matched by %q too.", j.name, c.Name)
			return same, []*Column{c}, nil
		// The numbers of admissions are each one patient's, and no plan could choose among them. A lone patient cannot show that.
		case err == nil && varies && (c.recursAcross(patients) || patients.size() == 1 && j.main.plan.Visit != "") && j.main.plan.At != recipe.NoIndex:
			err = j.askVisit(c, fmt.Sprintf("%s has several visits in %q without their dates, so results from after the prediction could not be left out", j.name, c.Name))
		}
	}
	return nil, nil, err
}

// recursAcross reports whether two patients share one of the column's values.
func (c *Column) recursAcross(patients *roster) bool {
	owners := map[string]int32{}
	for row, patient := range patients.of {
		if visit := c.identifier(row); patient != absent && !IsMissing(visit) {
			if owner, known := owners[visit]; known && owner != patient {
				return true
			}
			owners[visit] = patient
		}
	}
	return false
}

// askVisit offers the column's first visits, and all of them.
func (j *join) askVisit(c *Column, problem string) error {
	const mostVisits = 6
	var visits []string
	for row := 0; row < j.Rows && len(visits) < mostVisits; row++ {
		if visit := c.visitName(row); !IsMissing(visit) && !slices.Contains(visits, visit) {
			visits = append(visits, visit)
		}
	}
	return j.offerVisits(c, problem, append(visits, recipe.AllVisits))
}

// offerVisits adds each to the plan's choices.
func (j *join) offerVisits(c *Column, problem string, visits []string) error {
	ask, name := &UndecidedError{Question: AskVisit, Problem: problem}, strings.NewReplacer(",", " ", "=", " ").Replace(c.Name)
	for _, visit := range visits {
		ask.Choices = append(ask.Choices, strings.TrimPrefix(j.main.plan.Visit+","+name+"="+visit, ","))
	}
	return ask
}

// leaveOutOtherVisits keeps the plan's visits. A number keeps the lower ones too, and puts them in order.
func (j *join) leaveOutOtherVisits() error {
	c, chosen := j.chosenVisits()
	if c == nil || c != j.visit || slices.Contains(chosen, recipe.AllVisits) {
		return nil
	}
	highest := math.Inf(-1)
	for _, visit := range chosen {
		if number, _, _, ok := parsePlain(visit); ok {
			highest = max(highest, number)
		}
	}
	others, order := 0, slices.Repeat([]float64{math.NaN()}, j.Rows)
	if j.at == nil {
		j.at = order
	}
	for row := range j.patients {
		if number, _, _, ok := parsePlain(c.Text(row)); ok && number <= highest && !c.entry.meansMissing(c.Text(row)) {
			order[row] = number
		} else if !slices.Contains(chosen, ValueKey(c.visitName(row))) && !slices.Contains(chosen, ValueKey(c.Label(c.Text(row)))) {
			j.patients[row], others = absent, others+1
		}
	}
	if others == j.Rows {
		return j.askVisit(c, fmt.Sprintf("%s has no visit %q in %q", j.name, chosen[0], c.Name))
	}
	j.main.notify("%s: left out %s of other visits in %q.", j.name, counted(others, "row"), c.Name)
	return nil
}
