package prepare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// inventedName gives each number a name of its own.
func inventedName(number int) string {
	first := []string{"Maren", "Tobiah", "Ilse", "Ansgar", "Ngozi", "Pavel", "Oona", "Rafiq", "Signe", "Teodor"}
	return fmt.Sprintf("%s %c%cvander", first[number%10], 'A'+number/10%26, 'a'+number/260)
}

// visiting repeats each patient five times, with another weight each time.
func visiting(people int) sheet {
	cohort := patients(people, 1)
	visits := sheet{cohort[0]}
	for range 5 {
		visits = append(visits, cohort[1:]...)
	}
	return visits.with("weight", func(row int) string { return fmt.Sprint(60 + row*7%41) })
}

func TestAnyIdentifierThatRecursGroupsTheRows(t *testing.T) {
	const people = 80
	for header, key := range map[string]func(int) string{
		"patient_name": inventedName, "who": inventedName, "Пациент": func(n int) string { return fmt.Sprintf("Иванов%c %c.", 'к'+n%20, 'А'+n/20) },
		"contact": func(n int) string { return fmt.Sprintf("p%d@example.org", n) }, "phone": func(n int) string { return fmt.Sprintf("(212) 555-%04d", n*7) },
		"nhs_number": func(n int) string { return fmt.Sprint(4_000_000_001 + n*7919) }, "mrn": func(n int) string { return fmt.Sprint(n * 3) },
	} {
		keyed := visiting(people).with(header, func(row int) string { return key(row % people) })
		numbered := keyed.with("encounter_id", func(row int) string { return fmt.Sprint(500_000 + row*13) }).with("id", func(row int) string { return fmt.Sprint(row) })
		for _, result := range []*Result{keyed.train(t, Settings{KAnonymity: 5}), numbered.train(t, Settings{}), numbered.train(t, Settings{ID: "encounter_id"})} {
			folds := map[int]int{}
			for i, row := range result.Order {
				if fold, seen := folds[row%people]; seen && fold != result.Table.Folds[i] || result.Table.Visits == nil || result.Table.Visits[i] != 5 {
					t.Fatalf("%s: %s", header, result.Review.Identity)
				}
				folds[row%people] = result.Table.Folds[i]
			}
			wantText(t, result.Review.text(), header, "80 patients")
		}
	}
}

func TestNamesakesAreDifferentPeople(t *testing.T) {
	for _, header := range []string{"Hospital No", "record_id", "id"} {
		result := patients(400, 1).with("Patient", func(row int) string { return inventedName(row % 240) }).
			with(header, func(row int) string { return fmt.Sprintf("H%06d", row*31) }).train(t, Settings{})
		if result.Patients != nil || result.Review.PatientKey != header {
			t.Errorf("%s: %s", header, result.Review.Identity)
		}
		wantText(t, result.Review.text(), "different people")
	}
}

func TestUnclearIdentityStops(t *testing.T) {
	cohort := patients(300, 1).without("age", "sex").with("name", func(row int) string { return inventedName(row % 100) }).
		with("id", func(row int) string { return fmt.Sprint(row) })
	_, err := cohort.open(t).ForTraining(Settings{Target: "disease"})
	stop := wantStop(t, err, AboutIdentity, "--id name", "--id id")
	if cohort.train(t, take(t, stop.Problems[0], "--id name")).Patients == nil || cohort.train(t, take(t, stop.Problems[0], "--id id")).Patients != nil {
		t.Error("the user's answer is not followed")
	}
}

func TestOutcomeOrDoctorIsNoKey(t *testing.T) {
	cohort := patients(1000, 1).with("disease", func(row int) string { return fmt.Sprintf("class_%02d", row%50) }).
		with("surgeon", func(row int) string { return inventedName(row % 37) }).with("team", func(row int) string { return inventedName(row % 23) })
	if result := cohort.train(t, Settings{}); result.Patients != nil {
		t.Error(result.Review.Identity)
	}
}

func TestFollowUpIsFoundByItsValues(t *testing.T) {
	for header, unit := range map[string]float64{"edrel": 1, "v3": 30.4, "tt": 365, "last_seen": 7, "Beobachtung": 1} {
		random := rand.New(rand.NewPCG(1, 2))
		times, events := make([]float64, 500), make([]bool, 500)
		for row := range times {
			event, end := 4000*random.ExpFloat64(), 400+2600*random.Float64()
			times[row], events[row] = math.Ceil(min(event, end)), event < end
		}
		cohort := patients(500, 1).with("disease", func(row int) string { return fmt.Sprint(events[row]) }).
			with(header, func(row int) string { return fmt.Sprintf("%.4g", times[row]/unit) })
		result := cohort.train(t, Settings{})
		if review := result.Review.of(header); !review.FollowUp || review.Role != Leak || len(result.Table.Schema.Columns) != 6 {
			t.Errorf("%s is %s", header, review.Role)
		}
		site := cohort.predict(t, trainedModel(t), nil, Settings{})
		if site.column(header) != nil || cohort.train(t, Settings{Keep: []string{header}}).column(header) == nil {
			t.Errorf("%s is a new column at a site, or cannot be kept", header)
		}
		// A count that is low in the ill is no time, if its header says so.
		for _, name := range []string{"CD4 count", "cd4", "walking distance"} {
			if cohort.renamed(header, name).train(t, Settings{}).column(name) == nil {
				t.Errorf("%s is left out", name)
			}
		}
	}
}

func TestSeveralSourcesShareTheirLevels(t *testing.T) {
	whole := patients(400, 1).with("access", cycling("radial")).set("access", "femoral", 0, 1, 2, 3, 4, 5, 200, 201, 202, 203, 204, 205)
	first, second := whole[:201].without("weight"), slices.Concat(whole[:1], whole[201:]).renamed("cholesterol", "CHOLESTEROL").recoded("disease", "no", "0", "yes", "1")
	var files []*chosen
	for _, part := range []sheet{first, second} {
		file, err := part.open(t).choose(Settings{Target: "disease"}, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	drafts, err := draftTraining(files...)
	if err != nil {
		t.Fatal(err)
	}
	want := whole.train(t, Settings{})
	for i, draft := range drafts {
		got := draft.Finish()
		for _, name := range []string{"age", "cholesterol", "chest_pain", "access"} {
			if !slices.Equal(got.column(name).Cuts, want.column(name).Cuts) || got.word(3, name) != want.word(200*i+3, name) {
				t.Errorf("source %d: %s is %+v", i, name, got.column(name))
			}
		}
		if got.Table.CheckTraining() != nil || (got.word(0, "weight") == "unknown") != (i == 0) {
			t.Errorf("source %d: %v, and weight is %s", i, got.Table.CheckTraining(), got.word(0, "weight"))
		}
	}
}

func TestALongCodeThatStrangersShareDoesNotOverruleTheID(t *testing.T) {
	code := func(base int) func(int) string {
		return func(row int) string { return fmt.Sprint(base + row*7%30*1_234_567) }
	}
	result := patients(400, 1).with("person_id", func(row int) string { return fmt.Sprint(5001 + 13*row) }).
		with("condition_source_value", code(28_734_567)).with("kind", func(row int) string { return fmt.Sprint(row * 7 % 30) }).
		with("severity", func(row int) string { return fmt.Sprint(row * 7 % 30 / 3) }).train(t, Settings{ID: "person_id"})
	if result.Patients != nil {
		t.Error(result.Review.Identity)
	}
}
