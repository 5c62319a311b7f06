package server

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lbc/bridge"
	"lbc/native/internal/serve/store"
	"lbc/shared/binned"
	"lbc/shared/card"
)

func TestPredictionsEqualLocalOnesUnderAnyInterleaving(t *testing.T) {
	f := start(t, nil)
	type visit struct {
		name string
		site *card.Site
		rows [][]binned.Cell
		want []card.Prediction
	}
	var visits []visit
	owner := dial(t, f.link)
	for _, method := range []card.Method{card.Auto, card.Paper} {
		name, model := string(method), f.install(string(method), trainingTable(method))
		cohort := siteTable(model.Card()).Sample(80, 0)
		cohort.Labels = nil
		site, remote := must(model.Adapt(t.Context(), cohort, nil)), must(owner.Adapt(t.Context(), bridge.ModelRef{Name: name}, cohort, nil))
		switchedOff := *site
		switchedOff.Effects = slices.Clone(site.Effects)
		switchedOff.Effects[0].Override = card.Off
		for _, sites := range [][2]*card.Site{{site, remote}, {&switchedOff, &switchedOff}, {nil, nil}} {
			table := cohort
			if sites[0] == nil {
				table = trainingTable(method)
			}
			visits = append(visits, visit{name, sites[1], table.Rows, must(model.Predict(t.Context(), table, sites[0], card.PredictOptions{}, nil))})
		}
	}
	job := must(owner.Train(t.Context(), endless("busy", "", longTable())))
	until(t, owner, job.ID, func(job bridge.Job) bool { return len(job.Losses) > 0 })
	var clients sync.WaitGroup
	for seed := range uint64(12) {
		client, random := dial(t, f.link), rand.New(rand.NewPCG(seed, 0))
		clients.Go(func() {
			for turn := range 8 {
				v := visits[random.IntN(len(visits))]
				from := random.IntN(len(v.rows))
				to := from + 1
				if turn == int(seed) {
					v, from, to = visits[turn%len(visits)], 0, 80
				}
				checkPredictions(t, client, v.name, v.rows[from:to], v.site, v.want[from:to])
			}
		})
	}
	clients.Wait()
	if job = must(owner.Cancel(t.Context(), job.ID)); job.State != bridge.JobCancelled {
		t.Errorf("the job was not training meanwhile: %+v", job)
	}
}

