package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestColumnsAreTyped(t *testing.T) {
	for _, test := range []struct {
		cells string
		kind  Kind
		want  string
	}{
		{"5|NA|N/A|?|.|NULL|UNK|#N/A||None|-|not done", Number, "[5" + strings.Repeat(" NaN", 11) + "]"},
		{"<0.1|3.5|>1000|≤ 2", Number, "[0.1 3.5 1000 2]"},
		{"120 mmHg|130mmHg|140", Number, "[120 130 140]"},
		{"45%|7.5 %", Number, "[45 7.5]"},
		{"1,234|12.5|1,234,567.5", Number, "[1234 12.5 1.2345675e+06]"},
		{"1,234|12,5|1.234,5|1 234,5|1.234", Number, "[1.234 12.5 1234.5 1234.5 1234]"},
		{"1.234|2.345", Number, "[1.234 2.345]"},
		{"0,123|1,234", Number, "[0.123 1.234]"},
		{"−3|(4.5)|6-|+7|1.5E3|１２|.5|-$2", Number, "[-3 -4.5 -6 7 1500 12 0.5 -2]"},
		{"1|2|3|4|5|6|7|8|9|10|11|haemolysed", Number, "[1 2 3 4 5 6 7 8 9 10 11 NaN]"},
		{"182 H|95|61 L|200*|190 (H)|55↓|99|7HH", Number, "[182 95 61 200 190 55 99 7]"},
		{"182 mg/dL H|61 mg/dL L|90 mg / dL", Number, "[182 61 90]"},
		{"undetectable|Not detected|<LOD|negative|40|900|75", Number, "[40 40 40 40 40 900 75]"},
		{"not requested|not requested|not requested|4.5|6", Number, "[NaN NaN NaN 4.5 6]"},
		{"87 years old|90yo|045Y|3 y/o", Number, "[87 90 45 3]"},
		{"37.2 C|38C|36.6 °C", Number, "[37.2 38 36.6]"},
		{"26:30:00|0:45:00|08:15:00", Number, "[26.5 0.75 8.25]"},
		{"GREATER THAN 500|less than 20|90|at least 7|~5|18 or more|< OR = 3|8", Number, "[500 20 90 7 5 18 3 8]"},
		{"55-60%|40%|25 to 30 %|61%", Number, "[57.5 40 27.5 61]"},
		{"40-49|50-59|60-69|70-79", Category, "40-49|50-59|60-69|70-79"},
		{"under 50|over 65|under 50", Category, "under 50|over 65|under 50"},
		{"<10 IntlUnit/mL|63 IU/mL|14 [IU]/mL|15", Number, "[10 63 14 15]"},
		{"4.5 Thou/uL|6 Thou/uL", Number, "[4.5 6]"},
		{"31:45|15:30|9:06", Number, "[31.75 15.5 9.1]"},
		{"45:00|1:30:00|30:00", Number, "[0.75 1.5 0.5]"},
		{"08:15|09:30:00|14:00", Number, "[8.25 9.5 14]"},
		{"1h 30min|2 h 15 min|3 h", Number, "[1.5 2.25 3]"},
		{"1:20|1:40|1:20|1:80", Category, "1:20|1:40|1:20|1:80"},
		{"55%|0.55|0.3|42%|0|61", Number, "[55 55 30 42 0 61]"},
		{"2%|0.2|1.5|9%|3", Number, "[2 0.2 1.5 9 3]"},
		{"1:40|1:80", Category, "1:40|1:80"},
		{"negative|1|1|2", Category, "negative|1|1|2"},
		{"1H|2H|1H|1", Category, "1H|2H|1H|1"},
		{"0|1|1|2|3+", Category, "0|1|1|2|3+"},
		{"1|2|2|3|3b", Category, "1|2|2|3|3b"},
		{"<50|>=50|<50", Category, "<50|>=50|<50"},
		{"6 months|1 year|6 months", Category, "6 months|1 year|6 months"},
		{"Mild|None|Severe|NA|Na|-", Category, "Mild|None|Severe||Na|"},
		{"+|-|+", Category, "+|-|+"},
		{"Yes|yes |YES|Y|TRUE|1|Yes|no|0|no", Category, "Yes|Yes|Yes|Yes|Yes|Yes|Yes|no|no|no"},
		{"Male|M|male|Male|F|Female|Female", Category, "Male|Male|Male|Male|Female|Female|Female"},
		{"|NA", Empty, "|"},
		{"1970-01-02|3 Jan 1970|Jan 4th, 1970|1970/1/5 10:30|06JAN1970:00:00:00|1970-01-07T10:00:00Z", Date, "[1 2 3 4 5 6]"},
		{"01/02/1970|13/01/70", Date, "[31 12]"},
		{"01/02/1970|1/13/1970|2/30/1970", Date, "[1 12 NaN]"},
	} {
		t.Run(test.cells, func(t *testing.T) {
			column := columnOf(t, Options{}, strings.Split(test.cells, "|")...)
			wantEqual(t, column.Kind, test.kind)
			wantEqual(t, values(column), test.want)
		})
	}
}

