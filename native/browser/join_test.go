//go:build integration

package browser

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// admissions returns synthetic patients, and their results from before and after admission.
func admissions(patients, resultsEach int) (main, results []byte) {
	main, results = []byte("patient_id,admitted,age,died\n"), []byte("patient_id,test,value,unit,date\n")
	tests := strings.Fields("sodium potassium creatinine albumin glucose")
	for p := range patients {
		main = fmt.Appendf(main, "P%06d,2024-03-20 08:00,%d,%s\n", p, 30+p*7%55, []string{"yes", "no", "no"}[p%3])
		for i := range resultsEach {
			results = fmt.Appendf(results, "P%06d,%s,%d,mmol/L,2024-03-%02d 10:30\n", p, tests[i%len(tests)], 100+(p*31+i*i*17)%83, 1+i*3%28)
		}
	}
	return main, results
}

func fetchedFormats(page *tab) bool {
	urls, _ := page.traffic()
	return slices.ContainsFunc(urls, func(url string) bool { return strings.HasSuffix(url, "lbc-formats.wasm") })
}

func TestJoinedTablesArePreparedAsOnTheCommandLine(t *testing.T) {
	main, results := admissions(120, 10)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(packer.Write(results))(t)
	check(t, packer.Close())
	patients, labs := write(t, "patients.csv", main), write(t, "labs.csv.gz", packed.Bytes())

	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.upload("Choose a file", patients)
	page.loadChoices(`{"target": "died"}`)
	page.sees("main", "120 rows and 4 columns")
	if fetchedFormats(page) {
		t.Error("a CSV file needed the second module")
	}
	page.upload("Join a table", labs)
	page.sees("[role=alert]", "has dates, but there is no index time")
	page.press(`Use results up to "admitted"`)
	page.choose("Result to use", "The highest")
	page.sees("main", "120 rows and 9 columns", "Left out 360 rows after", "Index time: admitted", "highest value")
	page.inspect("33-joined")

	page.reload()
	page.upload("Choose a file", patients)
	page.sees("[role=alert]", "labs.csv.gz")
	page.upload("Join a table", labs)
	page.goTo("3Columns", "build-columns")
	page.confirmColumns()
	want := lbc(t, "prepare", patients, "--join", labs, "--target", "died", "--at", "admitted", "--pick", "highest", "--out", "-")
	if got := page.saves("Save the prepared table"); !bytes.Equal(got, want) || !fetchedFormats(page) {
		t.Errorf("the page prepared\n%.1000s\nand the command\n%.1000s", got, want)
	}
}

func TestThePageAsksForTheZoneOfLocalTimes(t *testing.T) {
	main, results := admissions(120, 10)
	patients, labs := write(t, "patients.csv", main), write(t, "labs.csv", bytes.ReplaceAll(results, []byte("-19 10:30"), []byte("-20 06:30:00Z")))
	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.upload("Choose a file", patients)
	page.loadChoices(`{"target": "died", "recipe": {"at": "admitted"}}`)
	page.upload("Join a table", labs)
	page.sees("[role=alert]", "have a time zone")
	page.choose("Time zone", "Africa/Addis Ababa")
	page.sees("main", `Left out 480 rows after`)
	page.inspect("34-zone")
	page.goTo("3Columns", "build-columns")
	page.confirmColumns()
	want := lbc(t, "prepare", patients, "--join", labs, "--target", "died", "--at", "admitted", "--time-zone", "Africa/Addis_Ababa", "--out", "-")
	if got := page.saves("Save the prepared table"); !bytes.Equal(got, want) {
		t.Errorf("the page prepared\n%.1000s\nand the command\n%.1000s", got, want)
	}
}

func TestThePageAsksWhichVisitsCount(t *testing.T) {
	main, _ := admissions(120, 1)
	visits := []byte("patient_id,visit,crp\n")
	for i, line := range strings.Split(strings.TrimSpace(string(main)), "\n")[1:] {
		patient, _, _ := strings.Cut(line, ",")
		visits = fmt.Appendf(visits, "%[1]s,baseline,%[2]d\n%[1]s,exit,%[3]d\n", patient, i%31, i%47)
	}
	patients, labs := write(t, "patients.csv", main), write(t, "visits.csv", visits)
	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.upload("Choose a file", patients)
	page.loadChoices(`{"target": "died"}`)
	page.upload("Join a table", labs)
	page.sees("[role=alert]", "several visits")
	page.press(`Use the results of "visit=baseline"`)
	page.sees("main", "left out 120 rows of other visits", "Visits that count: visit=baseline")
	page.goTo("3Columns", "build-columns")
	page.confirmColumns()
	want := lbc(t, "prepare", patients, "--join", labs, "--target", "died", "--visit", "visit=baseline", "--out", "-")
	if got := page.saves("Save the prepared table"); !bytes.Equal(got, want) {
		t.Errorf("the page prepared\n%.1000s\nand the command\n%.1000s", got, want)
	}
}

func TestThePageReadsEveryFormat(t *testing.T) {
	page := open(t, startBrowser(t), serveStaticCopy(t))
	sample := func(name string) []byte {
		return must(os.ReadFile(filepath.Join(root, "shared/table/formats/testdata", name)))(t)
	}
	for _, name := range strings.Fields("blocks.zsav pandas118.dta version8.xpt zstd.parquet libreoffice.xls libreoffice.ods patients.zip") {
		page.drop(map[string][]byte{name: sample(name)})
		page.sees("main", name, "12 rows and 7 columns")
	}
	page.drop(map[string][]byte{"cut.sav": sample("rows.sav")[:2000]})
	page.sees("[role=alert]", "SPSS file is damaged or cut short")
	page.drop(map[string][]byte{"wide.sas7bdat": sample("wide.sas7bdat"), "formats.sas7bcat": sample("formats.sas7bcat")})
	page.sees("main", "wide.sas7bdat", "formats.sas7bcat", "12 rows and 7 columns")
}

func TestThePageJoinsAMillionResults(t *testing.T) {
	main, results := admissions(20_000, 50)
	page := open(t, startBrowser(t), serveStaticCopy(t))
	page.upload("Choose a file", write(t, "patients.csv", main))
	page.loadChoices(`{"target": "died", "recipe": {"at": "admitted"}}`)
	page.upload("Join a table", write(t, "labs.csv", results))
	page.sees("main", "20,000 rows and 9 columns")
}
