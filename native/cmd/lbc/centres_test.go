package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// rewrite saves a changed copy of a table.
func (d desk) rewrite(from, to string, change func(header []string, records [][]string) [][]string) {
	records := d.records(d.read(from))
	var text strings.Builder
	for _, record := range slices.Concat(records[:1], change(records[0], records[1:])) {
		text.WriteString(strings.Join(record, ",") + "\n")
	}
	d.write(to, text.String())
}

func TestSeveralTablesWithChoicesOfTheirOwn(t *testing.T) {
	d := newDesk(t)
	d.rewrite("hospital_b.csv", "hull.csv", func(header []string, records [][]string) [][]string {
		age := slices.Index(header, "age")
		for _, record := range records {
			if years, err := strconv.ParseFloat(record[age], 64); err == nil {
				record[age] = strconv.FormatFloat(10*years, 'f', -1, 64)
			}
		}
		header[len(header)-1] = "ill"
		return records
	})
	const train = "train hospital_a.csv hull.csv --target heart_disease --without judge --out both --rename hull.csv:ill=heart_disease"
	d.refused(train, "--convert hull:age=")
	if _, said := d.ok(train + " --convert hull:age=0.1"); !strings.Contains(said, "Pooled") {
		t.Errorf("training said:\n%s", said)
	}
	average, _ := d.ok("predict both hospital_b.csv")
	if own, _ := d.ok("predict both hospital_b.csv --centre hull"); len(d.records(own)) != len(d.records(average)) {
		t.Error("naming the centre changed the rows")
	}
	d.refused("predict both hospital_b.csv --centre leeds", `"hospital_a", "hull"`)
	if validation := d.evaluate("both hospital_a.csv"); validation.Unseen {
		t.Error("one of the training tables passed for a validation")
	}
	d.refused("train hospital_a.csv ./hospital_a.csv --target heart_disease --out twice", "same patients")
}

func TestEachTableJoinsItsOwnPatientsResults(t *testing.T) {
	d := newDesk(t)
	pooled := "patient_id,sodium\n"
	for name, from := range map[string]string{"york": "hospital_a.csv", "hull": "hospital_b.csv"} {
		results := "patient_id,sodium\n"
		d.rewrite(from, name+".csv", func(_ []string, records [][]string) [][]string {
			for row, record := range records {
				pooled += fmt.Sprintf("%s,%d\n", record[0], 130+row%17)
				record[0] = strconv.Itoa(row + 1)
				results += fmt.Sprintf("%s,%d\n", record[0], 130+row%17)
			}
			return records
		})
		d.write(name+"_labs.csv", results)
	}
	d.write("labs.csv", pooled)
	const flags = " --target heart_disease --without judge --out model"
	d.refused("train york.csv hull.csv --join york_labs.csv"+flags, "--join york:FILE --join hull:FILE")
	d.ok("train york.csv hull.csv --join york:york_labs.csv --join hull:hull_labs.csv" + flags)
	own, _ := d.ok("describe model")
	d.ok("train hospital_a.csv hospital_b.csv --join labs.csv" + flags)
	if shared, _ := d.ok("describe model"); !strings.Contains(own, "sodium") || !strings.Contains(shared, "sodium") {
		t.Errorf("the results are not used:\n%s%s", own, shared)
	}
}

func TestFollowUpTravelsAndPoolsAlike(t *testing.T) {
	d := newDesk(t)
	const flags = " --target heart_attack --time follow_up_days --horizon 365,1825 --judge atlas"
	d.ok("train follow_up_a.csv --out first" + flags)
	d.ok("train follow_up_b.csv --from first --out travelled" + flags)
	d.ok("train follow_up_a.csv follow_up_b.csv --out pooled" + flags)
	d.refused("train follow_up_b.csv --from first --horizon 100 --out other", "stay as they are")
	d.refused("train follow_up_b.csv --from first --centre sex --out other", "one centre's")
	travelled, _ := d.ok("predict travelled follow_up_b.csv")
	pooled, _ := d.ok("predict pooled follow_up_b.csv")
	apart, theirs := 0.0, d.records(pooled)[1:]
	for row, record := range d.records(travelled)[1:] {
		for column := 1; column <= 2; column++ {
			one, _ := strconv.ParseFloat(record[column], 64)
			other, err := strconv.ParseFloat(theirs[row][column], 64)
			if apart += math.Abs(one-other) / float64(2*len(theirs)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if apart > 0.03 {
		t.Errorf("the risks differ by %.3f on average", apart)
	}
}

func TestAModelTravels(t *testing.T) {
	d := newDesk(t)
	d.rewrite("hospital_b.csv", "hull.csv", func(_ []string, records [][]string) [][]string { return records[:len(records)/2] })
	d.rewrite("hospital_b.csv", "bath.csv", func(_ []string, records [][]string) [][]string { return records[len(records)/2:] })
	d.ok("train hospital_a.csv --target heart_disease --judge atlas --out first")
	d.ok("train hull.csv --from first --out second")
	if _, said := d.ok("train bath.csv --from second --centre Bath --out third"); !strings.Contains(said, ", adding ") ||
		!strings.Contains(said, "Bath") || strings.Contains(said, "new columns") {
		t.Errorf("training said:\n%s", said)
	}
	for _, table := range []string{"hospital_a.csv", "hull.csv", "bath.csv", "hospital_b.csv"} {
		d.refused("train "+table+" --from third --out fourth", "already learnt")
	}
	if validation := d.evaluate("third hull.csv"); validation.Unseen {
		t.Error("a table that the model travelled to passed for a validation")
	}
	// Another machine has no keys, and knows a table by its digest.
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	d.refused("train hull.csv --from third --out fourth", "already learnt")
	d.refused("train hull.csv --from first --out first", "another folder")
	d.refused("train hull.csv --from first --epochs 2 --out fourth", "without a tuned language model")
}
