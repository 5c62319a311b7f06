package prepare

import (
	"regexp"
	"slices"
	"strings"

	"lbc/shared/binned"
)

// What is said of several files or centres beside each other.

const (
	reasonCentre           = "it says which centre a row comes from"
	reasonDescribesCentres = "it is the same for all of a centre's patients, so the centre's baseline covers it"
	reasonEmptyHere        = "it is empty in this file"
)

// ownFlags are those that must apply to one file only.
var ownFlags = regexp.MustCompile(`--(convert|recode|rename|missing|dictionary|sheet|join) `)

// inFile says which of several files the notices are about, in their text and in their flags.
func inFile(name string, notices []Notice) (placed []Notice) {
	prefix := way("", "", name+":", nil).Flag
	for _, n := range notices {
		n.Text, n.File, n.Ways = name+": "+n.Text, name, append([]Way(nil), n.Ways...)
		for i := range n.Ways {
			n.Ways[i].Flag = ownFlags.ReplaceAllStringFunc(n.Ways[i].Flag, func(flag string) string { return flag + prefix })
		}
		placed = append(placed, n)
	}
	return placed
}

// against rewords what is said of a column beside a model, for one beside another file or a study.
func against(file string, n Notice) Notice {
	n.Text = strings.ReplaceAll(n.Text, " "+owner(&binned.Column{}), " "+file)
	return n
}

// inLearning rewords what is said of rows to predict, for rows that a model or a study learns from.
func inLearning(n Notice, study bool) Notice {
	n.Ways = slices.DeleteFunc(slices.Clone(n.Ways), func(w Way) bool { return w.Text == withoutOutcomes.Text })
	if n.Text = strings.ReplaceAll(n.Text, ", marked by a warning", ""); study {
		return against("the study", n)
	}
	return n
}

func centreWay(text, argument string) Way {
	return way(text, "--centre", argument, nil)
}

func noSuchCentre(name string, known *binned.Column) Notice {
	if known == nil {
		return notice(AboutSettings, "", "the table has no column %q, and the model has no centres", name)
	}
	return notice(AboutSettings, "", "%q is no column of the table, and none of the model's centres (%s)", name, quoted(namedValues(known))).
		offer(Way{Text: "name none, for the average baseline"})
}

func averageBaseline(known *binned.Column, rows int) Notice {
	return notice(AboutCentres, "", "the average baseline of the model's centres (%s) is used for %s", quoted(namedValues(known)), counted(rows, "row")).
		offer(centreWay("name the centre, if it is one of those", "NAME"))
}

func looksLikeCentre(c *choice) Notice {
	return notice(AboutCentres, c.Name, "column %q is used as a predictor", c.Name).
		offer(way("if it says which hospital a row comes from, give each its own baseline and validate across them", "--centre", c.Name, &Settings{Centre: c.Name}))
}

func centresFound(names []string, without int) Notice {
	found := notice(AboutCentres, "", "each centre gets its own baseline, and its name goes into the model: %s", quoted(names))
	if without > 0 {
		found.Text += notice(AboutCentres, "", ". The average is used for %s with no centre, or one of fewer than %d patients",
			counted(without, "row"), binned.MinPatients).Text
	}
	return found
}

func unfitCentres(count int) Notice {
	return notice(AboutCentres, "", "%d centres have %d patients or more, and there must be 1 to %d", count, binned.MinPatients, binned.MaxLevels).
		offer(centreWay("name the column that says which hospital a row comes from", "COLUMN"))
}

func centresDifferInUnit(c *choice, centre, usual string) Notice {
	return notice(AboutUnit, c.Name, "column %q seems to be in another unit at centre %q than at %q", c.Name, centre, usual).
		offer(Way{Text: "give that centre as a file of its own, and convert it there"})
}

func withoutEvents(target *choice, goal binned.Target, label int) string {
	if goal.Event() >= 0 && label != goal.Event() {
		return notice(AboutTarget, "", "has no events: no patient has the outcome %q in %q", goal.Positive, target.Name).Text
	}
	return notice(AboutTarget, "", "has only one outcome: every patient has %q in %q", goal.Classes[label], target.Name).Text
}

func oneOutcome(target *choice, c centre, goal binned.Target, label int) Notice {
	return notice(AboutTarget, target.Name, "centre %q, with %s, %s", c.name, counted(c.patients, "patient"), withoutEvents(target, goal, label))
}

func oneOutcomeDoubted(found Notice, target *choice) Notice {
	found.Text += ", which is hard to believe beside the other centres"
	return found.offer(Way{Text: "check how it records the outcome, or leave the centre out"}, acceptWay("go on if that is right", target.Name))
}

func oneOutcomeKept(found Notice) Notice {
	found.Text += ". Its rows are used, but it can have no AUC of its own"
	return found
}

func noEventsToLearnFrom(target *choice, goal binned.Target, label int) Notice {
	return notice(AboutTarget, target.Name, "this centre %s", withoutEvents(target, goal, label)).
		offer(Way{Text: "check how it records the outcome, or add more patients"})
}

func outcomeNotHere(name string) Notice {
	return notice(AboutTarget, "", "the table has no outcome %q", name).offer(way("say which column it is", "--rename", "HEADER="+name, nil))
}

// codedDifferently quotes values only where they are few, as classes are.
func codedDifferently(target *choice, strange, classes []string, other string) Notice {
	const most = 5
	values := counted(len(strange), "other value")
	if len(strange) <= most {
		values = quoted(strange)
	}
	return notice(AboutTarget, target.Name, "the outcome %q is coded differently: it has %s here, and the classes in %s are %s",
		target.Name, values, other, quoted(classes)).offer(recodeWay("say which class each value is, with nothing after = for unknown", target.Name))
}

func ownValues(c *choice, rows int, other string) Notice {
	return notice(AboutValues, c.Name, "in %s column %q has values that %s lacks, which get levels of their own", counted(rows, "row"), c.Name, other).
		offer(recodeWay("match any that are only spelt differently", c.Name))
}

func nothingShared(others []string, renames []Way) Notice {
	return notice(AboutAbsent, "", "the table has no column in common with the others, whose columns are %s", quoted(others)).
		offer(Way{Text: "check that this is the right file"}).offer(orRename(renames)...)
}

func learntFromOthers(names []string) Notice {
	return notice(AboutAbsent, "", "columns that it lacks are learnt from the others (%s)", quoted(names))
}

func samePatients(other string) Notice {
	return notice(AboutIdentity, "", "it seems to have the same patients as %s: far more of their rows are alike than chance explains. "+
		"They would count twice, and flatter the validation", other).offer(Way{Text: "keep each patient in one file only"})
}
