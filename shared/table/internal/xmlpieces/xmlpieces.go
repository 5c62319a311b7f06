// Package xmlpieces lexes a spreadsheet's XML, many times faster than encoding/xml. It takes a piece
// at a time, so that a sheet past the limits is not unzipped whole.
package xmlpieces

import (
	"bytes"
	"errors"
	"io"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// Lexer gives an ErrorToken at the end of each piece. What it returns stays valid after that.
type Lexer struct {
	*xml.Lexer
	source io.Reader
	unread []byte
	// err is io.EOF once the source has ended well.
	err error
}

// New starts before the first piece.
func New(source io.Reader) Lexer {
	return Lexer{Lexer: xml.NewLexer(parse.NewInputBytes(nil)), source: source}
}

// Refill moves on after an ErrorToken, if it can, to the next piece, which ends before a tag.
func (l *Lexer) Refill() bool {
	if l.err != nil || !errors.Is(l.Err(), io.EOF) {
		return false
	}
	const pieceBytes, longestRun = 64 << 10, 16 << 20
	piece := bytes.NewBuffer(append(make([]byte, 0, 2*len(l.unread)+pieceBytes+bytes.MinRead), l.unread...))
	_, l.err = io.CopyN(piece, l.source, int64(pieceBytes+len(l.unread)))
	text := piece.Bytes()
	end := len(text)
	if l.err == nil {
		end = max(0, bytes.LastIndexByte(text, '<'))
		for _, marks := range [][2]string{{"<![CDATA[", "]]>"}, {"<!--", "-->"}} {
			if !bytes.Contains(text[:end], []byte("!")) {
				break
			}
			if open := bytes.LastIndex(text[:end], []byte(marks[0])); open >= 0 && !bytes.Contains(text[open:end], []byte(marks[1])) {
				end = open
			}
		}
	}
	if l.unread = bytes.Clone(text[end:]); len(l.unread) > longestRun {
		l.err = io.ErrShortBuffer
	}
	l.Lexer = xml.NewLexer(parse.NewInputBytes(text[:end]))
	return true
}

// Ended reports, once Refill has failed, that the whole source was read.
func (l *Lexer) Ended() bool {
	return errors.Is(l.err, io.EOF) && errors.Is(l.Err(), io.EOF)
}

// Name is that of a tag or an attribute, without its prefix.
func (l *Lexer) Name() []byte {
	name := l.Text()
	if len(name) < 3 {
		return name
	}
	return name[bytes.IndexByte(name, ':')+1:]
}

// Value is an attribute's, with its entities left as they are.
func (l *Lexer) Value() []byte {
	if quoted := l.AttrVal(); len(quoted) >= 2 {
		return quoted[1 : len(quoted)-1]
	}
	return nil
}
