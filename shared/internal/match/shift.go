package match

import (
	"math"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/internal/binning"
)

// Shift is how a site's numbers differ from those that fixed a column's levels.
type Shift struct {
	// Outside counts the values beyond the column's plausible range.
	Outside int
	// Factor is about what the site's values must be multiplied by to look like the others. It is 0
	// where that cannot be told.
	Factor float64
	// Gross says that the unit seems to have changed, or that the patients are like none seen.
	Gross bool
	// Middle is a cut near the middle of the frozen column, and SiteMiddle the site's value at its rank.
	Middle, SiteMiddle float64

	// spread is the site's width over the frozen column's, as logarithms, or 0 if that is unknown.
	spread float64
}

// keepsWidth tells a rescaled whole from a slice of the patients.
func (s Shift) keepsWidth() bool {
	return s.spread > 0.7 && s.spread < 1.45
}

// Numbers compares a site's values with a frozen column. A narrow slice of the same population is
// no gross shift: it stays within the plausible range, and is narrower than a rescaled whole.
func Numbers(column *binned.Column, site *binning.Distribution) Shift {
	var shift Shift
	rows := site.Rows()
	if rows == 0 {
		return shift
	}
	if limits := column.Range; limits != nil {
		shift.Outside = site.Below(limits.Low) + rows - site.Below(math.Nextafter(limits.High, math.Inf(1)))
	}
	outside := float64(shift.Outside) / float64(rows)
	shift.Gross = rows >= 3 && outside > 0.5

	cuts, quantiles := pairQuantiles(column, site)
	if len(cuts) == 0 {
		return shift
	}
	last := len(cuts) - 1
	shift.Middle, shift.SiteMiddle = cuts[last/2], quantiles[last/2]
	shift.Factor = shift.Middle / shift.SiteMiddle
	if rows < 10 || len(cuts) < 3 {
		return shift
	}
	fold := max(shift.Factor, 1/shift.Factor)
	shift.spread = math.Log(quantiles[last]/quantiles[0]) / math.Log(cuts[last]/cuts[0])
	// Where patients differ many times over, a slice of them can look like a rescaled whole.
	tight := cuts[last] <= 4*cuts[0] && site.Below(math.SmallestNonzeroFloat64) < rows/10 && len(cuts) > 5
	// So a tenfold change must leave the range too, unless it is downward, where the range ends at 0.
	tenfold := fold >= 7 && (shift.Factor > 1 || outside >= 0.04)
	// A smaller change, or one in few rows, must move most values into an end level.
	beyond := float64(max(site.Below(cuts[0]), rows-site.Below(cuts[last]))) / float64(rows)
	if rows < 20 {
		shift.Gross = shift.Gross || fold >= 1.8 && shift.spread > 0.5 && shift.spread < 2 && tight && beyond >= 0.7
	} else if shift.keepsWidth() {
		shift.Gross = shift.Gross || fold >= 1.8 && (tight || tenfold || outside >= 0.15) || fold >= 1.5 && tight && beyond >= 0.9
	}
	return shift
}

// pairQuantiles returns the positive cuts, each with the site's value at the same rank. It leaves
// out the tails, where a site has too few rows to compare.
func pairQuantiles(column *binned.Column, site *binning.Distribution) (cuts, quantiles []float64) {
	const tail = 0.045
	below := 0.0
	shares := column.Shares(0)
	for i, cut := range column.Cuts {
		below += shares[i]
		if quantile := site.Quantile(below); cut > 0 && quantile > 0 && min(below, 1-below) > tail {
			cuts, quantiles = append(cuts, cut), append(quantiles, quantile)
		}
	}
	return cuts, quantiles
}

// Swapped reports whether a column's two codes look exchanged. Counts are the site's rows by level,
// and frozenRows is the size of the table that fixed the levels. A site with one code only is
// taken for a slice, such as a women's clinic, unless the other table had nearly only the other.
func Swapped(column *binned.Column, counts []int, frozenRows int) bool {
	if len(counts) != 2 || column.Pool() >= 0 || counts[0]+counts[1] < 10 {
		return false
	}
	rows := float64(counts[0] + counts[1])
	there, here := column.Shares(0)[0], float64(counts[0])/rows
	if slices.Contains(counts, 0) && min(there, 1-there) > 0.1 {
		return false
	}
	change := math.Abs(here - there)
	noise := math.Sqrt(0.25/rows + 0.25/float64(max(frozenRows, 1)))
	mirrored := math.Abs(here-(1-there)) <= change/2 || (here-0.5)*(there-0.5) < 0 && change > 0.6
	return change >= 0.2 && change > 3*noise && mirrored
}

// SpreadAlike reports whether a column of another name has a frozen column's values, in shares that
// differ little more than by chance. Its arguments are as for Swapped and Respelled.
func SpreadAlike(column *binned.Column, counts []int, unfamiliar, frozenRows int) bool {
	const fewestRows, chance, otherPatients = 20, 1.36, 0.05
	rows := 0
	for _, count := range counts {
		rows += count
	}
	if rows < fewestRows || 5*unfamiliar > rows {
		return false
	}
	gap, widest := 0.0, 0.0
	for i, share := range column.Shares(0) {
		gap += share - float64(counts[i])/float64(rows)
		widest = max(widest, math.Abs(gap))
	}
	return widest <= otherPatients+chance*math.Sqrt(1/float64(rows)+1/float64(max(frozenRows, 1)))
}

// Respelled reports whether a site seems to write a category's values in another way: common values
// are gone, and unfamiliar ones have taken their place. Counts are its rows by named level, and
// unfamiliar are those with any other value.
func Respelled(column *binned.Column, counts []int, unfamiliar int) bool {
	rows, expected, vanished := unfamiliar, 0.0, 0.0
	for i, share := range column.Shares(0) {
		if column.Levels[i].Pooled {
			expected = share
			continue
		}
		if rows += counts[i]; counts[i] == 0 {
			vanished += share
		}
	}
	// With few rows, or where the unfamiliar values may be the pooled ones, it takes more to tell.
	enough := 0.2
	if rows < 20 || expected > 0 {
		enough = 0.5
	}
	return rows >= 10 && vanished >= enough && float64(unfamiliar)/float64(rows)-expected >= enough
}

// CodeOffset returns what a site must add to its whole-number codes to get a frozen column's, as
// when one counts from 0 and the other from 1. It returns 0 if nothing suggests that.
func CodeOffset(column *binned.Column, site *binning.Distribution) float64 {
	const mostCodes = 8
	cuts := column.Cuts
	if len(cuts) < 2 || len(cuts) >= mostCodes || site.Rows() < 20 ||
		cuts[0] != math.Trunc(cuts[0]) || cuts[len(cuts)-1]-cuts[0] != float64(len(cuts)-1) {
		return 0
	}
	// distance is the share of the site's rows that would have to move to give the frozen shares.
	distance := func(offset float64) float64 {
		overlap := 0.0
		for level, share := range column.Shares(0) {
			if at, found := slices.BinarySearch(site.Values, cuts[0]-1+float64(level)-offset); found {
				overlap += min(share, float64(site.Count(at))/float64(site.Rows()))
			}
		}
		return 1 - overlap
	}
	for _, offset := range []float64{1, -1} {
		sameEnds := site.Values[0]+offset == cuts[0]-1 && site.Values[len(site.Values)-1]+offset == cuts[len(cuts)-1]
		if sameEnds && distance(offset) < distance(0) {
			return offset
		}
	}
	return 0
}
