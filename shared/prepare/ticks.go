package prepare

import (
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/table"
)

// tickSigns can only be ticks. The other tickMarks also stand beside a written no.
var (
	tickSigns = strings.Fields(`x × ✓ ✔ ✔️ √ ☑ ☒ ✗ ✘ ✅ ● ○ ticked`)
	tickMarks = append(strings.Fields(`yes + * t on -1 ja j oui si sí sim tak да 是 有 예`), tickSigns...)
	// blanks are what programs write for an empty cell. "Unknown" is somebody's answer.
	blanks = []string{"", "na", "nan", "null", ".", "-", "<na>"}
)

// blankWord stands for an empty cell beside one value that is no tick.
const blankWord = "blank"

func allAmong(values, marks []string) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return indexOfValue(marks, value) < 0 })
}

func (c *choice) isBlank(row int) bool {
	cell := c.Text(row)
	return cell == "" || len(cell) <= len("null") && slices.Contains(blanks, strings.ToLower(cell))
}

func (p part) countBlanks() (count int) {
	for _, row := range p.from.rows {
		if p.isBlank(row) {
			count++
		}
	}
	return count
}

// withBlanks makes the empty cells a value where they are the only alternative: no beside ticks,
// and "blank" beside anything else.
func withBlanks(parts []part, v values) values {
	asked, ticked := parts[0].settings.Ticks, allAmong(v.texts(), tickMarks)
	if asked != nil && !*asked || asked == nil && !ticked && len(v.candidates) != 1 {
		return v
	}
	isBlank := stack(parts, func(i int) []bool {
		marks := make([]bool, parts[i].from.table.Rows)
		for row := range marks {
			marks[row] = parts[i].isBlank(row)
		}
		return marks
	})
	blank := candidate{binned.Level{Word: blankWord, Value: blankWord}, true}
	with := values{append(slices.Clone(v.candidates), blank), slices.Clone(v.codes)}
	count := 0
	for row := range isBlank {
		if isBlank[row] && v.codes[row] < 0 {
			with.codes[row] = int32(len(v.candidates))
			count++
		}
	}
	if filled := len(v.codes) - count; asked == nil && (count < binned.MinPatients || !ticked && filled < binned.MinPatients) {
		return v
	}
	if ticked || asked != nil {
		for i := range with.candidates {
			if level := &with.candidates[i].Level; i == len(v.candidates) {
				level.Word, level.Value = "no", "no"
			} else if indexOfValue(tickMarks, level.Value) >= 0 {
				level.Word, level.Value = "yes", "yes"
			}
		}
	}
	blankKey := table.ValueKey(with.candidates[len(v.candidates)].Value)
	with = with.merge(table.ValueKey)
	with.candidates[indexOfValue(with.texts(), blankKey)].Blank = true
	return with
}

// blankLevel returns the level of the file's empty cells, or Missing. Where the file overrules the
// column's own habit, the reading records that.
func (r *reading) blankLevel(p part, column *binned.Column) binned.Cell {
	own := binned.Cell(slices.IndexFunc(column.Levels, func(l binned.Level) bool { return l.Blank }))
	no := levelOf(column, table.KeyNo)
	if own < 0 && (no < 0 || levelOf(column, table.KeyYes) < 0) {
		return binned.Missing
	}
	switch asked, written := p.settings.Ticks, p.Categories().Values; {
	case asked != nil && !*asked:
		return binned.Missing
	case own >= 0 && asked == nil:
		// This site writes its noes out, or does not record the column at all.
		neverTicked := len(written) == 0 && (1-column.Levels[own].Share)*float64(len(p.from.rows)) >= binned.MinPatients
		if neverTicked || own == no && slices.ContainsFunc(written, func(value string) bool { return plainKey(p.meaning(value)) == table.KeyNo }) {
			r.ticks = new(false)
			return binned.Missing
		}
		if p.countBlanks() > 0 {
			r.notices = append(r.notices, blanksAreValues(p.choice, column.Levels[own].Word))
		}
	case asked != nil:
	// A profile has noted any ticks, so among its later patients a lack of noes is chance.
	case allAmong(written, tickSigns) || (p.from.site == nil || p.from.site.Decisions == nil) && allAmong(written, tickMarks) && len(p.settings.Values) == 0 && p.countBlanks() >= binned.MinPatients:
		r.ticks, r.notices = new(true), append(r.notices, blanksAreValues(p.choice, column.Levels[no].Word))
	default:
		return binned.Missing
	}
	if own >= 0 {
		return own
	}
	return no
}

func (c *choice) fillBlanks(cells []binned.Cell, level binned.Cell) {
	for row := 0; level >= 0 && row < len(cells); row++ {
		if cells[row] == binned.Missing && c.isBlank(row) {
			cells[row] = level
		}
	}
}
