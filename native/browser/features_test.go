//go:build integration

package browser

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"lbc/shared/example"
)

// featureColumns is the width of the training tables. A site's have five more.
const featureColumns = 20

// BenchmarkFeatures times what BenchmarkJourney does not reach, on synthetic patients.
func BenchmarkFeatures(b *testing.B) {
	features := map[string]func(*testing.B, int) map[string]float64{
		"codes": timeCodes, "formats": timeFormats, "follow-up": timeFollowUp, "study": timeStudy, "device": timeDevice,
	}
	for _, rows := range []int{400, 100_000} {
		for _, name := range slices.Sorted(maps.Keys(features)) {
			b.Run(fmt.Sprintf("%d/%s", rows, name), func(b *testing.B) {
				reportMedians(b, func() map[string]float64 { return features[name](b, rows) })
			})
		}
	}
}

// BenchmarkJoin joins so many results, 50 to a patient.
func BenchmarkJoin(b *testing.B) {
	for _, count := range []int{20_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			patients, results := admissions(count/50, 50)
			reportMedians(b, func() map[string]float64 {
				w := startWatch(b, serveStaticCopy(b))
				w.load(patients, `{"target": "died", "recipe": {"at": "admitted"}}`)
				w.timeUpload("join", "Join a table", write(b, "labs.csv", results), shows("and 9 columns"))
				w.time("pick", `enter(await user.focus("Result to use"), "highest", "change")`, shows("highest value"))
				w.prepare()
				return w.stop()
			})
		})
	}
}

// load opens a table to train on, with the choices in a settings file.
func (w *watch) load(table []byte, choices string) {
	w.upload("Choose a file", write(w.t, "choices.json", []byte(choices)))
	w.sees("main[aria-busy=false]", "Rows are never stored")
	w.timeUpload("open", "Choose a file", write(w.t, "patients.csv", table), mayContinue)
}

func hasRead(text string) string {
	return fmt.Sprintf(`shows("main[aria-busy=false]", %q)`, text)
}

func (w *watch) prepare() {
	w.time("columns", `click("3Columns")`, `at("build-columns")`)
	w.confirm("prepare", "build-check")
}

func timeCodes(b *testing.B, rows int) map[string]float64 {
	patients, _ := admissions(rows, 0)
	random, codes := rand.New(rand.NewPCG(1, 1)), strings.Fields("I21.4 I50.9 E11.9 N18.3 J44.1 C34.1 K70.3 I10 Z79.4 R07.9 M54.5 F03")
	diagnoses := []byte("patient_id,icd_code,date\n")
	for i := range 5 * rows {
		diagnoses = fmt.Appendf(diagnoses, "P%06d,%s,2024-02-%02d\n", i/5, codes[random.IntN(len(codes))], 1+random.IntN(28))
	}
	w := startWatch(b, serveStaticCopy(b))
	w.load(patients, `{"target": "died", "recipe": {"at": "admitted"}}`)
	w.timeUpload("join", "Join a table", write(b, "diagnoses.csv", diagnoses), hasRead("diagnoses.csv"))
	w.prepare()
	return w.stop()
}

// timeFormats has the first file wait for the second module too.
func timeFormats(b *testing.B, rows int) map[string]float64 {
	table := example.Large(rows, featureColumns)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(packer.Write(table))(b)
	check(b, packer.Close())
	w := startWatch(b, serveStaticCopy(b))
	open := func(name string, file []byte) {
		w.timeUpload(name, "Choose a file", write(b, "a."+name, file), hasRead("a."+name))
	}
	open("gz", packed.Bytes())
	open("parquet", asParquet(b, table))
	open("csv", table)
	return w.stop()
}

func asParquet(b *testing.B, table []byte) []byte {
	records, columns := parse(b, table), parquet.Group{}
	for _, name := range records[0] {
		columns[name] = parquet.String()
	}
	var file bytes.Buffer
	writer := parquet.NewWriter(&file, parquet.NewSchema("patients", columns), parquet.Compression(&parquet.Snappy))
	for _, record := range records[1:] {
		row := map[string]any{}
		for i, cell := range record {
			row[records[0][i]] = cell
		}
		check(b, writer.Write(row))
	}
	check(b, writer.Close())
	return file.Bytes()
}

