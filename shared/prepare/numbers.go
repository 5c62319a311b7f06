package prepare

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/binning"
	"lbc/shared/table"
)

// Ages from pooledAge years on are one level, and up to oldestAge none is taken for a missing code.
const (
	pooledAge = 90
	oldestAge = 120
)

// readNumbers returns a column's numbers as the file has them, with dates as years or ages.
func (c *choice) readNumbers() (*table.Numbers, error) {
	if c.asAge() {
		return c.readAges()
	}
	if c.Kind == table.Date {
		dates, err := c.readDates()
		for row, day := range dates.Values {
			dates.Values[row] = 1970 + day/daysPerYear
		}
		return dates, err
	}
	numbers, err := c.Numbers()
	cells, meanings := c.recoding(nil)
	if err != nil || len(cells) == 0 {
		return numbers, err
	}
	recoded := *numbers
	recoded.Values = slices.Clone(numbers.Values)
	codes := c.CodesAmong(cells)
	for row, code := range codes {
		if code < 0 {
			continue
		}
		if value, err := strconv.ParseFloat(meanings[code], 64); err == nil && !math.IsInf(value, 0) {
			recoded.Values[row] = value
		} else if meanings[code] == "" {
			recoded.Values[row] = math.NaN()
		}
	}
	recoded.Unreadable = slices.DeleteFunc(slices.Clone(numbers.Unreadable), func(row int) bool { return codes[row] >= 0 })
	return &recoded, nil
}

func (c *choice) convert(value float64) float64 {
	if !c.converted() {
		return value
	}
	// The product is rounded on its own, so that no processor fuses it with the sum.
	converted := float64(value*cmp.Or(c.settings.Factor, 1)) + c.settings.Offset
	return max(-math.MaxFloat64, min(converted, math.MaxFloat64))
}

// unitsPerYear is 0 unless the column is an age.
func (c *choice) unitsPerYear() float64 {
	if c.asAge() {
		return 1
	}
	return c.verdict.AgeUnitsPerYear
}

// isReal reports a number that must not be taken for a missing code, however it looks.
func (c *choice) isReal(value float64) bool {
	return slices.Contains(c.settings.Real, value) || value > 0 && value < oldestAge*c.unitsPerYear()
}

// distribute counts the prepared rows as levels are fitted to them: without the likely missing codes,
// and with the oldest patients as one age. It returns nil if a part cannot be read.
func (f *fit) distribute(parts []part) *binning.Distribution {
	read := make([]*table.Numbers, len(parts))
	var written *binning.Distribution
	for i, p := range parts {
		var err error
		if read[i], err = p.readNumbers(); err != nil {
			return nil
		}
		written = binning.Distribute(inRows(read[i].Values, p.from.rows), p.from.patients)
		for _, code := range table.LikelyMissingCodes(written.Values, written.Count) {
			if p.isReal(code.Value) || slices.Contains(f.column.MissingCodes, code.Value) {
				continue
			}
			// A zero is often real, so only the user makes it missing.
			if f.findings = append(f.findings, likelyMissingCode(p.choice, code)); code.Value != 0 {
				f.column.MissingCodes = append(f.column.MissingCodes, code.Value)
			}
		}
	}
	if len(parts) == 1 && parts[0].fitsAsWritten(read[0], f.column.MissingCodes) {
		return written
	}
	patients, _ := stackedPatients(parts)
	return binning.Distribute(stack(parts, func(i int) []float64 {
		return parts[i].valuesToFit(read[i], slices.Concat(f.column.MissingCodes, parts[i].settings.Missing))
	}), patients)
}

func (c *choice) fitsAsWritten(numbers *table.Numbers, missingCodes []float64) bool {
	return c.unitsPerYear() == 0 && !c.converted() && len(missingCodes) == 0 && numbers.Censored == nil
}

func (p part) valuesToFit(numbers *table.Numbers, missingCodes []float64) []float64 {
	ceiling := cmp.Or(pooledAge*p.unitsPerYear(), math.Inf(1))
	values := make([]float64, len(numbers.Values))
	for row, value := range numbers.Values {
		if values[row] = p.convert(min(value, ceiling)); slices.Contains(missingCodes, value) && isExact(numbers, row) {
			values[row] = math.NaN()
		}
	}
	if numbers.Censored != nil {
		p.placeLimits(values, numbers.Censored, p.from.rows)
	}
	return values
}

func isExact(numbers *table.Numbers, row int) bool {
	return numbers.Censored == nil || numbers.Censored[row] == 0
}

