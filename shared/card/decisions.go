package card

import (
	"lbc/shared/binned"
	"lbc/shared/table/recipe"
)

// Decisions is all that a site decided about how its table fits a model. Columns are named by the
// site's headers. It can name columns and values that were held back, so it stays on the device.
type Decisions struct {
	// Decimal, DateOrder, TimeZone, Target, Time, Start, AgeAt and the lists are as in prepare.Settings.
	Decimal   string                     `json:"decimal,omitempty"`
	DateOrder string                     `json:"date_order,omitempty"`
	TimeZone  string                     `json:"time_zone,omitempty"`
	Target    string                     `json:"target,omitempty"`
	Time      string                     `json:"time,omitempty"`
	Start     string                     `json:"start,omitempty"`
	Centre    string                     `json:"centre,omitempty"`
	AgeAt     string                     `json:"age_at,omitempty"`
	Recipe    recipe.Recipe              `json:"recipe,omitzero"`
	Rename    map[string]string          `json:"rename,omitempty"`
	Exclude   []string                   `json:"exclude,omitempty"`
	Keep      []string                   `json:"keep,omitempty"`
	Accept    []string                   `json:"accept,omitempty"`
	Columns   map[string]ColumnDecisions `json:"columns,omitempty"`
}

// ColumnDecisions are the choices for one column. Description, Kind, Cuts and Words have no effect
// on a column whose levels a model or a site profile has frozen.
type ColumnDecisions struct {
	Description string      `json:"description,omitempty"`
	Unit        string      `json:"unit,omitempty"`
	Kind        binned.Kind `json:"kind,omitempty"`
	// Cuts are where a number's word changes. Words, if given, are one more than Cuts.
	Cuts  []float64 `json:"cuts,omitempty"`
	Words []string  `json:"words,omitempty"`
	// Values maps a cell to what it means: "1" to "male". An empty meaning makes the cell missing.
	Values map[string]string `json:"values,omitempty"`
	// Missing lists numbers that stand for "not measured", and Real those that only look so.
	Missing []float64 `json:"missing,omitempty"`
	Real    []float64 `json:"real,omitempty"`
	// Factor and Offset convert a number v to Factor*v + Offset.
	Factor float64 `json:"factor,omitempty"`
	Offset float64 `json:"offset,omitempty"`
	// From is the unit that the file stated when the conversion was chosen.
	From string `json:"from,omitempty"`
	// Listed is "drug", "procedure" or "condition" for an item that nobody has if the list of that kind lacks it.
	Listed string `json:"listed,omitempty"`
	// Ticks overrules whether an empty cell means no, as beside ticks, or is unknown.
	Ticks *bool `json:"ticks,omitempty"`
	// QuasiIdentifier overrules whether the column counts as one for the risk and k-anonymity.
	QuasiIdentifier *bool `json:"quasi_identifier,omitempty"`
}
