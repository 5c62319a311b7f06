package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"lbc/bridge"
	"testing/iotest"
)

// stream returns the replies that follow the greeting.
func (d desk) stream(line, requests string) (replies []streamReply) {
	d.Helper()
	output, _, err := d.try(line, requests)
	if err != nil {
		d.Fatal(err)
	}
	for line := range strings.Lines(output) {
		var reply streamReply
		if err := json.Unmarshal([]byte(line), &reply); err != nil {
			d.Fatal(err)
		}
		replies = append(replies, reply)
	}
	return replies[1:]
}

func TestAStreamGivesPredictsNumbersInOrder(t *testing.T) {
	t.Setenv(tokenVariable, "secret")
	d := newDesk(t)
	server := d.serve()
	summary, _ := d.ok("train hospital_a.csv --target heart_disease --judge atlas --json --out data/models/heart")
	var model trained
	if err := json.Unmarshal([]byte(summary), &model); err != nil || fmt.Sprint(model.Rows, model.Target.Classes, model.FirstRows) != "400 [no yes] [2 1]" {
		t.Errorf("train printed %s", summary)
	}
	d.ok("adapt data/models/heart hospital_b.csv --out site.json")
	predicted, _ := d.ok("predict data/models/heart hospital_b.csv --site site.json --id patient_id")
	want, cohort := d.records(predicted)[1:], d.read("hospital_b.csv")
	records, patients := d.records(cohort), ""
	for _, record := range records[1:] {
		patient := map[string]string{}
		for i, header := range records[0] {
			patient[header] = record[i]
		}
		line, _ := json.Marshal(patient)
		patients += string(line) + "\n"
	}
	faults := map[string]string{
		`{"age": 6`: "complete JSON", `{"age": null}`: "no value", "age,sex": "on one line", "": "on one line", "0": "no rows",
		`{"height": 170}`: "no column in common", "{" + strings.Repeat(" ", 2*maxPatientLine): "limit",
		strings.Replace(strings.Join(strings.SplitAfter(patients, "\n")[:2], ""), "\n", "", 2): "several patients",
	}
	for _, where := range []string{"data/models/heart", "heart" + server} {
		requests, says := fmt.Sprintf("%d\n%s%s", len(cohort), cohort, patients), []string{}
		for request, text := range faults {
			requests, says = requests+request+"\n", append(says, text)
		}
		replies := d.stream("stream --site site.json --id patient_id "+where, requests)
		for row, record := range want {
			alone, inTable := replies[1+row].Answer, replies[0].Answer["p_yes"].([]any)[row].(float64)
			probability, _ := strconv.ParseFloat(record[4], 64)
			if alone["id"] != record[1] || alone["prediction"] != record[2] || alone["warnings"] != record[5] ||
				math.Abs(alone["p_yes"].(float64)-probability) > 1e-6 || math.Abs(inTable-probability) > 1e-6 {
				t.Fatalf("%s: %v alone and %g in a table, want %q", where, replies[1+row], inTable, record)
			}
		}
		for i, text := range says {
			if reply := replies[1+len(want)+i]; !strings.Contains(reply.Error, text) || reply.Answer != nil {
				t.Errorf("%s: %+v does not say %q", where, reply, text)
			}
		}
	}
	if _, _, err := d.try("stream data/models/heart", "100\nage\n"); err == nil || !strings.Contains(err.Error(), "ended within") {
		t.Errorf("a table that was cut short gave %v", err)
	}
}

