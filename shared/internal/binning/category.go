package binning

import (
	"cmp"
	"slices"

	"lbc/shared/binned"
)

// PoolWord stands in prompts for the categories that are not named.
const PoolWord = "other"

// TallyCategories counts the rows and patients of each of the codes from 0 up to count. Negative
// codes are skipped. Patients is as for Distribute.
func TallyCategories(codes []int32, count int, patients []int) []Tally {
	type sighting struct {
		code    int32
		patient int
	}
	tallies := make([]Tally, count)
	rows := make([]int, count+1)
	for _, code := range codes {
		rows[(code+1)&^(code>>31)]++
	}
	for code := range tallies {
		if tallies[code].Rows = rows[code+1]; patients == nil {
			tallies[code].Patients = rows[code+1]
		}
	}
	seen := map[sighting]bool{}
	for row, patient := range patients {
		if code := codes[row]; code >= 0 && tallies[code].Patients < binned.MinPatients && !seen[sighting{code, patient}] {
			seen[sighting{code, patient}] = true
			tallies[code].Patients++
		}
	}
	return tallies
}

// Pool returns the levels of a category. Candidates with fewer than minPatients, and the rarest of
// more than a column can hold, become one last level that names none of them. The guessable ones are
// named however rare.
func Pool(candidates []binned.Level, tallies []Tally, minPatients, tableRows int, guessable ...int) []binned.Level {
	var named []int
	for i, tally := range tallies {
		if tally.Patients >= minPatients || tally.Rows > 0 && slices.Contains(guessable, i) {
			named = append(named, i)
		}
	}
	slices.SortStableFunc(named, func(a, b int) int { return cmp.Compare(tallies[b].Rows, tallies[a].Rows) })
	named = named[:min(len(named), binned.MaxLevels-1)]
	slices.Sort(named)

	var levels []binned.Level
	var kept []Tally
	var pool Tally
	for i, tally := range tallies {
		if _, found := slices.BinarySearch(named, i); found {
			levels, kept = append(levels, candidates[i]), append(kept, tally)
		} else {
			pool.Rows += tally.Rows
			pool.Patients += tally.Patients
		}
	}
	if pool.Rows > 0 {
		levels, kept = append(levels, binned.Level{Word: PoolWord, Pooled: true}), append(kept, pool)
	}
	setShares(levels, kept, tableRows)
	return levels
}
