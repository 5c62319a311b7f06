package prepare

import (
	"fmt"
	"slices"
	"strings"

	"lbc/shared/binned"
	"lbc/shared/internal/match"
	"lbc/shared/privacy"
)

// What is said of a file beside a model: columns that are absent or new, and values that differ.

func owner(column *binned.Column) string {
	if column.New {
		return "the site profile"
	}
	return "the model"
}

func newColumns(used []*choice) Notice {
	return notice(AboutNew, "", "new columns, which the model did not see in training: %s", quoted(headersOf(used)))
}

func newColumnsIgnored(rest []*choice, hasProfile bool) (reason string, report Notice) {
	listed := quoted(headersOf(rest))
	if hasProfile {
		return "it is not in the site profile",
			notice(AboutNew, "", "columns that are in neither the model nor the site profile are ignored: %s", listed).
				offer(way("make a new site profile to use them", "lbc adapt", "", nil))
	}
	return "a new column needs a site profile, or " + counted(binned.MinSiteRows, "row"),
		notice(AboutNew, "", "only the known columns are used, because with fewer than %d rows and no site profile "+
			"nothing can be learnt about the new ones (%s)", binned.MinSiteRows, listed).
			offer(way("use a site profile made from a larger table", "--site", "FILE", nil))
}

func frozenLeftOut(column *binned.Column) Notice {
	return notice(AboutAbsent, column.Name, "column %q of %s is left out, and counts as unknown", column.Name, owner(column))
}

func frozenAbsent(column *binned.Column) Notice {
	return notice(AboutAbsent, column.Name, "column %q of %s is missing from this table, and counts as unknown", column.Name, owner(column))
}

func renameWay(c *choice, column *binned.Column) Way {
	return way(fmt.Sprintf("use %q as %q if they are the same measurement", c.Name, column.Name),
		"--rename", c.Name+"="+column.Name, &Settings{Rename: map[string]string{c.Name: column.Name}})
}

func likelyRenamed(v variable, c *choice) Notice {
	name := v.frozen.Name
	return notice(AboutAbsent, name, "column %q, which carries %.0f%% of what the model relies on, is missing from this table, "+
		"and %q looks like it", name, 100*v.importance, c.Name).offer(renameWay(c, v.frozen), acceptWay("go on with it missing", name))
}

func orRename(renames []Way) []Way {
	if len(renames) == 0 {
		return []Way{way("match columns that are named differently", "--rename", "OLD=NEW", nil)}
	}
	return renames
}

func nothingInCommon(known []string, renames []Way) Notice {
	return notice(AboutAbsent, "", "the table has no column in common with the model, whose columns are %s", quoted(known)).
		offer(Way{Text: "check that this is the right file and model"}).offer(orRename(renames)...)
}

func lacksTooMuch(lacking []string, share float64, renames []Way) Notice {
	return notice(AboutAbsent, "", "the table lacks %s, which carry %.0f%% of what the model relies on", quoted(lacking), 100*share).
		offer(Way{Text: "add them to the export"}).offer(orRename(renames)...).
		offer(Way{Text: "train a model without them"}, acceptWay("go on with much weaker predictions", lacking...))
}

func acceptedProblem(problem Notice) Notice {
	return notice(problem.Topic, problem.Column, "%s, and it is used as it is because you accepted that", problem.Text)
}

func problemWithWaysOn(problem Notice) Notice {
	return problem.offer(excludeWay(problem.Column), acceptWay("go on if the values are right as they are", problem.Column))
}

func convertWay(c *choice) Way {
	return way("convert it, giving the factor to multiply by and any offset to add", "--convert", c.Name+"=FACTOR,OFFSET", nil)
}

// usualConversionWay offers a conversion, which is never applied unasked.
func usualConversionWay(c *choice, usual match.Conversion) Way {
	conversion := ColumnSettings{Factor: significant(usual.Factor, 6), Offset: significant(usual.Offset, 6)}
	argument := c.Name + "=" + decimal(conversion.Factor)
	if conversion.Offset != 0 {
		argument += "," + decimal(conversion.Offset)
	}
	return way("convert it, if it is in "+usual.From+" here and in "+usual.To+" there", "--convert", argument, forColumn(c.Name, conversion))
}

func mostlyNoNumbers(c *choice, column *binned.Column) Notice {
	return notice(AboutValues, c.Name, "column %q is a number in %s, but most of its cells here are not", c.Name, owner(column)).
		offer(recodeWay("give the number for each value", c.Name))
}

func codesMoved(c *choice, column *binned.Column, codes []float64, offset float64) Notice {
	moved, first := map[string]string{}, column.Cuts[0]-1
	for _, code := range codes {
		moved[decimal(code)] = decimal(code + offset)
	}
	return notice(AboutValues, c.Name, "the codes of column %q seem to count from %s here and from %s in %s",
		c.Name, decimal(first-offset), decimal(first), owner(column)).offer(recodeAllWay("move them by one", c.Name, moved))
}

func statedUnitsDiffer(c *choice, column *binned.Column, here, there string) Notice {
	return notice(AboutUnit, c.Name, "column %q has the unit %s here and %s in %s", c.Name, here, there, owner(column))
}

func convertedFromOtherUnit(c *choice) Notice {
	return notice(AboutUnit, c.Name, "column %q has the unit %s here, but its conversion is from %s", c.Name, c.Unit, c.settings.From).
		offer(way("use its values as they are", "--convert", c.Name+"=1", forColumn(c.Name, ColumnSettings{Factor: 1})))
}

