package reference

import (
	"gonum.org/v1/gonum/floats"

	"lbc/native/internal/nn/backend"
)

// Zero implements backend.Operations.
func (b *Backend) Zero(x backend.Matrix) {
	for i := range x.Rows {
		clear(row(x, i))
	}
}

// Add implements backend.Operations.
func (b *Backend) Add(out, x, y backend.Matrix) {
	for i := range out.Rows {
		floats.AddTo(row(out, i), row(x, i), row(y, i))
	}
}

// CopyRows implements backend.Operations.
func (b *Backend) CopyRows(to backend.Matrix, toRows backend.Indices, from backend.Matrix, fromRows backend.Indices) {
	count := from.Rows
	if toRows != nil {
		count = toRows.Len()
	} else if fromRows != nil {
		count = fromRows.Len()
	}
	at := func(rows backend.Indices, i int) int {
		if rows == nil {
			return i
		}
		return int(list(rows)[i])
	}
	for i := range count {
		copy(row(to, at(toRows, i)), row(from, at(fromRows, i)))
	}
}

// Embed implements backend.Operations.
func (b *Backend) Embed(out backend.Matrix, table backend.Weight, rows backend.Indices) {
	for i, index := range list(rows) {
		copy(row(out, i), table.(*weight).rows[index])
	}
}

// Logits implements backend.Operations.
func (b *Backend) Logits(out, x backend.Matrix, head backend.Weight, tokens backend.Indices) {
	w := head.(*weight)
	for i := range x.Rows {
		for j, token := range list(tokens) {
			row(out, i)[j] = floats.Dot(row(x, i), w.rows[token]) + w.bias[token]
		}
	}
}

// Linear implements backend.Operations.
func (b *Backend) Linear(out, x backend.Matrix, frozen backend.Weight, lowRank *backend.LowRank, residual backend.Matrix) {
	w := frozen.(*weight)
	for i := range x.Rows {
		if lowRank != nil {
			for k := range lowRank.A.Rows {
				row(lowRank.Hidden, i)[k] = floats.Dot(row(x, i), row(lowRank.A, k))
			}
		}
		for j, line := range w.rows {
			sum := floats.Dot(row(x, i), line) + w.bias[j]
			if lowRank != nil {
				rank := lowRank.B.Columns
				sum += float64(lowRank.Scale) * floats.Dot(row(lowRank.Hidden, i)[w.part[j]*rank:][:rank], row(lowRank.B, j))
			}
			if residual.Present() {
				sum += row(residual, i)[j]
			}
			row(out, i)[j] = sum
		}
	}
}

// LinearBackward implements backend.Operations.
func (b *Backend) LinearBackward(dx, dOut, x backend.Matrix, frozen backend.Weight, lowRank *backend.LowRank) {
	w := frozen.(*weight)
	for i := range dOut.Rows {
		dInput := make([]float64, len(w.rows[0]))
		for j, line := range w.rows {
			floats.AddScaled(dInput, row(dOut, i)[j], line)
		}
		if lowRank != nil {
			rank, dHidden := lowRank.B.Columns, make([]float64, lowRank.A.Rows)
			for j, part := range w.part {
				dUpdate := float64(lowRank.Scale) * row(dOut, i)[j]
				floats.AddScaled(row(lowRank.DB, j), dUpdate, row(lowRank.Hidden, i)[part*rank:][:rank])
				floats.AddScaled(dHidden[part*rank:][:rank], dUpdate, row(lowRank.B, j))
			}
			for k, d := range dHidden {
				floats.AddScaled(row(lowRank.DA, k), d, row(x, i))
				floats.AddScaled(dInput, d, row(lowRank.A, k))
			}
		}
		if dx.Present() {
			copy(row(dx, i), dInput)
		}
	}
}
