package main

import (
	"strings"
	"testing"
)

func TestTwoHospitalsTrainThroughAStudy(t *testing.T) {
	t.Setenv(tokenVariable, "secret")
	d := newDesk(t)
	server := d.serve()
	d.ok("study open heart hospital_a.csv --target heart_disease" + server)
	d.ok("study contribute heart hospital_a.csv" + server)

	hull, _ := d.ok("token create hull --predict-only --study heart --model heart --data data")
	t.Setenv(tokenVariable, hull)
	d.ok("study contribute heart hospital_b.csv --out sent.json" + server)
	if listed, _ := d.ok("study list" + server); strings.Contains(listed, "hull") || !strings.Contains(d.read("sent.json"), `"new"`) {
		t.Errorf("something was sent, or no column that the study lacks would be:\n%s", listed)
	}
	d.ok("study contribute heart sent.json" + server)
	d.refused("study close heart"+server, "may only predict")
	d.refused("study remove heart owner"+server, "was opened by")
	d.refused("study contribute other hospital_b.csv"+server, "not for the study")

	t.Setenv(tokenVariable, "secret")
	d.ok("study train heart --out heart" + d.quick() + server)
	if listed, _ := d.ok("study list" + server); !strings.Contains(listed, "hull") {
		t.Errorf("listed:\n%s", listed)
	}
	d.ok("study close heart" + server)
	t.Setenv(tokenVariable, hull)
	d.ok("predict heart hospital_b.csv" + server)
	d.refused("study withdraw heart"+server, "no contribution")
}

func TestTheOpenerRemovesAContributionThatBlocksTraining(t *testing.T) {
	t.Setenv(tokenVariable, "secret")
	d := newDesk(t)
	server := d.serve()
	lead, _ := d.ok("token create lead --study heart --model heart --data data")
	hull, _ := d.ok("token create hull --study heart --model heart --data data")
	t.Setenv(tokenVariable, lead)
	d.ok("study open heart hospital_a.csv --target heart_disease" + server)
	d.ok("study contribute heart hospital_a.csv" + server)
	t.Setenv(tokenVariable, hull)
	d.ok("study contribute heart hospital_a.csv" + server)
	d.refused("study remove heart lead"+server, "was opened by")

	t.Setenv(tokenVariable, lead)
	train := "study train heart --out heart --judge atlas" + server
	d.refused(train, "patients in common")
	d.ok("study remove heart hull" + server)
	d.ok(train)
	if trail := d.read("data/audit.jsonl"); !strings.Contains(trail, `"action":"withdraw","study":"heart","token":"hull","outcome":"ok"`) {
		t.Errorf("the trail does not say whose rows went:\n%s", trail)
	}
}

func TestAStudysModelKnowsWhatACentreGaveAndHeldBack(t *testing.T) {
	t.Setenv(tokenVariable, "secret")
	d := newDesk(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	server := d.serve()
	for name, part := range map[string][2]int{"hull.csv": {0, 80}, "part.csv": {10, 70}, "bath.csv": {80, 200}} {
		d.rewrite("hospital_b.csv", name, func(_ []string, records [][]string) [][]string { return records[part[0]:part[1]] })
	}
	d.ok("study open heart hospital_a.csv --target heart_disease" + server)
	d.ok("study contribute heart bath.csv --exclude stress_test" + server)
	hull, _ := d.ok("token create hull --data data")
	t.Setenv(tokenVariable, hull)
	d.ok("study contribute heart hull.csv --exclude stress_test" + server)
	d.ok("study train heart --out heart --judge atlas" + server)
	if _, said := d.ok("predict heart hull.csv" + server); strings.Contains(said, "built a site profile") {
		t.Errorf("a column that was held back came back as a new one:\n%s", said)
	}
	if d.evaluate("heart part.csv" + server).Unseen {
		t.Error("a part of a contribution passed for a validation")
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if d.evaluate("heart hull.csv"+server).Unseen || d.evaluate("heart bath.csv"+server).Unseen {
		t.Error("a contribution passed for a validation on another machine")
	}
}
