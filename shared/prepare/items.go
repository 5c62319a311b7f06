package prepare

import (
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/vocabulary"
	"lbc/shared/privacy"
)

// screenItems holds back the columns whose names were cells of a long table, as it would those cells: what
// few patients share, and what may name a person. A test's name is a catalogue's, and counts as a header.
func (s *screened) screenItems() {
	var listed []*choice
	var names []string
	rare := 0
	for _, c := range s.undecided() {
		switch {
		case c.Item == "" || c.keep:
		case s.isRare(c):
			s.log.assign(c, Unused, reasonRareItem)
			rare++
		case c.IsListed():
			// Capitals inside a drug's name, as in OxyCODONE, part no words.
			listed, names = append(listed, c), append(names, strings.ToLower(c.name))
		}
	}
	if rare > 0 {
		s.log.note(rareItems(rare))
	}
	for i, ordinary := range vocabulary.Ordinary("", names) {
		if !ordinary || privacy.HoldsContact(listed[i].name) {
			s.log.leaveOut(listed[i], unfamiliarItem(listed[i]))
		}
	}
}

func (s *screened) isRare(c *choice) bool {
	var patients []int
	for i, row := range s.rows {
		if s.patients != nil {
			i = s.patients[i]
		}
		if c.Concerns(row) && !slices.Contains(patients, i) {
			if patients = append(patients, i); len(patients) == binned.MinPatients {
				return false
			}
		}
	}
	return true
}
