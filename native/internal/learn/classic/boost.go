package classic

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/outcome"
	"lbc/shared/score"
)

// Boosting holds the settings of gradient boosting.
type Boosting struct {
	Trees, Depth int
	// Rate shrinks each tree, and Penalty is the L2 penalty on a node's log-odds.
	Rate, Penalty float64
	// RowShare is the chance that a tree sees a row. ColumnShare is the share of columns that a
	// node may split on: the others are hidden from it, so no column becomes indispensable.
	RowShare, ColumnShare float64
	Seed                  uint64
	// Offsets, unless nil, are added to each row's scores.
	Offsets [][]float64
}

// Fit boosts trees on a labelled table, by Newton steps on the outcome's loss. A tree serves all scores.
func (b Boosting) Fit(ctx context.Context, table *binned.Table) (score.Trees, error) {
	g := newGrower(b, table)
	for range b.Trees {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		root, value := g.grow(g.draw(), b.Depth)
		g.trees, g.rootValues = append(g.trees, root), append(g.rootValues, value)
	}
	return slices.DeleteFunc(g.trees, func(root *score.Node) bool { return root.Left == nil }), nil
}

// Contributions sums what the trees add to the table's rows, by column. It counts the rows at each node,
// which is far less work than following each row's paths.
func Contributions(trees score.Trees, table *binned.Table) [][]float64 {
	g := &grower{table: table, columns: Span(0, len(table.Schema.Columns)), cells: slices.Concat(table.Rows...)}
	sums := Matrix(len(g.columns), outcome.Of(table.Schema.Target).Width())
	var descend func(node *score.Node, rows []int)
	descend = func(node *score.Node, rows []int) {
		for side, child := range []*score.Node{node.Left, node.Right} {
			count := g.gather(rows, node, side == 0)
			if addScaled(sums[node.Column], float64(count), child.Step); child.Left != nil {
				descend(child, rows[:count])
			}
			rows = rows[count:]
		}
	}
	for _, root := range trees {
		descend(root, Span(0, len(table.Rows)))
	}
	return sums
}

// grower builds one tree at a time. Moments are sums over rows: a gradient per class, then a
// curvature per class, then the number of patients.
type grower struct {
	Boosting
	table      *binned.Table
	classes    int
	derive     func(row int, scores, gradient, curvature []float64)
	random     *rand.Rand
	columns    []int
	trees      score.Trees
	rootValues [][]float64
	// A row's scores count the first counted[row] trees. They catch up only when the row is drawn,
	// which spares a long table a pass per tree.
	scores  [][]float64
	counted []int
	// drawn lists the tree's rows.
	drawn []int
	// cells and moments are those rows', copied side by side so that they stay in the cache.
	cells   []binned.Cell
	moments []float64
	// histograms holds the moments of each column's levels at one node.
	histograms *levelTable
}

func newGrower(settings Boosting, table *binned.Table) *grower {
	kind := outcome.Of(table.Schema.Target)
	classes := kind.Width()
	g := &grower{
		Boosting: settings, table: table, classes: classes, random: rand.New(rand.NewPCG(settings.Seed, 1)),
		scores: Matrix(len(table.Rows), classes), counted: make([]int, len(table.Rows)), derive: kind.Derivatives(table),
	}
	prior := kind.Prior(table)
	for _, scores := range g.scores {
		copy(scores, prior)
	}
	AddScaled(g.scores, 1, settings.Offsets)
	for column := range table.Schema.Columns {
		g.columns = append(g.columns, column)
	}
	g.histograms = newLevelTable(&table.Schema, g.columns, 2*classes+1)
	return g
}

// draw picks the next tree's rows, and returns their places in cells and moments.
func (g *grower) draw() []int {
	g.drawn, g.cells, g.moments = g.drawn[:0], g.cells[:0], g.moments[:0]
	for row, cells := range g.table.Rows {
		if g.random.Float64() < g.RowShare {
			g.drawn, g.cells = append(g.drawn, row), append(g.cells, cells...)
		}
	}
	places := make([]int, len(g.drawn))
	for place, row := range g.drawn {
		for tree := g.counted[row]; tree < len(g.trees); tree++ {
			addScaled(g.scores[row], 1, g.rootValues[tree])
			g.trees[tree].AddPath(g.scores[row], g.cellsOf(place))
		}
		g.counted[row], places[place] = len(g.trees), place
		g.appendMoments(row)
	}
	return places
}

func (g *grower) cellsOf(place int) []binned.Cell {
	return g.cells[place*len(g.columns):][:len(g.columns)]
}

func (g *grower) momentsOf(place int) []float64 {
	return g.moments[place*(2*g.classes+1):][:2*g.classes+1]
}

func (g *grower) appendMoments(row int) {
	start := len(g.moments)
	g.moments = append(g.moments, make([]float64, 2*g.classes+1)...)
	moments := g.moments[start:]
	g.derive(row, g.scores[row], moments[:g.classes], moments[g.classes:2*g.classes])
	moments[2*g.classes] = patientShare(g.table, row)
}

