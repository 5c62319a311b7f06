package privacy

import (
	"slices"

	"lbc/shared/table"
)

const daysPerYear = 365.25

var ageUnits = map[string]float64{"years": 1, "months": 12, "weeks": daysPerYear / 7, "days": daysPerYear, "h": 24 * daysPerYear}

// ageUnitsPerYear takes the unit from the column if it is stated, and else from the numbers' size.
func (c screenedColumn) ageUnitsPerYear() float64 {
	if !c.header.isAge() || c.Kind == table.Date {
		return 0
	}
	for _, word := range append([]string{c.Unit}, slices.Concat(c.header...)...) {
		if units, stated := ageUnits[table.UnitKey(word)]; stated && (word == c.Unit || len(word) > 1) {
			return units
		}
	}
	const oldestYears = 125
	sizes := c.sortedSizes()
	if len(sizes) == 0 {
		return 1
	}
	// The upper quartile is not moved by a missing code such as 999.
	switch typical := rankedAt(sizes, 0.75); {
	case typical <= oldestYears || typical == 999:
		return 1
	case typical <= 12*oldestYears:
		return 12
	default:
		return daysPerYear
	}
}
