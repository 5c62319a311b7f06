// Package prompt writes the rows of a prepared table as text for the language model.
package prompt

import (
	"cmp"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"lbc/shared/binned"
)

// Layout is how a model's prompts are worded. It is frozen at training.
type Layout struct {
	// KnownIndicator and NewIndicator introduce the two groups of columns.
	KnownIndicator string `json:"known_indicator,omitempty"`
	NewIndicator   string `json:"new_indicator,omitempty"`
	// Closing ends the prompt, so that the answer is not read off the question mark.
	Closing string `json:"closing"`
	// QuestionFirst puts the question before the columns, where all rows share its tokens.
	QuestionFirst bool `json:"question_first,omitempty"`
	// Only, if set, names the only columns to show.
	Only []string `json:"only,omitempty"`
	// RawValues shows exact values instead of level words. The table must have Raw.
	RawValues bool `json:"raw_values,omitempty"`
	// OrderSeed, if not zero, mixes known and new columns in an order that differs by row.
	OrderSeed uint64 `json:"order_seed,omitempty"`
}

// Paper returns the layout of Noh et al.
func Paper() Layout {
	return Layout{KnownIndicator: "Trained Information:", NewIndicator: "Additional Information:", Closing: "Apple river stone"}
}

// Lift returns the layout of that paper's baseline.
func Lift() Layout {
	return Layout{Closing: "Answer:", RawValues: true, OrderSeed: 1}
}

// Check reports whether the table has what the layout shows.
func (l *Layout) Check(table *binned.Table) error {
	if l.RawValues && len(table.Raw) != len(table.Rows) {
		return errors.New("this method reads exact values, which a prepared file and a server never get: " +
			"run it on this machine, from the original table")
	}
	return nil
}

// Role says what a part of a prompt holds.
type Role string

// The roles.
const (
	New      Role = "new"
	Known    Role = "known"
	Question Role = "question"
	Closing  Role = "closing"
)

// Part is a stretch of a prompt. A prompt is its parts joined by spaces.
type Part struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// Text returns the prompt of one row.
func (l *Layout) Text(table *binned.Table, row int) string {
	parts := l.Parts(table, row)
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, " ")
}

// Parts returns the prompt of one row, with known and new columns told apart. New columns come
// first, so that the training prompt follows them unchanged.
func (l *Layout) Parts(table *binned.Table, row int) []Part {
	known, added := l.clauses(table, row)
	if l.OrderSeed != 0 {
		known, added = shuffled(append(known, added...), l.OrderSeed), nil
	}
	question := Part{Question, OneLine(table.Schema.Question)}
	parts := []Part{{New, sentence(l.NewIndicator, added)}, {Known, sentence(l.KnownIndicator, known)}}
	if l.QuestionFirst {
		parts = slices.Insert(parts, 0, question)
	} else {
		parts = append(parts, question)
	}
	parts = append(parts, Part{Closing, l.Closing})
	return slices.DeleteFunc(parts, func(part Part) bool { return part.Text == "" })
}

// clauses keeps an empty known cell, as "unknown", so that the other columns keep their places.
func (l *Layout) clauses(table *binned.Table, row int) (known, added []string) {
	known = make([]string, 0, cmp.Or(len(l.Only), len(table.Rows[row])))
	for i, cell := range table.Rows[row] {
		column := &table.Schema.Columns[i]
		if column.New && cell == binned.Missing || l.Only != nil && !slices.Contains(l.Only, column.Name) {
			continue
		}
		word := column.Word(l.Shown(cell))
		if l.RawValues && cell != binned.Missing {
			word = table.Raw[row][i]
		}
		clause := OneLine(column.Description) + " is " + OneLine(word)
		if column.New {
			added = append(added, clause)
		} else {
			known = append(known, clause)
		}
	}
	return known, added
}

// Shown returns the cell whose word a prompt shows. A prompt of only some columns is one part of a
// stack, which takes a category that training never saw as no evidence, like an empty cell.
func (l *Layout) Shown(cell binned.Cell) binned.Cell {
	if l.Only != nil && cell == binned.Unseen {
		return binned.Missing
	}
	return cell
}

func sentence(indicator string, clauses []string) string {
	if len(clauses) == 0 {
		return ""
	}
	return strings.TrimSpace(indicator + " " + strings.Join(clauses, ", ") + ".")
}

// shuffled orders clauses by their own content, so that a row reads the same in any cohort.
func shuffled(clauses []string, seed uint64) []string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.Join(clauses, "\n")))
	rand.New(rand.NewPCG(seed, hash.Sum64())).Shuffle(len(clauses), func(i, j int) {
		clauses[i], clauses[j] = clauses[j], clauses[i]
	})
	return clauses
}

// OneLine keeps a user's text from starting a line of its own in a prompt.
func OneLine(text string) string {
	for i := range len(text) {
		if b := text[i]; b <= '\r' && (b == '\t' || b == '\n' || b == '\r') {
			return strings.Join(strings.Fields(text), " ")
		}
	}
	return text
}
