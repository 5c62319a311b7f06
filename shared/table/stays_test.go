package table

import (
	"errors"
	"strings"
	"testing"
)

const (
	twoStays = "subject_id,hadm_id,admittime,dischtime\n7,70,2150-01-05,2150-01-05\n7,71,2151-01-05,2151-01-09\n"
	// The first admission has heart failure, and the second a stroke.
	stayCodes = "subject_id,hadm_id,icd_code\n7,70,I50.9\n7,71,I63.9\n"
	ownCodes  = "congestive heart failure: yes|no\ncerebrovascular disease: no|yes"
)

func counting(visit string) Plan {
	plan := at("admittime")
	plan.Visit = visit
	return plan
}

func wantChoices(t *testing.T, err error, want string) {
	t.Helper()
	ask, ok := errors.AsType[*UndecidedError](err)
	if !ok {
		t.Fatalf("nothing is asked: %v", err)
	}
	wantEqual(t, strings.Join(ask.Choices, " "), want)
}

func TestAnAdmissionsCodesAreNotKnownAtItsStart(t *testing.T) {
	for _, codes := range []string{stayCodes, "subject_id,hadm_id,icd_code,admittime\n7,70,I50.9,2150-01-05\n7,71,I63.9,2151-01-05\n"} {
		_, err := shape(at("admittime"), twoStays, codes)
		wantChoices(t, err, "hadm_id=earlier hadm_id=same")
		// The first admission ends on its own index day.
		wantEqual(t, after(mustShape(t, counting("hadm_id=earlier"), twoStays, codes), 4), "congestive heart failure: no|yes")
		wantEqual(t, after(mustShape(t, counting("hadm_id=same"), twoStays, codes), 4), ownCodes)
	}
	for _, flag := range []string{"", "NI"} {
		_, err := shape(at("admittime"), twoStays, "subject_id,hadm_id,icd_code,poa\n7,70,I50.9,"+flag+"\n")
		wantChoices(t, err, "hadm_id=earlier hadm_id=same")
	}
	wantEqual(t, after(mustShape(t, at("dischtime"), twoStays, stayCodes), 4), ownCodes)
	wantEqual(t, after(mustShape(t, at("admittime"), twoStays, "subject_id,hadm_id,icd_code,poa\n7,70,I50.9,Y\n7,71,I63.9,Y\n7,71,N18.9,N\n"), 4), ownCodes)

	const present = "subject_id,hadm_id,admittime,dischtime\n7,71,2151-01-05,\n"
	earlier := counting("hadm_id=earlier")
	wantEqual(t, mustShape(t, earlier, present, "subject_id,hadm_id,icd_code\n7,71,I63.9\n").Column("cerebrovascular disease").Text(0), unticked)
	wantEqual(t, after(mustShape(t, earlier, present, stayCodes, twoStays), 4), "congestive heart failure: yes")
	_, err := shape(earlier, present, stayCodes)
	wantError(t, err, "admissions that no table lists")
	_, err = shape(earlier, "subject_id,hadm_id,admittime\n7,71,2151-01-05\n", stayCodes)
	wantError(t, err, "beside a date of discharge")
}

func TestAdmissionsUnderOtherHeaders(t *testing.T) {
	for header, visit := range map[string]string{"ENCNTR_ID": "hadm_id=earlier", "Aufenthalt": "Aufenthalt=earlier"} {
		main, codes := strings.Replace(twoStays, "hadm_id", header, 1), strings.Replace(stayCodes, "hadm_id", header, 1)
		wantEqual(t, after(mustShape(t, counting(visit), main, codes), 4), "congestive heart failure: no|yes")
	}
	const claims = "subject_id,admission_date,dx\n7,2150-01-05,I50.9\n7,2151-01-05,I63.9\n"
	_, err := shape(at("admittime"), twoStays, claims)
	wantChoices(t, err, "admission_date=earlier admission_date=same")
	wantEqual(t, after(mustShape(t, counting("admission_date=earlier"), twoStays, claims), 4), "congestive heart failure: no|yes")
	_, err = shape(at("icu_discharge_time"), strings.Replace(twoStays, "dischtime", "icu_discharge_time", 1), stayCodes)
	wantChoices(t, err, "hadm_id=same")
}

