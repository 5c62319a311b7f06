package judge

import (
	"context"
	"math"
	"slices"
	"strings"

	"lbc/native/internal/learn/atlas"
	"lbc/shared/binned"
	"lbc/shared/progress"
)

const (
	// leastDoubt is how far a cohort's effect lies from even the best opinion.
	leastDoubt = 0.2
	// unreadDoubt stands in for a language model's, where none is asked.
	unreadDoubt = 0.2
	// readDoubt turns the part of a reading that points both ways into a standard error.
	readDoubt = 2
)

// mixed is a language model's readings, moved toward the atlas's near entries.
type mixed struct {
	lookup *atlas.Lookup
	// read is nil for the atlas alone.
	read   reader
	source string
}

// query is a column's levels in the atlas's terms, and what is thought of them.
type query struct {
	column string
	levels []string
	// logOdds are by level. Doubt is in the same units.
	logOdds []float64
	doubt   float64
}

// sheet is all that is asked about one answer to a question.
type sheet struct {
	question, class string
	// columns describe the whole table.
	columns []string
	queries []*query
}

// answer fills in the sheets' queries, with one pass of the language model.
func (m *mixed) answer(ctx context.Context, sheets []sheet, report progress.Func) error {
	weights := &atlas.WithModel
	if m.read == nil {
		weights = &atlas.Alone
	}
	return m.consult(ctx, sheets, report, func(q *query, near []atlas.Near) {
		var share, spread float64
		q.logOdds, share, spread = weights.Refine(near, q.logOdds)
		q.doubt = (1-share)*readDoubt*q.doubt + share*spread
	})
}

// consult visits each query with the language model's view in it, and the entries that are near it.
func (m *mixed) consult(ctx context.Context, sheets []sheet, report progress.Func, visit func(*query, []atlas.Near)) error {
	probes, err := m.readAll(ctx, sheets, report)
	if err != nil {
		return err
	}
	matches := map[string][]atlas.Match{}
	for i, s := range sheets {
		columns := make([][]atlas.Match, len(s.columns))
		for j, column := range s.columns {
			if _, found := matches[column]; !found {
				matches[column] = m.lookup.Matches(column)
			}
			columns[j] = matches[column]
		}
		own := make([]atlas.Reading, len(s.queries))
		for j, q := range s.queries {
			own[j] = atlas.Reading{Matches: matches[q.column], Levels: q.levels, LogOdds: q.logOdds}
		}
		neighbours := m.lookup.Ask(s.question, s.class, columns, own, probes[i])
		for _, q := range s.queries {
			visit(q, neighbours.Near(matches[q.column], q.levels, q.logOdds))
		}
	}
	return nil
}

// readAll gives each query the language model's view, and returns its view of each sheet's probes.
func (m *mixed) readAll(ctx context.Context, sheets []sheet, report progress.Func) (probes [][]atlas.Reading, err error) {
	probes = make([][]atlas.Reading, len(sheets))
	var findings []finding
	var asked []*query
	for i, s := range sheets {
		queries := slices.Clip(s.queries)
		for _, q := range queries {
			q.logOdds, q.doubt = make([]float64, len(q.levels)), unreadDoubt
		}
		if m.read == nil {
			continue
		}
		for _, probe := range m.lookup.Probes {
			q := &query{column: probe.Variable, levels: probe.Levels, logOdds: make([]float64, len(probe.Levels))}
			queries = append(queries, q)
			probes[i] = append(probes[i], atlas.Reading{Matches: []atlas.Match{{Variable: q.column, Resemblance: 1}}, Levels: q.levels, LogOdds: q.logOdds})
		}
		for _, q := range queries {
			for _, level := range q.levels {
				findings = append(findings, finding{s.question, s.class, q.column, level})
			}
		}
		asked = append(asked, queries...)
	}
	if findings == nil {
		return probes, nil
	}
	readings, err := m.read(ctx, findings, report)
	if err != nil {
		return nil, err
	}
	for _, q := range asked {
		q.doubt = 0
		for level := range q.levels {
			q.logOdds[level], q.doubt = readings[0].logOdds, q.doubt+readings[0].doubt/float64(len(q.levels))
			readings = readings[1:]
		}
	}
	return probes, nil
}

// Opinions implements Judge.
func (m *mixed) Opinions(ctx context.Context, schema *binned.Schema, columns []int, report progress.Func) ([]Opinion, error) {
	described := make([]string, len(schema.Columns))
	for i := range described {
		described[i] = strings.ToLower(schema.Columns[i].Description)
	}
	var sheets []sheet
	views := make([][]view, len(schema.Target.Classes))
	for class, name := range schema.Target.Classes {
		s := sheet{question: schema.Question, class: name, columns: described}
		if event := schema.Target.Event(); event == class {
			s.class = ""
		} else if event >= 0 {
			continue
		}
		for _, column := range columns {
			v := newView(&schema.Columns[column], described[column])
			views[class], s.queries = append(views[class], v), append(s.queries, v.queries()...)
		}
		sheets = append(sheets, s)
	}
	if err := m.answer(ctx, sheets, report); err != nil {
		return nil, err
	}
	opinions := make([]Opinion, len(columns))
	for i := range opinions {
		opinion := Opinion{LogOdds: make([][]float64, len(views)), Source: m.source}
		for class, own := range views {
			if own != nil {
				logOdds, doubt := own[i].byLevel()
				opinion.LogOdds[class], opinion.Doubt = logOdds, opinion.Doubt+doubt/float64(len(sheets))
			}
		}
		opinion.Doubt = math.Hypot(leastDoubt, opinion.Doubt)
		opinions[i] = opinion
	}
	return opinions, nil
}
