//go:build unix

package native_test

import (
	"io"
	"testing"

	"lbc/native"
	"lbc/native/internal/nn/tinymodel"
	"lbc/native/internal/scaletest"
	"lbc/shared/card"
	"lbc/shared/effects"
	"lbc/shared/example"
	"lbc/shared/prepare"
	"lbc/shared/report"
	"lbc/shared/workflow"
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

// BenchmarkFeatures times the default method's features, each from the files' bytes.
func BenchmarkFeatures(b *testing.B) {
	scaletest.Features(b, func(b *testing.B, files map[string][]byte) {
		runtime := must(native.Open(native.Config{}))
		b.Cleanup(runtime.Close)
		ctx, options := b.Context(), card.TrainOptions{Judge: card.AtlasJudge}
		plain := prepare.Settings{Target: "disease"}
		open := func(name string) *prepare.Source { return must(prepare.Open(files[name], nil, plain)) }
		train := func(rows *prepare.Result, err error) *native.Model {
			return must(runtime.Train(ctx, must(rows, err).Table, options, native.Run{}))
		}
		trainTimed := func() *native.Model {
			return train(open("timed.csv").ForTraining(prepare.Settings{Target: "disease", Time: "days", Horizons: []float64{365, 1825}}))
		}
		cohort := func(model *native.Model, name string, outcomes bool) *workflow.Cohort {
			source, settings := open(name), prepare.Settings{SendOutcomes: outcomes}
			return &workflow.Cohort{Model: model, Source: source, Settings: settings, Rows: must(source.ForModel(model.Card(), nil, settings))}
		}
		run := func(name string, work func()) { b.Run(name+"/go", func(b *testing.B) { scaletest.Loop(b, work) }) }
		model, timed := train(open("a.csv").ForTraining(plain)), trainTimed()
		run("train", func() { train(open("a.csv").ForTraining(plain)) })
		run("train-timed", func() { trainTimed() })
		run("train-centres", func() {
			var centres []prepare.File
			for _, name := range []string{"york", "hull", "bath"} {
				centres = append(centres, prepare.File{Name: name, Source: open(name + ".csv"), Settings: plain})
			}
			train(prepare.ForCentres(centres))
		})
		run("train-from", func() {
			must(runtime.TrainFrom(ctx, model.Card(), "b", must(open("b.csv").ForLearning(model.Card(), plain)).Table, options, native.Run{}))
		})
		run("adapt-effects", func() {
			site := cohort(model, "b.csv", false)
			must(site.State(must(effects.Read(files["effects.csv"]))))
			must(0, site.Adapt(ctx))
		})
		run("adapt-outcomes", func() { must(0, cohort(model, "b.csv", true).Adapt(ctx)) })
		run("predict-timed", func() { must(cohort(timed, "timed_b.csv", false).Predict(ctx, card.PredictOptions{})) })
		run("evaluate", func() { must(must(cohort(model, "b.csv", false).Validate(ctx, workflow.Choices{})).HTML()) })
		run("describe", func() { must(must(report.Describe(model.Card(), nil)).HTML()) })
	})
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