// fitNumber fixes a number's levels from its distribution.
func (f *fit) fitNumber(parts []part) {
	c, settings := parts[0].choice, &parts[0].from.settings
	cuts := c.settings.Cuts
	if len(cuts) == 0 && !c.converted() {
		cuts = c.Cuts
	}
	bins := cmp.Or(len(c.settings.Words), len(settings.LevelWords), settings.Bins, DefaultBins)
	if len(cuts) > 0 {
		bins = len(cuts) + 1
	}
	words := binning.Words(bins)
	for _, chosen := range [][]string{settings.LevelWords, c.settings.Words} {
		if len(chosen) == bins {
			words = chosen
		}
	}
	perYear := c.unitsPerYear()
	if above := slices.IndexFunc(cuts, func(cut float64) bool { return cut > c.convert(pooledAge*perYear) }); perYear > 0 && above >= 0 {
		cuts, words = cuts[:above], words[:max(above+1, 2)]
		f.findings = append(f.findings, oldCutsUnused(c))
	}
	column := &f.column
	_, rows := stackedPatients(parts)
	column.Range = f.distribution.Range()
	column.Cuts, column.Levels = f.distribution.Levels(words, cuts, rows)
	if column.Range == nil {
		return
	}
	for _, value := range c.settings.Real {
		column.Range.Low, column.Range.High = min(column.Range.Low, c.convert(value)), max(column.Range.High, c.convert(value))
	}
	if perYear > 0 && column.Range.High >= c.convert(pooledAge*perYear) {
		column.Range.High = math.Ceil(c.convert(oldestAge * perYear))
	}
}

// levelNumbers gives each row its level, with no regard to the other rows. The range is checked on
// the exact value, before it is lost.
func (r *reading) levelNumbers(p part, column *binned.Column, numbers *table.Numbers, frozen bool) {
	limits := *cmp.Or(column.Range, &binned.Range{Low: math.Inf(-1), High: math.Inf(1)})
	codes := slices.Concat(slices.DeleteFunc(slices.Clone(column.MissingCodes), p.isReal), p.settings.Missing)
	var strayCodes []float64
	// The file's own numbers serve until one of them has to change.
	shared, plain := numbers.Censored == nil, !p.converted() && len(codes) == 0 && numbers.Censored == nil
	if r.values = numbers.Values; !shared {
		r.values = slices.Clone(r.values)
	}
	usual := limits
	if !plain {
		usual = binned.Range{Low: math.Inf(1), High: math.Inf(-1)}
	}
	for row := nextOutside(usual, numbers.Values, 0); row < len(numbers.Values); row = nextOutside(usual, numbers.Values, row+1) {
		written := numbers.Values[row]
		value, exact := p.convert(written), isExact(numbers, row)
		// Whatever its limit, a result that was too low to measure is no outlier.
		if !exact && numbers.Censored[row] < 0 {
			value = max(value, limits.Low)
		}
		switch outside := value < limits.Low || value > limits.High; {
		case exact && slices.Contains(codes, written):
			value = math.NaN()
		case exact && outside && written != 0 && table.IsCustomaryCode(written) && !p.isReal(written):
			value, r.warnings[row], strayCodes = math.NaN(), warnFar(column, true), append(strayCodes, written)
		case outside && p.from.model != nil:
			r.warnings[row] = warnFar(column, false)
		}
		if value != written {
			if shared {
				r.values, shared = slices.Clone(r.values), false
			}
			r.values[row] = value
		}
	}
	r.cells, r.unfamiliar = binning.Assign(column.Cuts, r.values), len(numbers.Unreadable)
	if r.levelLimits(p.choice, column, numbers); len(r.limits) > 0 {
		r.notices = append(r.notices, limitsAveraged(p.choice, len(r.limits)))
	}
	isDate := p.asAge() || p.Kind == table.Date
	if rows := numbers.Unreadable; len(rows) > 0 && isDate {
		r.notices = append(r.notices, unreadableDates(p.choice, len(rows), p.from.table.Line(rows[0])))
	} else if len(rows) > 0 {
		r.notices = append(r.notices, unreadableNumbers(p.choice, len(rows), rows[0]))
	}
	for _, row := range numbers.Unreadable {
		r.warnings[row] = warnUnreadable(column, isDate)
	}
	slices.Sort(strayCodes)
	for _, code := range slices.Compact(strayCodes) {
		r.notices = append(r.notices, strayMissingCode(p.choice, code))
	}
	if frozen && !isDate {
		r.doubtUnit(p.choice, column, numbers.Unit)
	}
}

// nextOutside passes over NaN too.
//
//go:noinline
func nextOutside(limits binned.Range, values []float64, row int) int {
	for row < len(values) && !(values[row] < limits.Low) && !(values[row] > limits.High) {
		row++
	}
	return row
}

// doubtUnit marks the cells that state a unit, where the frozen column has none to compare it with.
func (r *reading) doubtUnit(c *choice, column *binned.Column, unit string) {
	_, there := c.units(column)
	// An L may flag a low result, and an age is in years unless it says otherwise.
	if unit == "" || there != "" || c.converted() || unit == "L" || table.UnitKey(unit) == "years" && c.unitsPerYear() > 0 ||
		len(table.Words(unit)) > 0 && strings.HasSuffix(" "+strings.Join(table.Words(column.Name), " "), " "+strings.Join(table.Words(unit), " ")) {
		return
	}
	warning := warnUnit(column, unit)
	for row, cell := range r.cells {
		if cell != binned.Missing && strings.Trim(c.Text(row), "0123456789.,+-<>= ") != "" {
			r.doubts[row] = warning
		}
	}
	if len(r.doubts) > 0 {
		r.notices = append(r.notices, unitNotStated(c, column, unit, len(r.doubts)))
	}
}
