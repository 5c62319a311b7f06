//go:build unix

// Package scaletest holds the table sizes at which the command line and the Go API are timed.
package scaletest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"

	"lbc/shared/example"
)

// Run runs a benchmark at each size, on a synthetic training table and a new site's table. A third
// of the site's columns are new, and the outcome is "disease".
func Run(b *testing.B, benchmark func(b *testing.B, training, newSite []byte)) {
	for _, columns := range []int{5, 30, 150} {
		for _, rows := range []int{100, 1000, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%dx%d", rows, columns), func(b *testing.B) {
				benchmark(b, example.Large(rows, columns-columns/3), example.Large(rows, columns))
			})
		}
	}
}

// Features runs a benchmark on synthetic files of 30 columns or fewer, by name. The outcome is "disease", and only
// timed.csv and timed_b.csv have its time, "days". b.csv has ten columns that a.csv lacks. york, hull and bath have a
// third of the rows each.
func Features(b *testing.B, benchmark func(b *testing.B, files map[string][]byte)) {
	for _, rows := range []int{400, 10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			training, newSite := example.Large(rows, 20), example.Large(rows, 30)
			benchmark(b, map[string][]byte{
				"a.csv": training, "b.csv": newSite, "timed.csv": timed(training), "timed_b.csv": timed(newSite),
				"york.csv": example.Large(rows/3, 20), "hull.csv": example.Large(rows/3, 21), "bath.csv": example.Large(rows/3, 22),
				"effects.csv": []byte("column,value,per,odds_ratio\nmarker_0,,10,1.1\nmarker_24,,10,1.1\n"),
				"known.csv":   []byte("column,value,per,odds_ratio\nmarker_0,,10,1.1\n"),
			})
		})
	}
}

func timed(table []byte) (wider []byte) {
	random := rand.New(rand.NewPCG(1, 1))
	for line := range bytes.Lines(table) {
		days := "days"
		if wider != nil {
			days = fmt.Sprint(1 + random.IntN(3000))
		}
		wider = fmt.Appendf(wider, "%s,%s\n", bytes.TrimSpace(line), days)
	}
	return wider
}

// Loop is b.Loop that also reports the process's CPU time, and the most memory that Go held.
func Loop(b *testing.B, work func()) {
	seconds := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	debug.FreeOSMemory()
	ended, peak, before := make(chan struct{}), make(chan uint64, 1), seconds()
	go func() {
		most, held := uint64(0), []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for ticks := time.Tick(10 * time.Millisecond); ; {
			metrics.Read(held)
			most = max(most, held[0].Value.Uint64()-held[1].Value.Uint64())
			select {
			case <-ticks:
			case <-ended:
				peak <- most
				return
			}
		}
	}()
	for b.Loop() {
		work()
	}
	close(ended)
	b.ReportMetric((seconds()-before)/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(<-peak>>20), "peak-MiB")
}
