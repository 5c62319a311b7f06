package report

import (
	"strings"
	"testing"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/prepare"
)

func TestColumnsAfterTheCentresKeepTheirOwnWeights(t *testing.T) {
	columns := []binned.Column{{Name: "age"}, {Name: "centre", Centre: true}, {Name: "troponin"}}
	r := &Report{scored: []int{0}, input: Input{
		Model:  &card.Model{Importance: []float64{0.3, 0, 0.7}},
		Result: &prepare.Result{Table: &binned.Table{Schema: binned.Schema{Columns: columns}, Rows: [][]binned.Cell{{-1, -1, -1}}}},
	}}
	if known, _ := r.columns(); len(known) != 2 || known[0].Name != "troponin" || known[0].Weight != 0.7 {
		t.Errorf("got %+v", known)
	}
}

func TestCentresAreDrawnAsForestsAndTheirNamesStayText(t *testing.T) {
	model := &card.Model{}
	for i, name := range []string{"York", "<b>Hull", "Bath", "Wells"} {
		auc := 0.7 + 0.03*float64(i)
		held := &card.HeldOut{AUC: &auc, AUCInterval: &binned.Range{Low: auc - 0.05, High: auc + 0.04}}
		if name == "Wells" {
			held = nil
		}
		model.Training.Centres = append(model.Training.Centres, card.Centre{Name: name, Rows: 100, Validation: held})
	}
	var page strings.Builder
	if err := centresSection(model).Render(&page); err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]int{"<svg": 1, "<circle": 4, "<b>": 0, "&lt;b&gt;Hull": 2, "0.730 (0.68 to 0.77)": 2, newName: 2} {
		if got := strings.Count(page.String(), part); got != want {
			t.Errorf("%q appears %d times, not %d, in\n%s", part, got, want, &page)
		}
	}
}
