package formats

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lbc/shared/table"
	"lbc/shared/table/internal/converted"
)

// readColumn is a column as testdata/reference.py describes it.
type readColumn struct {
	Sheet, Name, Label string
	Codes, Cells       []string
}

var earlyHour = regexp.MustCompile(`^0(\d:\d\d:\d\d)$`)

// spell gives each time one spelling.
func spell(cell string) string {
	return earlyHour.ReplaceAllString(strings.TrimSuffix(strings.TrimSpace(cell), " 00:00:00"), "$1")
}

func spellCodes(codes []converted.Code) (all []string) {
	const firstKindOfMissing = 2147483621
	for _, code := range codes {
		if value, _ := strconv.Atoi(code.Value); value < firstKindOfMissing {
			all = append(all, spell(code.Value)+"="+strings.TrimSpace(code.Label))
		}
	}
	return slices.Sorted(slices.Values(all))
}

func columnsOf(file *converted.File) (all []readColumn) {
	for _, name := range slices.Sorted(maps.Keys(file.Catalog)) {
		all = append(all, readColumn{Name: name, Codes: spellCodes(file.Catalog[name])})
	}
	for _, sheet := range file.Sheets {
		for i, variable := range sheet.Variables {
			column := readColumn{Name: variable.Name, Label: strings.TrimSpace(variable.Label), Codes: spellCodes(variable.Codes)}
			changeCells(sheet.Columns[i], func(cell []byte) []byte {
				column.Cells = append(column.Cells, spell(string(cell)))
				return nil
			})
			all = append(all, column)
		}
		reader := csv.NewReader(bytes.NewReader(sheet.Rows))
		reader.FieldsPerRecord = -1
		records, first := must(reader.ReadAll()), len(all)
		for _, record := range records {
			for i, cell := range record[1:] {
				if first+i == len(all) {
					lines := must(strconv.Atoi(records[len(records)-1][0]))
					all = append(all, readColumn{Sheet: sheet.Name, Name: strconv.Itoa(i + 1), Cells: make([]string, lines)})
				}
				all[first+i].Cells[must(strconv.Atoi(record[0]))-1] = spell(cell)
			}
		}
	}
	return all
}

func publicFolder(t *testing.T) string {
	root := os.Getenv("LBC_REFERENCE_DATA")
	if root == "" {
		t.Skip("LBC_REFERENCE_DATA is not set")
	}
	return filepath.Join(root, "exports", "statistics")
}

func TestPublicFilesReadAsPyreadstatAndXlrdReadThem(t *testing.T) {
	folder := publicFolder(t)
	var got []string
	for _, entry := range must(os.ReadDir(folder)) {
		data := load(t, folder, entry.Name())
		file, _, err := unpack(data, "")
		if err != nil {
			t.Fatal(entry.Name(), err)
		}
		columns := columnsOf(file)
		for i, c := range columns {
			digest := sha256.Sum256([]byte(strings.Join(slices.Concat([]string{c.Sheet, c.Name, c.Label}, c.Codes, c.Cells), "\x00")))
			got = append(got, fmt.Sprintf("%s %d: %d codes, %d cells, %x", entry.Name(), i+1, len(c.Codes), len(c.Cells), digest[:8]))
		}
		if file.Catalog != nil || file.Sheets[0].Variables == nil {
			continue
		}
		// A data set reaches the table whole.
		whole := read(t, data, table.Options{})
		for i, want := range columns {
			var cells []string
			for row := range whole.Rows {
				cells = append(cells, spell(whole.Columns[i].Text(row)))
			}
			if !slices.Equal(cells, want.Cells) {
				t.Errorf("%s, column %d: got %q, want %q", entry.Name(), i+1, cells, want.Cells)
			}
		}
	}
	if want := strings.Split(strings.TrimSpace(string(load(t, "testdata/public.txt"))), "\n"); !slices.Equal(got, want) {
		t.Errorf("got %d columns for %d, and these differ: %q", len(got), len(want), slices.DeleteFunc(got, func(line string) bool { return slices.Contains(want, line) }))
	}
}

func TestPublicFilesShowTheirLabels(t *testing.T) {
	folder := publicFolder(t)
	catalog := must(table.ReadDictionary(load(t, folder, "formats.sas7bcat")))
	for name, want := range map[string]string{
		"iris.sav": "150 5.1|3.5|1.4|0.2|setosa", "datasets.xls": "32 21|6|160|110|3.9|2.62|16.46|0|1|4|4", "hadley.sas7bdat": "8 1|R|Female|1|1|5|1",
		"labelled-str.sav": "2 Male", "umlauts.sav": "4 the ä umlaut",
	} {
		got := read(t, load(t, folder, name), table.Options{Dictionary: catalog})
		var first []string
		for _, c := range got.Columns {
			first = append(first, cells(c, 1)...)
		}
		if shown := fmt.Sprint(got.Rows, " ", strings.Join(first, "|")); shown != want {
			t.Errorf("%s: got %s, want %s", name, shown, want)
		}
	}
}
