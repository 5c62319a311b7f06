package table

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lbc/shared/table/recipe"
)

func shape(plan Plan, main string, joined ...string) (*Table, error) {
	t, err := Read([]byte(main), Options{})
	for i := 0; i < len(joined) && err == nil; i++ {
		var other *Table
		other, err = ReadJoined(fmt.Sprint("file ", i+1), []byte(joined[i]), Options{})
		plan.Joined = append(plan.Joined, other)
	}
	if err == nil {
		t, _, err = t.Shape(plan)
	}
	return t, err
}

func mustShape(t rapid.TB, plan Plan, main string, joined ...string) *Table {
	t.Helper()
	shaped, err := shape(plan, main, joined...)
	if err != nil {
		t.Fatal(err)
	}
	return shaped
}

// after shows the columns from a position on, but not those that are spent or that nobody has.
func after(t *Table, position int) string {
	var lines []string
	for _, c := range t.Columns[position:] {
		if c.Spent == "" && (!c.Condition || c.has(ticked)) {
			lines = append(lines, strings.TrimSpace(c.Name+" "+c.Unit)+": "+values(c))
		}
	}
	return strings.Join(lines, "\n")
}

func at(column string) Plan { return Plan{Recipe: recipe.Recipe{At: column}} }

const (
	admissions = "patient_id,admitted\n1,2024-03-10 08:00\n2,2024-03-10 08:00\n3,\n"
	labs       = `patient_id,test,value,unit,date
1,Sodium,141,mmol/L,2024-03-09 10:00
1,CRP,<5,mg/L,2024-03-10 08:00
1,sodium,150,MMOL/L,2024-01-01 10:00
1,Sodium,128,mmol/L,2024-03-01 10:00
1,Sodium,not done,,2024-03-09 12:00
1,Sodium,999,g/L,2024-03-10 08:01
2,Sodium,135,mmol/L,
3,Sodium,139,mmol/L,2024-01-01 10:00
9,CRP,7,mg/L,2024-01-01 10:00
`
)

func TestALongTableGivesAColumnForEachTest(t *testing.T) {
	for choice, want := range map[recipe.Recipe]string{
		{}: "141", {Pick: "first"}: "150", {Pick: "lowest"}: "128", {Pick: "highest"}: "150", {Pick: "highest", Window: 30}: "141", {Window: 0.5}: "",
	} {
		shaped := mustShape(t, Plan{Recipe: choice.With(recipe.Recipe{At: "admitted"})}, admissions, labs)
		wantEqual(t, shaped.Columns[2].Name+shaped.Columns[2].Unit+shaped.Columns[2].Text(0), "Sodiummmol/L"+want)
		wantEqual(t, after(shaped, 3), "CRP mg/L: <5||")
		for _, part := range []string{"Left out 1 row after", "1 row with no readable date", "no date in \"admitted\"", "no results for 2 patients of 3", "skipped 1 row"} {
			wantError(t, errors.New(strings.Join(shaped.Notices, " ")), part)
		}
	}
}

func TestJoinsAgreeWithASearchOfEveryResult(t *testing.T) {
	type row struct{ patient, day, value int }
	rows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) row {
		return row{rapid.IntRange(1, 3).Draw(t, "patient"), rapid.IntRange(1, 9).Draw(t, "day"), rapid.IntRange(-5, 5).Draw(t, "value")}
	}), 1, 25)
	rapid.Check(t, func(t *rapid.T) {
		visits, results := rows.Draw(t, "visits"), rows.Draw(t, "results")
		plan := at("seen")
		plan.Pick = rapid.SampledFrom([]string{"last", "first", "lowest", "highest"}).Draw(t, "pick")
		plan.Window = float64(rapid.IntRange(0, 4).Draw(t, "window"))
		main, long, wide := "pid,seen\n", "pid,date,test,value\n", "pid,date,x\n"
		for _, v := range visits {
			main += fmt.Sprintf("%d,2024-01-0%d\n", v.patient, v.day)
		}
		parts := slices.Repeat([]string{long}, 3)
		for _, r := range results {
			line := fmt.Sprintf("%d,2024-01-0%d,x,%d\n", r.patient, r.day, r.value)
			long += line
			parts[r.day%3] += line
			wide += fmt.Sprintf("%d,%d Jan 2024,%d\n", r.patient, r.day, r.value)
		}
		slices.SortStableFunc(results, func(a, b row) int { return a.day - b.day })
		for _, files := range [][]string{{long}, {wide}, parts} {
			got := mustShape(t, plan, main, files...).Column("x")
			for i, v := range visits {
				var known []int
				for _, r := range results {
					if r.patient == v.patient && r.day <= v.day && (plan.Window == 0 || float64(v.day-r.day) <= plan.Window) {
						known = append(known, r.value)
					}
				}
				want := ""
				if known != nil {
					want = fmt.Sprint(map[string]int{"last": known[len(known)-1], "first": known[0], "lowest": slices.Min(known), "highest": slices.Max(known)}[plan.Pick])
				}
				if got.Text(i) != want {
					t.Fatalf("visit %d: got %q, want %q", i, got.Text(i), want)
				}
			}
		}
	})
}

