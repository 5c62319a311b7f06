// Package class is the outcome that is one of a few classes. A row has a score per class, for a softmax.
package class

import (
	"math"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/metrics"
)

// Outcome is the outcome.Kind of a target's classes.
type Outcome struct {
	Target binned.Target
}

// Width is the number of classes.
func (o Outcome) Width() int {
	return len(o.Target.Classes)
}

// Prior returns the logarithm of each class's share of the rows.
func (o Outcome) Prior(rows *binned.Table) []float64 {
	prior := make([]float64, o.Width())
	for _, label := range rows.Labels {
		prior[label]++
	}
	for class, count := range prior {
		// A fold may lack a rare class.
		prior[class] = math.Log(max(count, 0.5) / float64(len(rows.Labels)))
	}
	return prior
}

// Loss is the cross-entropy of each row's label.
func (Outcome) Loss(rows *binned.Table) func(row int, scores, gradient []float64) float64 {
	labels := rows.Labels
	return func(row int, scores, gradient []float64) float64 {
		loss := Softmax(gradient, scores) - scores[labels[row]]
		gradient[labels[row]]--
		return loss
	}
}

// Derivatives are those of the cross-entropy.
func (Outcome) Derivatives(rows *binned.Table) func(row int, scores, gradient, curvature []float64) {
	return func(row int, scores, gradient, curvature []float64) {
		normalise(gradient, scores)
		for class, probability := range gradient {
			curvature[class] = probability * (1 - probability)
		}
		gradient[rows.Labels[row]]--
	}
}

// Measure gives the AUC, calibration slope, accuracy and Brier score.
func (o Outcome) Measure(rows *binned.Table, scores [][]float64) card.HeldOut {
	sample := metrics.Sample{Labels: rows.Labels, Probabilities: make([][]float64, len(scores)), Event: 1}
	for row := range scores {
		sample.Probabilities[row] = o.Probabilities(scores[row])
	}
	return Measure(sample, rows)
}

// Measure sums up the predictions for the rows. Where patients have several, the intervals are as wide as
// if a patient's rows were all alike.
func Measure(sample metrics.Sample, rows *binned.Table) card.HeldOut {
	measured, widening := metrics.Measure(sample), math.Sqrt(float64(len(sample.Labels))/rows.Patients())
	auc := metrics.AUC(sample)
	slope, intercept := metrics.Calibration(sample)
	auc.Error, slope.Error, intercept.Error = widening*auc.Error, widening*slope.Error, widening*intercept.Error
	interval := func(estimate metrics.Estimate) *binned.Range {
		if estimate.Low == nil {
			return nil
		}
		return &binned.Range{Low: *estimate.Low, High: *estimate.High}
	}
	held := card.HeldOut{
		Rows: len(sample.Labels), AUC: measured.AUC.Value,
		AUCInterval: interval(auc.Share()), Slope: slope.Estimate().Value, SlopeInterval: interval(slope.Estimate()),
		Intercept: intercept.Estimate().Value, InterceptInterval: interval(intercept.Estimate()),
	}
	// These are not defined where nobody was followed up to the horizon.
	if measured.Brier.Value != nil {
		held.Accuracy, held.Brier = *measured.Accuracy.Value, *measured.Brier.Value
	}
	if measured.Time != nil {
		held.Concordance = measured.Time.Harrell.Value
	}
	return held
}

// Probabilities has one entry per class.
func (Outcome) Probabilities(scores []float64) []float64 {
	probabilities := make([]float64, len(scores))
	Softmax(probabilities, scores)
	return probabilities
}

// Softmax writes the probabilities of the scores and returns the logarithm of their normaliser.
func Softmax(probabilities, scores []float64) float64 {
	highest, total := normalise(probabilities, scores)
	return highest + math.Log(total)
}

// normalise is Softmax without its logarithm.
func normalise(probabilities, scores []float64) (highest, total float64) {
	highest = scores[0]
	for _, score := range scores[1:] {
		highest = max(highest, score)
	}
	for class, score := range scores {
		// Fitting spends much of its time here, and the highest score needs no exponential.
		if probabilities[class] = 1; score != highest {
			probabilities[class] = math.Exp(score - highest)
		}
		total += probabilities[class]
	}
	for class := range probabilities {
		probabilities[class] /= total
	}
	return highest, total
}
