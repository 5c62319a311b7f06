package table

import (
	"math/bits"
	"unsafe"
)

// Nearly every cell fits in one machine word. Handling it as one, in a short loop with no call, is
// several times faster in WebAssembly. Whatever does not fit takes the general path, with the same result.
const wordBytes = 8

// wordAt is the word at an offset that is known to leave room for one. On WebAssembly encoding/binary
// takes a byte at a time. Like every processor that lbc builds for, this is little-endian.
func wordAt(text []byte, offset int) *uint64 {
	return (*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), offset))
}

// recent remembers what was made of a column's short cells, since most of them recur.
type recent[T any] struct {
	*cells
	// The number of slots is a power of two.
	slots []remembered[T]
}

type remembered[T any] struct {
	word uint64
	// size is one more than the cell's, so that an unused slot is no cell.
	size  uint32
	tally int32
	value T
}

func newRecent[T any](c *cells, mostValues int) recent[T] {
	return recent[T]{c, make([]remembered[T], 1<<bits.Len(uint(min(len(c.offsets), mostValues)-1)))}
}

// wordOf is the cell at start, which fits. Two shifts, since one cannot clear all the bits.
func wordOf(text []byte, start, size int) uint64 {
	half := uint(4*(wordBytes-size)) % 64
	return *wordAt(text, start) & (^uint64(0) >> half >> half)
}

// fits is false for a cell that is too long, or too near the end of its column.
func fits(text []byte, start, size int) bool {
	return (wordBytes-size)|(len(text)-wordBytes-start) >= 0
}

func slotOf(word uint64, slots int) int {
	return int(word*0x9e3779b97f4a7c15>>40) & (slots - 1)
}

// remember keeps a row's value, and which tally its repeats add to.
func (r *recent[T]) remember(row int, value T, tally int32) {
	if start, size := int(r.offsets[row]), len(r.at(row)); fits(r.text, start, size) {
		word := wordOf(r.text, start, size)
		r.slots[slotOf(word, len(r.slots))] = remembered[T]{word, uint32(size + 1), tally, value}
	}
}

// recall fills in values from a row on, and returns the first row whose cell it does not remember.
func (r *recent[T]) recall(values []T, tallies []int, row int) int {
	text, ends, slots := r.text, r.offsets[1:][:len(values)], r.slots
	for start := int(r.offsets[row]); uint(row) < uint(len(values)); row++ {
		size := int(ends[row]) - start
		if !fits(text, start, size) {
			break
		}
		word := wordOf(text, start, size)
		slot := &slots[slotOf(word, len(slots))]
		if (slot.word^word)|(uint64(slot.size)^uint64(size+1)) != 0 {
			break
		}
		values[row] = slot.value
		tallies[slot.tally]++
		start += size
	}
	return row
}
