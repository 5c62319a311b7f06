package prepare

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/internal/binning"
	"lbc/shared/table"
	"lbc/shared/table/recipe"
)

// DefaultBins is how many words describe a number unless the settings say otherwise.
const DefaultBins = 3

// Settings are the user's choices, as saved in a settings file. The zero value is the defaults.
// Columns are named by the file's headers, in any case or punctuation.
type Settings struct {
	// Sheet, Encoding, HiddenRows ("skip" or "keep"), Decimal ("point" or "comma") and DateOrder ("dmy" or
	// "mdy") take effect in Open.
	Sheet      string `json:"sheet,omitempty"`
	Encoding   string `json:"encoding,omitempty"`
	HiddenRows string `json:"hidden_rows,omitempty"`
	Decimal    string `json:"decimal,omitempty"`
	DateOrder  string `json:"date_order,omitempty"`
	// Dictionary names the data dictionary that the choices were made with. Open then needs one, since
	// it may hold columns back.
	Dictionary string `json:"dictionary,omitempty"`
	// Joined names the tables that are joined, which Open then needs too.
	Joined []string `json:"joined,omitempty"`
	// Recipe makes one row per patient of them all. It is laid over the recipe that a model keeps.
	Recipe recipe.Recipe `json:"recipe,omitzero"`
	// TimeZone is that of times which name none. It is one hospital's, so no model keeps it.
	TimeZone string `json:"time_zone,omitempty"`

	// Method, Target, Positive, Question and KAnonymity apply to training. A model brings its own,
	// though Target still names the outcome column of a site that calls it something else.
	Method     card.Method `json:"method,omitempty"`
	Target     string      `json:"target,omitempty"`
	Positive   string      `json:"positive,omitempty"`
	Question   string      `json:"question,omitempty"`
	KAnonymity int         `json:"k_anonymity,omitempty"`
	// Time names the column of how long each patient was followed, which makes the target what ended
	// that. With Start, both hold dates. SkipUntimed takes the outcome of a row without a time for unknown.
	Time        string `json:"time,omitempty"`
	Start       string `json:"start,omitempty"`
	SkipUntimed bool   `json:"skip_untimed,omitempty"`
	// Horizons and Competing, a value of the target after which the event cannot happen, apply to training.
	Horizons  []float64 `json:"horizons,omitempty"`
	Competing string    `json:"competing,omitempty"`
	// Answers are the words for each class. They pass through to training, and change no level.
	Answers map[string][]string `json:"answers,omitempty"`

	// Bins is the number of words that a number's levels map to, and LevelWords are those words.
	Bins       int      `json:"bins,omitempty"`
	LevelWords []string `json:"level_words,omitempty"`

	// ID names the column that tells patients apart. It stays on the device.
	ID      string   `json:"id,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Centre is the column that says which hospital a row comes from. Beside a model it may name one of its centres.
	Centre string `json:"centre,omitempty"`
	// HeldBack is the Result.HeldBack of the model's training. Those columns do not come back as new ones.
	HeldBack []string `json:"held_back,omitempty"`
	// Forget withdraws, in With, the earlier Target, ID, Exclude and Keep that name these columns.
	Forget []string `json:"forget,omitempty"`
	// Keep brings back columns that would be left out, and approves sending their text as written.
	Keep []string `json:"keep,omitempty"`
	// Rename maps a header of the file to the name of a model's column.
	Rename map[string]string `json:"rename,omitempty"`
	// Accept names columns whose shift, swap, unfamiliar values or absence is real, and no mistake.
	Accept []string `json:"accept,omitempty"`
	// AgeAt is the date column, or the date as YYYY-MM-DD, at which a birth date becomes an age.
	AgeAt   string                    `json:"age_at,omitempty"`
	Columns map[string]ColumnSettings `json:"columns,omitempty"`

	// SendOutcomes puts a site's outcomes into the prepared table, for adapting a model with them.
	// It is asked for each time, and so is never saved.
	SendOutcomes bool `json:"-"`
	// Raw fills the prepared table's Raw, and FileOrder leaves the columns in the file's order.
	// They switch the paper's techniques off, for experiments.
	Raw       bool `json:"-"`
	FileOrder bool `json:"-"`
}

// ColumnSettings are the choices for one column.
type ColumnSettings = card.ColumnDecisions

// ParseSettings reads a settings file. It refuses a field that it does not know, since a misspelt
// "exclude" would send a column that the user meant to leave out.
func ParseSettings(data []byte) (Settings, error) {
	var settings Settings
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&settings); err != nil {
		return Settings{}, fmt.Errorf("the settings file cannot be read (%w): correct it, or save it again", err)
	}
	if decoder.More() {
		return Settings{}, errors.New("the settings file has text after its closing brace: remove it")
	}
	return settings, settings.Check()
}

// Check refuses settings that no table could follow.
func (s *Settings) Check() error {
	switch {
	case s.Recipe.Check() != nil:
		return s.Recipe.Check()
	case s.Method.Check() != nil:
		return s.Method.Check()
	case !slices.Contains([]string{"", "point", "comma"}, s.Decimal):
		return fmt.Errorf("unknown decimal mark %q: use point or comma", s.Decimal)
	case !slices.Contains([]string{"", "dmy", "mdy"}, s.DateOrder):
		return fmt.Errorf("unknown date order %q: use dmy or mdy", s.DateOrder)
	case !slices.Contains([]string{"", "skip", "keep"}, s.HiddenRows):
		return fmt.Errorf("unknown choice %q for hidden rows: use skip or keep", s.HiddenRows)
	case s.Bins != 0 && (s.Bins < 2 || s.Bins > binning.MaxLevels):
		return fmt.Errorf("bins is %d: it must be from 2 to %d", s.Bins, binning.MaxLevels)
	case s.Bins != 0 && len(s.LevelWords) > 0 && len(s.LevelWords) != s.Bins:
		return fmt.Errorf("%d level words were given for %d bins: give one word per bin", len(s.LevelWords), s.Bins)
	case len(s.Horizons) > 0 && binned.CheckHorizons(slices.Sorted(slices.Values(s.Horizons))) != nil:
		return binned.CheckHorizons(nil)
	case s.KAnonymity < 0:
		return fmt.Errorf("k-anonymity is %d: it must be 2 or more, or 0 for none", s.KAnonymity)
	}
	if _, err := table.LoadZone(s.TimeZone); err != nil {
		return err
	}
	if err := checkWords(s.LevelWords); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
		if err := checkColumn(s.Columns[name]); err != nil {
			return fmt.Errorf("the settings of column %q: %w", name, err)
		}
	}
	return nil
}

func checkColumn(c ColumnSettings) error {
	for i, cut := range c.Cuts {
		if math.IsNaN(cut) || math.IsInf(cut, 0) || i > 0 && cut <= c.Cuts[i-1] {
			return errors.New("cut points must be numbers in ascending order, each given once")
		}
	}
	switch {
	case c.Kind != "" && c.Kind != binned.Number && c.Kind != binned.Category:
		return fmt.Errorf("unknown kind %q: use number or category", c.Kind)
	case len(c.Cuts) >= binning.MaxLevels:
		return fmt.Errorf("it has %d cut points: give at most %d", len(c.Cuts), binning.MaxLevels-1)
	case len(c.Cuts) > 0 && len(c.Words) > 0 && len(c.Words) != len(c.Cuts)+1:
		return fmt.Errorf("%d cut points need %d level words, not %d", len(c.Cuts), len(c.Cuts)+1, len(c.Words))
	case c.Factor < 0 || math.IsNaN(c.Factor+c.Offset) || math.IsInf(c.Factor+c.Offset, 0):
		return errors.New("a conversion needs a factor above 0 and a finite offset")
	}
	return checkWords(c.Words)
}

func checkWords(words []string) error {
	if len(words) == 1 || len(words) > binning.MaxLevels {
		return fmt.Errorf("give 2 to %d level words, from the lowest to the highest", binning.MaxLevels)
	}
	for i, word := range words {
		if strings.TrimSpace(word) == "" || slices.Contains(words[:i], word) {
			return errors.New("level words must differ from each other, and none may be empty")
		}
	}
	return nil
}
