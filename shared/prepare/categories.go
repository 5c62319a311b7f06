package prepare

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/binning"
	"lbc/shared/privacy"
	"lbc/shared/table"
)

// everydayPairs are the keys of two-valued columns whose rarer value can be named, since anybody
// could guess it from the other.
var everydayPairs = [][2]string{
	{table.KeyNo, table.KeyYes}, {"1", "2"}, {"f", "t"}, {"f", "m"}, {"female", "male"}, {"man", "woman"},
	{"negative", "positive"}, {"neg", "pos"}, {"absent", "present"}, {"abnormal", "normal"},
}

func isEveryday(value string) bool {
	return isCode(value) || slices.ContainsFunc(everydayPairs, func(pair [2]string) bool { return slices.Contains(pair[:], plainKey(value)) })
}

func isYesOrNo(value string) bool {
	return plainKey(value) == table.KeyYes || plainKey(value) == table.KeyNo
}

func isCode(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return err == nil
}

// numberedLabel is a label with its code, as in "0_no", "1 = yes", "(2) male" or "yes (1)".
var numberedLabel = regexp.MustCompile(`^[(\[]?\d{1,2}\s*[_=:.,)\] -]\s*(\pL.*)$|^(\pL.*?)\s*[(\[]\d{1,2}[)\]]$`)

// plainKey is the key of a value without its code.
func plainKey(value string) string {
	if parts := numberedLabel.FindStringSubmatch(value); parts != nil {
		value = parts[1] + parts[2]
	}
	return table.ValueKey(value)
}

// recoding returns the cells that the user gave a meaning, as the column reads them, and those
// meanings. An empty meaning is missing.
func (c *choice) recoding(missingCodes []float64) (cells, meanings []string) {
	for _, cell := range slices.Sorted(maps.Keys(c.settings.Values)) {
		cells, meanings = append(cells, c.Label(cell)), append(meanings, strings.TrimSpace(c.settings.Values[cell]))
	}
	for _, code := range missingCodes {
		cells, meanings = append(cells, decimal(code)), append(meanings, "")
	}
	return cells, meanings
}

// meaning returns what the user or the dictionary says that a cell means, or else the cell.
func (c *choice) meaning(cell string) string {
	cell = c.Label(cell)
	cells, meanings := c.recoding(nil)
	if i := indexOfValue(cells, cell); i >= 0 {
		return meanings[i]
	}
	return cell
}

func indexOfValue(values []string, value string) int {
	key := table.ValueKey(value)
	return slices.IndexFunc(values, func(other string) bool { return table.ValueKey(other) == key })
}

// idleRecodings returns the cells that the user gave a meaning, but that no row has.
func (c *choice) idleRecodings() (idle []string) {
	cells, _ := c.recoding(nil)
	if len(cells) == 0 {
		return nil
	}
	codes := c.CodesAmong(cells)
	for i, cell := range cells {
		if !slices.Contains(codes, int32(indexOfValue(cells[:i+1], cell))) {
			idle = append(idle, cell)
		}
	}
	return idle
}

// candidate is a value that may become a level.
type candidate struct {
	binned.Level
	// approved says that the user or the dictionary wrote its words.
	approved bool
}

// values are a column's different values in a fixed order, and each row's index among them.
type values struct {
	candidates []candidate
	codes      []int32
}

func (v values) texts() (texts []string) {
	for _, c := range v.candidates {
		texts = append(texts, c.Value)
	}
	return texts
}

// recode returns the codes with each replaced by its entry, and the negative ones as they are.
func recode[T ~int16 | ~int32](codes []int32, into []T) []T {
	recoded, all := make([]T, len(codes)), append([]T{T(table.Unknown), T(table.Missing)}, into...)
	for row, code := range codes {
		recoded[row] = all[code-table.Unknown]
	}
	return recoded
}

// merge returns the values with those that share a key as one, in the order of their keys. One
// without a Value is missing.
func (v values) merge(key func(string) string) values {
	keys, byKey := make([]string, len(v.candidates)), map[string]candidate{}
	for i, c := range v.candidates {
		if c.Value == "" {
			continue
		}
		keys[i] = key(c.Value)
		if first, seen := byKey[keys[i]]; seen {
			first.Codes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(first.Codes, c.Codes))))
			first.approved = first.approved && c.approved
			c = first
		}
		byKey[keys[i]] = c
	}
	order := slices.Sorted(maps.Keys(byKey))
	merged, into := values{}, slices.Repeat([]int32{table.Missing}, len(keys))
	for _, key := range order {
		merged.candidates = append(merged.candidates, byKey[key])
	}
	for i, key := range keys {
		if at, found := slices.BinarySearch(order, key); found {
			into[i] = int32(at)
		}
	}
	merged.codes = recode(v.codes, into)
	return merged
}

