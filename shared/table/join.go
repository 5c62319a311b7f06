package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"lbc/shared/bulk"
	"lbc/shared/table/recipe"
)

// join is one table on its way into the main one.
type join struct {
	*Table
	main *shaper
	// keys are the patient's column and any centre's.
	keys []*Column
	// when is empty if the table has no dates, and long is nil unless it has one result in each row.
	when []*Column
	long *longLayout
	// codes are the columns whose diagnoses become conditions.
	codes []*Column
	// visit is any column of visits that decides which rows count, in place of dates.
	visit *Column
	// ownStay matches rows by admission too. With earlierOnly, their admission must have ended before the index time.
	ownStay, earlierOnly bool
	// patients and at have each row's patient and time. A row that cannot count has an absent patient.
	patients []int32
	at       []float64
	timeline *timeline
	roster   *roster
}

func (s *shaper) joinAll() error {
	if len(s.plan.Joined) == 0 {
		return nil
	}
	key := s.patientKey()
	if key == nil {
		shared := s.where(func(c *Column) bool {
			return slices.ContainsFunc(s.plan.Joined, func(t *Table) bool { return t.headed([]string{c.key}) != nil })
		})
		return &UndecidedError{Problem: "the tables cannot be joined until the column that tells patients apart is named", Question: AskKey, Choices: namesOf(shared)}
	}
	var tables, lists []*Table
	for _, t := range s.plan.Joined {
		switch {
		case t.keyLike(key) == nil:
			lists = append(lists, t)
		// A table of admissions can bring the index time for the others.
		case s.named(s.plan.At) == nil && t.named(s.plan.At) != nil:
			tables = slices.Insert(tables, 0, t)
		default:
			tables = append(tables, t)
		}
	}
	used := map[*Table]bool{}
	for _, t := range tables {
		keys, err := s.keysIn(t, key)
		if err != nil {
			return err
		}
		j := &join{Table: t, main: s, keys: keys, when: t.timeColumns(s.plan.Recipe)}
		if j.onlyDatesStays() {
			continue
		}
		if j.long = t.findLongLayout(s.plan, slices.Concat(j.keys, j.when)); j.long != nil {
			j.long.lookUpNames(lists, used)
		}
		for _, notice := range t.Notices {
			s.notify("%s: %s", t.name, notice)
		}
		if err := j.run(key); err != nil {
			return err
		}
	}
	for _, t := range lists {
		if !used[t] && !slices.ContainsFunc(t.Columns, (*Column).HoldsDiagnoses) {
			return fmt.Errorf("%s has no column %q, and lists the names of no other table's tests: give its patients' column that name", t.name, key.Name)
		}
	}
	return nil
}

func (j *join) run(key *Column) error {
	j.codes = j.where(func(c *Column) bool { return j.main.groups(j.Table, c) })
	if err := j.place(key); err != nil {
		return err
	}
	if j.long != nil {
		if len(j.codes) > 0 && j.long.item != "" {
			j.addDiagnoses(j.results(j.patients))
		}
		return j.addTests()
	}
	columns, err := j.values(key)
	if err != nil || len(columns) == 0 {
		return err
	}
	headers := j.headers()
	if other := j.main.wide[headers]; other != "" {
		advice := "if they are parts of one table, save them as one file, and if not, give their columns different names"
		if len(j.Sheets) > 1 {
			advice = sheetAdvice(j.name)
		}
		return fmt.Errorf("%s has the same headers as %s: %s", j.name, other, advice)
	}
	j.main.wide[headers] = j.name
	return j.main.add(fromWide+headers, columns)
}

