package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lbc/shared/card"
	"lbc/shared/metrics"
	"lbc/shared/plot"
)

const (
	pooledName = "Pooled"
	newName    = "Expected at a new centre"
)

// CentresMethod says how a model's centres were validated.
func CentresMethod(model *card.Model) string {
	centres := model.Training.Centres
	text := "Each centre was scored as a new one, by a model fitted to the others."
	if slices.ContainsFunc(centres, func(c card.Centre) bool { return c.From != "" }) {
		text = "Each centre that the model travelled to was scored by the model as it arrived there."
	}
	if model.HasAdapter() {
		text += " The tuned language model had no part in that."
	}
	if figures := card.Figures(centres); figures[0].Pooled.Value != nil && figures[0].New.Value == nil {
		text += " The range for a new centre takes three."
	}
	return text
}

// CentreTable returns a header and a row of figures for each of the model's centres, and then the pooled
// ones. It is nil if the model has no centres.
func CentreTable(model *card.Model) [][]string {
	centres := model.Training.Centres
	if len(centres) == 0 {
		return nil
	}
	figures := card.Figures(centres)
	row := func(name, rows string, cell func(card.Figure) string, note string) []string {
		return []string{name, rows, cell(figures[0]), cell(figures[1]), cell(figures[2]), note}
	}
	rows := [][]string{row("Centre", "Rows", func(f card.Figure) string { return f.Name }, "Columns")}
	for i, centre := range centres {
		rows = append(rows, row(centre.Name, strconv.Itoa(centre.Rows), func(f card.Figure) string { return withInterval(f.ByCentre[i]) }, centreColumns(model, i)))
	}
	if figures[0].Pooled.Value != nil {
		rows = append(rows, row(pooledName, "", func(f card.Figure) string { return withInterval(f.Pooled) }, ""),
			row("Inconsistency (I²)", "", func(f card.Figure) string { return wholePercent(f.Inconsistency) }, ""))
	}
	if figures[0].New.Value != nil {
		rows = append(rows, row(newName, "", func(f card.Figure) string { return span(f.New) }, ""))
	}
	return rows
}

// centreColumns says how many of the model's columns a centre had, and which it brought to a model that travelled.
func centreColumns(model *card.Model, index int) string {
	centres := model.Training.Centres
	text := fmt.Sprintf("%d of %d", len(centres[index].Columns), len(model.Schema.Predictors()))
	var added []string
	for _, column := range centres[index].Columns {
		if centres[index].From != "" && !slices.ContainsFunc(centres[:index], func(c card.Centre) bool { return slices.Contains(c.Columns, column) }) {
			added = append(added, model.Schema.Columns[column].Name)
		}
	}
	if added != nil {
		text += ", adding " + strings.Join(added, ", ")
	}
	return text
}

func span(e metrics.Estimate) string {
	if e.Low == nil {
		return "not defined"
	}
	return fmt.Sprintf("%.2f to %.2f", *e.Low, *e.High)
}

func withInterval(e metrics.Estimate) string {
	switch {
	case e.Value == nil:
		return "not defined"
	case e.Low == nil:
		return fmt.Sprintf("%.3f", *e.Value)
	}
	return fmt.Sprintf("%.3f (%s)", *e.Value, span(e))
}

// Forests returns a forest plot for each figure that some centre has.
func Forests(model *card.Model) (forests []plot.Dots) {
	for _, figure := range card.Figures(model.Training.Centres) {
		forest := plot.Dots{Title: figure.Name + " at each centre", Axis: plot.Axis{Label: figure.Name}, Guide: &figure.Ideal}
		for i, e := range figure.ByCentre {
			forest.Rows = append(forest.Rows, plot.Dot{Name: model.Training.Centres[i].Name, Value: e.Value, Low: e.Low, High: e.High, Text: withInterval(e)})
		}
		if e := figure.Pooled; e.Value != nil {
			forest.Rows = append(forest.Rows, plot.Dot{Name: pooledName, Value: e.Value, Low: e.Low, High: e.High, Text: withInterval(e), Colour: 1})
		}
		if e := figure.New; e.Value != nil {
			forest.Rows = append(forest.Rows, plot.Dot{Name: newName, Low: e.Low, High: e.High, Text: span(e), Colour: 2})
		}
		if slices.ContainsFunc(forest.Rows, func(row plot.Dot) bool { return row.Value != nil }) {
			forests = append(forests, forest)
		}
	}
	return forests
}
