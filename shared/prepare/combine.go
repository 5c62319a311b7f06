package prepare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/binning"
	"lbc/shared/internal/match"
	"lbc/shared/internal/twins"
	"lbc/shared/table"
)

// Contribution is a centre's table from ForLearning.
type Contribution struct {
	Centre string
	Table  *binned.Table
}

// Combine makes one training table of checked tables that were prepared for the same study. Each one's new
// columns become known ones. Those that several have are matched by name, and take the finest levels.
func Combine(contributions []Contribution) (*binned.Table, error) {
	if len(contributions) == 0 {
		return nil, errors.New("the study has no contribution left")
	}
	schema := contributions[0].Table.Schema
	known := schema.Known()
	added, places := matchAdded(contributions)
	schema.Columns = slices.Concat(schema.Columns[:known], make([]binned.Column, len(added)))
	tables, names := make([]*binned.Table, len(contributions)), make([]string, len(contributions))
	for i, given := range contributions {
		wide := *given.Table
		wide.Rows = make([][]binned.Cell, len(given.Table.Rows))
		for row, cells := range given.Table.Rows {
			wide.Rows[row] = slices.Concat(cells[:known], slices.Repeat([]binned.Cell{binned.Missing}, len(added)))
		}
		for own, place := range places[i] {
			into, err := added[place].take(&given.Table.Schema.Columns[known+own], given)
			if err != nil {
				return nil, err
			}
			for row, cells := range given.Table.Rows {
				if cell := cells[known+own]; cell >= 0 {
					wide.Rows[row][known+place] = into[cell]
				}
			}
		}
		wide.Schema, tables[i], names[i] = schema, &wide, given.Centre
	}
	for i := range added {
		schema.Columns[known+i] = added[i].Column
	}
	for i, own := range tables {
		for j, earlier := range tables[:i] {
			if shareRows(earlier, own) {
				return nil, fmt.Errorf("the tables of %q and %q seem to have patients in common, who would count twice: "+
					"one must leave them out, or withdraw", names[j], names[i])
			}
		}
	}
	stacked, origins := binned.Stack(tables)
	stacked = stacked.WithCentres(centreHeader, names, origins)
	setShares(stacked)
	return stacked, stacked.CheckTraining()
}

// addedColumn is a column that the study lacked, with the levels that one centre gave it.
type addedColumn struct {
	binned.Column
	by Contribution
}

// matchAdded returns the new columns, and where each contribution's own are among them.
func matchAdded(contributions []Contribution) (added []addedColumn, places [][]int) {
	var names []match.Name
	for _, given := range contributions {
		columns := given.Table.Schema.Columns[given.Table.Schema.Known():]
		own := make([]match.Name, len(columns))
		for i, column := range columns {
			own[i] = match.Name{Header: column.Name, Description: column.Description}
		}
		found := match.Columns(own, names)
		for i, column := range columns {
			if found[i] < 0 {
				found[i], added, names = len(added), append(added, addedColumn{}), append(names, own[i])
			}
			if column.New, column.Added = false, true; len(column.Levels) > len(added[found[i]].Levels) {
				column.Levels = slices.Clone(column.Levels)
				added[found[i]] = addedColumn{column, given}
			}
		}
		places = append(places, found)
	}
	return added, places
}

// take returns the level for each of a centre's own, unless its column seems to mean something else.
func (a *addedColumn) take(own *binned.Column, from Contribution) (into []binned.Cell, err error) {
	alike := own.Kind == a.Kind
	if from.Table == a.by.Table {
		for level := range own.Levels {
			into = append(into, binned.Cell(level))
		}
	} else if alike && own.Kind == binned.Number {
		into, alike = a.takeNumbers(own)
	} else if alike {
		into, alike = a.takeCategories(own, len(from.Table.Rows))
	}
	if !alike {
		return nil, fmt.Errorf("column %q seems to be in other units or codes at %q than at %q (%s; %s): one of them must convert, "+
			"recode, rename or leave it out", own.Name, from.Centre, a.by.Centre, sketch(own), sketch(&a.Column))
	}
	return into, nil
}