// place finds each row's patient and time, and tells the user what cannot count.
func (j *join) place(key *Column) (err error) {
	s := j.main
	if len(j.codes) > 0 {
		j.when = withoutEnds(j.when)
	}
	// A table that is one row per patient needs no index time, and may bring it.
	if j.long == nil && len(j.when) > 0 && (s.plan.At == "" || s.named(s.plan.At) == nil && j.named(s.plan.At) != nil) && !j.repeats() {
		if s.plan.At == "" {
			s.notify("%s has times in %q, but there is no index time, so all of it is used.", j.name, j.when[0].Name)
		}
		j.when = nil
	}
	ownVisit, visit, err := j.settleVisits()
	if err != nil {
		return err
	}
	if err = j.settleStays(key); err != nil {
		return err
	}
	var index *Column
	if len(j.when) > 0 {
		if index, err = s.indexColumn(j.name); err != nil {
			return err
		}
	}
	ownKeys, indexes := s.withCentre(key, s.plan)[:len(j.keys)], timeless(s.Rows)
	if index != nil {
		indexes, j.at, err = times(index, j.Table, j.when, j.long != nil, s.plan.Zone)
	} else if len(j.when) > 0 {
		// With no index, times only put results in order.
		best, _ := j.deciding(&Column{table: &Table{}}, j.when, true)
		_, j.at, err = times(best[0], j.Table, j.when, j.long != nil, cmp.Or(s.plan.Zone, time.UTC.String()))
	}
	if doubt, ok := errors.AsType[*AmbiguousError](err); ok && index != nil && doubt.Column == index.Name {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", j.name, err)
	}
	ownKeys, keys := slices.Concat(ownKeys, ownVisit), slices.Concat(j.keys, visit)
	// Without times, only an admission's number keeps later admissions out.
	if ownVisits, visits := j.admissions(key); index == nil || j.ownStay {
		ownKeys, keys = slices.Concat(ownKeys, ownVisits), slices.Concat(keys, visits)
	}
	j.roster = newRoster(s.Rows, ownKeys...)
	var strangers int
	if j.patients, strangers, err = j.roster.match(j.Table, keys...); err != nil {
		return err
	}
	if strangers > 0 && !j.isEmpty() {
		whose := "patients who"
		if len(keys) > len(j.keys) {
			whose = "patients or visits that"
		}
		s.notify("%s: skipped %s of %s are not in the main table.", j.name, counted(strangers, "row"), whose)
	}
	if j.earlierOnly {
		j.leaveOutUnended()
	}
	j.timeline = newTimeline(j.roster, indexes)
	switch {
	case index != nil:
		j.leaveOutLater(index)
	case j.visit == nil && len(j.when) == 0 && !j.isEmpty() && s.plan.At != "" && s.plan.At != recipe.NoIndex && j.named(s.plan.At) == nil:
		s.notify("%s has no dates, so all of it is taken to be known at the index time.", j.name)
	}
	err = j.leaveOutOtherVisits()
	j.noteUnserved()
	return err
}

func (j *join) repeats() bool {
	patients := newRoster(j.Rows, j.keys...)
	return patients.size() < j.Rows-count(patients.of, absent)
}

func count[T comparable](items []T, wanted T) (count int) {
	for _, item := range items {
		if item == wanted {
			count++
		}
	}
	return count
}

func (j *join) leaveOutLater(index *Column) {
	s, horizons := j.main, j.timeline.horizons()
	var later, undated atomic.Int64
	bulk.Spans(j.Rows, func(from, to int) {
		var ownLater, ownUndated int64
		for row := from; row < to; row++ {
			patient, at := j.patients[row], j.at[row]
			if patient != absent {
				horizon := horizons[patient]
				if math.IsNaN(at) {
					ownUndated++
				}
				if at > horizon {
					ownLater++
				}
				if !(at <= horizon) {
					patient = absent
				}
			}
			j.patients[row] = patient
		}
		later.Add(ownLater)
		undated.Add(ownUndated)
	})
	when, _ := j.deciding(index, j.when, j.long != nil)
	s.notify("%s: its times are in %s. Left out %s after %s.", j.name, j.withClocks(when...), counted(int(later.Load()), "row"), index.table.withClocks(index))
	if undated := int(undated.Load()); undated > 0 {
		s.notify("%s: left out %s with no readable date, which could be later.", j.name, counted(undated, "row"))
	}
	if unknown := s.Rows - len(j.timeline.visits) - count(j.roster.of, absent); unknown > 0 {
		s.notify("%s: no result is used for %s of the main table with no date in %q.", j.name, counted(unknown, "row"), index.Name)
	}
}

