package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lbc/shared/table/internal/converted"
)

var errDamagedWorkbook = errors.New("the workbook or archive is damaged or cut short: copy it again, or open it and save it as xlsx or CSV")

// ErrWorkbookTooLarge refuses a workbook past MaxUnzippedBytes.
var ErrWorkbookTooLarge = fmt.Errorf("the workbook unzips to more than the limit of %d MiB: save the sheet as CSV", MaxUnzippedBytes>>20)

// workbook is an xlsx file with the parts that all its sheets share.
type workbook struct {
	parts   map[string]*zip.File
	sheets  []sheetEntry
	strings []string
	// formats is by a cell's style number.
	formats  []NumberFormat
	from1904 bool
	// calculationPending marks a workbook whose writer left the formulas to the spreadsheet.
	calculationPending bool
	// unzipped counts the bytes of every part read, also of one that is read twice.
	unzipped uint64
	room     int
}

func readWorkbook(data []byte, sheet string) (*grid, error) {
	book, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	return chooseSheet(book.sheets, sheet)
}

func openWorkbook(data []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamagedWorkbook
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	book := &workbook{parts: map[string]*zip.File{}, room: converted.Room(len(data))}
	for _, file := range archive.File {
		book.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	top, err := book.relations("")
	main := slices.IndexFunc(top, func(r relation) bool { return r.Type == "officeDocument" })
	indexPart := "xl/workbook.xml"
	if err == nil && main >= 0 {
		indexPart = top[main].Target
	}
	if book.parts[strings.ToLower(indexPart)] == nil || path.Ext(indexPart) != ".xml" {
		return nil, ErrNeedsFormats
	}
	var index struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			Pending bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name     string `xml:"name,attr"`
			State    string `xml:"state,attr"`
			Relation string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := book.decode(indexPart, &index); err != nil {
		return nil, err
	}
	relations, err := book.relations(indexPart)
	if err != nil {
		return nil, err
	}
	book.from1904, book.calculationPending = index.Properties.From1904, index.Calculation.Pending
	worksheets := map[string]string{}
	for _, relation := range relations {
		switch part := relation.Target; relation.Type {
		case "worksheet":
			worksheets[relation.ID] = part
		case "sharedStrings":
			err = book.readStrings(part)
		case "styles":
			err = book.readFormats(part)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, entry := range index.Sheets {
		if part := worksheets[entry.Relation]; part != "" {
			book.sheets = append(book.sheets, sheetEntry{
				name: entry.Name, hidden: strings.HasSuffix(strings.ToLower(entry.State), "hidden"),
				read: func() (*grid, error) { return book.readSheet(part) },
			})
		}
	}
	return book, nil
}

// relation leads to a part. Type is the last word of its kind, and Target a path from the root.
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// relations lists those of a part, or of the package for "".
func (b *workbook) relations(part string) ([]relation, error) {
	var list struct {
		All []relation `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	for i, r := range list.All {
		target, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		list.All[i].Type, list.All[i].Target = path.Base(r.Type), target
	}
	return list.All, err
}

// open unzips a part as UTF-8. The zip reader fails a part that is longer than it claims to be.
func (b *workbook) open(part string) (io.Reader, error) {
	file := b.parts[strings.ToLower(part)]
	if file == nil {
		return nil, errDamagedWorkbook
	}
	if b.unzipped += min(file.UncompressedSize64, MaxUnzippedBytes+1); b.unzipped > MaxUnzippedBytes {
		return nil, ErrWorkbookTooLarge
	}
	if b.unzipped > uint64(b.room) {
		return nil, converted.ErrNoRoom
	}
	reader, err := file.Open()
	if err != nil {
		return nil, errDamagedWorkbook
	}
	return transform.NewReader(reader, unicode.BOMOverride(transform.Nop)), nil
}

func (b *workbook) decode(part string, into any) error {
	reader, err := b.open(part)
	if err != nil {
		return err
	}
	const largestIndex = 64 << 20
	decoder := xml.NewDecoder(io.LimitReader(reader, largestIndex))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if decoder.Decode(into) != nil {
		return errDamagedWorkbook
	}
	return nil
}
