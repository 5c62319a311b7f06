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

func allocateMemory(_, limit uint64) experimental.LinearMemory {
	return &linearMemory{limit: limit}
}

func (m *linearMemory) Reallocate(size uint64) []byte {
	used := m.bytes
	if size > uint64(cap(used)) {
		m.bytes = make([]byte, 0, min(2*size, m.limit))
	}
	bulk.Expect(m.bytes[len(m.bytes):size])
	m.bytes = append(m.bytes, used[len(m.bytes):]...)[:size]
	return m.bytes
}

func (m *linearMemory) Free() {}
