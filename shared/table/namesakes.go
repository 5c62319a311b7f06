package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The Items of a long table: ItemTest has values, and the others are a list's.
const (
	ItemTest      = "test"
	itemDrug      = "drug"
	itemProcedure = "procedure"
	itemCondition = "condition"
)

// The origins of added columns, in the order in which they keep a name. A wide table's ends in its headers.
const (
	fromWide       = "1"
	fromKnownList  = "2"
	fromTests      = "3"
	fromList       = "4"
	fromConditions = "5"
)

// add types the columns. A test or an item that is there already is pooled with the new one.
func (s *shaper) add(origin string, columns []*Column) error {
	renamed := map[string]string{}
	for header, name := range s.plan.Rename {
		renamed[HeaderKey(header)] = strings.TrimSpace(name)
	}
	setKinds(columns, s.Rows)
	var pooled []*Column
	for _, c := range columns {
		c.key, c.origin = HeaderKey(c.Name), origin
		name := cmp.Or(renamed[c.key], c.Name)
		if c.IsListed() && s.plan.Known[HeaderKey(name)] {
			c.origin = fromKnownList + c.Item
		}
		item := [2]string{c.Item, HeaderKey(name)}
		if at, taken := s.items[item]; taken {
			if s.Columns[at].key == c.key {
				pooled = append(pooled, c)
			}
			s.Columns[at] = s.pool(name, s.Columns[at], c)
			continue
		}
		if c.Item != "" {
			s.items[item] = len(s.Columns)
		}
		s.Columns = append(s.Columns, c)
	}
	if len(pooled) > 0 {
		s.notify("%s: pooled %s with an earlier file's, such as %q.", pooled[0].table.name, counted(len(pooled), "column"), pooled[0].Name)
	}
	return s.checkRoom(0)
}

// pool chooses again between each row's two results, which is to choose among those of both tables or spellings.
func (s *shaper) pool(name string, earlier, later *Column) *Column {
	both, table := *earlier, *earlier.table
	both.table, both.cells = &table, newCells(0)
	table.Rows, table.lines = 2*s.Rows, slices.Concat(earlier.table.lines, later.table.lines)
	var results []result
	for i, c := range []*Column{earlier, later} {
		both.cells.extend(&c.cells)
		for row := range s.Rows {
			if at := c.pickedAt(row); !math.IsNaN(at) {
				results = append(results, result{patient: int32(row), row: int32(i*s.Rows + row), at: at})
			}
		}
	}
	if later.table.name != table.name {
		table.name += " or " + later.table.name
	}
	if later.table.decimal != table.decimal {
		table.decimal = ""
	}
	table.pointInDoubt = table.pointInDoubt || later.table.pointInDoubt
	prefer, fault := preference(s.plan.Pick, results, both.picked)
	// Results of one time go by their text, since the order of the files must not count.
	slices.SortFunc(results, func(a, b result) int {
		return cmp.Or(cmp.Compare(a.patient, b.patient), strings.Compare(both.Text(int(a.row)), both.Text(int(b.row))))
	})
	rows := rowByRow(s.Rows).choose(results, 0, prefer)
	for row := range rows {
		if rows[row] == absent { // In a list, the first says no.
			rows[row] = int32(row)
		}
	}
	pooled := both.picked(rows)
	pooled.pickedAt = func(row int) float64 { return []*Column{earlier, later}[int(rows[row])/s.Rows].pickedAt(row) }
	pooled.Unit, pooled.fault = cmp.Or(earlier.Unit, later.Unit), cmp.Or(earlier.fault, later.fault, fault)
	if later.Unit != "" && !SameUnit(name, later.Unit, pooled.Unit) {
		pooled.fault = fmt.Errorf("the test %q is in two units, %s in %s and %s in %s, so it cannot be used until it is converted to one",
			name, earlier.Unit, earlier.table.name, later.Unit, later.table.name)
	}
	if earlier.key != later.key {
		s.notify("The results of %q and %q were pooled as %q.", earlier.Name, later.Name, name)
		pooled.Name, pooled.key = name, HeaderKey(name)
		pooled.describe()
	}
	pooled.Kind = pooled.findKind()
	return pooled
}

// numberClashes renames the added columns whose name is taken. The order of the files does not count, since
// another site may give them in another.
func (s *shaper) numberClashes() {
	taken := map[string]bool{}
	for _, c := range slices.SortedStableFunc(slices.Values(s.Columns), func(a, b *Column) int { return cmp.Compare(a.origin, b.origin) }) {
		if c.origin == "" {
			taken[c.key] = true
			continue
		}
		name := c.Name
		if c.pickedAt = nil; taken[c.key] && c.IsListed() {
			c.Name += listSuffix(c.Item)
		}
		for number := 2; taken[HeaderKey(c.Name)]; number++ {
			c.Name = fmt.Sprintf("%s (%d)", name, number)
		}
		if c.key = HeaderKey(c.Name); c.Name != name {
			c.Description += c.Name[len(name):]
			s.notify("There is a column %q already, so the one from %s is called %q.", name, cmp.Or(c.table.name, "the codes"), c.Name)
		}
		taken[c.key] = true
	}
}

// IsListed reports an item such as a drug, which a patient has or has not.
func (c *Column) IsListed() bool {
	return c.Item != "" && c.Item != ItemTest
}

// Concerns reports a row that has the column's test or item.
func (c *Column) Concerns(row int) bool {
	return c.Text(row) == ticked || c.Text(row) != "" && !c.IsListed()
}

// listSuffix tells the drug digoxin from the test of its level.
func listSuffix(kind string) string {
	return ", " + kind
}
