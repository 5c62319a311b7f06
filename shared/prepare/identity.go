package prepare

import (
	"slices"

	"lbc/shared/binned"
	"lbc/shared/privacy"
	"lbc/shared/table"
)

// identity is the one decision on who is one patient, which folds, levels, k-anonymity and reports all follow.
type identity struct {
	// patients has, for each row of the file, the first row of its patient. It is nil if everybody has one row.
	patients []int
	// keys, namesakes, unclear and rival are headers, as in privacy.Identity.
	keys, namesakes, unclear []string
	rival                    string
}

func (s *screened) identify() {
	indexOf := func(c *choice) int {
		return slices.IndexFunc(s.inputs, func(in *input) bool { return c != nil && in == c.input })
	}
	declared, centre := indexOf(s.id), indexOf(s.centre)
	var outcomes []int
	verdicts, headers := make([]privacy.Verdict, len(s.inputs)), make([]string, len(s.inputs))
	for i, in := range s.inputs {
		if verdicts[i], headers[i] = in.verdict, in.Name; s.target != nil && in == s.target.input || in.Role == table.RoleOutcome {
			outcomes = append(outcomes, i)
		}
	}
	s.identity = s.Source.identity.get(func() identity {
		found := privacy.Identify(s.table, verdicts, declared, centre, outcomes)
		decided := identity{
			patients: found.Patients, keys: binned.Pick(headers, found.Keys), namesakes: binned.Pick(headers, found.Namesakes),
		}
		if found.Unclear != nil {
			decided.unclear, decided.rival = binned.Pick(headers, found.Unclear), headers[found.Rival]
		}
		return decided
	}, declared, centre, outcomes)
}

// noteIdentity is silent where there was nothing to decide.
func (s *screened) noteIdentity() {
	if s.patients != nil || len(s.identity.namesakes) > 0 {
		s.log.note(identityNotice(s.identity, s.cohort))
	}
}
