package match

import (
	"math"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/internal/binning"
	"lbc/shared/table"
)

// Conversion turns a value v in one unit into Factor*v + Offset in another.
type Conversion struct {
	From, To       string
	Factor, Offset float64
}

// conversions apply only to a column with one of the words in its name, since a factor alone
// fits many pairs of units.
var conversions = []struct {
	Conversion
	words []string
}{
	{Conversion{"°C", "°F", 1.8, 32}, []string{"temp", "temperature", "fever"}},
	{Conversion{"kg", "lb", 2.20462, 0}, []string{"weight", "wt", "mass"}},
	{Conversion{"kg", "g", 1000, 0}, []string{"weight", "wt", "mass", "birthweight"}},
	{Conversion{"inches", "cm", 2.54, 0}, []string{"height", "ht", "length", "waist", "circumference"}},
	{Conversion{"m", "cm", 100, 0}, []string{"height", "ht", "length"}},
	{Conversion{"years", "months", 12, 0}, []string{"age"}},
	{Conversion{"years", "days", 365.25, 0}, []string{"age"}},
	{Conversion{"g/dL", "g/L", 10, 0}, []string{"hb", "hgb", "haemoglobin", "hemoglobin", "albumin", "protein"}},
	{Conversion{"mmol/L", "g/dL", 1.611, 0}, []string{"hb", "hgb", "haemoglobin", "hemoglobin"}},
	{Conversion{"mmol/L", "mg/dL", 18.016, 0}, []string{"glucose", "glu", "sugar"}},
	{Conversion{"mmol/L", "mg/dL", 38.67, 0}, []string{"cholesterol", "chol", "hdl", "ldl"}},
	{Conversion{"mg/dL", "µmol/L", 88.42, 0}, []string{"creatinine", "creat"}},
	{Conversion{"mg/dL", "µmol/L", 17.1, 0}, []string{"bilirubin", "bili"}},
	{Conversion{"mmol/L", "mg/dL", 88.57, 0}, []string{"triglycerides", "triglyceride", "tg"}},
	{Conversion{"mmol/L", "mg/dL", 2.801, 0}, []string{"bun"}},
	{Conversion{"mmol/L", "mg/dL", 6.006, 0}, []string{"urea"}},
	{Conversion{"mmol/L", "mg/dL", 9.008, 0}, []string{"lactate"}},
	{Conversion{"mmol/L", "mg/dL", 4.008, 0}, []string{"calcium"}},
	{Conversion{"mmol/L", "mg/dL", 2.431, 0}, []string{"magnesium"}},
	{Conversion{"mmol/L", "mg/dL", 3.097, 0}, []string{"phosphate", "phosphorus"}},
	{Conversion{"µmol/L", "µg/dL", 5.585, 0}, []string{"iron"}},
	{Conversion{"ng/mL", "nmol/L", 2.496, 0}, []string{"vitamind", "vitd"}},
	{Conversion{"ng/mL", "nmol/L", 2.266, 0}, []string{"folate"}},
	{Conversion{"ng/mL", "nmol/L", 3.467, 0}, []string{"testosterone"}},
	{Conversion{"pg/mL", "pmol/L", 3.671, 0}, []string{"estradiol", "oestradiol"}},
	{Conversion{"DDU", "FEU", 2, 0}, []string{"dimer", "ddimer"}},
}

// otherQuantities share a word with a measurement, as "length of stay" and "calcium score" do.
var otherQuantities = []string{"stay", "index", "score", "ratio", "dehydrogenase"}

func (c Conversion) reversed() Conversion {
	return Conversion{From: c.To, To: c.From, Factor: 1 / c.Factor, Offset: -c.Offset / c.Factor}
}

// UsualConversions returns those of the described column that agree with any stated unit.
func UsualConversions(description, siteUnit, frozenUnit string) (usual []Conversion) {
	words := table.Words(description)
	for i := range len(words) - 1 {
		words = append(words, words[i]+words[i+1])
	}
	named := func(listed []string) bool {
		return slices.ContainsFunc(listed, func(word string) bool { return slices.Contains(words, word) })
	}
	fits := func(stated, unit string) bool { return stated == "" || table.UnitKey(stated) == table.UnitKey(unit) }
	for _, listed := range conversions {
		for _, c := range []Conversion{listed.Conversion, listed.reversed()} {
			if named(listed.words) && !named(otherQuantities) && fits(siteUnit, c.From) && fits(frozenUnit, c.To) {
				usual = append(usual, c)
			}
		}
	}
	return usual
}

// Agrees reports whether the conversion brings the site's middle value close to the frozen one.
func (c Conversion) Agrees(shift Shift) bool {
	const closeEnough = 0.2
	return math.Abs(math.Log((c.Factor*shift.SiteMiddle+c.Offset)/shift.Middle)) < closeEnough
}

// Explains reports whether a site's values differ from a frozen column's by more than chance, and
// look like them in every level once converted. So it tells pounds from kilograms even among
// children, whose weights differ many times over. FrozenRows is as for Swapped.
func (c Conversion) Explains(shift Shift, column *binned.Column, site *binning.Distribution, frozenRows int) bool {
	if !shift.keepsWidth() {
		return false
	}
	// gap is the Kolmogorov-Smirnov distance at the cuts.
	gap := func(toSite Conversion) (widest float64) {
		below, shares := 0.0, column.Shares(0)
		for i, cut := range column.Cuts {
			below += shares[i]
			widest = max(widest, math.Abs(below-float64(site.Below(toSite.Factor*cut+toSite.Offset))/float64(site.Rows())))
		}
		return widest
	}
	const oneInAThousand = 1.95
	asItIs := gap(Conversion{Factor: 1})
	return asItIs > oneInAThousand*math.Sqrt(1/float64(site.Rows())+1/float64(max(frozenRows, 1))) && gap(c.reversed()) < asItIs/2
}

// UnitInName returns the unit that ends a header such as "weight_lb", or "".
func UnitInName(header string) string {
	words := table.Words(header)
	if len(words) < 2 {
		return ""
	}
	if unit := table.UnitKey(words[len(words)-1]); slices.Contains([]string{"kg", "lb", "cm", "mm", "years", "months", "days"}, unit) {
		return unit
	}
	return ""
}
