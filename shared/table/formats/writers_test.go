package formats

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// These writers make files of any size, and forms that no free program writes. They take rows of numbers,
// with NaN for missing, and call the columns x0, x1 and so on.

type numbers = [][]float64

var writers = map[string]func(numbers) []byte{
	"sav": writeSPSS, "dta": writeStata, "xpt": writeTransport, "parquet": writeParquet, "xls": writeXLS, "ods": writeODS,
	"sas7bdat": func(rows numbers) []byte { return writeSAS(rows, sasForm{}) },
	"csv.gz":   func(rows numbers) []byte { return gzipped(writeCSV(rows)) },
}

// pack lays out strings, bytes and numbers of fixed size, little-endian. An int takes four bytes.
func pack(parts ...any) (packed []byte) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			packed = append(packed, part...)
		case int:
			packed = binary.LittleEndian.AppendUint32(packed, uint32(part))
		default:
			packed = must(binary.Append(packed, binary.LittleEndian, part))
		}
	}
	return packed
}

func padded(size int, parts ...any) []byte {
	return append(pack(parts...), make([]byte, size)...)[:size]
}

func columnName(column int) string { return fmt.Sprint("x", column) }

func appendRows(file []byte, rows numbers, missing float64) []byte {
	for _, row := range rows {
		for _, value := range row {
			if math.IsNaN(value) {
				value = missing
			}
			file = binary.LittleEndian.AppendUint64(file, math.Float64bits(value))
		}
	}
	return file
}

func writeCSV(rows numbers) (file []byte) {
	for i := range rows[0] {
		file = append(file, columnName(i)+","...)
	}
	for _, row := range rows {
		file[len(file)-1] = '\n'
		for _, value := range row {
			file = append(plainNumber(file, value), ',')
		}
	}
	return file[:len(file)-1]
}

func gzipped(content []byte) []byte {
	var file bytes.Buffer
	writer := must(gzip.NewWriterLevel(&file, gzip.BestSpeed))
	must(writer.Write(content))
	need(writer.Close() == nil)
	return file.Bytes()
}

func zipped(namesAndContents ...string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for pair := range slices.Chunk(namesAndContents, 2) {
		must(must(archive.Create(pair[0])).Write([]byte(pair[1])))
	}
	need(archive.Close() == nil)
	return file.Bytes()
}

func writeSPSS(rows numbers) []byte {
	file := padded(176, padded(64, "$FL2"), 2, len(rows[0]), 0, 0, len(rows), 100.0)
	for i := range rows[0] {
		file = append(file, pack(2, 0, 0, 0, 0x050802, 0x050802, padded(8, columnName(i)))...)
	}
	return appendRows(append(file, pack(999, 0)...), rows, spssMissing)
}

func writeStata(rows numbers) []byte {
	count := len(rows[0])
	file := append(padded(109, "\x72\x02\x01\x00", uint16(count), len(rows)), bytes.Repeat([]byte{255}, count)...)
	for i := range count {
		file = append(file, padded(33, columnName(i))...)
	}
	return appendRows(append(file, make([]byte, 2+(2+49+33+81)*count+5)...), rows, 0x1p1023)
}

func writeTransport(rows numbers) []byte {
	card := func(name, counts string) string {
		return fmt.Sprintf("%s%-8sHEADER RECORD!!!!!!!%-32s", cardMark, name, counts)
	}
	fill := func(file []byte) []byte {
		return append(file, strings.Repeat(" ", roundUp(len(file), cardBytes)-len(file))...)
	}
	blank := strings.Repeat(" ", 2*cardBytes)
	file := pack(card("LIBV8", ""), blank, card("MEMBV8", "000000000000000001600000000140"), card("DSCPTV8", ""), blank,
		card("NAMSTV8", fmt.Sprintf("%010d", len(rows[0]))))
	for i := range rows[0] {
		file = append(file, padded(140, "\x00\x01\x00\x00\x00\x08\x00\x00", columnName(i))...)
	}
	file = append(fill(file), card("OBSV8", fmt.Sprintf("%15d", len(rows)))...)
	for _, row := range rows {
		for _, value := range row {
			fraction, exponent := math.Frexp(math.Abs(value))
			sixteens := (exponent + 259) / 4
			bits := math.Float64bits(value)&(1<<63) | uint64(sixteens)<<56 | uint64(math.Ldexp(fraction, 56+exponent+256-4*sixteens))
			if math.IsNaN(value) {
				bits = '.' << 56
			} else if value == 0 {
				bits = 0
			}
			file = binary.BigEndian.AppendUint64(file, bits)
		}
	}
	return fill(file)
}

