package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	choiceSeparator = "; "
	noChoice        = "none"
	ticked          = "yes"
	unticked        = "no"
)

var (
	// The headers of one checkbox, in a raw export and in a label export.
	rawCheckbox   = regexp.MustCompile(`^(.*?[^_])___(\w+)$`)
	labelCheckbox = regexp.MustCompile(`(?i)^(.+?)\s*\(choice=(.*)\)$`)
)

// checkbox is one column of a REDCap question that takes several answers.
type checkbox struct {
	question, choice string
	// saysMissing marks a box that gives the reason why the question has no answer.
	saysMissing bool
}

// splitCheckbox returns the header itself if it is not a checkbox's.
func splitCheckbox(header string) (question, choice string, ok bool) {
	if match := labelCheckbox.FindStringSubmatch(header); match != nil {
		return match[1], strings.Trim(match[2], "' "), true
	}
	if match := rawCheckbox.FindStringSubmatch(header); match != nil {
		return match[1], strings.ToLower(match[2]), true
	}
	return header, "", false
}

// findCheckbox returns nil unless the header and the cells are a checkbox's.
func (c *Column) findCheckbox() *checkbox {
	question, choice, ok := splitCheckbox(c.Name)
	if !ok {
		return nil
	}
	box := &checkbox{question: question, choice: choice, saysMissing: isREDCapMissingCode(choice)}
	if e := c.table.options.Dictionary.find(question); e != nil && e.codes != nil {
		at := slices.IndexFunc(e.codes.all, func(m meaning) bool { return headerCode(m.code) == choice })
		if isRaw := !strings.HasSuffix(c.Name, ")"); isRaw && at >= 0 {
			box.choice, box.saysMissing = e.codes.all[at].label, e.codes.all[at].missing
		} else if isRaw {
			box.saysMissing = box.saysMissing || e.isCheckbox // A project can have missing codes of its own.
		} else if slices.ContainsFunc(e.codes.all, func(m meaning) bool { return m.label == choice }) {
			box.saysMissing = false
		}
	}
	for row := range c.table.Rows {
		// A label export can show the choice in a ticked box.
		if cell := c.Text(row); cell != KeyNo && cell != KeyYes && cell != choice && cell != box.choice && !IsMissing(cell) && yesAndNo[ValueKey(cell)] == "" {
			return nil
		}
	}
	return box
}

// readCheckboxes makes each box a column of yes and no, or of nothing where nobody was asked.
func (t *Table) readCheckboxes() error {
	var questions [][]*Column
	latest := map[string]int{}
	for _, c := range t.Columns {
		if c.box == nil {
			continue
		}
		at, known := latest[c.box.question]
		if !known || slices.ContainsFunc(questions[at], func(other *Column) bool { return other.box.choice == c.box.choice }) {
			at, latest[c.box.question], questions = len(questions), len(questions), append(questions, nil)
		}
		questions[at] = append(questions[at], c)
	}
	// Reading a question rewrites its cells, so all forms are looked at first.
	unanswered, forms := make([][]bool, len(questions)), map[*Column][]bool{}
	for i, boxes := range questions {
		form := t.formOf(boxes[0])
		if forms[form[0]] == nil {
			forms[form[0]] = t.unopened(form)
		}
		unanswered[i] = forms[form[0]]
	}
	for i, boxes := range questions {
		if err := t.readQuestion(boxes, unanswered[i]); err != nil {
			return err
		}
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c *Column) bool { return c.box != nil && c.box.saysMissing })
	return nil
}

// formOf returns the columns of a box's form: by the dictionary, or else those between two statuses.
func (t *Table) formOf(box *Column) []*Column {
	at := slices.Index(t.Columns, box)
	isStatus := func(c *Column) bool { return c.isStatus }
	end := at + slices.IndexFunc(t.Columns[at:], isStatus)
	var form []*Column
	switch {
	case box.field != nil && box.field.form != "":
		form = slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.field == nil || c.field.form != box.field.form })
		if end > at && t.Columns[end-1] == form[len(form)-1] {
			form = append(form, t.Columns[end])
		}
	case end > at:
		start := at
		for start > 1 && !isStatus(t.Columns[start-1]) {
			start--
		}
		form = slices.Clone(t.Columns[start : end+1])
	default:
		return []*Column{box}
	}
	return slices.DeleteFunc(form, func(c *Column) bool { return c.box == nil && !c.isStatus && (c.Role == RoleID || c.Role == RoleIgnore) })
}

// unopened marks the rows in which a form is as REDCap exports one that nobody opened: incomplete,
// with its boxes unticked and its other fields empty.
func (t *Table) unopened(form []*Column) []bool {
	rows := make([]bool, t.Rows)
	if !slices.ContainsFunc(form, func(c *Column) bool { return c.box == nil }) {
		return rows
	}
	for row := range rows {
		rows[row] = !slices.ContainsFunc(form, func(c *Column) bool {
			if c.box != nil {
				return c.tick(row) == ticked
			}
			cell := c.Text(row)
			return cell != "" && (!c.isStatus || cell != "0" && !strings.EqualFold(cell, "incomplete"))
		})
	}
	return rows
}

func (c *Column) tick(row int) string {
	switch cell := c.Text(row); {
	case cell == KeyYes:
		return ticked
	case cell == KeyNo || ValueKey(cell) == KeyNo:
		return unticked
	case IsMissing(cell):
		return ""
	default:
		return ticked
	}
}

func (t *Table) readQuestion(boxes []*Column, unopened []bool) error {
	first := boxes[0]
	question := &Column{
		Name: first.box.question, Kind: Category, Role: first.Role, Coded: first.Coded, Hidden: first.Hidden, MultiValued: true,
		table: t, cells: newCells(0), entry: first.field,
	}
	question.describe()
	slices.SortStableFunc(boxes, func(a, b *Column) int { return strings.Compare(a.box.choice, b.box.choice) })
	answers, ticks := make([]cells, len(boxes)), make([]string, len(boxes))
	for i := range answers {
		answers[i] = newCells(0)
	}
	// Where ticked boxes show their choice, unticked ones are empty.
	showsChoices := slices.ContainsFunc(boxes, func(c *Column) bool { return yesAndNo[ValueKey(c.box.choice)] == "" && c.has(c.box.choice) })
	var chosen []string
	for row := range t.Rows {
		chosen = chosen[:0]
		answered, excused := showsChoices, unopened[row]
		for i, c := range boxes {
			if ticks[i] = c.tick(row); ticks[i] == ticked {
				chosen, excused = append(chosen, c.box.choice), excused || c.box.saysMissing
			}
			answered = answered || ticks[i] != ""
		}
		list := ""
		if answered = answered && !excused; answered {
			list = cmp.Or(strings.Join(chosen, choiceSeparator), noChoice)
		}
		for i, c := range boxes {
			switch {
			case !answered:
				ticks[i] = ""
			case c.Text(row) == "":
				ticks[i] = unticked
			}
			answers[i].add(ticks[i])
		}
		if question.cells.add(list); len(question.cells.text) > MaxBytes {
			return ErrTooManyCells
		}
	}
	for i, c := range boxes {
		c.cells, c.Question, c.spelled, c.categories = answers[i], question, nil, nil
		if c.field == nil || c.field.codes != nil || c.field.description == "" {
			c.Description = question.Description + ": " + c.box.choice
			c.Opaque = isOpaque(c.Description) && !c.Coded
		}
	}
	return nil
}
