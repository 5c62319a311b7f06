package binning

import (
	"math"
	"slices"
)

// run counts the rows of one value. Keys are in the order of their values.
type run struct {
	key  uint64
	rows int
}

const signBit = 1 << 63

// countDistinct returns the values that are not NaN, in ascending order, and how often each occurs.
// Sorting every row took most of the time of preparing a large table.
func countDistinct(values []float64) (distinct []float64, counts []int) {
	runs := sortRuns(gather(values))
	distinct, counts = make([]float64, 0, len(runs)), make([]int, 0, len(runs))
	for i, t := range runs {
		if i == 0 || t.key != runs[i-1].key {
			bits := t.key &^ signBit
			if t.key&signBit == 0 {
				bits = ^t.key
			}
			distinct, counts = append(distinct, math.Float64frombits(bits)), append(counts, 0)
		}
		counts[len(counts)-1] += t.rows
	}
	return distinct, counts
}

// gather merges most repeats of a value, since measurements are rounded and so recur. A value that
// loses its slot to another gets a second run.
func gather(values []float64) (runs []run) {
	// The first run is what empty slots point to, and takes the NaNs.
	runs = []run{{key: keyOf(math.NaN())}}
	var slots runSlots
	for values = slots.count(runs, values); len(values) > 0; values = slots.count(runs, values[1:]) {
		if math.IsNaN(values[0]) {
			continue
		}
		if len(runs) == cap(runs) {
			runs = slices.Grow(runs, min(8*len(runs)+256, len(values)))
		}
		key := keyOf(values[0])
		*slots.of(key), runs = int32(len(runs)), append(runs, run{key, 1})
	}
	return runs[1:]
}

// keyOf orders as the values do. Adding zero makes -0 into 0.
func keyOf(value float64) uint64 {
	bits := math.Float64bits(value + 0)
	return bits ^ (uint64(int64(bits)>>63) | signBit)
}

const slotBits = 14

type runSlots [1 << slotBits]int32

func (s *runSlots) of(key uint64) *int32 { return &s[key*0x9e3779b97f4a7c15>>(64-slotBits)] }

// count adds values to their runs, and returns them from the first that has none.
//
//go:noinline
func (s *runSlots) count(runs []run, values []float64) []float64 {
	for i, value := range values {
		key := keyOf(value)
		own := &runs[*s.of(key)]
		if own.key != key {
			return values[i:]
		}
		own.rows++
	}
	return nil
}

// sortRuns is a radix sort, which takes linear time where every value differs.
func sortRuns(runs []run) []run {
	const bits = 11
	spare := make([]run, len(runs))
	for shift := 0; shift < 64 && len(runs) > 0; shift += bits {
		var next [1 << bits]int32
		for _, t := range runs {
			next[t.key>>shift%(1<<bits)]++
		}
		if int(next[runs[0].key>>shift%(1<<bits)]) == len(runs) {
			continue
		}
		var start int32
		for digit, count := range &next {
			next[digit], start = start, start+count
		}
		for _, t := range runs {
			place := &next[t.key>>shift%(1<<bits)]
			spare[*place] = t
			*place++
		}
		runs, spare = spare, runs
	}
	return runs
}