func TestCoresShareALongTableWithoutChangingIt(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const filler = 40_000
	earlier := strings.Repeat("1,Urea,5,mmol/L,2024-03-01 10:00\n", filler)
	shaped := mustShape(t, at("admitted"), admissions, "patient_id,test,value,unit,date\n"+
		"1,Sodium,141,,2024-03-09 10:00\n2,CRP,4,mg/L,2024-03-09 10:00\n"+earlier+
		"2,Albumin,38,g/L,2024-03-09 10:00\n1,sodium,139,mmol/L,2024-03-09 10:00\n"+earlier+
		"1,Urea,6,mmol/L,9 March 2024 10:00\n1,Urea,7,mmol/L,2024-03-10 08:01\n"+earlier+"1,CRP,1,mg/dL,2024-03-09 10:00\n")
	var got []string
	for _, c := range shaped.Columns[2:] {
		got = append(got, strings.Join([]string{c.Name, c.Unit, c.Text(0), c.Text(1)}, "|"))
	}
	wantEqual(t, strings.Join(got, " "), "Sodium|mmol/L|139| CRP|mg/L|1|4 Urea|mmol/L|6| Albumin|g/L||38")
	if _, err := shaped.Column("CRP").Numbers(); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("mg/L on line 3 and mg/dL on line %d", 3*filler+8)) {
		t.Errorf("the two units give %v", err)
	}
}

