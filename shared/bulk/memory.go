// Package bulk makes work on millions of cells cheaper where the system allows it, with large pages
// and several cores. Results are the same everywhere.
package bulk

import "unsafe"

const largePage = 2 << 20

// Make is make for a slice that may be very large, and will be filled. Touching new memory can take
// longer than all the work that is done in it.
func Make[T any](length int) []T {
	made := make([]T, length)
	Expect(made)
	return made
}

// Expect says that new memory is about to be filled, and perhaps its spare capacity later. It gets
// large pages, which an idle core fetches.
func Expect[T any](items []T) {
	var item T
	if size := int(unsafe.Sizeof(item)); len(items)*size >= 2*largePage {
		start := unsafe.Pointer(unsafe.SliceData(items))
		toBoundary := int(-uintptr(start) % largePage)
		fetchPages(unsafe.Slice((*byte)(start), cap(items)*size)[toBoundary : len(items)*size])
	}
}

// Grow is slices.Grow through Make, without room to spare.
func Grow[T any](items []T, more int) []T {
	if len(items)+more <= cap(items) {
		return items
	}
	return append(Make[T](len(items) + more)[:0], items...)
}
