package formats

import (
	"bytes"
	"encoding/binary"
	"math"
)

// cursor reads a binary file from front to back, and refuses it at its end.
type cursor struct {
	rest      []byte
	bigEndian bool
}

func (c *cursor) take(size int) []byte {
	need(size >= 0 && size <= len(c.rest))
	taken := c.rest[:size:size]
	c.rest = c.rest[size:]
	return taken
}

// part takes some bytes, to be read on their own.
func (c *cursor) part(size int) *cursor {
	return &cursor{c.take(size), c.bigEndian}
}

// at returns a cursor further on, and leaves this one.
func (c *cursor) at(offset int) *cursor {
	need(offset >= 0 && offset <= len(c.rest))
	return &cursor{c.rest[offset:], c.bigEndian}
}

// uint reads a whole number of 1 to 8 bytes.
func (c *cursor) uint(size int) int {
	return int(c.bits(c.take(size)))
}

// bits reads a field in the cursor's byte order.
func (c *cursor) bits(field []byte) (value uint64) {
	switch {
	case len(field) == 8 && !c.bigEndian:
		return binary.LittleEndian.Uint64(field)
	case c.bigEndian:
		for _, b := range field {
			value = value<<8 | uint64(b)
		}
	default:
		for i, b := range field {
			value |= uint64(b) << (8 * i & 63)
		}
	}
	return value
}

func (c *cursor) int32() int {
	return int(int32(c.uint(4)))
}

func (c *cursor) float() float64 {
	return math.Float64frombits(c.bits(c.take(8)))
}

func (c *cursor) text(size int) string {
	return string(unpadded(c.take(size)))
}

// unpadded returns the text of a field that is padded with spaces, or ends at a zero.
func unpadded(field []byte) []byte {
	if end := bytes.IndexByte(field, 0); end >= 0 {
		field = field[:end]
	}
	for len(field) >= 8 && string(field[len(field)-8:]) == "        " {
		field = field[:len(field)-8]
	}
	return bytes.TrimRight(field, " ")
}

// skip passes over a mark if it comes next.
func (c *cursor) skip(mark string) (found bool) {
	c.rest, found = bytes.CutPrefix(c.rest, []byte(mark))
	return found
}

func roundUp(size, step int) int {
	return (size + step - 1) / step * step
}
