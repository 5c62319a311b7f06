package prepare

import (
	"cmp"
	"fmt"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/privacy"
	"lbc/shared/table"
)

// The wording files hold every sentence that preparation says, and decide nothing. This one has the
// screen's: settings, the outcome, patients, and columns that are left out.

const (
	reasonExcluded          = "you left it out"
	reasonID                = "it is the ID, which stays on this device"
	reasonUnreadable        = "it cannot be read"
	reasonRareItem          = "too few patients have it"
	reasonLeak              = "it gives the outcome away"
	reasonJointLeak         = "together with other columns it gives the outcome away"
	reasonNamedAsFollowUp   = "it looks like a follow-up time, which is unknown when predicting"
	reasonBehavesAsFollowUp = "it behaves like a follow-up time, which the outcome cuts short and which is unknown when predicting"
	reasonAnonymity         = "k-anonymity cannot be reached with it"
)

func fromReader(text string) Notice {
	return notice(AboutFile, "", "%s", strings.TrimSuffix(text, "."))
}

func hiddenRows(hidden *table.HiddenRowsError) Notice {
	choose := func(text string, choice table.HiddenRows) Way {
		return way(text, "--hidden-rows", string(choice), &Settings{HiddenRows: string(choice)})
	}
	return notice(AboutHiddenRows, "", "the sheet hides or filters out %s, the first on line %d", counted(hidden.Rows, "row"), hidden.Line).
		offer(choose("leave them out", table.SkipHidden), choose("use them too", table.KeepHidden))
}

func hiddenColumn(c *choice) omission {
	return omission{Excluded, "the sheet hides it", []Way{keepWay("keep it if it is a predictor", c.Name)}}
}

func noSuchColumn(name, purpose, nearest string) Notice {
	return notice(AboutSettings, "", "there is no column %q to %s, and the nearest name is %q", name, purpose, nearest)
}

func misspelt(missing Notice, name string) Notice {
	missing.Column = name
	return missing.offer(Way{Text: "correct the name"}, Way{Text: "remove it from the settings", Apply: &Settings{Forget: []string{name}}})
}

func leftOut(c *choice, why omission) Notice {
	return notice(AboutLeftOut, c.Name, "column %q is left out because %s", c.Name, why.reason).offer(why.ways...)
}

func replacedBy(owner *choice) omission {
	return omission{role: Excluded, reason: fmt.Sprintf("column %q was given its name", owner.Name)}
}

func screenedOut(c *choice) omission {
	if c.verdict.Finding == privacy.Ignored {
		return omission{Excluded, c.verdict.Reason, []Way{keepWay("keep it if it is a predictor", c.Name)}}
	}
	return omission{Identifier, c.verdict.Reason, []Way{keepWay("keep it only if it identifies nobody", c.Name)}}
}

func rareItems(count int) Notice {
	return notice(AboutLeftOut, "", "of the tests, drugs and procedures, %d that fewer than %d patients have are left out", count, binned.MinPatients)
}

func unfamiliarItem(c *choice) omission {
	return omission{Identifier, "its name is not in the vocabulary, and could identify somebody", []Way{keepWay("keep it if it names nobody", c.Name)}}
}

func unknownWhenPredicting(c *choice, reason string) omission {
	return omission{Leak, reason, []Way{keepWay("keep it only if it is known at the time of prediction", c.Name)}}
}

func markedAsOutcome(c *choice) omission {
	return unknownWhenPredicting(c, "the dictionary marks it as an outcome")
}

func outcomeInDisguise(c *choice, evidence string) omission {
	why := unknownWhenPredicting(c, "its "+evidence+" that it is the outcome")
	why.ways = append([]Way{way("read it as the outcome", "--target", c.Name, &Settings{Target: c.Name})}, why.ways...)
	return why
}

func leftOutOfTraining(c *choice) omission {
	return omission{Excluded, "it was left out of training too", []Way{keepWay("use it as a new column", c.Name)}}
}

func usedAlthough(c *choice, reason string) Notice {
	return notice(AboutLeftOut, c.Name, "column %q is in use although %s, so the model may look better than it is", c.Name, reason).
		offer(excludeWay(c.Name))
}

