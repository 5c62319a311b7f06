package binning

import (
	"math"
	"slices"

	"lbc/shared/binned"
)

// MaxLevels is the most levels of similar size that a number gets.
const MaxLevels = 16

// Risk changes fastest at the ends, so each end level is cut again, up to tailCuts times, at the
// outer tailShare of what is left of it.
const (
	tailCuts  = 4
	tailShare = 1.0 / 3
)

// cutLeeway is how far a cut may move from its quantile to reach a round number, in levels.
const cutLeeway = 0.1

// Levels cuts a number into fine levels, each with one of the words. The word changes at wordCuts,
// or if there are none, where that gives each word about as many rows. Shares are of tableRows.
func (d *Distribution) Levels(words []string, wordCuts []float64, tableRows int) ([]float64, []binned.Level) {
	if len(wordCuts) == 0 {
		if wordCuts = d.partition(d.whole(), len(words)); len(wordCuts) == 0 {
			wordCuts = d.besideDominant()
		}
		words = spread(words, len(wordCuts)+1)
	}
	var cuts []float64
	var levels []binned.Level
	groups := d.spans(wordCuts)
	for i, parts := range d.allot(groups, MaxLevels) {
		cuts = append(cuts, d.partition(groups[i], parts)...)
		for len(levels) <= len(cuts) {
			levels = append(levels, binned.Level{Word: words[i]})
		}
		if i < len(wordCuts) {
			cuts = append(cuts, wordCuts[i])
		}
	}
	for i := 0; i < tailCuts && len(cuts) > 0; i++ {
		ends := d.spans([]float64{cuts[0], cuts[len(cuts)-1]})
		if cut, ok := d.cutAt(ends[0], tailShare, tailShare); ok {
			cuts, levels = slices.Insert(cuts, 0, cut), slices.Insert(levels, 0, levels[0])
		}
		if cut, ok := d.cutAt(ends[2], 1-tailShare, tailShare); ok {
			cuts, levels = append(cuts, cut), append(levels, levels[len(levels)-1])
		}
	}
	tallies := make([]Tally, len(levels))
	for i, level := range d.spans(cuts) {
		tallies[i] = Tally{d.rows(level), d.patients(level)}
	}
	setShares(levels, tallies, tableRows)
	return cuts, levels
}

// Assign returns the level of each value, and binned.Missing for NaN.
func Assign(cuts, values []float64) []binned.Cell {
	// Many even steps seldom hold two cuts each, so a value's step and one comparison give its level, with no branch.
	const mostSteps = 1024
	last := min(len(values), mostSteps)
	first := make([]binned.Cell, last+1)
	var low, scale float64
	if len(cuts) > 0 {
		low, scale = cuts[0], float64(max(last-1, 0))/(cuts[len(cuts)-1]-cuts[0])
	}
	step := func(value float64) int {
		at := int((value - low) * scale)
		at = at&^(at>>63) - last
		return last + at&(at>>63)
	}
	for level, cut := range cuts {
		if at := step(cut); at < last {
			first[at+1] = binned.Cell(level + 1)
		}
	}
	for at := range last {
		first[at+1] = max(first[at+1], first[at])
	}
	cells, ended, unfinished := make([]binned.Cell, len(values)), append(slices.Clip(cuts), math.NaN()), 0
	for row, value := range values {
		level := int(first[step(value)])
		level += count(value >= ended[level])
		unfinished |= count(value >= ended[level])
		// NaN is at level 0, one above Missing.
		cells[row] = binned.Cell(level - count(math.IsNaN(value)))
	}
	for row := 0; unfinished > 0 && row < len(cells); row++ {
		for cells[row] >= 0 && values[row] >= ended[cells[row]] {
			cells[row]++
		}
	}
	return cells
}

