package prepare

import (
	"math"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/internal/binning"
	"lbc/shared/table"
)

const histogramBars = 24

// review describes the source, with the columns that were levelled and those that it lacks.
func (s *screened) review(columns []*levelled, absent []ColumnReview) Review {
	placements := map[*choice]placed{}
	for _, l := range columns {
		for _, p := range l.placements() {
			placements[p.choice] = p
		}
	}
	review := Review{
		Rows: s.table.Rows, Used: len(s.rows), Sheets: s.table.Sheets, Sheet: s.table.Sheet,
		Target: s.goal, Untimed: s.untimed, Question: s.question, Identity: identityText(s.identity, s.cohort),
	}
	if len(s.identity.keys) > 0 {
		review.PatientKey = s.identity.keys[0]
	}
	var used []placed
	for _, c := range s.columns {
		p := placements[c]
		p.part = part{c, s}
		if review.Columns = append(review.Columns, p.review()); p.fate().role.leaves() {
			used = append(used, p)
		}
	}
	s.noteColumns(used)
	review.Columns, review.Notices = append(review.Columns, absent...), s.log.notices
	return review
}

// fewValues lists a column's values, if they are few enough to be classes or codes. With a reading
// it gives their words.
func (c *choice) fewValues(column *binned.Column, r *reading) []ValueCount {
	if c.asAge() || c.Kind == table.Date || r != nil && r.spread != nil && len(r.spread.Values) > maxNumericClasses {
		return nil
	}
	read := c.Categories()
	if len(read.Values) > binned.MaxClasses {
		return nil
	}
	values := make([]ValueCount, len(read.Values))
	for i, value := range read.Values {
		values[i] = ValueCount{Value: value, Count: read.Counts[i]}
		if r == nil {
			continue
		}
		if cell := r.cells[slices.Index(read.Codes, int32(i))]; cell >= 0 && !column.Levels[cell].Pooled {
			values[i].Word = column.Levels[cell].Word
		}
	}
	return values
}

// hasBareCodes reports a column of a few digits that nobody has given a meaning.
func (p placed) hasBareCodes() bool {
	if len(p.fileValues) == 0 || len(p.settings.Values) > 0 || p.unit() != "" || p.of.column.Nested {
		return false
	}
	const mostCodes = 8
	if p.spread != nil {
		return len(p.spread.Values) <= mostCodes && areCodes(p.spread.Values)
	}
	return !slices.ContainsFunc(p.fileValues, func(v ValueCount) bool { return !isCode(v.Value) })
}

func (p placed) isFrozen() bool { return p.of != nil && p.of.frozen != nil }

func (p placed) isOpaque() bool {
	return p.Opaque && !p.isFrozen() && p.description() == p.Description
}

func countUnnamed(column *binned.Column) (count int) {
	for _, level := range column.Levels {
		if level.Unnamed {
			count++
		}
	}
	return count
}

// review takes a column that was never levelled too.
func (p placed) review() ColumnReview {
	review, fate := ColumnReview{Description: p.description(), Unit: p.unit(), Kind: p.kind()}, p.fate()
	if p.isFrozen() {
		review = frozenReview(p.of.frozen, p.of.importance)
	}
	review.Name, review.Role, review.Reason, review.LikelyMatch = p.Name, fate.role, fate.reason, fate.likelyMatch
	review.GivesAway, review.FollowUp, review.LikeOutcome = fate.givesAway, fate.followUp, fate.likeOutcome
	review.QuasiIdentifier, review.Opaque, review.Recoding = p.isQuasiIdentifier(), p.isOpaque(), describeRecoding(p.settings)
	if p.reading == nil || p.cells == nil {
		review.Missing = p.emptyCells.get(func() int { return countEmpty(p.Column, p.from.table.Rows) })
		if fate.role == Outcome {
			review.Values = p.fewValues(nil, nil)
		}
		return review
	}
	column := &p.of.column
	review.Kind, review.Missing, review.Values, review.BareCodes = column.Kind, p.missing, p.fileValues, p.hasBareCodes()
	review.Cuts, review.Levels = reviewLevels(column, p.counts, p.isFrozen())
	review.Histogram, review.Unnamed = histogram(p.spread), countUnnamed(column)
	if fate.role.leaves() {
		review.Sends = describeSent(p)
	}
	if p.isFrozen() {
		review.Unseen = p.unfamiliar
	}
	return review
}

