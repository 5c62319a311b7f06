package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/table/recipe"
)

var (
	stayKeys = regexp.MustCompile(`^(encounter|csn|patenccsnid|visitid|visitoccurrenceid|patientunitstayid|caseid|` +
		`(hadm|enc|encntr|encounter|adm|admission|stay|icustay|episode|spell|hospitali[sz]ation|hspaccount|account|claim|clm|fall)(id|key|no|nr|num|number|nummer))$`)
	// wardKeys head the end of a part of an admission.
	wardKeys = regexp.MustCompile(`icu|unit|ward|^e[dr]disch`)
)

// numbersStays reports a column of admissions, by its header or by the plan's word.
func (s *shaper) numbersStays(c *Column) bool {
	choice, _ := s.stayChoice(c.key)
	return stayKeys.MatchString(c.key) || choice != "" && !c.saysWhen()
}

// stayChoice returns the plan's SameStay or EarlierStays for a column's key, and its last for any column. Either may be "".
func (s *shaper) stayChoice(key string) (own, last string) {
	for name, word := range s.plan.Visits {
		if !isStayChoice(word) {
			continue
		}
		if last = ValueKey(word); HeaderKey(name) == key {
			own = last
		}
	}
	return own, last
}

func isStayChoice(word string) bool {
	return ValueKey(word) == recipe.SameStay || ValueKey(word) == recipe.EarlierStays
}

// admissions returns the columns that number admissions in both tables.
func (j *join) admissions(key *Column) (own, theirs []*Column) {
	for _, c := range j.main.Columns {
		if same := first(j.headed([]string{c.key})); same != nil && c != key && j.main.numbersStays(c) {
			own, theirs = append(own, c), append(theirs, same)
		}
	}
	return own, theirs
}

func (c *Column) startsStay() bool {
	return c != nil && c.headerKind() == stayDate && !strings.Contains(c.key, "disch") && !c.hasWord(endWords) &&
		!strings.Contains(c.key, "order") && !strings.Contains(c.key, "request")
}

// endsStay reports a date of discharge from hospital, even if nobody has left yet.
func (c *Column) endsStay() bool {
	return c != nil && (strings.Contains(c.key, "disch") || c.hasWord(endWords) && c.hasWord(stayWords)) &&
		!wardKeys.MatchString(c.key) && (whenKeys.MatchString(c.key) || c.saysWhen())
}

func anyEndsStay(columns []*Column) bool {
	return slices.ContainsFunc(columns, (*Column).endsStay)
}

// settleStays decides which admissions' rows count, where a row has no date of its own.
func (j *join) settleStays(key *Column) error {
	s := j.main
	coded := len(j.codes) > 0 || j.long != nil && j.long.item == itemProcedure
	_, shared := j.admissions(key)
	// Where no number tells admissions apart, their date does.
	stay := first(slices.Concat(shared, j.where(s.numbersStays), j.where(func(c *Column) bool {
		return coded && strings.Contains(c.key, "adm") && slices.Contains(j.when, c)
	})))
	index := s.named(s.plan.At)
	if stay == nil || j.visit != nil || j.isEmpty() || s.plan.At == "" || s.plan.At == recipe.NoIndex || index == nil && j.named(s.plan.At) != nil {
		return nil
	}
	// A site may have another name for the column.
	choice, matched := cmp.Or(s.stayChoice(stay.key)), shared != nil || stay == j.keys[0]
	chosen, _ := j.chosenVisits()
	switch {
	case !coded && j.long == nil && matched && len(j.when) > 0 && anyEndsStay(j.Columns):
		j.settleListOfStays(choice, index)
	case chosen == stay, slices.ContainsFunc(j.when, func(c *Column) bool { return !coded || !c.startsStay() && !c.endsStay() }):
	case choice == recipe.EarlierStays && (coded || !matched):
		return j.dateByStays(key, stay, index)
	case choice == recipe.SameStay && coded && matched:
		j.visit, j.when = stay, nil
	case !matched && len(j.when) == 0 && stay.constantWithin(newRoster(j.Rows, j.keys...)) == nil:
		return j.askStay(key, stay, index, recipe.AllVisits, fmt.Sprintf("%s has several admissions of a patient in %q without their dates, "+
			"so later ones could not be left out: give the main table that column too, or this table dates", j.name, stay.Name))
	case coded && choice == "" && !anyEndsStay(j.when) && !index.endsStay() && !j.flagsPresence():
		return j.askStay(key, stay, index, recipe.SameStay, fmt.Sprintf("%s does not say when each code was known. An admission is coded at its end, "+
			"so its own codes may tell what happened after the index time", j.name))
	}
	return nil
}

