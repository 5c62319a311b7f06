package formats

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"lbc/shared/table/internal/converted"
)

// listLevels are what writers put between a list's name and its items.
var listLevels = strings.NewReplacer(".list.element", "", ".list.item", "", ".bag.array_element", "", ".bag.array", "")

func readParquet(data []byte, out *output) {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs()...))
	if err != nil && strings.Contains(err.Error(), "no DecryptionConfig") {
		refuse(errPassword)
	}
	need(err == nil)
	paths := file.Schema().Columns()
	// Some writers leave the file's own count at 0.
	rows := 0
	for _, group := range file.RowGroups() {
		out.checkSize(len(paths), int(group.NumRows()))
		rows += int(group.NumRows())
	}
	need(file.NumRows() == 0 || int(file.NumRows()) == rows)
	out.checkSize(len(paths), rows)
	var (
		variables []converted.Variable
		shows     []parquetDisplay
		durations = pandasDurations(file)
	)
	claims := &pageClaims{out: out, data: data, unclaimed: len(data)}
	for _, path := range paths {
		leaf, found := file.Schema().Lookup(path...)
		need(found)
		for _, group := range file.Metadata().RowGroups {
			if group.NumRows > 0 {
				claims.checkChunk(item(group.Columns, len(variables)).MetaData, leaf)
			}
		}
		// A list is one cell, and a group's fields are named by their path, as in JSON.
		name := listLevels.Replace(strings.Join(path, "."))
		if out.spend(len(name)); strings.HasPrefix(name, "__index_level_") {
			name = ""
		}
		show := parquetFormat(leaf.Node.Type())
		if perSecond := durations[name]; perSecond > 0 {
			show = ticks(perSecond, clock)
		}
		variables, shows = append(variables, converted.Variable{Name: name}), append(shows, show)
	}
	out.encoding = unicodeName
	columns, batch := out.addDataSet("", variables, rows), make([]parquet.Value, 256)
	for i := range columns {
		for _, group := range file.RowGroups() {
			before := columns[i].rows
			if group.NumRows() > 0 {
				readChunk(item(group.ColumnChunks(), i), &columns[i], shows[i], batch)
			}
			need(int64(columns[i].rows-before) == group.NumRows())
		}
	}
}

func readChunk(chunk parquet.ColumnChunk, c *column, show parquetDisplay, batch []parquet.Value) {
	values := parquet.NewColumnChunkValueReader(chunk)
	defer func() { _ = values.Close() }() // It holds only memory.
	// text ends with the cell of a row, which more of a list's items may join.
	text, started := c.Text, false
	for ended := false; !ended; {
		count, err := values.ReadValues(batch)
		ended = errors.Is(err, io.EOF)
		need(ended || err == nil && count > 0)
		for _, value := range batch[:count] {
			if started && value.RepetitionLevel() == 0 {
				c.extend(text)
				text = c.Text
			}
			if started = true; value.IsNull() {
				continue
			}
			if len(text) > len(c.Text) {
				c.out.expect(len(text) - len(c.Text))
				text = append(text, "; "...)
			}
			text = show(text, value)
		}
	}
	if started {
		c.extend(text)
	}
}

// pandasDurations returns the ticks per second of each column of durations, for which Parquet has no type.
func pandasDurations(file *parquet.File) map[string]int64 {
	var described struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		}
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &described) // Other writers leave none.
	perSecond := map[string]int64{"timedelta64[s]": 1, "timedelta64[ms]": 1e3, "timedelta64[us]": 1e6, "timedelta64[ns]": 1e9}
	durations := map[string]int64{}
	for _, column := range described.Columns {
		durations[column.Name] = perSecond[column.Type]
	}
	return durations
}

type parquetDisplay func(text []byte, value parquet.Value) []byte

// ticks shows a count of fractions of a second as the second that it falls in.
func ticks(perSecond int64, show display) parquetDisplay {
	return func(text []byte, v parquet.Value) []byte {
		need(v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64)
		seconds := v.Int64() / perSecond
		if v.Int64()%perSecond < 0 {
			seconds--
		}
		return show(text, float64(seconds))
	}
}

func parquetFormat(kind parquet.Type) parquetDisplay {
	const unix epoch = 0
	var logical format.LogicalTypeValue
	if kind.LogicalType() != nil {
		logical = kind.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(text []byte, v parquet.Value) []byte { return unix.day(text, float64(v.Int32())) }
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return ticks(ticksPerSecond(logical.Unit), func(text []byte, seconds float64) []byte { return append(unix.moment(text, seconds), 'Z') })
		}
		return ticks(ticksPerSecond(logical.Unit), unix.moment)
	case *format.TimeType:
		return ticks(ticksPerSecond(logical.Unit), clock)
	case *format.DecimalType:
		return func(text []byte, v parquet.Value) []byte { return decimal(text, v, int(logical.Scale)) }
	case *format.UUIDType:
		return func(text []byte, v parquet.Value) []byte { return hex.AppendEncode(text, v.ByteArray()) }
	case *format.Float16Type:
		return func(text []byte, v parquet.Value) []byte {
			return singleNumber(text, float64(float16.Frombits(uint16((&cursor{rest: v.ByteArray()}).uint(2))).Float32()))
		}
	case *format.IntType:
		if !logical.IsSigned {
			need(logical.BitWidth > 0 && logical.BitWidth <= 64)
			return func(text []byte, v parquet.Value) []byte {
				return strconv.AppendUint(text, v.Uint64()&(math.MaxUint64>>(64-logical.BitWidth)), 10)
			}
		}
	}
	switch kind.Kind() {
	case parquet.Boolean:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendBool(text, v.Boolean()) }
	case parquet.Int32:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendInt(text, int64(v.Int32()), 10) }
	case parquet.Int64:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendInt(text, v.Int64(), 10) }
	case parquet.Float:
		return func(text []byte, v parquet.Value) []byte { return singleNumber(text, float64(v.Float())) }
	case parquet.Double:
		return func(text []byte, v parquet.Value) []byte { return plainNumber(text, v.Double()) }
	case parquet.Int96: // Spark's timestamps: nanoseconds of the day, and a Julian day.
		return func(text []byte, v parquet.Value) []byte {
			const julian1970 = 2440588
			parts := v.Int96()
			return unix.moment(text, (float64(parts[2])-julian1970)*secondsPerDay+float64((uint64(parts[1])<<32|uint64(parts[0]))/1e9))
		}
	default:
		return func(text []byte, v parquet.Value) []byte {
			if logical == nil && !utf8.Valid(v.ByteArray()) { // Such as a hashed ID.
				return hex.AppendEncode(text, v.ByteArray())
			}
			return append(text, v.ByteArray()...)
		}
	}
}

func ticksPerSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3
	case *format.MicroSeconds:
		return 1e6
	default:
		return 1e9
	}
}

func decimal(text []byte, v parquet.Value, scale int) []byte {
	const mostDigits = 80
	whole := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		whole.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		whole.SetInt64(v.Int64())
	default:
		stored := v.ByteArray()
		need(len(stored) <= mostDigits)
		if whole.SetBytes(stored); len(stored) > 0 && stored[0] >= 0x80 {
			whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
		}
	}
	need(scale >= 0 && scale <= mostDigits)
	if scale == 0 {
		return whole.Append(text, 10)
	}
	return plainNumber(text, must(strconv.ParseFloat(whole.String()+"e-"+strconv.Itoa(scale), 64)))
}
