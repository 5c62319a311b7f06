package prepare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"lbc/shared/binned"
)

func filesOf(t *testing.T, settings Settings, sheets ...sheet) (files []File) {
	settings.Target = "disease"
	for i, s := range sheets {
		files = append(files, File{Name: []string{"york", "hull", "bath"}[i], Source: s.open(t), Settings: settings})
	}
	return files
}

func together(t *testing.T, files []File) *Result {
	t.Helper()
	result, err := ForCentres(files)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFilesBecomeCentresOfOneTable(t *testing.T) {
	country := func(name string) func(int) string { return func(int) string { return name } }
	result := together(t, filesOf(t, Settings{Exclude: []string{"weight"}},
		patients(200, 1).without("smoker").with("country", country("Spain")).with("chest_pain", country("")),
		patients(150, 2).without("weight").renamed("age", "AGE").recoded("disease", "no", "0", "yes", "1").with("country", country("France"))))
	if centres := namedValues(result.column("centre")); !slices.Equal(centres, []string{"york", "hull"}) || len(result.Table.Schema.Columns) != 6 {
		t.Fatalf("centres %v, columns %+v", centres, result.Table.Schema.Columns)
	}
	for row, want := range map[int]string{0: "york", 199: "york", 200: "hull", 349: "hull"} {
		if result.word(row, "centre") != want || (result.at(row, "smoker") == binned.Missing) != (want == "york") || result.at(row, "age") < 0 {
			t.Errorf("row %d is at %s, with smoker %s", row, result.word(row, "centre"), result.word(row, "smoker"))
		}
	}
	wantText(t, result.Review.text(), `hull: column "country" is left out`, `york: columns that it lacks are learnt from the others`)
}

func TestFilesThatDoNotFitTogetherAreStopped(t *testing.T) {
	first, second := patients(200, 1), patients(200, 2)
	healthy := second.where(func(row int) bool { return second.cell(row, "disease") == "no" })
	for name, c := range map[string]struct {
		sheets []sheet
		topic  Topic
		says   []string
	}{
		"units": {[]sheet{first, second.scaled("cholesterol", 1/38.67)}, AboutUnit, []string{"hull: ", "another unit than in york", "--convert hull:cholesterol="}},
		"codes": {[]sheet{first, second.recoded("sex", "male", "1", "female", "2")}, AboutValues, []string{"written differently", "--recode hull:sex"}},
		"no column": {
			[]sheet{first.without("sex", "weight", "smoker"), second.without("age", "cholesterol", "chest_pain")}, AboutAbsent, []string{"no column in common"},
		},
		"outcome codes":   {[]sheet{first, second.recoded("disease", "no", "1", "yes", "2")}, AboutTarget, []string{"hull: ", "coded differently", `"2"`}},
		"outcome words":   {[]sheet{first, second.recoded("disease", "no", "well", "yes", "ill")}, AboutTarget, []string{"coded differently", `"ill", "well"`}},
		"outcome's name":  {[]sheet{first, second.renamed("disease", "status")}, AboutSettings, []string{"hull: ", `"disease"`}},
		"no events":       {[]sheet{first, healthy}, AboutTarget, []string{`centre "hull"`, "has no events", "--accept disease"}},
		"no events first": {[]sheet{healthy, first}, AboutTarget, []string{`centre "york"`, "has no events"}},
		"same patients":   {[]sheet{first, slices.Concat(second, first[1:25]).without("smoker")}, AboutIdentity, []string{"hull: ", "same patients as york"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := ForCentres(filesOf(t, Settings{}, c.sheets...))
			_ = wantStop(t, err, c.topic, c.says...)
		})
	}
	files := filesOf(t, Settings{Accept: []string{"disease"}}, first, healthy.scaled("cholesterol", 1/38.67))
	files[1].Settings.Columns = map[string]ColumnSettings{"cholesterol": {Factor: 38.67}}
	wantText(t, together(t, files).Review.text(), "Its rows are used")
}

func TestIdentifiersTellTheSamePatientsOnlyWhereTheRowsAgree(t *testing.T) {
	numbered := func(s sheet) sheet {
		return s.without("cholesterol", "weight").with("patient_id", func(row int) string { return fmt.Sprint(1000 + row) })
	}
	for seed := range uint64(10) {
		together(t, filesOf(t, Settings{}, numbered(patients(300, 2*seed)), numbered(patients(300, 2*seed+1))))
	}
	_, err := ForCentres(filesOf(t, Settings{}, numbered(patients(300, 1)), numbered(slices.Concat(patients(300, 1)[:31], patients(270, 2)[1:]))))
	_ = wantStop(t, err, AboutIdentity, "same patients")
}

func TestAnIDIsOnePatientsAcrossCentresOnlyIfTheRowsAreAlike(t *testing.T) {
	for second, want := range map[uint64]float64{1: 200, 2: 400} {
		stacked := slices.Concat(patients(200, 1), patients(200, second)[1:]).
			with("patient_id", func(row int) string { return fmt.Sprint(1000 + row%200) }).
			with("hospital", func(row int) string { return []string{"york", "hull"}[row/200] })
		result, err := stacked.open(t).ForTraining(Settings{Target: "disease", ID: "patient_id", Centre: "hospital"})
		if err != nil || result.Table.Patients() != want {
			t.Errorf("got %v, want %v patients", err, want)
		}
	}
}

func TestAColumnOfCentresChoosesABaselineAndStopsNoNewCentre(t *testing.T) {
	stacked := patients(300, 1).with("country", cycling("Spain|France")).set("country", "Andorra", 0, 1, 2)
	wantText(t, stacked.train(t, Settings{}).Review.text(), "--centre country")
	training := stacked.train(t, Settings{Centre: "country"})
	if column := training.column("country"); !column.Centre || len(column.Levels) != 2 || training.at(0, "country") != binned.Missing {
		t.Fatalf("the column is %+v", column)
	}
	model := modelOf(training)
	for _, c := range []struct {
		site         sheet
		centre, want string
	}{
		{patients(60, 2).with("country", cycling("Italy")), "", "unknown"}, {patients(60, 2).with("country", cycling("SPAIN")), "", "Spain"},
		{patients(60, 2), "", "unknown"}, {patients(60, 2), "france", "France"}, {patients(60, 2), "country", "unknown"},
	} {
		result := c.site.predict(t, model, nil, Settings{Centre: c.centre})
		if result.word(5, "country") != c.want || strings.Contains(result.warningsOf(5), "country") || result.Table.Schema.Known() != len(result.Table.Schema.Columns) {
			t.Errorf("%q: at %s, with warnings %q", c.centre, result.word(5, "country"), result.warningsOf(5))
		}
	}
	_, err := patients(60, 2).open(t).ForModel(model, nil, Settings{Centre: "Spian"})
	_ = wantStop(t, err, AboutSettings, "none of the model's centres")

	mixed := stacked.with("weight", func(row int) string { return fmt.Sprint(stacked.number(row, "weight") * []float64{1, 2.2}[row%2]) })
	_, err = mixed.open(t).ForTraining(Settings{Target: "disease", Centre: "country"})
	_ = wantStop(t, err, AboutUnit, `"weight" seems to be in another unit at centre`)
}

func TestContributionsShareTheColumnsThatTheStudyLacked(t *testing.T) {
	opening := patients(200, 1).without("weight", "chest_pain")
	study := modelOf(opening.train(t, Settings{}))
	combine := func(sheets ...sheet) (*binned.Table, error) {
		var given []Contribution
		for _, file := range filesOf(t, Settings{}, sheets...) {
			result, err := file.Source.ForLearning(study, Settings{})
			if err != nil {
				return nil, err
			}
			given = append(given, Contribution{file.Name, result.Table})
		}
		return Combine(given)
	}
	small := patients(80, 3).set("disease", "", 0, 1)
	table, err := combine(opening, patients(300, 2), small.renamed("weight", "Weight"))
	if err != nil || len(table.Rows) != 578 || len(table.Schema.Predictors()) != 6 {
		t.Fatalf("%v: %+v", err, table)
	}
	weight := slices.IndexFunc(table.Schema.Columns, func(c binned.Column) bool { return c.Name == "weight" })
	mean := func(rows []int) (mean float64) {
		for _, row := range rows {
			mean += float64(table.Rows[row][weight]) / float64(len(rows))
		}
		return mean
	}
	if by := table.ByCentre(); mean(by[0]) > -0.99 || mean(by[2]) < mean(by[1])-1.5 || mean(by[2]) > mean(by[1])+1.5 {
		t.Errorf("the mean levels of weight are %g, %g and %g", mean(by[0]), mean(by[1]), mean(by[2]))
	}
	for says, last := range map[string]sheet{
		`"weight" seems to be in other units`: small.scaled("weight", 2.2), "patients in common": patients(300, 2)[:200],
		`"chest_pain" seems to be in other units or codes`: small.recoded("chest_pain", "None", "no pain", "Mild", "low", "Severe", "high"),
		"coded differently": patients(80, 3).recoded("disease", "no", "1", "yes", "2"),
		"has no events":     small.with("disease", cycling("no")),
	} {
		_, err := combine(opening, patients(300, 2), last)
		wantText(t, fmt.Sprint(err), says)
	}
}
