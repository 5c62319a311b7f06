package formats

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zlib"

	"lbc/shared/table/internal/converted"
)

// The layout of .sav and .zsav files is that of the GNU PSPP developers' guide, "System File Format".

// spssVariable is a column, which takes one slot of 8 bytes in a row, or more for a string.
type spssVariable struct {
	converted.Variable
	// width is 0 for a number.
	width, slot int
	show        display
	// These values are declared missing, as are those from low to high.
	missingNumbers []float64
	missingTexts   []string
	low, high      float64
}

type spssFile struct {
	*cursor
	out       *output
	variables []*spssVariable
	// slots has each slot's variable.
	slots      []*spssVariable
	extensions map[int][]byte
	// joined is room for a string of several segments.
	joined []byte
}

const (
	spssEpoch   epoch = -141428 * secondsPerDay // 14 October 1582
	spssMissing       = -math.MaxFloat64
	slotBytes         = 8
	// A string of more than 255 bytes is stored as several variables, one for each 252 bytes.
	segmentBytes, segmentShare = 255, 252
	mostMissingValues          = 3
)

func readSPSS(data []byte, out *output) {
	f := &spssFile{cursor: &cursor{data, item(data, 64) == 0}, out: out, extensions: map[int][]byte{}}
	header := f.part(176)
	compression, rows, bias := header.at(72).int32(), header.at(80).int32(), header.at(84).float()
	f.readDictionary()
	f.applyExtensions()
	if compression == 2 {
		f.inflate(len(data))
	}
	var variables []converted.Variable
	for _, v := range f.variables {
		variables = append(variables, v.Variable)
		need(v.slot+(v.storedBytes()+slotBytes-1)/slotBytes <= len(f.slots))
	}
	out.checkSize(len(variables), 0)
	row := make([]byte, slotBytes*len(f.slots))
	nextRow := func(from, commands *cursor) bool {
		if compression != 0 || len(from.rest) == 0 {
			return expandRow(row, from, commands, bias)
		}
		row = from.take(len(row))
		return true
	}
	// A writer that cannot go back leaves the count open.
	if rows < 0 {
		rows = 0
		for from, commands := f.at(0), (&cursor{}); nextRow(from, commands); {
			rows++
		}
	}
	need(rows <= len(f.rest)/len(f.slots))
	columns, commands := out.addDataSet("", variables, rows), &cursor{}
	for range rows {
		need(nextRow(f.cursor, commands))
		for i, v := range f.variables {
			f.addCell(&columns[i], v, row[slotBytes*v.slot:])
		}
	}
}

// storedBytes is how far a string's text reaches, with the gap after each of its segments.
func (v *spssVariable) storedBytes() int {
	return v.width + (v.width-1)/segmentBytes
}

func (f *spssFile) readDictionary() {
	for {
		switch f.int32() {
		case 2:
			f.readVariable()
		case 3:
			f.readValueLabels()
		case 6:
			f.take(80 * f.int32())
		case 7:
			kind := f.int32()
			f.extensions[kind] = f.take(f.int32() * f.int32())
		case 999:
			f.take(4)
			return
		default:
			need(false)
		}
	}
}

func (f *spssFile) readVariable() {
	v := &spssVariable{width: f.int32(), slot: len(f.slots), low: 1}
	labelled, missing := f.int32() != 0, f.int32()
	v.show = spssFormat(f.int32())
	f.take(4)
	v.Name = f.text(8)
	if labelled {
		size := f.int32()
		v.Label = f.part(roundUp(size, 4)).text(size)
	}
	if missing < 0 {
		v.low, v.high, missing = f.float(), f.float(), -missing-2
	}
	need(missing <= mostMissingValues && v.width <= segmentBytes)
	for range missing {
		if v.width > 0 {
			v.missingTexts = append(v.missingTexts, f.text(slotBytes))
		} else {
			v.missingNumbers = append(v.missingNumbers, f.float())
		}
	}
	if f.slots = append(f.slots, v); v.width >= 0 {
		f.variables = append(f.variables, v)
	}
}

func spssFormat(format int) display {
	switch format >> 16 & 0xff {
	case 20, 23, 24, 28, 29, 30, 38, 39:
		return spssEpoch.date
	case 22, 41:
		return spssEpoch.moment
	case 21, 25, 40:
		return clock
	case 16:
		return zeroPadded(format >> 8 & 0xff)
	default:
		return plainNumber
	}
}

func (f *spssFile) code(v *spssVariable, slot []byte) string {
	if v.width > 0 {
		return string(unpadded(slot))
	}
	return v.show.text(math.Float64frombits(f.bits(slot)))
}

func (f *spssFile) readValueLabels() {
	var values [][]byte
	var labels []string
	for range f.int32() {
		values = append(values, f.take(slotBytes))
		size := f.uint(1)
		labels = append(labels, f.part(roundUp(size+1, slotBytes)-1).text(size))
	}
	need(f.int32() == 4)
	for range f.int32() {
		v := item(f.slots, f.int32()-1)
		for i, value := range values {
			f.out.addCodes(&v.Variable, converted.Code{Value: f.code(v, value), Label: labels[i]})
		}
	}
}

