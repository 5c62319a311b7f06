package table

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
)

var (
	// richText matches the HTML tags and piped fields in REDCap's labels, but not "<LLN and >30".
	richText = regexp.MustCompile(`(?i)</?(a|b|i|u|p|s|br|hr|em|h[1-6]|li|[ou]l|div|img|su[bp]|big|span|font|small|label|center|strong|` +
		`table|tbody|thead|t[dhr]|blockquote)(\s+[\w-]+\s*=[^<>]*)?\s*/?>|\{[a-z_0-9:]+\}`)
	// instruction matches what a label tells the person who fills in the form.
	instruction = regexp.MustCompile(`(?i)\s*\((select|check|choose|tick|mark) all that apply\)`)
)

func plainLabel(label string) string {
	return strings.Join(strings.Fields(html.UnescapeString(richText.ReplaceAllString(label, " "))), " ")
}

func (d *Dictionary) addREDCap(field func(string) string) error {
	label := plainLabel(field("description"))
	e := &entry{form: HeaderKey(field("form")), isCheckbox: strings.EqualFold(field("type"), "checkbox")}
	e.description, e.unit = cutUnit(strings.TrimRight(instruction.ReplaceAllString(label, ""), ": "))
	if e.description == field("name") {
		e.description = ""
	}
	if note := strings.Trim(field("note"), "()[]"); isUnit(note) {
		e.unit = cmp.Or(e.unit, note)
	}
	switch strings.ToLower(field("type")) {
	case "radio", "dropdown", "checkbox":
		for choice := range strings.SplitSeq(strings.ReplaceAll(field("codes"), `\n`, "|"), "|") {
			if code, meaning, ok := strings.Cut(choice, ","); ok {
				e.addCode(code, plainLabel(meaning), false)
			}
		}
	case "yesno":
		e.addCode(KeyYes, "Yes", false)
		e.addCode(KeyNo, "No", false)
	case "truefalse":
		e.addCode(KeyYes, "True", false)
		e.addCode(KeyNo, "False", false)
	case "notes":
		e.role = RoleText
	case "file", "descriptive":
		e.role = RoleIgnore
	}
	switch validation := field("validation"); {
	case strings.HasSuffix(validation, "comma_decimal"):
		e.decimal = DecimalComma
	case strings.HasPrefix(validation, "number"):
		e.decimal = DecimalPoint
	case validation == "email" || validation == "zipcode" || validation == "ssn" ||
		strings.HasPrefix(validation, "phone") || strings.HasPrefix(validation, "mrn") || strings.HasPrefix(validation, "postalcode"):
		e.role = RoleIdentifier
	}
	if ValueKey(field("identifier")) == KeyYes {
		e.role = RoleIdentifier
	}
	if len(d.byName) == 0 {
		e.role = RoleID // A project's first field is always its record's key.
	}
	d.byName[HeaderKey(field("name"))] = e
	if label != "" {
		d.byLabel[HeaderKey(label)] = append(d.byLabel[HeaderKey(label)], e)
	}
	d.forms[e.form] = true
	return nil
}

// isLabelExport reports a table with labels for headers, whose cells are then labels too.
func (d *Dictionary) isLabelExport(columns []*Column) bool {
	if d == nil {
		return false
	}
	lead := 0
	for _, c := range columns {
		question, _, _ := splitCheckbox(c.Name)
		key := HeaderKey(question)
		if len(d.byLabel[key]) > 0 {
			lead++
		}
		if d.byName[key] != nil {
			lead--
		}
	}
	return lead > 0
}

var (
	// bookkeepingHeaders are the keys of the columns that REDCap adds, in raw and in label exports.
	bookkeepingHeaders = wordSet(`redcapeventname redcaprepeatinstrument redcaprepeatinstance redcapdataaccessgroup redcapsurveyidentifier
		repeatinstrument repeatinstance dataaccessgroup surveyidentifier surveytimestamp`)
	formStatuses = wordSet("0 1 2 incomplete unverified complete")
	// rowNumberHeaders are the keys that R and pandas give to the row numbers of a file that they saved before.
	rowNumberHeaders = wordSet("x 1 index")
)

