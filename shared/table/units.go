package table

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// unitKeys maps each spelling of a simple unit to the first in its group.
var unitKeys = synonyms(`% percent pct, $ usd, € eur, £ gbp, ¥, ₩, ₹,
	kg kgs kilogram kilograms, g gram grams gm, mg, ug mcg, ng, pg, lb lbs pound pounds, oz,
	km, m meter meters metre metres, cm centimeter centimeters centimetre centimetres, mm, um, nm, in inch inches, ft feet,
	m2, cm2, mm2, cm3, mm3, 1.73m2, l liter liters litre litres, dl, ml cc, ul mcl, fl,
	mol, mmol, umol, nmol, pmol, meq, mosm, u iu unit units intlunit intlunits intunit intunits internationalunits ui ie,
	mu miu munit mintlunit, uu uiu mcunit mcu mciu mcintlunit uintlunit, ku kiu, ukat, cells, copies, beats, breaths,
	mmhg, cmh2o, kpa, bpm, hz, mv, db, gy, kcal, kj, ppm, °c degc celsius, °f degf fahrenheit, ° deg degrees,
	years year yrs yr y yo y/o y.o. yearsold yearold jahre ans anos años 세 岁 歳, months month mo mos, weeks week wks wk, days day d, h hr hrs hour hours, 24h,
	min mins minute minutes, s sec secs second seconds, ms msec, points pts, hpf, lpf, ratio, index, au, gpl, mpl`)

// UnitKey returns one spelling for the ways to write a unit, such as "mg/dL" and "MG/DL".
func UnitKey(unit string) string {
	unit = strings.ToLower(unit)
	if !isASCII(unit) {
		unit = strings.ReplaceAll(norm.NFKC.String(strings.ReplaceAll(unit, "º", "°")), "μ", "u")
	}
	if key, ok := unitKeys[unit]; ok {
		return key
	}
	parts := strings.Split(unitPunctuation.Replace(unit), "/")
	for i, part := range parts {
		if key, ok := unitKeys[part]; ok {
			parts[i] = key
		}
	}
	return strings.Join(parts, "/")
}

// equalUnits are the keys of units that give the same numbers.
var equalUnits = synonyms(`ug/l ng/ml, ng/l pg/ml, mg/l ug/ml, g/l mg/ml, mu/l uu/ml, u/l mu/ml, ku/l u/ml,
	109/l x109/l 10e9/l x10e9/l 103/ul x103/ul 10e3/ul x10e3/ul 103/mm3 k/ul k/mm3, 1012/l x1012/l 10e12/l x10e12/l 106/ul x106/ul 10e6/ul x10e6/ul`)

// singlyCharged names the tests for which an equivalent is a mole.
var singlyCharged = wordSet("sodium na natrium potassium k kalium chloride cl bicarbonate hco co gap base lactate lithium")

// SameUnit reports whether a test's numbers are the same in two units, as in ng/mL and µg/L.
func SameUnit(test, a, b string) bool {
	scale := func(unit string) string {
		key := UnitKey(unit)
		if key == "meq/l" && slices.ContainsFunc(Words(test), func(word string) bool { return singlyCharged[word] }) {
			return "mmol/l"
		}
		return cmp.Or(equalUnits[key], key)
	}
	return scale(a) == scale(b)
}

var unitPunctuation = strings.NewReplacer(" per ", "/", " ", "", "^", "", "*", "", "×", "x", "[", "", "]", "")

// isUnit reports a known unit, or any word per known unit. A closed list keeps "2nd", "3b" and
// "14 Rose St" from being numbers.
func isUnit(text string) bool {
	const longest = 24
	if len(text) > longest || len(text) == 1 && strings.Contains("DMS", text) { // As in 3D.
		return false
	}
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(UnitKey(text), "feu"), "/1.73"), "/")
	for i, part := range parts {
		// A lone letter would let in "w/d".
		isAmount := i == 0 && len(parts) > 1 && (part == "" || part == "k" || len(part) > 1 && (isLetter(part[0]) || strings.HasPrefix(part, "10")))
		if !isAmount && unitKeys[part] == "" {
			return false
		}
	}
	return true
}

// cutUnit splits a header such as "Weight (kg)" or "Weight, kg".
func cutUnit(header string) (rest, unit string) {
	text := strings.TrimRight(header, ")] ")
	if start := strings.LastIndexAny(text, "([,"); start > 0 {
		if unit = strings.TrimPrefix(strings.TrimSpace(text[start+1:]), "in "); isUnit(unit) && unit != "s" {
			if rest = strings.TrimSpace(text[:start]); strings.Count(rest, "(") == strings.Count(rest, ")") {
				return rest, unit
			}
		}
	}
	return header, ""
}