func (f *spssFile) applyExtensions() {
	const machine, longNames, longStrings, encoding, stringLabels, stringMissing = 3, 13, 14, 20, 21, 22
	extension := func(kind int) *cursor { return &cursor{f.extensions[kind], f.bigEndian} }
	pairs := func(kind int) map[string]string {
		all := map[string]string{}
		for pair := range strings.SplitSeq(string(f.extensions[kind]), "\t") {
			name, value, _ := strings.Cut(strings.Trim(pair, "\x00"), "=")
			all[strings.ToUpper(name)] = value
		}
		return all
	}
	if f.out.encoding = string(f.extensions[encoding]); f.out.encoding == "" && f.extensions[machine] != nil {
		f.out.encoding = codePages[extension(machine).at(28).int32()]
	}
	names, widths := pairs(longNames), pairs(longStrings)
	whole, byName := f.variables[:0], map[string]*spssVariable{}
	for i := 0; i < len(f.variables); i++ {
		v := f.variables[i]
		if width, err := strconv.Atoi(widths[strings.ToUpper(v.Name)]); err == nil && width > segmentBytes && width <= math.MaxInt16 {
			v.width, i = width, i+(width-1)/segmentShare
		}
		v.Name = cmp.Or(names[strings.ToUpper(v.Name)], v.Name)
		whole, byName[v.Name] = append(whole, v), v
	}
	f.variables = whole
	for c := extension(stringLabels); len(c.rest) > 0; {
		v := byName[c.text(c.int32())]
		need(v != nil)
		c.take(4)
		for range c.int32() {
			f.out.addCodes(&v.Variable, converted.Code{Value: c.text(c.int32()), Label: c.text(c.int32())})
		}
	}
	for c := extension(stringMissing); len(c.rest) > 0; {
		v, count, size := byName[c.text(c.int32())], c.uint(1), c.int32()
		need(v != nil && len(v.missingTexts)+count <= 2*mostMissingValues)
		for i := range count {
			// Some writers repeat the size before each value.
			if i > 0 && c.at(0).int32() == size {
				c.take(4)
			}
			v.missingTexts = append(v.missingTexts, c.text(size))
		}
	}
}

// inflate replaces the rest of a .zsav, which is blocks of zlib, by their content.
func (f *spssFile) inflate(fileBytes int) {
	f.take(8)
	end, trailerBytes := f.uint(8), f.uint(8)
	need(trailerBytes >= 0 && trailerBytes <= fileBytes-end)
	packed, claimed := f.take(end-(fileBytes-len(f.rest))), 0
	// The trailer has an entry for each block, after one for them all.
	const entryBytes = 24
	for entries := f.part(trailerBytes).at(entryBytes); len(entries.rest) >= entryBytes; {
		claimed += entries.part(entryBytes).at(16).uint(4)
	}
	f.rest = inflate(func() (io.Reader, error) { return &zlibBlocks{packed: bytes.NewReader(packed)}, nil }, claimed, len(packed), f.out.Room)
}

// zlibBlocks reads several streams as one.
type zlibBlocks struct {
	packed *bytes.Reader
	block  io.Reader
}

func (z *zlibBlocks) Read(room []byte) (size int, err error) {
	if z.block == nil {
		z.block = must(zlib.NewReader(z.packed))
	}
	if size, err = z.block.Read(room); errors.Is(err, io.EOF) && z.packed.Len() > 0 {
		err = z.block.(zlib.Resetter).Reset(z.packed, nil)
	}
	return size, err
}

// expandRow fills a row from the commands, which come eight at a time before the slots that they
// could not abbreviate. It reports false at the end of the data.
func expandRow(row []byte, from, commands *cursor, bias float64) bool {
	const padding, end, literal, spaces, missing = 0, 252, 253, 254, 255
	for filled := 0; filled < len(row); {
		if len(commands.rest) == 0 {
			if len(from.rest) == 0 && filled == 0 {
				return false
			}
			commands.rest = from.take(slotBytes)
		}
		switch slot, command := row[filled:filled+slotBytes], commands.take(1)[0]; command {
		case padding:
			continue
		case end:
			need(filled == 0)
			return false
		case literal:
			copy(slot, from.take(slotBytes))
		case spaces:
			copy(slot, "        ")
		default:
			value := float64(command) - bias
			if command == missing {
				value = spssMissing
			}
			if binary.LittleEndian.PutUint64(slot, math.Float64bits(value)); from.bigEndian {
				slices.Reverse(slot)
			}
		}
		filled += slotBytes
	}
	return true
}

func (f *spssFile) addCell(c *column, v *spssVariable, stored []byte) {
	if v.width == 0 {
		value := math.Float64frombits(f.bits(stored[:slotBytes]))
		if value == spssMissing || value >= v.low && value <= v.high || slices.Contains(v.missingNumbers, value) {
			value = math.NaN()
		}
		c.addNumber(value, v.show)
		return
	}
	text := stored[:v.storedBytes()]
	if v.width > segmentBytes {
		f.joined = f.joined[:0]
		for segment := range slices.Chunk(text, segmentBytes+1) {
			f.joined = append(f.joined, segment[:min(len(segment), segmentBytes)]...)
		}
		text = f.joined
	}
	if text = unpadded(text); v.missingTexts != nil && slices.Contains(v.missingTexts, string(text)) {
		text = nil
	}
	c.addText(text)
}
