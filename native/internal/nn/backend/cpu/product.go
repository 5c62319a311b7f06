package cpu

import (
	"cmp"
	"math"

	"lbc/native/internal/nn/backend/cpu/kernel"
)

const (
	// maxSteps keeps a panel in the second-level cache. It sets the order of summation, and so must
	// not depend on the machine or on the number of rows.
	maxSteps = 768
	// maxTaskRows keeps a task's rows in the last-level cache.
	maxTaskRows = 768
	// ownRows is how many rows each thread needs to keep them to itself, and fetch every panel.
	ownRows = 96
	// panelCost is about how many rows take as long as fetching a panel.
	panelCost = 8
)

// A rightSide returns a block of a product's right operand, a panel wide at most. The block may lie
// in the worker's scratch memory.
type rightSide func(w *worker, steps, columns span) (kernel.Block, kernel.Format)

// plain reads a matrix where it lies.
func plain(v view) rightSide {
	return func(_ *worker, steps, columns span) (kernel.Block, kernel.Format) {
		return v.From(steps.first, columns.first), kernel.Floats
	}
}

// transposed reads the transpose of a matrix.
func transposed(v view) rightSide {
	return func(w *worker, steps, columns span) (kernel.Block, kernel.Format) {
		block := w.panel.block(steps.size(), roundUp(columns.size(), kernel.MaxLanes))
		w.Transpose(block, v.From(columns.first, steps.first), columns.size(), steps.size())
		return block, kernel.Floats
	}
}

// transposedInWords also rounds it, a group at a time.
func transposedInWords(v view, format kernel.Format) rightSide {
	return func(w *worker, steps, columns span) (kernel.Block, kernel.Format) {
		block, floats := w.panel.block(format.RightRows(steps.size()), panelWidth), w.staging.block(kernel.GroupSteps, panelWidth)
		for i := range ceilDiv(steps.size(), kernel.GroupSteps) {
			group := steps.piece(i, kernel.GroupSteps)
			if i == 0 || group.size() < kernel.GroupSteps {
				clear(floats.Values)
			}
			w.Transpose(floats, v.From(columns.first, group.first), columns.size(), group.size())
			w.PackPanel(format, block.From(format.RightRows(i*kernel.GroupSteps), 0).Values, floats.Values, columns.size())
		}
		return block, format
	}
}

// An updateTerm returns the low-rank term of a block of a product.
type updateTerm func(w *worker, rows, columns span) kernel.Term

// A product is out = left·right + update + add + bias, where the last three are optional.
type product struct {
	out, left, add view
	// steps is the number of columns that left had before it was packed into a format, or else zero.
	steps  int
	format kernel.Format
	right  rightSide
	// source, if set, tells where in main memory right finds a block.
	source func(steps, columns span) kernel.Region
	update updateTerm
	bias   []float32
}

// multiply runs products with the same number of rows as one job. A task is some rows of one panel.
func (d *device) multiply(products ...product) {
	type strip struct {
		*product
		columns span
	}
	var strips []strip
	for i := range products {
		all := span{0, products[i].out.columns}
		for panel := range ceilDiv(all.end, panelWidth) {
			strips = append(strips, strip{&products[i], all.piece(panel, panelWidth)})
		}
	}
	rows := products[0].out.rows
	size := taskRows(rows, len(strips), len(d.pool.workers))
	tasks := ceilDiv(rows, size) * len(strips)
	d.parallel(tasks, func(w *worker, task int) {
		var later kernel.Region
		if next := task + 1; next < tasks {
			s := strips[next%len(strips)]
			later = s.region(0, s.columns)
		}
		s := strips[task%len(strips)]
		s.compute(w, span{0, rows}.piece(task/len(strips), size), s.columns, later)
	})
}

// taskRows cuts the rows so that the job ends soonest. Each cut fetches every panel again, but with
// too few some threads idle in the last round of tasks, and wait longer for one that runs late.
func taskRows(rows, panels, threads int) int {
	const lateness = 0.25
	fewest := ceilDiv(rows, maxTaskRows)
	if rows >= threads*ownRows {
		return roundUp(ceilDiv(rows, roundUp(fewest, threads)), kernel.TileRows)
	}
	best, bestTime := 0, math.Inf(1)
	for cuts := fewest; cuts < fewest+2*threads; cuts++ {
		size := roundUp(ceilDiv(rows, cuts), kernel.TileRows)
		rounds := ceilDiv(ceilDiv(rows, size)*panels, threads)
		if time := (float64(rounds) + lateness) * float64(size+panelCost); time < bestTime {
			best, bestTime = size, time
		}
	}
	return best
}

// stage is the ith run of steps that are summed in one go. It is empty past the last.
func (p *product) stage(i int) span {
	all := span{0, cmp.Or(p.steps, p.left.columns)}
	return all.piece(i, evenSize(all.end, maxSteps, panelWidth))
}

func (p *product) region(stage int, columns span) kernel.Region {
	if p.source == nil {
		return kernel.Region{}
	}
	return p.source(p.stage(stage), columns)
}

// compute fetches each stage's weights during the one before, and later during the last.
func (p *product) compute(w *worker, rows, columns span, later kernel.Region) {
	out, add := p.out.From(rows.first, columns.first), kernel.Block{}
	if p.add.present() {
		add = p.add.From(rows.first, columns.first)
	}
	for i, last := 0, false; !last; i++ {
		steps := p.stage(i)
		if last = p.stage(i+1).size() <= 0; last {
			w.product.Ahead = later
		} else {
			w.product.Ahead = p.region(i+1, columns)
		}
		term := kernel.Term{Left: p.left.From(rows.first, p.format.LeftValues(steps.first)), LeftStep: 1, Steps: steps.size()}
		term.Right, term.Format = p.right(w, steps, columns)
		if p.update != nil && last {
			w.product.First = p.update(w, rows, columns)
		}
		w.multiply(out, add, rows.size(), columns.size(), term)
		add = out
	}
	if p.bias != nil {
		for row := range rows.size() {
			values := out.From(row, 0).Values[:columns.size()]
			w.AddScaled(values, values, columns.of(p.bias), 1)
		}
	}
}