func TestCensoringUnitsAndUnreadableCells(t *testing.T) {
	numbers, err := columnOf(t, Options{}, "<0.1 mg/dL", "2 MG/DL", "90+", "no").Numbers()
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, fmt.Sprint(*numbers), "{[0.1 2 90 NaN] [-1 0 1 0] mg/dL [3] [2]}")
	_, err = columnOf(t, Options{}, "200 mg/dL", "5.2 mmol/L").Numbers()
	wantError(t, err, `"x"`, "mg/dL and mmol/L", "line 3")
}

func TestAmbiguityStopsUntilSettled(t *testing.T) {
	_, err := columnOf(t, Options{}, "12", "5,678").Numbers()
	wantError(t, err, `"x"`, "line 3", "1234", "1.234")
	if _, ok := errors.AsType[*AmbiguousError](err); !ok || strings.Contains(err.Error(), "678") {
		t.Errorf("got %v", err)
	}
	wantEqual(t, values(columnOf(t, Options{Decimal: DecimalPoint}, "5,678")), "[5678]")
	wantEqual(t, values(columnOf(t, Options{Decimal: DecimalComma}, "5,678")), "[5.678]")
	wantEqual(t, values(columnOf(t, Options{Decimal: DecimalComma}, "5.5")), "[5.5]")
	for _, file := range []string{"a;b\n1.234;2,5\n", `{"a":"1.234"}{"a":"2,5"}`, `{"a":"1.234","b":"2,5"}`} {
		_, err = mustRead(t, file, Options{}).Columns[0].Numbers()
		wantError(t, err, "1.234")
	}
	_, err = columnOf(t, Options{}, "01/02/1970").Dates()
	wantError(t, err, "line 2", "date order")
	wantEqual(t, values(columnOf(t, Options{DateOrder: MonthFirst}, "01/02/1970")), "[1]")
}