func TestExplanationsAndTracesCross(t *testing.T) {
	f, table := start(t, nil), trainingTable(card.Paper)
	options, one := card.PredictOptions{Explain: true, Trace: true}, table.Select([]int{0})
	want := must(f.install("m", table).Predict(t.Context(), one, nil, options, nil))[0]
	var got *card.Prediction
	must(0, dial(t, f.link).Predict(t.Context(), bridge.ModelRef{Name: "m"}, one.Rows, nil, options, func(result bridge.Result) { got = result.Prediction }))
	if got.Explanation == nil || got.Trace == nil || !reflect.DeepEqual(*got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARowTooLongForTheModelFailsAlone(t *testing.T) {
	f, table := start(t, nil), trainingTable(card.Paper)
	column := slices.IndexFunc(table.Schema.Columns, func(c binned.Column) bool { return c.Kind == binned.Category })
	levels := &table.Schema.Columns[column].Levels
	*levels = append(*levels, binned.Level{Word: strings.Repeat("q ", 9000)})
	f.install("m", table)
	rows := slices.Clone(table.Rows[:9])
	rows[4] = slices.Clone(rows[4])
	rows[4][column] = binned.Cell(len(*levels) - 1)
	must(0, dial(t, f.link).Predict(t.Context(), bridge.ModelRef{Name: "m"}, rows, nil, card.PredictOptions{}, func(result bridge.Result) {
		if (result.Error != nil && strings.Contains(result.Error.Message, "tokens")) != (result.Row == 4) {
			t.Errorf("row %d gave %v", result.Row, result.Error)
		}
	}))
}

func TestDroppedConnectionsLoseAndRepeatNothing(t *testing.T) {
	f := start(t, nil)
	order := bridge.Order{Model: "m", Table: trainingTable(card.Paper), Options: quickOptions()}
	local := trainLocally(t, f.local, f.config.Bases[0], order)
	through := func(work func(*bridge.Client)) {
		t.Helper()
		proxy := f.flakyProxy()
		if work(dial(t, proxy.link)); proxy.cuts.Load() < 3 {
			t.Errorf("only %d connections were cut", proxy.cuts.Load())
		}
	}
	through(func(client *bridge.Client) {
		job := must(client.Watch(t.Context(), must(client.Train(t.Context(), order)).ID, nil))
		if job.Hash != local.Card().Hash || len(must(client.Jobs(t.Context()))) != 1 {
			t.Errorf("got %+v, or a second job", job)
		}
	})
	cohort := order.Table.Select(slices.Repeat(rand.New(rand.NewPCG(1, 1)).Perm(100), 7))
	through(func(client *bridge.Client) {
		checkPredictions(t, client, "m", cohort.Rows, nil, must(local.Predict(t.Context(), cohort, nil, card.PredictOptions{}, nil)))
	})
	through(func(client *bridge.Client) {
		if copied := must(client.Import(t.Context(), "copy", must(client.Export(t.Context(), "m")), false)); copied.Hash != local.Card().Hash {
			t.Error("the copy is another model")
		}
	})
}

// batching runs clients that each send a row, wait for it, and send the next. It returns the batches' sizes.
func batching(t *testing.T, clients, turns int, took time.Duration, fail error) (sizes []int) {
	synctest.Test(t, func(t *testing.T) {
		b := newBatcher()
		score := func(_ context.Context, rows [][]binned.Cell) (predictions []card.Prediction, err error) {
			sizes = append(sizes, len(rows))
			time.Sleep(took)
			for _, row := range rows {
				predictions = append(predictions, card.Prediction{Probabilities: []float64{float64(row[0])}})
			}
			return predictions, fail
		}
		var all sync.WaitGroup
		for client := range clients {
			all.Go(func() {
				for range turns {
					time.Sleep(time.Duration(1+client) * 100 * time.Microsecond)
					results, err := b.predict(t.Context(), laneKey{}, [][]binned.Cell{{binned.Cell(client)}}, score)
					if !errors.Is(err, fail) || err == nil && results[0].Prediction.Probabilities[0] != float64(client) {
						t.Errorf("client %d got %v and %v", client, results, err)
					}
				}
			})
		}
		all.Wait()
		b.running.Wait()
	})
	return sizes
}

func TestClientsThatTakeTurnsShareFullBatches(t *testing.T) {
	if sizes := batching(t, 64, 4, time.Second, nil); !slices.Equal(sizes, []int{64, 64, 64, 64}) {
		t.Errorf("the batches had %v rows", sizes)
	}
}

func TestQuickBatchesStayFullWhileClientsKeepComing(t *testing.T) {
	// The clients take 6.4 ms to return, a fifth of a batch's time.
	if sizes := batching(t, 64, 4, 32*time.Millisecond, nil); !slices.Equal(sizes, []int{64, 64, 64, 64}) {
		t.Errorf("the batches had %v rows", sizes)
	}
}

func TestALaneOpensEvenIfRowsKeepComing(t *testing.T) {
	// The clients arrive over 30 ms.
	if sizes := batching(t, 300, 1, time.Second, nil); len(sizes) != 2 || sizes[0] < 100 || sizes[0] > 101 {
		t.Errorf("the batches had %v rows", sizes)
	}
}

func TestARepeatedPromptWaitsForNoOtherRow(t *testing.T) {
	f, table := start(t, nil), trainingTable(card.Auto)
	options, rows := card.PredictOptions{Trace: true}, table.Rows[:1]
	want := must(f.install("m", table).Predict(t.Context(), table.Select([]int{0}), nil, options, nil))[0]
	cache := newModelCache(must(store.OpenModels(f.config.Data, f.local)), newMetrics())
	defer cache.close()
	lent := must(cache.lend("m"))
	defer lent.Release()
	must(lent.Predict(t.Context(), rows, nil, options))
	lent.running.Wait()
	// Nothing runs this lane, so a row that joins it is never answered.
	lent.lanes[laneKey{options: options}] = &lane{}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if results, err := lent.Predict(ctx, rows, nil, options); err != nil || !reflect.DeepEqual(*results[0].Prediction, want) {
		t.Errorf("got %+v and %v, want %+v", results, err, want)
	}
}

func TestManyProfilesAreScoredAFewAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, gate := newBatcher(), make(chan struct{})
		var scoring atomic.Int64
		var all sync.WaitGroup
		for range 3 * busyLanes {
			all.Go(func() {
				must(b.predict(t.Context(), laneKey{site: &card.Site{}}, [][]binned.Cell{{0}},
					func(context.Context, [][]binned.Cell) ([]card.Prediction, error) {
						scoring.Add(1)
						<-gate
						return make([]card.Prediction, 1), nil
					}))
			})
		}
		if time.Sleep(time.Second); scoring.Load() != busyLanes {
			t.Errorf("%d batches were scored at once", scoring.Load())
		}
		close(gate)
		all.Wait()
		b.running.Wait()
	})
}

func TestASiteProfileWaitsItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lent := &openModel{cache: newModelCache(nil, nil)}
		must(0, lent.cache.adapting.Acquire(t.Context(), profilesAtOnce))
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := lent.AdaptWith(ctx, nil, card.AdaptOptions{}, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAModelThatCannotRunIsNotTriedRowByRow(t *testing.T) {
	if sizes := batching(t, 64, 1, time.Second, errors.New("no base model")); !slices.Equal(sizes, []int{64, 1}) {
		t.Errorf("the batches had %v rows", sizes)
	}
}
