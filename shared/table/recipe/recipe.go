// Package recipe says how a hospital's tables become one row per patient. A model keeps the recipe
// that it was trained with, so that a site's tables are treated the same.
package recipe

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// The values of Pick.
const (
	Last    = "last"
	First   = "first"
	Lowest  = "lowest"
	Highest = "highest"
)

// The values of Layout and Codes, and the special ones of At, Event and Visit.
const (
	Long = "long"
	Rows = "rows"

	Groups = "groups"
	AsIs   = "as-is"

	// NoIndex says that every result was known when the prediction would be made.
	NoIndex = "none"
	// EachEvent keeps each row of a REDCap export as a row.
	EachEvent = "each"
	// LastEvent takes the last outcome that was recorded, in whichever event.
	LastEvent = "last"
	// AllVisits says that every visit was over when the prediction would be made.
	AllVisits = "all"
	// SameStay counts the undated codes of a row's own admission, and EarlierStays those of admissions that had ended.
	SameStay     = "same"
	EarlierStays = "earlier"
)

// Recipe is the choices. The zero value is the defaults.
type Recipe struct {
	// At is the index time, after which no result is used: a column, or one date for everybody.
	At string `json:"at,omitempty"`
	// Pick chooses among a patient's results. It is Last by default.
	Pick string `json:"pick,omitempty"`
	// Window is how many days before the index time a result may be. With 0 there is no limit.
	Window float64 `json:"window,omitempty"`
	// Layout says whether the main table is Long, with a result in each row, or has patients for Rows.
	Layout string `json:"layout,omitempty"`
	// Test, Value, Unit and Time name a long table's columns, where its headers do not tell.
	Test  string `json:"test,omitempty"`
	Value string `json:"value,omitempty"`
	Unit  string `json:"unit,omitempty"`
	Time  string `json:"time,omitempty"`
	// Event is the REDCap event that has the outcome. Baseline lists, with commas, those that have the
	// predictors: by default, the first of each arm.
	Event    string `json:"event,omitempty"`
	Baseline string `json:"baseline,omitempty"`
	// Visit lists, with commas, the visits that count in tables without dates, each as COLUMN=VISIT.
	Visit string `json:"visit,omitempty"`
	// Codes says whether diagnosis codes become Groups, as by default, or stay AsIs.
	Codes string `json:"codes,omitempty"`
}

// With returns the recipe with later choices laid over it.
func (r Recipe) With(later Recipe) Recipe {
	return Recipe{
		At: cmp.Or(later.At, r.At), Pick: cmp.Or(later.Pick, r.Pick), Window: cmp.Or(later.Window, r.Window), Layout: cmp.Or(later.Layout, r.Layout),
		Test: cmp.Or(later.Test, r.Test), Value: cmp.Or(later.Value, r.Value), Unit: cmp.Or(later.Unit, r.Unit), Time: cmp.Or(later.Time, r.Time),
		Event: cmp.Or(later.Event, r.Event), Baseline: cmp.Or(later.Baseline, r.Baseline), Visit: cmp.Or(later.Visit, r.Visit),
		Codes: cmp.Or(later.Codes, r.Codes),
	}
}

// Visits yields each column's name and its visit, as Visit lists them.
func (r Recipe) Visits(yield func(column, visit string) bool) {
	for choice := range strings.SplitSeq(r.Visit, ",") {
		if column, visit, _ := strings.Cut(choice, "="); !yield(strings.TrimSpace(column), visit) {
			return
		}
	}
}

var visitChoices = regexp.MustCompile(`^[^,=]+=[^,]+(,[^,=]+=[^,]+)*$`)

// Check refuses a recipe that no table could follow.
func (r Recipe) Check() error {
	switch {
	case !slices.Contains([]string{"", Last, First, Lowest, Highest}, r.Pick):
		return fmt.Errorf("unknown pick %q: use last, first, lowest or highest", r.Pick)
	case !(r.Window >= 0) || math.IsInf(r.Window, 0):
		return fmt.Errorf("the window is %v: give a number of days above 0", r.Window)
	case !slices.Contains([]string{"", Long, Rows}, r.Layout):
		return fmt.Errorf("unknown layout %q: use long or rows", r.Layout)
	case r.Visit != "" && !visitChoices.MatchString(r.Visit):
		return fmt.Errorf("the visit %q needs its column and its name, as in visit=baseline", r.Visit)
	case !slices.Contains([]string{"", Groups, AsIs}, r.Codes):
		return fmt.Errorf("unknown choice %q for diagnosis codes: use groups or as-is", r.Codes)
	}
	return nil
}
