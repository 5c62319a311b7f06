package formats

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"lbc/shared/table"
	"lbc/shared/table/internal/converted"
)

// inflate returns all that a stream unpacks to. It believes the claimed size only if that is usual for
// the packed one, and otherwise measures the stream first, so that a bomb takes no memory.
func inflate(open func() (io.Reader, error), claimed, packedSize, room int) []byte {
	const usualRatio = 32
	fill := func(size int) (content []byte, whole bool) {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead+1))
		read := must(buffer.ReadFrom(io.LimitReader(must(open()), int64(size)+1)))
		return buffer.Bytes(), read <= int64(size)
	}
	if claimed > 0 && claimed <= min(usualRatio*packedSize, room, table.MaxBytes) {
		if content, whole := fill(claimed); whole {
			return content
		}
	}
	size := int(must(io.Copy(io.Discard, io.LimitReader(must(open()), int64(min(room, table.MaxBytes))+1))))
	checkUnpacked(size, room)
	content, _ := fill(size)
	return content
}

func checkUnpacked(size, room int) {
	if size > table.MaxBytes {
		refuse(table.ErrTooLarge)
	}
	if size > room {
		refuse(converted.ErrNoRoom)
	}
}

func gunzip(data []byte, room int) []byte {
	need(len(data) > 4)
	open := func() (io.Reader, error) { return gzip.NewReader(bytes.NewReader(data)) }
	return inflate(open, int(binary.LittleEndian.Uint32(data[len(data)-4:])), len(data), room)
}

func openZip(data []byte) *zip.Reader {
	archive := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	return archive
}

func inflatePart(file *zip.File, room int) []byte {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		refuse(errPassword)
	}
	if file.Method != zip.Store && file.Method != zip.Deflate {
		refuse(errors.New("the zip archive is packed by a method other than Deflate: unpack it, and give the table's file"))
	}
	size := int(min(file.UncompressedSize64, table.MaxBytes+1))
	checkUnpacked(size, room)
	return inflate(func() (io.Reader, error) { return file.Open() }, size, int(min(file.CompressedSize64, table.MaxBytes)), room)
}

func findPart(archive *zip.Reader, names ...string) *zip.File {
	for _, file := range archive.File {
		if slices.Contains(names, strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))) {
			return file
		}
	}
	return nil
}

func isWorkbook(data []byte) bool {
	return findPart(openZip(data), "_rels/.rels", "xl/workbook.xml") != nil
}

func isODS(data []byte) bool {
	return findPart(openZip(data), odsManifest) != nil
}

var tableExtensions = strings.Fields(".csv .tsv .tab .json .jsonl .xlsx .xls .ods .sav .zsav .dta .sas7bdat .xpt .parquet .gz")

// unzip returns an archive's one table. It passes over a read-me, and what macOS adds.
func unzip(data []byte, room int) []byte {
	files := slices.DeleteFunc(openZip(data).File, func(f *zip.File) bool {
		return f.FileInfo().IsDir() || strings.HasPrefix(path.Base(f.Name), ".") || strings.HasPrefix(f.Name, "__MACOSX/")
	})
	isOther := func(f *zip.File) bool { return !slices.Contains(tableExtensions, strings.ToLower(path.Ext(f.Name))) }
	if tables := slices.DeleteFunc(slices.Clone(files), isOther); len(tables) > 0 {
		files = tables
	}
	if len(files) != 1 {
		refuse(fmt.Errorf("the zip archive holds %d files, not one table: unpack it, and give the table's file", len(files)))
	}
	return inflatePart(files[0], room)
}
