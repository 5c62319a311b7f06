package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"lbc/shared/bulk"
	"lbc/shared/table/internal/icd"
	"lbc/shared/table/recipe"
)

// test is one of a long table's tests, with the rows that can count.
type test struct {
	name string
	rows []int32
	// unit is the first that a result states, and otherUnit one that differs. Each has its line.
	unit, otherUnit string
	line, otherLine int
	// alias is the last other way to write the unit, which need not be compared again.
	alias string
}

func (t *test) noteUnit(unit string, line int) {
	switch {
	case unit == t.unit || unit == t.alias || t.otherUnit != "" || IsMissing(unit):
	case t.unit == "":
		t.unit, t.line = unit, line
	case SameUnit(t.name, unit, t.unit):
		t.alias = unit
	default:
		t.otherUnit, t.otherLine = unit, line
	}
}

// menu holds tests in the order of their first rows.
type menu struct {
	tests []*test
	byKey map[string]*test
}

func (m *menu) find(name string) *test {
	key := HeaderKey(name)
	if m.byKey[key] == nil {
		m.byKey[key] = &test{name: strings.Join(strings.Fields(name), " ")}
		m.tests = append(m.tests, m.byKey[key])
	}
	return m.byKey[key]
}

// gather has each core take a stretch of the table.
func (j *join) gather() ([]*test, error) {
	cores := bulk.Cores(j.Rows)
	parts, faults := make([][]*test, cores), make([]error, cores)
	bulk.Each(cores, j.Rows, func(i int) { parts[i], faults[i] = j.gatherRows(i*j.Rows/cores, (i+1)*j.Rows/cores) })
	all := menu{byKey: map[string]*test{}}
	expected := map[string]string{}
	for name, kind := range j.main.plan.Items {
		if kind == j.long.kind() {
			expected[strings.TrimSuffix(name, listSuffix(kind))] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		all.find(name).name = expected[name]
	}
	for _, part := range slices.Concat(parts...) {
		t := all.find(part.name)
		t.rows = append(t.rows, part.rows...)
		t.noteUnit(part.unit, part.line)
		t.noteUnit(part.otherUnit, part.otherLine)
	}
	return all.tests, cmp.Or(faults...)
}

func (j *join) gatherRows(from, to int) ([]*test, error) {
	l, found, bySpelling := j.long, menu{byKey: map[string]*test{}}, map[string]*test{}
	// Most names are told apart by their ends and length, which is far quicker than the map.
	var lately [1024]struct {
		name string
		test *test
	}
	for row := from; row < to; row++ {
		name := l.name(row)
		if name == "" {
			continue
		}
		last := &lately[(961*len(name)+31*int(name[0])+7*int(name[len(name)/2])+int(name[len(name)-1]))%len(lately)]
		if last.name != name {
			if len(name) > maxNameBytes {
				return nil, nameTooLong(j.Line(row))
			}
			if bySpelling[name] == nil {
				bySpelling[name] = found.find(name)
			}
			if len(found.tests) > mostNames {
				return nil, fmt.Errorf("%s has more than the limit of %d different tests or items: check which column names them", j.name, mostNames)
			}
			last.name, last.test = name, bySpelling[name]
		}
		if j.patients[row] == absent || l.value(row) == "" {
			continue
		}
		t := last.test
		if len(t.rows) == cap(t.rows) {
			t.rows = slices.Grow(t.rows, 2*len(t.rows))
		}
		if t.rows = append(t.rows, int32(row)); l.unit != nil {
			t.noteUnit(l.word(l.unit, row), j.Line(row))
		}
	}
	return found.tests, nil
}

// addTests adds a column for each test or item.
func (j *join) addTests() error {
	tests, err := j.gather()
	if err != nil {
		return err
	}
	tests = j.setTailAside(tests)
	if l := j.long; l.values != nil {
		j.main.notify("%s has one result in each row: %q gave %s, with the %s value of %q.",
			j.name, l.tests[0].Name, counted(len(tests), "column"), cmp.Or(j.main.plan.Pick, recipe.Last), l.values[0].Name)
	} else {
		j.main.notify("%s is a list: %q gave %s, each yes or no. No dose or other detail is used.", j.name, l.tests[0].Name, counted(len(tests), "column"))
	}
	return j.addColumns(tests)
}

func (j *join) addColumns(tests []*test) error {
	if err := j.main.checkRoom(len(tests)); err != nil {
		return err
	}
	made, cores := &Table{Rows: j.main.Rows, Columns: make([]*Column, len(tests)), options: j.options}, bulk.Cores(j.Rows)
	bulk.Each(cores, j.Rows, func(core int) {
		own := j.timeline.fork()
		var results []result
		for i := core; i < len(tests); i += cores {
			results = slices.Grow(results[:0], len(tests[i].rows))
			for _, row := range tests[i].rows {
				results = append(results, j.result(j.patients[row], int(row)))
			}
			made.Columns[i] = j.column(tests[i], results, own)
		}
	})
	made.splitBloodPressures()
	for _, c := range made.Columns {
		j.lookUp(c)
	}
	if j.long.values != nil {
		return j.main.add(fromTests, made.Columns)
	}
	return j.main.add(fromList+j.long.kind(), made.Columns)
}

func (j *join) lookUp(c *Column) {
	c.field = j.options.Dictionary.find(c.Name)
	c.adoptField(true)
}

// header returns a test's column without its cells.
func (j *join) header(t *test) *Column {
	l, model := j.long, &Column{Name: t.name, Item: j.long.kind(), table: j.Table}
	if strings.Trim(t.unit, "0123456789") != "" { // A concept's number is no unit.
		model.Unit = strings.Clone(t.unit)
	}
	numbered := isDigit(t.name[0]) && l.names[l.tests[0]] == nil && l.tests[0].Kind == Number
	if numbered && (l.item == "" || l.item == itemDrug) {
		model.Name = strings.TrimSuffix(strings.TrimSuffix(PlainWords(l.tests[0].Name), "id"), " ") + " " + t.name
	} else if l.item != "" && (strings.Trim(t.name, "0123456789.") == "" || l.item == itemProcedure && icd.IsProcedure(t.name)) {
		model.Name = l.item + " " + t.name
	}
	return model
}

func (j *join) column(t *test, results []result, timeline *timeline) *Column {
	l, plan, model := j.long, j.main.plan, j.header(t)
	read := func(rows []int32) *Column { return l.read(model, rows) }
	prefer, fault := preference(plan.Pick, results, read)
	chosen := timeline.choose(results, plan.Window, prefer)
	c := read(chosen)
	c.pickedAt = func(row int) float64 { return j.timeOf(chosen[row], row) }
	if c.fault = fault; t.otherUnit != "" {
		c.fault = fmt.Errorf("%s has the test %q in two units, %s on line %d and %s on line %d, so it cannot be used until it is converted to one",
			j.name, c.Name, t.unit, t.line, t.otherUnit, t.otherLine)
	}
	if l.values == nil {
		c.cells = j.ticks(func(row int) bool { return c.Text(row) != "" })
	}
	return c
}

// timeOf returns a result's time in a form that other tables share: from a row's index time, if it has one.
func (j *join) timeOf(result int32, row int) float64 {
	if result == absent {
		return math.NaN()
	}
	at, index := j.result(absent, int(result)).at, j.timeline.index[row]
	if math.IsInf(index, 1) {
		return at
	}
	return at - index
}
