package formats

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"

	"lbc/shared/table"
)

// samples hold the table of patients.csv. testdata/generate.py writes them all.
var samples = strings.Fields(`patients.csv.gz patients.zip plain.sav rows.sav blocks.zsav readstat.dta pandas114.dta pandas117.dta
	pandas118.dta pandas119.dta version5.xpt version8.xpt narrow.sas7bdat wide.sas7bdat snappy.parquet zstd.parquet
	libreoffice.xls libreoffice.ods stata7.dta`)

func load(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func read(t *testing.T, data []byte, options table.Options) *table.Table {
	t.Helper()
	read, err := table.Read(data, options)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func cells(c *table.Column, rows int) (all []string) {
	for row := range rows {
		all = append(all, c.Label(c.Text(row)))
	}
	return all
}

func TestEveryFormatReadsAsTheCSV(t *testing.T) {
	want := read(t, load(t, "testdata/patients.csv"), table.Options{})
	catalog, err := table.ReadDictionary(load(t, "testdata/formats.sas7bcat"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range samples {
		t.Run(name, func(t *testing.T) {
			got := read(t, load(t, "testdata", name), table.Options{Dictionary: catalog})
			// Early versions cannot hold the long note.
			if short := name == "pandas114.dta" || strings.HasPrefix(name, "stata") || name == "version5.xpt"; len(got.Columns) != len(want.Columns) && !short {
				t.Fatalf("got %d columns", len(got.Columns))
			}
			for i, c := range got.Columns {
				if a, b := cells(c, got.Rows), cells(want.Columns[i], want.Rows); c.Name != want.Columns[i].Name || c.Kind != want.Columns[i].Kind || !slices.Equal(a, b) {
					t.Errorf("%s, a %s:\ngot  %q\nwant %q", c.Name, c.Kind, a, b)
				}
			}
			glucose := got.Columns[2]
			if labelled := strings.Contains(".sav .zsav .dta .xpt .sas7bdat", filepath.Ext(name)); labelled && glucose.Description+"|"+glucose.Unit != "Fasting glucose|mmol/L" {
				t.Errorf("got the description %q and the unit %q", glucose.Description, glucose.Unit)
			}
		})
	}
}

func TestADecimalCommaIsNotAppliedToStoredNumbers(t *testing.T) {
	file := writeSPSS(numbers{{1.234}})
	if got := must(read(t, file, table.Options{Decimal: table.DecimalComma}).Columns[0].Numbers()).Values[0]; got != 1.234 {
		t.Errorf("got %v", got)
	}
}

func TestOldAndOpenSpreadsheetsHideMergeAndFormat(t *testing.T) {
	for _, name := range []string{"libreoffice.xls", "libreoffice.ods"} {
		data := load(t, "testdata", name)
		if _, err := table.Read(data, table.Options{Sheet: "odd"}); err == nil || !strings.Contains(err.Error(), "1 row, from line 4") {
			t.Errorf("%s: got %v", name, err)
		}
		got := read(t, data, table.Options{Sheet: "odd", HiddenRows: table.SkipHidden})
		var shown string
		for _, c := range got.Columns {
			shown += fmt.Sprint(c.Hidden, cells(c, got.Rows))
		}
		shown = strings.NewReplacer(strings.Repeat("é", 9000), "é", strings.Repeat("患", 5000), "患", "TRUE", "1").Replace(shown)
		if want := "false [east east west]true [1 2 4]false [55% 30% 20%]false [5 mg 7.5 mg 2 mg]false [10 ab 1]false [é 患 -7]"; shown != want || got.Line(2) != 6 {
			t.Errorf("%s: got %.300s", name, shown)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, data := range map[string][]byte{
		"holds 2 files":       zipped("a.csv", "a", "b.csv", "b"),
		"not a table":         zipped("_rels/.rels", "<Relationships/>"),
		"as the dictionary":   load(t, "testdata/formats.sas7bcat"),
		"archive of archives": gzipped(gzipped(gzipped([]byte("a\n1\n")))),
		"no rows":             patched(writeSPSS(fewRows), 80, 0),
	} {
		if _, err := table.Read(data, table.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestADataSetKeepsRowsThatAreAllMissing(t *testing.T) {
	const want = `x0["1.5" "" "-7" "0" ""]x1["0" "" "0" "1000000" ""]`
	files := map[string][]byte{"sav with no count": patched(writeSPSS(fewRows), 80, -1)}
	for _, format := range []string{"sav", "dta", "sas7bdat", "xpt", "parquet"} {
		files[format] = writers[format](fewRows)
	}
	for format, file := range files {
		// The page hands the file over converted.
		for _, data := range [][]byte{file, must(Convert(file, ""))} {
			if got := read(t, data, table.Options{}); dump(got) != want || got.Gaps || got.Line(4) != 5 {
				t.Errorf("%s: got %s", format, dump(got))
			}
		}
	}
}

func TestSASRowsThatWereDeletedOrMoved(t *testing.T) {
	var rows numbers
	var kept []string
	deleted := []int{0, 2, 9, 32, 33, 39}
	for i := range 40 {
		// Most of these numbers start with the signature of a list of names.
		if rows = append(rows, []float64{math.Nextafter(float64(i+1), 0), float64(i % 2)}); !slices.Contains(deleted, i) {
			kept = append(kept, fmt.Sprint(rows[i][0]))
		}
	}
	for _, form := range []sasForm{{deleted: deleted}, {compressed: true, deleted: deleted}, {compressed: true, deleted: deleted, moved: []int{3, 4, 12}}} {
		got := read(t, writeSAS(rows, form), table.Options{})
		if shown := cells(got.Columns[0], got.Rows); !slices.Equal(shown, kept) {
			t.Errorf("%+v: got %s", form, shown)
		}
	}
}

func TestSmallFilesOfEveryKindOfValue(t *testing.T) {
	for name, want := range map[string]string{
		"small.sav": `word["" "simple" "not asked"]at["08:30:00" "" "23:00:00"]`,
		"small.dta": `word["größe" "plain" "not asked"]week["1959-10-01" "2024-07-01" ""]quarter["1959-10-01" "2024-07-01" ""]small["-1" "100" "0"]`,
		"types.parquet": `list["1; 2" ""]drugs.name["a; b" ""]money["-1.25" ""]half["0.5" "2"]unsigned["18446744073709551615" "0"]` +
			`utc["1969-12-31 23:59:59Z" ""]time["08:30:00" ""]hash["fe01" "text"]flag["true" "false"]`,
		"codecs.parquet": `a["1" "5"]b["ab" "ac"]c["x" "yz"]d["0.5" ""]e["7" "8"]`,
	} {
		if got := dump(read(t, load(t, "testdata", name), table.Options{})); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestStataTimesOfDayAreNoDates(t *testing.T) {
	for format, want := range map[string]string{"%tcHH:MM:SS.sss": "08:30:00", "%tchh:MM_am": "08:30:00", "%tcDDmonCCYY_HH:MM": "1960-01-01 08:30:00"} {
		if got := stataFormat(format, stataDouble).text(8.5 * 3600e3); got != want {
			t.Errorf("%s: got %s", format, got)
		}
	}
}

func TestATransportFilePassesOverAnEmptyMember(t *testing.T) {
	file := writeTransport(fewRows)
	empty := patched(file[3*cardBytes:8*cardBytes], 4*cardBytes+48, "0000000000")
	if got := read(t, slices.Concat(file[:3*cardBytes], empty, file[3*cardBytes:]), table.Options{}); got.Rows != len(fewRows) {
		t.Errorf("got %s", dump(got))
	}
}

func TestACatalogKeepsLongCodesWhole(t *testing.T) {
	file, _, err := unpack(writeSASCatalog("cardiothoracic-east", "heart"), "")
	if err != nil || fmt.Sprint(file.Catalog) != "map[$WARD:[{cardiothoracic-east heart}]]" {
		t.Errorf("got %v, %v", file, err)
	}
}

func TestExcel95(t *testing.T) {
	start := xlsRecordOf(xlsBOF, uint16(0x500))
	stream := pack(start, xlsRecordOf(xlsCodePage, uint16(1250)), xlsRecordOf(xlsFormat, "\xa4\x00\x020%"), xlsRecordOf(xlsXF, "\x00\x00\xa4\x00"),
		xlsRecordOf(xlsBoundSheet, 45, "\x00\x00\x01S"), xlsRecordOf(xlsEOF),
		start, xlsRecordOf(xlsLabel, padded(6), "\x03\x00\xb3za"), xlsRecordOf(xlsNumber, padded(6, 1), 0.5), xlsRecordOf(xlsEOF))
	if got := dump(read(t, compoundOf("Book", stream), table.Options{})); got != `łza["50%"]` {
		t.Errorf("got %s", got)
	}
}

func TestTextThatIsNotAsItsFileDeclares(t *testing.T) {
	file := load(t, "testdata/small.dta")
	for stored, want := range map[string]string{"s\xc3\xa9v\xc3": "sév", "\xe9t\xe9s!": "étés!"} {
		got := read(t, []byte(strings.Replace(string(file), "plain", stored, 1)), table.Options{})
		if words := cells(got.Column("word"), 2); words[0] != "größe" || words[1] != want {
			t.Errorf("got %q, want %q", words, want)
		}
	}
}

func TestLegacyEncodings(t *testing.T) {
	for _, test := range []struct {
		text, name string
		to         encoding.Encoding
	}{
		{"환자는 고혈압이 있고 당뇨병은 없습니다", "", korean.EUCKR},
		{"患者有高血压的病史,没有发现其他问题", "", simplifiedchinese.GBK},
		{"高血圧の既往があります", "", japanese.ShiftJIS},
		{"у пациента повышенное давление и нет диабета", "", charmap.Windows1251},
		{"Größe 5 µm – “naïve” £", "", charmap.Windows1252},
		{"äöüß, ä, ö, ü", "", charmap.Windows1252},
		{"łagodny", "Windows-1250", charmap.Windows1250},
	} {
		data := must(test.to.NewEncoder().Bytes([]byte("age\tnote\n" + strings.Repeat("63\t"+test.text+"\n", 5))))
		got := read(t, data, table.Options{Encoding: test.name})
		if got.Columns[1].Text(0) != test.text || (len(got.Notices) == 0) != (test.name != "") {
			t.Errorf("got %q and %q, want %q", got.Columns[1].Text(0), got.Notices, test.text)
		}
	}
	if _, err := table.Read([]byte("a,b\n\xe9,1\n"), table.Options{Encoding: "klingon"}); err == nil || !strings.Contains(err.Error(), "unknown encoding") {
		t.Errorf("got %v", err)
	}
}

func TestSASPatternsExpand(t *testing.T) {
	packed := []byte{0b00011110, 0, 'a', 'b', 'c', 0x40, 0, 0x01, 'x', 0x10, 0, 'y', 0x20, 0, 0}
	if got, want := string(expandPatterns(nil, &cursor{rest: packed}, 99)), "abcabcaxxxx"+strings.Repeat("y", 19+16); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
