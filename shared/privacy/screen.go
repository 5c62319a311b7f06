package privacy

import (
	"lbc/shared/table"
	"sync"
)

// Finding is why the screen leaves a column out.
type Finding string

// The findings.
const (
	Clear            Finding = ""
	DirectIdentifier Finding = "identifier"
	// RecordKey numbers patients or their records. Identify decides which rows are one patient's.
	RecordKey Finding = "record key"
	RowNumber Finding = "row number"
	FreeText  Finding = "free text"
	// BirthDate can still be used as an age.
	BirthDate Finding = "birth date"
	// Ignored is left out by the dictionary, or only tracks data entry.
	Ignored Finding = "ignored"
)

// Identifier is a kind of identifier, in the plural as reasons use it.
type Identifier string

// The identifiers of HIPAA's Safe Harbor list that a table can hold.
const (
	Names          Identifier = "names"
	Addresses      Identifier = "addresses or small areas"
	Dates          Identifier = "dates"
	PhoneNumbers   Identifier = "phone or fax numbers"
	EmailAddresses Identifier = "email addresses"
	NationalIDs    Identifier = "social security or national ID numbers"
	RecordNumbers  Identifier = "record, account or plan numbers"
	Licences       Identifier = "licence, vehicle or device numbers"
	WebAddresses   Identifier = "web or IP addresses"
	Biometrics     Identifier = "photographs or biometric identifiers"
)

// Verdict is what the screen found in one column.
type Verdict struct {
	Finding Finding
	// Identifier is set where the kind is known.
	Identifier Identifier
	// Reason is a clause such as "its cells look like email addresses". It quotes no cell.
	Reason string
	// QuasiIdentifier marks what an outsider may know of a patient, such as age, sex or place.
	QuasiIdentifier bool
	// AgeUnitsPerYear is 1 for an age in years, 12 for one in months and so on, and otherwise 0.
	AgeUnitsPerYear float64

	// Coding is set where the values are codes, and no amounts.
	Coding Coding
	// OwnAge marks the patient's present age, which a birth date would only repeat.
	OwnAge bool

	link link
}

// LeftOut reports whether the column stays on the device unless the user asks for it.
func (v Verdict) LeftOut() bool {
	return v.Finding != Clear
}

// Screen returns a verdict for each of the table's columns, from its role, header and cells.
func Screen(t *table.Table) []Verdict {
	headers := make([]header, len(t.Columns))
	var sexes []int32
	for i, column := range t.Columns {
		if headers[i] = headerOf(column); sexes == nil && headers[i].endsWith(sexWords) {
			sexes = mixedSexes(column)
		}
	}
	verdicts := make([]Verdict, len(t.Columns))
	for i, column := range t.Columns {
		screened := screenedColumn{Column: column, header: headers[i], rows: t.Rows, sexes: sexes}
		screened.sample = sync.OnceValue(func() []string { return screened.spread(sampleRows) })
		verdicts[i] = screened.verdict()
	}
	return verdicts
}

type screenedColumn struct {
	*table.Column
	header header
	rows   int
	sample func() []string
	// sexes holds the codes of the table's sex column, if it has a usable one.
	sexes []int32
}

func (c screenedColumn) verdict() Verdict {
	var verdict Verdict
	if c.Role != table.RolePredictor && c.Role != table.RoleOutcome {
		for _, test := range []func() Verdict{c.byRole, c.byHeader, c.byContent} {
			if verdict = test(); verdict.LeftOut() {
				break
			}
		}
	}
	verdict.AgeUnitsPerYear, verdict.Coding = c.ageUnitsPerYear(), c.coding()
	verdict.OwnAge = verdict.AgeUnitsPerYear > 0 && c.header.hasOnly(ageWords, ownAgeWords)
	if verdict.link == byPerson && (c.header.has(staffWords) || c.header.has(companionWords)) {
		verdict.link = byLikeness
	}
	verdict.QuasiIdentifier = c.Role == table.RoleQuasiIdentifier || c.header.isQuasiIdentifier() ||
		verdict.Identifier == Addresses || verdict.Finding == BirthDate
	return verdict
}

func (c screenedColumn) byRole() Verdict {
	switch c.Role {
	case table.RoleID:
		return Verdict{Finding: RecordKey, Identifier: RecordNumbers, Reason: "it is the record's key", link: byDeclaration}
	case table.RoleIdentifier:
		if verdict := c.byHeader(); verdict.LeftOut() {
			return verdict
		}
		return Verdict{Finding: DirectIdentifier, Reason: "the dictionary marks it as an identifier", link: byLikeness}
	case table.RoleText:
		return Verdict{Finding: FreeText, Reason: "the dictionary marks it as free text"}
	case table.RoleIgnore:
		return Verdict{Finding: Ignored, Reason: "it only tracks data entry, or the dictionary says to ignore it"}
	default:
		return Verdict{}
	}
}

func headerSays(kind Identifier) Verdict {
	return Verdict{Finding: DirectIdentifier, Identifier: kind, Reason: "its name says that it holds " + string(kind), link: linkOf[kind]}
}

func cellsLookLike(kind Identifier) Verdict {
	return Verdict{Finding: DirectIdentifier, Identifier: kind, Reason: "it has cells that look like " + string(kind), link: linkOf[kind]}
}