func sketch(column *binned.Column) string {
	if len(column.Cuts) > 0 {
		return strings.TrimSpace("around " + decimal(column.Cuts[len(column.Cuts)/2]) + " " + column.Unit)
	}
	return quoted(namedValues(column))
}

// takeNumbers places each level by its middle.
func (a *addedColumn) takeNumbers(own *binned.Column) (into []binned.Cell, alike bool) {
	var middles, values []float64
	whole := !slices.ContainsFunc(own.Cuts, func(cut float64) bool { return cut != math.Trunc(cut) })
	edges := slices.Concat([]float64{0}, own.Cuts, []float64{0})
	if last := len(own.Cuts); last > 0 {
		width := cmp.Or((own.Cuts[last-1]-own.Cuts[0])/float64(max(last-1, 1)), 1)
		edges[0], edges[last+1] = own.Cuts[0]-width, own.Cuts[last-1]+width
	}
	for level, share := range own.Shares(0) {
		middle := (edges[level] + edges[level+1]) / 2
		if whole && edges[level+1]-edges[level] == 1 {
			middle = edges[level]
		}
		middles, values = append(middles, middle), append(values, slices.Repeat([]float64{middle}, int(math.Round(200*share)))...)
	}
	spread := binning.Distribute(values, nil)
	shift := match.Numbers(&a.Column, spread)
	otherUnit := own.Unit != "" && a.Unit != "" && table.UnitKey(own.Unit) != table.UnitKey(a.Unit) && math.Abs(math.Log(shift.Factor)) > math.Log(1.25)
	return binning.Assign(a.Cuts, middles), !shift.Gross && !otherUnit && match.CodeOffset(&a.Column, spread) == 0
}

// takeCategories adds the named values that the column lacks.
func (a *addedColumn) takeCategories(own *binned.Column, rows int) (into []binned.Cell, alike bool) {
	before, unfamiliar := a.Column, 0
	counts := make([]int, len(before.Levels))
	for i, share := range own.Shares(0) {
		level := own.Levels[i]
		at := slices.IndexFunc(a.Levels, func(l binned.Level) bool {
			return l.Pooled == level.Pooled && plainKey(l.Value) == plainKey(level.Value)
		})
		if count := int(math.Round(share * float64(rows))); at >= 0 && at < len(counts) {
			counts[at] += count
		} else if !level.Pooled {
			unfamiliar += count
		}
		if at < 0 && !level.Pooled && !level.Unnamed && len(a.Levels) < binned.MaxLevels {
			at, a.Levels, a.Ordered = len(a.Levels), append(a.Levels, level), false
		}
		into = append(into, binned.Cell(at))
	}
	coded := !slices.ContainsFunc(namedValues(&before), func(value string) bool { return !isCode(value) })
	return into, countUnnamed(own) > 0 || !match.Respelled(&before, counts, unfamiliar) && (!coded || !match.Swapped(&before, counts, len(a.by.Table.Rows)))
}

// shareRows reports two tables with more like rows than chance gives, on the columns that both have.
func shareRows(a, b *binned.Table) bool {
	inB := b.Filled()
	shared := slices.DeleteFunc(a.Filled(), func(column int) bool { return !slices.Contains(inB, column) })
	marks := func(t *binned.Table) (marks []uint64) {
		for row, cells := range t.Rows {
			marks = append(marks, twins.Mark(t.Labels[row], cells, shared))
		}
		return marks
	}
	return twins.Shared(marks(a), marks(b))
}

// setShares makes the levels' shares those of the table's own rows.
func setShares(t *binned.Table) {
	for _, i := range t.Schema.Predictors() {
		counts := make([]float64, len(t.Schema.Columns[i].Levels))
		for _, cells := range t.Rows {
			if cells[i] >= 0 {
				counts[cells[i]]++
			}
		}
		levels := slices.Clone(t.Schema.Columns[i].Levels)
		for level, count := range counts {
			levels[level].Share = math.Round(100*count/float64(len(t.Rows))) / 100
		}
		t.Schema.Columns[i].Levels = levels
	}
}
