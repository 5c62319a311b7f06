package converted

import "errors"

// Room is the most bytes that a file of this size may unpack to. That is a little more than zip can
// achieve, and far more than any real table needs, so a small file costs little whatever it claims.
func Room(fileBytes int) int {
	const anyFile, perByte = 4 << 20, 1100
	return anyFile + perByte*fileBytes
}

// ErrNoRoom refuses a file past its Room.
var ErrNoRoom = errors.New("the file unpacks to over a thousand times its size, so it may be damaged: if it is sound, save the table as CSV")
