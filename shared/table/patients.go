package table

import (
	"fmt"
	"slices"
	"strings"

	"lbc/shared/bulk"
)

var patientHeaders = strings.Fields(`patientid subjectid personid usubjid patid ptid pid mrn patientnumber patientno patientnr
	participantid recordid studyid subjid patient subject person participant id`)

// headed returns the columns that have one of these keys, in the keys' order.
func (t *Table) headed(keys []string) (columns []*Column) {
	for _, key := range keys {
		if at := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.key == key }); at >= 0 {
			columns = append(columns, t.Columns[at])
		}
	}
	return columns
}

// patientKey returns the plan's key, or else the column that says it is one. It may be nil.
func (s *shaper) patientKey() *Column {
	if s.plan.Key != "" {
		return s.Column(s.plan.Key)
	}
	return first(slices.Concat(s.where(func(c *Column) bool { return c.Role == RoleID }), s.headed(patientHeaders)))
}

// withCentre returns the columns that together tell one of the table's patients from another.
func (t *Table) withCentre(key *Column, plan Plan) []*Column {
	if centre := t.named(plan.Centre); centre != nil && centre != key {
		return []*Column{key, centre}
	}
	return []*Column{key}
}

// keysIn returns a joined table's columns for the main table's patient. Without the centre, it fails if
// that is needed.
func (s *shaper) keysIn(t *Table, key *Column) ([]*Column, error) {
	own, theirs := s.withCentre(key, s.plan), t.withCentre(t.keyLike(key), s.plan)
	if len(theirs) < len(own) && newRoster(s.Rows, key).size() < newRoster(s.Rows, own...).size() {
		return nil, fmt.Errorf("%s has no column %q, and the same %q occurs at several centres, so patients would get each other's results: "+
			"add that column, or give each centre's files apart", t.name, own[1].Name, key.Name)
	}
	return theirs[:min(len(own), len(theirs))], nil
}

// Confuses names a table that both plans join, and whose rows would go to a patient of each main table.
// It returns "" if there is none.
func (t *Table) Confuses(plan Plan, other *Table, otherPlan Plan) string {
	key, otherKey := (&shaper{Table: t, plan: plan}).patientKey(), (&shaper{Table: other, plan: otherPlan}).patientKey()
	for _, joined := range plan.Joined {
		if key == nil || otherKey == nil || joined.keyLike(key) == nil || !slices.ContainsFunc(otherPlan.Joined, joined.equals) {
			continue
		}
		own, theirs := t.withCentre(key, plan), other.withCentre(otherKey, otherPlan)
		used := min(len(own), len(theirs), len(joined.withCentre(nil, plan)))
		patients := make([]int32, other.Rows)
		newRoster(t.Rows, own[:used]...).findAll(patients, func(row int) string { return identify(theirs[:used], row) })
		if count(patients, absent) < len(patients) {
			return joined.name
		}
	}
	return ""
}

func (t *Table) equals(other *Table) bool {
	return t.Rows == other.Rows && slices.EqualFunc(t.Columns, other.Columns, func(a, b *Column) bool {
		for row := range t.Rows {
			if a.Text(row) != b.Text(row) {
				return false
			}
		}
		return true
	})
}

// keyLike returns the table's column for another table's key, or nil. Under another name, a bare
// "id" is no patient's: it numbers the table's own rows.
func (t *Table) keyLike(key *Column) *Column {
	own, patients := t.headed([]string{key.key}), t.headed(patientHeaders[:len(patientHeaders)-1])
	switch {
	case key.key == "id":
		return first(append(patients, own...))
	case slices.Contains(patientHeaders, key.key):
		return first(append(own, patients...))
	default:
		return first(own)
	}
}

func first(columns []*Column) *Column {
	if len(columns) == 0 {
		return nil
	}
	return columns[0]
}

// identifier reads a key, which a program that met a gap among whole numbers writes as 12.0.
func (c *Column) identifier(row int) string {
	return strings.TrimSuffix(c.Text(row), ".0")
}

// roster numbers the patients of a table. A patient is a key, with more columns where visits count apart.
type roster struct {
	*keyIndex
	// of has each row's patient, or absent.
	of []int32
}

func identify(columns []*Column, row int) string {
	key := columns[0].identifier(row)
	for _, c := range columns[1:] {
		if !IsMissing(key) {
			key += "\x00" + c.identifier(row)
		}
	}
	return key
}

func newRoster(rows int, columns ...*Column) *roster {
	r := &roster{keyIndex: newKeyIndex(), of: slices.Repeat([]int32{absent}, rows)}
	for row := range r.of {
		if key := identify(columns, row); !IsMissing(key) {
			r.of[row] = r.add(key)
		}
	}
	return r
}

// firstRows returns where each patient first appears.
func (r *roster) firstRows() (rows []int32) {
	for row, patient := range r.of {
		if int(patient) == len(rows) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// tooManyForChance is how many patients would not all lack results.
const tooManyForChance = 10

// match returns the patient of each row of another table, and how many rows have none. It fails
// where keys differ only in their spelling, or none of many match.
func (r *roster) match(other *Table, columns ...*Column) (patients []int32, strangers int, err error) {
	patients, found := bulk.Make[int32](other.Rows), make([]bool, r.size())
	strangers = bulk.Count(other.Rows, func(from, to int) int {
		r.findAll(patients[from:to], func(i int) string { return identify(columns, from+i) })
		return count(patients[from:to], absent)
	})
	if strangers == 0 {
		return patients, 0, nil
	}
	for _, patient := range patients {
		if patient != absent {
			found[patient] = true
		}
	}
	unmatched := map[string]bool{}
	for patient := 0; patient < len(found); patient++ {
		if !found[patient] {
			unmatched[looseKey(r.keys.at(patient))] = true
		}
	}
	unknown := map[string]int{}
	for row := 0; row < other.Rows && len(unmatched) > 0; row++ {
		if key := identify(columns, row); patients[row] == absent && unknown[key] == 0 && !IsMissing(key) {
			unknown[key] = other.Line(row)
		}
	}
	near, line := 0, other.Line(other.Rows-1)
	for key, at := range unknown {
		if unmatched[looseKey(key)] {
			near, line = near+1, min(line, at)
		}
	}
	switch {
	case near > 0:
		err = fmt.Errorf("%s: the keys of %s in column %q match only without their leading zeros, case or punctuation, first on line %d: "+
			"export the key as text in both tables", other.name, counted(near, "patient"), columns[0].Name, line)
	case strangers < other.Rows || len(found) < tooManyForChance:
	case other.isEmpty():
		err = fmt.Errorf("%s has no rows for any of %s: check that the export finished, or leave the table out", other.name, counted(len(found), "patient"))
	default:
		err = fmt.Errorf("%s: none of the keys in column %q matches a patient of the main table: check that both use the same ID", other.name, columns[0].Name)
	}
	return patients, strangers, err
}

// looseKey is a key without its case, its punctuation and the zeros before each number.
func looseKey(key string) string {
	words := Words(key)
	for i, word := range words {
		words[i] = strings.TrimLeft(word, "0")
	}
	return strings.Join(words, "")
}
