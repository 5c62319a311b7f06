package bulk

import (
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// Both calls are only advice, and change no byte.
func fetchPages(memory []byte) {
	_ = unix.Madvise(memory[:cap(memory)], unix.MADV_HUGEPAGE)
	if runtime.GOMAXPROCS(0) > 1 {
		go func() {
			// Each call holds a lock that other mappings wait for.
			for pages := range slices.Chunk(memory[largePage:], largePage) {
				_ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE)
			}
		}()
	}
}
