// Package formats lets table.Read take the files of SPSS, Stata and SAS, Parquet, xls and ods, gzip
// and zip, and text in legacy encodings. A program imports it for that effect. The page instead runs
// Convert in a module of its own, which it fetches when a file needs it.
package formats

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"lbc/shared/table"
	"lbc/shared/table/internal/converted"
)

func init() {
	table.RegisterFormats(open)
}

var (
	errDamaged  = errors.New("damaged or cut short: copy or export it again")
	errPassword = errors.New("the file is protected by a password: open it, and save a copy without one")
)

// Convert returns a file in a form that table.Read takes by itself, which may be the file as it is.
// The encoding, if named, applies to text that is not Unicode.
func Convert(data []byte, encoding string) ([]byte, error) {
	file, data, err := open(data, encoding)
	if file == nil {
		return data, err
	}
	return file.Encode()
}

// open returns a file's content, or else a file that package table reads by itself.
func open(data []byte, encoding string) (file *converted.File, plain []byte, err error) {
	// The readers check what they read, but a library under them may not.
	defer func() {
		if recover() != nil {
			file, plain, err = nil, nil, fmt.Errorf("the file is %w", errDamaged)
		}
	}()
	return unpack(data, encoding)
}

// readers fill the output, or call refuse.
var readers = map[converted.Format]func([]byte, *output){
	converted.Compound: readXLS, converted.Parquet: readParquet, converted.SPSS: readSPSS, converted.Stata: readStata,
	converted.SAS: readSAS, converted.SASCatalog: readSASCatalog, converted.SASTransport: readSASTransport,
	converted.Zip: readODS, converted.EncryptedSPSS: func([]byte, *output) { refuse(errPassword) },
}

func unpack(data []byte, encoding string) (file *converted.File, plain []byte, err error) {
	if len(data) > table.MaxBytes {
		return nil, nil, table.ErrTooLarge
	}
	var format converted.Format
	out := newOutput(len(data))
	err = attempt(func() {
		const deepestPacking = 3
		for range deepestPacking {
			switch data, format = slices.Clip(data), converted.FormatOf(data); {
			case format == converted.Gzip:
				data = gunzip(data, out.Room)
				continue
			case format == converted.Zip && isWorkbook(data), format == "" && isUnicode(data):
				plain = data
				return
			case format == converted.Zip && !isODS(data):
				data = unzip(data, out.Room)
				continue
			case format == "":
				out.Text = bytes.TrimPrefix(data, []byte("\ufeff"))
			default:
				readers[format](data, out)
			}
			out.decode(encoding)
			file = &out.File
			return
		}
		refuse(errors.New("the file is an archive of archives: unpack it"))
	})
	if errors.Is(err, errDamaged) {
		err = fmt.Errorf("the %s is %w", format, err)
	}
	return file, plain, err
}

func isUnicode(text []byte) bool {
	return utf8.Valid(text) || bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) ||
		bytes.IndexByte(text[:min(len(text), 2)], 0) >= 0
}

// refusal is a panic with a message for the user.
type refusal struct{ error }

func refuse(err error) {
	panic(refusal{err})
}

// attempt returns what the reading was refused with. Any other panic is a fault, and goes on.
func attempt(read func()) (err error) {
	defer func() {
		failure := recover()
		if refused, is := failure.(refusal); is {
			err = refused.error
		} else if failure != nil {
			panic(failure)
		}
	}()
	read()
	return nil
}

// need stops the reading of a file that breaks its format's rules.
func need(sound bool) {
	if !sound {
		refuse(errDamaged)
	}
}

func must[T any](value T, err error) T {
	need(err == nil)
	return value
}

// item returns the element that a file points to.
func item[T any](list []T, index int) T {
	need(index >= 0 && index < len(list))
	return list[index]
}