// categories returns the column's values after recoding.
func (c *choice) categories(missingCodes []float64) values {
	read := c.Categories()
	v := values{make([]candidate, len(read.Values)), read.Codes}
	for i, value := range read.Values {
		v.candidates[i] = candidate{binned.Level{Word: value, Value: value}, c.keep || c.MultiValued}
	}
	cells, meanings := c.recoding(missingCodes)
	chosen := int32(len(cells))
	if cells, meanings = c.poolOldAges(cells, meanings); len(cells) == 0 && !c.Coded {
		return v
	}
	recoded, seen := c.CodesAmong(cells), make([]bool, len(read.Values))
	for row, code := range read.Codes {
		if code < 0 || seen[code] {
			continue
		}
		seen[code] = true
		value, cell := &v.candidates[code], c.Text(row)
		if recoded[row] >= 0 {
			value.Word, value.Value = meanings[recoded[row]], meanings[recoded[row]]
		}
		value.approved = value.approved || recoded[row] >= 0 || c.Coded
		if cell != value.Value && recoded[row] < chosen && (recoded[row] >= 0 || isCode(cell)) {
			value.Codes = []string{cell}
		}
	}
	return v.merge(table.ValueKey)
}

// stackValues returns the values of all the parts' prepared rows.
func stackValues(parts []part, of func(part) values, key func(string) string) values {
	var all values
	all.codes = stack(parts, func(i int) []int32 {
		own, before := of(parts[i]), len(all.candidates)
		if all.candidates = append(all.candidates, own.candidates...); before == 0 {
			return own.codes
		}
		into := make([]int32, len(own.candidates))
		for code := range into {
			into[code] = int32(before + code)
		}
		return recode(own.codes, into)
	})
	if len(parts) == 1 {
		return all
	}
	return all.merge(key)
}

// fitCategory fixes a category's levels from the prepared rows.
func (f *fit) fitCategory(parts []part) {
	lead, column := parts[0], &f.column
	patients, rows := stackedPatients(parts)
	var v values
	if column.Kind, column.Nested = binned.Category, lead.verdict.Coding == privacy.NestedCodes; column.Nested {
		v = groupNested(stackValues(parts, func(p part) values { return p.nestedValues() }, nestedKey), patients)
	} else {
		v = withBlanks(parts, stackValues(parts, func(p part) values { return p.categories(column.MissingCodes) }, table.ValueKey))
	}
	if pair := v.candidates; len(pair) == 2 {
		// "Sex is yes" would be nonsense, so such codes stay codes until they are given a meaning.
		keys, codedSex := [2]string{table.ValueKey(pair[0].Value), table.ValueKey(pair[1].Value)}, isCode(pair[0].Value) && lead.isSex()
		if (keys == everydayPairs[0] || keys == [2]string{"f", "t"}) && !codedSex {
			pair[0].Word, pair[0].Value, pair[1].Word, pair[1].Value = "no", "no", "yes", "yes"
		}
	}
	tallies, levels := binning.TallyCategories(v.codes, len(v.candidates), patients), markUnnamed(lead.description(), v.candidates)
	column.Levels = binning.Pool(levels, tallies, binned.MinPatients, rows, guessable(v.texts(), tallies)...)
	if pool := column.Pool(); lead.keep && pool >= 0 && (len(column.Levels) == 1 || lead.verdict.LeftOut() && column.Levels[pool].Share > 0.5) {
		column.Levels = binning.Pool(levels, tallies, 1, rows)
		f.findings = append(f.findings, keptAsWritten(lead.choice))
	}
	hideUnnamed(column, v.texts(), lead.keep)
	column.Ordered = lead.verdict.Coding == privacy.Uncoded && !lead.MultiValued && binning.SortNaturally(column.Levels)
}

// guessable returns the two values of an everyday pair, unless some other value is common too.
func guessable(values []string, tallies []binning.Tally) []int {
	if len(values) > maxNumericClasses {
		return nil
	}
	keys := make([]string, len(values))
	for i, value := range values {
		keys[i] = plainKey(value)
	}
	for _, pair := range everydayPairs {
		found := []int{slices.Index(keys, pair[0]), slices.Index(keys, pair[1])}
		alone := !slices.Contains(found, -1) && (len(values) == 2 || max(tallies[found[0]].Patients, tallies[found[1]].Patients) >= binned.MinPatients)
		for i, tally := range tallies {
			alone = alone && (slices.Contains(found, i) || tally.Patients < binned.MinPatients)
		}
		if alone {
			return found
		}
	}
	return nil
}

