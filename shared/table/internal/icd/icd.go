// Package icd groups ICD-9 and ICD-10 diagnoses into conditions that mean the same in both.
package icd

import (
	"regexp"
	"strings"
)

// Condition is a named group, with its codes in each version.
type Condition struct {
	Name, nine, ten string
}

// Version is 9 or 10, or 0 where it is not known.
type Version int

// Code is a diagnosis without its point.
type Code struct {
	text string
	// Version is 0 for a V or E code that both versions could have.
	Version Version
}

// Set has bit i for Conditions[i].
type Set uint64

var written = regexp.MustCompile(`^(?:(\d{1,3})\.(\d{0,2})|(\d{2,5})(?:\.0)?|([A-Z]\d[0-9AB]\d?)(\.?)([0-9A-Z]{0,4}))[-*+†!]?$`)

// procedure is the shape of an ICD-10-PCS code. No diagnosis of seven characters starts with these, or ends in Z.
var procedure = regexp.MustCompile(`^(?:[0-9BCDFG][0-9A-Z]{6}|[A-Z][0-9A-Z]{5}Z)$`)

// IsProcedure reports an ICD-10-PCS code, some of which begin as a diagnosis does.
func IsProcedure(text string) bool {
	return len(text) == 7 && strings.Trim(text, "0123456789") != "" && procedure.MatchString(strings.ToUpper(text))
}

// Parse reads a code in any case, with or without its point. It restores the leading zeros that a
// spreadsheet drops, where their place is certain, and takes pandas' 4280.0 for 4280.
func Parse(text string) (code Code, ok bool) {
	parts := written.FindStringSubmatch(strings.ToUpper(text))
	switch {
	case parts == nil || IsProcedure(text):
		return code, false
	case parts[4] == "":
		whole := parts[1] + parts[3]
		return Code{strings.Repeat("0", max(0, 3-len(whole))) + whole + parts[2], 9}, true
	}
	code = Code{parts[4] + parts[6], 10}
	switch letter, digitsOnly := code.text[0], strings.Trim(code.text[1:], "0123456789") == ""; {
	case len(parts[4]) == 4 && parts[5] != "":
		code.Version = 9
		return code, letter == 'E'
	case len(code.text) > 5 || !digitsOnly:
	// Complications of care are common in ICD-9, and ICD-10 does not divide E87.8 or have E87.9.
	case len(code.text) == 5 && parts[5] == "" && code.text >= "E878" && code.text < "E88":
		code.Version = 9
	case letter == 'V', letter == 'E' && parts[5] == "" && len(code.text) > 3 && (code.text[1] == '0' || code.text[1] >= '8'):
		code.Version = 0
	}
	return code, true
}

// Padded restores the zeros that a spreadsheet drops after the point, as in 278.00.
func (c Code) Padded() Code {
	if c.text[0] <= '9' {
		c.text = (c.text + "00")[:5]
	}
	return c
}

// bareDiabetes matches diabetes that was coded without saying whether it has complications.
var bareDiabetes = regexp.MustCompile(`^(250|E1[0-4])X?$`)

// Conditions returns those that the code belongs to. A code that does not show its version is of the
// given one or, failing that, of the one in which it names a disease.
func (c Code) Conditions(version Version) (set Set) {
	if c.Version != 0 {
		version = c.Version
	}
	if bareDiabetes.MatchString(c.text) {
		c.text = c.text[:3] + "9"
	}
	for i, condition := range Conditions {
		list := condition.ten
		if version == 9 || version == 0 && c.text[0] == 'V' {
			list = condition.nine
		}
		for span := range strings.FieldsSeq(list) {
			first, last, isRange := strings.Cut(span, "-")
			if !isRange {
				last = first
			}
			if start := c.text[:min(len(c.text), len(first))]; len(start) == len(first) && start >= first && start <= last {
				set |= 1 << i
			}
		}
	}
	return set
}
