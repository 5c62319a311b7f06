package metrics

import (
	"math"
	"slices"
	"sort"

	"lbc/shared/binned"
)

// concordance compares each event with all rows that outlast it, in n log n time.
type concordance struct {
	// ranks number the rows' distinct risks from 1.
	ranks []int32
	// rivals are the rows that an event is compared with. Weighted has their censoring weights.
	rivals, weighted tally
	competing        bool
	// right and all count, by moment, the pairs of an event with a row that is still followed.
	right, all []float64
}

// tally sums weights by rank, in a Fenwick tree.
type tally struct {
	sums, byRank []float64
	all          float64
}

func newTally(ranks int) tally {
	return tally{sums: make([]float64, ranks+1), byRank: make([]float64, ranks+1)}
}

func (t *tally) clear() {
	clear(t.sums)
	clear(t.byRank)
	t.all = 0
}

func (t *tally) add(rank int32, weight float64) {
	if weight == 0 {
		return
	}
	t.all, t.byRank[rank] = t.all+weight, t.byRank[rank]+weight
	for at, sums := int(rank), t.sums; at < len(sums); at += at & -at {
		sums[at] += weight
	}
}

// below sums the lower ranks, and half of the same one.
func (t *tally) below(rank int32) float64 {
	sum := t.byRank[rank] / 2
	for at := rank - 1; at > 0; at &= at - 1 {
		sum += t.sums[at]
	}
	return sum
}

func newConcordance(risks []float64, ends []int) *concordance {
	// Risks that differ only by rounding are tied.
	distinct := slices.CompactFunc(slices.Sorted(slices.Values(risks)), func(a, b float64) bool { return math.Abs(a-b) <= 1e-13*math.Abs(a) })
	c := &concordance{ranks: make([]int32, len(risks)), rivals: newTally(len(distinct)), competing: slices.Contains(ends, binned.Competing)}
	if c.competing {
		c.weighted = newTally(len(distinct))
	}
	for row, risk := range risks {
		c.ranks[row] = int32(sort.Search(len(distinct), func(i int) bool { return distinct[i] > risk }))
	}
	return c
}

// count does the part that is the same for any horizon.
func (c *concordance) count(line *timeline, draws []float64) {
	if c.all == nil {
		c.right, c.all = make([]float64, len(line.moments)), make([]float64, len(line.moments))
	}
	// From the last moment back, the rivals are the rows that are still followed.
	c.rivals.clear()
	for i := len(line.moments) - 1; i >= 0; i-- {
		m := &line.moments[i]
		for _, row := range m.censored {
			c.rivals.add(c.ranks[row], draws[row])
		}
		var right, all float64
		for _, row := range m.ended {
			if draw := draws[row]; draw > 0 && line.Ends[row] == binned.Event {
				right, all = right+draw*c.rivals.below(c.ranks[row]), all+draw*c.rivals.all
			}
		}
		c.right[i], c.all[i] = right, all
		for _, row := range m.ended {
			c.rivals.add(c.ranks[row], draws[row])
		}
	}
}

// measure returns Harrell's and Uno's concordance, on a timeline that is censored and counted for these draws.
func (c *concordance) measure(line *timeline, draws []float64) (harrell, uno float64) {
	var pairs, weightedPairs float64
	for i, all := range slices.Backward(c.all) {
		right, weight := c.right[i], line.pairWeight(&line.moments[i])
		harrell, pairs, uno, weightedPairs = harrell+right, pairs+all, uno+weight*weight*right, weightedPairs+weight*weight*all
	}
	// From the first moment on, the rivals are those that have had a competing event.
	c.rivals.clear()
	c.weighted.clear()
	for i := 0; c.competing && i < len(line.moments); i++ {
		m := &line.moments[i]
		weight := line.pairWeight(m)
		for _, row := range m.ended {
			switch rank, draw := c.ranks[row], draws[row]; {
			case draw == 0:
			case line.Ends[row] == binned.Competing: // These come first within a moment.
				c.rivals.add(rank, draw)
				c.weighted.add(rank, draw*weight)
			default:
				harrell, pairs = harrell+draw*c.rivals.below(rank), pairs+draw*c.rivals.all
				uno, weightedPairs = uno+draw*weight*c.weighted.below(rank), weightedPairs+draw*weight*c.weighted.all
			}
		}
	}
	return harrell / pairs, uno / weightedPairs
}

// pairWeight is Uno's weight for a row that ends at the moment.
func (t *timeline) pairWeight(m *moment) float64 {
	if m.time < t.Horizon && m.after > 0 {
		return 1 / m.after
	}
	return 0
}
