package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tdewolff/parse/v2/xml"

	"lbc/shared/table"
	"lbc/shared/table/internal/converted"
	"lbc/shared/table/internal/xmlpieces"
)

// odsReader gathers the sheets of an OpenDocument spreadsheet from the tags of its content.
type odsReader struct {
	out *output
	// style is the one being defined, and hiddenStyles are those of hidden sheets.
	style        string
	hiddenStyles map[string]bool
	// line and column count what was read of the sheet and the row, and declared its columns.
	line, column, declared int
	row                    []string
	rowTag, cellTag        tag
	text                   []byte
	// paragraphs counts those of the cell. Text counts inside one, but not in a comment or a drawing.
	paragraphs, inParagraph, aside int
	// formats are by their codes.
	formats map[string]table.NumberFormat
}

const odsManifest = "meta-inf/manifest.xml"

// tag lists an element's attributes.
type tag []struct{ name, value []byte }

func (t tag) find(name string) []byte {
	for _, attribute := range t {
		if string(attribute.name) == name {
			return attribute.value
		}
	}
	return nil
}

func (t tag) get(name string) string {
	return html.UnescapeString(string(t.find(name)))
}

// count reads a number of repeats, which is 1 unless given.
func (t tag) count(name string) int {
	if text := t.get(name); text != "" {
		return min(max(1, must(strconv.Atoi(text))), 1<<30)
	}
	return 1
}

func (t tag) hidden() bool {
	return t.get("visibility") == "collapse" || t.get("visibility") == "filter"
}

func readODS(data []byte, out *output) {
	archive := openZip(data)
	if bytes.Contains(inflatePart(findPart(archive, odsManifest), out.Room), []byte("encryption-data")) {
		refuse(errPassword)
	}
	content := findPart(archive, "content.xml")
	need(content != nil)
	if content.UncompressedSize64 > table.MaxUnzippedBytes {
		refuse(table.ErrWorkbookTooLarge)
	}
	out.expect(int(content.UncompressedSize64))
	readODSContent(must(content.Open()), out)
}

func readODSContent(content io.Reader, out *output) {
	const mostAttributes = 256
	r := &odsReader{out: out, hiddenStyles: map[string]bool{}, formats: map[string]table.NumberFormat{}}
	var element []byte
	var attributes tag
	for lexer := xmlpieces.New(content); ; {
		switch token, _ := lexer.Next(); token {
		case xml.StartTagToken:
			element, attributes = lexer.Name(), attributes[:0]
		case xml.AttributeToken:
			need(len(attributes) < mostAttributes)
			attributes = append(attributes, tag{{lexer.Name(), lexer.Value()}}...)
		case xml.StartTagCloseToken:
			r.start(element, attributes)
		case xml.StartTagCloseVoidToken:
			r.start(element, attributes)
			r.end(element)
		case xml.EndTagToken:
			r.end(lexer.Name())
		case xml.StartTagPIToken:
			attributes = attributes[:0]
		case xml.TextToken, xml.CDATAToken:
			if text := lexer.Text(); token == xml.TextToken && bytes.IndexByte(text, '&') >= 0 {
				r.write([]byte(html.UnescapeString(string(text))))
			} else {
				r.write(text)
			}
		case xml.ErrorToken:
			if lexer.Refill() {
				continue
			}
			if need(lexer.Ended()); out.sheet == nil {
				refuse(errors.New("the document has no sheets: save the table as ods, xlsx or CSV"))
			}
			return
		}
	}
}

// write keeps a little more than a cell may hold, so that the reader can refuse it.
func (r *odsReader) write(text []byte) {
	if r.inParagraph > 0 && r.aside == 0 && len(r.text) <= table.MaxCellBytes {
		r.text = append(r.text, text...)
	}
}

func isAside(name []byte) bool {
	return string(name) == "annotation" || string(name) == "frame" || string(name) == "custom-shape" || string(name) == "shapes"
}

