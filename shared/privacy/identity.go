package privacy

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"lbc/shared/internal/vocabulary"
	"lbc/shared/table"
)

// link is how far a shared value shows that two rows are one patient's, weakest first.
type link int

const (
	noLink link = iota
	// byLikeness holds only where such rows look like one person, as with an address or unknown text.
	byLikeness
	// byPerson is a name, a phone, an email address or a visit's number. Several people can share some.
	byPerson
	// byRecordKey may number patients, or their records.
	byRecordKey
	byPatientKey
	// byDeclaration is the word of the user or the dictionary.
	byDeclaration
)

var linkOf = map[Identifier]link{
	Names: byPerson, PhoneNumbers: byPerson, EmailAddresses: byPerson, RecordNumbers: byPerson, NationalIDs: byPatientKey,
	Addresses: byLikeness, Licences: byLikeness, WebAddresses: byLikeness, Biometrics: byLikeness,
}

// Identity says which rows are one patient's. Its columns are indexes into the table's.
type Identity struct {
	// Patients has, for each row, the first row of its patient. It is nil if everybody has one row.
	Patients []int
	// Keys are the columns that join rows. If none does, it is the best key that tells them apart, if any.
	Keys []int
	// Namesakes are columns whose values recur, but for different people.
	Namesakes []int
	// Unclear are those of which that cannot be told. They join rows, which is the safe side.
	Unclear []int
	// Rival is the key by which those rows would be different people.
	Rival int
}

// candidate is one column, or the parts of a name with the birth date, that may join rows.
type candidate struct {
	columns []int
	link    link
}

// Identify decides who is one patient. Declared is the column that the user named as the ID, and
// centre that of the hospitals; either may be -1. The columns in never are no key, whatever they look like.
func Identify(t *table.Table, verdicts []Verdict, declared, centre int, never []int) Identity {
	var identity Identity
	patients := newGrouping(t.Rows)
	var best candidate
	var hasPatientKey, settled bool
	for _, c := range candidates(t, verdicts, declared, never) {
		own := verdicts[c.columns[0]]
		pairs, values := patients.newPairs(t, c.columns)
		if centre >= 0 && c.link >= byRecordKey && numberedApart(t, verdicts, centre, c.columns, pairs) {
			pairs, values = patients.newPairs(t, append(slices.Clip(c.columns), centre))
		}
		if len(pairs) > 0 {
			alike := compare(t, verdicts, c.columns, pairs)
			// Doctors and wards are few, and each has many rows.
			many := values >= fewestRows || len(pairs) < 9*values
			var joins bool
			switch {
			case c.link == byDeclaration, c.link == byPatientKey && !hasPatientKey:
				joins = true
			case c.link == byLikeness:
				joins = many && alike.surely()
			case alike.probably() && (!settled || !alike.unlikely()):
				joins = true
			case settled:
			case c.link == byRecordKey || best.link == byRecordKey:
				joins = !alike.unlikely() && (c.link == byRecordKey || 10*len(pairs) >= t.Rows)
				if joins && c.link == byPerson {
					identity.Unclear, identity.Rival = append(identity.Unclear, c.columns[0]), best.columns[0]
				}
			default:
				joins = many && (own.Identifier != Names || !alike.unlikely() || 2*len(pairs) > t.Rows)
			}
			if joins {
				patients.join(pairs)
				identity.Keys = append(identity.Keys, c.columns...)
			} else if own.Identifier == Names && c.link == byPerson {
				identity.Namesakes = append(identity.Namesakes, c.columns[0])
			}
			if !joins {
				continue
			}
		}
		if c.link >= byRecordKey && own.link != byPerson && 2*(values+len(pairs)) > t.Rows {
			hasPatientKey = hasPatientKey || own.link == byPatientKey
			settled = settled || c.link > byRecordKey || len(pairs) > 0
			if best.columns == nil {
				best = c
			}
		}
	}
	if identity.Keys == nil {
		identity.Keys = best.columns
		return identity
	}
	for row := range t.Rows {
		identity.Patients = append(identity.Patients, patients.first(row))
	}
	return identity
}

// numberedApart reports a key that stands for other people at other centres.
func numberedApart(t *table.Table, verdicts []Verdict, centre int, key []int, pairs [][2]int) bool {
	centres := t.Columns[centre]
	across := slices.DeleteFunc(slices.Clone(pairs), func(pair [2]int) bool { return centres.Text(pair[0]) == centres.Text(pair[1]) })
	return len(across) > 0 && compare(t, verdicts, key, across).unlikely()
}

// candidates returns the strongest first.
func candidates(t *table.Table, verdicts []Verdict, declared int, never []int) []candidate {
	var all []candidate
	name := candidate{link: byPerson}
	for i, verdict := range verdicts {
		switch {
		case i == declared:
			all = slices.Insert(all, 0, candidate{[]int{i}, byDeclaration})
		case slices.Contains(never, i):
		case verdict.Identifier == Names && verdict.link == byPerson:
			name.columns = append(name.columns, i)
		case verdict.link != noLink:
			all = append(all, candidate{[]int{i}, verdict.link})
		case !verdict.LeftOut() && verdict.Coding != NestedCodes && holdsUnknownText(t.Columns[i]):
			all = append(all, candidate{[]int{i}, byLikeness})
		}
	}
	if name.columns != nil {
		if born := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Finding == BirthDate }); born >= 0 {
			name.columns = append(name.columns, born)
		}
		all = append(all, name)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.link, a.link) })
	return all
}

