package bulk

import "syscall"

func adviseLargePages(memory []byte) {
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // Only advice.
}
