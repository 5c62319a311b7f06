package table

import (
	"errors"
	"fmt"
	"testing"

	"lbc/shared/table/recipe"
)

const enrolled = "pid,admitted\n1,2024-01-10\n2,2024-01-10\n"

func visiting(visits string) Plan { return Plan{Recipe: recipe.Recipe{Visit: visits}} }

// visitTables are a wide and a long table, whose later visit comes first for one patient and last for the other.
func visitTables(header, early, late string) []string {
	const rows = "1,%[2]s,%[3]s9\n1,%[1]s,%[3]s1\n2,%[1]s,%[3]s2\n2,%[2]s,%[3]s8\n"
	return []string{"pid," + header + ",crp\n" + fmt.Sprintf(rows, early, late, ""), "pid," + header + ",test,value\n" + fmt.Sprintf(rows, early, late, "crp,")}
}

func TestVisitsWithoutDatesAreChosenAndLaterOnesLeftOut(t *testing.T) {
	for _, visits := range [][3]string{
		{"visit", "baseline", "month 6"}, {"VISITNUM", "1", "10"}, {"Time point", "pre", "post"}, {"followup_months", "0", "6"},
		{"AVISIT", "Day -1", "Day 1"}, {"visit_name", `"Entry, day 0"`, "Exit"}, {"year", "2023", "2025"}, {"POD", "-1", "3"},
	} {
		for _, joined := range visitTables(visits[0], visits[1], visits[2]) {
			_, err := shape(at("admitted"), enrolled, joined)
			ask, ok := errors.AsType[*UndecidedError](err)
			if !ok || ask.Question != AskVisit || len(ask.Choices) != 3 {
				t.Fatalf("%s: got %v", joined, err)
			}
			wantEqual(t, after(mustShape(t, visiting(ask.Choices[1]), enrolled, joined), 2), "crp: [1 2]")
			wantEqual(t, after(mustShape(t, visiting(ask.Choices[2]), enrolled, joined), 2), "crp: [1 8]")
		}
	}
}

func TestANumberedVisitGivesTheLastValueUpToIt(t *testing.T) {
	const joined = "pid,week,test,value\n1,4,crp,9\n1,2,crp,3\n1,0,crp,1\n2,0,crp,2\n2,,crp,7\n2,4,crp,8\n"
	wantEqual(t, after(mustShape(t, visiting("week=2"), enrolled, joined), 2), "crp: [3 2]")
}

func TestEachTableHasItsOwnVisits(t *testing.T) {
	tables := []string{visitTables("visit", "1", "2")[0], "pid,month,hb\n1,0,13\n1,1,9\n2,0,14\n", "pid,visit,date,urea\n1,x,2024-01-09,5\n1,y,2024-02-01,6\n"}
	plan := Plan{Recipe: recipe.Recipe{Visit: "visit=1", At: "admitted"}}
	_, err := shape(plan, enrolled, tables...)
	ask, _ := errors.AsType[*UndecidedError](err)
	plan.Visit = ask.Choices[0]
	wantEqual(t, plan.Visit, "visit=1,month=0")
	wantColumns(t, mustShape(t, plan, enrolled, tables...), "crp: [1 2]\nhb: [13 14]\nurea: [5 NaN]")
}

func TestRowsOfVisitsGetTheirOwnVisitsResults(t *testing.T) {
	for _, joined := range visitTables("visit", "entry", "exit") {
		wantEqual(t, after(mustShape(t, Plan{}, "pid,visit\n1,entry\n1,exit\n2,entry\n", joined), 2), "crp: [1 9 2]")
	}
}

func TestALongTableAloneHasVisitsToo(t *testing.T) {
	plan, file := Plan{Recipe: recipe.Recipe{Layout: recipe.Long}}, visitTables("visit", "entry", "exit")[1]
	_, err := shape(plan, file)
	wantError(t, err, `several visits in "visit"`)
	plan.Visit = "visit=Entry"
	wantEqual(t, after(mustShape(t, plan, file), 1), "crp: [1 2]")
}

func TestOtherColumnsAreNoVisits(t *testing.T) {
	for joined, want := range map[string]string{
		"pid,cycle\n1,3\n2,3\n":                                             "cycle: [3 3]",
		"pid,cigarettes_per_day\n1,3\n1,5\n2,3\n":                           "cigarettes_per_day: [5 3]",
		"pid,visit_number,test,value\n1,71,crp,1\n1,72,crp,9\n2,73,crp,2\n": "crp: [9 2]",
	} {
		wantEqual(t, after(mustShape(t, Plan{}, enrolled, joined), 2), want)
	}
}

func TestAVisitThatIsNotThereIsRefused(t *testing.T) {
	for visits, want := range map[string]string{"visit=entri": `no visit "entri"`, "entry": "as in visit=baseline", "vist=entry": "several visits"} {
		_, err := shape(visiting(visits), enrolled, visitTables("visit", "entry", "exit")[0])
		wantError(t, err, want)
	}
}

func TestADateOfEnrolmentDoesNotDateVisits(t *testing.T) {
	for _, joined := range visitTables("randomised,visit", "2024-01-10,entry", "2024-01-10,exit") {
		plan := at("admitted")
		_, err := shape(plan, enrolled, joined)
		wantError(t, err, `several visits in "visit"`)
		plan.Visit = "visit=entry"
		wantEqual(t, after(mustShape(t, plan, enrolled, joined), 2), "crp: [1 2]")
	}
}

func TestOnePatientsVisitsUnderAnotherHeaderAreAskedAboutToo(t *testing.T) {
	_, err := shape(visiting("visit=entry"), "pid,age\n1,60\n", "pid,timepoint,crp\n1,T0,1\n1,T1,9\n")
	wantError(t, err, `several visits in "timepoint"`)
}
