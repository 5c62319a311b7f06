package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/table/internal/icd"
	"lbc/shared/table/recipe"
)

var (
	diagnosisWords = wordSet(`icd dx diag diagnosis diagnoses diagnose diagnosen diagnostic comorbidity comorbidities condition
		pdx sdx odx dxcode diagcode icdcode hauptdiagnose nebendiagnose nebendiagnosen`)
	// Procedures, tumours' sites and records' numbers can look like diagnoses. A cause of death or of readmission
	// is one, but no later check could tell that the conditions had come from it.
	notDiagnosisWords = wordSet(`procedure proc pr pcs operation version age year years days time month months count number n id seq concept o topography site
		death died readmission readmit`)
	codeWords = wordSet("icd code codes dxcode diagcode icdcode source")
	rankWords = wordSet("primary principal main secondary other first admit admitting admission discharge final list all cd")

	// commaCode is an ICD-9 code that a spreadsheet took for a number with a decimal comma.
	commaCode = regexp.MustCompile(`^\d{1,3},\d{1,2}$`)
)

// codesIn splits a cell such as "I50.9; E11.9". It passes over words, as in "I50.9 Heart failure" or "Heart failure (I50.9)".
func codesIn(cell string) (codes []icd.Code) {
	if commaCode.MatchString(cell) {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	worded := false
	for part := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(";,|/[](){}\"'\n", r) }) {
		words := strings.Fields(part)
		for _, word := range words {
			code, ok := icd.Parse(strings.Trim(word, ":"))
			// After words, a bare number is a year or a count, as in "Stroke (2019)", except in "4280 Heart failure; 486 Pneumonia".
			if worded && strings.Trim(word, "0123456789") == "" {
				ok = ok && len(word) > 2 && len(words) > 1 && len(codes) > 0 && codes[0].Version != 10
			}
			if !ok {
				worded = true
				break
			}
			codes = append(codes, code)
		}
	}
	return codes
}

// codeText is a cell, or its label where a statistics program has numbered the codes.
func (c *Column) codeText(row int) string {
	cell := c.Text(row)
	if c.labels != nil && codesIn(c.Label(cell)) != nil {
		return c.Label(cell)
	}
	return cell
}

