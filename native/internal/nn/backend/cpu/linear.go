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
	p := d.linear(viewOf(out), viewOf(x), frozen.(*weight), lowRank)
	p.add = viewOf(residual)
	d.multiply(p)
}

func (d *device) linear(out, x view, m *weight, lowRank *backend.LowRank) product {
	p := d.packLeft(m.timesTranspose(out, x), m.format)
	if p.bias = m.bias; lowRank != nil {
		p.update = d.lowRankForward(x, p, m, lowRank)
	}
	return p
}

// GatedLinear takes a panel of gates with its panel of ups, so that neither leaves the core's cache.
func (d *device) GatedLinear(out, x backend.Matrix, frozen backend.Weight, lowRank *backend.LowRank) {
	if out.Columns%panelWidth != 0 {
		backend.GatedLinearInTwoSteps(d, out, x, frozen, lowRank)
		return
	}
	output, p, panels := viewOf(out), d.linear(view{}, viewOf(x), frozen.(*weight), lowRank), out.Columns/panelWidth
	panel := func(i int) span { return span{i * panelWidth, (i + 1) * panelWidth} }
	size := taskRows(x.Rows, panels, len(d.pool.workers))
	d.parallel(ceilDiv(x.Rows, size)*panels, func(w *worker, task int) {
		rows, i := span{0, x.Rows}.piece(task/panels, size), task%panels
		both := w.gateUp.block(2*rows.size(), panelWidth)
		gate, up := both, both.From(rows.size(), 0)
		p.compute(w, gate, rows, panel(i), p.region(0, panel(panels+i)))
		p.compute(w, up, rows, panel(panels+i), p.region(0, panel((i+1)%panels)))
		for row := range rows.size() {
			w.GatedSiLU(panel(i).of(output.row(rows.first+row)), gate.From(row, 0).Values, up.From(row, 0).Values)
		}
	})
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
