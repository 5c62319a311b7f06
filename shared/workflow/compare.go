package workflow

import (
	"errors"
	"fmt"
	"math"

	"lbc/shared/binned"
	"lbc/shared/report"
)

// score reads an existing score's exact values, or else the order of its grades. It returns nil for no name.
func (c *Cohort) score(name string) (*report.Score, error) {
	if name == "" {
		return nil, nil
	}
	if c.Source == nil {
		return nil, errors.New("a comparison needs the score's exact values, which a prepared table lacks: use the original table")
	}
	settings := c.Settings.At(c.Site)
	source, err := c.Source.AsShaped(c.Model.Card(), c.Site, settings)
	if err != nil {
		return nil, err
	}
	header, values, err := source.Numbers(name, settings)
	if err != nil {
		return nil, fmt.Errorf("the score to compare with: %w", err)
	}
	if values != nil {
		return &report.Score{Name: header, Values: binned.Pick(values, c.Rows.Order)}, nil
	}
	grades, err := c.groups(header)
	if grades == nil {
		grades = c.Rows.Table
	}
	index := report.FindColumn(grades, header)
	if err != nil || index < 0 || !grades.Schema.Columns[index].Ordered && len(grades.Schema.Columns[index].Levels) != 2 {
		return nil, fmt.Errorf("the score %q holds neither numbers nor grades in a known order: give each grade a number with --recode", header)
	}
	score := &report.Score{Name: header}
	for _, cells := range grades.Rows {
		// Grades start above one, so that none passes for a risk.
		if score.Values = append(score.Values, float64(cells[index]+2)); cells[index] < 0 || int(cells[index]) == grades.Schema.Columns[index].Pool() {
			score.Values[len(score.Values)-1] = math.NaN()
		}
	}
	return score, nil
}
