package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/table/internal/icd"
	"lbc/shared/table/recipe"
)

// armSuffix ends an event's name in a raw export and in a label export. REDCap adds a letter to tell
// apart events whose names it has shortened to the same.
var armSuffix = regexp.MustCompile(`(?i)(?:_arm_|\s*\(arm )(\d+)([a-z]?)(?:[:)].*)?$`)

// study is a REDCap export with events or repeating instruments.
type study struct {
	record   *Column
	patients *roster
	// events has each row's event without its arm, and arms the arm. Names lists the events.
	events, arms, names []string
	// instance is nil unless instruments repeat.
	instance *Column
}

// findStudy returns nil unless REDCap wrote several rows for some record, or the plan names a baseline.
func (s *shaper) findStudy() *study {
	ignored := func(keys ...string) *Column {
		return first(slices.DeleteFunc(s.headed(keys), func(c *Column) bool { return c.Role != RoleIgnore }))
	}
	event, instance := ignored("redcapeventname", "eventname"), ignored("redcaprepeatinstance", "repeatinstance")
	if event == nil && instance == nil {
		return nil
	}
	d := &study{record: s.recordColumn(), instance: instance, events: make([]string, s.Rows), arms: make([]string, s.Rows)}
	d.patients = newRoster(s.Rows, d.record)
	// A centre that is a field of the first form is not in a record's other rows.
	if keys := s.withCentre(d.record, s.plan); len(keys) > 1 && !slices.Contains(newRoster(s.Rows, keys[1]).of, absent) {
		d.patients = newRoster(s.Rows, keys...)
	}
	if d.patients.size()+count(d.patients.of, absent) == s.Rows && (event == nil || s.plan.Baseline == "") {
		return nil
	}
	known := map[string][2]string{}
	for row := 0; event != nil && row < s.Rows; row++ {
		cell := event.Text(row)
		if _, ok := known[cell]; !ok {
			name, arm := cutArm(cell)
			if known[cell] = [2]string{name, arm}; name != "" && !slices.Contains(d.names, name) {
				d.names = append(d.names, name)
			}
		}
		d.events[row], d.arms[row] = known[cell][0], known[cell][1]
	}
	return d
}

func cutArm(text string) (event, arm string) {
	parts := armSuffix.FindStringSubmatch(text)
	if parts == nil {
		return text, ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, parts[0])+"_"+parts[2], "_"), parts[1]
}