// withClocks names columns of dates in a message, each with any column of its times of day.
func (t *Table) withClocks(dates ...*Column) string {
	names := make([]string, len(dates))
	for i, date := range dates {
		names[i] = fmt.Sprintf("%q", date.Name)
		if clocks := t.clockOf(date); clocks != nil && !date.showsClocks() {
			names[i] += fmt.Sprintf(" with %q", clocks.Name)
		}
	}
	return strings.Join(names, " or, if later, ")
}

func (j *join) noteUnserved() {
	// Absent patients get the first place, as a branch for them would often be guessed wrongly.
	served := make([]bool, 1+j.roster.size())
	for _, patient := range j.patients {
		served[patient-absent] = true
	}
	served = served[1:]
	if without := count(served, false) + count(j.roster.of, absent); without > 0 {
		j.main.notify("%s has no results for %s of %d.", j.name, counted(without, "patient"), len(served)+count(j.roster.of, absent))
	}
}

// result returns a row as one. Where there is no index time, an undated row comes first.
func (j *join) result(patient int32, row int) result {
	r := result{patient: patient, row: int32(row), at: math.Inf(-1)}
	if j.at != nil && !math.IsNaN(j.at[row]) {
		r.at = j.at[row]
	}
	return r
}

func (j *join) results(patients []int32) (all []result) {
	for row, patient := range patients {
		if patient != absent {
			all = append(all, j.result(patient, row))
		}
	}
	return all
}

// values returns the columns of a wide table. Of a list of diagnoses, only those are taken.
func (j *join) values(key *Column) (columns []*Column, err error) {
	s, results, codes := j.main, j.results(j.patients), j.codes
	if len(codes) > 0 {
		j.addDiagnoses(results)
	}
	repeats := j.repeats()
	isList := len(codes) > 0 && repeats
	if repeats && !isList && !j.ownStay && !j.earlierOnly {
		s.notify("%s has several rows for a patient, so each column gives its %s value. If each row is one test's result, "+
			"name the columns of tests and values (--test-column, --value-column).", j.name, cmp.Or(s.plan.Pick, recipe.Last))
	}
	_, visits := j.admissions(key)
	for _, c := range j.Columns {
		switch {
		case j.among(s.plan.Outcomes, c) && s.Column(c.Name) == nil:
			outcome, err := j.outcome(c, key)
			if err != nil {
				return nil, err
			}
			columns = append(columns, outcome)
		case isList || c == j.visit || slices.Contains(slices.Concat(j.keys, visits, j.when, codes), c) || len(codes) > 0 && c.hasWord(listWords):
		default:
			columns = append(columns, j.timeline.pick(c, results, s.plan.Recipe))
		}
	}
	return columns, nil
}

// outcome takes a column whatever its time, so only an admission's number can tell whose it is.
func (j *join) outcome(c, key *Column) (*Column, error) {
	s := j.main
	ownVisits, visits := j.admissions(key)
	stays := newRoster(s.Rows, slices.Concat(s.withCentre(key, s.plan)[:len(j.keys)], ownVisits)...)
	rows, _, err := stays.match(j.Table, slices.Concat(j.keys, visits)...)
	if err != nil {
		return nil, err
	}
	line, results := newTimeline(stays, timeless(s.Rows)), j.results(rows)
	earliest, last := line.pick(c, results, recipe.Recipe{Pick: recipe.First}), line.pick(c, results, recipe.Recipe{})
	for row, stay := range stays.of {
		if stay != absent && line.starts[stay+1]-line.starts[stay] > 1 && ValueKey(earliest.Text(row)) != ValueKey(last.Text(row)) {
			return nil, fmt.Errorf("%s: the patient on line %d has several rows in both tables, and the outcome %q differs between them: "+
				"give both tables the admission's number, in a column such as admission_id", j.name, last.table.Line(row), c.Name)
		}
	}
	return last, nil
}

// listWords head the columns that keep a list of diagnoses in order.
var listWords = wordSet("seq version rank position")
