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

func newRecent[T any](c *cells) recent[T] {
	const mostBits = 13
	return recent[T]{c, make([]remembered[T], 1<<min(bits.Len(uint(len(c.offsets)/2)), mostBits))}
}

func (r *recent[T]) slot(start, size uint32) (word uint64, slot *remembered[T]) {
	word = *wordAt(r.text, int(start)) & (^uint64(0) >> ((32 - 4*size) & 63) >> ((32 - 4*size) & 63))
	return word, &r.slots[word*0x9e3779b97f4a7c15>>40&uint64(len(r.slots)-1)]
}

// fits is false for a cell that is too long, or too near the end of its column.
func (r *recent[T]) fits(start, size uint32) bool {
	return size <= wordBytes && int(start)+wordBytes <= len(r.text)
}

// remember keeps a row's value, and which tally its repeats add to.
func (r *recent[T]) remember(row int, value T, tally int32) {
	if start, size := r.offsets[row], r.offsets[row+1]-r.offsets[row]; r.fits(start, size) {
		word, slot := r.slot(start, size)
		*slot = remembered[T]{word, size + 1, tally, value}
	}
}

// recall fills in values from a row on, and returns the first row whose cell it does not remember.
func (r *recent[T]) recall(values []T, tallies []int, row int) int {
	for ; row < len(values); row++ {
		start := r.offsets[row]
		size := r.offsets[row+1] - start
		if !r.fits(start, size) {
			break
		}
		word, slot := r.slot(start, size)
		if (slot.word^word)|uint64(slot.size^(size+1)) != 0 {
			break
		}
		values[row] = slot.value
		tallies[slot.tally]++
	}
	return row
}
