package privacy

import (
	"regexp"
	"strings"

	"lbc/shared/internal/vocabulary"
	"lbc/shared/table"
)

const (
	monthPattern  = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	streetPattern = `(street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|drive|dr|court|ct|way|place|pl|terrace|close|crescent|square|highway|hwy|parkway|circle)`
)

// cellPatterns find an identifier anywhere in a lower-case cell. A pattern runs only on a cell that
// has its fewest digits and one of its marks.
var cellPatterns = []struct {
	kind    Identifier
	digits  int
	marks   string
	pattern *regexp.Regexp
}{
	{EmailAddresses, 0, "@", regexp.MustCompile(`[^\s@]@[\pL\d-]+\.[\pL\d.-]*\pL{2}`)},
	{WebAddresses, 0, ".:", regexp.MustCompile(`\b(https?|ftp)://|\bwww\.\w|\w\.(com|org|net|edu|gov)(/|$)`)},
	{WebAddresses, 4, ".", regexp.MustCompile(`\b\d{2,3}(\.\d{1,3}){3}\b`)},
	{Licences, 2, ":-", regexp.MustCompile(`\b[0-9a-f]{2}([:-][0-9a-f]{2}){5}\b`)},
	{WebAddresses, 1, ":", regexp.MustCompile(`\b[0-9a-f]{4}(:[0-9a-f]{0,4}){2,7}\b`)},
	{NationalIDs, 9, "- ", regexp.MustCompile(`\b\d{3}[- ]\d{2}[- ]\d{4}\b|\b\d{6}-\d{7}\b`)},
	{Dates, 4, "-/.", regexp.MustCompile(`\b(19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\b\d\d?[-/.]\d\d?[-/.](19|20)\d\d\b`)},
	{Dates, 3, " -", regexp.MustCompile(`\b\d\d?[ -]` + monthPattern + `[ ,-]+\d\d|\b` + monthPattern + ` \d\d?(st|nd|rd|th)?,? \d{4}`)},
	{PhoneNumbers, 7, "-. +", regexp.MustCompile(`\+\d[\d ().-]{7,}\d|\(\d{2,5}\) ?\d{3,4}[-. ]?\d{3,4}|\b\d{2,4}[-. ]\d{3,4}[-. ]\d{4}\b|\b0\d{1,4}[-. /]\d[\d .-]{5,}\d|\b0\d{4}[- ]\d{6}\b|^[2-9]\d\d-\d{3}[1-9]$`)},
	{Addresses, 1, " ", regexp.MustCompile(`\b\d+[a-z]?,? (\w+ ){0,2}(\pL{3,}|\d+(st|nd|rd|th)) ` + streetPattern + `\b\.?(,|$| (apt|suite|unit|[nsew]{1,2})\b)|\bp\.? ?o\.? box \d|(stra(ss|ß)e|str\.|weg|gasse|straat) \d|\b(rue|calle|avenida) \pL+.* \d|\d,? rue `)},
	{Addresses, 2, " -", regexp.MustCompile(`\b[a-z]{1,2}\d[a-z\d]? \d[abd-hjlnp-uw-z]{2}$|^[a-z]\d[a-z] \d[a-z]\d$|\b\d{5}-\d{4}\b|, [a-z]{2} \d{5}\b`)},
	{Addresses, 10, ".", regexp.MustCompile(`\d\.\d{4,}[,; ]+-?\d{1,3}\.\d{4,}`)},
	{Biometrics, 0, ".", regexp.MustCompile(`\.(jpe?g|png|tiff?|dcm|wav)$`)},
	{RecordNumbers, 4, "-", regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}|\b\d{4}(-\d{4}){2}`)},
}

var (
	// longCode is a long run of digits, or a long mix of digits and letters.
	longCode = regexp.MustCompile(`\d{6}|[a-z][-_#]?\d{5}|\b[a-z]{2,}[-_#]?\d{4}\b|\b([a-z]*\d+[a-z]+\d[a-z\d]{6,})\b|\b\d{4}( \d{4}){2}`)
	// band is a range of amounts, such as "100000-199999" or ">= 250000", or a period such as "fy2020".
	band = regexp.MustCompile(`[<>]|000\b|999\b|^[a-z]+[-_ ]?(19|20)\d\d$`)
)

// identifierIn returns the kind of identifier that a cell holds, or "".
func identifierIn(cell string) Identifier {
	digits := countDigits(cell)
	if digits >= 2 && table.IsDate(cell) && !isNumberList(cell) {
		return Dates
	}
	cell = strings.ToLower(cell)
	for _, p := range cellPatterns {
		if digits >= p.digits && strings.ContainsAny(cell, p.marks) && p.pattern.MatchString(cell) {
			return p.kind
		}
	}
	if digits >= 4 && longCode.MatchString(cell) && !band.MatchString(cell) && !decimalNumber.MatchString(cell) {
		return RecordNumbers
	}
	return ""
}

// HoldsContact reports an identifier such as a date or a phone number in the name of a thing, whose long number is a code.
func HoldsContact(name string) bool {
	kind := identifierIn(name)
	return kind != "" && kind != RecordNumbers
}

var decimalNumber = regexp.MustCompile(`^-?\d*[.,]\d+$`)

// isNumberList reports a list such as "5, 10, 20", which is no date though its numbers could be one.
func isNumberList(cell string) bool {
	return strings.Trim(cell, "0123456789, ") == ""
}

func countDigits(cell string) int {
	digits := 0
	for i := range len(cell) {
		if cell[i]-'0' <= 9 {
			digits++
		}
	}
	return digits
}

// MayIdentify reports whether one cell, taken alone, could be an identifier, a name or a note.
func MayIdentify(cell string) bool {
	const longest = 32
	return len(cell) > longest || len(cell) > 3 && countDigits(cell) > 0 || identifierIn(cell) != "" ||
		!vocabulary.Ordinary("", []string{cell})[0]
}
