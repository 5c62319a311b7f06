package table

import (
	"fmt"
	"slices"
	"strings"

	"lbc/shared/table/internal/icd"
	"lbc/shared/table/recipe"
)

// Plan says how to make one table, with a row for each prediction, out of what a hospital stores.
type Plan struct {
	recipe.Recipe
	// Key names the patient's column. If it is empty, the column is found by its header.
	Key string
	// Centre names any column of hospitals, each of which may number its patients from one.
	Centre string
	// Zone names the time zone of times that have none, beside others that do.
	Zone string
	// Outcomes name the target, and then any other column that may lie after the index time. A name may be empty.
	Outcomes []string
	// Leave names columns from which no others may be made.
	Leave []string
	// Rename gives tests and items other names. Those that then share one are pooled.
	Rename map[string]string
	// Wanted has the names and descriptions of tests and items that give a column however rare.
	Wanted []string
	// Known has the keys of a model's columns, and is true for those that are yes or no.
	Known map[string]bool
	// Items has the kind of each item, such as a drug, that nobody has if a list of that kind lacks it.
	Items map[string]string
	// Joined come from ReadJoined.
	Joined []*Table
}

// Question is what an UndecidedError asks.
type Question int

// The questions, each answered by the field of a Plan that it is named after.
const (
	AskKey Question = iota
	AskAt
	AskLayout
	AskEvent
	AskZone
	AskBaseline
	AskVisit
)

// UndecidedError says that the plan needs another choice.
type UndecidedError struct {
	Problem  string
	Question Question
	// Choices are the columns, events or visits that could answer it.
	Choices []string
}

func (e *UndecidedError) Error() string { return e.Problem }

// shaper holds a table on its way through a plan.
type shaper struct {
	*Table
	plan Plan
	// conditions has each row's diagnoses, once any were found.
	conditions []icd.Set
	// items has the place among the columns of each test or item, by its kind and key.
	items map[[2]string]int
	// itemRows counts the rows of each test or item in all tables.
	itemRows map[[2]string]int
	tails    []tail
	// wide has the names of the tables whose columns were added, by their headers.
	wide map[string]string
}

// Shape follows a plan, and returns the table itself if there is nothing to do. It also returns the
// recipe with the choices that were made by default.
func (t *Table) Shape(plan Plan) (*Table, recipe.Recipe, error) {
	if err := plan.Check(); err != nil {
		return nil, plan.Recipe, err
	}
	own := *t
	own.Columns, own.Notices = slices.Clone(t.Columns), slices.Clone(t.Notices)
	s := &shaper{Table: &own, plan: plan, items: map[[2]string]int{}, itemRows: map[[2]string]int{},
		wide: map[string]string{t.headers(): mainName}}
	for _, step := range []func() error{s.collapseEvents, s.widen, s.joinAll, s.addTails, s.groupDiagnoses} {
		if err := step(); err != nil {
			return nil, plan.Recipe, err
		}
	}
	s.numberClashes()
	for _, name := range []string{plan.Test, plan.Value, plan.Unit, plan.Time} {
		if name != "" && len(plan.Joined) > 0 && !slices.ContainsFunc(append([]*Table{t}, plan.Joined...), func(t *Table) bool { return t.named(name) != nil }) {
			s.notify("No table has the column %q, so the headers decided what it was named for.", name)
		}
	}
	if slices.Equal(s.Columns, t.Columns) && len(s.Notices) == len(t.Notices) {
		return t, s.plan.Recipe, nil
	}
	return s.Table, s.plan.Recipe, nil
}

// mainName stands for the main table in messages.
const mainName = "the main table"

// absent stands for a row where there is none.
const absent int32 = -1

// keepRows makes the table one of the given rows' lines, with columns that have as many cells.
func (s *shaper) keepRows(rows []int32, columns []*Column) {
	lines := make([]int32, len(rows))
	for i, row := range rows {
		lines[i] = s.lines[row]
	}
	s.Rows, s.lines, s.Columns, s.Gaps = len(rows), lines, columns, true
	setKinds(columns, s.Rows)
}

// checkRoom refuses more columns than the limits allow.
func (s *shaper) checkRoom(more int) error {
	if width := len(s.Columns) + more; width > MaxColumns || width > MaxCells/s.Rows {
		return fmt.Errorf("joined, the table has more than the limit of %d columns or %d million cells: keep only the tests that you need",
			MaxColumns, MaxCells/1_000_000)
	}
	return nil
}

// among reports whether any of the names means this column of the table.
func (t *Table) among(names []string, c *Column) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && t.Column(name) == c })
}

// headers returns the keys of the table's columns, in no order of the file's.
func (t *Table) headers() string {
	keys := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		keys[i] = c.key
	}
	slices.Sort(keys)
	return strings.Join(keys, " ")
}

func namesOf(columns []*Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// listed names columns in a message.
func listed(columns []*Column) string {
	return strings.Trim(strings.ReplaceAll(fmt.Sprintf("%q", namesOf(columns)), `" "`, `", "`), "[]")
}

func (t *Table) where(keep func(*Column) bool) []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return !keep(c) })
}
