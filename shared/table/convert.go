package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"lbc/shared/table/internal/converted"
)

// ErrNeedsFormats says that a file must pass through package formats, which the program does not
// import. The page leaves it out of its first load.
var ErrNeedsFormats = errors.New(`the file's format needs more readers: import "lbc/shared/table/formats"`)

// converter returns a file's content, or else a file that this package reads by itself.
type converter = func(data []byte, encoding string) (*converted.File, []byte, error)

var convert converter = func([]byte, string) (*converted.File, []byte, error) { return nil, nil, ErrNeedsFormats }

// RegisterFormats is called by package formats as it is imported.
func RegisterFormats(readers converter) {
	convert = readers
}

func readGrid(data []byte, options Options) (*grid, error) {
	source, err := readOwnFormats(data, options)
	if !errors.Is(err, ErrNeedsFormats) {
		return source, err
	}
	file, data, err := convert(data, options.Encoding)
	if err != nil {
		return nil, err
	}
	if file != nil {
		return readConverted(file, options.Sheet)
	}
	if source, err = readOwnFormats(data, options); errors.Is(err, ErrNeedsFormats) {
		return nil, errNoTable
	}
	return source, err
}

func readOwnFormats(data []byte, options Options) (*grid, error) {
	file, err := converted.Decode(data)
	switch {
	case err != nil:
		return nil, err
	case file != nil:
		return readConverted(file, options.Sheet)
	case len(data) > MaxBytes:
		return nil, ErrTooLarge
	}
	if frame, is := bytes.CutPrefix(data, []byte(frameMagic)); is {
		return readFrame(frame)
	}
	switch converted.FormatOf(data) {
	case "":
	case converted.Zip:
		return readWorkbook(data, options.Sheet)
	default:
		return nil, ErrNeedsFormats
	}
	if file, err = decodeText(data, options.Encoding); err != nil {
		return nil, err
	}
	return readConverted(file, options.Sheet)
}

func readConverted(file *converted.File, choice string) (source *grid, err error) {
	switch {
	case file.Catalog != nil:
		source = &grid{catalog: file.Catalog}
	case file.Sheets != nil:
		var entries []sheetEntry
		for _, sheet := range file.Sheets {
			entries = append(entries, sheetEntry{name: sheet.Name, hidden: sheet.Hidden, read: func() (*grid, error) {
				if sheet.Variables != nil {
					return readDataSet(sheet)
				}
				return readConvertedSheet(sheet, file.Room)
			}})
		}
		source, err = chooseSheet(entries, choice)
	default:
		source, err = readText(file.Text)
	}
	if err != nil {
		return nil, err
	}
	source.notices = append(source.notices, file.Notices...)
	return source, nil
}

func readConvertedSheet(sheet *converted.Sheet, room int) (*grid, error) {
	source := &grid{hiddenColumns: sheet.HiddenColumns, hiddenLines: map[int32]bool{}}
	for _, line := range sheet.HiddenLines {
		source.hiddenLines[line] = true
	}
	last := 0
	for reader := newRecordReader(sheet.Rows, ','); reader.rest != ""; {
		record, err := reader.next()
		if err != nil {
			return nil, err
		}
		line, _ := strconv.Atoi(record[0]) // It is only shown.
		if line > last+1 {
			source.skipEmptyRow()
		}
		if err := source.fits(room, len(record)); err != nil {
			return nil, err
		}
		if _, err := source.addRow(line, record[1:]); err != nil {
			return nil, err
		}
		last = line
	}
	return source, source.fillMerges(sheet.Merges, room)
}

// readDataSet keeps every row, since one whose values are all missing is still a case of the set.
func readDataSet(set *converted.Sheet) (*grid, error) {
	if len(set.Variables) > MaxColumns {
		return nil, tooManyColumns(1)
	}
	source := &grid{variables: set.Variables}
	for i, variable := range set.Variables {
		if len(variable.Name) > maxNameBytes {
			return nil, nameTooLong(1)
		}
		column, err := adoptColumn(set.Columns[i])
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", variable.Name, err)
		}
		source.names, source.columns = append(source.names, trim(variable.Name)), append(source.columns, column)
		if rows := len(column.offsets) - 1; i == 0 {
			source.lines = make([]int32, rows)
		} else if rows != len(source.lines) {
			return nil, converted.ErrDamaged
		}
	}
	for row := range source.lines {
		source.lines[row] = int32(row + 1)
	}
	return source, nil
}

// adoptColumn uses the text where it lies, unless a cell has to be trimmed.
func adoptColumn(column converted.Column) (cells, error) {
	read := cells{text: column.Text, offsets: make([]uint32, 1, 1+len(column.Sizes))}
	end, padded := 0, false
	for sizes := column.Sizes; len(sizes) > 0; {
		size, used := binary.Uvarint(sizes)
		switch {
		case size > MaxCellBytes:
			return cells{}, fmt.Errorf("row %d has a cell longer than the limit of %d KiB: remove that column", len(read.offsets), MaxCellBytes>>10)
		case used <= 0 || end+int(size) > min(len(read.text), MaxUnzippedBytes):
			return cells{}, converted.ErrDamaged
		case size > 0:
			padded = padded || !plainEdge(read.text[end]) || !plainEdge(read.text[end+int(size)-1])
		}
		end, sizes = end+int(size), sizes[used:]
		read.offsets = append(read.offsets, uint32(end))
	}
	if !padded {
		return read, nil
	}
	trimmed := cells{text: make([]byte, 0, end), offsets: make([]uint32, 1, len(read.offsets))}
	for row := range len(read.offsets) - 1 {
		trimmed.add(trim(read.at(row)))
	}
	return trimmed, nil
}
