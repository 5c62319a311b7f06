package table

import (
	"testing"

	"lbc/shared/table/recipe"
)

func TestALongTableAloneGivesNothingFromLaterRows(t *testing.T) {
	for file, want := range map[string]string{
		"flag,date,test,value\n1,2024-03-10,,2024-03-09,Na,140\n1,2024-03-10,abnormal,2024-03-12,Na,120\n" +
			"2,2024-03-10,,2024-03-08,Na,139\n2,2024-03-10,abnormal,2024-03-09,Na,125\n": "flag: |abnormal\nNa: [140 125]",
		// The patient's own columns are written once.
		"age,date,test,value\n1,2024-03-10,60,2024-03-12,Na,120\n1,,,2024-03-09,Na,140\n": "age: [60]\nNa: [140]",
		// One sample for each patient has a date that seems to be the patient's.
		"referred,date,test,value\n1,2024-03-10,2024-03-01,2024-03-09,Na,140\n2,2024-03-10,2024-03-01,2024-03-12,Na,120\n": "Na: [140 NaN]",
	} {
		wantColumns(t, mustShape(t, Plan{Recipe: recipe.Recipe{Layout: recipe.Long, At: "admitted"}}, "pid,admitted,"+file), want)
	}
}