// spellings returns what each level of a column answers to in this file.
func (c *choice) spellings(column *binned.Column, meanings []string) (spellings []string, levels []binned.Cell) {
	add := func(level int, texts ...string) {
		for _, text := range texts {
			spellings, levels = append(spellings, text), append(levels, binned.Cell(level))
		}
	}
	for i, level := range column.Levels {
		add(i, level.Value)
	}
	for i, level := range column.Levels {
		if add(i, level.Codes...); level.Unnamed {
			add(i, level.Word)
		}
	}
	if column.Salt != "" {
		tagged := map[string]int{}
		for i, spelling := range spellings {
			tagged[spelling] = int(levels[i])
		}
		for _, value := range slices.Concat(c.Categories().Values, meanings) {
			if level, ok := tagged[tag(column, value)]; ok {
				add(level, value)
			}
		}
	}
	// "Yes" at one site is "1_yes" at another.
	if len(namedValues(column)) == 2 && len(c.Categories().Values) <= maxNumericClasses {
		for i, level := range column.Levels {
			for _, value := range c.Categories().Values {
				if !isCode(value) && !isCode(level.Value) && plainKey(value) == plainKey(level.Value) {
					add(i, value)
				}
			}
		}
	}
	return spellings, levels
}

// categoryCells finds each row's level, with no regard to the other rows. A value that is not
// named is Unseen, even where the column has a pool.
func (c *choice) categoryCells(column *binned.Column, ticks bool) []binned.Cell {
	recoded, meanings := c.poolOldAges(c.recoding(slices.Concat(column.MissingCodes, c.settings.Missing)))
	spellings, levels := c.spellings(column, meanings)
	if yes := levelOf(column, table.KeyYes); ticks && yes >= 0 {
		spellings, levels = append(spellings, tickMarks...), append(levels, slices.Repeat([]binned.Cell{yes}, len(tickMarks))...)
	}
	recodedLevels := make([]binned.Cell, len(recoded))
	for i, meaning := range meanings {
		switch at := indexOfValue(spellings, meaning); {
		case meaning == "":
			recodedLevels[i] = binned.Missing
		case at < 0:
			recodedLevels[i] = binned.Unseen
		default:
			recodedLevels[i] = levels[at]
		}
	}
	// The reader's codes for a missing and an unknown value are those of a missing and an unseen cell.
	codes := c.CodesAmong(slices.Concat(recoded, spellings))
	cells := recode(codes, slices.Concat(recodedLevels, levels))
	if byDigits := c.levelsOfDigits(column); byDigits != nil {
		for row, code := range codes {
			if level, ok := byDigits[c.Text(row)]; ok && int(code) >= len(recoded) {
				cells[row] = level
			}
		}
	}
	return cells
}

// levelOf returns the level whose value has the plain key, or Missing.
func levelOf(column *binned.Column, key string) binned.Cell {
	return binned.Cell(slices.IndexFunc(column.Levels, func(l binned.Level) bool { return !l.Pooled && plainKey(l.Value) == key }))
}

// levelsOfDigits says what a bare 0 and 1 are where every value had a code of its own, since they
// would otherwise be read as no and yes: 1 may have stood for no. It is nil elsewhere.
func (c *choice) levelsOfDigits(column *binned.Column) map[string]binned.Cell {
	if c.Coded || slices.ContainsFunc(column.Levels, func(l binned.Level) bool { return len(l.Codes) == 0 && !l.Pooled }) {
		return nil
	}
	levels := map[string]binned.Cell{"0": binned.Unseen, "1": binned.Unseen}
	for i, level := range column.Levels {
		for _, code := range level.Codes {
			if isCode(code) {
				levels[code] = binned.Cell(i)
			}
		}
	}
	return levels
}

// levelCategories gives each row its level, and pools or marks the values that are not named.
func (r *reading) levelCategories(p part, column *binned.Column) {
	if column.Nested {
		r.cells = p.nestedCells(column)
	} else {
		blank := r.blankLevel(p, column)
		r.cells = p.categoryCells(column, blank >= 0)
		p.fillBlanks(r.cells, blank)
	}
	pool, doubts := column.Pool(), map[string]string{}
	for row, cell := range r.cells {
		if cell != binned.Unseen {
			continue
		}
		r.unfamiliar++
		if pool >= 0 {
			r.cells[row] = binned.Cell(pool)
		}
		if text := p.Text(row); p.from.model != nil {
			if doubts[text] == "" {
				doubts[text] = warnUnfamiliar(column, p.Label(text))
			}
			r.doubts[row] = doubts[text]
		}
	}
}
