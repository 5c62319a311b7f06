package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// conditionsIn lists those that any patient has.
func conditionsIn(t *Table) string {
	return strings.Join(namesOf(t.where(func(c *Column) bool { return c.Condition && c.has(ticked) })), ", ")
}

func TestCodesAreReadAsTheyWereSaved(t *testing.T) {
	const failure, diabetes = "congestive heart failure", "diabetes without chronic complication"
	for file, want := range map[string]string{
		"pid,dx1,dx2\n1,486,4280.0\n2,486,\n":                              failure,
		"pid,dx1,dx2\n1,486,250\n2,584.9,278\n":                            diabetes + ", obesity",
		"pid,dx\n1,278\n2,305\n":                                           "",
		"pid;dx\n1;250,42\n2;584,9\n":                                      "diabetes with chronic complication",
		"pid,dx\n1,E11\n2,I25\n":                                           diabetes,
		"pid,dx\n1,Heart failure (I50.9)\n":                                failure,
		"pid,dx\n1,\"{I50.9,E11.9}\"\n2,{}\n3,{}\n":                        failure + ", " + diabetes,
		"pid,dx\n1,\"I50.9 Heart failure\nE11.9 Diabetes\"\n":              failure + ", " + diabetes,
		"pid,dx\n1,\"O48.1 Pregnancy, 42 weeks\"\n":                        "",
		"pid,comorbidities\n1,I50.9\n2,None\n3,-\n4,0\n":                   failure,
		"pid,comorbidities\n1,Stroke (2019)\n2,Z86 Stroke (2019)\n":        "",
		"pid,dx\n1,4280 Heart failure (2019); 25000 Diabetes\n":            failure + ", " + diabetes,
		"pid,pdx,sdx1\n1,I509,E119\n":                                      failure + ", " + diabetes,
		"pid,dx1,dx2\n1,486,E8700\n2,J189,J189\n":                          "",
		"pid,dx1,dx2\n1,486,486\n2,J189,V434\n":                            "",
		"pid,dx\n1,E8788\n2,J189\n3,486\n":                                 "",
		"pid,dx,cause_of_death_icd\n1,I50.9,I21.9\n":                       failure,
		"pid,dx,ldh_at_diagnosis,cd4_dx\n1,4280,410 U/L,412\n":             failure,
		"pid,dx1,dx2\n" + strings.Repeat("1,J18,\n", 9000) + "2,J18,I50\n": failure,
	} {
		if got := conditionsIn(mustShape(t, Plan{}, file)); got != want {
			t.Errorf("%.80q: got %q, want %q", file, got, want)
		}
	}
}

func TestCodesThatAroseAfterAdmissionDoNotCount(t *testing.T) {
	for _, files := range [][]string{
		{"pid,I10_DX1,I10_DX2,I10_DX12,DXPOA1,DXPOA2,DXPOA12\n1,J189,I509,I219,Y,Y,N\n"},
		{"pid,dx01,dx01_poa,dx02,dx02_poa\n1,I509,1,I219,N\n"},
		{"pid,a\n1,x\n", "pid,icd10_code,poa\n1,I509,Y\n1,I219,N\n"},
		{"pid,dx,poa\n1,I509,no\n"},
	} {
		shaped := mustShape(t, Plan{}, files[0], files[1:]...)
		wantEqual(t, conditionsIn(shaped), "congestive heart failure")
		if flag := shaped.Column("DXPOA12"); flag != nil && flag.Spent == "" {
			t.Error("the flag is still a predictor")
		}
	}
}

func TestLostLeadingZerosAreNamed(t *testing.T) {
	file := "pid,icd9_code\n"
	for code := 4000; code < 4300; code++ {
		file += fmt.Sprintf("1,%d\n", code)
	}
	wantError(t, errors.New(strings.Join(mustShape(t, Plan{}, file).Notices, " ")), "lost their leading zeros")
	wantEqual(t, len(mustShape(t, Plan{}, file+"1,04104\n").Notices), 1)
}

func TestADiagnosisCountsFromItsStartAndAStaysFromItsEnd(t *testing.T) {
	for dates, want := range map[string]string{"condition_start_date,condition_end_date": "yes", "episode_start,episode_end": "no"} {
		shaped := mustShape(t, at("seen"), "pid,seen\n1,2024-01-05\n", "pid,"+dates+",icd_code\n1,2023-01-01,2024-06-01,I50.9\n")
		wantEqual(t, shaped.Column("congestive heart failure").Text(0), want)
	}
}