// holdsUnknownText reports many values, of which most are codes or no ordinary words.
func holdsUnknownText(column *table.Column) bool {
	if column.Kind != table.Category || column.Coded || len(column.Categories().Values) < fewestRows/2 {
		return false
	}
	values := column.Categories().Values
	values = values[:min(len(values), 2*fewestRows)]
	unknown := 0
	for i, ordinary := range vocabulary.Ordinary(column.Description, values) {
		if !ordinary || countDigits(values[i]) > 0 {
			unknown++
		}
	}
	return 2*unknown > len(values)
}

// grouping has, for each row, an earlier row of its patient, or else the row itself.
type grouping []int

func newGrouping(rows int) grouping {
	g := make(grouping, rows)
	for row := range g {
		g[row] = row
	}
	return g
}

func (g grouping) first(row int) int {
	for g[row] != row {
		g[row] = g[g[row]]
		row = g[row]
	}
	return row
}

func (g grouping) join(pairs [][2]int) {
	for _, pair := range pairs {
		a, b := g.first(pair[0]), g.first(pair[1])
		g[max(a, b)] = min(a, b)
	}
}

// newPairs returns the successive rows that share a value and are not yet one patient's, and how
// many values there are.
func (g grouping) newPairs(t *table.Table, columns []int) (pairs [][2]int, values int) {
	last := make(map[string]int, len(g))
	for row := range g {
		value := t.Columns[columns[0]].Text(row)
		if table.IsMissing(value) {
			continue
		}
		for _, column := range columns[1:] {
			value += "\n" + t.Columns[column].Text(row)
		}
		if value = strings.ToLower(value); strings.ContainsAny(value, " ,") {
			// "SMITH, Mary" is "Mary Smith".
			value = strings.Join(slices.Sorted(slices.Values(table.Words(value))), " ")
		}
		if earlier, seen := last[value]; seen && g.first(earlier) != g.first(row) {
			pairs = append(pairs, [2]int{earlier, row})
		}
		last[value] = row
	}
	return pairs, len(last)
}

// likeness says in what the rows of pairs are more alike than strangers are.
type likeness struct {
	// age and sex are 1 if they are alike, -1 if they are not, and 0 if that cannot be told.
	age, sex int
	// others counts the other columns that are alike.
	others int
}

func (l likeness) surely() bool {
	return l.sex >= 0 && l.age >= 0 && 2*l.age+l.sex+l.others >= 3
}

func (l likeness) probably() bool { return l.age > 0 || l.others >= 2 }

func (l likeness) unlikely() bool { return l.age < 0 || l.sex < 0 }

func compare(t *table.Table, verdicts []Verdict, own []int, pairs [][2]int) (l likeness) {
	const mostPairs = 1000
	pairs = pairs[:min(len(pairs), mostPairs)]
	byBirth := slices.ContainsFunc(own, func(i int) bool { return verdicts[i].Finding == BirthDate })
	for i, column := range t.Columns {
		isAge := verdicts[i].OwnAge || verdicts[i].Finding == BirthDate
		if slices.Contains(own, i) || verdicts[i].LeftOut() && !isAge || byBirth && isAge {
			continue
		}
		switch agreement := agree(column, t.Rows, pairs); {
		case isAge:
			l.age = cmp.Or(l.age, agreement)
		case headerOf(column).endsWith(sexWords):
			l.sex = cmp.Or(l.sex, agreement)
		case agreement > 0:
			l.others++
		}
	}
	if byBirth && len(own) > 1 {
		l.age = 1
	}
	return l
}

// agree is a sign test of whether a row is nearer to its partner than to a row drawn at random.
func agree(column *table.Column, rows int, pairs [][2]int) int {
	distance := func(a, b int) float64 {
		if column.Text(a) == column.Text(b) {
			return 0
		}
		return 1
	}
	if numbers := (screenedColumn{Column: column}).numbers(); numbers != nil {
		distance = func(a, b int) float64 { return math.Abs(numbers.Values[a] - numbers.Values[b]) }
	}
	random := rand.New(rand.NewPCG(1, 1))
	var nearer, farther float64
	for _, pair := range pairs {
		stranger := random.IntN(rows)
		if column.Text(pair[0]) == "" || column.Text(pair[1]) == "" || column.Text(stranger) == "" {
			continue
		}
		if own, other := distance(pair[0], pair[1]), distance(pair[0], stranger); own < other {
			nearer++
		} else if own > other {
			farther++
		}
	}
	switch lead, trials := nearer-farther, nearer+farther; {
	case lead > 0.7*trials && lead > 3*math.Sqrt(trials):
		return 1
	case lead < 0.5*trials && farther >= 3:
		return -1
	default:
		return 0
	}
}
