// Package binned defines the prepared table: the only form of the rows that leaves the user's
// device. It holds a level per cell, and no identifier or exact measurement.
package binned

import (
	"slices"

	"lbc/shared/table/recipe"
)

// Kind says whether a column's levels are ordered ranges or unordered values.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"
	Category Kind = "category"
)

// Schema describes a prepared table. It is decided once and then frozen, so that a row is prepared
// the same alone or in a cohort.
type Schema struct {
	Question string `json:"question"`
	Target   Target `json:"target"`
	// Columns are in prompt order, with known columns before new ones.
	Columns []Column `json:"columns"`
	// Recipe is how the training tables became one, so that a site's are treated the same.
	Recipe recipe.Recipe `json:"recipe,omitzero"`
	// LeftOut holds digests of the headers that were left out of training on purpose, so that those
	// columns do not come back as new ones. A guess can be tested against them, so only what began
	// in format 1 has them.
	LeftOut []string `json:"left_out,omitempty"`
}

// Target is the outcome column.
type Target struct {
	Name    string   `json:"name"`
	Classes []string `json:"classes"`
	// Positive is the class that answers the question with yes. Only targets with two classes or with
	// follow-up have one.
	Positive string    `json:"positive,omitempty"`
	FollowUp *FollowUp `json:"follow_up,omitempty"`
}

// Event returns the index of the positive class, or -1 if there is none.
func (t Target) Event() int {
	return slices.Index(t.Classes, t.Positive)
}

// Column is one input column and its levels.
type Column struct {
	// Name is the header by which files are matched.
	Name string `json:"name"`
	// Description is the column in plain words, as prompts show it.
	Description string `json:"description"`
	Unit        string `json:"unit,omitempty"`
	Kind        Kind   `json:"kind"`
	// New marks a column that the model did not see in training.
	New bool `json:"new,omitempty"`
	// Centre marks the category that says which centre a row comes from. It chooses a baseline and is no
	// predictor: an empty cell, like a new centre, gets the average.
	Centre bool `json:"centre,omitempty"`
	// Added marks one that a study lacked and its centres brought. Their rows came in levels of their own, so
	// they are not recognised by it.
	Added bool `json:"added,omitempty"`
	// Ordered marks a category whose Levels are in their natural order, lowest first: I to IV, mild to
	// severe, or bands of a number. A pool has no place in that order.
	Ordered bool `json:"ordered,omitempty"`
	// Nested marks a category of codes, such as ICD's, that begin with the code of their group. A
	// level whose Value ends in * takes the codes that begin so and have no closer level.
	Nested bool `json:"nested,omitempty"`
	// Salt goes into the tags that stand for text which may not leave the device.
	Salt string `json:"salt,omitempty"`
	// Cuts ascend, one fewer than Levels. A number v has level i when Cuts[i-1] <= v < Cuts[i].
	Cuts []float64 `json:"cuts,omitempty"`
	// Range is a widened span of plausible values, which reveals no patient's extreme.
	Range *Range `json:"range,omitempty"`
	// MissingCodes are numbers that stand for "not measured".
	MissingCodes []float64 `json:"missing_codes,omitempty"`
	Levels       []Level   `json:"levels"`
}

// Range is a closed interval.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Level is a range of a number or a value of a category.
type Level struct {
	// Word stands for the level in prompts. Neighbouring levels of a number share a word.
	Word string `json:"word"`
	// Value is the canonical spelling of the category's cells. A pool has none.
	Value string `json:"value,omitempty"`
	// Codes are what stood for Value in the file, where a dictionary or the user gave their meaning.
	Codes []string `json:"codes,omitempty"`
	// Unnamed marks a value that may be somebody's name. Its Word means nothing, and its Value is a tag.
	Unnamed bool `json:"unnamed,omitempty"`
	// Blank marks the level that empty cells take, as in a column of ticks.
	Blank bool `json:"blank,omitempty"`
	// Pooled marks the level that gathers rare categories, without naming them.
	Pooled bool `json:"pooled,omitempty"`
	// Share is the rounded fraction of rows at this level, in the table that fixed the levels.
	Share float64 `json:"share"`
}

// Word returns the prompt's word for a cell of this column.
func (c *Column) Word(cell Cell) string {
	switch cell {
	case Missing:
		return "unknown"
	case Unseen:
		return "other"
	default:
		return c.Levels[c.Settle(cell)].Word
	}
}

// Pool returns the index of the level that gathers rare categories, or -1 if there is none.
func (c *Column) Pool() int {
	return slices.IndexFunc(c.Levels, func(level Level) bool { return level.Pooled })
}

// Known returns how many columns, from the first, the model saw in training.
func (s *Schema) Known() int {
	if first := slices.IndexFunc(s.Columns, func(c Column) bool { return c.New }); first >= 0 {
		return first
	}
	return len(s.Columns)
}
