package main

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lbc/native/internal/nn/tinymodel"
)

// desk is a folder with the synthetic example in it, and the working directory of a test.
type desk struct {
	testing.TB
	base string
}

// cacheFolder keeps the tests' keys and compiled modules out of the user's own cache.
var cacheFolder = filepath.Join(os.TempDir(), "lbc-test-cache")

func newDesk(t testing.TB) desk {
	d := desk{t, tinymodel.Dir(t)}
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", cacheFolder)
	d.ok("example .")
	return d
}

// try runs a command line, split at spaces.
func (d desk) try(line string, stdin string) (stdout, stderr string, err error) {
	var out, messages bytes.Buffer
	command := rootCommand()
	command.SetArgs(strings.Fields(line))
	command.SetIn(strings.NewReader(stdin))
	command.SetOut(&out)
	command.SetErr(&messages)
	err = command.ExecuteContext(d.Context())
	return out.String(), messages.String(), err
}

func (d desk) ok(line string) (stdout, stderr string) {
	d.Helper()
	stdout, stderr, err := d.try(line, "")
	if err != nil {
		d.Fatalf("lbc %s: %v", line, err)
	}
	return stdout, stderr
}

func (d desk) quick() string {
	return " --max-steps 2 --rank 2 --model " + d.base
}

func (d desk) read(path string) string {
	d.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		d.Fatal(err)
	}
	return string(data)
}

func (d desk) records(text string) [][]string {
	d.Helper()
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	if err != nil {
		d.Fatal(err)
	}
	return records
}

func TestTrainThenPredictAtANewSite(t *testing.T) {
	d := newDesk(t)
	_, trainingLog := d.ok("train hospital_a.csv --target heart_disease --dictionary dictionary.csv --out model" + d.quick())
	output, log := d.ok("predict model hospital_b.csv --id patient_id --trace trace.jsonl --explain why.jsonl")
	records := d.records(output)
	if want := []string{"row", "patient_id", "prediction", "p_no", "p_yes", "warnings"}; !slices.Equal(records[0], want) || len(records) != 201 {
		t.Fatalf("header %q and %d lines", records[0], len(records))
	}
	if last := records[200]; last[0] != "200" || last[1] != "SYNTHETIC-B0200" {
		t.Errorf("last line %q", last)
	}
	if !strings.Contains(log, "lbc adapt") || !strings.Contains(trainingLog, "held-out rows") {
		t.Errorf("messages:\n%s%s", trainingLog, log)
	}
	for _, text := range []string{trainingLog, log, d.read("model/model.json"), d.read("trace.jsonl")} {
		if strings.Contains(text, "SYNTHETIC-") {
			t.Errorf("an identifier is in %.200q", text)
		}
	}
	if first, _, _ := strings.Cut(d.read("why.jsonl"), "\n"); !regexp.MustCompile(`^{"row":1,.*"troponin","word":"\w+","new":true`).MatchString(first) {
		t.Errorf("first explanation: %s", first)
	}

	d.ok("adapt model hospital_b.csv --out site.json")
	lines := strings.Split(d.read("hospital_b.csv"), "\n")
	alone, _, err := d.try("predict model - --site site.json --id patient_id", lines[0]+"\n"+lines[7]+"\n")
	if err != nil {
		t.Fatal(err)
	}
	got, _ := strconv.ParseFloat(d.records(alone)[1][4], 64)
	if want, _ := strconv.ParseFloat(records[7][4], 64); got < want-1e-5 || got > want+1e-5 || want == 0 {
		t.Errorf("a row alone has probability %g, and %g in its cohort", got, want)
	}
}

func TestPreparedFilesGiveTheSameModelAndPredictions(t *testing.T) {
	d := newDesk(t)
	d.ok("train hospital_a.csv --target heart_disease --method paper --out direct" + d.quick())
	if _, log := d.ok("prepare hospital_a.csv --target heart_disease --method paper --out a.json"); !strings.Contains(log, "SHA-256") {
		t.Errorf("messages: %s", log)
	}
	d.ok("train a.json --target heart_disease --out indirect" + d.quick())
	if d.read("direct/model.json") != d.read("indirect/model.json") {
		t.Error("the prepared file gave another model")
	}
	d.ok("prepare hospital_b.csv --for direct --out b.json --key key.csv")
	fromExport, _ := d.ok("predict direct hospital_b.csv")
	fromPrepared, _ := d.ok("predict direct b.json")
	want, got := d.records(fromExport), d.records(fromPrepared)
	for row, key := range d.records(d.read("key.csv"))[1:] {
		if preparedRow, _ := strconv.Atoi(key[0]); got[preparedRow][3] != want[row+1][3] {
			t.Fatalf("key %q joins %q to %q", key, got[preparedRow], want[row+1])
		}
	}
}

