package converted

import (
	"math"
	"strconv"
)

// Number writes the fewest digits that give a number of this many bits back.
func Number(value float64, bits int) string {
	var room [32]byte
	return string(AppendNumber(room[:0], value, bits))
}

// AppendNumber adds what Number writes to a text.
func AppendNumber(text []byte, value float64, bits int) []byte {
	size := math.Abs(value)
	// Most measurements have few decimals, and one division proves them several times faster than strconv finds them.
	if scaled := int64(size*1e4 + 0.5); bits == 64 && size < 1e11 && float64(scaled)/1e4 == size {
		if value < 0 {
			text = append(text, '-')
		}
		text = strconv.AppendInt(text, scaled/1e4, 10)
		if decimals := uint32(scaled % 1e4); decimals > 0 {
			for text = append(text, '.'); decimals > 0; decimals = decimals % 1000 * 10 {
				text = append(text, byte('0'+decimals/1000))
			}
		}
		return text
	}
	switch {
	case math.IsNaN(value):
		return text
	case size == 0:
		return append(text, '0')
	case size < 1e-9 || size >= 1e21:
		return strconv.AppendFloat(text, value, 'e', -1, bits)
	default:
		return strconv.AppendFloat(text, value, 'f', -1, bits)
	}
}
