package formats

import (
	"bytes"
	"errors"
	"math"
	"runtime/metrics"
	"testing"
	"time"

	"lbc/shared/table"
	"lbc/shared/table/internal/converted"
)

func allocatedBy(work func()) int {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	work()
	metrics.Read(sample)
	return int(sample[0].Value.Uint64() - before)
}

// fuzz gives a reader any bytes, without the net that open has. It fails on a panic, on more time or
// memory than so small a file can need, and on output that package table calls damaged.
func fuzz(f *testing.F, reader func([]byte, *output), seeds ...[]byte) {
	const largest, longest, timesRoom = 64 << 10, 5 * time.Second, 8
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > largest {
			return
		}
		var err error
		out, start := newOutput(len(data)), time.Now()
		allocated := allocatedBy(func() {
			err = attempt(func() {
				reader(data[:len(data):len(data)], out)
				out.decode("")
			})
		})
		if took := time.Since(start); allocated > timesRoom*out.Room || took > longest {
			t.Fatalf("%d bytes took %v and %d MiB", len(data), took, allocated>>20)
		}
		if err != nil || out.Room-out.left > largest {
			return
		}
		got, err := table.Read(must(out.Encode()), table.Options{HiddenRows: table.KeepHidden})
		if errors.Is(err, converted.ErrDamaged) || err == nil && (got.Rows == 0 || len(got.Columns) == 0) {
			t.Fatal("the reader wrote no sound table:", err)
		}
	})
}

func seedFiles(f *testing.F, names ...string) (files [][]byte) {
	for _, name := range names {
		files = append(files, load(f, "testdata", name))
	}
	return files
}

var fewRows = numbers{{1.5, 0}, {math.NaN(), math.NaN()}, {-7, 0}, {0, 1e6}, {math.NaN(), math.NaN()}}

func FuzzSPSS(f *testing.F) {
	fuzz(f, readSPSS, append(seedFiles(f, "rows.sav", "blocks.zsav", "small.sav"), writeSPSS(fewRows))...)
}

func FuzzStata(f *testing.F) {
	fuzz(f, readStata, append(seedFiles(f, "pandas114.dta", "pandas117.dta", "stata7.dta", "small.dta"), writeStata(fewRows))...)
}

func FuzzSAS(f *testing.F) {
	fuzz(f, readSAS, load(f, "testdata/wide.sas7bdat"), writeSAS(fewRows, sasForm{deleted: []int{2}}),
		writeSAS(fewRows, sasForm{compressed: true, deleted: []int{1}, moved: []int{0, 3}}))
}

func FuzzSASCompression(f *testing.F) {
	fuzz(f, func(data []byte, out *output) {
		expand := []func([]byte, *cursor, int) []byte{expandRuns, expandPatterns}[len(data)%2]
		out.Text = expand(nil, &cursor{rest: data}, 1000)
	}, []byte("\x82a,b\xc1\n"), []byte("\x1e\x00abc\x40\x00\x01x\x10\x00y\x20\x00\x00"))
}

func FuzzSASCatalog(f *testing.F) {
	fuzz(f, readSASCatalog, load(f, "testdata/formats.sas7bcat"), writeSASCatalog("cardiothoracic-east", "heart"))
}

func FuzzSASTransport(f *testing.F) {
	fuzz(f, readSASTransport, append(seedFiles(f, "version5.xpt", "small.xpt"), writeTransport(fewRows))...)
}

func FuzzParquet(f *testing.F) {
	fuzz(f, readParquet, append(seedFiles(f, "types.parquet", "codecs.parquet"), writeParquet(fewRows))...)
}

func FuzzCompoundFile(f *testing.F) {
	fuzz(f, readXLS, writeXLS(fewRows), load(f, "testdata/password.xls"))
}

// FuzzXLS and FuzzODS start inside the container, where checksums and offsets would stop most changes.
func FuzzXLS(f *testing.F) {
	fuzz(f, readXLSStream, writeXLSStream(fewRows), workbookStream(load(f, "testdata/libreoffice.xls")), pack(
		xlsRecordOf(xlsBOF), xlsRecordOf(xlsBoundSheet, 69, "\x00\x00\x01\x00S"), xlsRecordOf(xlsFormat, "\xa4\x00\x03\x00\x00d-m"), xlsRecordOf(xlsXF, "\x00\x00\xa4\x00"),
		xlsRecordOf(xlsSST, 1, 1, "\x02\x00\x00a"), xlsRecordOf(0x3c, "\x01b\x00\x00\x00"), xlsRecordOf(xlsEOF),
		xlsRecordOf(xlsBOF), xlsRecordOf(xlsLabelSst, padded(10)), xlsRecordOf(xlsMulRk, 1, "\x00\x00", 402, "\x00\x00"), xlsRecordOf(xlsBoolErr, padded(8, 2)),
		xlsRecordOf(xlsFormula, padded(12, 3), "\xff\xff"), xlsRecordOf(xlsString, "\x01\x00\x00z"), xlsRecordOf(xlsMergeCells, []uint16{1, 1, 2, 0, 0}),
		xlsRecordOf(xlsRow, padded(12, 2), 0x20), xlsRecordOf(xlsColInfo, padded(10)), xlsRecordOf(xlsEOF)))
}

func FuzzODS(f *testing.F) {
	fuzz(f, func(data []byte, out *output) { readODSContent(bytes.NewReader(data), out) }, []byte(
		`<style name="a"><table-properties display="false"/></style><table name="S" style-name="b"><table-column number-columns-repeated="2" visibility="collapse"/>`+
			`<table-row><table-cell number-columns-repeated="9"><p>a<s c="2"/>&amp;<tab/></p><annotation><p>n</p></annotation></table-cell></table-row>`+
			`<table-row number-rows-repeated="99" visibility="filter"><table-cell value-type="float" value="5" number-rows-spanned="2"><p>5 mg</p></table-cell>`+
			`<table-cell value-type="percentage" value="0.5"/><table-cell value-type="date" date-value="2024-01-31T10:00:00"/>`+
			`<table-cell value-type="time" time-value="PT1H"/><table-cell value-type="boolean" boolean-value="true"/></table-row></table>`))
}

func FuzzArchives(f *testing.F) {
	fuzz(f, func(data []byte, out *output) {
		file, plain, err := unpack(data, "")
		if out.Text = plain; err != nil {
			refuse(err)
		} else if file != nil {
			out.File = *file
		}
	}, gzipped([]byte("a,b\n\xe9\xe9\xe9,1\n")), zipped("a.csv", "a\n1\n", "b.txt", ""), gzipped(zipped("a", "a\n1\n")), writeODS(fewRows))
}

// FuzzConverted checks the form between the modules, since a file can claim to be in it.
func FuzzConverted(f *testing.F) {
	f.Add(must(Convert(writeSPSS(fewRows), "")))
	f.Add(must(Convert(writeODS(fewRows), "")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := table.Read(data, table.Options{}); err == nil && got.Rows == 0 {
			t.Fatal("an empty table was accepted")
		}
	})
}
