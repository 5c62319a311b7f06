package cpu

import "lbc/native/internal/nn/backend/cpu/kernel"

// A worker is one thread's kernels and scratch memory.
type worker struct {
	*kernel.Set
	product kernel.Product

	// panel and update hold the right operands of a product and of its low-rank update, and
	// staging and transposed what is on its way into them.
	panel, update, staging, transposed scratch
	rows                               [2]scratch
	path                               path
}

// multiply sets out = term + add, where add may be the zero Block. It uses up the product's
// optional First and Ahead.
func (w *worker) multiply(out, add kernel.Block, rows, columns int, term kernel.Term) {
	p := &w.product
	p.Out, p.Add, p.Rows, p.Columns, p.Term = out, add, rows, columns, term
	w.Multiply(p)
	p.First.Steps, p.Ahead.Rows = 0, 0
}

// term is left·right in float32.
func term(left, right kernel.Block, steps int) kernel.Term {
	return kernel.Term{Left: left, LeftStep: 1, Right: right, Steps: steps}
}

// transposedTerm is leftᵀ·right, where only every nth column of left counts.
func transposedTerm(left kernel.Block, n int, right kernel.Block, steps int) kernel.Term {
	return kernel.Term{Left: kernel.Block{Values: left.Values, Stride: n}, LeftStep: left.Stride, Right: right, Steps: steps}
}

// A scratch is a buffer that grows as needed.
type scratch []float32

// take returns count values with undefined contents.
func (s *scratch) take(count int) []float32 {
	if len(*s) < count+kernel.MaxLanes {
		// Go aligns a multiple of 4 KiB to at least a cache line.
		*s = make([]float32, roundUp(count+count/4+kernel.MaxLanes, 1024))
	}
	return (*s)[:count]
}

func (s *scratch) block(rows, stride int) kernel.Block {
	return kernel.Block{Values: s.take(rows * stride), Stride: stride}
}
