package atlas

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ownColumn is how much a table's own column counts toward agreement, against a probe.
const ownColumn = 3

// Reading is a language model's log odds for a column or a probe, by level.
type Reading struct {
	Matches []Match
	Levels  []string
	LogOdds []float64
}

// Neighbours compares the atlas's questions with one question.
type Neighbours struct {
	lookup *Lookup
	// likeness is by question, as it is worded and for its opposite.
	likeness [][2]Traits
}

// Ask finds the questions that are worded alike, have the table's columns, and agree with a language
// model's readings of those and of the probes. Without readings, the question's words decide which way
// round it is meant.
func (l *Lookup) Ask(question, class string, columns [][]Match, own, probed []Reading) *Neighbours {
	wording := make([][2]float64, len(l.atlas.Questions))
	for i, resemblance := range l.wordings.resemblances(question + " " + class) {
		best := &wording[l.sides[i].question][l.sides[i].opposite]
		*best = max(*best, resemblance)
	}
	var hints []hint
	for i, reading := range slices.Concat(own, probed) {
		if slope, ordered := (&Entry{Levels: reading.Levels, LogOdds: reading.LogOdds}).slope(); ordered {
			weight := 1.0
			if i < len(own) {
				weight = ownColumn
			}
			hints = append(hints, hint{reading.Matches, slope, weight})
		}
	}
	n := &Neighbours{l, make([][2]Traits, len(wording))}
	agreement, coverage := l.agreement(hints), l.coverage(columns)
	if probed == nil {
		agreement = l.polarities().agreement(question + " " + class)
	}
	for i, alike := range wording {
		for opposite, sign := range []float64{1, -1} {
			worded, other := alike[opposite], alike[1-opposite]
			n.likeness[i][opposite] = Traits{
				byWording: max(worded, other), byDirection: worded - other, byAgreement: sign * agreement[i], byColumns: coverage[i],
			}
		}
	}
	return n
}

// hint is the slope that a column is expected to have.
type hint struct {
	matches       []Match
	slope, weight float64
}

// agreement is, by question, the cosine between its entries and the hints. It is shrunk where they are
// few or faint.
func (l *Lookup) agreement(hints []hint) []float64 {
	const faint = 0.1
	sums := make([]struct {
		both, entered, given float64
		// hints counts those that have been tried, since only a hint's closest match counts.
		hints int
	}, len(l.atlas.Questions))
	for i, h := range hints {
		for _, match := range h.matches {
			weight := h.weight * match.likelihood()
			for _, entry := range l.entered[match.Variable] {
				if slope, ordered := entry.slope(); ordered && sums[entry.question].hints <= i {
					sum := &sums[entry.question]
					sum.both += weight * slope * h.slope
					sum.entered += weight * slope * slope
					sum.given += weight * h.slope * h.slope
					sum.hints = i + 1
				}
			}
		}
	}
	agreement := make([]float64, len(sums))
	for i, sum := range sums {
		agreement[i] = sum.both / (math.Sqrt(sum.entered*sum.given) + faint)
	}
	return agreement
}

// coverage is, by question, the share of the table's columns that it has entries for. A column that
// few questions have counts more, and a narrow table counts less.
func (l *Lookup) coverage(columns [][]Match) []float64 {
	const narrow = 8.0
	coverage, has, total := make([]float64, len(l.atlas.Questions)), make([]float64, len(l.atlas.Questions)), narrow
	for _, matches := range columns {
		clear(has)
		for _, match := range matches {
			for _, entry := range l.entered[match.Variable] {
				has[entry.question] = max(has[entry.question], match.likelihood())
			}
		}
		rarity := max(0, math.Log(float64(len(has))/(1+floats.Sum(has))))
		floats.AddScaled(coverage, rarity, has)
		total += rarity
	}
	floats.Scale(1/total, coverage)
	return coverage
}

// Near returns what the entries for a column say of its levels, each both ways round.
func (n *Neighbours) Near(column []Match, levels []string, guess []float64) (near []Near) {
	for _, match := range column {
		entries := n.lookup.entered[match.Variable]
		name, commonness := math.Log(match.Resemblance), math.Log(float64(len(entries)))
		for _, entry := range entries {
			for opposite, sign := range []float64{1, -1} {
				if said := entry.at(levels); said != nil {
					floats.Scale(sign, said)
					align(said, levels, guess)
					traits := n.likeness[entry.question][opposite]
					traits[byName], traits[byCommonness] = name, commonness
					near = append(near, Near{traits, said})
				}
			}
		}
	}
	return near
}

// align gives a category's log odds the guess's mean, and takes from it the levels that they lack.
func align(logOdds []float64, levels []string, guess []float64) {
	if asked := (Entry{Levels: levels}); asked.IsNumber() || asked.IsFinding() {
		return
	}
	gap, said := 0.0, 0.0
	for i, value := range logOdds {
		if !math.IsNaN(value) {
			gap, said = gap+guess[i]-value, said+1
		}
	}
	for i, value := range logOdds {
		if logOdds[i] = value + gap/said; math.IsNaN(value) {
			logOdds[i] = guess[i]
		}
	}
}
