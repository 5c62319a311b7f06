package formats

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"

	"lbc/shared/table/internal/converted"
)

// readSASCatalog reads the value labels of a .sas7bcat, whose layout ReadStat's authors worked out.
// An index lists where each format's chain of pieces starts.
func readSASCatalog(data []byte, out *output) {
	p := openSAS(data, out)
	out.Catalog = map[string][]converted.Code{}
	wide := (p.word - 4) / 4
	seen := map[[2]int]bool{}
	for _, entry := range bytes.Split(p.rest, []byte("XLSR"))[1:] {
		if kind := 46 + p.shift + 24*wide; len(entry) <= kind || entry[kind] != 'O' {
			continue
		}
		link := &cursor{entry[4*wide:], p.bigEndian}
		var format []byte
		for next := [2]int{link.uint(p.word), link.uint(2)}; next[0] > 0 && next[0] <= p.pages && next[1] > 0 && !seen[next]; {
			seen[next], link = true, p.page(next[0]-1).at(next[1])
			head := link.part(4 * p.word)
			next = [2]int{head.uint(p.word), head.uint(2)}
			format = append(format, link.take(head.uint(2))...)
			need(len(format) <= len(data))
		}
		out.spend(len(format))
		const headBytes = 106
		if isInformat := len(format) > 8 && format[8] == '@'; len(format) > headBytes && !isInformat {
			name, codes := p.readFormat(&cursor{format, p.bigEndian})
			out.Catalog[sasFormatName(name)] = codes
		}
	}
}

func (p sasPages) readFormat(format *cursor) (name string, codes []converted.Code) {
	const padded, hasLongName, hasWideLongName = 0x08, 0x80, 0x20
	flags, pad := format.at(2).uint(2), 0
	if flags&padded != 0 {
		pad = 4
	}
	name = format.at(8).text(8)
	// Values of more than 16 bytes start further on.
	counts, body, longName, indent := format.at(38+pad), format.at(106+5*pad), hasLongName, format.at(104+pad).uint(2)
	if p.word == 8 {
		counts, body, longName, indent = counts.at(4), body.at(32), hasWideLongName, format.at(124+pad).uint(4)
	}
	if flags&longName != 0 {
		name = body.text(32)
	}
	room, used := counts.uint(p.word), counts.uint(p.word)
	values := map[int]string{}
	for i := range room {
		value := body.part(6 + body.at(2).uint(2))
		if i >= used {
			continue
		}
		position := value.at(10 + p.shift).uint(4)
		if strings.HasPrefix(name, "$") {
			values[position] = string(unpadded(value.at(min(22, len(value.rest)-16) + indent).rest))
			continue
		}
		// Numbers are stored so that they sort as bytes.
		bits := binary.BigEndian.Uint64(value.at(22).take(8))
		if bits>>63 == 1 {
			values[position] = converted.Number(-math.Float64frombits(bits), 64)
		} else {
			values[position] = converted.Number(math.Float64frombits(^bits), 64)
		}
	}
	for i := range min(used, room) {
		body.take(8)
		label := body.text(body.uint(2))
		if body.skip("\x00"); values[i] != "" {
			codes = append(codes, converted.Code{Value: values[i], Label: label})
		}
	}
	return name, codes
}
