package formats

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"lbc/shared/table/internal/converted"
)

// The layout of .xpt files is that of SAS's technical paper TS-140, and its sequel for version 8.

const (
	cardBytes = 80
	// cardMark starts each card that opens a part of the file.
	cardMark = "HEADER RECORD*******"
)

// readSASTransport makes a sheet of each data set.
func readSASTransport(data []byte, out *output) {
	need(len(data)%cardBytes == 0)
	members := bytes.Split(data, []byte(cardMark+"MEMB"))[1:]
	for _, member := range members {
		readMember(&cursor{member, true}, out)
	}
	if need(out.sheet != nil); len(members) == 1 {
		out.sheet.Name = ""
	}
}

func readMember(c *cursor, out *output) {
	opening := c.part(cardBytes - len(cardMark+"MEMB"))
	long, entryBytes := opening.skip("V8"), must(strconv.Atoi(opening.at(len(opening.rest)-6).text(4)))
	name := c.part(3 * cardBytes).at(cardBytes + 8).text(8)
	count := must(strconv.Atoi(strings.TrimSpace(c.part(cardBytes).at(48).text(10))))
	if count == 0 {
		return
	}
	out.checkSize(count, 0)
	entries := c.part(roundUp(count*entryBytes, cardBytes))
	variables, columns, rowBytes := make([]converted.Variable, count), make([]sasColumn, count), 0
	for i := range count {
		entry := entries.part(entryBytes)
		variables[i] = converted.Variable{Name: entry.at(8).text(8), Label: entry.at(16).text(40), Format: sasFormatName(entry.at(56).text(8))}
		if long {
			variables[i].Name = cmp.Or(entry.at(88).text(32), variables[i].Name)
		}
		columns[i] = sasColumn{
			size: entry.at(4).uint(2), isText: entry.at(0).uint(2) != 1, show: sasFormat(variables[i].Format, entry.at(64).uint(2)),
		}
		need(columns[i].size > 0)
		rowBytes += columns[i].size
	}
	readLongLabels(c, variables)
	card := c.part(cardBytes)
	need(card.skip(cardMark + "OBS"))
	// Version 8 may count the rows. Otherwise they end where spaces fill the last card.
	rows, _ := strconv.Atoi(strings.TrimSpace(card.at(25).text(15)))
	if rows <= 0 || !long {
		rows = (max(len(bytes.TrimRight(c.rest, " ")), len(c.rest)-cardBytes+1) + rowBytes - 1) / rowBytes
	}
	need(rows <= len(c.rest)/rowBytes)
	written := out.addDataSet(name, variables, rows)
	for range rows {
		for i, column := range columns {
			if stored := c.take(column.size); column.isText {
				written[i].addText(unpadded(stored))
			} else {
				written[i].addNumber(ibmNumber(stored), column.show)
			}
		}
	}
}

func readLongLabels(c *cursor, variables []converted.Variable) {
	card := c.at(0).part(cardBytes)
	if !card.skip(cardMark + "LABELV") {
		return
	}
	hasFormats := card.skip("9")
	for c.take(cardBytes); len(c.rest)%cardBytes != 0 || !c.at(0).skip(cardMark); {
		if c.skip(" ") {
			continue
		}
		number, nameBytes, labelBytes, formatBytes := c.uint(2), c.uint(2), c.uint(2), 0
		need(number >= 1 && number <= len(variables))
		if hasFormats {
			formatBytes = c.uint(2) + c.uint(2)
		}
		variables[number-1].Name, variables[number-1].Label = c.text(nameBytes), c.text(labelBytes)
		c.take(formatBytes)
	}
}

// ibmNumber reads a mainframe's number: a sign, a power of 16 and a fraction. With no fraction, any
// first byte but 0 is a kind of missing.
func ibmNumber(stored []byte) float64 {
	var whole [8]byte
	copy(whole[:], stored)
	fraction := binary.BigEndian.Uint64(whole[:]) << 8 >> 8
	if fraction == 0 && whole[0]&0x7f != 0 {
		return math.NaN()
	}
	value := math.Ldexp(float64(fraction), 4*(int(whole[0]&0x7f)-64)-56)
	if whole[0]&0x80 != 0 {
		return -value
	}
	return value
}
