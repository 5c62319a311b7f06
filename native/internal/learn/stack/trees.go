package stack

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"lbc/native/internal/learn/classic"
	"lbc/shared/binned"
	"lbc/shared/score"
)

// Trees is gradient boosting.
type Trees struct{}

// Fit implements Estimator.
func (Trees) Fit(ctx context.Context, task Task) (score.Part, error) {
	// Each tree draws its rows from a pool. A larger one adds little, and each of its rows must pass
	// through all earlier trees.
	const rowsPerTree, pool = 10000, 200_000
	task = task.sample(pool)
	rows := task.Rows
	trees, err := classic.Boosting{
		Trees: 150, Depth: 5, Penalty: 4, ColumnShare: 0.3, RowShare: min(0.8, rowsPerTree/float64(len(rows.Rows))), Seed: task.Seed,
		// More rows bear a closer fit.
		Rate: 0.05 * classic.Clamp(math.Sqrt(float64(len(rows.Rows))/1000), 1, 3), Offsets: task.Offsets,
	}.Fit(ctx, rows)
	return score.Forest{Trees: trees, Means: treeMeans(trees, rows.Sample(rowsPerTree, task.Seed))}, err
}

func treeMeans(trees score.Trees, table *binned.Table) [][]float64 {
	means := classic.Contributions(trees, table)
	present := make([]float64, len(means))
	for _, cells := range table.Rows {
		for column, cell := range cells {
			if cell >= 0 {
				present[column]++
			}
		}
	}
	for column, rows := range present {
		floats.Scale(1/max(rows, 1), means[column])
	}
	classic.Round(means...)
	return means
}