func TestHospitalsLayouts(t *testing.T) {
	for _, test := range []struct {
		name, at, want string
		files          []string
	}{
		{"MIMIC", "admittime", "Glucose, Blood mg/dL: [101 95]\nGlucose, Urine: NEG|NEG\ncongestive heart failure: yes|no\nperipheral vascular disease: yes|no", []string{
			"subject_id,hadm_id,admittime\n7,70,2150-01-05 12:00:00\n7,71,2151-01-05 12:00:00\n",
			"labevent_id,subject_id,hadm_id,itemid,storetime,charttime,value,valuenum,valueuom,flag\n" +
				"1,7,,50931,2150-01-05 14:00:00,2150-01-05 11:00:00,___,101,mg/dL,abnormal\n2,7,,51478,2150-01-05 14:00:00,2150-01-05 11:00:00,NEG,,,\n" +
				"3,7,70,50931,2150-01-06 14:00:00,2150-01-06 11:00:00,95,95,mg/dL,\n",
			"itemid,label,fluid,category\n50931,Glucose,Blood,Chemistry\n51478,Glucose,Urine,Hematology\n",
			"subject_id,hadm_id,seq_num,icd_code,icd_version\n7,70,1,4280,9\n7,70,2,V434,9\n7,71,1,V434,10\n",
		}},
		{"OMOP", "visit_start_date", "Creatinine mg/dL: [1.1 0.2]\nLocal test: [NaN 4]", []string{
			"person_id,sex,visit_start_date\n1,f,2024-01-05\n2,m,2024-01-05\n",
			"measurement_id,person_id,measurement_concept_id,measurement_date,measurement_datetime,operator_concept_id,value_as_number,value_as_concept_id," +
				"unit_concept_id,measurement_source_value\n1,1,3016723,2024-01-04,2024-01-04 09:00:00,,1.1,0,8840,CREA\n" +
				"2,2,3016723,2024-01-03,,4171756,0.2,0,8840,CREA\n3,2,0,2024-01-03,,,4,0,0,Local test\n",
			"concept_id,concept_name,domain_id\n3016723,Creatinine,Measurement\n8840,mg/dL,Unit\n",
		}},
		{"OMOP's drugs and conditions", "0", "furosemide: yes|no\ndrug 99: no|yes\nHeart failure: no|yes", []string{
			"person_id,a,b\n1,x,y\n2,x,y\n", "person_id,drug_concept_id,drug_source_value\n1,956874,00054429725\n1,956874,\n2,99,\n",
			"person_id,condition_concept_id,condition_source_value\n2,316139,84114007\n2,316139,84114007\n",
			"concept_id,concept_name\n956874,furosemide\n316139,Heart failure\n",
		}},
		{"PCORnet", "seen", "Creatinine mg/dL: [0.9 NaN]\nCRP mg/L: |<5", []string{
			"patid,a,seen\n1,x,2024-01-05\n2,x,2024-01-05\n", "PATID,LAB_LOINC,SPECIMEN_DATE,RESULT_QUAL,RESULT_NUM,RESULT_MODIFIER,RESULT_UNIT,RAW_LAB_NAME\n" +
				"1,2160-0,2024-01-04,NI,0.9,EQ,mg/dL,Creatinine\n2,1988-5,2024-01-04,NI,5,LT,mg/L,CRP\n",
		}},
		{"headers that name no quantity", "seen", "Pulse: [71 NaN]\nWeight: [NaN 80]", []string{
			"pid,a,seen\n1,x,2024-01-05\n2,x,2024-01-05\n", "pid,FLO_ROW_NAME,MEAS_VALUE,RECORDED_TIME,unit,by\n1,Pulse,71,2024-01-04,,a\n2,Weight,80,2024-01-04,,b\n",
		}},
		{"Synthea", "seen", "Body Height cm: [150.8 NaN]\nBody Weight kg: [69.7 NaN]", []string{
			"patient,a,seen\n1,x,2024-01-05\n2,x,2024-01-05\n", "DATE,PATIENT,CATEGORY,CODE,DESCRIPTION,VALUE,UNITS,TYPE\n" +
				"2024-01-04,1,vital-signs,8302-2,Body Height,150.8,cm,numeric\n2024-01-04,1,vital-signs,29463-7,Body Weight,69.7,kg,numeric\n",
		}},
		{"claims with diagnoses and procedures", "0", "procedure 93306: yes|no\ncongestive heart failure: yes|no", []string{
			"pid,a,b\n1,x,y\n2,x,y\n", "pid,diagnosis_code,procedure\n1,I50.9,93306\n1,I50.9,93306\n",
		}},
		{"an index time in another table, and pressures", "admitted", "admitted: [19727 19727]\nBlood pressure systolic mmHg: [120 NaN]\nBlood pressure diastolic mmHg: [80 NaN]", []string{
			"id,a,b\n1,x,y\n2,x,y\n", "id,mrn,date,time,parameter,result\n2,1,2024-01-05,7:30 AM,Blood pressure,120/80\n1,2,2024-01-05,7:30 PM,Blood pressure,90/60\n",
			"mrn,admitted\n1.0,2024-01-05 08:00\n2.0,2024-01-05 08:00\n",
		}},
		{"study days, and a list of drugs", "0", "aspirin: yes|no\nheparin: no|no", []string{
			"pid,a,b\n1,x,y\n2,x,y\n", "pid,day,drug\n1,-3,aspirin\n2,1,heparin\n",
		}},
		{"a wide table, and the outcome after the index time", "seen", "ef: [55 NaN]\ndied: yes|no", []string{
			"pid,a,seen\n1,x,2024-01-05\n2,x,2024-01-05\n", "pid;echo_date;ef;died\n1;01.01.2024;55;yes\n2;13.02.2024;30;no\n",
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			plan := at(test.at)
			plan.Outcomes, plan.Visit = []string{"died"}, "hadm_id=same"
			wantEqual(t, after(mustShape(t, plan, test.files[0], test.files[1:]...), 3), test.want)
		})
	}
}