func TestPatientsWhoArriveTogetherAreAnsweredAsAlone(t *testing.T) {
	d := newDesk(t)
	// Only the smokers are ticked, so a blank has a meaning.
	training := d.records(d.read("hospital_a.csv"))[:121]
	var text strings.Builder
	for _, record := range training {
		record[4] = strings.NewReplacer("yes", "x", "no", "").Replace(record[4])
		text.WriteString(strings.Join(record, ",") + "\n")
	}
	if _, _, err := d.try("train - --target heart_disease --judge atlas --out model", text.String()); err != nil {
		t.Fatal(err)
	}
	odd := []string{`null`, `""`, `"no"`, `"1.234"`, `"1,234"`, `"140,5"`, `"55%"`, `0.55`, `"<100"`, `"undetectable"`, `"ditto"`, `"-"`, `"+"`,
		`"120/80"`, `"200 mg/dL"`, `"150"`, `-99`, `5000`, `2`, `"other"`, `[1]`, `{"a": 1}`}
	random, requests := rand.New(rand.NewPCG(1, 2)), ""
	for row := range 600 {
		record, cells := training[1+row%120], []string{}
		for i, header := range training[0][:7] {
			value := strconv.Quote(record[i])
			if random.IntN(30) == 0 {
				value = odd[random.IntN(len(odd))]
			}
			cells = append(cells, strconv.Quote(header)+": "+value)
		}
		// A line that is no patient ends a batch.
		requests += "{" + strings.Join(cells, ", ") + "}\n" + strings.Repeat("\n", random.IntN(7)/6)
	}
	answers := func(stdin io.Reader) []string {
		var out strings.Builder
		command := rootCommand()
		command.SetArgs([]string{"stream", "model", "--exclude", "patient_id"})
		command.SetIn(stdin)
		command.SetOut(&out)
		command.SetErr(io.Discard)
		if err := command.ExecuteContext(t.Context()); err != nil {
			t.Fatal(err)
		}
		return strings.Split(out.String(), "\n")[1:]
	}
	together, alone := answers(strings.NewReader(requests)), answers(iotest.OneByteReader(strings.NewReader(requests)))
	for i, request := range strings.Split(requests, "\n") {
		if together[i] != alone[i] {
			t.Errorf("%s\ntogether: %s\nalone:    %s", request, together[i], alone[i])
		}
	}
}

func TestStreamedPatientsGetTheirOwnJoinedResults(t *testing.T) {
	d := newDesk(t)
	d.ok("train hospital_a.csv --target heart_disease --judge atlas --out model")
	results, bare, whole := "patient_id,test,value\n", "", ""
	for patient := range 30 {
		known := fmt.Sprintf(`{"patient_id": "P%d", "age": 60, "sex": "male", "chest_pain": true, "smoker": false`, patient)
		results += fmt.Sprintf("P%d,cholesterol,%d\n", patient, 170+4*patient)
		bare, whole = bare+known+"}\n", whole+fmt.Sprintf(`%s, "cholesterol": %d}`+"\n", known, 170+4*patient)
	}
	d.write("results.csv", results)
	want := d.stream("stream model", whole)
	for i, got := range d.stream("stream model --join results.csv", bare) {
		if got.Error != "" || got.Answer["p_yes"] != want[i].Answer["p_yes"] {
			t.Errorf("patient %d got %+v, want %+v", i, got, want[i])
		}
	}
}

func TestOnlyTheServersFailuresAreWorthRetrying(t *testing.T) {
	if !failure(fmt.Errorf("predict: %w", bridge.Unreachable.Errorf("gone"))).Retry || failure(bridge.Invalid.Errorf("bad row")).Retry {
		t.Error("an outage is not told from a refusal")
	}
}

func BenchmarkStream(b *testing.B) {
	d := newDesk(b)
	d.ok("train hospital_a.csv --target heart_disease --judge atlas --out model")
	d.ok("adapt model hospital_b.csv --out site.json")
	const patient = `{"patient_id": "B1", "age": 62, "sex": "female", "chest_pain": true, "smoker": false, "systolic_bp": 109, ` +
		`"cholesterol": 176, "troponin": 10.6, "stress_test": "normal"}` + "\n"
	b.ReportAllocs()
	b.ResetTimer()
	if output, _, err := d.try("stream model --site site.json --id patient_id", strings.Repeat(patient, b.N)); strings.Count(output, `"answer"`) != b.N {
		b.Fatal(output, err)
	}
}

func FuzzReadBatch(f *testing.F) {
	f.Add("{\"age\": 1}\n4\na\n1\n\n9999999999\n")
	f.Fuzz(func(t *testing.T, input string) {
		in := bufio.NewReader(strings.NewReader(input))
		for range len(input) + 1 {
			if _, err := readBatch(in); err != nil {
				return
			}
		}
		t.Error("more requests than bytes")
	})
}
