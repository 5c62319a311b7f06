package prepare

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"lbc/shared/table"
)

// heldBack lists the columns that must not come back as new. One that was only empty here may, and codes
// that became conditions must do so again.
func (s *screened) heldBack() []string {
	return headersOf(slices.DeleteFunc(slices.Clone(s.columns), func(c *choice) bool {
		role := s.log.fate(c).role
		return role.leaves() || role == Outcome || role == Unused || c.Grouped
	}))
}

// wasHeldBack reports a header that the model's training left out. Only the device that prepared the
// training table knows that: whatever a model could recognise, anybody who has it could guess.
func (f *chosen) wasHeldBack(header string) bool {
	return hasName(f.settings.HeldBack, header) || slices.Contains(f.model.Schema.LeftOut, format1Digest(header))
}

func format1Digest(header string) string {
	sum := sha256.Sum256([]byte(table.HeaderKey(header)))
	return strings.Map(func(r rune) rune {
		if r <= '9' {
			return r - '0' + 'g'
		}
		return r
	}, hex.EncodeToString(sum[:8]))
}
