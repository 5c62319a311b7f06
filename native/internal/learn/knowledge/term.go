package knowledge

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"lbc/native/internal/learn/classic"
	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/effects"
)

const (
	// bendVariance is the expected size of any departure from a straight line, against the line's.
	bendVariance = 0.3
)

// freeLevels is how many of a category's commonest levels can each get an effect of their own.
const freeLevels = 32

// term is a column's effect as a sum of a few shapes. The shapes have mean zero and variance one over
// the rows and are uncorrelated, so a coefficient is a log odds ratio per standard deviation. Shrinking
// one shrinks all levels in proportion, and a rare level keeps its weight.
type term struct {
	column int
	shares []float64
	// shapes are by level. Variances are their coefficients' expected sizes, against a line's.
	shapes    [][]float64
	variances []float64
	// opinion has no NaN, and said[shape][class] is its coefficients. Without one, said is zero.
	opinion *card.Opinion
	said    [][]float64
	// ordered are the levels of a category that must stay in order, lowest first.
	ordered []int
}

// newTerm takes the classes' base rates. Without free levels, a category has only its opinion's shapes.
func newTerm(table *binned.Table, column int, opinion *card.Opinion, rates []float64, free int) *term {
	described := &table.Schema.Columns[column]
	t := &term{column: column, shares: classic.Shares(table, column)}
	if floats.Sum(t.shares) == 0 {
		return t
	}
	// A level that no row has still needs a score.
	floats.AddConst(1e-6, t.shares)
	floats.Scale(1/floats.Sum(t.shares), t.shares)
	variance := math.Pow(float64(max(len(t.shares)-1, 1)), -0.7)
	if effects.InOrder(described) {
		line := effects.NormalScores(described)
		t.add(line, 1)
		if variance = bendVariance; described.Kind == binned.Number {
			bend := make([]float64, len(line))
			for level, score := range line {
				bend[level] = math.Abs(score)
			}
			t.add(bend, variance)
			free = 0
		} else {
			t.ordered = slices.DeleteFunc(classic.Span(0, len(line)), func(level int) bool { return level == described.Pool() })
		}
	}
	curves := t.hear(opinion, rates)
	for _, curve := range curves {
		t.add(curve, variance)
	}
	commonest := slices.SortedStableFunc(slices.Values(classic.Span(0, len(t.shares))), func(a, b int) int { return cmp.Compare(t.shares[b], t.shares[a]) })
	for _, level := range commonest[:min(free, len(commonest))] {
		alone := make([]float64, len(t.shares))
		alone[level] = 1
		t.add(alone, variance)
	}
	t.said = classic.Matrix(len(t.shapes), len(rates))
	for class, curve := range curves {
		t.setCoefficients(t.said, class, curve)
		// An opinion that rises and falls, as over bands of weight, releases the order.
		if inOrder := binned.Pick(curve, t.ordered); !t.opinion.Stated && bends(inOrder) || t.opinion.Stated && !monotone(inOrder) {
			t.ordered = nil
		}
	}
	return t
}

// hear keeps the opinion, and returns its curves by class, centred. Classes that it is silent on share
// what the others gain or lose.
func (t *term) hear(opinion *card.Opinion, rates []float64) [][]float64 {
	if opinion == nil || !slices.ContainsFunc(opinion.LogOdds, func(curve []float64) bool { return curve != nil }) {
		return nil
	}
	heard := *opinion
	t.opinion, heard.LogOdds = &heard, make([][]float64, len(rates))
	rest, silent := make([]float64, len(t.shares)), classic.Tiny
	for class, rate := range rates {
		if opinion.LogOdds[class] == nil {
			silent += rate * (1 - rate)
			continue
		}
		curve, shares := slices.Clone(opinion.LogOdds[class]), slices.Clone(t.shares)
		for level, value := range curve {
			if math.IsNaN(value) {
				curve[level], shares[level] = 0, 0
			}
		}
		mean := floats.Dot(curve, shares) / (floats.Sum(shares) + classic.Tiny)
		for level, share := range shares {
			if share > 0 {
				curve[level] -= mean
			}
		}
		classic.Round(curve)
		heard.LogOdds[class] = curve
		floats.AddScaled(rest, -rate*(1-rate), curve)
	}
	floats.Scale(1/silent, rest)
	curves := slices.Clone(heard.LogOdds)
	for class, curve := range curves {
		if curve == nil {
			curves[class] = rest
		}
	}
	return curves
}

// add takes what is new in a curve as a shape.
func (t *term) add(curve []float64, variance float64) {
	shape := slices.Clone(curve)
	classic.CentreCurve(shape, t.shares)
	for _, earlier := range t.shapes {
		floats.AddScaled(shape, -t.product(shape, earlier), earlier)
	}
	// What is left of a rounded opinion is no shape.
	if size := math.Sqrt(t.product(shape, shape)); size > 1e-4 {
		floats.Scale(1/size, shape)
		t.shapes, t.variances = append(t.shapes, shape), append(t.variances, variance)
	}
}

func (t *term) product(a, b []float64) (sum float64) {
	for level, share := range t.shares {
		sum += share * a[level] * b[level]
	}
	return sum
}

func (t *term) setCoefficients(coefficients [][]float64, class int, curve []float64) {
	for shape, values := range t.shapes {
		coefficients[shape][class] = t.product(curve, values)
	}
}

// scores turns coefficients[shape][class] into scores[level][class].
func (t *term) scores(coefficients [][]float64, classes int) [][]float64 {
	scores := classic.Matrix(len(t.shares), classes)
	for shape, values := range t.shapes {
		classic.AddShape(scores, values, coefficients[shape])
	}
	return scores
}

// terms are laid side by side, shape after shape.
type terms []*term

// starts returns where each term's shapes begin, and last how many there are.
func (ts terms) starts() []int {
	starts := make([]int, len(ts)+1)
	for i, t := range ts {
		starts[i+1] = starts[i] + len(t.shapes)
	}
	return starts
}

// design has a row per row of the table, and a column per shape and one of ones. An empty cell is zero.
func (ts terms) design(table *binned.Table) *mat.Dense {
	starts := ts.starts()
	design := mat.NewDense(len(table.Rows), starts[len(ts)]+1, nil)
	for row, cells := range table.Rows {
		values := design.RawRowView(row)
		values[len(values)-1] = 1
		for i, t := range ts {
			if cell := cells[t.column]; cell >= 0 {
				for shape, byLevel := range t.shapes {
					values[starts[i]+shape] = byLevel[cell]
				}
			}
		}
	}
	return design
}
