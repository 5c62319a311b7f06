package table

import (
	"errors"
	"strings"
	"testing"

	"lbc/shared/table/recipe"
)

func relapse(choice recipe.Recipe) Plan { return Plan{Recipe: choice, Outcomes: []string{"relapse"}} }

func wantColumns(t *testing.T, shaped *Table, want string) {
	t.Helper()
	for line := range strings.Lines(want) {
		name, cells, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if c := shaped.Column(name); c == nil {
			t.Errorf("there is no column %q in\n%s", name, dump(shaped))
		} else {
			wantEqual(t, name+": "+values(c), name+": "+cells)
		}
	}
}

func TestAnExportGivesItsBaselineHoweverItWasSaved(t *testing.T) {
	for name, file := range map[string]string{
		"by R": `"",pid,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,pain,relapse
1,7,a_arm_1,NA,NA,3,NA
2,7,b_arm_1,NA,NA,9,1`,
		"with labels, by R twice": "\"\",X,Study.ID,Event.Name,Repeat.Instance,pain,relapse\n1,1,7,Entry,NA,3,NA\n2,2,7,Exit,NA,9,1",
		"with shortened names":    "pid,redcap_event_name,pain,relapse\n7,study_visit_at_mon_arm_1,3,\n7,study_visit_at_mon_arm_1b,9,1",
		"with signed days":        "Record ID,Event Name,pain,relapse\n7,Day -1 (Arm 1: Drug),3,\n7,Day 1 (Arm 1: Drug),9,1",
		"with commas":             "Record ID,Event Name,pain,relapse\n7,\"Entry, day 0\",3,\n7,\"Exit, day 9\",9,1",
	} {
		t.Run(name, func(t *testing.T) {
			wantColumns(t, mustShape(t, relapse(recipe.Recipe{}), file), "pain: [3]\nrelapse: [1]")
		})
	}
}

func TestAnExportWithNoSureBaselineIsRefused(t *testing.T) {
	for file, want := range map[string]string{
		"pain,relapse\n1,12_months,9,1\n1,entry,3,":                                         "that is the outcome's event",
		"age,pain,relapse\n1,1_month,,9,\n1,6_months,,9,1\n1,entry,60,3,":                   `the first field, "age"`,
		"seen,relapse\n1,1_month,2024-02-01,\n1,6_months,2024-07-01,1\n1,entry,2024-01-01,": `"seen" is earlier at "entry"`,
		"age,pain,relapse\n1,entry,60,3,\n1,6_months,,9,1\n2,entry,70,3,\n,6_months,,9,1\n": `line 5 lacks its "record_id"`,
		"age,relapse\n1,,60,\n1,6_months,,1\n":                                              "line 2 lacks",
		"age,relapse\n1,entry,60,\n1,exit,,1\n1,entry,70,\n1,exit,,0":                       "lines 2 and 4 have the same",
	} {
		_, err := shape(relapse(recipe.Recipe{}), "record_id,redcap_event_name,"+file)
		wantError(t, err, want)
	}
}

func TestStackedExportsAreToldApartByCentre(t *testing.T) {
	plan := Plan{Outcomes: []string{"relapse"}, Centre: "site"}
	const header = "record_id,redcap_event_name,site,age,relapse\n"
	for _, rows := range []string{
		"1,entry,york,60,\n1,exit,york,,1\n1,entry,hull,70,\n1,exit,hull,,0\n", "1,entry,york,60,\n1,exit,,,1\n2,entry,hull,70,\n2,exit,,,0\n",
	} {
		wantColumns(t, mustShape(t, plan, header+rows), "age: [60 70]\nrelapse: [1 0]")
	}
}

func TestAnOutcomeMayBeAtTheBaseline(t *testing.T) {
	wantColumns(t, mustShape(t, relapse(recipe.Recipe{}), "record_id,redcap_event_name,age,pain,relapse\n1,entry,60,3,1\n1,exit,,9,\n"), "pain: [3]\nrelapse: [1]")
}

func TestAJoinedExportWithNoDatesGivesItsBaseline(t *testing.T) {
	shaped := mustShape(t, relapse(recipe.Recipe{}), "record_id,age\n1,60\n", "record_id,redcap_event_name,pain,relapse\n1,entry,3,\n1,exit,9,1\n")
	wantEqual(t, after(shaped, 1), "age: [60]\npain: [3]\nrelapse: [1]")
}

