package prepare

import (
	"slices"
	"sync"

	"lbc/shared/binned"
	"lbc/shared/bulk"
	"lbc/shared/internal/binning"
	"lbc/shared/privacy"
)

// Draft has its columns decided, but no rows assembled.
type Draft struct {
	Review Review `json:"review"`
	// Pending is what must still be settled before training. It does not prevent a preview.
	Pending []Notice `json:"pending,omitempty"`

	source *screened
	schema binned.Schema
	// columns has one entry per column of the schema, without a reading if the file lacks it.
	columns []placed
}

// described returns the column as the schema has it.
func (l *levelled) described() binned.Column {
	column := l.column
	column.Description = l.name().Description
	return column
}

// inPromptOrder sorts variables whose levels were fitted here.
func inPromptOrder(columns []*levelled, fileOrder bool) []*levelled {
	if fileOrder {
		return columns
	}
	type entry struct {
		of     *levelled
		column binned.Column
	}
	entries := make([]entry, len(columns))
	for i, l := range columns {
		entries[i] = entry{l, l.described()}
	}
	binning.Order(entries, func(e *entry) *binned.Column { return &e.column })
	for i, e := range entries {
		columns[i] = e.of
	}
	return columns
}

// conclude reviews all that was levelled, and returns a draft of what is used unless something stops it.
func (s *screened) conclude(schema binned.Schema, used, all []*levelled, absent []ColumnReview) (*Draft, error) {
	review := s.review(all, absent)
	if len(used) > binned.MaxColumns {
		s.log.stop(tooManyColumns(len(used)))
	}
	if len(s.log.problems) > 0 {
		return nil, &Stop{Problems: s.log.problems, Review: review}
	}
	draft := &Draft{Review: review, Pending: s.pending, source: s, schema: schema}
	for _, l := range used {
		p, _ := l.in(s)
		draft.columns, draft.schema.Columns = append(draft.columns, p), append(draft.schema.Columns, l.described())
	}
	return draft, nil
}

func (d *Draft) sendsLabels() bool {
	return d.source.outcomes != nil && (d.source.model == nil || d.source.settings.SendOutcomes)
}

// Sample returns a table of the given rows of the file, for showing their prompts. Rows count from
// 0, and must be fewer than Review.Rows.
func (d *Draft) Sample(rows ...int) *binned.Table {
	s, width := d.source, len(d.columns)
	table := &binned.Table{Format: binned.Format, Schema: d.schema, Rows: make([][]binned.Cell, len(rows))}
	if s.model == nil {
		table.Method = string(s.settings.Method)
	}
	absent := sync.OnceValue(func() []binned.Cell { return slices.Repeat([]binned.Cell{binned.Missing}, s.table.Rows) })
	byColumn := make([][]binned.Cell, width)
	for i, p := range d.columns {
		if p.reading == nil {
			byColumn[i] = absent()
		} else if byColumn[i] = p.cells; s.model != nil && len(p.limits) > 0 {
			byColumn[i] = slices.Clone(p.cells)
			for row, limit := range p.limits {
				byColumn[i][row] = limit
			}
		}
	}
	if at := d.schema.Centre(); at >= 0 {
		byColumn[at] = s.centres
	}
	cells := bulk.Make[binned.Cell](len(rows) * width)
	// Columns become rows a block at a time, which stays in the processor's cache.
	const blockRows = 128
	for first := 0; first < len(rows); first += blockRows {
		block := rows[first:min(first+blockRows, len(rows))]
		for column, source := range byColumn {
			copyColumn(cells[first*width+column:], width, source, block)
		}
	}
	for i, row := range rows {
		table.Rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
		if s.settings.Raw {
			table.Raw = append(table.Raw, d.raw(row))
		}
	}
	return table
}

//go:noinline
func copyColumn(cells []binned.Cell, width int, source []binned.Cell, rows []int) {
	for i, row := range rows {
		cells[i*width] = source[row]
	}
}

// Spread is Sample for at most the given number of the prepared rows, evenly spaced, with their
// labels if those would be sent.
func (d *Draft) Spread(most int) *binned.Table {
	all := d.source.rows
	rows := make([]int, min(most, len(all)))
	for i := range rows {
		rows[i] = all[int64(i)*int64(len(all))/int64(len(rows))]
	}
	table := d.Sample(rows...)
	if d.sendsLabels() {
		table.Labels, table.Intervals = binned.Pick(d.source.outcomes.labels, rows), d.source.intervals(rows)
	}
	return table
}

// raw returns a row's exact values, cleaned and converted as for its levels.
func (d *Draft) raw(row int) []string {
	texts := make([]string, len(d.columns))
	for i, p := range d.columns {
		if p.reading == nil || p.cells[row] == binned.Missing {
			continue
		}
		switch cell, column := p.cells[row], &d.schema.Columns[i]; {
		case p.values == nil && cell >= 0 && !column.Levels[cell].Pooled:
			texts[i] = column.Word(cell)
		case p.values == nil:
			texts[i] = p.meaning(p.Text(row))
		case p.unitsPerYear() > 0:
			texts[i] = decimal(min(p.values[row], p.convert(pooledAge*p.unitsPerYear())))
		default:
			texts[i] = decimal(p.values[row])
		}
	}
	return texts
}

// Finish assembles the prepared table.
func (d *Draft) Finish() *Result {
	s := d.source
	table := d.Spread(len(s.rows))
	table.Visits = countVisits(s.patients)
	order := sortRows(table)
	if d.sendsLabels() {
		// Folds are dealt to sorted rows, so that they owe nothing to the file's order.
		table.Folds = make([]int, len(order))
		for i, fold := range dealFolds(binned.Pick(table.Labels, order), renumber(binned.Pick(s.patients, order)), len(d.schema.Target.Classes)) {
			table.Folds[order[i]] = fold
		}
		sortTiesByFold(table, order)
	}
	result := &Result{
		Table: table.Select(order), Order: binned.Pick(s.rows, order), Patients: renumber(binned.Pick(s.patients, order)),
		Review: d.Review, Risk: d.risk(), Spellings: d.spellings(),
	}
	if s.outcomes != nil {
		result.Labels, result.Times = binned.Pick(s.outcomes.labels, result.Order), binned.Pick(s.times, result.Order)
	}
	if s.id != nil {
		result.IDColumn, result.IDs = s.id.Name, make([]string, s.table.Rows)
		for row := range result.IDs {
			result.IDs[row] = s.id.Text(row)
		}
	}
	for row := 0; s.table.Gaps && row < s.table.Rows; row++ {
		result.Lines = append(result.Lines, s.table.Line(row))
	}
	if s.model != nil {
		result.Decisions, result.Warnings = d.decisions(), binned.Pick(d.warnings(table), order)
		if s.learning {
			result.forLearning()
			result.HeldBack = s.heldBack()
		}
		return result
	}
	result.HeldBack = s.heldBack()
	if result.Risk.UniqueOnQuasiIdentifiers > 0 && s.patientCount() >= binned.MinTrainingRows {
		result.Review.Notices = append(slices.Clip(result.Review.Notices), couldBePickedOut(&result.Risk))
	}
	return result
}

func (d *Draft) risk() privacy.Risk {
	var columns []privacy.Column
	for i, p := range d.columns {
		if p.reading != nil {
			cells := inRows(p.cells, d.source.rows)
			columns = append(columns, privacy.Column{Column: d.schema.Columns[i], Cells: cells, QuasiIdentifier: p.isQuasiIdentifier()})
		}
	}
	return privacy.Measure(columns, d.source.patients)
}
