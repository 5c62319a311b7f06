package cpu

import (
	"lbc/native/internal/nn/backend"
	"lbc/native/internal/nn/backend/cpu/kernel"
)

func (d *device) Embed(out backend.Matrix, table backend.Weight, rows backend.Indices) {
	output, source, list := viewOf(out), table.(*weight).table(), rows.(indices)
	d.eachRow(out.Rows, out.Columns, func(w *worker, i int) { w.read(output.row(i), source, list.at(i)*out.Columns) })
}

func (d *device) Logits(out, x backend.Matrix, head backend.Weight, tokens backend.Indices) {
	m, list := head.(*weight), tokens.(indices)
	picked := d.New(backend.Float32, len(list), m.inputs)
	defer picked.Free()
	d.Embed(picked, head, tokens)
	p := product{out: viewOf(out), left: viewOf(x), right: transposed(viewOf(picked))}
	if m.bias != nil {
		for _, token := range list {
			p.bias = append(p.bias, m.bias[token])
		}
	}
	d.multiply(p)
}

func (d *device) Linear(out, x backend.Matrix, frozen backend.Weight, lowRank *backend.LowRank, residual backend.Matrix) {
	m := frozen.(*weight)
	p := m.timesTranspose(viewOf(out), viewOf(x))
	p.add, p.bias = viewOf(residual), m.bias
	if p = d.packLeft(p, m.format); lowRank != nil {
		p.update = d.lowRankForward(viewOf(x), p, m, lowRank)
	}
	d.multiply(p)
}

func (d *device) LinearBackward(dx, dOut, x backend.Matrix, frozen backend.Weight, lowRank *backend.LowRank) {
	m := frozen.(*weight)
	p := product{out: viewOf(dx), left: viewOf(dOut), right: m.backward, source: m.region}
	if dx.Present() {
		if kept := d.keptTranspose(m); kept != nil {
			p = kept.timesTranspose(p.out, p.left)
		}
	}
	if lowRank != nil {
		dHidden := d.New(backend.Float32, dOut.Rows, lowRank.Hidden.Columns)
		defer dHidden.Free()
		if d.failure != nil {
			return
		}
		p.update = d.lowRankBackward(viewOf(dHidden), p.left, viewOf(x), m, lowRank)
	}
	if dx.Present() {
		d.multiply(d.packLeft(p, m.format))
	}
}

// timesTranspose is out = left·Wᵀ.
func (m *weight) timesTranspose(out, left view) product {
	return product{out: out, left: left, right: m.forward, source: func(inputs, outputs span) kernel.Region { return m.region(outputs, inputs) }}
}

// packLeft rounds a product's left side, if the format asks for that.
func (d *device) packLeft(p product, format kernel.Format) product {
	if format.PacksLeft() && d.failure == nil {
		left, values := p.left, format.LeftValues(p.left.columns)
		packed := view{d.packed.block(left.rows, values), left.rows, values}
		d.eachRow(left.rows, left.columns, func(w *worker, row int) { w.PackRow(format, packed.row(row), left.row(row)) })
		p.left, p.steps, p.format = packed, left.columns, format
	}
	return p
}
