package prepare

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"lbc/shared/binned"
	"lbc/shared/table/recipe"
)

// stored parts a cohort as a hospital keeps it: patients, and their results from the day before.
func stored(cohort sheet, tests ...string) (wide, main, results sheet) {
	wide = cohort.with("patient_id", func(row int) string { return fmt.Sprintf("P%04d", row) }).
		with("admitted", func(row int) string { return fmt.Sprintf("2024-03-%02d 08:00", 2+row%20) })
	main, results = wide.without(tests...), sheet{{"patient_id", "test", "value", "date"}}
	for row := range len(wide) - 1 {
		for _, test := range tests {
			results = append(results, []string{wide.cell(row, "patient_id"), test, wide.cell(row, test), fmt.Sprintf("2024-03-%02d 08:00", 1+row%20)})
		}
	}
	return wide, main, results
}

func (s sheet) joined(t tester, others ...sheet) *Source {
	t.Helper()
	var files [][]byte
	for _, other := range others {
		files = append(files, other.bytes())
	}
	source, err := Open(s.bytes(), nil, Settings{}, files...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return source
}

func sent(t tester, result *Result, err error) []byte {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
	text, err := result.Table.Encode()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return text
}

var atAdmission = Settings{Target: "disease", ID: "patient_id", Recipe: recipe.Recipe{At: "admitted"}}

func TestALongTableIsPreparedAsTheWideOneWhateverCameLater(t *testing.T) {
	wide, main, results := stored(patients(80, 1), "cholesterol", "weight", "chest_pain")
	want := sent(t, wide.train(t, atAdmission), nil)
	rapid.Check(t, func(t *rapid.T) {
		planted := slices.Clone(results)
		when := rapid.SampledFrom([]string{"2024-03-%02d 08:01", "2024-03-%02d 08:00:01", "2024-04-%02d 00:00", "%02d Mar 2025"}).Draw(t, "when")
		test := rapid.SampledFrom([]string{"cholesterol", "weight", "troponin"}).Draw(t, "test")
		place := rapid.IntRange(4, len(results)).Draw(t, "place")
		for row := range len(main) - 1 {
			value := map[string]string{"yes": "9999", "no": "1"}[main.cell(row, "disease")]
			planted = slices.Insert(planted, place, []string{main.cell(row, "patient_id"), test, value, fmt.Sprintf(when, 2+row%20)})
		}
		result, err := main.joined(t, planted).ForTraining(atAdmission)
		if got := sent(t, result, err); !bytes.Equal(got, want) {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestAModelKeepsItsRecipeAndASitesOtherTestsAreNew(t *testing.T) {
	_, main, results := stored(patients(200, 1).without("weight"), "cholesterol")
	_, err := main.joined(t, results).ForTraining(Settings{Target: "disease"})
	stop := wantStop(t, err, AboutShape, "no index time", "--at admitted", "--at none")
	trained, err := main.joined(t, results).ForTraining(Settings{Target: "disease", Recipe: recipe.Recipe{Window: 7}}.With(*stop.Problems[0].Ways[0].Apply))
	if err != nil {
		t.Fatal(err)
	}
	model := modelOf(trained)
	wide, main, results := stored(patients(200, 2), "cholesterol", "weight")
	results[1][3], wide = "2023-01-01 08:00", wide.set("cholesterol", "", 0)
	result, err := main.joined(t, results).ForModel(model, nil, Settings{})
	if !bytes.Equal(sent(t, result, err), sent(t, wide.predict(t, model, nil, Settings{}), nil)) || !result.column("weight").New {
		t.Errorf("the joined tables differ from the wide one: %s", result.Review.text())
	}
}

func TestConditionsMatchBetweenVersionsUnlessTheCodesWereHeldBack(t *testing.T) {
	coded := func(seed uint64, codes ...string) sheet {
		return patients(200, seed).with("diagnoses", func(row int) string { return codes[row%len(codes)] })
	}
	nine, ten := coded(1, "428.0; 250.00", "401.9", "486"), coded(2, "I50.9; E11.9", "I10", "J18.9")
	trained := nine.train(t, Settings{Target: "disease"})
	result := ten.predict(t, modelOf(trained), nil, Settings{HeldBack: trained.HeldBack})
	if heart := "congestive heart failure"; result.column(heart).New || result.word(0, heart) != "yes" || result.word(1, heart) != "no" {
		t.Errorf("got %s", result.Review.text())
	}
	trained = nine.train(t, Settings{Target: "disease", Exclude: []string{"diagnoses"}})
	result = ten.predict(t, modelOf(trained), nil, Settings{HeldBack: trained.HeldBack})
	if len(result.Table.Schema.Columns) != 6 {
		t.Errorf("got %s", result.Review.text())
	}
}

func TestCodesThatGiveTheOutcomeAwayBecomeNoConditions(t *testing.T) {
	cohort := patients(200, 1)
	for _, otherwise := range []string{"", "K35.8"} {
		coded := cohort.with("final_dx", func(row int) string {
			if cohort.cell(row, "disease") == "no" {
				return otherwise
			}
			return []string{"I50.9", "E11.9; N18.3", "J18.9", "R07.9", "M54.5"}[row%5]
		})
		for _, keep := range [][]string{nil, {"final_dx"}} {
			columns := coded.train(t, Settings{Target: "disease", Keep: keep}).Table.Schema.Columns
			if grouped := slices.ContainsFunc(columns, func(c binned.Column) bool { return c.Name == "congestive heart failure" }); grouped != (keep != nil) {
				t.Errorf("beside %q and keeping %q, the codes were grouped: %v", otherwise, keep, grouped)
			}
		}
	}
}

func TestCodesThatWereHeldBackStayOutBesideOthersThatWereGrouped(t *testing.T) {
	cohort := patients(200, 1).with("history_icd", func(row int) string { return []string{"I50.9; I10", "J18.9"}[row%2] }).
		with("final_dx", func(int) string { return "I50.9" })
	trained := cohort.train(t, Settings{Target: "disease", Exclude: []string{"final_dx"}})
	result := cohort.predict(t, modelOf(trained), nil, Settings{HeldBack: trained.HeldBack})
	if heart := "congestive heart failure"; result.word(0, heart) != "yes" || result.word(1, heart) != "no" {
		t.Errorf("got %s", result.Review.text())
	}
}

func TestAnAmbiguousIndexTimeOffersBothOrders(t *testing.T) {
	_, err := sheet{{"pid", "seen"}, {"1", "01/02/2024"}}.joined(t, sheet{{"pid", "test", "value", "date"}, {"1", "Na", "140", "2024-01-15"}}).
		DraftTraining(Settings{Recipe: recipe.Recipe{At: "seen"}})
	_ = wantStop(t, err, AboutDateOrder, `column "seen", line 2`, "--date-order dmy")
}

func TestAModelKeepsAnIndexTimeThatHoldsAtAnySite(t *testing.T) {
	_, main, results := stored(patients(200, 1), "age")
	for _, test := range []struct{ at, header, when, kept string }{
		{"24h", "hours_from_admission", "3", "24h"}, {"0", "day", "-1", "0"}, {"2024-04-01", "date", "2024-03-01", ""},
	} {
		timed := results.without("date").with(test.header, func(int) string { return test.when })
		trained, err := main.joined(t, timed).ForTraining(Settings{Target: "disease", Recipe: recipe.Recipe{At: test.at}})
		if err != nil || trained.Table.Schema.Recipe.At != test.kept {
			t.Errorf("%s is not kept as %q: %v", test.at, test.kept, err)
		}
	}
}