func uninformative(f *fit) omission {
	why := omission{role: Unused, reason: "it has only one value"}
	switch levels := f.column.Levels; {
	case len(levels) == 0:
		why.reason = "it is empty"
	case levels[0].Pooled:
		why.reason = "none of its values is shared by " + counted(binned.MinPatients, "patient")
	case f.varied:
		why.reason = "too few patients have a value in it"
	}
	return why
}

func nothingLeft(s *screened) Notice {
	var names []string
	for _, c := range s.columns {
		if fate := s.log.fate(c); fate.role != Outcome {
			names = append(names, c.Name+" ("+fate.reason+")")
		}
	}
	problem := notice(AboutLeftOut, "", "no column is left to predict from")
	if len(names) > 0 {
		problem.Text += ", after leaving out " + quoted(names)
		problem = problem.offer(way("keep one that is a real predictor", "--keep", "COLUMN", nil))
	}
	return problem.offer(Way{Text: "export the table with its predictors"})
}

func tooManyColumns(count int) Notice {
	return notice(AboutFile, "", "%d columns would be used, and the limit is %d", count, binned.MaxColumns).
		offer(way("leave some out", "--exclude", "A,B", nil))
}

func byColumns(headers []string) string {
	if len(headers) > 1 {
		return "by columns " + quoted(headers)
	}
	return "by column " + quoted(headers)
}

func identityText(who identity, rows cohort) (text string) {
	switch {
	case rows.patients != nil:
		text = fmt.Sprintf("%s, the %d rows belong to %s, and each patient's rows share a validation fold",
			byColumns(who.keys), len(rows.rows), counted(rows.patientCount(), "patient"))
	case len(who.keys) > 0:
		text = byColumns(who.keys) + ", each row is a patient of its own"
	default:
		text = "no column ties rows together, so each row is taken for a patient of its own"
	}
	if len(who.namesakes) > 0 {
		text += ", while rows that only share a value of " + quoted(who.namesakes) + " are taken for different people"
	}
	return text
}

func nameTheKey() Way {
	return way("name the column that does tell patients apart", "--id", "COLUMN", nil)
}

func identityNotice(who identity, rows cohort) Notice {
	return notice(AboutIdentity, append(who.keys[:len(who.keys):len(who.keys)], "")[0], "%s", identityText(who, rows)).
		offer(way("if that is wrong, name the column that tells patients apart", "--id", "COLUMN", nil))
}

func unclearIdentity(who identity) Notice {
	choose := func(text, column string) Way { return way(text, "--id", column, &Settings{ID: column}) }
	return notice(AboutIdentity, who.unclear[0], "it is unclear who is one patient, since rows that differ in column %q share a value of %q",
		who.rival, who.unclear[0]).offer(
		choose("take them for one patient's visits", who.unclear[0]), choose("take them for different people", who.rival))
}

func rowsWithoutOutcome(target *choice, rows int) Notice {
	return notice(AboutRows, target.Name, "%s with no outcome left out of training", counted(rows, "row"))
}

func tooFew(rows, patients int, who identity) Notice {
	if rows < binned.MinTrainingRows || len(who.keys) == 0 {
		return notice(AboutRows, "", "too few rows: training needs at least %d with an outcome, and the table has %d",
			binned.MinTrainingRows, rows).offer(Way{Text: "export more patients, a few hundred if you can"})
	}
	return notice(AboutRows, who.keys[0], "too few patients: training needs at least %d, and %s the table has %d",
		binned.MinTrainingRows, byColumns(who.keys), patients).offer(Way{Text: "export more patients"}, nameTheKey())
}

func needsTarget() Notice {
	return notice(AboutTarget, "", "training needs a target").offer(way("choose the column that holds the outcome", "--target", "COLUMN", nil))
}

func noSuchTarget(name, nearest string, headers []string) Notice {
	return notice(AboutTarget, "", "there is no column %q to be the target, and the nearest name is %q", name, nearest).
		offer(way("use that one", "--target", nearest, &Settings{Target: nearest}), Way{Text: "choose another of " + quoted(headers)})
}

func targetIsID(c *choice) Notice {
	return notice(AboutTarget, c.Name, "column %q cannot be both the target and the ID", c.Name).
		offer(Way{Text: "choose another column for one of them"})
}