// sasForm says which rows have been deleted, and which have been moved to the last page.
type sasForm struct {
	compressed     bool
	deleted, moved []int
}

// writeSAS puts the first row beside the metadata, and the others on pages of their own.
func writeSAS(rows numbers, form sasForm) []byte {
	type subheader struct {
		content            []byte
		kind, offset, size int
	}
	count, rowBytes := len(rows[0]), 8*len(rows[0])
	pageBytes, perPage := 1024+256*count, 32
	var pages []byte
	addPage := func(kind int, subheaders []subheader, first, last int) {
		head, tail := pack(uint16(len(subheaders)+last-first), uint16(len(subheaders)), uint16(0)), []byte{}
		for _, s := range subheaders {
			if tail = append(s.content, tail...); s.content != nil {
				s.offset, s.size = pageBytes-len(tail), len(s.content)
			}
			head = append(head, pack(s.offset, s.size, uint8(s.kind), form.compressed, uint16(0))...)
		}
		const unused = 3
		head, deletions := appendRows(padded(roundUp(18+len(head), 8)-18, head), rows[first:last], math.NaN()), make([]byte, unused+perPage/8)
		for _, row := range form.deleted {
			if row >= first && row < last {
				kind, deletions[unused+(row-first)/8] = kind|0x80, deletions[unused+(row-first)/8]|0x80>>((row-first)%8)
			}
		}
		pages = append(append(pages, padded(pageBytes-len(tail), 0, 0, 0, unused, uint16(kind), head, deletions)...), tail...)
	}
	var text, names, places []byte
	var formats []subheader
	for i := range count {
		text, names = append(text, padded(8, columnName(i))...), append(names, pack([]uint16{0, uint16(8 + 8*i), 8, 0})...)
		places, formats = append(places, pack(8*i, 8, 1<<16)...), append(formats, subheader{content: padded(52, 0xfffffbfe)})
	}
	list := func(signature int, items []byte) subheader {
		return subheader{content: pack(signature, len(items)+8, 0, items, 0, 0)}
	}
	metadata := append([]subheader{
		{content: padded(200, padded(60, padded(20, 0xf7f7f7f7), rowBytes, len(rows), len(form.deleted)), 1)},
		{content: pack(0xf6f6f6f6, count, 0)}, list(0xfffffffd, text), list(0xffffffff, names), list(0xfffffffc, places),
	}, formats...)
	if !form.compressed {
		addPage(0x200, metadata, 0, 1)
		for first := 1; first < len(rows); first += perPage {
			addPage(0x100, nil, first, min(first+perPage, len(rows)))
		}
	} else {
		addPage(0, metadata, 0, 0)
		var here, moved []subheader
		for i := range rows {
			row := subheader{content: appendRows(nil, rows[i:i+1], math.NaN())}
			if !slices.ContainsFunc(rows[i][1:], func(value float64) bool { return value != 0 }) {
				row = subheader{content: pack("\x87", row.content[:8], uint8(0xf0+rowBytes-8-2)), kind: 4}
			}
			if slices.Contains(form.deleted, i) {
				row.kind = 5
			} else if slices.Contains(form.moved, i) {
				moved = append(moved, subheader{content: row.content, kind: row.kind + 2})
				row = subheader{kind: 3, offset: 3, size: len(moved)}
			}
			here = append(here, row)
		}
		addPage(0, here, 0, 0)
		addPage(0, moved, 0, 0)
	}
	const magic = "\xc2\xea\x81\x60\xb3\x14\x11\xcf\xbd\x92\x08\x00\x09\xc7\x31\x8c\x18\x1f\x10\x11"
	header := padded(196, 0, 0, 0, padded(58, magic, "\x22\x22\x00\x22\x22\x01\x021"), uint8(20))
	return append(padded(1024, header, 1024, pageBytes, len(pages)/pageBytes, 0, 0, "9.0401M2"), pages...)
}

