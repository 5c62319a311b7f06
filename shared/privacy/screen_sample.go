package privacy

import (
	"math"
	"slices"

	"lbc/shared/table"
)

// sampleRows bounds the work of every test that judges a column as a whole.
const sampleRows = 2000

// spread returns filled cells from all over the column.
func (c screenedColumn) spread(most int) []string {
	var cells []string
	step := c.rows/most + 1
	for start := 0; start < c.rows; start += step {
		for row := start; row < min(start+step, c.rows); row++ {
			if cell := c.Text(row); !table.IsMissing(cell) {
				cells = append(cells, cell)
				break
			}
		}
	}
	return cells
}

func tally(cells []string) map[string]int {
	counts := map[string]int{}
	for _, cell := range cells {
		counts[cell]++
	}
	return counts
}

var answerWords = setOf(`0 1 2 t f - none unknown other present absent positive negative never sometimes often always low medium high
	landline mobile home work public private urban rural u r mild moderate severe normal abnormal`)

// holdsAnswers reports a column of nothing but yes, no and the like.
func (c screenedColumn) holdsAnswers() bool {
	cells := c.sample()
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return !answerWords[table.ValueKey(c.Label(cell))] })
}

// hasManyValues tells a key from a code with a few values, such as "admission_type_id".
func (c screenedColumn) hasManyValues() bool {
	const mostCodes = 30
	cells := c.sample()
	distinct := len(tally(cells))
	return distinct > mostCodes || distinct > 2 && 2*distinct > len(cells)
}

// holdsLongCodes tells "account number" from "visit number".
func (c screenedColumn) holdsLongCodes() bool {
	cells := c.sample()
	long := 0
	for _, cell := range cells {
		if len(cell) >= 4 && countDigits(cell) >= 2 && (c.Kind != table.Number || countDigits(cell) == len(cell)) {
			long++
		}
	}
	return 2*long > len(cells)
}

// numbers returns nil for a column that is not plainly numbers.
func (c screenedColumn) numbers() *table.Numbers {
	if c.Kind != table.Number {
		return nil
	}
	numbers, _ := c.Numbers() // Whoever uses the column reports the error.
	return numbers
}

// sortedSizes returns the absolute values of a sample of the column's numbers.
func (c screenedColumn) sortedSizes() []float64 {
	numbers := c.numbers()
	if numbers == nil {
		return nil
	}
	var sizes []float64
	for row := 0; row < c.rows; row += c.rows/sampleRows + 1 {
		if value := numbers.Values[row]; !math.IsNaN(value) {
			sizes = append(sizes, math.Abs(value))
		}
	}
	slices.Sort(sizes)
	return sizes
}

// median returns 0 for a column that has no numbers.
func (c screenedColumn) median() float64 {
	if sizes := c.sortedSizes(); len(sizes) > 0 {
		return rankedAt(sizes, 0.5)
	}
	return 0
}

// rankedAt is no interpolated quantile: the value is a cell's, so a code such as 999 still shows.
func rankedAt(sorted []float64, share float64) float64 {
	return sorted[int(share*float64(len(sorted)))]
}