func TestAModelKeepsItsBaseline(t *testing.T) {
	const header = "record_id,redcap_event_name,pain,relapse\n"
	_, kept, err := mustRead(t, header+"1,entry_arm_1,3,\n1,exit_arm_1,9,1\n2,screening_arm_2,2,\n2,entry_arm_2,8,\n", Options{}).Shape(relapse(recipe.Recipe{}))
	wantEqual(t, err, nil)
	wantEqual(t, kept, recipe.Recipe{Event: "exit", Baseline: "entry_arm_1,screening_arm_2"})
	for file, want := range map[string]string{
		"5,exit_arm_1,9,\n5,entry_arm_1,3,\n":      "pain: [3]",
		"5,entry_arm_2,8,\n5,screening_arm_2,2,\n": "pain: [2]",
		"5,entry_arm_1,3,\n6,exit_arm_1,9,\n":      "pain: [3 NaN]",
	} {
		wantColumns(t, mustShape(t, relapse(kept), header+file), want)
	}
	_, err = shape(relapse(kept), header+"5,exit_arm_1,9,\n6,exit_arm_1,8,\n")
	wantError(t, err, `no event "entry_arm_1" for the baseline`)
}

func TestRepeatsCountOnlyUpToTheBaselinesIndexTime(t *testing.T) {
	const file = `record_id,redcap_event_name,redcap_repeat_instance,seen,onset,sbp,dx,relapse
1,entry_arm_1,,2024-01-10,,,,
1,entry_arm_1,1,,2020-01-01,110,I50.9,
1,entry_arm_1,2,,2024-01-09,120,E11.9,
1,entry_arm_1,3,2024-03-01,2024-01-10,190,C78.0,
1,exit_arm_1,,2024-07-01,,,,1
2,entry_arm_1,1,,2024-03-01,180,C78.0,
2,exit_arm_1,,2024-07-01,,,,1
`
	wantColumns(t, mustShape(t, relapse(recipe.Recipe{At: "seen", Window: 30}), file),
		"sbp: [120 NaN]\ncongestive heart failure: yes|no\ndiabetes without chronic complication: yes|no\nmetastatic solid tumour: no|no")
}

func TestAFormOfFollowUpNeedsAnIndexTime(t *testing.T) {
	const file = "record_id,redcap_repeat_instance,enrolled,age,seen,pain,relapse\n1,,2024-01-01,60,,,\n1,1,,,2024-06-01,9,1\n"
	_, err := shape(relapse(recipe.Recipe{}), file)
	if undecided, ok := errors.AsType[*UndecidedError](err); !ok || undecided.Question != AskAt {
		t.Fatalf("got %v", err)
	}
	shaped := mustShape(t, relapse(recipe.Recipe{At: "enrolled"}), file)
	wantColumns(t, shaped, "age: [60]\nrelapse: [1]")
	wantEqual(t, shaped.Column("pain").Text(0), "")
}

func TestAFirstInstanceAfterTheRecordsFirstDateNeedsAnIndexTime(t *testing.T) {
	const file = "record_id,redcap_repeat_instance,dob,enrolled,age,relapse,seen,grade\n1,,1964-01-01,2024-01-01,60,1,,\n1,2,,,,,2024-09-01,5\n"
	const later = file + "1,1,,,,,2024-06-01,4\n"
	_, err := shape(relapse(recipe.Recipe{}), later)
	wantError(t, err, `"grade" repeats with "seen", which on line 4 is after`)
	wantEqual(t, mustShape(t, relapse(recipe.Recipe{At: "enrolled"}), later).Column("grade").Text(0), "")
	wantColumns(t, mustShape(t, relapse(recipe.Recipe{}), file+"1,1,,,,,2024-01-01 15:00,2\n"), "grade: [2]")
	undated := mustShape(t, relapse(recipe.Recipe{}), "record_id,redcap_repeat_instance,relapse,grade\n1,,1,\n1,1,,4\n")
	wantEqual(t, strings.Contains(undated.Notices[0], "taken to be known at the baseline"), true)
}

func TestAnEventIsOfferedOnlyForAColumnWithValues(t *testing.T) {
	const offer = "--baseline screening,baseline"
	for cell, offered := range map[string]bool{"140": true, "NA": false} {
		export := "record_id,redcap_event_name,age,sbp,died\n1,screening_arm_1,60,,\n1,baseline_arm_1,," + cell + ",\n1,end_arm_1,,,yes\n"
		notices := strings.Join(mustShape(t, Plan{Outcomes: []string{"died"}}, export).Notices, " ")
		if strings.Contains(notices, offer) != offered {
			t.Errorf("%s gives %q", cell, notices)
		}
	}
}
