package sandbox

import (
	"github.com/tetratelabs/wazero/experimental"

	"lbc/shared/bulk"
)

// linearMemory is a module's memory, with room to grow. wazero's own is copied, and all of it
// touched, whenever it grows. Room that is never used costs only addresses.
type linearMemory struct {
	bytes []byte
	limit uint64
}

// newMemory has the system fetch about what files of this size will need, while the module loads.
func newMemory(fileBytes int) *linearMemory {
	const idle, perByte, most = 16 << 20, 8, 1 << 30
	expected := idle + min(perByte*fileBytes, most)
	room := make([]byte, expected, expected+expected/2)
	bulk.Expect(room)
	return &linearMemory{bytes: room[:0]}
}

func (m *linearMemory) Allocate(_, limit uint64) experimental.LinearMemory {
	m.limit = limit
	return m
}

func (m *linearMemory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		grown := make([]byte, size, min(2*size, m.limit))
		bulk.Expect(grown)
		m.bytes = append(grown[:0], m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *linearMemory) Free() {}
