package formats

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"lbc/shared/table/internal/converted"
)

// The layout of .dta files is that of Stata's `help dta`, for releases 103 to 119.

// Stata's types, as releases from 117 number them. A lower number is the width of a string.
const (
	stataLongString = 32768
	stataDouble     = 65526
	stataFloat      = 65527
	stataLong       = 65528
	stataInt        = 65529
	stataByte       = 65530
)

var (
	stataWidths = map[int]int{stataLongString: 8, stataDouble: 8, stataFloat: 4, stataLong: 4, stataInt: 2, stataByte: 1}
	// earlyStataTypes are those of releases from 111 to 115, and earliestStataTypes those before.
	earlyStataTypes    = map[int]int{251: stataByte, 252: stataInt, 253: stataLong, 254: stataFloat, 255: stataDouble}
	earliestStataTypes = map[int]int{'b': stataByte, 'i': stataInt, 'l': stataLong, 'f': stataFloat, 'd': stataDouble}
)

type stataFile struct {
	*cursor
	out           *output
	release, rows int
	// nameBytes is the width of a variable's or a label list's name.
	nameBytes          int
	types              []int
	variables          []converted.Variable
	formats, listNames []string
	longStrings        map[[2]int][]byte
}

func readStata(data []byte, out *output) {
	f := &stataFile{cursor: &cursor{rest: data}, out: out, longStrings: map[[2]int][]byte{}}
	f.readVariables(f.readHeader())
	f.skipCharacteristics()
	rowBytes := 0
	for _, kind := range f.types {
		rowBytes += cmp.Or(stataWidths[kind], kind)
	}
	f.tag("<data>")
	stored := f.part(rowBytes * f.rows)
	f.tag("</data><strls>")
	f.readLongStrings()
	f.tag("</strls><value_labels>")
	f.readValueLabels()
	f.tag("</value_labels></stata_dta>")
	columns, shows := out.addDataSet("", f.variables, f.rows), make([]display, len(f.types))
	for i, format := range f.formats {
		shows[i] = stataFormat(format, f.types[i])
	}
	for range f.rows {
		for i, kind := range f.types {
			f.addCell(&columns[i], stored, kind, shows[i])
		}
	}
}

func (f *stataFile) tagged() bool { return f.release >= 117 }

// tag passes over tags, which early releases do not have.
func (f *stataFile) tag(tags string) {
	need(!f.tagged() || f.skip(tags))
}

// since chooses a size by whether the file is of this release or a later one.
func (f *stataFile) since(release, size, before int) int {
	if f.release >= release {
		return size
	}
	return before
}

func (f *stataFile) readHeader() (columns int) {
	if f.skip("<stata_dta>") {
		need(f.skip("<header><release>"))
		f.release = must(strconv.Atoi(f.text(3)))
		f.tag("</release><byteorder>")
		f.bigEndian = f.text(3) != "LSF"
		need(f.tagged())
	} else {
		start := f.take(4)
		f.release, f.bigEndian = int(start[0]), start[1] != 2
	}
	if f.release > 119 {
		refuse(errors.New("the Stata file has alias variables, or is of a newer format: save it with `saveold`, or as CSV"))
	}
	f.tag("</byteorder><K>")
	columns = f.uint(f.since(119, 4, 2))
	f.tag("</K><N>")
	f.rows, f.nameBytes = f.uint(f.since(118, 8, 4)), f.since(118, 129, f.since(110, 33, 9))
	f.out.checkSize(columns, 0)
	need(f.rows >= 0 && f.rows <= len(f.rest))
	if f.release >= 118 {
		f.out.encoding = unicodeName
	}
	if !f.tagged() {
		f.take(f.since(108, 81, 32) + f.since(105, 18, 0))
		return columns
	}
	f.tag("</N><label>")
	f.take(f.uint(f.since(118, 2, 1)))
	f.tag("</label><timestamp>")
	f.take(f.uint(1))
	f.tag("</timestamp></header><map>")
	f.take(14 * 8)
	return columns
}

func (f *stataFile) readVariables(columns int) {
	texts := func(tags string, size int) (all []string) {
		f.tag(tags)
		for range columns {
			all = append(all, f.text(size))
		}
		return all
	}
	f.tag("</map><variable_types>")
	for range columns {
		switch kind := f.uint(f.since(117, 2, 1)); {
		case f.tagged():
			f.types = append(f.types, kind)
		case f.release >= 111:
			f.types = append(f.types, cmp.Or(earlyStataTypes[kind], kind))
		default:
			f.types = append(f.types, cmp.Or(earliestStataTypes[kind], kind-127))
		}
	}
	need(slices.Min(f.types) > 0)
	names := texts("</variable_types><varnames>", f.nameBytes)
	f.tag("</varnames><sortlist>")
	f.take((columns + 1) * f.since(119, 4, 2))
	f.formats = texts("</sortlist><formats>", f.since(118, 57, f.since(114, 49, f.since(105, 12, 7))))
	f.listNames = texts("</formats><value_label_names>", f.nameBytes)
	for i, label := range texts("</value_label_names><variable_labels>", f.since(118, 321, f.since(108, 81, 32))) {
		f.variables = append(f.variables, converted.Variable{Name: names[i], Label: label})
	}
}

