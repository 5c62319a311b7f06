// Package prepare turns a user's file into a prepared table. It is the one path that the command
// line, the Go API and the page all take, in three stages that work over one source or several:
//
//   - screen (screen.go) decides, for each source, the outcome, who is one patient and what stays on the device;
//   - match (match.go) finds each column of the prepared table in each source;
//   - level (level.go) fixes that column's levels, unless a model has, and gives each row its level.
//
// The stages return values, and write only to each source's ledger. All sentences are in the wording files.
package prepare

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/privacy"
	"lbc/shared/table"
)

// Source is a file that has been read. It remembers its work on each column, so preparing it again
// after an edit costs only that column. It is not safe for concurrent use.
type Source struct {
	table  *table.Table
	inputs []*input
	// form marks one typed patient, who need not have every column that the settings name.
	form bool
	// settled marks one that is not to be shaped again.
	settled bool
	// joined are the tables that shaped brings into this one.
	joined   []*table.Table
	shaped   memo[shaped]
	outcomes memo[*outcomes]
	identity memo[identity]
}

// input is a column of the file.
type input struct {
	*table.Column
	verdict    privacy.Verdict
	fit        memo[*fit]
	read       memo[*reading]
	emptyCells memo[int]
}

// memo keeps the last result of a computation, with what it was computed from.
type memo[T any] struct {
	key   string
	value T
}

func (m *memo[T]) get(compute func() T, from ...any) T {
	key, err := json.Marshal(from)
	if err != nil || string(key) != m.key {
		m.key, m.value = string(key), compute()
	}
	return m.value
}

// Open reads a table, its optional data dictionary and any tables to join to it.
func Open(data, dictionary []byte, settings Settings, joined ...[]byte) (*Source, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	options := table.Options{
		Sheet: settings.Sheet, Decimal: table.Decimal(settings.Decimal), DateOrder: table.DateOrder(settings.DateOrder),
		Encoding: settings.Encoding, HiddenRows: table.HiddenRows(settings.HiddenRows),
	}
	if settings.Dictionary != "" && len(dictionary) == 0 {
		return nil, fmt.Errorf("the choices were made with the dictionary %q, which may hold columns back: give that too", settings.Dictionary)
	}
	if len(joined) < len(settings.Joined) {
		return nil, fmt.Errorf("the choices were made with the joined tables %s: give those too", quoted(settings.Joined))
	}
	if len(dictionary) > 0 {
		var err error
		if options.Dictionary, err = options.ReadDictionary(dictionary); err != nil {
			return nil, err
		}
	}
	read, err := table.Read(data, options)
	if err != nil {
		return nil, stopFor(err)
	}
	source, err := newSource(read)
	for i := 0; i < len(joined) && err == nil; i++ {
		name := fmt.Sprint("joined table ", i+1)
		if i < len(settings.Joined) {
			name = settings.Joined[i]
		}
		read, err = table.ReadJoined(name, joined[i], options)
		source.joined = append(source.joined, read)
	}
	if err != nil {
		return nil, stopFor(err)
	}
	return source, nil
}

// OpenAnother is Open with the joined tables that this source has read. The two must not be used at once.
func (s *Source) OpenAnother(data, dictionary []byte, settings Settings) (*Source, error) {
	settings.Joined = nil
	other, err := Open(data, dictionary, settings)
	if err == nil {
		other.joined = s.joined
	}
	return other, err
}

func newSource(read *table.Table) (*Source, error) {
	if read.Rows == 0 {
		return nil, errors.New("the table has a header but no rows: check that the export finished")
	}
	source := &Source{table: read}
	for i, verdict := range privacy.Screen(read) {
		source.inputs = append(source.inputs, &input{Column: read.Columns[i], verdict: verdict})
	}
	return source, nil
}

// inputsFor returns the file's columns. A model of format 1 may know a question's checkboxes as one column.
func (s *Source) inputsFor(known []binned.Column) (inputs []*input) {
	for _, in := range s.inputs {
		question := in.Question
		if question == nil || !slices.ContainsFunc(known, func(c binned.Column) bool { return sameName(c.Name, question.Name) }) {
			inputs = append(inputs, in)
		} else if !slices.ContainsFunc(inputs, func(other *input) bool { return other.Column == question }) {
			inputs = append(inputs, &input{Column: question, verdict: in.verdict})
		}
	}
	return inputs
}

// Has reports whether the file has a column of this name, however it is spelt.
func (s *Source) Has(name string) bool {
	return s.latest().table.Column(name) != nil
}

// Rejoin mends a header with a comma, such as "Weight, kg", that was split like a list of names.
func (s *Source) Rejoin(names []string) []string {
	var whole []string
	for start := 0; start < len(names); {
		const mostCommas = 8
		end := min(len(names), start+1+mostCommas)
		for ; end > start+1; end-- {
			joined := strings.Join(names[start:end], ",")
			if slices.ContainsFunc(s.latest().inputs, func(in *input) bool { return strings.EqualFold(in.Name, joined) }) {
				break
			}
		}
		whole, start = append(whole, strings.Join(names[start:end], ",")), end
	}
	return whole
}

// OpenRow reads one patient from a form, as column name to typed text.
func OpenRow(cells map[string]string, settings Settings) (*Source, error) {
	line, err := json.Marshal(cells)
	if err != nil {
		return nil, err
	}
	settings.Sheet, settings.Encoding, settings.Dictionary, settings.Joined = "", "", "", nil
	source, err := Open(line, nil, settings)
	if err != nil {
		return nil, fmt.Errorf("the form cannot be read, so fill in at least one value: %w", err)
	}
	source.form = true
	return source, nil
}
