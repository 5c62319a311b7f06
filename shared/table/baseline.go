package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"lbc/shared/table/recipe"
)

// baselineRows returns the rows that give predictors, and those of them within the window. Of a repeating instrument,
// they are the instances up to the index time, or without one the first, since later ones may follow the outcome.
func (s *shaper) baselineRows(d *study, outcomes []*Column) (known, recent []result, err error) {
	isBaseline, err := s.baselineEvents(d, outcomes)
	if err != nil {
		return nil, nil, err
	}
	if err := s.checkFirstInstances(d, isBaseline, outcomes); err != nil {
		return nil, nil, err
	}
	indexes, at, err := s.repeatTimes(d, isBaseline, outcomes)
	if err != nil {
		return nil, nil, err
	}
	skipped := 0
	for row, patient := range d.patients.of {
		r := result{patient: patient, row: int32(row), at: math.Inf(-1)}
		switch {
		case !isBaseline(row):
		case !d.isRepeat(row), s.plan.At == recipe.NoIndex, at == nil && d.instance.identifier(row) == "1":
			known, recent = append(known, r), append(recent, r)
		case at == nil || math.IsNaN(at[row]):
			skipped++
		case at[row] <= indexes[patient]:
			r.at = at[row]
			if known = append(known, r); s.plan.Window == 0 || r.at >= indexes[patient]-s.plan.Window*secondsPerDay {
				recent = append(recent, r)
			}
		}
	}
	if at == nil && s.plan.At != recipe.NoIndex && slices.ContainsFunc(known, func(r result) bool { return d.isRepeat(int(r.row)) }) {
		s.notify("A repeating instrument gives only its first instance, which is taken to be known at the baseline. With dates and an index time, it gives the last up to then.")
	} else if at != nil && skipped > 0 {
		s.notify("Left out %s of repeating instruments with no date, which could be after the index time.", counted(skipped, "row"))
	}
	return known, recent, nil
}

// baselineEvents takes the plan's, after settling them. One that is named with its arm counts only there.
func (s *shaper) baselineEvents(d *study, outcomes []*Column) (func(row int) bool, error) {
	if len(d.names) == 0 {
		return func(int) bool { return true }, nil
	}
	if s.plan.Baseline == "" {
		if err := s.chooseBaseline(d, outcomes); err != nil {
			return nil, err
		}
	}
	chosen := map[[2]string]bool{}
	for name := range strings.SplitSeq(s.plan.Baseline, ",") {
		_, arm := cutArm(strings.TrimSpace(name))
		// A site may have no records in one of the study's arms.
		if event := d.find(name); event != "" {
			chosen[[2]string{arm, event}] = true
		} else if arm == "" || slices.Contains(d.arms, arm) {
			return nil, &UndecidedError{Question: AskBaseline, Choices: d.names, Problem: fmt.Sprintf("the export has no event %q for the baseline", name)}
		}
	}
	isBaseline := func(row int) bool {
		return chosen[[2]string{"", d.events[row]}] || chosen[[2]string{d.arms[row], d.events[row]}]
	}
	served := make([]bool, d.patients.size())
	for row, patient := range d.patients.of {
		served[patient] = served[patient] || isBaseline(row)
	}
	if without := count(served, false); without > 0 {
		s.notify("The baseline %q is missing for %s, so nothing of theirs is a predictor.", s.plan.Baseline, counted(without, "record"))
	}
	return isBaseline, nil
}

// offerForBaseline names the first of a column's events, unless that is the outcome's or in the baseline already.
func (s *shaper) offerForBaseline(events []string, outcomeEvent string) {
	if len(events) > 0 && events[0] != "" && events[0] != outcomeEvent && !slices.Contains(strings.Split(s.plan.Baseline, ","), events[0]) {
		s.notify("If the event %q also comes before the prediction, add it to the baseline (--baseline %s,%[1]s).", events[0], s.plan.Baseline)
	}
}

