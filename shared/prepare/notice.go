package prepare

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Topic says what a notice or a stop is about, so that a page can offer the right control.
type Topic string

// The topics.
const (
	AboutFile        Topic = "file"
	AboutSettings    Topic = "settings"
	AboutHiddenRows  Topic = "hidden_rows"
	AboutShape       Topic = "shape"
	AboutDecimal     Topic = "decimal"
	AboutDateOrder   Topic = "date_order"
	AboutTimeZone    Topic = "time_zone"
	AboutTarget      Topic = "target"
	AboutPositive    Topic = "positive"
	AboutFollowUp    Topic = "follow_up"
	AboutHorizon     Topic = "horizon"
	AboutCompeting   Topic = "competing"
	AboutRows        Topic = "rows"
	AboutIdentity    Topic = "identity"
	AboutAnonymity   Topic = "anonymity"
	AboutLeftOut     Topic = "left_out"
	AboutPrivacy     Topic = "privacy"
	AboutMeaning     Topic = "meaning"
	AboutMissingCode Topic = "missing_code"
	AboutAbsent      Topic = "absent"
	AboutNew         Topic = "new"
	AboutUnit        Topic = "unit"
	AboutSwap        Topic = "swap"
	AboutValues      Topic = "values"
	AboutCentres     Topic = "centres"
)

// Notice tells the user what was found or done. It quotes no identifier or exact measurement.
type Notice struct {
	Topic  Topic  `json:"topic"`
	Column string `json:"column,omitempty"`
	// File is set where there are several. Its settings are those that a way applies to.
	File string `json:"file,omitempty"`
	// Text is a full clause, without a full stop.
	Text string `json:"text"`
	Ways []Way  `json:"ways,omitempty"`
}

// Way is something that the user can do about a notice.
type Way struct {
	// Text says it in words that suit both the page and the command line.
	Text string `json:"text"`
	// Flag is how to do it on the command line, if a flag does it.
	Flag string `json:"flag,omitempty"`
	// Apply is what to merge into the settings to take this way, if it needs no further choice.
	Apply *Settings `json:"apply,omitempty"`
}

// String returns the notice and its ways, with their flags.
func (n Notice) String() string {
	if len(n.Ways) == 0 {
		return n.Text
	}
	ways := make([]string, len(n.Ways))
	for i, way := range n.Ways {
		ways[i] = way.Text
		if way.Flag != "" {
			ways[i] += " (" + way.Flag + ")"
		}
	}
	return n.Text + ": " + strings.Join(ways, "; or ")
}

func notice(topic Topic, column, format string, values ...any) Notice {
	return Notice{Topic: topic, Column: column, Text: fmt.Sprintf(format, values...)}
}

func (n Notice) offer(ways ...Way) Notice {
	n.Ways = slices.Concat(n.Ways, ways)
	return n
}

// way quotes the flag's argument where a shell needs that.
func way(text, flag, argument string, apply *Settings) Way {
	if strings.ContainsAny(argument, " \t\n\"'`$&|;<>()*?[]{}#~!\\") {
		argument = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
	}
	return Way{text, strings.TrimSpace(flag + " " + argument), apply}
}

func keepWay(text, column string) Way {
	return way(text, "--keep", column, &Settings{Keep: []string{column}})
}

func excludeWay(column string) Way {
	return way("leave the column out", "--exclude", column, &Settings{Exclude: []string{column}})
}

func acceptWay(text string, columns ...string) Way {
	return way(text, "--accept", strings.Join(columns, ","), &Settings{Accept: columns})
}

func recodeWay(text, column string) Way {
	return way(text, "--recode", column+":OLD=NEW", nil)
}

func recodeAllWay(text, column string, values map[string]string) Way {
	var flags []string
	for _, cell := range slices.Sorted(maps.Keys(values)) {
		flags = append(flags, way(text, "--recode", column+":"+cell+"="+values[cell], nil).Flag)
	}
	return Way{text, strings.Join(flags, " "), forColumn(column, ColumnSettings{Values: values})}
}

func forColumn(column string, settings ColumnSettings) *Settings {
	return &Settings{Columns: map[string]ColumnSettings{column: settings}}
}

// quoted lists names, and only the first few of many.
func quoted(names []string) string {
	const most = 12
	parts := make([]string, min(len(names), most))
	for i := range parts {
		parts[i] = strconv.Quote(names[i])
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(names)-most)
	}
	return strings.Join(parts, ", ")
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

func decimal(value float64) string {
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func significant(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}

// Stop is the error for a table that was read, but cannot be prepared until the user decides
// something. Review is as complete as it could be made.
type Stop struct {
	Problems []Notice `json:"problems"`
	Review   Review   `json:"review"`
}

func (s *Stop) Error() string {
	lines := make([]string, len(s.Problems))
	for i, problem := range s.Problems {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}
