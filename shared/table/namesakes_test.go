package table

import (
	"fmt"
	"strings"
	"testing"

	"lbc/shared/table/internal/converted"
	"lbc/shared/table/recipe"
)

const twoPatients = "pid,a\n1,x\n2,x\n"

func TestTheOrderOfJoinedFilesChangesNoName(t *testing.T) {
	files := []string{"pid,drug\n1,Digoxin\n", "pid,test,value\n2,Digoxin,1.2\n2,score,7\n", "pid,score,eyes\n1,15,4\n", "pid,score,site\n1,3,knee\n"}
	for first := range files {
		shaped := mustShape(t, Plan{}, twoPatients, append(files[first:], files[:first]...)...)
		for name, want := range map[string]string{
			"Digoxin": "[NaN 1.2]", "Digoxin, drug": "yes|no", "score": "[15 NaN]", "score (2)": "[3 NaN]", "score (3)": "[NaN 7]",
		} {
			wantEqual(t, values(shaped.Column(name)), want)
		}
	}
}

func TestAModelsDrugKeepsItsNameBesideATestOfItsLevel(t *testing.T) {
	shaped := mustShape(t, Plan{Known: map[string]bool{"digoxin": true}}, twoPatients, "pid,test,value\n2,Digoxin,1.2\n", "pid,drug\n1,Digoxin\n")
	wantEqual(t, after(shaped, 2), "Digoxin (2): [NaN 1.2]\nDigoxin: yes|no")
}

func TestAnExpectedListIsToldFromAWideTableThatTheModelKnows(t *testing.T) {
	plan := Plan{Known: map[string]bool{"asa": false, "biopsy": true}, Items: map[string]string{"biopsy": "procedure"}}
	shaped := mustShape(t, plan, twoPatients, "pid,procedure,asa\n1,hip,3\n", "pid,procedure,room\n2,biopsy,4\n")
	wantEqual(t, after(shaped, 2), "procedure: hip|\nasa: [3 NaN]\nbiopsy: no|yes")
}

func TestResultsOfOneTimeArePooledInAnyOrder(t *testing.T) {
	const laboratory, gas = "pid,test,value\n1,Lactate,1.5\n2,Lactate,4\n", "pid,test,value\n1,Lactate,2.5\n2,Lactate,3\n"
	for _, pick := range []string{recipe.Last, recipe.First, recipe.Highest} {
		plan := Plan{Recipe: recipe.Recipe{Pick: pick}}
		wantEqual(t, after(mustShape(t, plan, twoPatients, laboratory, gas), 2), after(mustShape(t, plan, twoPatients, gas, laboratory), 2))
	}
}

func TestAFindingIsAboveANegativeResult(t *testing.T) {
	const cultures = "pid,test,value\n1,culture,negative\n1,culture,positive\n2,culture,positive\n2,culture,negative\n"
	for pick, want := range map[string]string{recipe.Highest: "positive positive", recipe.Lowest: "negative negative"} {
		c := mustShape(t, Plan{Recipe: recipe.Recipe{Pick: pick}}, twoPatients, cultures).Column("culture")
		wantEqual(t, c.Text(0)+" "+c.Text(1), want)
	}
}

func TestRareNamesBeyondTheLimitOfColumnsGiveNone(t *testing.T) {
	var drugs strings.Builder
	drugs.WriteString("pid,drug\n" + strings.Repeat("1,heparin\n", 10))
	for i := range MaxColumns {
		fmt.Fprintf(&drugs, "2,mixture %d\n", i)
	}
	plan := Plan{Wanted: []string{"mixture 1", "Mixture 2, drug", "mixture 3"}, Rename: map[string]string{"mixture 3": "heparin"}}
	wantEqual(t, after(mustShape(t, plan, twoPatients, drugs.String()), 2), "heparin: yes|yes\nmixture 1: no|yes\nmixture 2: no|yes")
}

func TestSpellingsArePooledByARenameAndUnitsMustAgree(t *testing.T) {
	const results = "pid,day,test,value,unit\n1,-2,Lactate,1.5,mmol/L\n1,-1,Lactate POC,4,mmol/L\n2,-2,Lactate POC,3,\n2,-1,Lactate,2,mmol/L\n"
	plan := at("0")
	plan.Rename = map[string]string{"lactate_poc": "Lactate"}
	wantEqual(t, after(mustShape(t, plan, twoPatients, results), 2), "Lactate mmol/L: [4 2]")
	_, err := mustShape(t, plan, twoPatients, results, "pid,day,test,value,unit\n1,-9,Lactate,20,mg/dL\n").Column("Lactate").Numbers()
	wantError(t, err, "mmol/L in file 1 and mg/dL in file 2")
	wantEqual(t, after(mustShape(t, Plan{}, twoPatients, "pid,drug\n1,heparin\n", "pid,medication\n2,Heparin\n2,aspirin\n"), 2), "heparin: yes|yes\naspirin: no|yes")
}

func TestAFailedSampleLeavesTheOtherResults(t *testing.T) {
	for _, failure := range []string{"Hemolyzed", "QNS", "insufficient sample", "Specimen rejected"} {
		wantEqual(t, after(mustShape(t, Plan{}, twoPatients, "pid,test,value\n1,K,4.1\n1,K,"+failure+"\n"), 2), "K: [4.1 NaN]")
	}
	highest := Plan{Recipe: recipe.Recipe{Pick: recipe.Highest}}
	potassium := mustShape(t, highest, twoPatients, "pid,test,value\n1,K,ask ward\n1,K,5.7\n1,K,ring lab\n1,K,3.2\n1,K,repeat\n").Column("K")
	wantEqual(t, potassium.Text(0)+" on "+potassium.Place(0), "5.7 on line 3 of file 1")
}

func TestAnEmptyColumnOfCodesClearsOnlyAFewPatients(t *testing.T) {
	plan := Plan{Recipe: recipe.Recipe{Codes: recipe.Groups}}
	for file, grouped := range map[string]bool{
		"a,dx1\nx,\n": true, "a,diagnosis_notes\nx,\n": false, "a,dx1\n" + strings.Repeat("x,\n", tooManyForChance): false,
	} {
		wantEqual(t, mustShape(t, plan, file).Column("dementia") != nil, grouped)
	}
	wantEqual(t, values(mustShape(t, plan, twoPatients, "pid,icd_code,date\n").Column("dementia")), "no|no")
}

func TestCodesMayBeTheLabelsOfNumbers(t *testing.T) {
	source := &grid{names: []string{"dx"}, variables: []converted.Variable{{Name: "dx", Codes: []converted.Code{{Value: "0", Label: "F03"}, {Value: "1", Label: "J18.9"}}}}}
	for line, cell := range []string{"0", "1"} {
		if _, err := source.addRow(line, []string{cell}); err != nil {
			t.Fatal(err)
		}
	}
	read, err := source.typedTable(Options{})
	if err == nil {
		read, _, err = read.Shape(Plan{})
	}
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, values(read.Column("dementia")), "yes|no")
}

func TestAJoinedWorkbooksNameChoosesItsSheet(t *testing.T) {
	book := []byte(workbookOf(t, "", rowsOf("pid,a", "1,x"), rowsOf("pid,bmi", "1,30")))
	for name, want := range map[string]string{"ward #2.xlsx#s2": "bmi", "ward #2.xlsx": "a"} {
		joined, err := ReadJoined(name, book, Options{Sheet: "S1"})
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, joined.Columns[1].Name, want)
	}
}