// recordColumn returns the record's key. REDCap writes it first, but other programs put row numbers before it.
func (t *Table) recordColumn() *Column {
	fields := t.where(func(c *Column) bool { return !c.Unnamed && !rowNumberHeaders[c.key] && !bookkeepingHeaders[c.key] })
	return first(slices.Concat(t.headed([]string{"recordid"}), fields, t.Columns))
}

// markREDCapColumns gives roles to the record's key and to the columns that only track data entry.
func (t *Table) markREDCapColumns() {
	dictionary := t.options.Dictionary
	record := t.recordColumn()
	isExport := record.key == "recordid" || slices.ContainsFunc(t.Columns, func(c *Column) bool {
		return bookkeepingHeaders[c.key] || c.box != nil || strings.EqualFold(c.Name, "Complete?")
	})
	t.markMissingCodes(isExport)
	for i, c := range t.Columns {
		if c.field != nil {
			continue
		}
		form, isStatus := strings.CutSuffix(PlainWords(c.Name), " complete")
		switch followsRecord := i > 0 && t.Columns[i-1] == record; {
		case bookkeepingHeaders[c.key] || isExport && followsRecord && c.key == "eventname":
			c.Role = RoleIgnore
			if record.Role == "" && followsRecord && !record.Unnamed {
				record.Role = RoleID
			}
		case isStatus && dictionary != nil && dictionary.forms[HeaderKey(form)]:
			c.Role, c.isStatus = RoleIgnore, true
		case (isStatus || strings.HasPrefix(strings.ToLower(c.Name), "complete?")) && c.holdsFormStatus(isExport):
			c.Role, c.isStatus = RoleIgnore, true
		}
	}
}

// holdsFormStatus spares a real predictor such as "chemo_complete", with only 0 and 1, in a file
// that shows no other sign of REDCap.
func (c *Column) holdsFormStatus(isExport bool) bool {
	for _, value := range c.Categories().Values {
		key := ValueKey(value)
		if !formStatuses[key] || key == KeyYes && !isDigit(value[0]) {
			return false
		}
		isExport = isExport || key == "2"
	}
	return isExport
}

// redcapMissingCodes are REDCap's standard reasons for a missing value. Those that are not certain
// can be words of their own, as MSK is, in a field that lists no choices.
var redcapMissingCodes = []struct {
	code, label string
	certain     bool
}{
	{"NI", "No information", true}, {"INV", "Invalid", true}, {"UNK", "Unknown", true}, {"NASK", "Not asked", true},
	{"ASKU", "Asked but unknown", true}, {"NAV", "Temporarily unavailable", true}, {"NAVU", "Not available", true},
	{"NA", "Not applicable", true}, {"UNC", "Unencoded", true}, {"PINF", "Positive infinity", true},
	{"NINF", "Negative infinity", true}, {"QS", "Sufficient quantity", true}, {"QI", "Insufficient quantity", true},
	{"MSK", "Masked", false}, {"NP", "Not present", false}, {"TRC", "Trace", false}, {"DER", "Derived", false}, {"OTH", "Other", false},
}

// isREDCapMissingCode takes a code, or a label as an export shows it: "Not asked (NASK)".
func isREDCapMissingCode(text string) bool {
	for _, m := range redcapMissingCodes {
		if m.certain && strings.EqualFold(text, m.code) || strings.EqualFold(text, m.label+" ("+m.code+")") {
			return true
		}
	}
	return false
}

// markMissingCodes makes REDCap's codes missing in a file that comes from it, unless they are choices.
func (t *Table) markMissingCodes(isExport bool) {
	isExport = isExport || slices.ContainsFunc(t.Columns, func(c *Column) bool {
		return c.entry != nil && c.entry.form != "" || c.has("NASK") || c.has("ASKU")
	})
	if !isExport {
		return
	}
	for _, c := range t.Columns {
		var found []meaning
		for _, m := range redcapMissingCodes {
			if (m.certain || c.Coded) && c.cells.contains(m.code) {
				found = append(found, meaning{code: m.code, missing: true}, meaning{code: m.label + " (" + m.code + ")", missing: true})
			}
		}
		if found != nil {
			c.entry = cmp.Or(c.entry, &entry{}).over(&entry{codes: newCodeList(found)})
		}
	}
}
