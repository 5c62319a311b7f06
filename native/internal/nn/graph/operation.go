package graph

import (
	"errors"
	"fmt"
	"hash"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"lbc/native/internal/nn/backend"
)

// rowSet says which rows a value has.
type rowSet uint8

const (
	// noRows marks a value that the executor does not allocate.
	noRows rowSet = iota
	nodeRows
	answerRows
)

// nominalRows is the row count that Gorgonia sees, so that one graph serves every batch.
const nominalRows = 2

// call is what an operation works on.
type call struct {
	*Run
	out backend.Matrix
	in  []backend.Matrix
	// saved is the scratch that a forward operation fills and its backward operation reads.
	saved backend.Matrix
	// addend, if present, is to be added to the result of an operation that accumulates.
	addend backend.Matrix
}

// operation is a fused step, as Gorgonia and the executor see it.
type operation struct {
	name string
	run  func(c call)
	// backward adds the operations that give each input's gradient, from that of the result. The
	// entry of an input that is not trained is ignored.
	backward func(dOut Value) []Value

	// inPlace says that the result starts as the first input.
	inPlace bool
	// accumulates says that run honours call.addend.
	accumulates bool
	// scalar marks the loss.
	scalar bool
	// saves gives the columns of call.saved, which has the result's rows, for an adapter's rank.
	saves     func(rank int) int
	savedKind backend.Kind
	// savedBy is the forward operation whose scratch this one reads.
	savedBy *operation

	id     int
	inputs []Value
	result Value
}

var _ gorgonia.SDOp = (*operation)(nil)

func (op *operation) Arity() int { return len(op.inputs) }

func (op *operation) Type() hm.Type {
	var types []hm.Type
	for _, input := range op.inputs {
		types = append(types, input.node.Type())
	}
	if op.scalar {
		return hm.NewFnType(append(types, tensor.Float32)...)
	}
	return hm.NewFnType(append(types, gorgonia.TensorType{Dims: 2, Of: tensor.Float32})...)
}

func (op *operation) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	if op.scalar {
		return tensor.ScalarShape(), nil
	}
	return tensor.Shape{nominalRows, max(1, op.result.columns)}, nil
}

func (op *operation) DiffWRT(int) []bool {
	trained := make([]bool, len(op.inputs))
	for i, input := range op.inputs {
		trained[i] = input.trained
	}
	return trained
}

func (op *operation) SymDiff(_ gorgonia.Nodes, _, gradient *gorgonia.Node) (gorgonia.Nodes, error) {
	dOut := op.result
	dOut.node = gradient
	var nodes gorgonia.Nodes
	for _, value := range op.backward(dOut) {
		nodes = append(nodes, value.node)
	}
	return nodes, nil
}

// Do is never called: Gorgonia's own machines free nothing and would leave the device's thread.
func (op *operation) Do(...gorgonia.Value) (gorgonia.Value, error) {
	return nil, errors.New("fused operations run only in a Program")
}

func (op *operation) ReturnsPtr() bool     { return false }
func (op *operation) CallsExtern() bool    { return true }
func (op *operation) OverwritesInput() int { return -1 }
func (op *operation) String() string       { return fmt.Sprintf("%s#%d", op.name, op.id) }

// Gorgonia merges nodes that hash alike, so each operation hashes as its own number.
func (op *operation) WriteHash(h hash.Hash) { _, _ = h.Write([]byte(op.String())) }
func (op *operation) Hashcode() uint32      { return uint32(op.id) }
