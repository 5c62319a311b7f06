//go:build !linux

package bulk

func fetchPages([]byte) {}
