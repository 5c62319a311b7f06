package knowledge

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"lbc/native/internal/learn/classic"
	"lbc/shared/binned"
)

const (
	// jointRidge is the part of each effect that is taken to be its column's own, however the columns
	// correlate. It keeps small differences between the opinions on like columns from growing.
	jointRidge = 2.0
	// adjustedShare is how much of an unadjusted effect is expected to be left beside the other columns.
	adjustedShare = 0.8
	// countedShare is how much of what the known columns foretell they have counted, being shrunk themselves.
	countedShare = 0.7
)

// overlapRidge is the rows' worth of doubt that a known column foretells a new one.
const overlapRidge = 20

// mostShapes bounds what is combined, since that takes memory in the square of their number.
const mostShapes = 8000

var errTooWide = errors.New("the columns have too many levels between them for their effects to be combined: leave some of them out")

// overlap foretells new terms' shapes from known ones. What it foretells, the known columns have
// already counted.
type overlap struct {
	known, added terms
	// weights are by new term, with a row per known shape and a column per new shape.
	weights []*mat.Dense
}

func newOverlap(table *binned.Table, known, added terms, threads int) (*overlap, error) {
	o := &overlap{known, added, make([]*mat.Dense, len(added))}
	design := known.design(table)
	_, width := design.Dims()
	whole := gram(design)
	return o, classic.InParallel(threads, len(added), func(i int) error {
		t, products := added[i], mat.NewSymDense(width, nil)
		if len(t.shapes) == 0 {
			return nil
		}
		products.CopySym(whole)
		byLevel := mat.NewDense(len(t.shares), width, nil)
		for row, cells := range table.Rows {
			if cell := cells[t.column]; cell >= 0 {
				floats.Add(byLevel.RawRowView(int(cell)), design.RawRowView(row))
			} else {
				products.SymRankOne(products, -1, design.RowView(row))
			}
		}
		var moments mat.Dense
		moments.Mul(byLevel.T(), mat.NewDense(len(t.shapes), len(t.shares), slices.Concat(t.shapes...)).T())
		moments.Scale(countedShare, &moments)
		var err error
		o.weights[i], err = classic.Solve(products, func(int) float64 { return overlapRidge }, &moments)
		return err
	})
}

func gram(design *mat.Dense) *mat.SymDense {
	var products mat.SymDense
	products.SymOuterK(1, design.T())
	return &products
}

// design is the new terms' design, less what the known ones foretell of it.
func (o *overlap) design(table *binned.Table) *mat.Dense {
	design, known, starts := o.added.design(table), o.known.design(table), o.added.starts()
	for i, t := range o.added {
		if o.weights[i] == nil {
			continue
		}
		var foretold mat.Dense
		foretold.Mul(known, o.weights[i])
		for row, cells := range table.Rows {
			if cells[t.column] >= 0 {
				floats.Sub(design.RawRowView(row)[starts[i]:starts[i+1]], foretold.RawRowView(row))
			}
		}
	}
	return design
}

// tables returns a new term's scores and, by known column, the part of them that is foretold.
func (o *overlap) tables(i int, coefficients [][]float64, known, classes int) (scores [][]float64, foretold classic.Additive) {
	scores = o.added[i].scores(coefficients, classes)
	if o.weights[i] == nil {
		return scores, nil
	}
	shapes, _ := o.weights[i].Dims()
	byShape, starts := classic.Matrix(shapes, classes), o.known.starts()
	for shape := range byShape {
		for own, weight := range o.weights[i].RawRowView(shape) {
			floats.AddScaled(byShape[shape], weight, coefficients[own])
		}
	}
	foretold = make(classic.Additive, known)
	for j, t := range o.known {
		foretold[t.column] = t.scores(byShape[starts[j]:], classes)
	}
	for _, level := range scores {
		floats.Sub(level, byShape[shapes-1])
	}
	return scores, foretold
}

// adjust turns unadjusted log odds ratios, by shape and class, into scores for one sum, in which
// columns that repeat each other count once.
func (ts terms) adjust(table *binned.Table, design *mat.Dense, unadjusted [][]float64, rates []float64) ([][]float64, error) {
	if len(unadjusted) == 0 {
		return nil, nil
	}
	// A column counts as much where it is recorded, however rarely that is.
	var recorded []float64
	for _, t := range ts {
		rows := 0.0
		for _, cells := range table.Rows {
			if cells[t.column] >= 0 {
				rows++
			}
		}
		recorded = append(recorded, slices.Repeat([]float64{math.Sqrt(max(rows, 1))}, len(t.shapes))...)
	}
	sums, products, moments := gram(design), mat.NewSymDense(len(recorded), nil), mat.NewDense(len(recorded), len(rates), nil)
	for i := range recorded {
		for j := range i + 1 {
			products.SetSym(i, j, sums.At(i, j)/(recorded[i]*recorded[j]))
		}
		if products.At(i, i) == 0 {
			products.SetSym(i, i, 1)
		}
		for class, rate := range rates {
			moments.Set(i, class, adjustedShare*(1+jointRidge)*min(1, products.At(i, i))*recorded[i]*unadjusted[i][class]*(1-rate))
		}
	}
	solution, err := classic.Solve(products, func(int) float64 { return jointRidge }, moments)
	if err != nil {
		return nil, err
	}
	adjusted := make([][]float64, len(recorded))
	for i := range adjusted {
		adjusted[i] = scaled(solution.RawRowView(i), 1/recorded[i])
		classic.Balance(adjusted[i])
	}
	return adjusted, nil
}
