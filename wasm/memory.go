//go:build wasip1

package main

import (
	"runtime"
	"runtime/debug"
)

const (
	// roomPerByte is about how much memory a file needs on its way to a prepared table.
	roomPerByte = 8
	mostRoom    = 1 << 30
)

// The collector runs on the module's one thread, so it is made rare until memory nears WebAssembly's 4 GB.
func init() {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(2 << 30)
}

// makeRoom grows the memory once for a file. Go would grow it in small steps, and a browser may
// collect its own garbage at each.
func makeRoom(fileBytes int) {
	runtime.KeepAlive(make([]byte, min(roomPerByte*fileBytes, mostRoom)))
	runtime.GC()
}