// sampleCodes returns some of the cells that say anything, however few the column has.
func (c *Column) sampleCodes() (cells []string) {
	const sampleSize = 500
	for i := 0; i < c.table.Rows && len(cells) < sampleSize; i++ {
		if cell := c.codeText(scatter(i, c.table.Rows)); !isMissingNumber(cell) && strings.Trim(cell, "0.[]{}") != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

// HoldsDiagnoses reports a column of ICD-9 or ICD-10 codes.
func (c *Column) HoldsDiagnoses() bool {
	named := c.hasWord(diagnosisWords)
	if !named && c.key != "code" && c.key != "codes" || c.hasWord(notDiagnosisWords) || c.Coded || c.holdsProcedures() {
		return false
	}
	cells, found, lettered := c.sampleCodes(), 0, false
	for _, cell := range cells {
		codes := codesIn(cell)
		if len(cell) >= 3 && len(codes) > 0 && (codes[0].Version == 10 || named && (!isDigit(cell[0]) || isDigit(cell[1]) && isDigit(cell[2]))) {
			found, lettered = found+1, lettered || !isDigit(cell[0])
		}
	}
	return 2*found > len(cells) && (lettered || c.namesCodes())
}

// namesCodes reports a header under which bare numbers are codes: "primary_dx" or "clm_dx3", but not "ldh_at_diagnosis".
func (c *Column) namesCodes() bool {
	return c.hasWord(codeWords) || isDigit(c.key[len(c.key)-1]) ||
		!slices.ContainsFunc(Words(c.Name), func(word string) bool { return !diagnosisWords[word] && !rankWords[word] })
}

// groups reports a column whose diagnoses the plan turns into conditions.
func (s *shaper) groups(t *Table, c *Column) bool {
	// Where training had codes, a few patients may have none. In a cohort, they were not exported.
	holds := c.HoldsDiagnoses() || s.plan.Codes == recipe.Groups && s.Rows < tooManyForChance &&
		c.hasWord(diagnosisWords) && !c.hasWord(notDiagnosisWords) && c.namesCodes() && c.sampleCodes() == nil && !c.holdsProcedures()
	return s.plan.Codes != recipe.AsIs && holds && !c.Hidden && (c.Role == "" || c.Role == RolePredictor) &&
		!t.among(slices.Concat(s.plan.Leave, s.plan.Outcomes), c)
}

// reading is what a cell's codes amount to in each version, and in its column's usual one.
type reading struct {
	nine, ten, usual    icd.Set
	showsNine, showsTen bool
}

func (r reading) with(other reading) reading {
	return reading{r.nine | other.nine, r.ten | other.ten, r.usual | other.usual, r.showsNine || other.showsNine, r.showsTen || other.showsTen}
}

// codeReader returns a function that reads a row of the column, and each different cell only once.
func (c *Column) codeReader(pointed bool) func(row int) reading {
	known, headed, usual := map[string]reading{}, c.headedVersion(), c.usualVersion()
	return func(row int) reading {
		r, ok := known[c.Text(row)]
		if ok {
			return r
		}
		for _, code := range codesIn(c.codeText(row)) {
			if pointed {
				code = code.Padded()
			}
			r = r.with(reading{
				code.Conditions(cmp.Or(headed, 9)), code.Conditions(cmp.Or(headed, 10)), code.Conditions(cmp.Or(headed, usual)),
				code.Version == 9, code.Version == 10,
			})
		}
		known[c.Text(row)] = r
		return r
	}
}

// conditionsOf returns what each row's codes amount to. A V or E code is of the version that its header states,
// or else the row's other codes show, or a column states, or the column's other codes show.
func (s *shaper) conditionsOf(t *Table, columns []*Column) []icd.Set {
	stated := first(t.where(func(c *Column) bool {
		return strings.HasSuffix(c.key, "version") || c.key == "codesystem" || c.key == "vocabularyid"
	}))
	pointed := s.checkNumericCodes(columns)
	readings := make([]reading, t.Rows)
	for _, c := range columns {
		read, flag, acquired := c.codeReader(pointed), t.admissionFlag(c), 0
		for row := range readings {
			if flag != nil && ValueKey(flag.Text(row)) == KeyNo {
				acquired++
			} else {
				readings[row] = readings[row].with(read(row))
			}
		}
		if acquired > 0 {
			s.notify("Left out %s in %q that %q marks as not present on admission. To count them, remove that column.", counted(acquired, "code"), c.Name, flag.Name)
		}
	}
	sets := make([]icd.Set, t.Rows)
	for row, r := range readings {
		if r.showsNine == r.showsTen && stated != nil {
			version := versionIn(stated.Text(row))
			r.showsNine, r.showsTen = version == 9, version == 10
		}
		switch {
		case r.showsNine == r.showsTen:
			sets[row] = r.usual
		case r.showsNine:
			sets[row] = r.nine
		default:
			sets[row] = r.ten
		}
	}
	return sets
}

// numericCode matches an ICD-9 code that a spreadsheet would take for a number, and gives any point.
var numericCode = regexp.MustCompile(`^(?:\d{1,3}([.,])\d?[1-9]0?|\d{4,5}(?:\.0)?)$`)

// checkNumericCodes reports ICD-9 codes with points, among which 278 is 278.00. Without points, lost zeros
// cannot be restored, so it tells the user of them.
func (s *shaper) checkNumericCodes(columns []*Column) (pointed bool) {
	const manyCodes = 200
	plain, zeros := map[string]bool{}, false
	for _, c := range columns {
		for _, cell := range c.sampleCodes() {
			if parts := numericCode.FindStringSubmatch(cell); parts != nil && parts[1] != "" {
				return true
			} else if parts != nil {
				plain[cell], zeros = true, zeros || cell[0] == '0'
			}
		}
	}
	if len(plain) >= manyCodes && !zeros {
		s.notify("The ICD-9 codes in %q seem to have lost their leading zeros, so the infection 04104 would pass for the infarction 4104. Export them as text.", columns[0].Name)
	}
	return false
}

var (
	// presentOnAdmission matches the key of a column that says whether a diagnosis was.
	presentOnAdmission = regexp.MustCompile(`(^|\d|dx|diag|diagnosis|clm)poa|presentonadmi`)
	endNumber          = regexp.MustCompile(`(?:icd(?:9|10)\D*|0*(\d*)\D*)$`)
)

// admissionFlag returns the column that says which of a column's codes were present on admission, or nil.
// Their headers have the same number. In a main table, a bare "poa" may be a power of attorney.
func (t *Table) admissionFlag(codes *Column) *Column {
	number := func(c *Column) string { return endNumber.FindStringSubmatch(c.key)[1] }
	return first(t.where(func(c *Column) bool {
		return presentOnAdmission.MatchString(c.key) && number(c) == number(codes) && (c.key != "poa" || t.name != "")
	}))
}

func versionIn(text string) icd.Version {
	switch {
	case strings.Contains(text, "10"):
		return 10
	case strings.Contains(text, "9"):
		return 9
	default:
		return 0
	}
}

func (c *Column) headedVersion() icd.Version {
	if _, after, found := strings.Cut(c.key, "icd"); found && (strings.HasPrefix(after, "9") || strings.HasPrefix(after, "10")) {
		return versionIn(after[:min(2, len(after))])
	}
	return 0
}

func (c *Column) usualVersion() icd.Version {
	var shown icd.Version
	for _, cell := range c.sampleCodes() {
		for _, code := range codesIn(cell) {
			if code.Version != 0 && shown != 0 && code.Version != shown {
				return 0
			}
			shown = max(shown, code.Version)
		}
	}
	return shown
}
