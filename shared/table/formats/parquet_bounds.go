package formats

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The Parquet library allocates whatever a page says that it needs. So pages' claims are checked first,
// and codecs held to them.

func checkPages(data []byte, file *format.FileMetaData, out *output) {
	var protocol thrift.CompactProtocol
	unclaimed, unpacked, values := len(data), 0, 0
	for _, group := range file.RowGroups {
		for i := 0; group.NumRows > 0 && i < len(group.Columns); i++ {
			chunk := &group.Columns[i].MetaData
			start := chunk.DataPageOffset
			if chunk.DictionaryPageOffset != 0 {
				start = chunk.DictionaryPageOffset
			}
			pages := (&cursor{rest: data}).at(int(start)).part(int(chunk.TotalCompressedSize))
			for unclaimed -= len(pages.rest); len(pages.rest) > 0; {
				var page format.PageHeader
				reader := protocol.NewReaderFromBytes(pages.rest)
				need(unclaimed >= 0 && thrift.NewDecoder(reader).Decode(&page) == nil)
				pages.take(reader.BytesRead())
				pages.take(int(page.CompressedPageSize))
				count := int(max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues))
				unpacked, values = unpacked+max(0, int(page.UncompressedPageSize)), values+count
				out.expect(max(unpacked/2, values, 8*count))
			}
		}
	}
}

// boundedCodec fails on a page that does not fit the room that its header asked for.
type boundedCodec struct {
	compress.Codec
	decode func(room, packed []byte) ([]byte, error)
}

func (c boundedCodec) Decode(room, packed []byte) ([]byte, error) {
	return c.decode(room[:len(room):len(room)], packed)
}

var boundedCodecs = sync.OnceValue(func() parquet.FileOption {
	zstandard := must(zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)))
	return parquet.FileCompressionCodecs(
		boundedCodec{&parquet.Snappy, func(room, packed []byte) ([]byte, error) {
			need(must(snappy.DecodedLen(packed)) <= len(room))
			return snappy.Decode(room, packed)
		}},
		boundedCodec{&parquet.Zstd, func(room, packed []byte) ([]byte, error) { return zstandard.DecodeAll(packed, room[:0]) }},
		boundedCodec{&parquet.Gzip, func(room, packed []byte) ([]byte, error) {
			return readWithin(room, must(gzip.NewReader(bytes.NewReader(packed))))
		}},
		boundedCodec{&parquet.Brotli, func(room, packed []byte) ([]byte, error) {
			return readWithin(room, brotli.NewReader(bytes.NewReader(packed)))
		}},
	)
})

// readWithin fills the room itself, which is where the library looks for the page.
func readWithin(room []byte, stream io.Reader) ([]byte, error) {
	size, err := io.ReadFull(stream, room)
	if err == nil {
		need(must(io.Copy(io.Discard, io.LimitReader(stream, 1))) == 0)
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // The size of a page of version 2 includes levels, which are not packed.
	}
	return room[:size], err
}