func TestNumbersAsDates(t *testing.T) {
	days, err := columnOf(t, Options{}, "25570", "19700103", "1970").Dates()
	wantEqual(t, fmt.Sprint(days, err), "[1 2 181] <nil>")
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,12}(\.[0-9]{1,12})?(e-?[0-9]{1,2})?`).Draw(t, "number")
		want, _ := strconv.ParseFloat(text, 64)
		got, ok := parseNumber(text)
		if !ok || got.value != want {
			t.Fatalf("got %v, want %v", got.value, want)
		}
	})
}

func TestARowReadsTheSameAloneAsInItsCohort(t *testing.T) {
	known := []string{"male", "female", "Yes", "2", "non-anginal pain", "", "-"}
	cells := []string{"M", "FEMALE", "true", "1", "2.0", "Non anginal_pain.", "-", "NA", "other"}
	want := []int32{0, 1, 2, 2, 3, 4, 6, Missing, Unknown}
	wantEqual(t, fmt.Sprint(columnOf(t, Options{}, cells...).CodesAmong(known)), fmt.Sprint(want))
	for row, cell := range cells {
		wantEqual(t, columnOf(t, Options{}, cell).CodesAmong(known)[0], want[row])
	}
}

func TestKeys(t *testing.T) {
	for _, header := range []string{"resting_bp", "RESTING.BP", "RestingBP", " Résting-ＢＰ "} {
		wantEqual(t, HeaderKey(header), HeaderKey("Resting BP"))
	}
	for _, pair := range [][2]string{{"q1_1", "q11"}, {"lymphocytes %", "lymphocytes #"}, {"CD4+", "CD4"}, {"?", "!"}} {
		wantEqual(t, HeaderKey(pair[0]) == HeaderKey(pair[1]), false)
	}
	for _, pair := range [][2]string{{"A+", "A-"}, {"<5", ">5"}, {"1-2", "12"}, {"12345678901234567", "12345678901234568"}} {
		wantEqual(t, ValueKey(pair[0]) == ValueKey(pair[1]), false)
	}
	wantEqual(t, UnitKey("µmol / Litre"), UnitKey("UMOL/L"))
}

func TestDescriptions(t *testing.T) {
	read := mustRead(t, "RestingBP,HbA1c (%),\"Weight, kg\",WBC [10^9/L],Drug(s),V12,fnlwgt,feature_3\n1,1,1,1,1,1,1,1\n", Options{})
	var got []string
	for _, c := range read.Columns {
		got = append(got, fmt.Sprint(c.Description, "/", c.Unit, "/", c.Opaque))
	}
	wantEqual(t, strings.Join(got, " | "), "resting bp//false | hba1c/%/false | weight/kg/false | wbc/10^9/L/false | "+
		"drug(s)//false | v12//true | fnlwgt//true | feature 3//true")
	wantEqual(t, read.Column("resting_bp"), read.Columns[0])
	wantEqual(t, read.Column("resting"), nil)
}

func once(int) int { return 1 }

func TestLikelyMissingCodes(t *testing.T) {
	glucose := []float64{85, 89, 99, 110, 116, 137, 148, 183, 197}
	for _, test := range []struct {
		values []float64
		want   string
	}{
		{glucose, "[]"},
		{append(slices.Clone(glucose), -99, 999, 999), "[{-99 1} {999 2}]"},
		{append(slices.Clone(glucose), 0, 0), "[{0 2}]"},
		{[]float64{0, 0, 0, 1, 1, 2, 3, 5, 8}, "[]"},
		{[]float64{1, 2, 3, 4, 5, 99}, "[{99 1}]"},
		{[]float64{-12, -9, -4, -1, 0, 0, 3, 6, 11}, "[]"},
	} {
		wantEqual(t, fmt.Sprint(LikelyMissingCodes(test.values, once)), test.want)
	}
}

func TestLIsLitresOrLow(t *testing.T) {
	for cells, want := range map[string]string{"2 L|4.5 L|3": "L", "61 L|95|99": "", "61 L|182 H|70 L": ""} {
		wantEqual(t, columnOf(t, Options{}, strings.Split(cells, "|")...).Unit, want)
	}
}

func TestNineAmongTwoAnswersIsAMissingCode(t *testing.T) {
	for cells, want := range map[string]string{"0|1|9|9": "[{9 2}]", "1|2|9": "[{9 1}]", "0|1|2|9": "[]", "1|2|5|9": "[]", "1|9": "[]"} {
		numbers, err := columnOf(t, Options{}, strings.Split(cells, "|")...).Numbers()
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, fmt.Sprint(LikelyMissingCodes(numbers.Values, once)), want)
	}
}

func TestOnlyBinaryNoiseIsRemoved(t *testing.T) {
	want := map[string]float64{
		".89999998": 0.9, "-98,599998": -98.6, "1.2000000476837158": 1.2, "0.30000000000000004": 0.3, "16.12000084": 16.12,
		"4.99999987654321": 4.99999987654321, "0.89999991": 0.89999991, "1234567.1": 1234567.1, "0.000000000": 0,
	}
	for cell, value := range want {
		if numbers, err := columnOf(t, Options{}, cell).Numbers(); err != nil || numbers.Values[0] != value {
			t.Errorf("%s: got %v, %v", cell, numbers, err)
		}
	}
}

func TestTheFileSettlesItsDecimalMarkButAStrayCellDoesNot(t *testing.T) {
	file := func(header, odd, usual string) *Column {
		return mustRead(t, header+"\n"+odd+"\n"+strings.Repeat(usual+"\n", 200), Options{}).Columns[0]
	}
	for _, c := range []*Column{file("a;b", "969;27.5", "3.019;24,1"), file("a;b", "969;27.5", "3.019;24"), file("a;b", "27.5;2,5", "3.019;24,1")} {
		wantEqual(t, strings.Contains(values(c), "set the decimal mark"), true)
	}
	wantEqual(t, values(file("a;b", "60,667;27,5", "61;24,1"))[:11], "[60.667 61 ")
	wantEqual(t, values(file("a;b", "1.234;27,5", "1.234;24.1"))[:7], "[1.234 ")
}
