package graph

import "lbc/native/internal/nn/backend"

// Adapter is a set of low-rank updates on the device.
type Adapter struct {
	Rank  int
	Scale float32
	// Parameters is one row that holds, from each layer's offset on, its stacked A and then its
	// stacked B. Gradients is like it, and needed only for that goal.
	Parameters, Gradients backend.Matrix
	Offsets               map[*Linear]int
}

// PairSize is the number of values in the layer's A and B.
func (l *Linear) PairSize(rank int) (a, b int) {
	return len(l.Parts) * rank * l.Inputs, l.Outputs * rank
}

func (a *Adapter) lowRank(layer *Linear, hidden backend.Matrix) *backend.LowRank {
	offset := a.Offsets[layer]
	sizeOfA, _ := layer.PairSize(a.Rank)
	pair := func(all backend.Matrix) (backend.Matrix, backend.Matrix) {
		return all.Block(offset, hidden.Columns, layer.Inputs), all.Block(offset+sizeOfA, layer.Outputs, a.Rank)
	}
	update := &backend.LowRank{Scale: a.Scale, Hidden: hidden}
	update.A, update.B = pair(a.Parameters)
	update.DA, update.DB = pair(a.Gradients)
	return update
}

// Linear applies a linear layer with its low-rank update.
func (g *Builder) Linear(x Value, layer *Linear) Value {
	return g.linear(x, layer)
}

// AddLinear is residual + Linear(x, layer), in one product.
func (g *Builder) AddLinear(residual, x Value, layer *Linear) Value {
	return g.linear(x, layer, g.Narrow(residual, x))
}

func (g *Builder) linear(x Value, layer *Linear, residual ...Value) Value {
	adapted := layer.Layer >= g.firstLayer
	lowRank := func(c call) *backend.LowRank {
		if !adapted {
			return nil
		}
		return c.pass.Adapter.lowRank(layer, c.saved)
	}
	forward := &operation{name: "linear", run: func(c call) {
		var added backend.Matrix
		if len(residual) > 0 {
			added = c.in[1]
		}
		c.device.Linear(c.out, c.in[0], layer.Weight, lowRank(c), added)
	}}
	// One backward operation gives the gradient of x, if anything below is trained, and adds those
	// of A and B to the adapter's. So Gorgonia gets it as the gradient of both x and the pair.
	forward.backward = func(dOut Value) []Value {
		var shape Value
		if x.trained {
			shape = x
		}
		both := g.apply(&operation{name: "linear backward", savedBy: forward, run: func(c call) {
			c.device.LinearBackward(c.out, c.in[0], c.in[1], layer.Weight, lowRank(c))
		}}, shape, dOut, x)
		if len(residual) > 0 {
			return []Value{both, dOut, both}
		}
		return []Value{both, both}
	}
	inputs := append([]Value{x}, residual...)
	if adapted {
		pair := g.input(layer.Parts[0].Name)
		pair.trained = true
		inputs, g.pairs = append(inputs, pair), append(g.pairs, pair.node)
		forward.saves = func(rank int) int { return len(layer.Parts) * rank }
	}
	return g.apply(forward, Value{rows: x.rows, columns: layer.Outputs}, inputs...)
}
