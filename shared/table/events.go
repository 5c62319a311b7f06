package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/table/recipe"
)

// armSuffix ends an event's name in a raw export and in a label export.
var armSuffix = regexp.MustCompile(`(?i)(?:_arm_|\s*\(arm )(\d+)\w?(?:[:)].*)?$`)

// study is a REDCap export with events or repeating instruments.
type study struct {
	patients *roster
	// events has each row's event without its arm, as a key, and arms the arm. Names has the spellings.
	events, arms []string
	names        map[string]string
	// instance is nil unless instruments repeat.
	instance *Column
}

// findStudy returns nil unless REDCap wrote several rows for some record.
func (s *shaper) findStudy() *study {
	ignored := func(keys ...string) *Column {
		return first(slices.DeleteFunc(s.headed(keys), func(c *Column) bool { return c.Role != RoleIgnore }))
	}
	event, instance := ignored("redcapeventname", "eventname"), ignored("redcaprepeatinstance", "repeatinstance")
	if event == nil && instance == nil {
		return nil
	}
	d := &study{
		patients: newRoster(s.Rows, s.Columns[0]), instance: instance,
		events: make([]string, s.Rows), arms: make([]string, s.Rows), names: map[string]string{},
	}
	if d.patients.size() == s.Rows || slices.Contains(d.patients.of, absent) {
		return nil
	}
	known := map[string][2]string{}
	for row := 0; event != nil && row < s.Rows; row++ {
		name := event.Text(row)
		if _, ok := known[name]; !ok {
			arm := append(armSuffix.FindStringSubmatch(name), "", "")[1]
			known[name] = [2]string{eventKey(name), arm}
			d.names[eventKey(name)] = armSuffix.ReplaceAllString(name, "")
		}
		d.events[row], d.arms[row] = known[name][0], known[name][1]
	}
	return d
}

func eventKey(name string) string {
	return HeaderKey(armSuffix.ReplaceAllString(strings.TrimSpace(name), ""))
}

// eventsWith returns the events in which a column has values, in order.
func (d *study) eventsWith(c *Column) (events []string) {
	for row, event := range d.events {
		if !slices.Contains(events, event) && !c.isBlank(row) {
			events = append(events, event)
		}
	}
	return events
}

func (d *study) spell(events []string) (names []string) {
	for _, event := range events {
		names = append(names, d.names[event])
	}
	return names
}

func (d *study) isRepeat(row int) bool {
	return d.instance != nil && d.instance.Text(row) != ""
}

// collapseEvents makes one row of each record: its baseline, with the outcome of one event.
func (s *shaper) collapseEvents() error {
	if s.plan.Event == recipe.EachEvent {
		return nil
	}
	d := s.findStudy()
	if d == nil {
		return nil
	}
	outcomes := s.where(func(c *Column) bool {
		return s.among(s.plan.Outcomes, c) || c.Role == RoleOutcome
	})
	if len(outcomes) > 0 {
		if err := s.chooseEvent(d, cmp.Or(s.named(append(s.plan.Outcomes, "")[0]), outcomes[0])); err != nil || s.plan.Event == recipe.EachEvent {
			return err
		}
	}
	baseline, err := s.baselineRows(d)
	if err != nil {
		return err
	}
	rows := d.patients.firstRows()
	records := &roster{keyIndex: d.patients.keyIndex, of: make([]int32, len(rows))}
	var final []result
	for patient := range records.of {
		records.of[patient] = int32(patient)
	}
	for row, patient := range d.patients.of {
		if s.plan.Event == recipe.LastEvent || d.events[row] == eventKey(s.plan.Event) {
			final = append(final, result{patient: patient, row: int32(row)})
		}
	}
	line, plan := newTimeline(records, timeless(len(rows))), recipe.Recipe{Pick: s.plan.Pick}
	var columns, later []*Column
	for _, c := range s.Columns {
		switch {
		case c == s.Columns[0]:
			columns = append(columns, c.picked(rows))
		case bookkeepingHeaders[c.key] || c.key == "eventname":
		case slices.Contains(outcomes, c):
			columns = append(columns, line.pick(c, final, recipe.Recipe{}))
		default:
			picked := line.pick(c, baseline, plan)
			if columns = append(columns, picked); picked.cells.blank() && !c.cells.blank() && c.Role == "" {
				later, picked.Spent = append(later, c), "it has values only after the baseline"
			}
		}
	}
	s.notify("The export's %s became one for each of %s, with the predictors of the baseline.", counted(s.Rows, "row"), counted(len(rows), "record"))
	if len(outcomes) > 0 && len(d.names) > 0 {
		s.notify("The outcome is that of the event %q.", s.plan.Event)
	}
	if len(later) > 0 {
		s.notify("Left out %s that have values only after the baseline, such as %q.", counted(len(later), "column"), later[0].Name)
	}
	s.keepRows(rows, columns)
	return nil
}