// Beyond returns the cell for a number that is known only to lie at a limit or beyond it. The level
// that holds the limit counts if at least half of it lies beyond.
func Beyond(column *binned.Column, limit float64, above bool) binned.Cell {
	cuts := column.Cuts
	level := Assign(cuts, []float64{limit})[0]
	inner := level > 0 && int(level) < len(cuts)
	if above {
		if inner && limit > cuts[level-1]/2+cuts[level]/2 {
			level++
		}
		return column.AtLeast(level)
	}
	if inner && limit < cuts[level-1]/2+cuts[level]/2 {
		level--
	}
	return column.AtMost(level)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (d *Distribution) spans(cuts []float64) []span {
	spans := make([]span, len(cuts)+1)
	for i, cut := range cuts {
		spans[i].high = d.boundary(cut)
		spans[i+1].low = spans[i].high
	}
	spans[len(cuts)].high = len(d.Values)
	return spans
}

// capacity is the most levels that the span could be cut into.
func (d *Distribution) capacity(s span) int {
	return min(s.high-s.low, d.patients(s)/binned.MinPatients)
}

// allot gives each span one level, and each further level to the span whose levels are largest.
func (d *Distribution) allot(spans []span, levels int) []int {
	parts := slices.Repeat([]int{1}, len(spans))
	for range levels - len(spans) {
		best := -1
		for i, s := range spans {
			if parts[i] < d.capacity(s) && (best < 0 || d.rows(s)*parts[best] > d.rows(spans[best])*parts[i]) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		parts[best]++
	}
	return parts
}

// partition returns cuts that split the span into at most the given number of similar parts.
func (d *Distribution) partition(s span, parts int) []float64 {
	if parts = min(parts, d.capacity(s)); parts < 2 {
		return nil
	}
	size := float64(d.rows(s)) / float64(parts)
	top, enough := d.commonest(s), size
	if top == s.low || top == s.high-1 {
		// A heap at the end, such as zeros, takes only one cut to set apart.
		enough = 0.7 * size
	}
	if float64(d.Count(top)) >= enough && d.patients(span{top, top + 1}) >= binned.MinPatients {
		return d.isolate(s, top, parts)
	}
	cut, ok := d.cutAt(s, float64(parts/2)/float64(parts), 1/float64(parts))
	if !ok {
		return nil
	}
	sides := []span{{s.low, d.boundary(cut)}, {d.boundary(cut), s.high}}
	shares := d.allot(sides, parts)
	return slices.Concat(d.partition(sides[0], shares[0]), []float64{cut}, d.partition(sides[1], shares[1]))
}

// cutAt returns a round cut with about the given share of the span's rows below it, and enough
// patients on both sides. LevelShare is the share of the span that one level is to hold.
func (d *Distribution) cutAt(s span, share, levelShare float64) (cut float64, ok bool) {
	rows := float64(d.rows(s))
	rank := float64(d.rowsBelow[s.low]) + share*rows
	distance := func(boundary int) float64 { return math.Abs(float64(d.rowsBelow[boundary]) - rank) }
	ideal, first, last := -1, s.high, s.low
	for boundary := s.low + 1; boundary < s.high; boundary++ {
		if d.patients(span{s.low, boundary}) < binned.MinPatients || d.patients(span{boundary, s.high}) < binned.MinPatients {
			continue
		}
		if ideal < 0 || distance(boundary) < distance(ideal) {
			ideal = boundary
		}
		if distance(boundary) <= cutLeeway*levelShare*rows {
			first, last = min(first, boundary), boundary
		}
	}
	if ideal < 0 {
		return 0, false
	}
	return d.roundCut(min(first, ideal), max(last, ideal), ideal), true
}

func (d *Distribution) commonest(s span) int {
	top := s.low
	for i := s.low + 1; i < s.high; i++ {
		if d.Count(i) > d.Count(top) {
			top = i
		}
	}
	return top
}

// isolate makes a dominant value a level of its own. A side with too few patients joins it.
func (d *Distribution) isolate(s span, value, parts int) []float64 {
	sides := slices.DeleteFunc([]span{{s.low, value}, {value + 1, s.high}},
		func(side span) bool { return d.capacity(side) == 0 })
	if len(sides) == parts {
		if d.rows(sides[0]) < d.rows(sides[1]) {
			sides[0] = sides[1]
		}
		sides = sides[:1]
	}
	var cuts []float64
	for i, share := range d.allot(sides, parts-1) {
		edge := max(sides[i].low, value)
		cuts = append(append(cuts, d.roundCut(edge, edge, edge)), d.partition(sides[i], share)...)
	}
	slices.Sort(cuts)
	return cuts
}

// besideDominant keeps a column from becoming constant when few patients differ from all the rest.
// The cut hugs the common value, so it says nothing of how far off the few are.
func (d *Distribution) besideDominant() []float64 {
	if len(d.Values) < 2 {
		return nil
	}
	top := d.commonest(d.whole())
	if d.patients(span{top, top + 1}) < binned.MinPatients {
		return nil
	}
	value := d.Values[top]
	if d.rows(span{0, top}) > d.rows(span{top + 1, len(d.Values)}) {
		return []float64{value}
	}
	return []float64{roundest(value, min(d.Values[top+1], value+max(1, math.Abs(value)/10)), value)}
}

// roundCut returns a round cut at one of the boundaries from first to last, near the ideal one.
// If that is a few patients' exact measurement, the cut moves into the gap below it.
func (d *Distribution) roundCut(first, last, ideal int) float64 {
	cut := roundest(d.Values[first-1], d.Values[last], d.Values[ideal])
	at := d.boundary(cut)
	if cut == d.Values[at] && d.patients(span{at, at + 1}) < binned.MinPatients && !isRound(cut) {
		below := d.Values[at-1]
		return roundest(below, max(below/4+cut*0.75, math.Nextafter(below, cut)), below/2+cut/2)
	}
	return cut
}
