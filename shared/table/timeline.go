package table

import (
	"cmp"
	"math"
	"slices"

	"lbc/shared/table/recipe"
)

// result is a row of a joined table that may count for a patient.
type result struct {
	patient, row int32
	at           float64
}

// timeline chooses among results for each row of the main table, by the row's index time.
type timeline struct {
	// index has each row's time: +Inf where time does not count, and NaN where it is not known.
	index []float64
	// visits lists the rows that have an index time by patient, earliest first. A patient's begin at starts.
	visits, starts []int32
	// sorted and counts are room for ordering results.
	sorted []result
	counts []int32
}

func newTimeline(patients *roster, index []float64) *timeline {
	l := &timeline{index: index, starts: make([]int32, patients.size()+1), counts: make([]int32, patients.size()+1)}
	for row, patient := range patients.of {
		if patient != absent && !math.IsNaN(index[row]) {
			l.visits = append(l.visits, int32(row))
			l.starts[patient+1]++
		}
	}
	slices.SortFunc(l.visits, func(a, b int32) int {
		return cmp.Or(cmp.Compare(patients.of[a], patients.of[b]), cmp.Compare(index[a], index[b]))
	})
	for patient := range patients.size() {
		l.starts[patient+1] += l.starts[patient]
	}
	return l
}

// rowByRow is a timeline without time, whose patients are the rows.
func rowByRow(rows int) *timeline {
	numbers := make([]int32, rows+1)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return &timeline{index: timeless(rows), visits: numbers[:rows], starts: numbers, counts: make([]int32, rows+1)}
}

// fork returns the timeline with room of its own, for another core.
func (l *timeline) fork() *timeline {
	return &timeline{index: l.index, visits: l.visits, starts: l.starts, counts: make([]int32, len(l.counts))}
}

func timeless(rows int) []float64 {
	return slices.Repeat([]float64{math.Inf(1)}, rows)
}

// horizons returns each patient's last index time, or NaN.
func (l *timeline) horizons() []float64 {
	horizons := slices.Repeat([]float64{math.NaN()}, len(l.starts)-1)
	for patient := range horizons {
		if end := l.starts[patient+1]; end > l.starts[patient] {
			horizons[patient] = l.index[l.visits[end-1]]
		}
	}
	return horizons
}

// prefers reports whether a result replaces an earlier one.
type prefers func(later, earlier result) bool

func preferLast(_, _ result) bool { return true }

// preference follows the recipe, and goes by a patient's own cells alone. Where none is a number, the last is taken.
func preference(pick string, results []result, read func(rows []int32) *Column) (prefers, error) {
	if pick == recipe.First {
		return func(_, _ result) bool { return false }, nil
	}
	if pick != recipe.Lowest && pick != recipe.Highest || len(results) == 0 {
		return preferLast, nil
	}
	rows := make([]int32, len(results))
	for i, r := range results {
		rows[i] = r.row
	}
	column := read(rows)
	numbers, err := column.Numbers()
	if err != nil {
		return preferLast, err
	}
	side := 1.0
	if pick == recipe.Lowest {
		side = -1
	}
	// ">60" is above 60. A word such as "positive" gives way to any number, and is above "negative".
	height := func(r result) (value, beyond float64) {
		i, _ := slices.BinarySearch(rows, r.row)
		if numbers.Censored != nil {
			beyond = side * float64(numbers.Censored[i])
		}
		if beyond < 0 && isUndetected(column.Text(i)) {
			return math.NaN(), beyond
		}
		return side * numbers.Values[i], beyond
	}
	return func(later, earlier result) bool {
		a, aBeyond := height(later)
		b, bBeyond := height(earlier)
		return cmp.Or(cmp.Compare(a, b), cmp.Compare(aBeyond, bBeyond)) >= 0
	}, nil
}

// choose returns, for each row of the main table, the row of the preferred result among those at or
// up to a number of days before its index time. Results come in the file's order, which settles ties.
func (l *timeline) choose(results []result, days float64, prefer prefers) []int32 {
	chosen := slices.Repeat([]int32{absent}, len(l.index))
	for rest := l.byPatient(results); len(rest) > 0; {
		patient, end := rest[0].patient, 1
		for end < len(rest) && rest[end].patient == patient {
			end++
		}
		own := rest[:end]
		if rest = rest[end:]; end > 1 {
			slices.SortStableFunc(own, func(a, b result) int { return cmp.Compare(a.at, b.at) })
		}
		// own[head:tail] are the results so far that no later one replaces, and own[next:] are still to come.
		head, tail, next := 0, 0, 0
		for _, row := range l.visits[l.starts[patient]:l.starts[patient+1]] {
			index := l.index[row]
			for ; next < end && own[next].at <= index; next++ {
				for tail > head && prefer(own[next], own[tail-1]) {
					tail--
				}
				own[tail], tail = own[next], tail+1
			}
			for head < tail && days > 0 && own[head].at < index-days*secondsPerDay && !math.IsInf(index, 1) {
				head++
			}
			if head < tail {
				chosen[row] = own[head].row
			}
		}
	}
	return chosen
}

// byPatient is a counting sort, whose result is valid until the next.
func (l *timeline) byPatient(results []result) []result {
	clear(l.counts)
	for _, r := range results {
		l.counts[r.patient+1]++
	}
	for patient := 1; patient < len(l.counts); patient++ {
		l.counts[patient] += l.counts[patient-1]
	}
	l.sorted = slices.Grow(l.sorted[:0], len(results))[:len(results)]
	for _, r := range results {
		l.sorted[l.counts[r.patient]] = r
		l.counts[r.patient]++
	}
	return l.sorted
}

// pick returns the column's cell for each row of the main table, out of the results that have one.
func (l *timeline) pick(c *Column, results []result, plan recipe.Recipe) *Column {
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return c.isBlank(int(r.row)) })
	prefer, err := preference(plan.Pick, results, c.picked)
	picked := c.picked(l.choose(results, plan.Window, prefer))
	picked.fault = err
	return picked
}