func (f *stataFile) skipCharacteristics() {
	f.tag("</variable_labels><characteristics>")
	for f.tagged() && f.skip("<ch>") {
		f.take(f.uint(4))
		f.tag("</ch>")
	}
	f.tag("</characteristics>")
	for more := f.release >= 105 && !f.tagged(); more; {
		more = f.uint(1) != 0
		f.take(f.uint(f.since(110, 4, 2)))
	}
}

func (f *stataFile) readLongStrings() {
	for f.tagged() && f.skip("GSO") {
		place := [2]int{f.uint(4), f.uint(f.since(118, 8, 4))}
		f.take(1)
		f.longStrings[place] = unpadded(f.take(f.uint(4)))
	}
}

func (f *stataFile) readValueLabels() {
	lists := map[string][]converted.Code{}
	for !f.tagged() && len(f.rest) > 0 || f.skip("<lbl>") {
		size, name := f.uint(f.since(108, 4, 2)), f.text(f.nameBytes)
		f.take(f.since(108, 3, 1))
		var list converted.Variable
		if f.release < 108 { // The size counts codes, whose labels have 8 bytes each.
			for values := f.part(2 * size); len(values.rest) > 0; {
				f.out.addCodes(&list, converted.Code{Value: strconv.Itoa(int(int16(values.uint(2)))), Label: f.text(8)})
			}
		} else if stored := f.part(size); size > 0 {
			count, textBytes := stored.uint(4), stored.uint(4)
			offsets, values, text := stored.part(4*count), stored.part(4*count), stored.part(textBytes)
			for range count {
				label, _, _ := bytes.Cut(text.at(offsets.uint(4)).rest, []byte{0})
				f.out.addCodes(&list, converted.Code{Value: strconv.Itoa(values.int32()), Label: string(label)})
			}
		}
		f.tag("</lbl>")
		lists[name] = list.Codes
	}
	delete(lists, "")
	for i, name := range f.listNames {
		f.out.addCodes(&f.variables[i], lists[name]...)
	}
}

var (
	stataDisplay = regexp.MustCompile(`^%-?(?:(d)|t([a-zC])|0(\d\d?)\.0f)`)
	// stataClock is a format of moments that shows only the time of day.
	stataClock = regexp.MustCompile(`^%-?t[cC](?i:hh|mm|ss?|[ap]\.?m|[:._+])+$`)
)

// stataPeriods shows a count of periods since 1960, each of so many months or days, as its first day.
func stataPeriods(perYear, months, days float64) display {
	return func(text []byte, periods float64) []byte {
		years := math.Floor(periods / perYear)
		if !(years >= -1960 && years < 8040) {
			return plainNumber(text, periods)
		}
		within := math.Floor(periods - perYear*years)
		return time.Date(1960+int(years), time.Month(1+months*within), 1+int(days*within), 0, 0, 0, 0, time.UTC).AppendFormat(text, time.DateOnly)
	}
}

func stataFormat(format string, kind int) display {
	if stataClock.MatchString(format) {
		return func(text []byte, milliseconds float64) []byte {
			seconds := math.Floor(milliseconds / 1000)
			return clock(text, seconds-secondsPerDay*math.Floor(seconds/secondsPerDay))
		}
	}
	if match := stataDisplay.FindStringSubmatch(format); match != nil {
		switch match[1] + match[2] {
		case "d":
			return epoch1960.day
		case "c", "C":
			return func(text []byte, milliseconds float64) []byte { return epoch1960.moment(text, milliseconds/1000) }
		case "w":
			return stataPeriods(52, 0, 7)
		case "m":
			return stataPeriods(12, 1, 0)
		case "q":
			return stataPeriods(4, 3, 0)
		case "h":
			return stataPeriods(2, 6, 0)
		case "":
			return zeroPadded(must(strconv.Atoi(match[3])))
		}
	}
	if kind == stataFloat {
		return singleNumber
	}
	return plainNumber
}

// addCell reads the next value. The highest numbers of each type are Stata's kinds of missing.
func (f *stataFile) addCell(c *column, stored *cursor, kind int, show display) {
	var value, highest float64
	kindsOfMissing := float64(f.since(113, 27, 1))
	switch kind {
	case stataByte:
		value, highest = float64(int8(stored.uint(1))), math.MaxInt8-kindsOfMissing
	case stataInt:
		value, highest = float64(int16(stored.uint(2))), math.MaxInt16-kindsOfMissing
	case stataLong:
		value, highest = float64(stored.int32()), math.MaxInt32-kindsOfMissing
	case stataFloat:
		value, highest = float64(math.Float32frombits(uint32(stored.uint(4)))), 0x1.fffffep126
	case stataDouble:
		if value, highest = stored.float(), 0x1.fffffffffffffp1022; f.release < 108 && value == 0x1p333 {
			highest = 0
		}
	case stataLongString:
		variableBytes := f.since(119, 3, f.since(118, 2, 4))
		c.addText(f.longStrings[[2]int{stored.uint(variableBytes), stored.uint(8 - variableBytes)}])
		return
	default:
		c.addText(unpadded(stored.take(kind)))
		return
	}
	if value > highest {
		value = math.NaN()
	}
	c.addNumber(value, show)
}