// chooseEvent settles the plan's event. Rows stay rows where each that has an outcome is complete in itself.
func (s *shaper) chooseEvent(d *study, outcome *Column) error {
	events := d.eventsWith(outcome)
	ask := &UndecidedError{Question: AskEvent, Choices: d.spell(events)}
	switch chosen := s.plan.Event; {
	case chosen == recipe.LastEvent || d.names[eventKey(chosen)] != "" && chosen != "":
	case len(d.names) == 0 && chosen != "", len(events) == 0:
		s.plan.Event = recipe.LastEvent
	case chosen != "":
		ask.Problem = fmt.Sprintf("the export has no event %q", chosen)
		return ask
	case s.rowsAreComplete(d, outcome):
		s.plan.Event = recipe.EachEvent
		s.notify("Each row of the export has its own predictors and outcome, and stays a row. Name an event to get one row for each record.")
	case len(events) == 1:
		s.plan.Event = cmp.Or(d.names[events[0]], recipe.LastEvent)
	default:
		ask.Problem = fmt.Sprintf("the outcome %q is recorded at %d events, and a record's predictors are in other rows", outcome.Name, len(events))
		return ask
	}
	return nil
}

// rowsAreComplete reports several outcomes for a record, in events that each have every predictor.
func (s *shaper) rowsAreComplete(d *study, outcome *Column) bool {
	type kind struct {
		event  string
		repeat bool
	}
	kindsWith := func(c *Column) (kinds map[kind]bool, rows int) {
		kinds = map[kind]bool{}
		for row, event := range d.events {
			if !c.isBlank(row) {
				kinds[kind{event, d.isRepeat(row)}], rows = true, rows+1
			}
		}
		return kinds, rows
	}
	needed, outcomes := kindsWith(outcome)
	return outcomes > d.patients.size() && !slices.ContainsFunc(s.Columns, func(c *Column) bool {
		has, rows := kindsWith(c)
		for k := range needed {
			if !has[k] && rows > 0 && c.Role == "" {
				return true
			}
		}
		return false
	})
}

// baselineRows returns the rows that give predictors. Of a repeating instrument, those are the
// instances up to the index time, or without one the first, since later ones may follow the outcome.
func (s *shaper) baselineRows(d *study) (rows []result, err error) {
	isBaseline, err := s.baselineEvents(d)
	if err != nil {
		return nil, err
	}
	indexes, at, err := s.repeatTimes(d)
	if err != nil {
		return nil, err
	}
	skipped := 0
	for row, patient := range d.patients.of {
		r := result{patient: patient, row: int32(row), at: math.Inf(-1)}
		switch {
		case !isBaseline(row):
		case !d.isRepeat(row) || s.plan.At == recipe.NoIndex:
			rows = append(rows, r)
		case at != nil && !math.IsNaN(at[row]):
			if r.at = at[row]; r.at <= indexes[patient] && (s.plan.Window == 0 || r.at >= indexes[patient]-s.plan.Window*secondsPerDay) {
				rows = append(rows, r)
			}
		case at == nil && d.instance.identifier(row) == "1":
			rows = append(rows, r)
		default:
			skipped++
		}
	}
	if skipped > 0 && at == nil {
		s.notify("Of a repeating instrument, only the first instance is used. Name an index time to use the last before it.")
	} else if skipped > 0 {
		s.notify("Left out %s of repeating instruments with no date, which could be after the index time.", counted(skipped, "row"))
	}
	return rows, nil
}

// baselineEvents takes the plan's, or the event with which most records of each arm begin.
func (s *shaper) baselineEvents(d *study) (func(row int) bool, error) {
	if s.plan.Baseline != "" && len(d.names) > 0 {
		chosen := map[string]bool{}
		for name := range strings.SplitSeq(s.plan.Baseline, ",") {
			if chosen[eventKey(name)] = true; d.names[eventKey(name)] == "" {
				return nil, fmt.Errorf("the export has no event %q for the baseline: choose among %q", name, d.spell(d.eventsWith(s.Columns[0])))
			}
		}
		return func(row int) bool { return chosen[d.events[row]] }, nil
	}
	starts, commonest := map[[2]string]int{}, map[string]string{}
	for _, row := range d.patients.firstRows() {
		arm, event := d.arms[row], d.events[row]
		if starts[[2]string{arm, event}]++; starts[[2]string{arm, event}] > starts[[2]string{arm, commonest[arm]}] {
			commonest[arm] = event
		}
	}
	return func(row int) bool { return d.events[row] == commonest[d.arms[row]] }, nil
}

// repeatTimes returns each record's index time and each row's latest date, or nil without either.
func (s *shaper) repeatTimes(d *study) (indexes, at []float64, err error) {
	if d.instance == nil || s.plan.At == "" || s.plan.At == recipe.NoIndex {
		return nil, nil, nil
	}
	index, err := s.indexColumn("the export")
	when := slices.DeleteFunc(s.timeColumns(s.plan.Recipe), func(c *Column) bool { return c == index })
	if err != nil || len(when) == 0 {
		return nil, nil, err
	}
	byRow, at, err := times(index, s.Table, when, false, s.plan.Zone)
	indexes = slices.Repeat([]float64{math.NaN()}, d.patients.size())
	for row, time := range byRow {
		if patient := d.patients.of[row]; math.IsNaN(indexes[patient]) {
			indexes[patient] = time
		}
	}
	return indexes, at, err
}
