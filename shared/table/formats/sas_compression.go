package formats

import "slices"

func appendRun(row []byte, b byte, count int) []byte {
	row = slices.Grow(row, count)[:len(row)+count]
	run := row[len(row)-count:]
	run[0] = b
	for filled := 1; filled < count; filled *= 2 {
		copy(run[filled:], run[:filled])
	}
	return row
}

// expandRuns undoes COMPRESS=CHAR. A command's upper half says what to do, and its lower half how often.
func expandRuns(row []byte, packed *cursor, size int) []byte {
	const fillers = "@ \x00"
	for len(packed.rest) > 0 && len(row) <= size {
		b := packed.uint(1)
		switch command, count := b>>4, b&15; command {
		case 0, 1:
			row = append(row, packed.take(64+4096*command+256*count+packed.uint(1))...)
		case 2:
			row = append(row, packed.take(96+count)...)
		case 4:
			count = 18 + 256*count + packed.uint(1)
			row = appendRun(row, packed.take(1)[0], count)
		case 5, 6, 7:
			row = appendRun(row, fillers[command-5], 17+256*count+packed.uint(1))
		case 8, 9, 10, 11:
			row = append(row, packed.take(1+16*(command-8)+count)...)
		case 12:
			row = appendRun(row, packed.take(1)[0], 3+count)
		case 13, 14, 15:
			row = appendRun(row, fillers[command-13], 2+count)
		default:
			need(false)
		}
	}
	return row
}

// expandPatterns undoes COMPRESS=BINARY, which is Ed Ross's scheme: 16 bits say which of the next 16
// items are commands, and which are plain bytes.
func expandPatterns(row []byte, packed *cursor, size int) []byte {
	for item, isCommand := 0, 0; len(packed.rest) > 0 && len(row) <= size; item++ {
		if item%16 == 0 {
			isCommand = packed.uint(1)<<8 | packed.uint(1)
		}
		b := packed.uint(1)
		switch command, count := b>>4, b&15; {
		case isCommand&(0x8000>>(item%16)) == 0:
			row = append(row, byte(b))
		case command == 0:
			row = appendRun(row, packed.take(1)[0], 3+count)
		case command == 1:
			count += 19 + 16*packed.uint(1)
			row = appendRun(row, packed.take(1)[0], count)
		default:
			back, length := 3+count+16*packed.uint(1), command
			if command == 2 {
				length = 16 + packed.uint(1)
			}
			need(back <= len(row))
			for range length {
				row = append(row, row[len(row)-back])
			}
		}
	}
	return row
}
