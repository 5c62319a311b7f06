package prepare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/match"
	"lbc/shared/table"
)

func (p placed) accepted() bool {
	return p.accept || hasName(p.from.settings.Accept, p.of.column.Name)
}

// compare stops if a frozen column seems to mean something else in this file.
func (p placed) compare() {
	compare := p.compareCategories
	if p.of.column.Kind == binned.Number {
		compare = p.compareNumbers
	}
	switch problem := compare(); {
	case problem == nil:
	case p.accepted():
		p.from.log.note(acceptedProblem(*problem))
	default:
		p.from.log.stop(problemWithWaysOn(*problem))
	}
}

// units returns the column's unit here and where it was frozen, where they are stated.
func (c *choice) units(frozen *binned.Column) (here, there string) {
	here, there = c.unit(), cmp.Or(frozen.Unit, match.UnitInName(frozen.Name))
	if !c.converted() {
		here = cmp.Or(here, match.UnitInName(c.Name))
	}
	if here == "L" && strings.Contains(there, "/") {
		here = "" // A concentration of "61 L" is flagged as low, and is not in litres.
	}
	return here, there
}

func (p placed) compareNumbers() *Notice {
	c, column, log := p.choice, &p.of.column, p.from.log
	rows, shift := p.spread.Rows(), match.Numbers(column, p.spread)
	unit, frozenUnit := c.units(column)
	var usual []match.Conversion
	if !c.converted() {
		usual = match.UsualConversions(column.Description, unit, frozenUnit)
	}
	likely := slices.IndexFunc(usual, func(u match.Conversion) bool { return u.Explains(shift, column, p.spread, p.of.frozenRows) })
	explained := likely >= 0
	if !explained {
		likely = slices.IndexFunc(usual, func(u match.Conversion) bool { return u.Agrees(shift) || unit != "" && frozenUnit != "" })
	}
	convert := convertWay(c)
	if likely >= 0 {
		convert = usualConversionWay(c, usual[likely])
	}
	otherUnit := rows > 0 && unit != "" && frozenUnit != "" && !table.SameUnit(column.Description, unit, frozenUnit)
	// Laboratories have more names for one unit than SameUnit knows.
	looksAlike := rows >= 10 && !shift.Gross && math.Abs(math.Log(shift.Factor)) < math.Log(1.25)
	zeros := p.spread.Below(math.SmallestNonzeroFloat64) - p.spread.Below(0)
	if column.Range == nil || column.Range.Low <= 0 {
		zeros = 0
	}
	switch offset := match.CodeOffset(column, p.spread); {
	case rows > 0 && c.converted() && c.settings.From != "" && c.Unit != "" && !table.SameUnit(column.Description, c.Unit, c.settings.From):
		return new(convertedFromOtherUnit(c).offer(convert))
	case p.unfamiliar >= 3 && p.unfamiliar > rows:
		return new(mostlyNoNumbers(c, column))
	case offset != 0:
		return new(codesMoved(c, column, p.spread.Values, offset))
	case otherUnit && !looksAlike:
		return new(statedUnitsDiffer(c, column, unit, frozenUnit).offer(convert))
	case shift.Gross && 2*zeros > rows:
		return new(mostlyZero(c, column, zeros))
	case shift.Gross || explained:
		return new(seemsInOtherUnit(c, column, shift, rows).offer(convert))
	}
	if otherUnit {
		log.note(unitsDifferInName(c, column, unit, frozenUnit).offer(convert))
	}
	_, words := reviewLevels(column, p.counts, true)
	if top := slices.MaxFunc(words, func(a, b LevelReview) int { return a.Count - b.Count }); rows >= binned.MinSiteRows &&
		top.Share >= 0.9 && top.FrozenShare <= 0.5 {
		log.note(oneWordForAll(c, column, top).offer(convert))
	}
	if shift.Outside > 0 {
		log.note(outsideRange(c, column, shift.Outside, zeros > 0))
	}
	return nil
}

func (p placed) compareCategories() *Notice {
	c, column, log := p.choice, &p.of.column, p.from.log
	switch {
	case holdsOwnTexts(column, p.of.frozenRows):
		if p.unfamiliar > 0 {
			log.note(unfamiliarTexts(c, column, p.unfamiliar))
		}
	case p.isRespelled():
		return new(respelled(c, column, p.unfamiliar))
	case p.isSwapped():
		return new(swapped(p))
	case p.unfamiliar > 0:
		log.note(unfamiliarValues(p))
	}
	return nil
}

func namedValues(column *binned.Column) (named []string) {
	for _, level := range column.Levels {
		if !level.Pooled && !level.Unnamed {
			named = append(named, level.Value)
		}
	}
	return named
}

func (p placed) isRespelled() bool {
	column := &p.of.column
	// Patients chosen for one rare value are a slice, not another spelling.
	if column.Pool() >= 0 && len(p.fileValues) == 1 {
		return false
	}
	// Beside a 2 and no 0, a 1 need not mean yes, however few the rows.
	onesInDoubt := p.hasBareCodes() && p.unfamiliar > 0 &&
		slices.EqualFunc(p.fileValues, []string{table.KeyYes, "2"}, func(v ValueCount, key string) bool { return table.ValueKey(v.Value) == key }) &&
		slices.ContainsFunc(namedValues(column), func(value string) bool { return !isCode(value) && table.ValueKey(value) == table.KeyYes })
	return onesInDoubt || match.Respelled(column, p.counts, p.unfamiliar)
}

// isSwapped suspects only the codes that sites assign either way round: a lone pair of 0 and 1, or 1 and 2.
// Two of several grades are a different mix of patients.
func (p placed) isSwapped() bool {
	const strayShare = 0.05
	column := &p.of.column
	named := namedValues(column)
	if !p.hasBareCodes() && slices.ContainsFunc(named, func(value string) bool { return !isCode(value) }) ||
		slices.ContainsFunc(named, func(value string) bool {
			return isCode(value) && !slices.Contains([]string{"0", "1", "2"}, table.ValueKey(value))
		}) ||
		slices.ContainsFunc(column.Levels, func(l binned.Level) bool { return l.Blank }) || p.ticks != nil {
		return false
	}
	// A 9 or 99 beside the two codes is no third grade.
	others := 0
	for _, value := range p.fileValues {
		if value.Word == "" && slices.Contains([]string{"0", "1", "2", "3", "4"}, table.ValueKey(value.Value)) {
			others += value.Count
		}
	}
	return float64(others) <= strayShare*float64(len(p.from.rows)) && match.Swapped(column, p.counts, p.of.frozenRows)
}

// holdsOwnTexts reports a column that was kept as written, with too many values for each to be shared.
func holdsOwnTexts(column *binned.Column, frozenRows int) bool {
	return len(column.Levels) > 2 && (len(column.Levels)-1)*binned.MinPatients > frozenRows
}
