package table

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// The keys of a long table's headers, likeliest first. They cover OMOP, MIMIC, eICU, PCORnet and CDISC.
var (
	testHeaders = strings.Fields(`testname test labname labtest analyte componentname component parameter measurement measurementname
		observation variable lbtest vstest label conceptname itemname item lab measure param measurementsourcevalue observationsourcevalue
		resultname vital rawlabname flomeasname itemid measurementconceptid observationconceptid testcode testid lbtestcd loinc loinccode labloinc`)
	valueHeaders = strings.Fields(`valuenum valueasnumber numericvalue lbstresn vsstresn resultnum value result resultvalue labresult labvalue testresult
		testvalue ordvalue measurementvalue lbstresc lborres valueasstring valuesourcevalue valueasconceptid wert ergebnis valeur valor`)
	unitHeaders = strings.Fields(`unit units valueuom uom resultunit resultunits referenceunit labmeasurenamesystem unitsourcevalue lbstresu vsstresu
		lborresu unitconceptid einheit`)
	specimenHeaders = strings.Fields("specimentype sampletype specimensource specimen fluid material lbspec lbcat")
	// itemHeaders head a list without values, whose items a patient has or has not.
	itemHeaders = strings.Fields(`drug drugname medication medicationname drugsourcevalue drugconceptid procedure procedurename
		proceduresourcevalue procedureconceptid`)
	// conditionHeaders head such a list unless it has ICD codes.
	conditionHeaders = strings.Fields("conditionsourcevalue conditionconceptid")
	labelHeaders     = strings.Fields("label conceptname name testname description longname longtitle")

	// testKeys and valueKeys find other systems' headers, which name no quantity of their own.
	testKeys  = regexp.MustCompile(`^` + vagueWords + `+(name|label|desc|description|display)$`)
	valueKeys = regexp.MustCompile(`^` + vagueWords + `*(result|value|val|reading)+(num|numeric|number)?$`)
)

const vagueWords = `(raw|lab|test|obs|obsclin|observation|meas|measure|measurement|flo|flowsheet|row|component|analyte|assay|parameter|result|item|vital|num|numeric)`

// longLayout is the columns of a table with one result in each row. Of several with one purpose, the
// first that has something to say counts.
type longLayout struct {
	tests, values        []*Column
	unit, sign, specimen *Column
	// item is the kind of a list's items.
	item string
	// names has what the codes of a column stand for, where another table lists that.
	names map[*Column]map[string]string
}

// findLongLayout goes by headers alone, so that a file of one patient is read as the cohort's was.
// It returns nil for a wide table.
func (t *Table) findLongLayout(plan Plan, taken []*Column) *longLayout {
	find := func(name string, headers []string) []*Column {
		if c := t.named(name); c != nil {
			return []*Column{c}
		}
		return slices.DeleteFunc(t.headed(headers), func(c *Column) bool { return slices.Contains(taken, c) })
	}
	orLike := func(found []*Column, keys *regexp.Regexp) []*Column {
		if len(found) > 0 {
			return found
		}
		return t.where(func(c *Column) bool { return keys.MatchString(c.key) && !slices.Contains(taken, c) })
	}
	units := find(plan.Unit, unitHeaders)
	for len(units) > 1 && units[0].cells.blank() {
		units = units[1:]
	}
	l := &longLayout{
		tests: orLike(find(plan.Test, testHeaders), testKeys), values: orLike(find(plan.Value, valueHeaders), valueKeys), unit: first(units),
		sign: first(t.headed([]string{"operatorconceptid", "resultmodifier"})), specimen: first(t.headed(specimenHeaders)),
		names: map[*Column]map[string]string{},
	}
	// Beside a value and its unit, even a bare description is the test's.
	if len(l.tests) == 0 && len(l.values) > 0 && l.unit != nil {
		l.tests = find("", []string{"description", "display", "name", "code"})
	}
	rest := t.where(func(c *Column) bool {
		return c != l.unit && !slices.Contains(slices.Concat(taken, l.tests, l.values), c)
	})
	switch {
	case len(l.tests) > 0 && len(l.values) > 0:
	case len(rest) == 1 && len(l.tests) > 0 && l.tests[0].Kind == Category && rest[0].Kind == Number:
		l.values = rest
	case len(rest) == 1 && len(l.values) > 0 && rest[0].Kind == Category:
		l.tests = rest
	default:
		l.values, l.unit = nil, nil
		if l.tests, l.item = t.findItems(plan); len(l.tests) == 0 {
			return nil
		}
		// One row for each patient is a wide table, unless a profile expects the list and the model wants none of its columns.
		expected := plan.expects(l.item) && !slices.ContainsFunc(rest, func(c *Column) bool { _, known := plan.Known[c.key]; return known })
		if !expected && len(t.Columns) > len(taken)+1 && newRoster(t.Rows, taken[0]).size() == t.Rows {
			return nil
		}
	}
	return l
}

func (p Plan) expects(item string) bool {
	return slices.Contains(slices.Collect(maps.Values(p.Items)), item)
}

