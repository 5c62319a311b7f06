//go:build unix

package main

import (
	"os"
	"strings"
	"testing"

	"lbc/native/internal/scaletest"
)

// BenchmarkScale times each command on synthetic tables, with a tiny language model so that the rest
// shows.
func BenchmarkScale(b *testing.B) {
	scaletest.Run(b, benchmarkCommands)
}

func benchmarkCommands(b *testing.B, training, newSite []byte) {
	b.Setenv(tokenVariable, "secret")
	d := newDesk(b)
	for name, table := range map[string][]byte{"a.csv": training, "b.csv": newSite} {
		if err := os.WriteFile(name, table, privateFile); err != nil {
			b.Fatal(err)
		}
	}
	server, train := d.serve(), "train a.csv --target disease --out model --model "+d.base
	const predict = "predict model b.csv --site site.json --out predictions.csv"
	for _, command := range []struct{ name, line string }{
		{"preview", "preview b.csv --target disease"},
		{"prepare", "prepare b.csv --target disease --out prepared.json"},
		{"train", train},
		{"adapt", "adapt model b.csv --out site.json"},
		{"predict", predict},
		{"explain", predict + " --explain explained.jsonl"},
		{"evaluate", "evaluate model b.csv --site site.json --report report.html"},
		{"train-server", train + " --replace" + server},
		{"predict-server", predict + server},
	} {
		b.Run(command.name, func(b *testing.B) {
			scaletest.Loop(b, func() { desk{b, d.base}.ok(command.line) })
		})
	}
}

// BenchmarkFeatures times the default method's features, here and through a server in the same process.
func BenchmarkFeatures(b *testing.B) {
	scaletest.Features(b, benchmarkFeatures)
}

func benchmarkFeatures(b *testing.B, files map[string][]byte) {
	b.Setenv(tokenVariable, "secret")
	d := newDesk(b)
	for name, table := range files {
		d.write(name, string(table))
	}
	const train, site = " --target disease --judge atlas --replace --out ", " b.csv --site site.json"
	const timed = "train timed.csv --time days --horizon 365,1825" + train + "timed"
	server := d.serve()
	for _, line := range []string{"train a.csv" + train + "model", timed} {
		name := line[strings.LastIndex(line, " ")+1:]
		d.ok(line)
		if err := os.CopyFS("data/models/"+name, os.DirFS(name)); err != nil {
			b.Fatal(err)
		}
	}
	d.ok("adapt model b.csv --out site.json")
	d.ok("study open study york.csv --target disease" + server)
	hull, _ := d.ok("token create hull --data data")
	bath, _ := d.ok("token create bath --data data")
	run := func(name string, work func(d desk)) {
		b.Run(name, func(b *testing.B) { scaletest.Loop(b, func() { work(desk{b, d.base}) }) })
	}
	for _, feature := range []struct {
		name, line string
		remote     bool
	}{
		{"train", "train a.csv" + train + "other", true},
		{"train-effects", "train a.csv --effects known.csv" + train + "other", true},
		{"train-timed", timed, true},
		{"train-centres", "train york.csv hull.csv bath.csv" + train + "other", true},
		{"train-from", "train b.csv --from model --out other", false},
		{"adapt", "adapt model b.csv --out other.json", true},
		{"adapt-effects", "adapt model b.csv --effects effects.csv --out other.json", true},
		{"adapt-outcomes", "adapt model b.csv --use-outcomes --out other.json", true},
		{"adapt-timed", "adapt timed timed_b.csv --use-outcomes --out other.json", true},
		{"predict", "predict model" + site, true},
		{"predict-timed", "predict timed timed_b.csv", true},
		{"evaluate", "evaluate model" + site + " --report report.html", true},
		{"evaluate-by-compare", "evaluate model" + site + " --by age --compare marker_0", false},
		{"evaluate-outcomes", "evaluate model b.csv --use-outcomes", true},
		{"evaluate-timed", "evaluate timed timed_b.csv --report report.html", false},
		{"describe", "describe model --site site.json --report report.html", false},
		{"export", "export model --site site.json --like b.csv --sql patients", false},
	} {
		run(feature.name+"/command", func(d desk) { d.ok(feature.line) })
		if feature.remote {
			run(feature.name+"/server", func(d desk) { d.ok(feature.line + server) })
		}
	}
	run("study/server", func(d desk) {
		for table, token := range map[string]string{"york.csv": "secret", "hull.csv": hull, "bath.csv": bath} {
			d.Setenv(tokenVariable, token)
			d.ok("study contribute study " + table + server)
		}
		d.ok("study train study --judge atlas --replace --out other" + server)
	})
	var patients strings.Builder
	records := d.records(string(files["b.csv"]))
	for _, record := range records[1:min(len(records), 10_001)] {
		patient := map[string]string{}
		for i, header := range records[0] {
			patient[header] = record[i]
		}
		_ = jsonLines(&patients).Encode(patient)
	}
	for place, flag := range map[string]string{"command": "", "server": server} {
		run("stream-to-10000/"+place, func(d desk) {
			if answers, _, err := d.try("stream model --site site.json"+flag, patients.String()); err != nil || strings.Contains(answers, `"error"`) {
				d.Fatalf("%v %.1000s", err, answers)
			}
		})
	}
}
