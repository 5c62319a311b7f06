package classic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"lbc/shared/binned"
	"lbc/shared/outcome"
	"lbc/shared/score"
)

// blockShapes is how many shapes are weighed against each other. Those of different blocks are taken as
// unrelated, so that the work grows with the columns and not with their cube.
const blockShapes = 256

// Curvatures returns, by class and then row, the curvature of a row's loss at its scores. A patient's
// rows share one patient's weight.
func Curvatures(table *binned.Table, scores [][]float64) [][]float64 {
	kind := outcome.Of(table.Schema.Target)
	derive, curvatures, own := kind.Derivatives(table), Matrix(kind.Width(), len(scores)), Matrix(3, kind.Width())
	for row := range scores {
		copy(own[0], scores[row])
		derive(row, own[0], own[1], own[2])
		for class, curvature := range own[2] {
			curvatures[class][row] = curvature * patientShare(table, row)
		}
	}
	return curvatures
}

// ContrastWeights turns Curvatures into each row's information on the log odds between two classes.
func ContrastWeights(curvatures [][]float64) []float64 {
	weights, classes := MeanRow(curvatures), float64(len(curvatures))
	floats.Scale(classes/(2*max(1, classes-1)), weights)
	return weights
}

// Information returns what rows of these weights say of the shapes' coefficients beside an intercept, in
// blocks of consecutive shapes.
func Information(table *binned.Table, shapes []score.Shape, weights []float64) (blocks []*mat.SymDense) {
	for block := range slices.Chunk(shapes, blockShapes) {
		blocks = append(blocks, newBasis(table, block).information(weights))
	}
	return blocks
}

// information works from the weights of each pair of levels, since shapes outnumber their columns.
func (b *basis) information(weights []float64) *mat.SymDense {
	cells, owned := make([][]binned.Cell, len(b.shares)), make([][]int, len(b.shares))
	for i, shape := range b.shapes {
		owned[shape.Column] = append(owned[shape.Column], i)
	}
	for _, column := range b.columns {
		cells[column] = make([]binned.Cell, len(weights))
		for row := range weights {
			cells[column][row] = b.table.Rows[row][column]
		}
	}
	// against is the product of a centred shape with amounts by level.
	against := func(shape int, amounts []float64) float64 {
		s := &b.shapes[shape]
		return floats.Dot(s.Values, amounts[s.First:][:len(s.Values)]) - b.means[shape]*floats.Sum(amounts)
	}
	information, sums := mat.NewSymDense(len(b.shapes), nil), make([]float64, len(b.shapes))
	for at, first := range b.columns {
		for _, second := range b.columns[:at+1] {
			pairs, amounts := Matrix(len(b.shares[second]), len(b.shares[first])), make([]float64, len(b.shares[second]))
			for row, weight := range weights {
				if one, other := cells[first][row], cells[second][row]; one|other >= 0 {
					pairs[other][one] += weight
				}
			}
			for _, i := range owned[first] {
				for level := range amounts {
					amounts[level] = against(i, pairs[level])
				}
				for _, j := range owned[second] {
					information.SetSym(i, j, against(j, amounts))
				}
				if first == second {
					sums[i] = floats.Sum(amounts)
				}
			}
		}
	}
	information.SymRankOne(information, -1/(floats.Sum(weights)+Tiny), mat.NewVecDense(len(sums), sums))
	return information
}

// covariance is the posterior's, given the information on a block of shapes.
func covariance(information *mat.SymDense, shapes []score.Shape) *mat.SymDense {
	precision, inverse := mat.NewSymDense(len(shapes), nil), mat.NewSymDense(len(shapes), nil)
	precision.CopySym(information)
	// Information is a sum of squares, and the priors are proper.
	if factor, err := factorise(precision, priorRidge(shapes, 1)); err == nil {
		_ = factor.InverseTo(inverse)
	}
	return inverse
}

// Stored returns information in the form of score.Evidence. Unit is what one patient gives.
func Stored(blocks []*mat.SymDense, unit float64) (rows [][]float64) {
	unit = significant(binned.MinPatients*unit+Tiny, 1)
	for _, block := range blocks {
		for i := range block.SymmetricDim() {
			row := make([]float64, i+1)
			for j := range row {
				row[j] = significant(unit*math.Round(block.At(i, j)/unit), 4)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func significant(value float64, digits int) float64 {
	if value == 0 {
		return 0
	}
	scale := math.Pow10(digits - int(math.Ceil(math.Log10(math.Abs(value)))))
	return math.Round(value*scale) / scale
}
