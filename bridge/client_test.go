package bridge

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lbc/shared/card"
	"lbc/shared/progress"
)

func TestLargeTransfersGoInChunks(t *testing.T) {
	f := start(t, func(limits *Limits, _ *fake) { limits.MessageBytes = 16 << 10 })
	client, table, archive := f.client(), testTable(5000), bytes.Repeat([]byte("0123456"), 400_000)
	var together sync.WaitGroup
	together.Go(func() { must(client.Train(t.Context(), Order{Model: "m", Table: table})) })
	together.Go(func() { must(client.Import(t.Context(), "m", archive, false)) })
	together.Go(func() {
		var stage string
		site := must(client.Adapt(t.Context(), ModelRef{Name: "m"}, table, func(event progress.Event) { stage = event.Stage }))
		if site.Rows != len(table.Rows) || stage != "Adapting" {
			t.Errorf("adapting saw %d rows and reported %q", site.Rows, stage)
		}
	})
	seen := make([]int, len(table.Rows))
	must(0, client.Predict(t.Context(), ModelRef{Name: "m"}, table.Rows, nil, card.PredictOptions{}, func(result Result) {
		if slices.Equal(result.Prediction.Probabilities, echo(table.Rows[result.Row])) {
			seen[result.Row]++
		}
	}))
	together.Wait()
	if slices.Min(seen) != 1 || slices.Max(seen) != 1 {
		t.Error("some row did not get its own result exactly once")
	}
	if !bytes.Equal(must(client.Export(t.Context(), "m")), archive) || !reflect.DeepEqual(f.orders[0].Table, table) {
		t.Error("the archive or the table changed on the way")
	}
}

func TestCancellingStopsTheWork(t *testing.T) {
	f := start(t, func(_ *Limits, service *fake) { service.gate = make(chan struct{}) })
	ctx, cancel := context.WithCancel(t.Context())
	client, failure := f.client(), make(chan error)
	go func() {
		failure <- client.Predict(ctx, ModelRef{Name: "m"}, testTable(1).Rows, nil, card.PredictOptions{}, nil)
	}()
	f.eventually("the row was being scored", func() bool { return f.scored.Load() == 1 })
	cancel()
	if err := <-failure; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.eventually("the server stopped it", func() bool {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		return slices.ContainsFunc(f.activities, func(a Activity) bool { return a.Request == predictRequest && a.Code == Stopped })
	})
	must(client.Describe(t.Context(), "m"))
}

func TestTheClientGivesUpClearly(t *testing.T) {
	f := start(t, nil)
	if _, err := Dial(t.Context(), Settings{URL: f.url + "/#token=wrong"}); !errors.Is(err, Unauthorized) {
		t.Errorf("a wrong token gave %v", err)
	}
	client := f.client()
	f.handler.Shutdown(t.Context())
	if _, err := client.Jobs(t.Context()); !errors.Is(err, Unreachable) {
		t.Errorf("a server that is gone gave %v", err)
	}
}

func TestCallsThatWaitShareOneAttemptToReconnect(t *testing.T) {
	f := start(t, nil)
	var attempts atomic.Int32
	client := must(Dial(t.Context(), Settings{URL: f.url, Token: "full", Patience: time.Second, Dropped: func() { attempts.Add(1) }}))
	defer client.Close()
	f.handler.Shutdown(t.Context())
	const calls = 8
	var group sync.WaitGroup
	for range calls {
		group.Go(func() {
			if _, err := client.Jobs(t.Context()); !errors.Is(err, Unreachable) {
				t.Errorf("a server that is gone gave %v", err)
			}
		})
	}
	if group.Wait(); attempts.Load() > calls/2 {
		t.Errorf("%d calls made %d attempts", calls, attempts.Load())
	}
}

func TestParseAddress(t *testing.T) {
	for address, want := range map[string]string{
		"http://127.0.0.1:8080/#token=abc": "ws://127.0.0.1:8080/ws abc",
		" localhost:8080 ":                 "ws://localhost:8080/ws ",
		"ws://[::1]:1/ws":                  "ws://[::1]:1/ws ",
		"https://lbc.example/under/":       "wss://lbc.example/under/ws ",
		"lbc.example":                      "wss://lbc.example/ws ",
		"http://lbc.example":               "",
		"ws://192.0.2.1/ws":                "",
		"http://localhost.example":         "",
		"ftp://localhost":                  "",
		"":                                 "",
	} {
		got := ""
		if endpoint, token, err := parseAddress(address); err == nil {
			got = endpoint.String() + " " + token
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", address, got, want)
		}
	}
}
