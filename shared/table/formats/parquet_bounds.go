package formats

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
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

type pageClaims struct {
	out  *output
	data []byte
	// unclaimed is how much of the file is in no chunk so far, so that none of it is read over and over.
	unclaimed, unpacked, values int
}

func (p *pageClaims) checkChunk(chunk format.ColumnMetaData, leaf parquet.LeafColumn) {
	pages := (&cursor{rest: p.data}).at(int(cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset))).part(int(chunk.TotalCompressedSize))
	valueBytes := 8
	if kind := leaf.Node.Type(); kind.Kind() == parquet.FixedLenByteArray {
		valueBytes = max(valueBytes, kind.Length())
	}
	for p.unclaimed -= len(pages.rest); len(pages.rest) > 0; {
		var page format.PageHeader
		reader := (&thrift.CompactProtocol{}).NewReaderFromBytes(pages.rest)
		need(p.unclaimed >= 0 && thrift.NewDecoder(reader).Decode(&page) == nil && page.UncompressedPageSize >= 0)
		pages.take(reader.BytesRead())
		first, second := page.DataPageHeader.V, page.DataPageHeaderV2.V
		content := pages.part(int(page.CompressedPageSize))
		count := int(max(first.NumValues, second.NumValues, page.DictionaryPageHeader.V.NumValues))
		p.unpacked, p.values = p.unpacked+int(page.UncompressedPageSize), p.values+count
		p.out.expect(max(p.unpacked/2, p.values, valueBytes*count))
		encoding, packed := first.Encoding, true
		if page.Type == format.DataPageV2 {
			need(len(content.take(int(second.RepetitionLevelsByteLength))) > 0 || leaf.MaxRepetitionLevel == 0)
			need(len(content.take(int(second.DefinitionLevelsByteLength))) > 0 || leaf.MaxDefinitionLevel == 0)
			encoding, packed = second.Encoding, !second.IsCompressed.Valid || second.IsCompressed.V
		}
		if encoding != format.DeltaBinaryPacked && encoding != format.DeltaLengthByteArray && encoding != format.DeltaByteArray {
			continue
		}
		if packed {
			content.rest = must(codecFor(chunk.Codec).Decode(make([]byte, page.UncompressedPageSize), content.rest))
		}
		for _, deepest := range []int{leaf.MaxRepetitionLevel, leaf.MaxDefinitionLevel} {
			if page.Type == format.DataPage && deepest > 0 {
				content.take(content.uint(4))
			}
		}
		// Text of the last kind is the lengths of shared prefixes, and then those of the rest.
		if prefixes := takeDeltas(content, count); encoding == format.DeltaByteArray && len(prefixes) > 0 {
			takeDeltas(content, count)
			shared := 0
			for _, size := range must(parquet.DeltaBinaryPacked.DecodeInt32(nil, prefixes)) {
				shared += max(0, int(size))
			}
			p.out.expect(shared)
		}
	}
}

// takeDeltas passes over a run of differences, of which two bytes can stand for 65,536.
func takeDeltas(c *cursor, most int) []byte {
	if len(c.rest) == 0 {
		return nil
	}
	number := func() int {
		value, size := binary.Uvarint(c.rest)
		need(size > 0)
		c.take(size)
		return int(min(value, math.MaxInt32))
	}
	start := c.rest
	perBlock, parts, count, _ := number(), number(), number(), number()
	need(parts > 0 && perBlock >= parts && count <= most)
	for left := count - 1; left > 0; {
		number()
		for _, bits := range c.take(parts) {
			if left > 0 {
				c.take(min(perBlock/parts*int(bits)/8, len(c.rest)))
			}
			left -= perBlock / parts
		}
	}
	return start[:len(start)-len(c.rest)]
}

func codecFor(code format.CompressionCodec) compress.Codec {
	for _, codec := range boundedCodecs() {
		if codec.CompressionCodec() == code {
			return codec
		}
	}
	return parquet.LookupCompressionCodec(code)
}

// boundedCodec fails on a page that does not fit the room that its header asked for.
type boundedCodec struct {
	compress.Codec
	decode func(room, packed []byte) ([]byte, error)
}

func (c boundedCodec) Decode(room, packed []byte) ([]byte, error) {
	return c.decode(room[:len(room):len(room)], packed)
}

var boundedCodecs = sync.OnceValue(func() []compress.Codec {
	zstandard := must(zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)))
	return []compress.Codec{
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
	}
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
