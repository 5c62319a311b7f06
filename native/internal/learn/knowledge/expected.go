package knowledge

import (
	"context"

	"lbc/native/internal/learn/classic"
	"lbc/native/internal/learn/judge"
	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/progress"
)

// correlatedRows are enough to tell how columns correlate.
const correlatedRows = 2000

// Expected returns the scores that knowledge alone gives a training table's columns: the mean of a
// regression's prior. It uses no row's outcome, and is nil if nothing is known, or the table is too
// wide for a judge's opinions to be combined. The judge may be nil.
func Expected(ctx context.Context, table *binned.Table, rates []float64, asked judge.Judge, stated card.Opinions, report progress.Func,
) (classic.Additive, error) {
	columns := classic.Span(0, len(table.Schema.Columns))
	if asked == nil && len(stated) == 0 {
		return nil, nil
	}
	opinions, err := gather(ctx, &table.Schema, columns, nil, asked, stated, report)
	if err != nil {
		return nil, err
	}
	var all terms
	var said [][]float64
	for _, column := range columns {
		t := newTerm(table, column, opinions[column], rates, 0)
		all, said = append(all, t), append(said, t.said...)
	}
	switch {
	case len(said) <= mostShapes:
	case len(stated) > 0:
		return nil, errTooWide
	default:
		return nil, nil
	}
	sample := table.Sample(correlatedRows, 0)
	coefficients, err := all.adjust(sample, all.design(sample), said, rates)
	if err != nil {
		return nil, err
	}
	expected, starts := make(classic.Additive, len(all)), all.starts()
	for i, t := range all {
		expected[i] = t.scores(coefficients[starts[i]:], len(rates))
	}
	return expected, nil
}

// gather returns an opinion by column: the stated one, or else the judge's, or else nil. A judge that
// is asked at all is also asked about the measured columns, to mark it.
func gather(ctx context.Context, schema *binned.Schema, columns, measured []int, asked judge.Judge, stated card.Opinions,
	report progress.Func,
) ([]*card.Opinion, error) {
	opinions := make([]*card.Opinion, len(schema.Columns))
	var open []int
	for _, column := range columns {
		if opinion, found := stated[schema.Columns[column].Name]; found {
			opinions[column], opinion.Stated = &opinion, true
		} else {
			open = append(open, column)
		}
	}
	if asked == nil || open == nil {
		return opinions, nil
	}
	open = append(open, measured...)
	judged, err := asked.Opinions(ctx, schema, open, report)
	for i := range judged {
		opinions[open[i]] = &judged[i]
	}
	return opinions, err
}
