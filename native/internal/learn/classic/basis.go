package classic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"lbc/shared/binned"
	"lbc/shared/effects"
	"lbc/shared/score"
)

// These are the usual sizes of effects, in log odds: of a column's trend per standard deviation, of all of
// a number's bends together, and of one level of a category.
const usualTrend, usualBend, usualLevel = 0.17, 0.11, 0.25

const (
	mostBends = 5
	// bendReach is how far, in standard deviations, a bend carries.
	bendReach = 1.5
)

// Shares returns each level's share of the rows that have a level in the column.
func Shares(table *binned.Table, column int) []float64 {
	shares := make([]float64, len(table.Schema.Columns[column].Levels))
	for _, cells := range table.Rows {
		if cell := cells[column]; cell >= 0 {
			shares[cell]++
		}
	}
	floats.Scale(1/max(floats.Sum(shares), 1), shares)
	return shares
}

// HasCells reports whether any row has a level in the column.
func HasCells(table *binned.Table, column int) bool {
	return slices.ContainsFunc(table.Rows, func(cells []binned.Cell) bool { return cells[column] >= 0 })
}

// Centre shifts scores[level][class] so that each class's mean over the rows is zero.
func Centre(scores [][]float64, shares []float64) {
	mean := make([]float64, len(scores[0]))
	for level, share := range shares {
		addScaled(mean, share, scores[level])
	}
	for level := range scores {
		addScaled(scores[level], -1, mean)
	}
}

// CentreCurve is Centre for one value per level.
func CentreCurve(curve, shares []float64) {
	floats.AddConst(-floats.Dot(curve, shares), curve)
}

// AddShape adds a shape, times each class's coefficient, to scores[level][class].
func AddShape(scores [][]float64, shape, coefficients []float64) {
	for level, value := range shape {
		addScaled(scores[level], value, coefficients)
	}
}

// Shapes returns the columns' shapes, one column after the other, with their usual priors. Levels that are
// in order get a trend in their normal scores, on which a rare level at an end lies far out. A number also
// gets smooth bends, and a category one shape for each level of enough patients.
func Shapes(table *binned.Table, columns []int) (shapes []score.Shape) {
	for _, index := range columns {
		if !HasCells(table, index) {
			continue
		}
		column := &table.Schema.Columns[index]
		number := column.Kind == binned.Number
		if number && len(column.Levels) > 1 || column.Ordered && len(column.Levels) > 2 {
			places := effects.NormalScores(column)
			Round(places)
			shapes = append(shapes, score.Shape{Column: index, Values: places, Prior: usualTrend * usualTrend})
			if number {
				for _, bend := range bends(places, effects.Shares(column)) {
					shapes = append(shapes, score.Shape{Column: index, Values: bend, Prior: usualBend * usualBend})
				}
			}
		}
		if number {
			continue
		}
		patients := make([]float64, len(column.Levels))
		for row, cells := range table.Rows {
			if cell := cells[index]; cell >= 0 {
				patients[cell] += patientShare(table, row)
			}
		}
		for level, count := range patients {
			if count >= binned.MinPatients-tolerance {
				shapes = append(shapes, score.Shape{Column: index, First: level, Values: []float64{1}, Prior: usualLevel * usualLevel})
			}
		}
	}
	return shapes
}

// bends are the main components of a Matérn process over the places, less its line. Their variances sum to one.
func bends(places, shares []float64) [][]float64 {
	levels := len(places)
	if levels < 3 {
		return nil
	}
	kernel, residual, spread := mat.NewDense(levels, levels, nil), mat.NewDense(levels, levels, nil), 0.0
	for i, place := range places {
		spread += shares[i] * place * place
	}
	for i, a := range places {
		for j, b := range places {
			distance := math.Sqrt(3) * math.Abs(a-b) / bendReach
			kernel.Set(i, j, (1+distance)*math.Exp(-distance))
			// Normal scores have a mean of zero, so the constant and the line come off one by one.
			residual.Set(i, j, -shares[j]*(1+a*b/spread))
		}
		residual.Set(i, i, 1+residual.At(i, i))
	}
	var curved, vectors mat.Dense
	var components mat.EigenSym
	curved.Product(residual, kernel, residual.T())
	if !components.Factorize(mat.NewSymDense(levels, curved.RawMatrix().Data), true) {
		return nil
	}
	components.VectorsTo(&vectors)
	total, variances, all := 0.0, components.Values(nil), make([][]float64, min(mostBends, levels-2))
	for i, share := range shares {
		total += share * curved.At(i, i)
	}
	for i := range all {
		all[i] = mat.Col(nil, levels-1-i, &vectors)
		floats.Scale(math.Sqrt(max(0, variances[levels-1-i])/total), all[i])
	}
	Round(all...)
	return all
}

// basis is shapes, with the means that centre them on a table's rows.
type basis struct {
	table  *binned.Table
	shapes []score.Shape
	// columns are those that have a shape, and shares is indexed by column.
	columns []int
	shares  [][]float64
	means   []float64
}

func newBasis(table *binned.Table, shapes []score.Shape) *basis {
	b := &basis{table: table, shapes: shapes, shares: make([][]float64, len(table.Schema.Columns))}
	for _, shape := range shapes {
		if b.shares[shape.Column] == nil {
			b.columns, b.shares[shape.Column] = append(b.columns, shape.Column), Shares(table, shape.Column)
		}
		b.means = append(b.means, floats.Dot(shape.Values, b.shares[shape.Column][shape.First:][:len(shape.Values)]))
	}
	return b
}

// variance is how much a shape varies over the rows.
func (b *basis) variance(index int) (variance float64) {
	shape := &b.shapes[index]
	for i, value := range shape.Values {
		variance += b.shares[shape.Column][shape.First+i] * value * value
	}
	return max(0, variance-b.means[index]*b.means[index])
}

// expand writes the levels' scores, by column. Coefficients are by shape, then class.
func (b *basis) expand(scores [][][]float64, coefficients [][]float64) {
	for _, column := range b.columns {
		for _, level := range scores[column] {
			clear(level)
		}
	}
	for i, shape := range b.shapes {
		AddShape(scores[shape.Column][shape.First:], shape.Values, coefficients[i])
	}
	for _, column := range b.columns {
		Centre(scores[column], b.shares[column])
	}
}

// collect is the transpose of expand: it adds the levels' gradients to the coefficients', and clears them.
func (b *basis) collect(gradient [][]float64, byLevel [][][]float64) {
	totals := Matrix(len(byLevel), len(gradient[0]))
	for _, column := range b.columns {
		for _, level := range byLevel[column] {
			addScaled(totals[column], 1, level)
		}
	}
	for i, shape := range b.shapes {
		for level, value := range shape.Values {
			addScaled(gradient[i], value, byLevel[shape.Column][shape.First+level])
		}
		addScaled(gradient[i], -b.means[i], totals[shape.Column])
	}
	for _, column := range b.columns {
		for _, level := range byLevel[column] {
			clear(level)
		}
	}
}
