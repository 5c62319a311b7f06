// Package converted is the form in which package formats hands a file to package table. It is
// bytes, since in the page the two run in different modules.
package converted

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
)

const magic = "\x00lbc converted\n"

// File is text in UTF-8, or sheets, or a catalog of value labels.
type File struct {
	Notices []string
	Text    []byte `json:"-"`
	Sheets  []*Sheet
	// Catalog has the codes of each SAS format.
	Catalog map[string][]Code
	// Room is that of the file as it was given.
	Room int
}

// Sheet is a workbook's sheet, or a data set if it has Variables.
type Sheet struct {
	Name      string
	Hidden    bool
	Variables []Variable
	// Columns are a data set's, one for each variable.
	Columns []Column `json:"-"`
	// Rows are a workbook's, as CSV whose first cell is the row's line.
	Rows []byte `json:"-"`
	// HiddenColumns are spans from 0, without their end.
	HiddenColumns [][2]int
	HiddenLines   []int32
	Merges        []Merge
}

// Column holds its cells end to end, and the size of each as a uvarint.
type Column struct {
	Text, Sizes []byte
}

// Merge is a cell that covers several lines. Its column counts from 1.
type Merge struct {
	Column, FirstLine, LastLine int
}

// Variable is what a statistics program says about a column.
type Variable struct {
	Name, Label string
	// Format names a list of codes that SAS keeps in a catalog.
	Format string
	Codes  []Code
}

// Code is a value with its label.
type Code struct {
	Value, Label string
}

// bulk lists all that is too large for JSON.
func (f *File) bulk() []*[]byte {
	parts := []*[]byte{&f.Text}
	for _, sheet := range f.Sheets {
		parts = append(parts, &sheet.Rows)
		for i := range sheet.Columns {
			parts = append(parts, &sheet.Columns[i].Text, &sheet.Columns[i].Sizes)
		}
	}
	return parts
}

type index struct {
	File
	BulkBytes []int
}

// Encode writes an index as a line of JSON, and then the bulk.
func (f *File) Encode() ([]byte, error) {
	head, parts := index{File: *f}, [][]byte{[]byte(magic), nil, []byte("\n")}
	for _, part := range f.bulk() {
		head.BulkBytes, parts = append(head.BulkBytes, len(*part)), append(parts, *part)
	}
	var err error
	parts[1], err = json.Marshal(head)
	return bytes.Join(parts, nil), err
}

// ErrDamaged is for data that only starts as Encode's does.
var ErrDamaged = errors.New("the file is damaged: use the original export")

// Decode returns nil for data that Encode did not write.
func Decode(data []byte) (*File, error) {
	data, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok {
		return nil, nil
	}
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	var head index
	if json.Unmarshal(line, &head) != nil || slices.Contains(head.Sheets, nil) {
		return nil, ErrDamaged
	}
	for _, sheet := range head.Sheets {
		sheet.Columns = make([]Column, len(sheet.Variables))
	}
	parts := head.bulk()
	if len(parts) != len(head.BulkBytes) {
		return nil, ErrDamaged
	}
	for i, size := range head.BulkBytes {
		if size < 0 || size > len(rest) {
			return nil, ErrDamaged
		}
		*parts[i], rest = rest[:size:size], rest[size:]
	}
	return &head.File, nil
}

// Format is a kind of file that is not text.
type Format string

// The formats, by what a message calls them.
const (
	Zip           Format = "zip archive"
	Gzip          Format = "gzip file"
	Compound      Format = "Office file"
	Parquet       Format = "Parquet file"
	SPSS          Format = "SPSS file"
	EncryptedSPSS Format = "SPSS file with a password"
	Stata         Format = "Stata file"
	SAS           Format = "SAS data set"
	SASCatalog    Format = "SAS catalog"
	SASTransport  Format = "SAS transport file"
)

const sasMagic = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xc2\xea\x81"

var signatures = []struct {
	start  string
	format Format
}{
	{"PK\x03\x04", Zip}, {"\x1f\x8b", Gzip}, {"\xd0\xcf\x11\xe0", Compound}, {"PAR1", Parquet}, {"PARE", Parquet},
	{"$FL2", SPSS}, {"$FL3", SPSS}, {"\x1c\x00\x00\x00\x00\x00\x00\x00ENCRYPTED", EncryptedSPSS}, {"<stata_dta>", Stata},
	{sasMagic + "\x60", SAS}, {sasMagic + "\x63", SASCatalog}, {"HEADER RECORD*******LIB", SASTransport},
}

// FormatOf tells a file's format by its first bytes, and returns "" for any other.
func FormatOf(data []byte) Format {
	for _, s := range signatures {
		// A header may start with PAR1 or PARENT, but has no control character after it.
		if bytes.HasPrefix(data, []byte(s.start)) && (s.format != Parquet || bytes.ContainsAny(data[:min(len(data), 8)], "\x00\x15")) {
			return s.format
		}
	}
	// Before version 13, Stata wrote its release, its byte order and a 1.
	if len(data) > 3 && data[0] >= 103 && data[0] <= 115 && (data[1] == 1 || data[1] == 2) && data[2] == 1 {
		return Stata
	}
	return ""
}

var foreignWord = regexp.MustCompile(`[^\x00-\x7f]{3}[^,;\t\r\n]*`)

// ForeignWords returns the start of a text's runs of non-ASCII bytes that are longer than Western
// languages have.
func ForeignWords(text []byte) []byte {
	const sampleBytes, sampleWords = 256 << 10, 1000
	return bytes.Join(foreignWord.FindAll(text[:min(len(text), sampleBytes)], sampleWords), []byte(" "))
}

// EncodingNotice tells of an encoding that was guessed.
func EncodingNotice(name string) string {
	return "The file is not UTF-8, and was read as " + name + ". If words look wrong, set the encoding."
}