func unitsDifferInName(c *choice, column *binned.Column, here, there string) Notice {
	report := statedUnitsDiffer(c, column, here, there)
	report.Text += ", but its values look alike and are used as they are"
	return report
}

func unitNotStated(c *choice, column *binned.Column, unit string, rows int) Notice {
	return notice(AboutUnit, c.Name, "column %q is written in %s in %s, marked by a warning, since %s does not say what unit it expects",
		c.Name, unit, counted(rows, "row"), owner(column)).offer(convertWay(c), acceptWay("drop those warnings, if the unit is the same", c.Name))
}

func mostlyZero(c *choice, column *binned.Column, zeros int) Notice {
	return notice(AboutMissingCode, c.Name, "column %q is 0 in %s, far below the range in %s, which is likely a missing code",
		c.Name, counted(zeros, "row"), owner(column)).offer(missingWay(c.Name, 0))
}

func seemsInOtherUnit(c *choice, column *binned.Column, shift match.Shift, rows int) Notice {
	var signs []string
	if fold := max(shift.Factor, 1/shift.Factor); shift.Factor > 0 && fold >= 1.5 {
		direction := "smaller"
		if shift.Factor < 1 {
			direction = "larger"
		}
		signs = append(signs, fmt.Sprintf("its values are about %s times %s", decimal(significant(fold, 2)), direction))
	}
	if shift.Outside > 0 {
		signs = append(signs, fmt.Sprintf("%d of %d lie outside the plausible range of %s", shift.Outside, rows, describeRange(column)))
	}
	return notice(AboutUnit, c.Name, "column %q seems to be in another unit than in %s: %s", c.Name, owner(column), strings.Join(signs, ", and "))
}

func oneWordForAll(c *choice, column *binned.Column, top LevelReview) Notice {
	return notice(AboutUnit, c.Name, "column %q is %q in %.0f%% of the rows here and in %.0f%% in %s, so check its unit "+
		"unless these patients were chosen for that", c.Name, top.Word, 100*top.Share, 100*top.FrozenShare, owner(column))
}

func outsideRange(c *choice, column *binned.Column, rows int, hasZeros bool) Notice {
	report := notice(AboutUnit, c.Name, "column %q is far outside the range in %s in %s, marked by a warning", c.Name, owner(column), counted(rows, "row"))
	if !hasZeros {
		return report
	}
	report.Topic, report.Text = AboutMissingCode, report.Text+", and its 0 is likely a missing code"
	return report.offer(missingWay(c.Name, 0))
}

func unfamiliarTexts(c *choice, column *binned.Column, rows int) Notice {
	return notice(AboutValues, c.Name, "column %q holds text, and in %s it is none of the texts in %s, so it counts as \"other\"",
		c.Name, counted(rows, "row"), owner(column))
}

func respelled(c *choice, column *binned.Column, rows int) Notice {
	problem := notice(AboutValues, c.Name, "column %q seems to be written differently here: in %s it has none of the values in %s",
		c.Name, counted(rows, "row"), owner(column))
	named := namedValues(column)
	if named == nil {
		problem.Text += ", which are not named there since they may be people or places"
		return problem
	}
	problem.Text += " (" + quoted(named) + ")"
	return problem.offer(recodeWay("say which is which", c.Name), way("add the data dictionary", "--dictionary", "FILE", nil))
}

// unfamiliarValues names those that many rows have, since the user can act on them. It offers to
// match them only to values that the file lacks: one that it has is not spelt in another way.
func unfamiliarValues(p placed) Notice {
	column := &p.of.column
	report := notice(AboutValues, p.Name, "in %s, column %q has a value that is rare or new to %s, and counts as \"other\"",
		counted(p.unfamiliar, "row"), p.Name, owner(column))
	var common, lacking []string
	for _, value := range p.fileValues {
		if value.Word == "" && value.Count >= binned.MinPatients && !privacy.MayIdentify(value.Value) {
			common = append(common, value.Value)
		}
	}
	if common != nil {
		report.Text += " (common here: " + quoted(common) + ")"
	}
	for i, level := range column.Levels {
		if p.counts[i] == 0 && !level.Pooled && !level.Unnamed {
			lacking = append(lacking, level.Value)
		}
	}
	if lacking != nil && len(namedValues(column)) > 1 {
		report = report.offer(recodeWay("match it, if it is another spelling of one of "+quoted(lacking), p.Name))
	}
	if p.accepted() {
		return report
	}
	return report.offer(acceptWay("drop those rows' warnings, if the values are right", p.Name))
}

// swapped shows both sites' frequencies, and offers the exchange.
func swapped(p placed) Notice {
	column := &p.of.column
	there, here := 100*column.Shares(0)[0], 100*float64(p.counts[0])/float64(p.counts[0]+p.counts[1])
	exchange := map[string]string{}
	for _, value := range p.fileValues {
		if level := slices.IndexFunc(column.Levels, func(l binned.Level) bool { return l.Word == value.Word }); level >= 0 {
			exchange[value.Value] = column.Levels[1-level].Value
		}
	}
	return notice(AboutSwap, p.Name, "the codes of column %q look swapped: %q and %q are %.0f%% and %.0f%% in %s, but %.0f%% and %.0f%% here",
		p.Name, column.Levels[0].Value, column.Levels[1].Value, there, 100-there, owner(column), here, 100-here).
		offer(recodeAllWay("exchange them", p.Name, exchange))
}
