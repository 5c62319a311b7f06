package formats

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/htmlindex"

	"lbc/shared/table/internal/converted"
)

const unicodeName = "utf-8"

// codePages are by the numbers that Windows gives them.
var codePages = map[int]string{
	874: "windows-874", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 1250: "cp1250", 1251: "cp1251", 1252: "cp1252", 1253: "cp1253",
	1254: "cp1254", 1255: "cp1255", 1256: "cp1256", 1257: "cp1257", 1258: "cp1258", 10000: "macintosh", 65001: unicodeName,
}

// decode turns all text into UTF-8: from the named encoding, or the declared one, or the likeliest.
func (o *output) decode(name string) {
	// Some programs declare a legacy encoding and write UTF-8, and some do the opposite.
	var legacy []byte
	var broken, whole bool
	o.eachText(utf8.Valid, func(text []byte) []byte {
		if utf8.Valid(text) {
			return text
		}
		broken = broken || !utf8.Valid(withoutCutCharacter(text))
		if len(legacy) < 1<<20 {
			legacy = append(append(legacy, text[:min(len(text), 1<<20)]...), '\n')
		}
		return text
	})
	if legacy == nil {
		return
	}
	if !broken && name == "" {
		o.eachText(isASCII, func(text []byte) []byte {
			whole = whole || !isASCII(withoutCutCharacter(text))
			return text
		})
	}
	// A field of so many bytes can end in the middle of a character.
	if whole {
		o.eachText(utf8.Valid, withoutCutCharacter)
		return
	}
	declaresUnicode := strings.EqualFold(o.encoding, unicodeName)
	if !declaresUnicode {
		name = cmp.Or(name, o.encoding)
	}
	if name == "" {
		name = likelyEncoding(legacy)
		o.Notices = append(o.Notices, converted.EncodingNotice(name))
	}
	from, err := htmlindex.Get(name)
	if err != nil {
		refuse(fmt.Errorf("unknown encoding %q: set one such as windows-1250 or shift_jis, or save the table as CSV UTF-8", name))
	}
	decoder := from.NewDecoder()
	o.eachText(isASCII, func(text []byte) []byte {
		if isASCII(text) || declaresUnicode && utf8.Valid(text) {
			return text
		}
		return must(decoder.Bytes(text))
	})
}

func isASCII(text []byte) bool {
	for _, b := range text {
		if b >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func withoutCutCharacter(text []byte) []byte {
	for start := max(0, len(text)-utf8.UTFMax+1); start < len(text); start++ {
		if !utf8.FullRune(text[start:]) {
			return text[:start]
		}
	}
	return text
}

// likelyEncoding gives the detector only foreign words, since it goes by letter frequencies, which
// digits and English headers would drown. Few words can mislead it, so its guess must fit the rest too.
func likelyEncoding(text []byte) string {
	const western = "Windows-1252"
	words := converted.ForeignWords(text)
	guess, err := chardet.NewTextDetector().DetectBest(words)
	if err != nil || len(words) == 0 {
		return western
	}
	name := strings.Replace(guess.Charset, "GB-", "GB", 1)
	from, err := htmlindex.Get(name)
	if err != nil {
		return western
	}
	foreign, unreadable := 0, 0
	for _, r := range string(must(from.NewDecoder().Bytes(text))) {
		if r == utf8.RuneError {
			unreadable++
		} else if r >= utf8.RuneSelf {
			foreign++
		}
	}
	if 4*unreadable > foreign {
		return western
	}
	return name
}

// eachText changes every name, label and cell, but for those of a column that needs no look as a whole.
func (o *output) eachText(needsNoLook func([]byte) bool, change func([]byte) []byte) {
	each := func(texts ...*string) {
		for _, text := range texts {
			*text = string(change([]byte(*text)))
		}
	}
	eachCode := func(codes []converted.Code) {
		for i := range codes {
			each(&codes[i].Value, &codes[i].Label)
		}
	}
	o.Text = change(o.Text)
	for _, codes := range o.Catalog {
		eachCode(codes)
	}
	for _, sheet := range o.Sheets {
		sheet.Rows = change(sheet.Rows)
		each(&sheet.Name)
		for i := range sheet.Variables {
			each(&sheet.Variables[i].Name, &sheet.Variables[i].Label)
			eachCode(sheet.Variables[i].Codes)
			if !needsNoLook(sheet.Columns[i].Text) {
				sheet.Columns[i] = changeCells(sheet.Columns[i], change)
			}
		}
	}
}

func changeCells(old converted.Column, change func([]byte) []byte) converted.Column {
	changed := converted.Column{Text: make([]byte, 0, len(old.Text)), Sizes: make([]byte, 0, len(old.Sizes))}
	for len(old.Sizes) > 0 {
		size, used := binary.Uvarint(old.Sizes)
		cell := change(old.Text[:size])
		changed.Text, changed.Sizes = append(changed.Text, cell...), binary.AppendUvarint(changed.Sizes, uint64(len(cell)))
		old.Text, old.Sizes = old.Text[size:], old.Sizes[used:]
	}
	return changed
}
