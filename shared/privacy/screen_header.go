package privacy

import (
	"strings"

	"lbc/shared/table"
)

// byHeader believes a header unless the cells cannot be what it names: a column "Telephone" that
// says yes or no holds no phone number.
func (c screenedColumn) byHeader() Verdict {
	h := c.header
	if h.has(birthDateWords) && !h.isAge() && (c.Kind == table.Date || c.median() > 1000) ||
		h.has(birthWords) && (c.Kind == table.Date || h.is(birthWords) && c.median() > 1000) {
		return Verdict{Finding: BirthDate, Identifier: Dates, Reason: "it holds dates of birth", link: byLikeness}
	}
	if h.has(datePartWords) {
		return headerSays(Dates)
	}
	for _, telltale := range telltaleHeaders {
		if h.has(telltale.words) && c.canHold(telltale.kind) {
			return headerSays(telltale.kind)
		}
	}
	if verdict := c.byKeyHeader(); verdict.LeftOut() {
		return verdict
	}
	const lastYear = 2100 // Safe Harbor allows a year, and a smaller number is a duration.
	switch isText := c.Kind == table.Category && !c.Coded && !c.MultiValued; {
	case (h.endsWith(smallAreaWords) || (h.is(degreeWords) || h.has(gridWords)) && c.Kind == table.Number) && !c.holdsAnswers():
		return headerSays(Addresses)
	case c.Kind == table.Category && (h.has(nameWords) && !h.has(thingWords) || h.endsWith(staffWords) && !h.has(payerWords)) && !c.holdsAnswers():
		return headerSays(Names)
	case h.has(dateWords) && (c.Kind == table.Date || c.median() > lastYear), h.has(birthDateWords) && isText && !c.holdsAnswers(),
		(h.endsWith(dateWords) || h.startsWith(dateWords)) && isText && !c.holdsAnswers():
		return headerSays(Dates)
	case isText && (h.endsWith(textWords) || h.endsWith(findingWords) && c.hasManyValues()) && !c.holdsAnswers():
		return Verdict{Finding: FreeText, Reason: "its name says that it holds free text, which can name anyone"}
	default:
		return Verdict{}
	}
}

// canHold tells "phone" from "phone use, hours" and "years at address".
func (c screenedColumn) canHold(kind Identifier) bool {
	if c.Coded && kind != Addresses || c.holdsAnswers() {
		return false
	}
	if c.Kind != table.Number {
		return true
	}
	switch kind {
	case Addresses:
		return !c.header.has(durationWords)
	case Names, EmailAddresses, WebAddresses, Biometrics:
		return c.median() >= 10_000
	default:
		return c.median() >= 1000 || c.header.endsWith(idWords) || c.header.endsWith(numberWords)
	}
}

var durationWords = setOf(`years months days time duration distance`)

func keyHeader(link link) Verdict {
	return Verdict{Finding: RecordKey, Identifier: RecordNumbers, Reason: "its name says that it identifies a patient or a record", link: link}
}

func (c screenedColumn) byKeyHeader() Verdict {
	h := c.header
	names := func(owners wordSet) bool {
		return h.joins(owners, idWords) || h.joins(idWords, owners) || h.joins(owners, numberWords) && h.endsWith(numberWords) && !c.holdsAnswers()
	}
	switch {
	case c.Coded || c.Kind == table.Date:
		return Verdict{}
	case h.is(patientWords) && c.hasManyValues() && countDigits(strings.Join(c.sample(), "")) == 0:
		return headerSays(Names)
	case names(fileWords) && c.hasManyValues(), names(patientWords), h.has(patientKeyWords) && (h.is(patientKeyWords) || !c.holdsAnswers()), h.is(patientWords) && c.hasManyValues():
		return keyHeader(byPatientKey)
	case h.is(idWords), names(recordWords) && (c.rows < fewestRows || c.hasManyValues() || c.holdsLongCodes()):
		return keyHeader(byRecordKey)
	case (h.is(rowWords) || c.Unnamed) && c.ascends() && (c.Unnamed || c.rows > 2):
		return rowNumbers
	}
	named := h.endsWith(idWords) || h.startsWith(idWords) || h.joins(visitWords, idWords)
	numbered := (h.endsWith(numberWords) || h.joins(visitWords, numberWords)) && !h.has(measureWords)
	switch {
	case (named || numbered) && h.has(visitWords) && (c.holdsLongCodes() || named && c.hasManyValues()):
		return headerSays(RecordNumbers)
	case h.has(thingWords):
		return Verdict{}
	case (named || numbered && c.holdsLongCodes() || h.is(recordWords)) && c.hasManyValues():
		return keyHeader(byRecordKey)
	default:
		return Verdict{}
	}
}