func TestJoinsThatCannotBeMadeNameTheCause(t *testing.T) {
	many := "pid,a\n" + strings.Repeat("1,x\n", 2) + strings.Join(strings.Split("23456789ab", ""), ",x\n") + ",x\n"
	for _, test := range []struct{ at, main, joined, want string }{
		{"", admissions, labs, "file 1 has dates, but there is no index time"},
		{"nowhen", admissions, labs, `no column "nowhen"`},
		{"", "pid,a\n007,x\n12,x\n", "pid,b\n12,1\n7,1\n", "leading zeros, case or punctuation, first on line 3"},
		{"", many, "pid,b\n77,1\n", "none of the keys"},
		{"", "pid,a\n1,x\n", "who,b\n1,1\n", `file 1 has no column "pid"`},
		{"", "who,a\n1,x\n", "who,b\n1,1\n", "until the column that tells patients apart is named"},
		{"admitted", admissions, "patient_id,test,value,day\n1,x,5,3\n", "one counts days or hours"},
		{"", admissions, "a,b\n1,2\n3\n", "file 1: line 3"},
		{"", many, "pid,drug\n", "file 1 has no rows for any of 11 patients"},
		{"", "pid,a\n1,x\n", "a,pid\ny,1\n", "file 1 has the same headers as the main table"},
	} {
		_, err := shape(at(test.at), test.main, test.joined)
		wantError(t, err, test.want)
	}
	_, err := mustShape(t, at("none"), admissions, labs).Column("sodium").Numbers()
	wantError(t, err, `"Sodium" in two units, mmol/L on line 2 and g/L on line 7`)
}

func TestCentresThatNumberTheirPatientsAlikeAreKeptApart(t *testing.T) {
	const main, results = "pid,site\n1,york\n1,hull\n2,hull\n", "pid,site,test,value\n1,hull,Na,130\n1,york,Na,140\n2,york,Na,150\n"
	plan := Plan{Centre: "site"}
	wantEqual(t, after(mustShape(t, plan, main, results), 2), "Na: [140 130 NaN]")
	wantEqual(t, after(mustShape(t, plan, main, "pid,site,bmi\n1,hull,30\n1,york,20\n"), 2), "bmi: [20 30 NaN]")
	wantEqual(t, after(mustShape(t, plan, "pid,site\n1,york\n2,hull\n", "pid,bmi\n2,30\n1,20\n"), 2), "bmi: [20 30]")
	_, err := shape(plan, main, "pid,bmi\n1,30\n")
	wantError(t, err, `file 1 has no column "site"`)
	plan.Layout = recipe.Long
	wantEqual(t, after(mustShape(t, plan, results), 2), "Na: [130 140 150]")
}

func TestALongTableAloneIsRecognisedAndWidened(t *testing.T) {
	const file = "patient_id,age,died,admitted,date,test,value,flag\n1,60,no,2024-03-10,2024-03-09,Na,140,\n1,60,no,2024-03-10,2024-03-09,K,4.1,H\n" +
		"2,70,yes,2024-03-10,2024-03-11,Na,120,L\n2,,yes,2024-03-10,2024-03-08,K,5.2,H\n"
	_, err := shape(Plan{}, file)
	if undecided, ok := errors.AsType[*UndecidedError](err); !ok || undecided.Question != AskLayout {
		t.Fatalf("got %v", err)
	}
	wantEqual(t, mustShape(t, Plan{Recipe: recipe.Recipe{Layout: recipe.Rows}}, file).Rows, 4)
	wide := mustShape(t, Plan{Recipe: recipe.Recipe{Layout: recipe.Long, At: "admitted"}}, file)
	wantEqual(t, after(wide, 0), "patient_id: [1 2]\nage: [60 70]\ndied: no|yes\nadmitted: [19792 19792]\nNa: [140 NaN]\nK: [4.1 5.2]")
	wantEqual(t, wide.Line(1), 4)
	wantEqual(t, mustShape(t, Plan{}, "pid,test,value\n1,PCR,5\n1,PCR,6\n2,antigen,7\n").Rows, 3)
}

