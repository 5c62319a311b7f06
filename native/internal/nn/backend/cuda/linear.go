//go:build lbccuda

package cuda

import "lbc/native/internal/nn/backend"

const (
	// The kernels of kernels/lowrank.cuh take so many ranks at once, and so many rows or columns.
	rankTile, thinTile = 16, 64
	// A projection cuts its sums into slices until it has about projectionBlocks. That is the same on
	// every GPU, since it decides the order of the sums.
	projectionBlocks, mostSlices = 512, 16
)

// An extension makes LoRA's update and the bias part of the frozen product, as more terms in its sums:
//
//	x·Wᵀ + hidden·Bᵀ + bias = [x | hidden | 1]·[W | B | bias]ᵀ
//
// and backward, dOut·W + dHidden·A = [dOut | dHidden]·[W; A]. Adding them afterwards would read and
// write the whole result again. The terms go into the margins of both factors just before each
// product, so adapters still share a weight. Those of a high rank need matrices of their own.
type extension struct {
	operand, weight backend.Matrix
	backward, apart bool
}

func (d *device) newExtension(operand backend.Matrix, w *weight, terms int, backward bool) extension {
	e := extension{operand.SliceColumns(operand.Columns, margin), w.values.SliceColumns(w.inputs, margin), backward, terms > margin}
	if backward {
		e.weight = w.values
		e.weight.Offset, e.weight.Rows = w.values.Rows*w.values.Stride, margin
	}
	if e.apart {
		width := roundUp(terms, chunk)
		if e.operand = d.New(backend.Activation, operand.Rows, width); backward {
			e.weight = d.New(backend.Activation, width, w.inputs)
		} else {
			e.weight = d.New(backend.Activation, w.outputs, width)
		}
	}
	return e
}

func (e extension) free() {
	if e.apart {
		e.operand.Free()
		e.weight.Free()
	}
}

// extend fills an extension from a projection's slices, and frees those.
func (d *device) extend(kernel string, e extension, slices backend.Matrix, own ...any) {
	defer slices.Free()
	rows, width := e.operand.Rows, e.operand.Columns
	d.launch(kernel, threadPerValue(1, rows*width+e.weight.Rows*e.weight.Columns/chunk), append([]any{
		d.chunks(e.operand), e.operand.Stride, d.chunks(e.weight), e.weight.Stride, width, rows, d.at(slices), slices.Rows / rows, slices.Columns,
	}, own...)...)
}

// multiplyExtended is multiply with an extension's terms.
func (d *device) multiplyExtended(result, addend, operand backend.Matrix, w *weight, e extension) {
	values := w.values
	switch {
	case e.apart:
		d.multiply(result, addend, e.operand, e.weight, e.backward)
		addend = result
	case e.backward:
		operand.Columns, values.Rows = operand.Columns+margin, values.Rows+margin
	default:
		operand.Columns, values.Columns = operand.Columns+margin, values.Columns+margin
	}
	d.multiply(result, addend, operand, values, e.backward)
}

// project returns the slices of wide·factor, for a factor whose parts each have a rank and at most
// widest columns.
func (d *device) project(kernel string, wide, factor backend.Matrix, rank, parts, widest int, own ...any) backend.Matrix {
	blocks := grid{ceilDiv(rank, rankTile), ceilDiv(wide.Rows, thinTile), parts}
	wanted := min(mostSlices, max(1, projectionBlocks/(blocks[0]*blocks[1]*blocks[2])))
	sliceColumns := roundUp(ceilDiv(widest, wanted), blockThreads)
	count := ceilDiv(widest, sliceColumns)
	slices := d.New(backend.Float32, count*wide.Rows, parts*rank)
	blocks[0] *= count
	d.launch(kernel, shape{blocks: blocks, threads: blockThreads},
		append([]any{d.at(slices), d.chunks(wide), wide.Rows, wide.Columns, sliceColumns, d.at(factor), rank}, own...)...)
	return slices
}

func (d *device) Linear(out, x backend.Matrix, frozen backend.Weight, lowRank *backend.LowRank, residual backend.Matrix) {
	w := frozen.(*weight)
	if out.Kind == backend.Float32 {
		d.allLogits(out, x, w)
		return
	}
	var update backend.LowRank
	var slices backend.Matrix
	if lowRank != nil {
		update, slices = *lowRank, d.project("project_a", x, lowRank.A, lowRank.A.Rows, 1, w.inputs)
	}
	terms := slices.Columns
	if w.bias != null {
		terms++
	}
	if terms == 0 {
		d.multiply(out, residual, x, w.values, false)
		return
	}
	e := d.newExtension(x, w, terms, false)
	defer e.free()
	d.extend("extend_forward", e, slices, d.at(update.Hidden), d.at(update.B), update.B.Columns, update.Scale, w.bias, w.bounds, w.outputs)
	d.multiplyExtended(out, residual, x, w, e)
}

func (d *device) LinearBackward(dx, dOut, x backend.Matrix, frozen backend.Weight, lowRank *backend.LowRank) {
	w := frozen.(*weight)
	if lowRank == nil {
		if w.outputs != w.values.Rows {
			d.launch("pad_gradients", shape{blocks: grid{dOut.Rows, 1, 1}, threads: warpThreads}, d.at(dOut), dOut.Columns)
		}
		if dx.Present() {
			d.multiply(dx, backend.Matrix{}, dOut.SliceColumns(0, w.values.Rows), w.values, true)
		}
		return
	}
	rank, ranks, tiles := lowRank.B.Columns, lowRank.A.Rows, ceilDiv(w.widestPart, thinTile)
	e := d.newExtension(dOut, w, ranks, true)
	defer e.free()
	d.extend("extend_backward", e, d.project("project_b", dOut, lowRank.B, rank, w.parts, w.widestPart, w.bounds),
		lowRank.Scale, d.at(lowRank.A), w.inputs)
	blocks := w.parts*tiles*ceilDiv(rank, rankTile) + ceilDiv(w.inputs, thinTile)*ceilDiv(ranks, rankTile)
	d.launch("factor_gradients", shape{blocks: grid{blocks, 1, 1}, threads: blockThreads}, x.Rows, rank, w.parts, w.bounds, tiles, lowRank.Scale,
		d.at(lowRank.DB), d.chunks(dOut), w.outputs, d.at(lowRank.Hidden), d.at(lowRank.DA), d.chunks(x), w.inputs, d.chunks(e.operand), e.operand.Stride)
	if dx.Present() {
		d.multiplyExtended(dx, backend.Matrix{}, dOut, w, e)
	}
}

func (d *device) allLogits(out, x backend.Matrix, w *weight) {
	padded := d.New(backend.Float32, out.Rows, w.values.Rows)
	defer padded.Free()
	d.multiply(padded, backend.Matrix{}, x, w.values, false)
	d.launch("unpad_logits", threadPerValue(out.Rows, out.Columns), d.at(out), out.Columns, d.at(padded), padded.Columns, w.bias)
}

func (d *device) Logits(out, x backend.Matrix, head backend.Weight, tokens backend.Indices) {
	w := head.(*weight)
	d.launch("chosen_logits", threadPerValue(1, warpThreads*x.Rows*tokens.Len()),
		d.at(out), d.chunks(x), x.Rows, d.addressOf(w.block), w.bias, w.inputs, d.list(tokens), tokens.Len())
}

func (d *device) Embed(out backend.Matrix, table backend.Weight, rows backend.Indices) {
	d.CopyRows(out, nil, table.(*weight).values, rows)
}
