package prepare

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// prescribed gives row i each drug whose number divides i.
func prescribed(main sheet, every map[string]int) sheet {
	drugs := sheet{{"patient_id", "drug", "dose"}}
	for row := range len(main) - 1 {
		for drug, step := range every {
			if row%step == 0 {
				drugs = append(drugs, []string{main.cell(row, "patient_id"), drug, "5"})
			}
		}
	}
	return drugs
}

func TestNamesFromCellsAreScreenedAsCellsAre(t *testing.T) {
	_, main, results := stored(patients(200, 1), "cholesterol")
	drugs := prescribed(main, map[string]int{
		"Warfarin": 3, "OxyCODONE": 4, "Dolutegravir": 23, "Own supply from Margaret Okonkwo": 500,
		"Mixture of Dr Okonkwo": 5, "Heparin (call 07700 900123)": 6, "Trial kit 2023-04-17": 7, "Study drug per Dr Brown": 8,
	})
	for range 12 {
		drugs = append(drugs, []string{"P0001", "Lithium", "5"})
	}
	results = append(results, []string{"P0001", "HIV test of Templewick", "yes", "2024-01-01"}, []string{"P0002", "HIV test of Templewick", "no", "2024-01-01"})
	source := main.joined(t, results, drugs)
	trained, trainingErr := source.ForTraining(atAdmission)
	adapted, err := source.ForModel(modelOf(main.train(t, atAdmission)), nil, Settings{})
	for _, text := range []string{string(sent(t, trained, trainingErr)), string(sent(t, adapted, err))} {
		wantText(t, text, "Warfarin", "OxyCODONE", "cholesterol")
		for _, secret := range []string{"dolutegravir", "okonkwo", "lithium", "templewick", "07700", "2023-04", "brown"} {
			if strings.Contains(strings.ToLower(text), secret) {
				t.Errorf("%s is sent", secret)
			}
		}
	}
	wantText(t, trained.Review.text(), "4 that fewer than 10 patients have", `"Mixture of Dr Okonkwo" is left out`)
	kept, err := source.ForTraining(atAdmission.With(Settings{Keep: []string{"Mixture of Dr Okonkwo"}}))
	wantText(t, string(sent(t, kept, err)), "Okonkwo")
}

func TestAPatientsOwnListsGiveTheCohortsRow(t *testing.T) {
	_, main, results := stored(patients(200, 1).renamed("cholesterol", "Digoxin"), "Digoxin")
	drugs := prescribed(main, map[string]int{"Warfarin": 3, "Digoxin": 4})
	trained, err := main.joined(t, results, drugs).ForTraining(atAdmission)
	if err != nil {
		t.Fatal(err)
	}
	model := modelOf(trained)
	drugs = drugs.with("drug", func(row int) string {
		return strings.Replace(drugs.cell(row, "drug"), "Warfarin", []string{"Warfarin", "Coumadin"}[row%2], 1)
	})
	cohort, err := main.joined(t, drugs, results).ForModel(model, nil, Settings{Rename: map[string]string{"Coumadin": "Warfarin"}})
	if err != nil {
		t.Fatal(err)
	}
	profile := siteOf(model, cohort)
	profile.Decisions = cohort.Decisions
	for row := range 13 {
		own := func(s sheet) sheet {
			return s.where(func(other int) bool { return s.cell(other, "patient_id") == main.cell(row, "patient_id") })
		}
		alone, err := own(main).joined(t, own(drugs), own(results)).ForModel(model, profile, Settings{})
		if err != nil {
			t.Fatal(err)
		}
		if want := cohort.Table.Rows[slices.Index(cohort.Order, row)]; !slices.Equal(alone.Table.Rows[0], want) ||
			(alone.word(0, "Warfarin") == "yes") != (row%3 == 0) || (alone.word(0, "Digoxin, drug") == "yes") != (row%4 == 0) {
			t.Errorf("row %d alone gives %v and in its cohort %v", row, alone.Table.Rows[0], want)
		}
	}
	if forgot, err := main.joined(t, results).ForModel(model, profile, Settings{}); err != nil || forgot.word(0, "Warfarin") == "no" {
		t.Errorf("without the list, a drug is not unknown: %v", err)
	}
}

// withTail adds 300 rows of the first patient, each under a name of its own.
func withTail(long sheet) sheet {
	long = slices.Clone(long)
	for i := range 300 {
		row := slices.Clone(long[1])
		row[1] = fmt.Sprintf("compound %d", i)
		long = append(long, row)
	}
	return long
}

func TestATailOfRareNamesChangesNothingThatIsSent(t *testing.T) {
	cohort := patients(200, 1).with("BP", func(row int) string { return fmt.Sprintf("%d/%d", 100+row%70, 60+row%30) })
	_, main, results := stored(cohort, "cholesterol", "BP")
	drugs := prescribed(main, map[string]int{"Warfarin": 3, "Digoxin": 4})
	trained, err := main.joined(t, results, drugs).ForTraining(atAdmission)
	want := sent(t, trained, err)
	few, most := drugs.where(func(row int) bool { return row < 5 }), drugs.where(func(row int) bool { return row >= 5 })
	for _, files := range [][]sheet{{withTail(results), withTail(few), most}, {results, most, withTail(few)}} {
		if got, err := main.joined(t, files...).ForTraining(atAdmission); !bytes.Equal(sent(t, got, err), want) {
			t.Error("a drug that is rare in one file is not pooled with the other's")
		}
	}

	first, own := main.where(func(row int) bool { return row == 0 }), results.where(func(row int) bool { return row < 2 })
	for name, settings := range map[string]Settings{
		"cholesterol":         {},
		"Cholesterol (mg/dL)": {},
		"TC":                  {Rename: map[string]string{"TC": "cholesterol"}, Columns: map[string]ColumnSettings{"TC": {Factor: 1}}},
		"LAB7":                {Columns: map[string]ColumnSettings{"LAB7": {Description: "cholesterol"}}},
	} {
		spelt := own.recoded("test", "cholesterol", name, "BP", "BP")
		alone, err := first.joined(t, spelt).ForModel(modelOf(trained), nil, settings)
		if want = sent(t, alone, err); alone.at(0, "cholesterol") < 0 || alone.at(0, "BP systolic") < 0 {
			t.Fatalf("%s is not matched", name)
		}
		if got, err := first.joined(t, withTail(spelt)).ForModel(modelOf(trained), nil, settings); !bytes.Equal(sent(t, got, err), want) {
			t.Errorf("one patient's %s is lost among many names", name)
		}
	}
}

func TestOnePatientsUnitMayHaveAnotherName(t *testing.T) {
	cohort := patients(200, 1).with("sodium (mmol/L)", func(row int) string { return fmt.Sprint(128 + row%20) })
	model, one := modelOf(cohort.train(t, Settings{})), cohort.where(func(row int) bool { return row == 0 })
	alike, err := one.open(t).ForModel(model, nil, Settings{})
	want := sent(t, alike, err)
	if got, err := one.renamed("sodium (mmol/L)", "sodium (mEq/L)").open(t).ForModel(model, nil, Settings{}); !bytes.Equal(sent(t, got, err), want) {
		t.Error("sodium in mEq/L is read otherwise")
	}
}