func TestREDCapEventsBecomeOneRow(t *testing.T) {
	const file = `record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,enrolled,age,bp_date,sbp,pain,relapse
1,baseline_arm_1,,,2024-01-10,60,,,3,
1,baseline_arm_1,bp,1,,,2024-01-01,120,,
1,baseline_arm_1,bp,2,,,2024-01-09,130,,
1,baseline_arm_1,bp,3,,,2024-02-01,190,,
1,month_6_arm_1,,,,,,,5,0
1,month_12_arm_1,,,,,,,7,1
2,month_6_arm_1,,,,,,,9,1
3,baseline_arm_1,,,2024-01-10,70,,,1,
4,screening_arm_2,,,2024-01-10,80,,,2,
4,month_12_arm_2,,,,,,,2,0
`
	plan := Plan{Outcomes: []string{"relapse"}}
	_, err := shape(plan, file)
	if undecided, ok := errors.AsType[*UndecidedError](err); !ok || fmt.Sprint(undecided.Choices) != "[month_6 month_12]" {
		t.Fatalf("got %v", err)
	}
	for choice, want := range map[recipe.Recipe]string{
		{Event: "Month 12"}:                                       "sbp: [120 NaN NaN NaN]\npain: [3 NaN 1 2]\nrelapse: [1 NaN NaN 0]",
		{Event: "month_6_arm_1", At: "enrolled"}:                  "sbp: [130 NaN NaN NaN]\npain: [3 NaN 1 2]\nrelapse: [0 1 NaN NaN]",
		{Event: "last", Baseline: "baseline,month_6", At: "none"}: "sbp: [190 NaN NaN NaN]\npain: [5 9 1 NaN]\nrelapse: [1 1 NaN 0]",
	} {
		plan.Recipe = choice
		wantEqual(t, after(mustShape(t, plan, file), 4), want)
	}
	plan.Recipe = recipe.Recipe{}
	wantEqual(t, mustShape(t, plan, "record_id,redcap_event_name,age,relapse\n1,a_arm_1,60,\n1,b_arm_1,,1\n").Rows, 1)
	wantEqual(t, mustShape(t, plan, "record_id,redcap_event_name,age,relapse\n1,a_arm_1,60,0\n1,b_arm_1,61,1\n").Rows, 2)
}

func TestDiagnosesInAnyLayoutGiveTheSameConditions(t *testing.T) {
	const want = "congestive heart failure: yes|no|no\ndiabetes without chronic complication: yes|yes|no"
	for _, files := range [][]string{
		{"pid,diagnoses\n1,\"I50.9, E11.9\"\n2,E11.9 Type 2 diabetes\n3,\n"},
		{"pid,dx1,dx2\n1,4280,25000\n2,250.00,V58.69\n3,0389,\n"},
		{"pid,a\n1,x\n2,x\n3,x\n", "pid,icd_code,date\n1,428.0,2020-01-01\n1,E119,2023-01-01\n2,E119,2023-01-01\n3,I50,2024-02-01\n"},
	} {
		shaped := mustShape(t, Plan{Recipe: recipe.Recipe{At: "2024-01-01", Window: 7}}, files[0], files[1:]...)
		wantEqual(t, after(shaped, 2), want)
	}
	for _, plan := range []Plan{{Leave: []string{"dx"}}, {Outcomes: []string{"dx"}}, {Recipe: recipe.Recipe{Codes: recipe.AsIs}}} {
		wantEqual(t, len(mustShape(t, plan, "pid,dx\n1,I50\n").Columns), 2)
	}
	wantEqual(t, len(mustShape(t, Plan{}, "age_at_diagnosis,icd9_procedure,diagnosis,code\n101,3615,1,410\n").Columns), 4)
}