func TestLaterAdmissionsAreNotPooledUnasked(t *testing.T) {
	const first = "subject_id,a,admittime\n7,x,2150-01-05\n"
	for _, undated := range []string{stayCodes, "subject_id,hadm_id,test,value\n7,70,CRP,5\n7,71,CRP,90\n", "subject_id,hadm_id,crp\n7,70,5\n7,71,90\n"} {
		_, err := shape(counting(""), first, undated)
		wantChoices(t, err, "hadm_id=all")
		mustShape(t, counting("hadm_id=all"), first, undated)
	}
}

func TestAnotherAdmissionDoesNotStandInForARowsOwn(t *testing.T) {
	const icu = "subject_id,hadm_id,intime\n7,70,2150-01-06\n7,71,2151-01-06\n"
	const stays = "subject_id,hadm_id,admittime,dischtime,route\n7,70,2150-01-05,2150-01-09,elective\n7,71,2151-01-05,2151-01-09,urgent\n"
	plan := at("intime")
	shaped := mustShape(t, plan, icu, stays)
	wantEqual(t, shaped.Column("route").Text(1), "")
	if !strings.Contains(shaped.Notices[0], "--date-column admittime") {
		t.Errorf("the way on is not named: %q", shaped.Notices)
	}
	plan.Visit = "hadm_id=earlier"
	wantEqual(t, values(mustShape(t, plan, icu, stays).Column("route")), "|elective")
	plan.Time = "admittime"
	const results = "subject_id,hadm_id,admittime,charttime,test,value\n7,70,2150-01-05,2150-01-05,Culture,none\n7,70,2150-01-05,2150-01-08,Culture,growth\n"
	wantEqual(t, after(mustShape(t, plan, icu, stays, results), 4), "route: elective|urgent\nCulture: none|growth")
}

func TestProceduresAreNoDiagnoses(t *testing.T) {
	const main = "subject_id,a\n7,x\n8,x\n"
	// B21 is HIV, and 456.2 varices.
	const procedures = "subject_id,icd_code,icd_version\n7,B2111ZZ,10\n7,4562,9\n"
	wantEqual(t, after(mustShape(t, Plan{}, main, procedures), 2), "procedure B2111ZZ: yes|no\nprocedure 4562: yes|no")
	wantEqual(t, after(mustShape(t, Plan{}, main, procedures, "icd_code,long_title\nB2111ZZ,Coronary angiography\n4562,Bowel resection\n",
		"icd_code,long_title\nI509,Heart failure\n4562,Varices\n"), 2), "Coronary angiography: yes|no\nBowel resection: yes|no")
	wantEqual(t, after(mustShape(t, Plan{}, main, "subject_id,dx\n7,B2111ZZ\n7,I50.9\n7,I50.1\n"), 2), "congestive heart failure: yes|no")

	for name, want := range map[string]string{
		"PROCEDURES_ICD.csv.gz":        "procedure 4562: yes|no",
		"procedures/DIAGNOSES_ICD.csv": "moderate or severe liver disease: yes|no",
		"dx_before_procedure.csv":      "moderate or severe liver disease: yes|no",
	} {
		nine, err := ReadJoined(name, []byte("SUBJECT_ID,ICD9_CODE\n7,4562\n"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, after(mustShape(t, Plan{Joined: []*Table{nine}}, main), 2), want)
	}
}

func TestUnitsWithTheSameNumbersAreOne(t *testing.T) {
	const results = "pid,test,value,unit\n1,Sodium,140,mEq/L\n2,Sodium,135,mmol/L\n1,Ferritin,80,ng/mL\n2,Ferritin,90,µg/L\n" +
		"1,WBC,8,K/uL\n2,WBC,9,10^9/L\n1,Calcium,4.8,mEq/L\n2,Calcium,2.4,mmol/L\n"
	for _, c := range mustShape(t, Plan{}, "pid,a\n1,x\n2,x\n", results).Columns[2:] {
		if _, err := c.Numbers(); (err != nil) != (c.Name == "Calcium") {
			t.Errorf("%s gives %v", c.Name, err)
		}
	}
}
