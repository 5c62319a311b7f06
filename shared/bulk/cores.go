package bulk

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// cellsPerCore is about how many cells repay the waking of a core.
const cellsPerCore = 1 << 15

// Cores returns how many cores are worth using on this many cells.
func Cores(cells int) int {
	return max(1, min(runtime.GOMAXPROCS(0), cells/cellsPerCore))
}

// Each calls do for each of count parts, in any order. Together they handle about this many cells.
func Each(count, cells int, do func(part int)) {
	var next atomic.Int64
	work := func() {
		for part := int(next.Add(1)) - 1; part < count; part = int(next.Add(1)) - 1 {
			do(part)
		}
	}
	var others sync.WaitGroup
	for range min(count, Cores(cells)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// Spans is Each over consecutive spans that cover the rows.
func Spans(rows int, do func(from, to int)) {
	Each((rows+cellsPerCore-1)/cellsPerCore, rows, func(part int) { do(part*cellsPerCore, min(rows, (part+1)*cellsPerCore)) })
}

// Count returns the sum of count over Spans.
func Count(rows int, count func(from, to int) int) int {
	var total atomic.Int64
	Spans(rows, func(from, to int) { total.Add(int64(count(from, to))) })
	return int(total.Load())
}