func FuzzShape(f *testing.F) {
	f.Add(admissions, labs, uint8(1))
	f.Add(admissions, labs, uint8(73))
	f.Add(admissions, "patient_id,drug,date\n", uint8(65))
	f.Add(labs, "itemid,label\n1,x\n", uint8(4))
	f.Add("record_id,redcap_event_name,redcap_repeat_instance,admitted,dx,y\n1,a,,2024-01-01,I50,\n1,b,1,,,1\n", "record_id,date,icd\n1,202401010830,4280\n", uint8(2))
	f.Add("pid,visit,y\n1,a,0\n1,b,1\n", "pid,visit,month,crp\n1,a,0,1\n1,b,6,9\n2,a,0,2\n", uint8(16))
	f.Fuzz(func(t *testing.T, main, joined string, choice uint8) {
		plan := at([]string{"", "admitted", "none", "0"}[choice%4])
		plan.Layout, plan.Pick, plan.Outcomes = []string{"", "long"}[choice/4%2], []string{"", "lowest"}[choice/8%2], []string{"y"}
		plan.Visit = []string{"", "month=0", "visit=a"}[choice/16%3]
		plan.Rename, plan.Items = map[string]string{"CRP": "Sodium"}, map[string]string{"heparin": "drug"}
		if shaped, err := shape(plan, main, slices.Repeat([]string{joined}, int(1+choice/64%2))...); err == nil {
			for _, c := range shaped.Columns {
				if len(c.Categories().Codes) != shaped.Rows {
					t.Fatalf("column %q is not as long as the table", c.Name)
				}
			}
		}
	})
}

func BenchmarkJoin(b *testing.B) {
	for _, patients := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(50*patients), func(b *testing.B) {
			main, long := []byte("patient_id,admitted\n"), []byte("patient_id,test,value,unit,date\n")
			for patient := range patients {
				main = fmt.Appendf(main, "P%06d,2024-03-20 08:00\n", patient)
			}
			for i := range 50 * patients {
				long = fmt.Appendf(long, "P%06d,test %d,%.1f,mg/dL,2024-03-%02d 10:30\n", scatter(i, patients), i%23, 100+20*math.Sin(float64(i)), 1+i%28)
			}
			b.ReportAllocs()
			for b.Loop() {
				joined, err := ReadJoined("labs", long, Options{})
				if err == nil {
					_, _, err = mustRead(b, string(main), Options{}).Shape(Plan{Recipe: recipe.Recipe{At: "admitted"}, Joined: []*Table{joined}})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestADatedTableUsedWholeIsNoted(t *testing.T) {
	shaped := mustShape(t, Plan{}, "pid,a\n1,x\n", "pid,echo_date,ef\n1,2024-03-10,55\n")
	wantEqual(t, strings.Join(shaped.Notices, " "), `file 1 has times in "echo_date", but there is no index time, so all of it is used.`)
}

func TestEachAdmissionGetsItsOwnOutcome(t *testing.T) {
	const main = "subject_id,hadm_id,admittime\n7,70,2150-01-05\n7,71,2151-01-05\n"
	plan := at("admittime")
	plan.Outcomes = []string{"died"}
	wantEqual(t, after(mustShape(t, plan, main, "subject_id,hadm_id,dischtime,died\n7,70,2150-01-09,no\n7,71,2151-01-09,yes\n"), 3), "died: no|yes")
	wantEqual(t, after(mustShape(t, plan, main, "subject_id,died\n7,yes\n"), 3), "died: yes|yes")
	_, err := shape(plan, main, "subject_id,dischtime,died\n7,2150-01-09,no\n7,2151-01-09,yes\n")
	wantError(t, err, `line 3 has several rows in both tables, and the outcome "died" differs`)
}

func TestAValueAndItsUnitComeFromColumnsThatAgree(t *testing.T) {
	const cdisc = "usubjid,lbtest,lborres,lborresu,lbstresc,lbstresn,lbstresu\n1,CRP,<0.5,mg/dL,<5,,mg/L\n"
	crp := mustShape(t, Plan{}, "usubjid,a\n1,x\n", cdisc).Column("CRP")
	wantEqual(t, crp.Text(0)+crp.Unit, "<5mg/L")
	const omop = "person_id,measurement_source_value,value_as_number,unit_source_value,unit_concept_id\n1,CRP,5,,8751\n2,CRP,0.5,,8840\n"
	_, err := mustShape(t, Plan{}, "person_id,a\n1,x\n2,x\n", omop).Column("CRP").Numbers()
	wantError(t, err, "in two units")
}

func TestATestOfUrineIsNotThatOfBlood(t *testing.T) {
	const results = "pid,test,specimen,value\n1,pH,Arterial blood,7.4\n1,pH,URINE,5.5\n1,Urine sodium,Urine,40\n"
	wantEqual(t, after(mustShape(t, Plan{}, "pid,a\n1,x\n", results), 2), "pH: [7.4]\npH, urine: [5.5]\nUrine sodium: [40]")
}
