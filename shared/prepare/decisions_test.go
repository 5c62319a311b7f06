package prepare

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"lbc/shared/card"
)

func TestProfileHoldsAllThatASiteDecided(t *testing.T) {
	model := modelOf(patients(500, 1).recoded("sex", "male", "1", "female", "0").train(t, Settings{}))
	clean := withTroponin(patients(120, 2))
	site := clean.recoded("sex", "male", "0", "female", "1").scaled("cholesterol", 1/38.67).renamed("cholesterol", "chol").
		recoded("smoker", "yes", "yes", "no", "").recoded("chest_pain", "None", "7", "Mild", "8", "Severe", "9").renamed("disease", "ill").renamed("age", "Age (years)")
	source, err := Open(site.bytes(), []byte("name,codes\nchest_pain,7=None; 8=Mild; 9=Severe\n"), Settings{})
	if err != nil {
		t.Fatal(err)
	}
	cohort, err := source.ForModel(model, nil, Settings{
		Target: "ill", Rename: map[string]string{"chol": "cholesterol"}, Exclude: []string{"weight"},
		Columns: map[string]ColumnSettings{"chol": {Factor: 38.67}, "sex": {Values: map[string]string{"0": "1", "1": "0"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	profile := siteOf(model, cohort)
	profile.Decisions = cohort.Decisions
	saved, _ := json.Marshal(profile)
	if profile, err = card.ParseSite(saved); err != nil {
		t.Fatal(err)
	}
	if again := site.predict(t, model, profile, Settings{}); !reflect.DeepEqual(again.Table, cohort.Table) || !slices.Equal(again.Labels, cohort.Labels) {
		t.Errorf("the cohort differs the next day:\n%s", again.Review.text())
	}
	fields := Form(model, profile, Settings{})
	for row := range 10 {
		form := map[string]string{}
		for _, field := range fields {
			form[field.Name] = site.cell(row, field.Name)
			if offered := slices.ContainsFunc(field.Options, func(o Option) bool { return o.Word == cohort.word(row, field.Column) }); field.Options != nil && !offered {
				t.Errorf("%s offers %v", field.Name, field.Options)
			}
		}
		typed, err := OpenRow(form, Settings{})
		if err != nil {
			t.Fatal(err)
		}
		for _, source := range []*Source{typed, sheet{site[0], site[row+1]}.without("ill", "weight").open(t)} {
			alone, err := source.ForModel(model, profile, Settings{})
			if want := cohort.Table.Rows[slices.Index(cohort.Order, row)]; err != nil || len(fields) != 6 || !slices.Equal(alone.Table.Rows[0], want) {
				t.Fatalf("row %d alone gives %v, %v and in its cohort %v", row, alone, err, want)
			}
		}
	}
	wantText(t, site.predict(t, model, profile, Settings{}).Review.of("chol").Recoding, "multiplied by 38.67")
	if site.predict(t, model, profile, Settings{Keep: []string{"weight"}}).Review.of("weight").Role != Known {
		t.Error("the user cannot overrule the profile")
	}
}

func TestFormOffersEveryValue(t *testing.T) {
	for _, field := range Form(trainedModel(t), nil, Settings{Columns: map[string]ColumnSettings{"Sex": {Values: map[string]string{"W": "female"}}}}) {
		if want := []Option{{"W", "female"}, {"male", "male"}}; field.Column == "sex" && !slices.Equal(field.Options, want) {
			t.Errorf("got %v", field.Options)
		}
	}
}

func TestRenamedImportantColumnStops(t *testing.T) {
	model, site := trainedModel(t), patients(120, 2)
	for i, column := range model.Schema.Columns {
		if model.Importance[i] = 0.122; column.Name == "cholesterol" {
			model.Importance[i] = 0.39
		}
	}
	for _, header := range []string{"chol", "lipid_1"} {
		renamed := withTroponin(site.renamed("cholesterol", header))
		_, err := renamed.open(t).ForModel(model, nil, Settings{})
		stop := wantStop(t, err, AboutAbsent, "39%", "--rename "+header+"=cholesterol")
		if renamed.predict(t, model, nil, take(t, stop.Problems[0], "--rename")).Review.of(header).Role != Known ||
			renamed.predict(t, model, nil, take(t, stop.Problems[0], "--accept")).Review.of("cholesterol").Role != Absent {
			t.Errorf("%s: a way on is not followed", header)
		}
	}
	withTroponin(site.without("cholesterol")).predict(t, model, nil, Settings{})
}

func TestOutcomeMayBeAbsentButNotMisnamed(t *testing.T) {
	model, site := trainedModel(t), patients(120, 2).renamed("disease", "angiogram")
	if !site.predict(t, model, nil, Settings{}).Review.of("angiogram").LikeOutcome {
		t.Error("a column with the model's classes is not marked")
	}
	site.without("angiogram").predict(t, model, nil, Settings{Target: "angiogram"})
	settings := Settings{Target: "death"}
	_, err := site.open(t).ForModel(model, nil, settings)
	site.predict(t, model, nil, settings.With(*wantStop(t, err, AboutSettings, "death").Problems[0].Ways[1].Apply))
}

func TestLaterSettingsWin(t *testing.T) {
	earlier := Settings{Exclude: []string{"a", "b"}, Keep: []string{"c"}, Bins: 4, Rename: map[string]string{"chol": "cholesterol"},
		Columns: map[string]ColumnSettings{"chol": {Factor: 2, Offset: 1, Missing: []float64{0, 9}}}}
	got := earlier.With(Settings{Keep: []string{"A"}, Exclude: []string{"c"}, Columns: map[string]ColumnSettings{"Cholesterol": {Factor: 3, Real: []float64{9}}}})
	want := Settings{Exclude: []string{"b", "c"}, Keep: []string{"A"}, Bins: 4, Rename: earlier.Rename,
		Columns: map[string]ColumnSettings{"chol": {Factor: 3, Missing: []float64{0}, Real: []float64{9}}}}
	if !reflect.DeepEqual(got, want) || earlier.Columns["chol"].Factor != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAProfilesConversionHoldsOnlyForItsUnit(t *testing.T) {
	in := func(s sheet, unit string) sheet {
		return s.with("cholesterol", func(row int) string { return s.cell(row, "cholesterol") + " " + unit })
	}
	model, clean := modelOf(in(patients(300, 1), "mg/dL").train(t, Settings{})), patients(120, 2)
	cohort := in(clean.scaled("cholesterol", 1/38.67), "mmol/L").predict(t, model, nil, Settings{Columns: map[string]ColumnSettings{"cholesterol": {Factor: 38.67}}})
	profile := siteOf(model, cohort)
	profile.Decisions = cohort.Decisions
	later := in(clean, "mg/dL")[:2]
	_, err := later.open(t).ForModel(model, profile, Settings{})
	stop := wantStop(t, err, AboutUnit, "mg/dL here, but its conversion is from mmol/L")
	if got := later.predict(t, model, profile, *stop.Problems[0].Ways[0].Apply); got.at(0, "cholesterol") != cohort.at(0, "cholesterol") {
		t.Errorf("got %s", got.Review.text())
	}
}

func TestAProfilesPatientsAreNotTakenForTicksByChance(t *testing.T) {
	model, site := modelOf(patients(300, 1).train(t, Settings{})), patients(200, 2)
	cohort := site.predict(t, model, nil, Settings{})
	profile := siteOf(model, cohort)
	profile.Decisions = cohort.Decisions
	later := site.recoded("smoker", "yes", "yes", "no", "")
	row := slices.IndexFunc(later[1:], func(cells []string) bool { return cells[slices.Index(later[0], "smoker")] == "" })
	if with, without := later.predict(t, model, profile, Settings{}), later.predict(t, model, nil, Settings{}); with.at(row, "smoker") >= 0 || without.word(row, "smoker") != "no" {
		t.Errorf("an empty cell is %v with the profile and %v without", with.at(row, "smoker"), without.at(row, "smoker"))
	}
}

func TestWordsThatTrainingSwappedKeepTheirMeaningElsewhere(t *testing.T) {
	swap := Settings{Columns: map[string]ColumnSettings{"sex": {Values: map[string]string{"male": "female", "female": "male"}}}}
	site := patients(100, 2)
	if result := site.predict(t, modelOf(patients(300, 1).train(t, swap)), nil, Settings{}); result.word(0, "sex") != site.cell(0, "sex") {
		t.Errorf("%s is read as %s", site.cell(0, "sex"), result.word(0, "sex"))
	}
}
