// Package bulk makes work on millions of cells cheaper where the system allows it, with large pages
// and several cores. Results are the same everywhere.
package bulk

import "unsafe"

const largePage = 2 << 20

// Make is make for a slice that may be very large. Touching new memory in small pages can take longer
// than all the work that is done in it.
func Make[T any](length int) []T {
	made := make([]T, length)
	var item T
	if size := length * int(unsafe.Sizeof(item)); size >= 2*largePage {
		start := unsafe.Pointer(unsafe.SliceData(made))
		toBoundary := int(-uintptr(start) % largePage)
		adviseLargePages(unsafe.Slice((*byte)(start), size)[toBoundary:])
	}
	return made
}

// Grow is slices.Grow through Make, without room to spare.
func Grow[T any](items []T, more int) []T {
	if len(items)+more <= cap(items) {
		return items
	}
	return append(Make[T](len(items) + more)[:0], items...)
}
