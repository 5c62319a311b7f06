package prepare

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lbc/shared/card"
	_ "lbc/shared/table/formats"
)

func TestEveryFormatGivesThePromptsOfTheCSV(t *testing.T) {
	load := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join("../table/formats/testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	prompts := func(name string) (all []string) {
		dictionary := []byte("name,description\nage,Age (years)\ngluc,Fasting glucose (mmol/L)\npain,Chest pain\n")
		switch filepath.Ext(name) {
		case ".sas7bdat":
			dictionary = load("formats.sas7bcat")
		case ".sav", ".zsav", ".dta", ".xpt":
			dictionary = nil
		}
		source, err := Open(load(name), dictionary, Settings{})
		if err != nil {
			t.Fatal(err)
		}
		draft, err := source.DraftTraining(Settings{Method: card.Lift}) // Its prompts show exact values.
		if err != nil {
			t.Fatal(err)
		}
		table := draft.Sample(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
		layout := card.Lift.Layout(table)
		for row := range table.Rows {
			all = append(all, layout.Text(table, row))
		}
		return all
	}
	want := prompts("patients.csv")
	if !strings.Contains(want[0], "glucose") {
		t.Fatalf("the prompt is %q", want[0])
	}
	for _, name := range []string{
		"patients.csv.gz", "patients.zip", "rows.sav", "blocks.zsav", "readstat.dta", "pandas118.dta", "version8.xpt", "wide.sas7bdat",
		"snappy.parquet", "zstd.parquet", "plain.sav", "pandas117.dta", "pandas119.dta", "narrow.sas7bdat", "libreoffice.xls", "libreoffice.ods",
	} {
		if got := prompts(name); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