// settleListOfStays keeps another admission's type or ward from standing in, unasked, for one that is not over yet.
func (j *join) settleListOfStays(choice string, index *Column) {
	start, ended := slices.IndexFunc(j.when, (*Column).startsStay), anyEndsStay(j.when)
	switch j.ownStay = choice != recipe.EarlierStays || !ended; {
	case !j.ownStay:
		j.earlierOnly = true
		j.main.notify("%s gives each row the last admission that had ended before the index time.", j.name)
	case start >= 0 && ended && !index.endsStay():
		j.main.notify("%s: a row counts only for its own admission, once that has ended. To use it from its start, name that date (--date-column %s) "+
			"and leave out the columns that are not known by then.", j.name, j.when[start].Name)
	}
}

// flagsPresence reports a table that says which codes were present on admission.
func (j *join) flagsPresence() bool {
	if len(j.codes) == 0 {
		return false
	}
	flag := j.admissionFlag(j.codes[0])
	return flag != nil && flag.sampled(func(cell string) bool { return ValueKey(cell) == KeyYes || ValueKey(cell) == KeyNo }) > 0
}

func (j *join) askStay(key, stay, index *Column, choice, problem string) error {
	if ends, _ := j.stayEnds(key, stay); ends != nil || len(j.when) > 0 && index.startsStay() {
		return j.offerVisits(stay, problem, []string{recipe.EarlierStays, choice})
	}
	return j.offerVisits(stay, problem, []string{choice})
}

// stayEnds returns the dates of discharge of the table that lists the most admissions, or nil, and each row's place among them.
func (j *join) stayEnds(key, stay *Column) (ends *Column, rows []int32) {
	most := 0
	for _, t := range append([]*Table{j.main.Table}, j.main.plan.Joined...) {
		end, number := first(t.where((*Column).endsStay)), first(t.headed([]string{stay.key}))
		if end == nil || number == nil || stay == j.keys[0] || t.keyLike(key) == nil {
			continue
		}
		keys := t.withCentre(t.keyLike(key), j.main.plan)
		used := min(len(keys), len(j.keys))
		stays := newRoster(t.Rows, slices.Concat(keys[:used], []*Column{number})...)
		if stays.size() <= most {
			continue
		}
		own, listed := slices.Concat(j.keys[:used], []*Column{stay}), stays.firstRows()
		ends, rows, most = end, make([]int32, j.Rows), stays.size()
		stays.findAll(rows, func(row int) string { return identify(own, row) })
		for row, found := range rows {
			if found != absent {
				rows[row] = listed[found]
			}
		}
	}
	return ends, rows
}

// dateByStays gives each row the end of its admission for a time. Its start will do if the index time is one too.
func (j *join) dateByStays(key, stay, index *Column) error {
	j.visit, j.earlierOnly = stay, true
	if anyEndsStay(j.when) || len(j.when) > 0 && index.startsStay() {
		return nil
	}
	ends, rows := j.stayEnds(key, stay)
	if ends == nil {
		return fmt.Errorf("%s: no table has %q beside a date of discharge, so earlier admissions cannot be told: join a table of admissions", j.name, stay.Name)
	}
	patients := make([]int32, j.Rows)
	newRoster(j.main.Rows, key).findAll(patients, j.keys[0].identifier)
	unlisted, ended := 0, false
	for row, patient := range patients {
		if patient != absent && rows[row] == absent {
			unlisted++
		}
		ended = ended || rows[row] != absent && !IsMissing(ends.Text(int(rows[row])))
	}
	// A few strays are in any export. More would pass for a history without disease.
	if own := j.Rows - count(patients, absent); 20*unlisted > own {
		return fmt.Errorf("%s: %d of its patients' %d rows are of admissions that no table lists, so earlier ones cannot be told: "+
			"join a table of all their admissions, with %q and a date of discharge", j.name, unlisted, own, stay.Name)
	}
	if j.when = nil; ended {
		j.when = []*Column{ends.picked(rows)}
	}
	return nil
}

// leaveOutUnended drops a row whose admission has no end, and makes one that ends at the index time later.
func (j *join) leaveOutUnended() {
	for row := range j.patients {
		if j.at == nil {
			j.patients[row] = absent
		} else {
			j.at[row]++
		}
	}
}

// onlyDatesStays reports a fuller copy of the main table, joined for its dates of discharge.
func (j *join) onlyDatesStays() bool {
	_, choice := j.main.stayChoice("")
	return choice == recipe.EarlierStays && j.main.wide[j.headers()] == mainName && anyEndsStay(j.Columns)
}
