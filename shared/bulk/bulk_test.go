package bulk

import (
	"runtime"
	"slices"
	"testing"
)

func TestSpansCoverEachRowOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, rows := range []int{0, 1, cellsPerCore, cellsPerCore + 1, 7*cellsPerCore - 1} {
		visits := make([]int, rows)
		Spans(rows, func(from, to int) {
			for row := from; row < to; row++ {
				visits[row]++
			}
		})
		if !slices.Equal(visits, slices.Repeat([]int{1}, rows)) {
			t.Errorf("not each of %d rows was visited once", rows)
		}
	}
}

func TestGrowKeepsTheItems(t *testing.T) {
	for _, more := range []int{0, 1, largePage} {
		if grown := Grow([]int32{1, 2, 3}, more); !slices.Equal(grown, []int32{1, 2, 3}) || cap(grown) < 3+more {
			t.Errorf("with room for %d more: %v, capacity %d", more, grown, cap(grown))
		}
	}
}

func TestCountAddsUpTheSpans(t *testing.T) {
	const rows = 5*cellsPerCore + 3
	if got := Count(rows, func(from, to int) int { return to - from }); got != rows {
		t.Errorf("counted %d of %d rows", got, rows)
	}
}
