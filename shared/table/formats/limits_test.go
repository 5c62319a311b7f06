package formats

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"lbc/shared/table"
)

func patched(file []byte, offset int, parts ...any) []byte {
	file = bytes.Clone(file)
	copy(file[offset:], pack(parts...))
	return file
}

func xlsxOf(strings, sheet string) []byte {
	return zipped("xl/workbook.xml", `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<r><Relationship Id="a" Type="worksheet" Target="a"/><Relationship Id="b" Type="sharedStrings" Target="b"/></r>`,
		"xl/a", "<worksheet>"+sheet+"</worksheet>", "xl/b", "<sst>"+strings+"</sst>")
}

func TestSmallFilesThatClaimMuchAreRefusedInLittleMemory(t *testing.T) {
	const mostBytes, billion = 48 << 20, 1 << 30
	zeros := slices.Repeat(gzipped(make([]byte, 1<<20)), 2*table.MaxBytes>>20)
	long := strings.Repeat("a", table.MaxCellBytes)
	repeated := func(rows, columns int, text string) []byte {
		return odsOf(fmt.Sprintf(`<table-row number-rows-repeated="%d"><table-cell number-columns-repeated="%d" string-value="%s"/></table-row>`, rows, columns, text))
	}
	sas, transport, columnar := writeSAS(fewRows, sasForm{compressed: true}), writeTransport(fewRows), writeParquet(fewRows)
	sasRowSize := bytes.Index(sas, pack(0xf7f7f7f7)) + 20
	bigPage := must(thrift.Marshal(&thrift.CompactProtocol{}, &format.PageHeader{UncompressedPageSize: billion}))
	var deltas bytes.Buffer
	random, noise := rand.New(rand.NewPCG(1, 2)), make([]struct {
		X int64 `parquet:"x,delta"`
	}, 256)
	for i := range noise {
		noise[i].X = random.Int64()
	}
	need(parquet.Write(&deltas, noise) == nil)
	// The 256 differences in blocks of 128 become 2^25 in blocks of 65,536.
	manyDeltas := patched(deltas.Bytes(), bytes.Index(deltas.Bytes(), []byte("\x80\x01\x04\x80\x02")), padded(1100, "\x80\x80\x04\x01\x80\x80\x80\x10"))
	for name, test := range map[string]struct {
		data []byte
		want string
	}{
		"gzip past the limit":    {zeros, "512 MiB"},
		"gzip in gzip":           {gzipped(zeros), "thousand times"},
		"gzip in zip":            {zipped("a.gz", string(zeros)), "thousand times"},
		"SPSS rows":              {patched(writeSPSS(fewRows), 80, billion), "damaged"},
		"Stata rows":             {patched(writeStata(fewRows), 6, billion), "damaged"},
		"Stata columns":          {patched(writeStata(fewRows), 4, uint16(30000)), "5000 columns"},
		"SAS rows":               {patched(sas, sasRowSize+4, billion), "damaged"},
		"SAS run lengths":        {patched(writeSAS(numbers{{1, 0}}, sasForm{compressed: true}), sasRowSize, billion), "thousand times"},
		"SAS pages":              {patched(sas, 204, billion), "damaged"},
		"transport rows":         {patched(transport, bytes.Index(transport, []byte("OBSV8"))+34, "999999999"), "damaged"},
		"Parquet page":           {patched(columnar, 4, bigPage), "thousand times"},
		"Parquet differences":    {manyDeltas, "damaged"},
		"ods cells":              {repeated(19000, 5000, "a"), "thousand times"},
		"ods text":               {repeated(4000, 1, long), "thousand times"},
		"ods columns":            {repeated(1, billion, "a"), "5000 columns"},
		"ods rows":               {repeated(2_000_000, 1, "a"), "Excel's own limit"},
		"xlsx text":              {xlsxOf("<si><t>"+long+"</t></si>", strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 4000)), "thousand times"},
		"xlsx merge":             {xlsxOf("", `<row><c t="str"><v>`+long+"</v></c></row>"+strings.Repeat(`<row><c r="B"><v>1</v></c></row>`, 4000)+`<mergeCell ref="A1:A4000"/>`), "thousand times"},
		"xlsx with one far cell": {xlsxOf("", strings.Repeat(`<row><c><v>1</v></c></row>`, 19000)+`<row><c r="GJH"><v>1</v></c></row>`), "thousand times"},
	} {
		var err error
		allocated := allocatedBy(func() { _, err = table.Read(test.data, table.Options{}) })
		if err == nil || !strings.Contains(err.Error(), test.want) || allocated > mostBytes {
			t.Errorf("%s: %d bytes took %d MiB, and gave %v", name, len(test.data), allocated>>20, err)
		}
	}
}

func TestAnArchiveIsReadWholeWhateverItClaims(t *testing.T) {
	members := slices.Concat(gzipped([]byte("a,b\n"+strings.Repeat("1,2\n", 50_000))), gzipped([]byte("3,4\n")))
	if got := read(t, members, table.Options{}); got.Rows != 50_001 {
		t.Errorf("got %d rows", got.Rows)
	}
}

func dump(t *table.Table) (text string) {
	for _, c := range t.Columns {
		text += fmt.Sprintf("%s%q", c.Name, cells(c, t.Rows))
	}
	return text
}

func TestAFileThatIsCutShortAnywhereIsRefusedOrWhole(t *testing.T) {
	const longestSignature = 23
	files := map[string][]byte{"xlsx": xlsxOf("<si><t>age</t></si>", `<row><c t="s"><v>0</v></c></row><row><c><v>63</v></c></row>`)}
	for _, name := range append(samples, "small.sav", "small.dta", "small.xpt") {
		files[name] = load(t, "testdata", name)
	}
	for name, data := range files {
		whole := dump(read(t, data, table.Options{}))
		for size := range len(data) {
			got, err := table.Read(data[:size], table.Options{})
			if err == nil && dump(got) == whole || err != nil && (size < longestSignature || strings.Contains(err.Error(), "cut short")) {
				continue
			}
			// These formats do not say how many rows, or how many lists of labels, are to come.
			if name == "version5.xpt" && size%cardBytes == 0 || (name == "pandas114.dta" || name == "stata7.dta") && err == nil && got.Rows == 12 {
				continue
			}
			t.Errorf("%s, cut to %d bytes: got %v", name, size, err)
		}
	}
}

func TestFilesWithAPasswordSaySo(t *testing.T) {
	files := map[string][]byte{"sav": []byte("\x1c\x00\x00\x00\x00\x00\x00\x00ENCRYPTEDSAV")}
	for _, name := range strings.Fields("password.xlsx password.xls password.ods password.zip password.parquet columns-password.parquet") {
		files[name] = load(t, "testdata", name)
	}
	for name, data := range files {
		if _, err := table.Read(data, table.Options{}); err == nil || !strings.Contains(err.Error(), "protected by a password") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
