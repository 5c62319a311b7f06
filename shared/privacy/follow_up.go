package privacy

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/vocabulary"
	"lbc/shared/table"
)

var (
	followUpHeader = regexp.MustCompile(`\b(` +
		`(follow ?up|fu|surv|survival|os|pfs|dfs|rfs|efs|censor|censoring|observation) ` +
		`(time|days?|weeks?|months?|years?|yrs|duration|length|period)|` +
		`(time|days?|weeks?|months?|years?|length|duration) (of |in |to last )?(follow ?up|survival|survived|followed)|` +
		`(time|days?|weeks?|months?|years?) (to|until) (death|event|relapse|recurrence|progression|outcome|censoring)|` +
		`futime|survtime|tte|censored)\b|^(n days|follow ?up)$`)
	bareTimeHeader = regexp.MustCompile(`^(time|t|days|weeks|months|years|time (in )?(days|weeks|months|years))$`)
	eventWords     = regexp.MustCompile(`\b(death|dead|died?|deceased|alive|surviv\w*|mortality|event|status|` +
		`censor\w*|relapse\w*|recurr\w*|progress\w*|within)\b`)
	timeWords = setOf(`time days weeks months years yrs duration`)
	// pastWords mark a time that was over when the row was written.
	pastWords = setOf(`ago prior previous before history education school schooling employed employment experience smoked smoking`)
	// vagueWords leave it open what a column measures.
	vagueWords = setOf(`time times day days week weeks month months year years duration length period interval span window
		last seen contact end exit stop observed since until from value variable column field feature item marker
		free survival survived alive event relapse recurrence remission progression death outcome status follow up followed study risk to at of in on
		tt fu os pfs dfs rfs efs ttp ttr mo mos yr yrs wk wks dur`)
)

// IsFollowUpTime reports whether a header names how long a patient was followed. A bare "time" does
// so only if the words about the outcome (its name, classes and question) speak of an event.
func IsFollowUpTime(header, aboutOutcome string) bool {
	words := strings.Join(table.Words(header), " ")
	return followUpHeader.MatchString(words) ||
		bareTimeHeader.MatchString(words) && eventWords.MatchString(strings.Join(table.Words(aboutOutcome), " "))
}

// BehavesAsFollowUp reports numbers that an event cuts short. Event is the positive class, or -1.
// A measurement that is near zero in the ill can look the same, so a header that plainly names
// something other than time is believed.
func BehavesAsFollowUp(column *table.Column, values []float64, labels []int, classes, event int) bool {
	_, unitOfTime := ageUnits[table.UnitKey(column.Unit)]
	h := headerOf(column)
	if column.Unit != "" && !unitOfTime || h.isAge() {
		return false
	}
	words := slices.Concat(h[max(len(h)-1, 0):]...)
	plainlyOther := slices.ContainsFunc(words, func(word string) bool { return len(word) > 1 && !vagueWords[word] && vocabulary.IsWord(word) })
	if plainlyOther && !unitOfTime && (!h.has(timeWords) || h.has(pastWords)) {
		return false
	}
	bare := bareTimeHeader.MatchString(strings.Join(words, " "))
	for class := range classes {
		if t, ok := timesOf(values, labels, class, class != event && !bare); ok && followUpLimits.admit(t) {
			return true
		}
	}
	return false
}

// times compares one class's numbers with the others'. Lengths are in the others' median.
type times struct {
	// earlier is a lower bound of the chance that a row of the class has the smaller number.
	earlier float64
	// start is the class's first decile, and end is where the others' numbers stop.
	start, end float64
}

// followUpLimits find the most simulated follow-up times for one false alarm in twenty simulated
// measurements. TestFollowUpLimitsAreTheBestInSimulation repeats the choice.
var followUpLimits = times{earlier: 0.6, start: 0.4, end: 3}

// admit says that the class's numbers come earlier and start near zero, as events do, and that the
// others' have no long tail, since a study ends.
func (limits times) admit(t times) bool {
	return t.earlier > limits.earlier && t.start < limits.start && t.end < limits.end
}

// timesOf fails for too few numbers, negative ones, none near zero, or no days where it must have them.
func timesOf(values []float64, labels []int, class int, inDays bool) (t times, ok bool) {
	const mostRows, fewestValues, shortestInDays = 5000, 8, 200
	room := min(len(values), mostRows)
	inside, outside := make([]float64, 0, room), make([]float64, 0, room)
	for row := 0; row < len(values); row += len(values)/mostRows + 1 {
		switch value := values[row]; {
		case math.IsNaN(value) || labels[row] == binned.Unlabelled:
		case inDays && value != math.Trunc(value):
			return t, false
		case labels[row] == class:
			inside = append(inside, value)
		default:
			outside = append(outside, value)
		}
	}
	if min(len(inside), len(outside)) < binned.MinPatients {
		return t, false
	}
	// Most columns are nowhere near zero, and need no sorting to show it.
	mean, early := 0.0, 0
	for _, value := range outside {
		mean += value / float64(len(outside))
	}
	for _, value := range inside {
		if value < 1.5*followUpLimits.start*mean {
			early++
		}
	}
	if 10*early < len(inside) || inDays && 2*mean < shortestInDays {
		return t, false
	}
	slices.Sort(inside)
	slices.Sort(outside)
	median := rankedAt(outside, 0.5)
	t.start, t.end = rankedAt(inside, 0.1)/median, rankedAt(outside, 0.99)/median
	if inDays && median < shortestInDays {
		return t, false
	}
	for _, value := range inside {
		above, _ := slices.BinarySearch(outside, math.Nextafter(value, math.Inf(1)))
		t.earlier += float64(len(outside)-above) / float64(len(inside)*len(outside))
	}
	t.earlier -= 2 * math.Sqrt(t.earlier*(1-t.earlier)/float64(min(len(inside), len(outside))))
	return t, median > 0 && rankedAt(inside, 0.02) >= 0 && rankedAt(inside, 0.5) > 0 && len(slices.Compact(inside)) >= fewestValues
}
