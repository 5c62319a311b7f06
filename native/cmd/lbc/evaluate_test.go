package main

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lbc/shared/card"
	"lbc/shared/metrics"
	"lbc/shared/report"
)

func (d desk) evaluate(arguments string) (validation report.Report) {
	d.Helper()
	output, _ := d.ok("evaluate --json " + arguments)
	if err := json.Unmarshal([]byte(output), &validation); err != nil {
		d.Fatal(err)
	}
	return validation
}

// widen writes hospital B's table with another column, made from each row's outcome and number.
func (d desk) widen(path, header string, cell func(outcome string, row int) string) {
	var text strings.Builder
	for row, record := range d.records(d.read("hospital_b.csv")) {
		added := header
		if row > 0 {
			added = cell(record[len(record)-1], row)
		}
		text.WriteString(strings.Join(append(record, added), ",") + "\n")
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		d.Fatal(err)
	}
}

func TestEvaluateScoresWhatPredictWrites(t *testing.T) {
	d := newDesk(t)
	for _, method := range []string{"auto", "paper", "lift"} {
		d.ok("train hospital_a.csv --target heart_disease --out model --method " + method + d.quick())
		auc := func(flags string) float64 {
			output, _ := d.ok("predict model hospital_b.csv" + flags)
			var events []bool
			var risks []float64
			for row, record := range d.records(d.read("hospital_b.csv"))[1:] {
				risk, _ := strconv.ParseFloat(d.records(output)[row+1][3], 64)
				events, risks = append(events, record[len(record)-1] == "yes"), append(risks, risk)
			}
			value, _ := metrics.BinaryAUC(events, risks)
			return value
		}
		got := d.evaluate("model hospital_b.csv --report report.html")
		if !got.Unseen || math.Abs(*got.AUC-auc("")) > 1e-3 || math.Abs(*got.Baseline.AUC.Value-auc(" --exclude troponin,stress_test")) > 1e-3 ||
			!strings.Contains(d.read("report.html"), got.ModelHash) {
			t.Errorf("%s: AUC %g, on known columns %g", method, *got.AUC, *got.Baseline.AUC.Value)
		}
	}
	if output, log := d.ok("evaluate model hospital_a.csv"); !strings.HasPrefix(output, "Not a validation") || !strings.Contains(log, "training file") {
		t.Errorf("the training file: %s%s", log, output)
	}
}

func TestEvaluateCrossFits(t *testing.T) {
	d := newDesk(t)
	d.ok("train hospital_a.csv --target heart_disease --out model" + d.quick())
	// Many rare codes of pure noise can be fitted to the outcomes, but predict nothing.
	d.widen("noisy.csv", "ward", func(_ string, row int) string { return "w" + string(rune('a'+row*7%19)) })
	d.ok("adapt model noisy.csv --use-outcomes --out site.json")
	d.ok("prepare noisy.csv --for model --site site.json --out unlabelled.json")
	fromProfile, fromFlag := d.evaluate("model noisy.csv --site site.json"), d.evaluate("model noisy.csv --use-outcomes")
	if !fromProfile.CrossFitted || !fromProfile.Unseen || *fromProfile.AUC != *fromFlag.AUC || fromProfile.SiteHash != fromFlag.SiteHash {
		t.Errorf("AUC %g with the profile and %g with the flag", *fromProfile.AUC, *fromFlag.AUC)
	}
	// With its outcomes unrecognised, the same profile is scored on the rows that it was fitted to.
	blind, err := card.ParseSite([]byte(d.read("site.json")))
	if err != nil {
		t.Fatal(err)
	}
	blind.Outcomes.Digest = "other rows"
	if err := writeJSON(nil, "blind.json", blind); err != nil {
		t.Fatal(err)
	}
	if apparent := d.evaluate("model noisy.csv --site blind.json"); apparent.CrossFitted || *apparent.Brier >= *fromProfile.Brier {
		t.Errorf("Brier score %g on fitted rows and %g cross-fitted", *apparent.Brier, *fromProfile.Brier)
	}
	if _, _, err := d.try("evaluate model unlabelled.json --site site.json", ""); err == nil || !strings.Contains(err.Error(), "no row has an outcome") {
		t.Errorf("without outcomes: %v", err)
	}
}

func TestEvaluateLeaksAndSubgroups(t *testing.T) {
	d := newDesk(t)
	d.ok("train hospital_a.csv --target heart_disease --out model" + d.quick())
	d.widen("leaky.csv", "stent", func(outcome string, _ int) string { return outcome })
	d.ok("adapt model leaky.csv --keep stent --out site.json")
	d.ok("adapt model leaky.csv --keep stent --off stent --out off.json")
	got := d.evaluate("model leaky.csv --site site.json")
	if !slices.Equal(got.Leaks, []string{"stent"}) || *got.AUC != *d.evaluate("model leaky.csv --site off.json").AUC {
		t.Errorf("leaks %q, AUC %g", got.Leaks, *got.AUC)
	}
	d.widen("wards.csv", "ward", func(outcome string, row int) string {
		return map[bool]string{true: "east", false: "west"}[outcome == "yes" && row%2 == 0]
	})
	groups := d.evaluate("model wards.csv --exclude ward --by Ward --id patient_id").Subgroups
	if len(groups) != 2 || groups[0].Name != "east" || groups[0].Rows[0] != 0 || groups[0].Model.AUC.Value != nil {
		t.Errorf("subgroups %+v", groups)
	}
	output, _ := d.ok("evaluate model wards.csv --by patient_id --report report.html")
	if strings.Contains(output+d.read("report.html"), "SYNTHETIC-") {
		t.Error("subgroups named single patients")
	}
	for arguments, want := range map[string]string{"--by wing": "no such column", "--threshold 20": "0.2 for 20%", "--report wards.csv": "another file"} {
		if _, _, err := d.try("evaluate model wards.csv "+arguments, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

func TestScoresAndSubgroupsComeFromTheShapedTable(t *testing.T) {
	d := newDesk(t)
	d.ok("train hospital_a.csv --target heart_disease --judge atlas --out model")
	d.widen("wide.csv", "ward", func(_ string, row int) string { return []string{"east", "west"}[row%2] })
	records := d.records(d.read("wide.csv"))
	long, main, joined := "patient_id,sex,chest_pain,smoker,heart_disease,ward,test,value\n", "who,age,sex,chest_pain,smoker,systolic_bp,cholesterol,heart_disease\n", "who,troponin,ward\n"
	for _, r := range records[1:] {
		main += strings.Join(append(slices.Clone(r[:7]), r[9]), ",") + "\n"
		joined += strings.Join([]string{r[0], r[7], r[10]}, ",") + "\n"
		for _, test := range []int{1, 5, 6, 7} {
			long += strings.Join([]string{r[0], r[2], r[3], r[4], r[9], r[10], records[0][test], r[test]}, ",") + "\n"
		}
	}
	d.write("long.csv", long)
	d.write("main.csv", main)
	d.write("joined.csv", joined)
	const flags = " --compare troponin --by ward"
	want := d.evaluate("model wide.csv --exclude stress_test" + flags)
	for _, table := range []string{"long.csv --layout long", "main.csv --id who --join joined.csv"} {
		got := d.evaluate("model " + table + flags)
		if *got.Compared.Score.AUC.Value != *want.Compared.Score.AUC.Value || *got.Subgroups[0].Model.AUC.Value != *want.Subgroups[0].Model.AUC.Value {
			t.Errorf("%s gave other figures than the wide table", table)
		}
	}
}
