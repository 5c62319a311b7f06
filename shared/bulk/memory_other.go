//go:build !linux

package bulk

func adviseLargePages([]byte) {}