func TestPreviewShowsTheTracedPrompts(t *testing.T) {
	d := newDesk(t)
	d.ok("train hospital_a.csv --target heart_disease --method paper --level-words small,large --out model" + d.quick())
	preview, _ := d.ok("preview hospital_b.csv --for model")
	trace, _ := d.ok("predict model hospital_b.csv --out predictions.csv --trace -")
	traced := strings.Split(trace, "\n")
	for i, line := range strings.Split(strings.TrimSpace(preview), "\n") {
		if !strings.HasPrefix(traced[i], strings.TrimSuffix(line, "}")) || strings.Contains(line, "heart_disease is") {
			t.Fatalf("preview %s\ntrace %s", line, traced[i])
		}
	}
	if !strings.Contains(preview, "age is large") {
		t.Errorf("the level words are not in %.300s", preview)
	}
}

func TestSavedSettingsAddToFlags(t *testing.T) {
	d := newDesk(t)
	d.ok("preview hospital_a.csv --method paper --exclude smoker --recode sex:male=man --save-settings choices.json")
	preview, _ := d.ok("preview hospital_a.csv --settings choices.json --exclude age")
	if strings.Contains(preview, "smoker") || strings.Contains(preview, "age is") || !strings.Contains(preview, "sex is man") {
		t.Errorf("preview: %.400s", preview)
	}
}

func TestMistakesAreNamedAndDestroyNothing(t *testing.T) {
	d := newDesk(t)
	d.ok("train hospital_a.csv --target heart_disease --out model" + d.quick())
	d.ok("prepare hospital_a.csv --target heart_disease --out a.json")
	before := d.read("hospital_b.csv") + d.read("model/model.json")
	for line, want := range map[string]string{
		"train hospital_a.csv --target heart_desease --out new":               `"heart_disease"`,
		"train hospital_a.csv --target heart_disease --out ." + d.quick():     "holds other files",
		"train hospital_a.csv --target heart_disease --out new --epochs 0":    "above 0",
		"train hospital_a.csv --target heart_disease --out new --device cuda": "lbc-cuda",
		"train hospital_a.csv --target heart_disease --out new --convert age": "COLUMN=NUMBER",
		"train hospital_a.csv --target cholesterol --out new":                 "values",
		"train a.json --exclude age --out new":                                "already prepared",
		"predict model hospital_b.csv --out ./hospital_b.csv":                 "also used",
		"predict model hospital_b.csv --out model/model.json":                 "also used",
		"predict model hospital_b.csv --out absent/predictions.csv":           "make its folder",
		"predict model hospital_b.csv --site model/model.json":                "not a site profile",
		"predict model dictionary.csv":                                        "no column in common",
		"predict model a.json --site dictionary.csv":                          "not a site profile",
		"predict absent hospital_b.csv":                                       "not a whole lbc model",
		"predict model":                                                       "usage: lbc predict DIR TABLE",
		"adapt model hospital_b.csv --out site.json --flip age":               "not one of this table's new columns",
	} {
		if _, _, err := d.try(line, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("lbc %s: error %v, want %q", line, err, want)
		}
	}
	if left, _ := filepath.Glob("new*"); len(left) > 0 || before != d.read("hospital_b.csv")+d.read("model/model.json") {
		t.Errorf("a refused command changed files, or left %q", left)
	}
}

func TestFetchTriesTheJudgeAfterTheBaseHasFailed(t *testing.T) {
	d, judge := newDesk(t), tinymodel.Dir(t)
	d.ok("train hospital_a.csv --target heart_disease --out model --judge " + judge + d.quick())
	if _, _, err := d.try("fetch model --out copies", ""); err == nil || !strings.Contains(err.Error(), d.base) || !strings.Contains(err.Error(), judge) {
		t.Errorf("both folders should be named in %v", err)
	}
}

func TestControlCharactersDoNotReachTheTerminal(t *testing.T) {
	if got := printable("a\x1b[2J\rb\n"); got != "a\ufffd[2J\ufffdb\n" {
		t.Errorf("printable = %q", got)
	}
}

func TestSavedSettingsAskForTheirJoinedTables(t *testing.T) {
	d := newDesk(t)
	d.write("results.csv", "patient_id,test,value\nSYNTHETIC-A0001,sodium,140\n")
	d.ok("preview hospital_a.csv --join results.csv --save-settings choices.json")
	d.ok("preview hospital_a.csv --join results.csv --settings choices.json")
	d.refused("preview hospital_a.csv --settings choices.json", "results.csv")
}
