package table

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"lbc/shared/table/internal/icd"
	"lbc/shared/table/recipe"
)

// unknownConditions marks a row that has no index time, so that the lack of a diagnosis says nothing.
const unknownConditions icd.Set = 1 << 63

// addDiagnoses counts every diagnosis up to the index time, however old.
func (j *join) addDiagnoses(results []result) {
	s, sets := j.main, j.main.conditionsOf(j.Table, j.codes)
	if s.conditions == nil {
		s.conditions = make([]icd.Set, s.Rows)
	}
	byCondition := make([][]result, len(icd.Conditions))
	for _, r := range results {
		for set := sets[r.row]; set != 0; set &= set - 1 {
			i := bits.TrailingZeros64(uint64(set))
			byCondition[i] = append(byCondition[i], r)
		}
	}
	for i, own := range byCondition {
		for row, found := range j.timeline.choose(own, 0, preferLast) {
			if found != absent {
				s.conditions[row] |= 1 << i
			} else if math.IsNaN(j.timeline.index[row]) {
				s.conditions[row] |= unknownConditions
			}
		}
	}
	s.notify("%s: the diagnoses in %s became named conditions. A patient with no such code has none of them.", j.name, listed(j.codes))
}

// groupDiagnoses adds a yes-or-no column for each condition. A column of single codes stays beside
// them, and so does the first of dx1, dx2 and so on. Further down a list, a code's place means little.
func (s *shaper) groupDiagnoses() error {
	if codes := s.where(func(c *Column) bool { return s.groups(s.Table, c) }); len(codes) > 0 {
		sets := s.conditionsOf(s.Table, codes)
		for row, set := range s.conditions {
			sets[row] |= set
		}
		s.conditions = sets
		s.notify("The diagnoses in %s became named conditions.", listed(codes))
		for i, c := range s.Columns {
			inSeries := func(other *Column) bool {
				return strings.TrimRight(other.key, "0123456789") == strings.TrimRight(c.key, "0123456789")
			}
			if at := slices.Index(codes, c); at >= 0 {
				if s.own(i).Grouped = true; c.Role == "" && (slices.ContainsFunc(codes[:at], inSeries) || c.listsCodes()) {
					s.Columns[i].Spent = "its codes became named conditions"
				}
			}
		}
		for _, c := range codes {
			if flag := s.admissionFlag(c); flag != nil && flag.Role == "" {
				s.own(slices.Index(s.Columns, flag)).Spent = "it tells of diagnoses that arose after admission"
			}
		}
	}
	if s.conditions == nil {
		return nil
	}
	s.plan.Codes = recipe.Groups
	var columns []*Column
	for i, condition := range icd.Conditions {
		c := &Column{Name: condition.Name, Description: condition.Name, Condition: true, table: s.Table}
		if s.headed([]string{HeaderKey(c.Name)}) != nil {
			c.Name += " diagnosis"
			c.Description = c.Name
		}
		c.cells = tickCells(s.Rows, func(row int) bool { return s.conditions[row]&unknownConditions == 0 },
			func(row int) bool { return s.conditions[row]&(1<<i) != 0 })
		columns = append(columns, c)
	}
	return s.add(fromConditions, columns)
}

// own replaces a column with a copy that may be marked, since the table that was read keeps the original.
func (s *shaper) own(at int) *Column {
	s.Columns[at] = new(*s.Columns[at])
	return s.Columns[at]
}

func (c *Column) listsCodes() bool {
	for row := range min(c.table.Rows, rowsToForecast) {
		if len(codesIn(c.codeText(row))) > 1 {
			return true
		}
	}
	return false
}

var (
	endWords = wordSet("end stop resolved resolution abatement")
	// stayWords mark an admission, whose diagnoses are coded at its end.
	stayWords = wordSet("visit encounter episode stay spell claim clm admission")
)

// withoutEnds leaves out the dates on which diagnoses ended, since they were known from their start.
func withoutEnds(when []*Column) []*Column {
	starts := slices.DeleteFunc(slices.Clone(when), func(c *Column) bool { return c.hasWord(endWords) && !c.hasWord(stayWords) })
	if len(starts) == 0 {
		return when
	}
	return starts
}