// grow returns the subtree for the rows at these places, which it reorders, and the value of its root.
func (g *grower) grow(rows []int, depth int) (*score.Node, []float64) {
	total := g.sum(rows)
	value := make([]float64, g.classes)
	for class := range value {
		// Every class steps as if alone, which overshoots by classes/(classes-1).
		value[class] = -g.Rate * (1 - 1/float64(g.classes)) * total[class] / (total[g.classes+class] + g.Penalty)
	}
	if depth == 0 || total[2*g.classes] < 2*binned.MinPatients-tolerance {
		return &score.Node{}, value
	}
	node, found := g.bestSplit(rows)
	if !found {
		return &score.Node{}, value
	}
	node.Left, node.Right = &score.Node{}, &score.Node{}
	for _, child := range []*score.Node{node.Left, node.Right} {
		count := g.gather(rows, &node, child == node.Left)
		subtree, step := g.grow(rows[:count], depth-1)
		addScaled(step, -1, value)
		Round(step)
		*child, rows = *subtree, rows[count:]
		child.Step = step
	}
	return &node, value
}

// gather moves the rows that go to one side of the node to the front, and counts them. It does not branch on
// the side, which would be mispredicted half of the time.
func (g *grower) gather(rows []int, node *score.Node, left bool) (count int) {
	var goes [binned.MaxLevels + 1 - binned.Unseen]uint8
	for level := range g.table.Schema.Columns[node.Column].Levels {
		if cell := binned.Cell(level); (cell == node.Level || cell < node.Level && !node.Exact) == left {
			goes[cell-binned.Unseen] = 1
		}
	}
	cells, width := g.cells[node.Column:], len(g.columns)
	for i, row := range rows {
		moves := int(goes[cells[row*width]-binned.Unseen])
		to := i + moves*(count-i)
		rows[i], rows[to], count = rows[to], row, count+moves
	}
	return count
}

// usualMoments are those of two classes. Loops over so few take longer than the sums, and are written out.
type usualMoments = [5]float64

func (g *grower) sum(rows []int) []float64 {
	if g.classes != 2 {
		total := make([]float64, 2*g.classes+1)
		for _, row := range rows {
			addScaled(total, 1, g.momentsOf(row))
		}
		return total
	}
	var a, b, c, d, e float64
	for _, row := range rows {
		m := (*usualMoments)(g.moments[5*row:])
		a, b, c, d, e = a+m[0], b+m[1], c+m[2], d+m[3], e+m[4]
	}
	return []float64{a, b, c, d, e}
}

// tally adds the rows' moments to the columns' histograms.
func (g *grower) tally(rows, columns []int) {
	if g.classes != 2 {
		bins := make([]int, len(columns))
		for _, row := range rows {
			g.histograms.locate(bins, columns, g.cellsOf(row))
			g.histograms.addAt(bins, g.momentsOf(row))
		}
		return
	}
	values, starts := g.histograms.values, g.histograms.starts
	for _, row := range rows {
		m, cells := (*usualMoments)(g.moments[5*row:]), g.cellsOf(row)
		a, b, c, d, e := m[0], m[1], m[2], m[3], m[4]
		for _, column := range columns {
			at := starts[column] + 5*int(cells[column])
			bin := (*usualMoments)(values[at : at+5])
			bin[0], bin[1], bin[2], bin[3], bin[4] = bin[0]+a, bin[1]+b, bin[2]+c, bin[3]+d, bin[4]+e
		}
	}
}

func (g *grower) bestSplit(rows []int) (best score.Node, found bool) {
	const fewestColumns = 2
	g.random.Shuffle(len(g.columns), func(i, j int) { g.columns[i], g.columns[j] = g.columns[j], g.columns[i] })
	visible := g.columns[:min(len(g.columns), max(fewestColumns, int(math.Round(g.ColumnShare*float64(len(g.columns))))))]
	slices.Sort(visible)
	g.tally(rows, visible)
	bestGain, sums := tolerance, Matrix(3, 2*g.classes+1)
	present, left, right := sums[0], sums[1], sums[2]
	for _, column := range visible {
		exact := g.table.Schema.Columns[column].Kind == binned.Category
		clear(present)
		clear(left)
		for _, moments := range g.histograms.byColumn[column] {
			addScaled(present, 1, moments)
		}
		unsplit := g.merit(present)
		for level, moments := range g.histograms.byColumn[column] {
			if exact {
				clear(left)
			}
			addScaled(left, 1, moments)
			clear(moments)
			copy(right, present)
			addScaled(right, -1, left)
			if min(left[2*g.classes], right[2*g.classes]) < binned.MinPatients-tolerance {
				continue
			}
			if gain := g.merit(left) + g.merit(right) - unsplit; gain > bestGain {
				best, bestGain, found = score.Node{Column: column, Level: binned.Cell(level), Exact: exact}, gain, true
			}
		}
	}
	return best, found
}

// merit is how far a Newton step on the rows with these moments lowers their loss, times two.
func (g *grower) merit(moments []float64) float64 {
	total := 0.0
	for class, gradient := range moments[:g.classes] {
		total += gradient * gradient / (moments[g.classes+class] + g.Penalty)
	}
	return total
}