// writeSASCatalog lists one format of text, with one code of more than 16 bytes.
func writeSASCatalog(code, label string) []byte {
	format := pack(padded(104, padded(38, 0, 0, "$WARD"), 1, 1), uint16(1),
		padded(23, uint16(0), uint16(17+len(code))), code, padded(8), uint16(len(label)), label, "\x00")
	header := padded(216, padded(196, padded(37, 0, 0, 0, "\xc2\xea\x81\x63"), "\x01"), 216, 320, 1)
	return append(header, padded(320, padded(50, "XLSR", 1, uint16(56)), padded(6, "O"), padded(16, 0, uint16(0), uint16(len(format))), format)...)
}

func writeParquet(rows numbers) []byte {
	group := parquet.Group{}
	for i := range rows[0] {
		group[columnName(i)] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
	}
	var file bytes.Buffer
	schema := parquet.NewSchema("table", group)
	writer, record := parquet.NewWriter(&file, schema, parquet.Compression(&parquet.Snappy)), make(parquet.Row, len(rows[0]))
	for _, row := range rows {
		for i, value := range row {
			if record[i] = parquet.DoubleValue(value).Level(0, 1, i); math.IsNaN(value) {
				record[i] = parquet.NullValue().Level(0, 0, i)
			}
		}
		must(writer.WriteRows([]parquet.Row{record}))
	}
	need(writer.Close() == nil)
	return file.Bytes()
}

func xlsRecordOf(kind uint16, parts ...any) []byte {
	content := pack(parts...)
	return pack(kind, uint16(len(content)), content)
}

func writeXLSStream(rows numbers) []byte {
	start := func(kind uint16) []byte { return xlsRecordOf(xlsBOF, padded(16, uint16(0x600), kind)) }
	stream := pack(start(5), xlsRecordOf(xlsBoundSheet, 37, "\x00\x00\x01\x00S"), xlsRecordOf(xlsEOF), start(16))
	for i := range rows[0] {
		stream = append(stream, xlsRecordOf(xlsLabel, []uint16{0, uint16(i), 0, uint16(len(columnName(i)))}, "\x00"+columnName(i))...)
	}
	for line, row := range rows {
		for i, value := range row {
			stream = append(stream, xlsRecordOf(xlsNumber, []uint16{uint16(line + 1), uint16(i), 0}, value)...)
		}
	}
	return append(stream, xlsRecordOf(xlsEOF)...)
}

func writeXLS(rows numbers) []byte { return compoundOf("Workbook", writeXLSStream(rows)) }

// compoundOf puts a stream in a compound file: sectors of 4 KiB, with a directory and their chains after them.
func compoundOf(name string, stream []byte) []byte {
	const sector, end = 4096, -2
	sectors := roundUp(len(stream), sector) / sector
	var chains, places []byte
	for i := 1; i < sectors; i++ {
		chains = append(chains, pack(i)...)
	}
	chains = append(chains, pack(end, end)...)
	for i := range roundUp(len(chains), sector) / sector {
		places = append(places, pack(sectors+1+i)...)
	}
	entry := func(name string, kind uint8, child, start, size int) []byte {
		return padded(128, padded(64, strings.Join(strings.Split(name, ""), "\x00")), uint16(2*len(name)+2), padded(50, kind, "\x01", -1, -1, child), start, size)
	}
	header := pack(padded(24, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), padded(16, []uint16{0x3e, 4, 0xfffe, 12, 6}), 1, len(places)/4, sectors, 0, sector, end, 0, end, 0, places)
	return slices.Concat(padded(sector, header), stream, make([]byte, sectors*sector-len(stream)),
		padded(sector, entry("Root Entry", 5, 1, end, 0), entry(name, 2, -1, 0, sectors*sector)), padded(roundUp(len(chains), sector), chains))
}

func odsOf(rows string) []byte {
	return zipped("META-INF/manifest.xml", "", "content.xml", `<table:table table:name="S">`+rows+"</table:table>")
}

func writeODS(rows numbers) []byte {
	var content strings.Builder
	for line := range strings.Lines(string(writeCSV(rows))) {
		content.WriteString(`<table:table-row table:style-name="ro1">`)
		for cell := range strings.SplitSeq(strings.TrimSpace(line), ",") {
			kind := `"float" office:value="` + cell + `"`
			if strings.HasPrefix(cell, "x") {
				kind = `"string"`
			}
			content.WriteString(`<table:table-cell office:value-type=` + kind + `><text:p>` + cell + `</text:p></table:table-cell>`)
		}
		content.WriteString("</table:table-row>")
	}
	return odsOf(content.String())
}
