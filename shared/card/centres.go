package card

import (
	"errors"
	"math"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/metrics"
)

// Centre is a hospital whose rows a model has learnt from.
type Centre struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Columns are the model's that it recorded, and Digest is that of its rows, as Own gives them.
	Columns []int  `json:"columns"`
	Digest  string `json:"digest"`
	// From is the hash of the model that travelled to it. It is empty for those that began the model.
	From string `json:"from,omitempty"`
	// Validation is how a model that had seen none of its rows did on them: the one that travelled to it,
	// or else one fitted to the other centres. It is absent where there was no such model.
	Validation *HeldOut `json:"validation,omitempty"`
}

// NewCentre describes a centre's labelled rows.
func NewCentre(name string, rows *binned.Table) Centre {
	centre := Centre{Name: name, Rows: len(rows.Rows), Columns: rows.Filled()}
	centre.Digest = centre.Own(rows).Digest()
	return centre
}

// Own returns a table, prepared for the model, on the columns by which the centre's rows are recognised.
func (c *Centre) Own(rows *binned.Table) *binned.Table {
	own := rows.Only(slices.DeleteFunc(slices.Clone(c.Columns), func(column int) bool { return rows.Schema.Columns[column].Added }))
	for i := range own.Schema.Columns {
		own.Schema.Columns[i].New = false
	}
	return own
}

// Gave reports whether a table, prepared for the model, has just the centre's rows.
func (c *Centre) Gave(rows *binned.Table) bool {
	return len(rows.Rows) == c.Rows && c.Own(rows).Digest() == c.Digest
}

func (m *Model) checkCentres() error {
	unknown := func(column int) bool { return column < 0 || column >= len(m.Schema.Columns) }
	if slices.ContainsFunc(m.Training.Centres, func(c Centre) bool { return slices.ContainsFunc(c.Columns, unknown) }) {
		return errors.New("the model's centres name columns that it lacks")
	}
	return nil
}

// Figure is one measure of a model at each centre, and over all of them.
type Figure struct {
	Name string
	// Ideal is what a calibrated model gives, or for the AUC what chance does.
	Ideal float64
	// ByCentre has no value, or no interval, where a centre's rows cannot give one.
	ByCentre []metrics.Estimate
	// Pooled is the mean of the centres with an interval, if there are two. New is the range to expect at
	// another centre, if there are three.
	Pooled, New metrics.Estimate
	// Inconsistency is I².
	Inconsistency float64
}

// Figures returns the AUC, the calibration slope and the calibration intercept at the centres.
func Figures(centres []Centre) []Figure {
	figures := []Figure{{Name: "AUC", Ideal: 0.5}, {Name: "Calibration slope", Ideal: 1}, {Name: "Calibration intercept"}}
	for _, centre := range centres {
		var held HeldOut
		if centre.Validation != nil {
			held = *centre.Validation
		}
		for i, interval := range []*binned.Range{held.AUCInterval, held.SlopeInterval, held.InterceptInterval} {
			estimate := metrics.Estimate{Value: []*float64{held.AUC, held.Slope, held.Intercept}[i]}
			if interval != nil && estimate.Value != nil {
				estimate.Low, estimate.High = &interval.Low, &interval.High
			}
			figures[i].ByCentre = append(figures[i].ByCentre, estimate)
		}
	}
	same := func(value float64) float64 { return value }
	figures[0].pool(logit, func(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) })
	figures[1].pool(same, same)
	figures[2].pool(same, same)
	return figures
}

func logit(share float64) float64 { return math.Log(share / (1 - share)) }

// pool works on the scale on which the centres' intervals are normal.
func (f *Figure) pool(to, back func(float64) float64) {
	var estimates []metrics.Measured
	for _, e := range f.ByCentre {
		if e.Low == nil {
			continue
		}
		if spread := (to(*e.High) - to(*e.Low)) / (2 * metrics.Z); spread > 0 && !math.IsInf(spread, 0) {
			estimates = append(estimates, metrics.Measured{Value: to(*e.Value), Error: spread})
		}
	}
	if len(estimates) < 2 {
		return
	}
	pooled := metrics.Pool(estimates)
	around := func(margin float64) metrics.Estimate {
		return metrics.Estimate{Value: new(back(pooled.Value)), Low: new(back(pooled.Value - margin)), High: new(back(pooled.Value + margin))}
	}
	if f.Pooled, f.Inconsistency = around(pooled.Margin()), pooled.Inconsistency; pooled.Count > 2 {
		f.New = around(pooled.NewMargin())
	}
}

// Backwards reports an AUC so far below a half that chance cannot explain it.
func (h *HeldOut) Backwards() bool {
	const errors = 3.5
	if h.AUC == nil || h.AUCInterval == nil {
		return false
	}
	return logit(*h.AUC) < -errors*(logit(h.AUCInterval.High)-logit(*h.AUC))/metrics.Z
}
