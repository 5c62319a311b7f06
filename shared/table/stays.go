package table

import (
	"fmt"
	"slices"
	"strings"

	"lbc/shared/table/recipe"
)

// admissions returns the columns that number admissions in both tables.
func (j *join) admissions(key *Column) (own, theirs []*Column) {
	for _, c := range j.main.Columns {
		if same := first(j.headed([]string{c.key})); same != nil && c != key && visitHeaders[c.key] {
			own, theirs = append(own, c), append(theirs, same)
		}
	}
	return own, theirs
}

// endsStay reports a date of discharge, even if nobody has left yet.
func (c *Column) endsStay() bool {
	return c != nil && (strings.Contains(c.key, "disch") || c.hasWord(endWords) && c.hasWord(stayWords)) &&
		(whenKeys.MatchString(c.key) || c.saysWhen())
}

// settleStays decides which admissions' rows count, where dates cannot. It reports whether a row counts only for its own.
func (j *join) settleStays(key *Column) (ownOnly bool, err error) {
	s := j.main
	_, shared := j.admissions(key)
	stay, index := first(append(shared, j.where(func(c *Column) bool { return visitHeaders[c.key] })...)), s.named(s.plan.At)
	if stay == nil || j.visit != nil || s.plan.At == "" || s.plan.At == recipe.NoIndex || index == nil && j.named(s.plan.At) != nil {
		return false, nil
	}
	codes, matched := j.codes(), shared != nil || stay == j.keys[0]
	coded := len(codes) > 0 || j.long != nil && j.long.kind() == itemProcedure
	// Another admission's type or ward must not stand in for one that is not over yet.
	if !coded && j.long == nil && matched && len(j.when) > 0 && slices.ContainsFunc(j.Columns, (*Column).endsStay) {
		if start := slices.IndexFunc(j.when, (*Column).startsStay); start >= 0 && len(j.when) > 1 && !index.endsStay() {
			s.notify("%s: a row counts only for its own admission, once that has ended. To use it from its start, "+
				"name that date (--date-column %s) and leave out the columns that are not known by then.", j.name, j.when[start].Name)
		}
		return true, nil
	}
	if slices.ContainsFunc(j.when, func(c *Column) bool { return !coded || !c.startsStay() }) {
		return false, nil
	}
	pooled := !matched && len(j.when) == 0 && stay.constantWithin(newRoster(j.Rows, j.keys...)) == nil
	flagged := len(codes) > 0 && j.admissionFlag(codes[0]) != nil
	switch choice := j.stayChoice(stay); {
	case choice == recipe.AllVisits:
	case choice == recipe.EarlierStays && (coded || !matched):
		return false, j.dateByStays(key, stay)
	case pooled:
		return false, j.askStay(key, stay, recipe.AllVisits, fmt.Sprintf("%s has several admissions of a patient in %q without their dates, "+
			"so later ones could not be left out: give the main table that column too, or this table dates", j.name, stay.Name))
	case coded && choice != recipe.SameStay && !flagged && !index.endsStay():
		return false, j.askStay(key, stay, recipe.SameStay, fmt.Sprintf("%s does not say when each code was known. An admission is coded at its end, "+
			"so its own codes may tell what happened after the index time", j.name))
	}
	return false, nil
}

func (c *Column) startsStay() bool {
	return c.headerKind() == stayDate && !c.endsStay() && !strings.Contains(c.key, "order") && !strings.Contains(c.key, "request")
}

// stayChoice returns the plan's last word on a column of admissions, or "".
func (j *join) stayChoice(stay *Column) (last string) {
	for choice := range strings.SplitSeq(j.main.plan.Visit, ",") {
		if name, word, _ := strings.Cut(choice, "="); j.named(strings.TrimSpace(name)) == stay {
			last = ValueKey(word)
		}
	}
	return last
}

func (j *join) askStay(key, stay *Column, choice, problem string) error {
	choices := []string{choice}
	if j.stayEnds(key, stay) != nil {
		choices = []string{recipe.EarlierStays, choice}
	}
	return j.offerVisits(stay, problem, choices)
}

// stayEnds returns the date of discharge of each row's admission, from the table that lists the most, or nil.
func (j *join) stayEnds(key, stay *Column) (ends *Column) {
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
		rows, own, listed := make([]int32, j.Rows), slices.Concat(j.keys[:used], []*Column{stay}), stays.firstRows()
		stays.findAll(rows, func(row int) string { return identify(own, row) })
		for row, found := range rows {
			if found != absent {
				rows[row] = listed[found]
			}
		}
		ends, most = end.picked(rows), stays.size()
	}
	return ends
}

// dateByStays gives each row the end of its admission for a time.
func (j *join) dateByStays(key, stay *Column) error {
	ends := j.stayEnds(key, stay)
	if ends == nil {
		return fmt.Errorf("%s: no table has %q beside a date of discharge, so earlier admissions cannot be told: join a table of admissions", j.name, stay.Name)
	}
	j.visit, j.when, j.earlierOnly = stay, []*Column{ends}, true
	if !ends.isFilled() {
		j.when = nil
		j.main.notify("%s: none of its admissions has an end in %q, so none counts.", j.name, ends.Name)
	}
	return nil
}

func (c *Column) isFilled() bool {
	for row := range c.table.Rows {
		if !IsMissing(c.Text(row)) {
			return true
		}
	}
	return false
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