func unfitTarget(c *choice, classes int, isAmount bool) Notice {
	other := way("choose another target", "--target", "COLUMN", nil)
	switch {
	case classes == 0:
		return notice(AboutTarget, c.Name, "the target %q is empty in every row", c.Name).offer(other)
	case classes == 1:
		return notice(AboutTarget, c.Name, "the target %q has only one class, and training needs two or more", c.Name).
			offer(Way{Text: "add rows with the other outcome, or write it into the empty cells that mean it"}, other)
	case isAmount:
		return notice(AboutTarget, c.Name, "the target %q is numeric with %d different values, and lbc predicts classes, not amounts", c.Name, classes).
			offer(Way{Text: "add a column that groups it into a few classes, such as above or below a threshold"}, other)
	default:
		return notice(AboutTarget, c.Name, "the target %q has %d different values, and the limit is %d classes", c.Name, classes, binned.MaxClasses).
			offer(Way{Text: "group them into fewer"}, other)
	}
}

func loneClass(c *choice, line int) Notice {
	return notice(AboutTarget, c.Name, "the target %q has a class with only one row, on line %d, which is too few rows to learn from", c.Name, line).
		offer(Way{Text: "correct or remove that row"}, recodeWay("merge its class with another", c.Name))
}

func rareClass(c *choice, class string, rows int) Notice {
	return notice(AboutTarget, c.Name, "the outcome %q has only %s, which is too few to learn much from", class, counted(rows, "row")).
		offer(recodeWay("merge it with another, if it is a misspelling or a rare kind of that one", c.Name))
}

func strangeOutcomes(c *choice, rows int, classes []string) Notice {
	return notice(AboutTarget, c.Name, "in %s the outcome %q is none of the model's classes (%s), and counts as unknown",
		counted(rows, "row"), c.Name, quoted(classes)).offer(recodeWay("say which class each value is", c.Name))
}

func positiveAmongMany(c *choice, classes []string) Notice {
	return notice(AboutPositive, c.Name, "a positive class was named, but the target %q has %d classes: %s", c.Name, len(classes), quoted(classes)).
		offer(Way{Text: "name none, to predict them all"}, recodeWay("merge them into two", c.Name))
}

func codeTakenForYes(c *choice, class, other string) Notice {
	return notice(AboutPositive, c.Name, "%s is taken to mean yes in the target %q", class, c.Name).
		offer(way("choose "+other+" if it is the other way round", "--positive", other, &Settings{Positive: other}))
}

func positiveWays(classes []string) (ways []Way) {
	for _, class := range classes {
		ways = append(ways, way(fmt.Sprintf("choose %q", class), "--positive", class, &Settings{Positive: class}))
	}
	return ways
}

func noSuchPositive(c *choice, asked string, classes []string) Notice {
	return notice(AboutPositive, c.Name, "the positive class %q is not a class of the target %q", asked, c.Name).offer(positiveWays(classes)...)
}

func needsPositive(c *choice, classes []string) Notice {
	return notice(AboutPositive, c.Name, "it is not plain which class of the target %q is the positive one, that answers the question with yes",
		c.Name).offer(positiveWays(classes)...)
}

var withoutOutcomes = Way{Text: "go on without outcomes"}

func noOutcomesToSend(target string) Notice {
	return notice(AboutTarget, "", "the site's outcomes were asked for, but no row has one in a column %q", target).
		offer(way("name the column that holds them", "--target", "COLUMN", nil), withoutOutcomes)
}

func oneClassToSend(c *choice, class string, unknown int) Notice {
	return notice(AboutTarget, c.Name, "the outcome %q is %q wherever it is known, and unknown in %s", c.Name, class, counted(unknown, "row")).
		offer(Way{Text: "write the other outcome into the cells that mean it"}, withoutOutcomes)
}

// defaultQuestion returns the user's question, or else a plain one about the target, whose column may be nil.
func defaultQuestion(asked string, goal binned.Target, column *choice) string {
	subject := goal.Name
	if column != nil {
		subject = column.description()
	}
	plain := fmt.Sprintf("Is the %s %s?", strings.TrimSuffix(subject, "?"), goal.Positive)
	switch yes := plainKey(goal.Positive) == table.KeyYes; {
	case strings.HasSuffix(subject, "?") && (yes || goal.Positive == ""):
		plain = subject
	case goal.Positive == "":
		plain = fmt.Sprintf("What is the %s?", subject)
	case yes:
		plain = fmt.Sprintf("Is %s true for this case?", subject)
	}
	return cmp.Or(strings.TrimSpace(asked), plain)
}