func (r *odsReader) start(name []byte, t tag) {
	if isAside(name) || r.aside > 0 {
		r.aside++
		return
	}
	switch string(name) {
	case "style":
		r.style = t.get("name")
	case "table-properties":
		r.out.spend(recordBytes)
		r.hiddenStyles[r.style] = t.get("display") == "false"
	case "table":
		r.out.addSheet(t.get("name"))
		r.out.sheet.Hidden, r.line, r.declared = r.hiddenStyles[t.get("style-name")], 0, 0
	case "table-column":
		span := [2]int{r.declared, r.declared + t.count("number-columns-repeated")}
		if r.declared = span[1]; t.hidden() && r.out.sheet != nil && span[0] < table.MaxColumns {
			r.out.sheet.HiddenColumns = append(r.out.sheet.HiddenColumns, span)
		}
	case "table-row":
		r.rowTag, r.row, r.column = append(r.rowTag[:0], t...), r.row[:0], 0
	case "table-cell", "covered-table-cell":
		r.cellTag, r.text, r.paragraphs = append(r.cellTag[:0], t...), r.text[:0], 0
	case "p":
		if r.inParagraph, r.paragraphs = r.inParagraph+1, r.paragraphs+1; r.paragraphs > 1 {
			r.write([]byte("\n"))
		}
	case "s":
		r.write(bytes.Repeat([]byte(" "), min(t.count("c"), 100)))
	case "tab":
		r.write([]byte("\t"))
	case "line-break":
		r.write([]byte("\n"))
	}
}

func (r *odsReader) end(name []byte) {
	if r.aside > 0 {
		r.aside--
		return
	}
	switch string(name) {
	case "p":
		r.inParagraph--
	case "table-cell", "covered-table-cell":
		r.endCell()
	case "table-row":
		first := r.line + 1
		if r.line += r.rowTag.count("number-rows-repeated"); len(r.row) == 0 {
			return
		}
		if r.line > table.MaxSheetRows {
			refuse(fmt.Errorf("sheet %q: %w", r.out.sheet.Name, table.ErrTooManyRows))
		}
		r.out.checkSize(len(r.row), r.line+1-first)
		hidden := r.rowTag.hidden()
		for line := first; line <= r.line; line++ {
			if r.out.addRow(line, r.row); hidden {
				r.out.sheet.HiddenLines = append(r.out.sheet.HiddenLines, int32(line))
			}
		}
	}
}

func (r *odsReader) endCell() {
	need(r.out.sheet != nil)
	first, text := r.column, r.cellText()
	if r.column += r.cellTag.count("number-columns-repeated"); text == "" {
		return
	}
	r.out.checkSize(r.column, 0)
	r.out.spend(r.column - len(r.row))
	for r.row = append(r.row, make([]string, first-len(r.row))...); len(r.row) < r.column; {
		r.row = append(r.row, text)
	}
	if lines := r.cellTag.count("number-rows-spanned"); lines > 1 {
		r.out.spend(recordBytes)
		r.out.sheet.Merges = append(r.out.sheet.Merges, converted.Merge{Column: first + 1, FirstLine: r.line + 1, LastLine: r.line + lines})
	}
}

// shownNumber parts what a cell shows into the text before its digits, those, and the text after them.
var shownNumber = regexp.MustCompile(`^([^\d"-]*)(-?\d(?:[\d.,]*\d)?)([^"]*)$`)

func (r *odsReader) cellText() string {
	t := r.cellTag
	switch string(t.find("value-type")) {
	case "float", "currency":
		return r.formatShowing(r.text).Show(t.get("value"), false)
	case "percentage":
		const percent = 9
		return table.BuiltInFormat(percent).Show(t.get("value"), false)
	case "date":
		return strings.TrimSuffix(strings.Replace(t.get("date-value"), "T", " ", 1), " 00:00:00")
	case "time":
		if duration, err := time.ParseDuration(strings.ToLower(strings.Replace(t.get("time-value"), "PT", "", 1))); err == nil {
			return string(clock(nil, duration.Seconds()))
		}
	case "boolean":
		return strings.ToUpper(t.get("boolean-value"))
	case "":
		if t.get("formula") != "" && r.paragraphs == 0 {
			refuse(fmt.Errorf("sheet %q, line %d has a formula that was never calculated: open the file in a spreadsheet and save it", r.out.sheet.Name, r.line+1))
		}
	}
	return cmp.Or(string(r.text), t.get("string-value"))
}

// formatShowing returns a format that gives a number the leading zeros, the limit or the unit that is shown.
func (r *odsReader) formatShowing(shown []byte) table.NumberFormat {
	var code string
	if len(bytes.Trim(shown, "0123456789.,-")) > 0 {
		if parts := shownNumber.FindSubmatch(shown); parts != nil {
			code = `"` + string(parts[1]) + `"0"` + string(parts[3]) + `"`
		}
	} else if len(shown) > 1 && shown[0] == '0' && !bytes.ContainsAny(shown, ".,-") {
		code = strings.Repeat("0", len(shown))
	}
	format, known := r.formats[code]
	if !known && code != "" {
		r.out.spend(recordBytes + len(code))
		format = table.ParseFormat(code)
		r.formats[code] = format
	}
	return format
}
