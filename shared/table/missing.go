package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	missingWords = wordSet(`na n/a n.a. n.a nan nat null unk ? ?? . <na> <null> (null) \n (blank) missing nask asku navu
		#n/a #na #nv #n/d #n/b #i/t #saknas #н/д`)
	// failedCell is a spreadsheet's error in any language, or one of SAS's and Stata's kinds of missing.
	failedCell = regexp.MustCompile(`^(#[¡¿]?[\pL/0]+[!?]|Err:5\d\d|\.[A-Za-z_])$`)
	// missingNumberWords are values among categories, but stand for no number.
	missingNumberWords = wordSet(`none nil unknown - -- --- – — .. * nd n.d. n/d k.a. k.a n.b. n.v.t. s/d nk nr ni inf -inf +inf infinity -infinity
		not_done not_measured not_recorded not_available not_applicable not_known not_tested no_data pending refused
		not_requested not_ordered not_performed not_taken not_collected not_obtained not_assessed not_indicated not_documented cancelled`)
	// undetectedWords stand for a result below what the assay can measure.
	undetectedWords = wordSet(`undetectable undetected not_detected target_not_detected tnd negative neg <lod <loq <lloq blq bql bdl`)
)

// IsMissing reports whether a cell says that nothing was recorded. "None" and "Na" are values.
func IsMissing(cell string) bool {
	return cell == "" || len(cell) <= 7 && cell != "Na" && !isDigit(cell[0]) && missingWords[strings.ToLower(cell)] || hasFailed(cell)
}

func hasFailed(cell string) bool {
	return len(cell) > 1 && (cell[0] == '#' || cell[0] == '.' && len(cell) == 2 && !isDigit(cell[1]) || strings.HasPrefix(cell, "Err:")) &&
		failedCell.MatchString(cell)
}

func isMissingNumber(cell string) bool {
	if cell == "" || len(cell) > 14 || isDigit(cell[0]) {
		return cell == ""
	}
	word := strings.ReplaceAll(strings.ToLower(cell), " ", "_")
	return missingWords[word] || missingNumberWords[word] || hasFailed(cell)
}

func isUndetected(cell string) bool {
	return cell != "" && len(cell) < 20 && !isDigit(cell[0]) && undetectedWords[strings.ReplaceAll(strings.ToLower(cell), " ", "_")]
}

// MissingCode is a number that probably stands for "not measured".
type MissingCode struct {
	Value float64
	Count int
}

// customaryCodes are the only values that LikelyMissingCodes names, so it reveals no measurement.
var customaryCodes = []float64{-99999, -9999, -9998, -9997, -8888, -7777, -999.9, -999, -998, -997, -996, -888, -777, -666, -99.9, -99, -98, -97,
	-88, -77, -66, -9, -8, -7, -1, 0, 77, 88, 97, 98, 99, 99.9, 555, 666, 777, 888, 991, 992, 993, 994, 995, 996, 997, 998, 999, 999.9,
	5555, 6666, 7777, 8888, 9995, 9996, 9997, 9998, 9999, 77777, 88888, 99997, 99998, 99999, 777777, 888888, 999997, 999998, 999999}

// LikelyMissingCodes returns the customary codes, such as -99, 999 or a spike at 0, that lie far
// from all the column's other values. Rows says how often each of its values occurs.
func LikelyMissingCodes(values []float64, rows func(i int) int) []MissingCode {
	if codes := digitsAmongAnswers(values, rows); codes != nil {
		return codes
	}
	counts := make([]int, len(customaryCodes))
	low, high := math.Inf(1), math.Inf(-1)
	var others, sum, squares float64
	for i, value := range values {
		if code, found := slices.BinarySearch(customaryCodes, value); found {
			counts[code] += rows(i)
		} else {
			weight := float64(rows(i))
			low, high, others, sum, squares = min(low, value), max(high, value), others+weight, sum+weight*value, squares+weight*value*value
		}
	}
	// In a yes-or-no column the only other value is 1, since 0 is counted among the codes.
	if others < 5 || low == high && low != 1 {
		return nil
	}
	spread := math.Sqrt(max(0, squares/others-sum*sum/others/others))
	// Codes that carry on from the other values, as 97 to 99 do in a saturation, are values too.
	for i, code := range customaryCodes {
		if counts[i] > 0 && code > high && code <= high+1 {
			high = code
		}
	}
	var codes []MissingCode
	for i, code := range customaryCodes {
		gap := max(low-code, code-high)
		// A gap of 1 is only the next whole number, as 0 is to a count.
		detached := gap > 1 && gap > 2*spread
		switch {
		case code == 0:
			detached = low > 1 && gap > spread/2 && counts[i] > 1 && float64(counts[i]) < others
		case code > 0 && (code < 100 || code == 555 || code == 666):
			detached = detached && (counts[i] > 1 || gap > high)
		case code < 0 && low >= 0:
			detached = code < -1 || counts[slices.Index(customaryCodes, 0)] == 0 && low > 1 || high > 10
		}
		if counts[i] > 0 && detached {
			codes = append(codes, MissingCode{Value: code, Count: counts[i]})
		}
	}
	return codes
}

// digitsAmongAnswers returns the 7s, 8s and 9s of a column that otherwise holds 0 and 1, or 1 and 2.
func digitsAmongAnswers(values []float64, rows func(i int) int) (codes []MissingCode) {
	var counts [10]int
	for i, value := range values {
		if value == 0 || value == 1 || value == 2 || value == 7 || value == 8 || value == 9 {
			counts[int(value)] += rows(i)
		} else {
			return nil
		}
	}
	for digit := 7; digit <= 9 && counts[1] > 0 && (counts[0] == 0) != (counts[2] == 0); digit++ {
		if counts[digit] > 0 {
			codes = append(codes, MissingCode{Value: float64(digit), Count: counts[digit]})
		}
	}
	return codes
}

// IsCustomaryCode reports a number, such as -99 or 999, that people write for "not measured".
func IsCustomaryCode(value float64) bool {
	return slices.Contains(customaryCodes, value)
}

// isBlank reports a cell that holds no result. MIMIC writes ___ for one that it removed.
func (c *Column) isBlank(row int) bool {
	cell := c.Text(row)
	return cell == "" || !isDigit(cell[0]) && (saysMissing(cell) || cell == "___" || noResults[strings.ToLower(cell)]) || c.entry.meansMissing(cell)
}

// noResults are what a laboratory reports for a test that failed. Some words are findings unless they are said of the sample.
var noResults = func() map[string]bool {
	phrases := map[string]bool{"quantity not sufficient": true, "test not performed": true, "see comment": true, "see note": true}
	failures := strings.Fields("pending cancelled canceled hemolysed hemolyzed haemolysed haemolyzed clotted lipemic lipaemic qns tnp")
	for _, word := range failures {
		phrases[word], phrases["grossly "+word] = true, true
	}
	for _, word := range append(failures, "insufficient", "inadequate", "unsuitable", "rejected", "contaminated", "no") {
		for _, sample := range []string{"sample", "specimen"} {
			phrases[word+" "+sample], phrases[sample+" "+word] = true, true
		}
	}
	return phrases
}()