// chooseBaseline takes the event with which most records of each arm begin. A model keeps it, so that
// the order of a site's rows does not count.
func (s *shaper) chooseBaseline(d *study, outcomes []*Column) error {
	starts, commonest := map[[2]string]int{}, map[string]string{}
	for _, row := range d.patients.firstRows() {
		arm, event := d.arms[row], d.events[row]
		if starts[[2]string{arm, event}]++; starts[[2]string{arm, event}] > starts[[2]string{arm, commonest[arm]}] {
			commonest[arm] = event
		}
	}
	var names, withArms []string
	for _, arm := range slices.Sorted(maps.Keys(commonest)) {
		if doubt := s.doubtBaseline(d, arm, commonest[arm], outcomes); doubt != "" {
			return &UndecidedError{Question: AskBaseline, Choices: d.names,
				Problem: fmt.Sprintf("records begin with the event %q, but %s, so the rows may have been sorted", commonest[arm], doubt)}
		}
		name := strings.ReplaceAll(commonest[arm], ",", "")
		names, withArms = append(names, name), append(withArms, name+"_arm_"+arm)
	}
	if s.plan.Baseline = names[0]; len(slices.Compact(names)) > 1 {
		s.plan.Baseline = strings.Join(withArms, ",")
	}
	return nil
}

// doubtBaseline says why an event may not be the first of its arm, or returns "".
func (s *shaper) doubtBaseline(d *study, arm, event string, outcomes []*Column) string {
	var own, others []int
	for row := range s.Rows {
		if d.arms[row] == arm && d.events[row] == event {
			own = append(own, row)
		} else if d.arms[row] == arm {
			others = append(others, row)
		}
	}
	fills := func(c *Column, rows []int) bool {
		return slices.ContainsFunc(rows, func(row int) bool { return !c.isBlank(row) })
	}
	fields := s.where(func(c *Column) bool {
		return c != d.record && c.Role != RoleIgnore && !c.Unnamed && !slices.Contains(outcomes, c) && !c.cells.blank()
	})
	// A project's first form is that of its first event.
	switch {
	case len(fields) == 0 || !fills(fields[0], others):
	case event == d.find(s.plan.Event):
		return "that is the outcome's event"
	case !fills(fields[0], own):
		return fmt.Sprintf("the first field, %q, is filled in only at others", fields[0].Name)
	}
	for _, c := range slices.DeleteFunc(fields, func(c *Column) bool { return c.Kind != Date }) {
		days, err := c.Dates()
		if err != nil {
			continue
		}
		starts, earlier := slices.Repeat([]float64{math.NaN()}, d.patients.size()), map[string]int{}
		for _, row := range slices.Backward(own) {
			if !math.IsNaN(days[row]) {
				starts[d.patients.of[row]] = days[row]
			}
		}
		for _, row := range others {
			if start := starts[d.patients.of[row]]; days[row] < start {
				earlier[d.events[row]]++
			} else if days[row] >= start {
				earlier[d.events[row]]--
			}
		}
		if at := slices.IndexFunc(d.names, func(other string) bool { return earlier[other] > 0 }); at >= 0 {
			return fmt.Sprintf("%q is earlier at %q", c.Name, d.names[at])
		}
	}
	return ""
}

// repeatTimes returns each record's index time and each row's latest date, or nil without either.
func (s *shaper) repeatTimes(d *study, isBaseline func(row int) bool, outcomes []*Column) (indexes, at []float64, err error) {
	if d.instance == nil || s.plan.At == "" || s.plan.At == recipe.NoIndex {
		return nil, nil, nil
	}
	index, err := s.indexColumn("the export")
	when := slices.DeleteFunc(s.timeColumns(s.plan.Recipe), func(c *Column) bool { return c == index || slices.Contains(outcomes, c) })
	if err != nil || len(when) == 0 {
		return nil, nil, err
	}
	byRow, at, err := times(index, s.Table, when, false, s.plan.Zone)
	// Where the baseline asks for the index time, a later visit's does not stand in for one that is missing.
	asked := false
	for row, time := range byRow {
		asked = asked || isBaseline(row) && !math.IsNaN(time)
	}
	indexes = slices.Repeat([]float64{math.NaN()}, d.patients.size())
	for row, time := range byRow {
		if patient := d.patients.of[row]; (isBaseline(row) || !asked) && !math.IsNaN(time) && !(indexes[patient] <= time) {
			indexes[patient] = time
		}
		// An instance's own date can be in the column of the index time.
		if index == s.named(s.plan.At) && (math.IsNaN(at[row]) || time > at[row]) {
			at[row] = time
		}
	}
	return indexes, at, err
}
