//go:build unix

package native_test

import (
	"io"
	"testing"

	"lbc/native"
	"lbc/native/internal/nn/tinymodel"
	"lbc/native/internal/scaletest"
	"lbc/shared/card"
	"lbc/shared/example"
	"lbc/shared/prepare"
)

// BenchmarkScale times each step of the Go API on synthetic tables, with a tiny language model so
// that the rest shows.
func BenchmarkScale(b *testing.B) {
	scaletest.Run(b, benchmarkSteps)
}

func benchmarkSteps(b *testing.B, trainingFile, siteFile []byte) {
	runtime := must(native.Open(native.Config{}))
	b.Cleanup(runtime.Close)
	ctx, folder := b.Context(), b.TempDir()
	settings, options := prepare.Settings{Target: "disease"}, card.TrainOptions{Base: tinymodel.Dir(b)}
	var (
		training, rows *prepare.Result
		model          *native.Model
		site           *card.Site
		predictions    []card.Prediction
	)
	steps := []struct {
		name string
		run  func()
	}{
		{"prepare", func() { training = must(must(prepare.Open(trainingFile, nil, settings)).ForTraining(settings)) }},
		{"train", func() { model = must(runtime.Train(ctx, training.Table, options, native.Run{})) }},
		{"save", func() { must(0, model.Save(folder)) }},
		{"load", func() { model = must(runtime.Load(folder)) }},
		{"prepare-site", func() { rows = must(must(prepare.Open(siteFile, nil, settings)).ForModel(model.Card(), nil, settings)) }},
		{"adapt", func() { site = must(model.Adapt(ctx, rows.Table, nil)) }},
		{"predict", func() { predictions = must(model.Predict(ctx, rows.Table, site, card.PredictOptions{}, nil)) }},
		{"write", func() { must(0, rows.WritePredictions(io.Discard, predictions)) }},
		{"explain", func() { must(model.Predict(ctx, rows.Table, site, card.PredictOptions{Explain: true}, nil)) }},
	}
	next := 0
	for i, step := range steps {
		b.Run(step.name, func(b *testing.B) {
			// A step needs those before it, even where the -bench pattern leaves them out.
			for ; next < i; next++ {
				steps[next].run()
			}
			scaletest.Loop(b, step.run)
			next = i + 1
		})
	}
}

// BenchmarkTrainAMillionRows times the default method on a prepared table of 20 columns.
func BenchmarkTrainAMillionRows(b *testing.B) {
	runtime, settings := must(native.Open(native.Config{})), prepare.Settings{Target: "disease"}
	b.Cleanup(runtime.Close)
	table := must(must(prepare.Open(example.Large(1_000_000, 20), nil, settings)).ForTraining(settings)).Table
	for b.Loop() {
		must(runtime.Train(b.Context(), table, card.TrainOptions{}, native.Run{}))
	}
}
