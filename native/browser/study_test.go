//go:build integration

package browser

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// hospital returns synthetic patients, without the given columns.
func hospital(seed uint64, rows int, glucoseUnit string, lacking ...string) (file []byte) {
	random, header := rand.New(rand.NewPCG(seed, 0)), []string{"patient_id", "age", "glucose", "heart_rate", "smoker", "hiv", "died"}
	line := func(cells ...string) {
		var kept []string
		for i, cell := range cells {
			if !slices.Contains(lacking, header[i]) {
				kept = append(kept, cell)
			}
		}
		file = fmt.Appendln(file, strings.Join(kept, ","))
	}
	either := func(logOdds float64) string {
		return map[bool]string{true: "yes", false: "no"}[random.Float64() < 1/(1+math.Exp(-logOdds))]
	}
	line(header...)
	for row := range rows {
		age, glucose, rate := random.NormFloat64(), random.NormFloat64(), random.NormFloat64()
		measured := 110 * math.Exp(0.2*glucose) / map[string]float64{"mg/dL": 1, "mmol/L": 18.016}[glucoseUnit]
		line(fmt.Sprintf("SECRET-%d-%04d", seed, row), fmt.Sprintf("%.0f", 60+9*age), fmt.Sprintf("%.2f %s", measured, glucoseUnit),
			fmt.Sprintf("%.0f", 80+12*rate), either(-1), either(-1), either(age+glucose+rate-1))
	}
	return file
}

func TestThreeHospitalsTrainThroughAStudyAndAFourthPredicts(t *testing.T) {
	t.Parallel()
	server := serve(t)
	// Each hospital has a browser profile of its own.
	signIn := func(name string, flags ...string) *tab {
		token := lbc(t, append([]string{"token", "create", name, "--study", "sepsis", "--model", "sepsis", "--data", server.data}, flags...)...)
		page := open(t, startBrowser(t), server.url+"#token="+string(bytes.TrimSpace(token)))
		page.sees("header", "Connected")
		return page
	}
	contribute := func(page *tab, rows string) {
		page.tick("These columns, units and codes")
		page.press("Continue")
		page.reaches("study-check")
		page.sees("main", "What leaves this device", "with the outcome")
		page.press("Contribute " + rows)
		page.sees(".study", "The server holds your "+rows)
		if _, sent := page.traffic(); strings.Contains(sent, "SECRET") || strings.Contains(sent, "hiv") {
			t.Error("an identifier or a column that was left out was sent")
		}
	}
	stored := func(name string) bool {
		_, err := os.Stat(filepath.Join(server.data, "studies", "sepsis", hex.EncodeToString([]byte(name))+".jsonl"))
		return err == nil
	}

	york := signIn("york")
	york.press("Build a model")
	york.upload("Choose a file", write(t, "york.csv", hospital(1, 220, "mg/dL", "heart_rate")))
	york.loadChoices(`{"target": "died", "exclude": ["hiv"]}`)
	york.sees("main", "220 rows", "hiv")
	york.goTo("3Columns", "build-columns")
	york.confirmColumns()
	york.press("Or build it together with other hospitals")
	york.fill("Name of the study", "sepsis")
	york.press("Open a study")
	york.sees(".study", "sepsis", "Nobody has contributed yet")
	york.press("Contribute")
	york.reaches("study-data")
	york.press("Continue")
	contribute(york, "220 rows")

	hull := signIn("hull", "--predict-only")
	hull.press("Contribute")
	hull.openFile(write(t, "hull.csv", hospital(2, 200, "mmol/L", "smoker", "hiv")))
	hull.sees("[role=alert]", `"glucose" has the unit mmol/L here and mg/dL in the study`)
	hull.press("Convert it, if it is in mmol/L here and in mg/dL there")
	hull.sees("main", "New to the study (1)", "Missing from your file (1)")
	contribute(hull, "200 rows")
	if strings.Contains(hull.text(".study"), "Train the model") {
		t.Error("a token that only contributes is offered training")
	}
	hull.press("Withdraw my rows")
	hull.press("Withdraw")
	hull.until(`!document.querySelector(".study").innerText.includes("hull")`)
	if stored("hull") || !stored("york") {
		t.Error("withdrawing left the rows, or took another's")
	}
	hull.goTo("4Check and send", "study-check")
	hull.press("Contribute 200 rows")
	hull.sees(".study", "The server holds your 200 rows")

	bath := signIn("bath", "--predict-only")
	bath.press("Contribute")
	bath.upload("Choose a file", write(t, "choices.json", []byte(`{"exclude": ["hiv"]}`)))
	bath.sees("main[aria-busy=false]", "Rows are never stored")
	bath.openFile(write(t, "bath.csv", hospital(3, 180, "mg/dL")))
	contribute(bath, "180 rows")
	bath.inspect("40-study")

	york.reload()
	york.sees(".study", "hull", "bath")
	york.press("Train the model")
	york.sees("main", "“sepsis” is ready", "From one hospital to another", "Pooled", "Expected at a new centre", "Heart rate")
	york.until(`[...document.querySelectorAll(".forest")].filter((forest) => forest.shadowRoot.querySelector("circle")).length === 3`)
	york.inspect("41-centres")
	york.press("Join a study")
	york.press("Remove the rows of hull")
	york.press("Remove them")
	if york.until(`!document.querySelector(".study").innerText.includes("hull")`); stored("hull") || !stored("bath") {
		t.Error("removing left the rows, or took another's")
	}
	york.press("Close the study")
	york.press("Close it")
	if york.sees("main", "There is no study here"); stored("york") {
		t.Error("closing left rows")
	}

	fourth := write(t, "leeds.csv", hospital(4, 150, "mg/dL", "hiv"))
	bath.useModel("sepsis")
	// What a hospital left out of its contribution stays out.
	bath.openFile(write(t, "leeds.csv", hospital(4, 150, "mg/dL")))
	bath.sees("main", "Your hospital", "Known from training (4)")
	bath.confirmMatch()
	bath.press("Send 150 rows")
	got := bath.saves("Download CSV")
	if _, sent := bath.traffic(); strings.Contains(sent, "hiv") {
		t.Error("a column that was left out of the study was sent to its model")
	}
	if want := lbc(t, "predict", filepath.Join(server.data, "models", "sepsis"), fourth, "--id", "patient_id"); !bytes.Equal(got, want) {
		t.Errorf("the page predicted\n%.400s\nand the command\n%.400s", got, want)
	}
}
