//go:build linux

package main

import "lbc/native/internal/nn/backend"

// counter counts the floating-point operations that the products and attention need: two for each
// multiply-add, with none for padding, recomputation or element-wise work.
type counter struct {
	backend.Backend
	operations float64
}

// countedTree knows how many pairs of a query and a key it holds.
type countedTree struct {
	backend.Tree
	pairs int
}

func size(m backend.Matrix) int { return m.Rows * m.Columns }

func (c *counter) add(multiplyAdds int) { c.operations += 2 * float64(multiplyAdds) }

func (c *counter) Linear(out, x backend.Matrix, weight backend.Weight, lowRank *backend.LowRank, residual backend.Matrix) {
	if c.add(size(x) * out.Columns); lowRank != nil {
		c.add(x.Rows * (size(lowRank.A) + size(lowRank.B)))
	}
	c.Backend.Linear(out, x, weight, lowRank, residual)
}

func (c *counter) LinearBackward(dx, dOut, x backend.Matrix, weight backend.Weight, lowRank *backend.LowRank) {
	if c.add(size(dx) * dOut.Columns); lowRank != nil {
		c.add(x.Rows*(size(lowRank.A)+2*size(lowRank.B)) + dx.Rows*size(lowRank.A))
	}
	c.Backend.LinearBackward(dx, dOut, x, weight, lowRank)
}

func (c *counter) NewTree(parents, queries []int32) backend.Tree {
	tree, seen := countedTree{Tree: c.Backend.NewTree(parents, queries)}, make([]int, len(parents))
	for node, parent := range parents {
		if seen[node] = 1; parent >= 0 {
			seen[node] += seen[parent]
		}
	}
	for _, node := range queries {
		tree.pairs += seen[node]
	}
	return tree
}

func (c *counter) countAttention(products int, attention backend.Attention) backend.Attention {
	tree := attention.Tree.(countedTree)
	c.add(products * tree.pairs * attention.Query.Columns)
	attention.Tree = tree.Tree
	return attention
}

func (c *counter) Attend(out backend.Matrix, attention backend.Attention) {
	c.Backend.Attend(out, c.countAttention(2, attention))
}

func (c *counter) AttendBackward(dQuery, dKey, dValue, dOut, out backend.Matrix, attention backend.Attention) {
	c.Backend.AttendBackward(dQuery, dKey, dValue, dOut, out, c.countAttention(4, attention))
}
