package table

import (
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/xml"

	"lbc/shared/table/internal/xmlpieces"
)

// xmlWalker steps through a large part of a workbook.
type xmlWalker struct {
	xmlpieces.Lexer
	// element is the open element whose attributes or text come next, without its prefix.
	element []byte
	// text gathers a cell's or a shared string's runs, up to a little more than a cell may hold.
	text, formula []byte
	phonetic      bool
}

func (b *workbook) walk(part string) (*xmlWalker, error) {
	source, err := b.open(part)
	return &xmlWalker{Lexer: xmlpieces.New(source)}, err
}

const longestEscape = len("_x000D_")

// next returns the next start tag, attribute or end tag, with its name, and gathers values' text.
func (w *xmlWalker) next() (xml.TokenType, []byte) {
	for {
		switch token, _ := w.Next(); token {
		case xml.StartTagToken:
			w.element = w.Name()
			w.phonetic = w.phonetic || string(w.element) == "rPh"
			return token, w.element
		case xml.EndTagToken, xml.StartTagCloseVoidToken:
			name := w.element
			if token == xml.EndTagToken {
				name = w.Name()
			}
			w.element, w.phonetic = nil, w.phonetic && string(name) != "rPh"
			return xml.EndTagToken, name
		case xml.TextToken, xml.CDATAToken:
			if !w.phonetic && len(w.text) <= longestEscape*MaxCellBytes && (string(w.element) == "v" || string(w.element) == "t") {
				w.text = append(w.text, w.Text()...)
			} else if string(w.element) == "f" {
				w.formula = w.Text()
			}
		case xml.AttributeToken:
			return token, w.Text()
		case xml.ErrorToken:
			if !w.Refill() {
				return token, nil
			}
		}
	}
}

// escapedCharacter is how a workbook writes a character that XML forbids.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (w *xmlWalker) takeText() string {
	text := html.UnescapeString(string(w.text))
	w.text = w.text[:0]
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // The pattern allows only hex digits.
		return string(rune(code))
	})
}