// findItems returns the columns that name a list's items, and their kind.
func (t *Table) findItems(plan Plan) (columns []*Column, kind string) {
	columns, conditions := append(t.headed(itemHeaders), t.where((*Column).holdsProcedures)...), t.headed(conditionHeaders)
	switch {
	case len(columns) > 0 && (strings.HasPrefix(columns[0].key, "drug") || strings.HasPrefix(columns[0].key, "medication")):
		return columns, itemDrug
	case len(columns) > 0:
		return columns, itemProcedure
	case conditions == nil || t.isEmpty() && !plan.expects(itemCondition) || slices.ContainsFunc(t.Columns, (*Column).HoldsDiagnoses):
		return nil, ""
	default:
		return conditions, itemCondition
	}
}

// kind is the Item of the columns that the table gives.
func (l *longLayout) kind() string {
	return cmp.Or(l.item, ItemTest)
}

func (l *longLayout) columns() []*Column {
	return slices.Concat(l.tests, l.values, []*Column{l.unit, l.sign})
}

// lookUpNames finds the lists that name the codes in the layout's columns, and marks them as used.
func (l *longLayout) lookUpNames(lists []*Table, used map[*Table]bool) {
	for _, list := range lists {
		label := first(list.headed(labelHeaders))
		for _, c := range l.columns() {
			if c == nil || c == l.sign || label == nil {
				continue
			}
			keys := []string{c.key}
			if strings.HasSuffix(c.key, "conceptid") {
				keys = append(keys, "conceptid")
			}
			if code := first(list.headed(keys)); code != nil && code != label && !code.HoldsDiagnoses() {
				l.names[c], used[list] = list.namesByCode(code, label), true
			}
		}
	}
	slices.SortStableFunc(l.tests, func(a, b *Column) int { return min(len(l.names[b]), 1) - min(len(l.names[a]), 1) })
}

// namesByCode tells items with one label apart, as glucose in blood and in urine.
func (t *Table) namesByCode(code, label *Column) map[string]string {
	names := make([]string, t.Rows)
	for row := range names {
		names[row] = label.Text(row)
	}
	for _, detail := range t.headed([]string{"fluid", "specimen", "category"}) {
		bearers := map[string]int{}
		for _, name := range names {
			bearers[strings.ToLower(name)]++
		}
		for row, name := range names {
			if bearers[strings.ToLower(name)] > 1 && name != "" && detail.Text(row) != "" {
				names[row] += ", " + detail.Text(row)
			}
		}
	}
	byCode := make(map[string]string, len(names))
	for row, name := range names {
		byCode[code.identifier(row)] = name
	}
	return byCode
}

// word returns a cell, or the name of its code. OMOP's concept 0 is none.
func (l *longLayout) word(c *Column, row int) string {
	switch cell := c.Text(row); {
	case cell == "0" && strings.HasSuffix(c.key, "conceptid"):
		return ""
	case len(l.names) > 0 && l.names[c] != nil:
		return cmp.Or(l.names[c][c.identifier(row)], cell)
	case c.labels != nil:
		return c.Label(cell)
	default:
		return cell
	}
}

// name is empty for a row without a test.
func (l *longLayout) name(row int) (name string) {
	for i := 0; i < len(l.tests) && name == ""; i++ {
		name = l.word(l.tests[i], row)
	}
	if l.specimen != nil && name != "" {
		return withFluid(name, l.specimen.Text(row))
	}
	return name
}

// fluids are the specimens whose tests share their names with those of blood, each after a start of its words.
var fluids = [][2]string{
	{"urin", "urine"}, {"csf", "CSF"}, {"cerebrosp", "CSF"}, {"pleura", "pleural fluid"}, {"ascit", "ascites"}, {"periton", "ascites"},
	{"synovia", "joint fluid"}, {"joint", "joint fluid"}, {"stool", "stool"},
}

// withFluid leaves the tests of blood as they are, so that they match at a site that names no specimens.
func withFluid(name, specimen string) string {
	specimen = strings.ToLower(specimen)
	for _, fluid := range fluids {
		if strings.Contains(specimen, fluid[0]) && !strings.Contains(strings.ToLower(name), fluid[0]) {
			return name + ", " + fluid[1]
		}
	}
	return name
}

// signs are OMOP's concepts for operator_concept_id, and PCORnet's modifiers.
var signs = map[string]string{"4171756": "<", "4171754": "<=", "4172704": ">", "4171755": ">=", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}

// value prefers text such as "<0.1" to the bare number beside it. It is empty where there is no result.
func (l *longLayout) value(row int) (value string) {
	if l.values == nil {
		return ticked
	}
	for _, c := range l.values {
		if !c.isBlank(row) && (value == "" || isLimit(c.Text(row)) && !isLimit(value)) {
			value = l.word(c, row)
		}
	}
	if l.sign != nil && value != "" && isDigit(value[0]) {
		return signs[l.sign.identifier(row)] + value
	}
	return value
}

func isLimit(value string) bool {
	return value[0] == '<' || value[0] == '>'
}

// read returns the values of some rows as a column.
func (l *longLayout) read(model *Column, rows []int32) *Column {
	return model.filled(rows, l.value, l.values...)
}

// ticks says yes or no for each row of the main table that has an index time.
func (j *join) ticks(has func(row int) bool) cells {
	return tickCells(len(j.timeline.index), func(row int) bool { return !math.IsNaN(j.timeline.index[row]) }, has)
}

func tickCells(rows int, known, has func(row int) bool) cells {
	column := newCells(0)
	for row := range rows {
		switch {
		case has(row):
			column.add(ticked)
		case known(row):
			column.add(unticked)
		default:
			column.add("")
		}
	}
	return column
}
