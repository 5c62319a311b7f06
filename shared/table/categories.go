package table

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Codes of cells that have no value.
const (
	Missing int32 = -1
	// Unknown is a value that is not among those asked for.
	Unknown int32 = -2
)

// Categories is a column read as unordered values.
type Categories struct {
	// Codes has, for each row, an index into Values, or Missing.
	Codes []int32
	// Values holds the commonest spelling of each value, in the order of their keys.
	Values []string
	Counts []int
}

// shortForms lists the keys that mean one value wherever two of a group meet. They have no key in
// common, since F is female in one column and false in the next.
var shortForms = [][]string{
	{"male", "man", "m"}, {"female", "woman", "f"}, {KeyYes, "t"}, {KeyNo, "f"}, {"positive", "pos"}, {"negative", "neg"},
}

// findKey returns the position of key, or else of another form of it. With fullerOnly it looks only
// for the forms listed before key.
func findKey(positions map[string]int32, key string, fullerOnly bool) (int32, bool) {
	if position, ok := positions[key]; ok && !fullerOnly {
		return position, true
	}
	for _, group := range shortForms {
		own := slices.Index(group, key)
		if own < 0 {
			continue
		}
		if fullerOnly {
			group = group[:own]
		}
		for _, form := range group {
			if position, ok := positions[form]; ok {
				return position, true
			}
		}
	}
	return 0, false
}

// spelling is one distinct text in a column.
type spelling struct {
	text, key string
	count     int
	missing   bool
}

// spellings is a column's distinct texts, with codes turned into labels, and each row's index among them.
type spellings struct {
	distinct []spelling
	indexes  []int32
}

// recoded gives each row its spelling's code.
func (s *spellings) recoded(codes []int32) []int32 {
	rows := make([]int32, len(s.indexes))
	for row, index := range s.indexes {
		rows[row] = codes[index]
	}
	return rows
}

func (c *Column) spellings() *spellings {
	if c.spelled != nil {
		return c.spelled
	}
	var distinct []spelling
	indexes := make([]int32, c.table.Rows)
	seen := map[string]int32{}
	var counts []int
	known := newRecent[int32](&c.cells, 1024)
	for row := 0; row < len(indexes); row = known.recall(indexes, counts, row+1) {
		cell := c.Text(row)
		index, ok := seen[cell]
		if !ok {
			index = int32(len(distinct))
			seen[cell] = index
			label := c.Label(cell)
			missing := label == cell && IsMissing(cell) || c.entry.meansMissing(cell)
			distinct, counts = append(distinct, spelling{text: norm.NFC.String(label), key: ValueKey(label), missing: missing}), append(counts, 0)
		}
		indexes[row] = index
		counts[index]++
		known.remember(row, index, index)
	}
	for i, count := range counts {
		distinct[i].count = count
	}
	c.spelled = &spellings{distinct, indexes}
	return c.spelled
}

// isDash reports a cell that means missing, except beside "+".
func isDash(key string) bool {
	return strings.Trim(key, "-") == ""
}

// Categories reads the column as values, whatever its Kind. Spellings with one ValueKey are one
// value, and the dictionary's codes become their labels.
func (c *Column) Categories() *Categories {
	if c.categories != nil {
		return c.categories
	}
	distinct := slices.Clone(c.spellings().distinct)
	byKey := make(map[string]int32, len(distinct))
	for i, s := range distinct {
		if !s.missing {
			byKey[s.key] = int32(i)
		}
	}
	_, hasPlus := byKey["+"]
	var order []int32
	for i := range distinct {
		s := &distinct[i]
		if fuller, ok := findKey(byKey, s.key, true); ok {
			s.key = distinct[fuller].key
		}
		if !s.missing && (hasPlus || !isDash(s.key)) {
			order = append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &distinct[i], &distinct[j]
		if byKey := strings.Compare(a.key, b.key); byKey != 0 {
			return byKey
		}
		return cmp.Or(b.count-a.count, strings.Compare(a.text, b.text))
	})
	result := &Categories{}
	recode := slices.Repeat([]int32{Missing}, len(distinct))
	for at, i := range order {
		if at == 0 || distinct[i].key != distinct[order[at-1]].key {
			result.Values = append(result.Values, strings.Clone(distinct[i].text))
			result.Counts = append(result.Counts, 0)
		}
		recode[i] = int32(len(result.Values) - 1)
		result.Counts[recode[i]] += distinct[i].count
	}
	result.Codes, c.categories = c.spellings().recoded(recode), result
	return result
}

// CodesAmong returns, for each row, the index of its value among a model's values, or Missing or
// Unknown. No row's code depends on another row.
func (c *Column) CodesAmong(known []string) []int32 {
	byKey := make(map[string]int32, len(known))
	for i, value := range slices.Backward(known) {
		if value != "" {
			byKey[ValueKey(value)] = int32(i)
		}
	}
	distinct := c.spellings().distinct
	recode := make([]int32, len(distinct))
	for i, s := range distinct {
		position, ok := findKey(byKey, s.key, false)
		switch {
		case s.missing || !ok && isDash(s.key):
			recode[i] = Missing
		case ok:
			recode[i] = position
		default:
			recode[i] = Unknown
		}
	}
	return c.spellings().recoded(recode)
}

// Label returns the dictionary's meaning of a code, or else the value itself.
func (c *Column) Label(value string) string {
	if meaning, ok := c.labels.find(value); ok && !meaning.missing {
		return meaning.label
	}
	return value
}
