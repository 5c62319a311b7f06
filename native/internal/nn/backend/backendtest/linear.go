package backendtest

import (
	"fmt"

	"lbc/native/internal/nn/backend"
	"lbc/native/internal/nn/weights"
)

func rowCases() []Case {
	return []Case{
		{"Zero", func(s *script) func() {
			return func() {
				x, y := s.activation(5, 24), s.float32s(1, 1001, 1)
				s.Zero(x)
				s.Zero(y.Block(3, 1, 990))
				s.expect("activation", x)
				s.expect("float32", y)
			}
		}},
		{"Add", func(s *script) func() {
			return func() {
				out, x, y := s.activation(37, 72), s.activation(37, 72), s.activation(37, 72)
				s.Add(out, x, y)
				s.Add(x, x, y)
				s.Add(y, out, y)
				s.expect("out", out)
				s.expect("x", x)
				s.expect("y", y)
			}
		}},
		{"CopyRows", func(s *script) func() {
			return func() {
				from, toRows := s.activation(6, 56).SliceColumns(8, 40), s.indices([]int32{8, 0, 3, 4, 1, 7})
				fromRows := s.indices(s.choices(6, 6))
				for i, lists := range [][2]backend.Indices{{nil, nil}, {toRows, nil}, {nil, fromRows}, {toRows, fromRows}} {
					to := s.activation(9, 64)
					s.CopyRows(to.SliceColumns(16, 40), lists[0], from, lists[1])
					s.expect(fmt.Sprint("copy ", i), to)
				}
			}
		}},
	}
}

func linearCases() (cases []Case) {
	for _, storage := range []weights.DType{weights.Float32, weights.Float16, weights.BFloat16} {
		cases = append(cases,
			headCase(weightShape{storage: storage, inputs: 72, parts: []int{211}, lookup: true, bias: storage == weights.Float16}),
			linearCase(13, 4, weightShape{storage: storage, inputs: 40, parts: []int{40, 8, 8}, bias: true}),
			linearCase(7, 16, weightShape{storage: storage, inputs: 24, parts: []int{72}, transposed: true, bias: true}))
	}
	return append(cases,
		linearCase(1, 16, weightShape{storage: weights.BFloat16, inputs: 64, parts: []int{128, 128}}),
		linearCase(3, 1, weightShape{storage: weights.BFloat16, inputs: 16, parts: []int{16}}),
		linearCase(29, 0, weightShape{storage: weights.BFloat16, inputs: 104, parts: []int{88, 88}}),
		linearCase(34, 37, weightShape{storage: weights.Float32, inputs: 48, parts: []int{56, 56}}),
		linearCase(9, 32, weightShape{storage: weights.BFloat16, inputs: 24, parts: []int{8, 16}, bias: true}),
		linearCase(9, 21, weightShape{storage: weights.BFloat16, inputs: 24, parts: []int{8, 16, 8}, bias: true}),
		linearCase(5, 0, weightShape{storage: weights.BFloat16, inputs: 24, parts: []int{16}, bias: true}),
		linearCase(131, 16, weightShape{storage: weights.BFloat16, inputs: 576, parts: []int{192, 64, 64}}),
		linearCase(530, 8, weightShape{storage: weights.BFloat16, inputs: 32, parts: []int{48}}),
		manyRowsCase(),
		linearCase(19, 16, weightShape{storage: weights.BFloat16, inputs: 4168, parts: []int{72}}),
		linearCase(19, 16, weightShape{storage: weights.BFloat16, inputs: 72, parts: []int{1096, 1096}}))
}

// manyRowsCase has enough rows that a device takes a gradient's sum in several steps.
func manyRowsCase() Case {
	return linearCase(1550, 20, weightShape{storage: weights.BFloat16, inputs: 16, parts: []int{16, 8}})
}

func headCase(shape weightShape) Case {
	return Case{"Head/" + shape.storage.String(), func(s *script) func() {
		const rows, chosen = 9, 11
		head, vocabulary := s.weight(shape), shape.outputs()
		return func() {
			embedded, x := s.activation(rows, shape.inputs), s.activation(rows, shape.inputs)
			s.Embed(embedded, head, s.indices(s.choices(rows, vocabulary)))
			s.expect("embedded", embedded)

			some, all := s.float32s(rows, chosen, 1), s.float32s(rows, vocabulary, 1)
			s.Logits(some, x, head, s.indices(s.choices(chosen, vocabulary)))
			s.Linear(all, x, head, nil, backend.Matrix{})
			s.expect("some logits", some)
			s.expect("all logits", all)

			s.LinearBackward(x, s.activation(rows, vocabulary), backend.Matrix{}, head, nil)
			s.expect("dx", x)
		}
	}}
}

func linearCase(rows, rank int, shape weightShape) Case {
	name := fmt.Sprintf("Linear/%s,rows=%d,inputs=%d,parts=%v,rank=%d", shape.storage, rows, shape.inputs, shape.parts, rank)
	return Case{name, func(s *script) func() {
		weight, outputs, ranks := s.weight(shape), shape.outputs(), rank*len(shape.parts)
		return func() {
			var lowRank *backend.LowRank
			if rank > 0 {
				lowRank = &backend.LowRank{
					A: s.float32s(ranks, shape.inputs, 1.0/8), DA: s.float32s(ranks, shape.inputs, 1),
					B: s.float32s(outputs, rank, 1.0/4), DB: s.float32s(outputs, rank, 1),
					Scale: 0.75, Hidden: s.activation(rows, ranks),
				}
			}
			x, out, sum := s.activation(rows, shape.inputs), s.activation(rows, outputs), s.activation(rows, outputs)
			s.Linear(out, x, weight, lowRank, backend.Matrix{})
			s.expect("out", out)
			s.Linear(out, x, weight, lowRank, sum)
			s.expect("out with a residual", out)
			if lowRank != nil {
				s.Upload(lowRank.A, s.values(ranks*shape.inputs, 1.0/8))
			}
			s.Linear(sum, x, weight, lowRank, sum)
			s.expect("out over its residual", sum)

			dx, dOut := s.activation(rows, shape.inputs), s.activation(rows, outputs)
			if lowRank == nil {
				x = backend.Matrix{}
			}
			s.LinearBackward(dx, dOut, x, weight, lowRank)
			s.expect("dx", dx)
			if lowRank != nil {
				s.LinearBackward(backend.Matrix{}, s.activation(rows, outputs), x, weight, lowRank)
				s.expect("hidden", lowRank.Hidden)
				s.expect("dA", lowRank.DA)
				s.expect("dB", lowRank.DB)
			}
		}
	}}
}
