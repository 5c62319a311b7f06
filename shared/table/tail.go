package table

import (
	"slices"

	"lbc/shared/binned"
)

// A pharmacy has thousands of names, and most are too rare to be used. Past manyNames, those give no column.
const manyNames, mostNames = 200, 200_000

// tail holds the names that are rare in one table, until the other tables have been counted.
type tail struct {
	*join
	tests []*test
}

func (j *join) itemOf(t *test) [2]string {
	return [2]string{j.long.kind(), HeaderKey(j.header(t).Name)}
}

// setTailAside returns the tests that are common or wanted.
func (j *join) setTailAside(tests []*test) (head []*test) {
	s := j.main
	for _, t := range tests {
		s.itemRows[j.itemOf(t)] += len(t.rows)
	}
	if len(tests) <= manyNames {
		return tests
	}
	// A column's name may go on after its test's, as in "BP systolic" and "digoxin, drug".
	starts := map[string]bool{}
	for _, name := range s.plan.Wanted {
		for key := HeaderKey(name); key != ""; key = key[:len(key)-1] {
			starts[key] = true
		}
	}
	rest := tail{join: j}
	for _, t := range tests {
		c := j.header(t)
		j.lookUp(c)
		if len(t.rows) >= binned.MinPatients || c.Role == RolePredictor || starts[HeaderKey(c.Name)] || starts[HeaderKey(c.Description)] {
			head = append(head, t)
		} else {
			rest.tests = append(rest.tests, t)
		}
	}
	s.tails = append(s.tails, rest)
	return head
}

// addTails adds the names that are common in all tables together.
func (s *shaper) addTails() error {
	for _, rest := range s.tails {
		common := slices.DeleteFunc(rest.tests, func(t *test) bool { return s.itemRows[rest.itemOf(t)] < binned.MinPatients })
		if rare := len(rest.tests) - len(common); rare > 0 {
			s.notify("%s: left out %s in fewer than %d rows each.", rest.name, counted(rare, "name"), binned.MinPatients)
		}
		if err := rest.addColumns(common); err != nil {
			return err
		}
	}
	return nil
}
