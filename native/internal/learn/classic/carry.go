package classic

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"lbc/shared/binned"
	"lbc/shared/outcome"
	"lbc/shared/score"
)

// mostCarriedShapes bounds the work of a Carried, which grows with the cube of its shapes.
const mostCarriedShapes = 1500

// Carried is a regression that goes on from an earlier one, whose posterior is its prior.
//
// Neither table need have the other's columns. A coefficient that was fitted without some column has
// taken on part of that column's effect: as much as its shape tells of that column, which the table that
// has both shows. So each table is evidence on the coefficients after such a mixing, and not on them alone.
type Carried struct {
	// shapes are the earlier regression's, then those of the columns that it has none for.
	shapes  []score.Shape
	earlier int
	// start is the prior's mean by level, and coefficients is that as a sum of the shapes.
	start        Additive
	coefficients *mat.Dense
	// information is the earlier rows', and zero for the added shapes.
	information *mat.Dense
	// centres has the shares of levels on which each column's scores are centred.
	centres [][]float64
}

// NewCarried adds shapes to an earlier regression's evidence. Start has scores for every column with a shape.
func NewCarried(evidence *score.Evidence, added []score.Shape, start Additive, centres [][]float64) (*Carried, error) {
	c := &Carried{shapes: slices.Concat(evidence.Shapes, added), earlier: len(evidence.Shapes), start: start, centres: centres}
	size := len(c.shapes)
	if c.earlier == 0 || size > mostCarriedShapes {
		return nil, fmt.Errorf("a model can travel with 1 to %d terms, about 6 to a number, and this one would have %d: "+
			"leave columns out, or train on the tables together", mostCarriedShapes, size)
	}
	stored := mat.NewSymDense(size, nil)
	for i, row := range evidence.Information {
		for k, value := range row {
			stored.SetSym(i, i+1-len(row)+k, value)
		}
	}
	// Rounding for storage may have left the information below zero in some directions.
	var eigen mat.EigenSym
	if !eigen.Factorize(stored, true) {
		return nil, errors.New("the earlier model's evidence is damaged: copy the model folder again")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	vectors.Apply(func(_, j int, value float64) float64 { return value * math.Sqrt(max(values[j], 0)) }, &vectors)
	c.information = product(&vectors, vectors.T())
	var err error
	c.coefficients, err = c.project()
	return c, err
}

// centred returns a shape's value at each level.
func (c *Carried) centred(shape *score.Shape) []float64 {
	values := make([]float64, len(c.centres[shape.Column]))
	copy(values[shape.First:], shape.Values)
	CentreCurve(values, c.centres[shape.Column])
	return values
}

// project returns the least coefficients that come nearest to the start.
func (c *Carried) project() (*mat.Dense, error) {
	const slight = 1e-4
	size, classes := len(c.shapes), len(c.start[c.shapes[0].Column][0])
	gram, pull, values := mat.NewSymDense(size, nil), mat.NewDense(size, classes, nil), make([][]float64, size)
	for i := range c.shapes {
		column := c.shapes[i].Column
		values[i] = c.centred(&c.shapes[i])
		weighted := floats.MulTo(make([]float64, len(values[i])), values[i], c.centres[column])
		for j := range i + 1 {
			if c.shapes[j].Column == column {
				gram.SetSym(i, j, floats.Dot(weighted, values[j]))
			}
		}
		for level, weight := range weighted {
			addScaled(pull.RawRowView(i), weight, c.start[column][level])
		}
	}
	return Solve(gram, priorRidge(c.shapes, slight), pull)
}

// mixing returns the matrix that takes coefficients to those of a regression on the kept shapes alone,
// for rows with this information.
func (c *Carried) mixing(information *mat.Dense, kept func(shape int) bool) (*mat.Dense, error) {
	among, across := mat.DenseCopyOf(information), mat.DenseCopyOf(information)
	for i := range c.shapes {
		for j := range c.shapes {
			if i != j && (!kept(i) || !kept(j)) {
				among.Set(i, j, 0)
			}
			if !kept(i) || kept(j) {
				across.Set(i, j, 0)
			}
		}
	}
	mixing, err := Solve(mat.NewSymDense(len(c.shapes), among.RawMatrix().Data), priorRidge(c.shapes, 1), across)
	if err != nil {
		return nil, err
	}
	for i := range c.shapes {
		if kept(i) {
			mixing.Set(i, i, 1)
		}
	}
	return mixing, nil
}

// Fit returns the most probable scores given the earlier evidence and the rows, and what measures the
// evidence of both. Offsets may be nil.
func (c *Carried) Fit(ctx context.Context, rows *binned.Table, offsets [][]float64) (Additive, func() *score.Evidence, error) {
	kind, b, size := outcome.Of(rows.Schema.Target), newBasis(rows, c.shapes), len(c.shapes)
	classes, prior := kind.Width(), kind.Prior(rows)
	// base is each row's scores at the start, with the intercept that suits the rows.
	base := Matrix(len(rows.Rows), classes)
	for row, cells := range rows.Rows {
		c.start.Add(base[row], 1, cells)
	}
	AddScaled(base, 1, slices.Repeat([][]float64{floats.SubTo(prior, prior, MeanRow(base))}, len(base)))
	AddScaled(base, 1, offsets)
	inform := func(scores [][]float64) (*mat.Dense, []float64) {
		weights := ContrastWeights(Curvatures(rows, scores))
		return mat.DenseCopyOf(b.information(weights)), weights
	}
	own, weights := inform(base)
	// here and there mix the coefficients as these rows and the earlier ones see them.
	here, err := c.mixing(c.information, func(shape int) bool { return floats.Sum(b.shares[c.shapes[shape].Column]) > 0 })
	if err != nil {
		return nil, nil, err
	}
	there, err := c.mixing(own, func(shape int) bool { return shape < c.earlier })
	if err != nil {
		return nil, nil, err
	}
	standIn := func(mixing *mat.Dense) *mat.Dense {
		borrowed := mat.DenseCopyOf(mixing)
		for i := range size {
			borrowed.Set(i, i, 0)
		}
		return product(borrowed, c.coefficients)
	}
	fromAbsent, fromAdded, precision := standIn(here), standIn(there), mat.DenseCopyOf(c.information)
	for i, shape := range c.shapes {
		if precision.Set(i, i, precision.At(i, i)+1/shape.Prior); i >= c.earlier {
			there.Set(i, i, 1)
		}
	}
	// The search is in units in which the posterior is about round.
	var curved mat.Dense
	curved.Add(product(there.T(), product(precision, there)), product(here.T(), product(own, here)))
	var factor mat.Cholesky
	var units mat.TriDense
	if !factor.Factorize(mat.NewSymDense(size, curved.RawMatrix().Data)) {
		return nil, nil, errors.New("the earlier model's evidence is damaged: copy the model folder again")
	}
	// A poor condition only slows the search.
	_ = units.InverseTri(factor.RawU().(*mat.TriDense))
	units.ScaleTri(math.Sqrt(floats.Sum(weights)), &units)

	model, slopes := newLevelTable(&rows.Schema, b.columns, classes), newLevelTable(&rows.Schema, b.columns, classes)
	loss, scores, slope, places := kind.Loss(rows), Matrix(len(base), classes), make([]float64, classes), make([]int, len(b.columns))
	spoilt, change := make([]float64, classes), new(mat.Dense)
	objective := func(point, gradient []float64) (total float64) {
		change = product(&units, mat.NewDense(size, classes, point[classes:]))
		seen, doubted := product(here, change), product(there, change)
		seen.Add(seen, fromAbsent)
		doubted.Add(doubted, fromAdded)
		b.expand(model.byColumn, views(seen.RawMatrix().Data, size, classes))
		for row, cells := range rows.Rows {
			floats.AddTo(scores[row], base[row], point[:classes])
			model.locate(places, b.columns, cells)
			model.sumInto(scores[row], places)
			copy(spoilt, scores[row])
			// A patient's rows count as one, as in the earlier information.
			share := patientShare(rows, row)
			total += share * loss(row, spoilt, slope)
			floats.Scale(share, slope)
			addScaled(gradient, 1, slope)
			slopes.addAt(places, slope)
		}
		// The precision is on the difference between two classes, so each class's coefficient has twice as much.
		byShape, pull := mat.NewDense(size, classes, nil), product(precision, doubted)
		b.collect(views(byShape.RawMatrix().Data, size, classes), slopes.byColumn)
		total += floats.Dot(pull.RawMatrix().Data, doubted.RawMatrix().Data)
		pull.Scale(2, pull)
		byShape.Add(product(here.T(), byShape), product(there.T(), pull))
		copy(gradient[classes:], product(units.T(), byShape).RawMatrix().Data)
		return total
	}
	best, err := minimise(ctx, slices.Repeat([]float64{1}, (1+size)*classes), len(rows.Rows), objective)
	if err != nil {
		return nil, nil, err
	}
	objective(best, make([]float64, len(best)))
	return c.moved(change), func() *score.Evidence {
		own, weights := inform(scores)
		both := product(here.T(), product(own, here))
		both.Add(both, product(there.T(), product(c.information, there)))
		return c.evidence(&rows.Schema, mat.NewSymDense(size, both.RawMatrix().Data), floats.Sum(weights)/rows.Patients(), classes)
	}, nil
}

// moved returns the start plus a change to the coefficients.
func (c *Carried) moved(change *mat.Dense) Additive {
	scores := make(Additive, len(c.start))
	for column, levels := range c.start {
		if len(levels) > 0 {
			scores[column] = Matrix(len(levels), len(levels[0]))
			AddScaled(scores[column], 1, levels)
		}
	}
	for i := range c.shapes {
		AddShape(scores[c.shapes[i].Column], c.centred(&c.shapes[i]), change.RawRowView(i))
	}
	Round(slices.Concat(scores...)...)
	return scores
}

// evidence is Evidence for given information, of which one patient gives a unit.
func (c *Carried) evidence(schema *binned.Schema, information *mat.SymDense, unit float64, classes int) *score.Evidence {
	evidence := &score.Evidence{Shapes: c.shapes, Information: Stored([]*mat.SymDense{information}, unit), Errors: make(Additive, len(schema.Columns))}
	for _, shape := range c.shapes {
		evidence.Errors[shape.Column] = Matrix(len(schema.Columns[shape.Column].Levels), classes)
	}
	spread := covariance(information, doubted(c.shapes))
	for class := range classes {
		addVariances(evidence.Errors, class, schema, c.shapes, spread)
	}
	takeRoots(evidence.Errors)
	return evidence
}

func product(a, b mat.Matrix) *mat.Dense {
	var result mat.Dense
	result.Mul(a, b)
	return &result
}