// find returns the event that a name means, or "". The exact spelling comes first, as "Day -1" is not "Day 1".
func (d *study) find(name string) string {
	name, _ = cutArm(strings.TrimSpace(name))
	if slices.Contains(d.names, name) {
		return name
	}
	if at := slices.IndexFunc(d.names, func(event string) bool { return HeaderKey(event) == HeaderKey(name) }); at >= 0 {
		return d.names[at]
	}
	return ""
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

func (d *study) isRepeat(row int) bool {
	return d.instance != nil && !d.instance.isBlank(row)
}

// collapseEvents collapses the main table, and each joined export in which no dates can keep later events out.
func (s *shaper) collapseEvents() error {
	if err := s.collapse(); err != nil || s.plan.At == recipe.NoIndex {
		return err
	}
	s.plan.Joined = slices.Clone(s.plan.Joined)
	for i, t := range s.plan.Joined {
		own := *t
		own.Notices = slices.Clone(t.Notices)
		joined := &shaper{Table: &own, plan: s.plan}
		if d := joined.findStudy(); d == nil || d.names == nil || len(t.timeColumns(s.plan.Recipe)) > 0 {
			continue
		}
		joined.plan.At = ""
		if err := joined.collapse(); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		s.plan.Joined[i], s.plan.Event, s.plan.Baseline = &own, joined.plan.Event, joined.plan.Baseline
	}
	return nil
}

// collapse makes one row of each record: its baseline, with the outcome of one event.
func (s *shaper) collapse() error {
	if s.plan.Event == recipe.EachEvent {
		return nil
	}
	d := s.findStudy()
	if d == nil {
		return nil
	}
	if err := s.checkRows(d); err != nil {
		return err
	}
	outcomes := s.where(func(c *Column) bool {
		return s.among(s.plan.Outcomes, c) || c.Role == RoleOutcome
	})
	if len(outcomes) > 0 {
		if err := s.chooseEvent(d, cmp.Or(s.named(append(s.plan.Outcomes, "")[0]), outcomes[0])); err != nil || s.plan.Event == recipe.EachEvent {
			return err
		}
	}
	known, baseline, err := s.baselineRows(d, outcomes)
	if err != nil {
		return err
	}
	rows := d.patients.firstRows()
	var final []result
	event := d.find(s.plan.Event)
	for row, patient := range d.patients.of {
		if s.plan.Event == recipe.LastEvent || d.events[row] == event {
			final = append(final, result{patient: patient, row: int32(row)})
		}
	}
	line, plan := rowByRow(len(rows)), recipe.Recipe{Pick: s.plan.Pick}
	var columns, later []*Column
	for _, c := range s.Columns {
		switch {
		case c == d.record:
			columns = append(columns, c.picked(rows))
		case bookkeepingHeaders[c.key] || c.key == "eventname":
		case slices.Contains(outcomes, c):
			columns = append(columns, line.pick(c, final, recipe.Recipe{}))
		default:
			picked := line.pick(c, baseline, plan)
			if columns = append(columns, picked); picked.cells.blank() && !c.cells.blank() && c.Role == "" {
				later, picked.Spent = append(later, c), "none of its values is known at the baseline"
			}
		}
	}
	s.notify("The export's %s became one for each of %s, with the predictors of the baseline.", counted(s.Rows, "row"), counted(len(rows), "record"))
	if len(outcomes) > 0 && len(d.names) > 0 {
		s.notify("The baseline is %q, and the outcome is that of the event %q.", s.plan.Baseline, s.plan.Event)
	}
	if len(later) > 0 {
		s.notify("Left out %s with no value that is known at the baseline, such as %q.", counted(len(later), "column"), later[0].Name)
		s.offerForBaseline(d.eventsWith(later[0]), event)
	}
	// Each instance of a repeating instrument adds its diagnosis to those before.
	if codes := s.where(func(c *Column) bool { return s.groups(s.Table, c) }); len(codes) > 0 && d.instance != nil {
		sets := s.conditionsOf(s.Table, codes)
		s.conditions = make([]icd.Set, len(rows))
		for _, r := range known {
			s.conditions[r.patient] |= sets[r.row]
		}
	}
	s.keepRows(rows, columns)
	return nil
}

// checkRows refuses what REDCap never writes, as when two projects' exports were stacked.
func (s *shaper) checkRows(d *study) error {
	type visit struct {
		patient    int32
		event, arm string
	}
	lines := map[visit]int{}
	for row, patient := range d.patients.of {
		switch own := (visit{patient, d.events[row], d.arms[row]}); {
		case patient == absent || own.event == "" && len(d.names) > 0:
			return fmt.Errorf("line %d lacks its %q or its event: fill that in, or delete the line", s.Line(row), d.record.Name)
		case d.isRepeat(row):
		case lines[own] > 0:
			return fmt.Errorf("lines %d and %d have the same %q and event: if they are different patients, name the column of centres",
				lines[own], s.Line(row), d.record.Name)
		default:
			lines[own] = s.Line(row)
		}
	}
	return nil
}

// chooseEvent settles the plan's event. Rows stay rows where each that has an outcome is complete in itself.
func (s *shaper) chooseEvent(d *study, outcome *Column) error {
	events := d.eventsWith(outcome)
	ask := &UndecidedError{Question: AskEvent, Choices: events}
	switch chosen := s.plan.Event; {
	case chosen == recipe.LastEvent || d.find(chosen) != "":
	case len(d.names) == 0 && chosen != "", len(events) == 0:
		s.plan.Event = recipe.LastEvent
	case chosen != "":
		ask.Problem = fmt.Sprintf("the export has no event %q", chosen)
		return ask
	case s.rowsAreComplete(d, outcome):
		s.plan.Event = recipe.EachEvent
		s.notify("Each row of the export has its own predictors and outcome, and stays a row. Name an event to get one row for each record.")
	case len(events) == 1:
		s.plan.Event = cmp.Or(events[0], recipe.LastEvent)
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