// followed adds the days for which each patient was followed.
func followed(table []byte) []byte {
	header, rest, _ := bytes.Cut(table, []byte("\n"))
	file, random := fmt.Appendf(nil, "follow_up_days,%s\n", header), rand.New(rand.NewPCG(1, 1))
	for line := range bytes.Lines(rest) {
		days := 1 + random.IntN(1100)
		if bytes.HasSuffix(line, []byte("no\n")) {
			days += 600
		}
		file = fmt.Appendf(file, "%d,%s", days, line)
	}
	return file
}

// timeFollowUp takes a time to an event through a server, with a stated effect and both reports.
func timeFollowUp(b *testing.B, rows int) map[string]float64 {
	w := startWatch(b, serve(b).link())
	w.load(followed(example.Large(rows, featureColumns)), `{"target": "disease", "time": "follow_up_days", "horizons": [365]}`)
	w.time("outcome", `click("Continue")`, `at("build-outcome")`)
	w.time("horizon", `enter(await user.focus("Horizons"), "365; 1000", "input")`, shows("within 1000 days?"))
	w.prepare()
	w.time("train", `click("Send")`, shows("Use this model"))
	w.describe()
	w.time("choose", `click("Use this model")`, `at("use-data")`)
	w.match(followed(example.Large(rows, featureColumns+5)))
	w.time("adapt", `click("Send")`, `at("use-assumptions")`)
	w.timeUpload("state", "Load an effects file", write(b, "effects.csv", []byte("column,value,per,odds_ratio\nmarker_18,,sd,1.5\n")),
		shows("Stated at this site"))
	w.predict()
	return w.stop()
}

func (w *watch) match(site []byte) {
	w.timeUpload("open-site", "Choose a file", write(w.t, "site.csv", site), mayContinue)
	w.time("open-site", `click("Continue")`, `at("use-match")`)
	w.confirm("prepare-site", "use-check")
}

func (w *watch) describe() {
	w.time("describe", `click("Read the model")`, `drawn(() => document.querySelector("dialog .report"))`)
	w.escape()
}

func (w *watch) predict() {
	w.time("predict", `click("Get predictions")`, shows("rows predicted"))
	w.time("save", `user.saved("Download CSV").then((file) => document.body.dataset.saved = file.length)`, `drawn(() => document.body.dataset.saved)`)
	w.time("explain", `click("Why?")`, `drawn(() => document.querySelector(".why"))`)
	w.escape()
	w.time("report", `click("Validate with")`, `at("use-validation")`)
}

// timeStudy times the hospital that opens a study and trains on it. Another contributes from the command line.
func timeStudy(b *testing.B, rows int) map[string]float64 {
	server := serve(b)
	w := startWatch(b, server.link())
	w.load(example.Large(rows, featureColumns), `{"target": "disease"}`)
	w.prepare()
	w.press("Or build it together")
	w.fill("Name of the study", "shared")
	w.time("open-study", `click("Open a study")`, shows("Nobody has contributed yet"))
	w.time("match", `click("Contribute")`, `at("study-data")`)
	w.time("match", `click("Continue")`, `at("study-match")`)
	w.confirm("match", "study-check")
	w.time("contribute", `click("Contribute")`, shows("The server holds your"))
	b.Setenv("LBC_TOKEN", string(bytes.TrimSpace(lbc(b, "token", "create", "hull", "--study", "shared", "--data", server.data))))
	lbc(b, "study", "contribute", "shared", write(b, "hull.csv", example.Large(rows, featureColumns+5)), "--server", server.url)
	w.time("train", `click("Train the model")`, shows("From one hospital to another"))
	w.describe()
	return w.stop()
}

// timeDevice predicts and validates from a model's file.
func timeDevice(b *testing.B, rows int) map[string]float64 {
	site := example.Large(rows, featureColumns+5)
	model, profile := trainAndAdapt(b, example.Large(rows, featureColumns), site, "--target", "disease")
	w := startWatch(b, serveStaticCopy(b))
	w.press("Use a model")
	w.timeUpload("choose", "Open a model’s file", zipped(b, model), `at("use-data")`)
	w.timeUpload("choose", "Choose a file", profile, `at("use-data")`)
	w.match(site)
	w.time("predict", `click("Predict ")`, `at("use-assumptions")`)
	w.predict()
	return w.stop()
}