func countEmpty(column *table.Column, rows int) (count int) {
	for row := range rows {
		if table.IsMissing(column.Text(row)) {
			count++
		}
	}
	return count
}

// frozenReview describes a column of a model or a site profile, as if the file lacked it.
func frozenReview(column *binned.Column, importance float64) ColumnReview {
	review := ColumnReview{
		Name: column.Name, Role: Absent, Description: column.Description, Unit: column.Unit, Kind: column.Kind,
		Frozen: true, ModelName: column.Name, Importance: importance,
	}
	review.Cuts, review.Levels = reviewLevels(column, make([]int, len(column.Levels)), true)
	return review
}

// reviewLevels joins the fine levels that share a word, and returns the cuts between words.
func reviewLevels(column *binned.Column, counts []int, frozen bool) (cuts []float64, levels []LevelReview) {
	total := 0
	for i, share := range column.Shares(0) {
		level := column.Levels[i]
		if i == 0 || column.Kind == binned.Category || level.Word != column.Levels[i-1].Word {
			levels = append(levels, LevelReview{Word: level.Word, Pooled: level.Pooled})
			if i > 0 && column.Kind == binned.Number {
				cuts = append(cuts, column.Cuts[i-1])
			}
		}
		last := &levels[len(levels)-1]
		last.Count += counts[i]
		total += counts[i]
		if frozen {
			last.FrozenShare += share
		}
	}
	for i := range levels {
		levels[i].Share = float64(levels[i].Count) / float64(max(total, 1))
		switch {
		case len(cuts) == 0:
		case i == 0:
			levels[i].Range = withUnit("under "+decimal(cuts[0]), column.Unit)
		case i == len(cuts):
			levels[i].Range = withUnit(decimal(cuts[i-1]), column.Unit) + " or more"
		default:
			levels[i].Range = withUnit(decimal(cuts[i-1])+" to under "+decimal(cuts[i]), column.Unit)
		}
	}
	return cuts, levels
}

func histogram(d *binning.Distribution) *Histogram {
	if d == nil || d.Rows() == 0 {
		return nil
	}
	h := &Histogram{Low: d.Quantile(0.005), High: d.Quantile(0.995)}
	bars := histogramBars
	// Bars of whole numbers are equally many of them wide, or some would stand out as spikes.
	if span := h.High - h.Low + 1; span < 1e6 && !slices.ContainsFunc(d.Values, func(v float64) bool { return v != math.Trunc(v) }) {
		width := math.Ceil(span / histogramBars)
		bars = int(math.Ceil(span / width))
		h.High = h.Low + width*float64(bars)
	}
	below := 0
	for bar := 1; bar <= bars; bar++ {
		upTo := d.Rows()
		if bar < bars {
			upTo = d.Below(h.Low + (h.High/float64(bars)-h.Low/float64(bars))*float64(bar))
		}
		h.Counts, below = append(h.Counts, upTo-below), upTo
	}
	return h
}

// noteColumns passes on what was found in the columns that are used.
func (s *screened) noteColumns(used []placed) {
	var opaque, pooled, aged, nested []string
	for _, p := range used {
		if p.asAge() {
			s.log.note(ageFromBirthDate(p.choice))
		}
		s.log.note(slices.Concat(p.of.findings, p.notices)...)
		if idle := p.idleRecodings(); len(idle) > 0 && s.table.Rows >= binned.MinSiteRows && !hasName(Settings{}.At(s.site).names(), p.Name) {
			s.log.note(idleRecoding(p.choice, idle))
		}
		if p.isFrozen() {
			continue
		}
		column, d, perYear := &p.of.column, p.of.distribution, p.unitsPerYear()
		if count := countUnnamed(column); count > 0 {
			s.log.note(valuesUnnamed(p.choice, count))
		}
		listIf := func(holds bool, headers *[]string) {
			if holds {
				*headers = append(*headers, p.Name)
			}
		}
		listIf(d != nil && perYear > 0 && d.Values[len(d.Values)-1] >= p.convert(pooledAge*perYear), &aged)
		listIf(column.Pool() >= 0 && !p.of.pooledForAnonymity, &pooled)
		listIf(column.Nested, &nested)
		listIf(p.isOpaque(), &opaque)
	}
	noteAny := func(headers []string, say func([]string) Notice) {
		if headers != nil {
			s.log.note(say(headers))
		}
	}
	noteAny(aged, oldAgesPooled)
	noteAny(pooled, rareValuesPooled)
	noteAny(nested, codesGrouped)
	noteAny(opaque, opaqueHeaders)
}
