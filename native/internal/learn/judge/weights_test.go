package judge

import (
	"flag"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"lbc/native/internal/learn/atlas"
)

var judgeBase = flag.String("judge-base", "", "the folder of the built-in judge's language model")

// TestChooseWeights finds the lookup's weights, on questions that neither the lookup nor the adapter has
// seen. It fails unless they are those that ship. Run it after any change to the atlas or the lookup.
func TestChooseWeights(t *testing.T) {
	if *judgeBase == "" {
		t.Skip("-judge-base names no folder")
	}
	taught := must(readTaught(must(fs.Sub(builtIn, "builtin"))))
	read := readTaughtModel(loadBase(t, *judgeBase, taught.Base).base, taught.adapter)
	whole := must(taught.atlas())
	for _, choice := range []struct {
		name    string
		shipped atlas.Weights
		read    reader
		folds   []int
	}{
		// The adapter was taught every fold but the first, so that one is drawn several times.
		{"WithModel", atlas.WithModel, read, make([]int, 6)},
		{"Alone", atlas.Alone, nil, []int{0, 2, 4, 6, 8, 10, 12, 14, 16}},
	} {
		var tables trial
		random := rand.New(rand.NewPCG(1, 0))
		for round, fold := range choice.folds {
			rest, checked := setAside(whole, fold)
			tables = append(tables, drawTables(t, choice.read, rest, checked, round%3 == 2, random)...)
		}
		best := tables.choose(t)
		t.Logf("%s: %.2f leave %.3f of the error of saying nothing, on %d tables", choice.name, best, math.Exp(tables.loss(best)), len(tables))
		if worse := tables.loss(choice.shipped) - tables.loss(best); math.Abs(worse) > 0.002 {
			t.Errorf("%s: the error of those that ship differs by %+.1f%%", choice.name, 100*worse)
		}
	}
}

// trial is tables whose columns' effects are to be foretold.
type trial [][]*trialColumn

type trialColumn struct {
	entry atlas.Entry
	guess []float64
	near  []atlas.Near
}

// drawTables makes a table of each checked question, asked in any wording and either way round. A tidy one
// has all of its variables under their plain names. Any other has some of them, under any name, of which
// the lookup lacks half, and some columns of another table.
func drawTables(t *testing.T, read reader, rest *atlas.Atlas, checked []atlas.Question, tidy bool, random *rand.Rand) trial {
	const fewestColumns, mostColumns = 6, 24
	listed := map[string][]string{}
	for _, variable := range slices.Sorted(maps.Keys(rest.Names)) {
		listed[variable] = slices.DeleteFunc(slices.Clone(rest.Names[variable]), func(name string) bool { return name != variable && random.IntN(2) == 0 })
	}
	tables, sheets, columns := make(trial, len(checked)), make([]sheet, len(checked)), map[*query]*trialColumn{}
	for i, question := range checked {
		asked, sign := drawWording(&question, random)
		s, width := sheet{question: asked, class: question.Class}, fewestColumns+random.IntN(mostColumns-fewestColumns+1)
		for place, j := range random.Perm(len(question.Entries)) {
			if !tidy && place == width {
				break
			}
			entry := question.Entries[j]
			entry.LogOdds = floats.ScaleTo(make([]float64, len(entry.LogOdds)), sign, entry.LogOdds)
			q := &query{column: entry.Variable, levels: entry.Levels}
			if !tidy {
				q.column = drawName(rest.Names[entry.Variable], random)
			}
			s.columns, s.queries, columns[q] = append(s.columns, q.column), append(s.queries, q), &trialColumn{entry: entry}
			tables[i] = append(tables[i], columns[q])
		}
		sheets[i] = s
	}
	for i := 1; i < len(sheets) && !tidy; i++ {
		sheets[i].columns = append(sheets[i].columns, sheets[i-1].columns[:len(sheets[i-1].queries)/2]...)
	}
	judged := mixed{lookup: atlas.NewLookup(&atlas.Atlas{Questions: rest.Questions, Names: listed}), read: read}
	if err := judged.consult(t.Context(), sheets, nil, func(q *query, near []atlas.Near) { columns[q].guess, columns[q].near = q.logOdds, near }); err != nil {
		t.Fatal(err)
	}
	return tables
}

// loss is the mean logarithm of a table's squared error, against that of saying nothing. A question with
// strong effects thus counts no more than one with weak ones.
func (tables trial) loss(weights atlas.Weights) (mean float64) {
	const slight = 0.01
	for _, columns := range tables {
		missed, whole := slight, slight
		for _, c := range columns {
			refined, _, _ := weights.Refine(c.near, c.guess)
			said := perDeviation(&c.entry, refined)
			for level, entered := range perDeviation(&c.entry, c.entry.LogOdds) {
				missed, whole = missed+(said[level]-entered)*(said[level]-entered), whole+entered*entered
			}
		}
		mean += math.Log(missed/whole) / float64(len(tables))
	}
	return mean
}

// choose starts with every entry having the say of a guess.
func (tables trial) choose(t *testing.T) atlas.Weights {
	weights := func(point []float64) atlas.Weights {
		return atlas.Weights{ByTrait: atlas.Traits(point[2:]), Base: point[0], Power: 1 + point[1]}
	}
	loss := func(point []float64) float64 { return tables.loss(weights(point)) }
	found, err := optimize.Minimize(optimize.Problem{
		Func: loss, Grad: func(gradient, point []float64) { fd.Gradient(gradient, loss, point, nil) },
	}, make([]float64, 2+len(atlas.Traits{})), &optimize.Settings{GradientThreshold: 1e-4}, &optimize.BFGS{})
	if err != nil {
		t.Fatal(err)
	}
	return weights(found.X)
}
