package graph

import (
	"slices"

	"gonum.org/v1/gonum/graph"
	"gorgonia.org/gorgonia"
)

// Program is a graph in the order of execution. It is immutable, and serves any number of runs.
type Program struct {
	rotary       *Rotary
	instructions []instruction
}

// slot numbers a matrix that lives during a run. Each instruction has one for its result and one
// for its scratch.
type slot int

const noSlot slot = -1

func resultOf(index int) slot  { return slot(2 * index) }
func scratchOf(index int) slot { return slot(2*index + 1) }

type instruction struct {
	op     *operation
	in     []slot
	addend slot
	saved  slot
	// takesOver says that nothing else needs the first input, so that it can become the result.
	takesOver bool
	// expired are the slots that no later instruction reads.
	expired []slot
}

// schedule keeps the nodes that the results depend on. Gorgonia numbers nodes as they are made,
// which puts each after its inputs and finishes one layer before the next.
func (g *Builder) schedule(result *gorgonia.Node, gradients gorgonia.Nodes) *Program {
	children, readers := map[*gorgonia.Node]gorgonia.Nodes{}, map[*gorgonia.Node]int{}
	var needed gorgonia.Nodes
	for pending := append(gorgonia.Nodes{result}, gradients...); len(pending) > 0; pending = pending[1:] {
		node := pending[0]
		if _, seen := children[node]; seen || node.Op() == nil {
			continue
		}
		for _, child := range graph.NodesOf(g.graph.From(node.ID())) {
			children[node] = append(children[node], child.(*gorgonia.Node))
			readers[child.(*gorgonia.Node)]++
		}
		needed, pending = append(needed, node), append(pending, children[node]...)
	}
	slices.SortFunc(needed, func(a, b *gorgonia.Node) int { return int(a.ID() - b.ID()) })

	p, index := &Program{rotary: g.Rotary}, map[*gorgonia.Node]int{}
	for _, node := range needed {
		next := instruction{addend: noSlot, saved: noSlot}
		for _, child := range children[node] {
			input := noSlot
			if at, computed := index[child]; computed {
				input = resultOf(at)
			}
			next.in = append(next.in, input)
		}
		if op, ours := node.Op().(*operation); ours {
			next.op = op
		} else if at, fused := p.fuseSum(children[node], index, readers); fused {
			index[node] = at
			continue
		} else {
			next.op = sum(p.instructions[index[children[node][0]]].op.result)
		}
		index[node] = len(p.instructions)
		if next.op.saves != nil {
			next.saved = scratchOf(index[node])
		} else if next.op.savedBy != nil {
			next.saved = scratchOf(index[next.op.savedBy.result.node])
		}
		p.instructions = append(p.instructions, next)
	}
	p.planLifetimes()
	return p
}

// sum stands in for the only operation that Gorgonia adds itself: the sum of two gradients of a
// value that is used twice.
func sum(like Value) *operation {
	return &operation{name: "sum", inPlace: true, result: like, run: func(c call) { c.device.Add(c.out, c.out, c.in[1]) }}
}

// fuseSum has the later term of a sum add the earlier one as it is written, if it can.
func (p *Program) fuseSum(terms gorgonia.Nodes, index, readers map[*gorgonia.Node]int) (at int, fused bool) {
	earlier, later := terms[0], terms[1]
	if index[earlier] > index[later] {
		earlier, later = later, earlier
	}
	last := &p.instructions[index[later]]
	if !last.op.accumulates || last.addend != noSlot || readers[later] > 1 {
		return 0, false
	}
	last.addend = resultOf(index[earlier])
	return index[later], true
}

func (p *Program) planLifetimes() {
	neededLater := map[slot]bool{noSlot: true}
	for i := range slices.Backward(p.instructions) {
		step := &p.instructions[i]
		step.takesOver = step.op.inPlace && !neededLater[step.in[0]] && !slices.Contains(step.in[1:], step.in[0]) && step.addend != step.in[0]
		for _, used := range append([]slot{resultOf(i), step.saved, step.addend}, step.in...) {
			if !neededLater[used] {
				neededLater[used], step.expired = true, append(step.expired, used)
			}
		}
	}
}

// PeakColumns is the most values per node that a run holds at once, apart from the keys and values
// that it remembers.
func (p *Program) PeakColumns(rank int) int {
	columns, held, peak := map[slot]int{}, 0, 0
	for i, step := range p.instructions {
		if step.op.result.rows == nodeRows {
			columns[resultOf(i)] = step.op.result.columns
			if step.op.saves != nil {
				columns[scratchOf(i)] = step.op.saves(rank)
			}
		}
		held += columns[resultOf(i)] + columns[scratchOf(i)]
		peak = max(peak, held)
		for _, expired := range step.expired {
			held -= columns[expired]
		}
	}
	return peak
}
