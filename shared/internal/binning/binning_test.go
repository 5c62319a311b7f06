package binning

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"pgregory.net/rapid"

	"lbc/shared/binned"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func wordCounts(values, cuts []float64, levels []binned.Level) map[string]int {
	counts := map[string]int{}
	for _, level := range Assign(cuts, values) {
		counts[levels[level].Word]++
	}
	return counts
}

func TestEveryLevelHoldsTenPatients(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		rows, bins := rapid.IntRange(40, 1500).Draw(t, "rows"), rapid.IntRange(2, MaxLevels).Draw(t, "bins")
		zeros, digits := rapid.Float64Range(0, 0.5).Draw(t, "zeros"), rapid.IntRange(0, 5).Draw(t, "digits")
		centre, visits := rapid.Float64Range(-20, 200).Draw(t, "centre"), rapid.IntRange(1, rows/40).Draw(t, "visits")
		values, patients := make([]float64, rows), make([]int, rows)
		for row := range values {
			if patients[row] = row / visits; random.Float64() >= zeros {
				values[row] = scale(math.Round(scale(centre+10*random.NormFloat64(), digits)), -digits)
			}
		}
		d := Distribute(values, patients)
		cuts, levels := d.Levels(Words(bins), nil, rows)
		if len(levels) < 2 || len(levels) > MaxLevels+2*tailCuts || len(cuts) != len(levels)-1 {
			t.Fatalf("%d levels and %d cuts", len(levels), len(cuts))
		}
		members, holders := make([][]int, len(levels)), map[float64]int{}
		for row, level := range Assign(cuts, values) {
			members[level] = append(members[level], patients[row])
			holders[values[row]]++
		}
		for level, people := range members {
			// Two levels may be a dominant value and the few who differ from it.
			if count := len(slices.Compact(people)); count < binned.MinPatients && len(levels) > 2 {
				t.Fatalf("level %d of %v has %d patients", level, cuts, count)
			}
		}
		for _, cut := range cuts {
			if holders[cut] > 0 && holders[cut] < binned.MinPatients && !isRound(cut) {
				t.Fatalf("the cut %v is the exact value of %d rows", cut, holders[cut])
			}
		}
	})
}

func TestWordsHaveEqualFrequencies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	values := make([]float64, 3000)
	for i := range values {
		values[i] = math.Exp(random.NormFloat64())
	}
	for _, bins := range []int{2, 3, 5, 10} {
		cuts, levels := Distribute(values, nil).Levels(Words(bins), nil, len(values))
		counts := wordCounts(values, cuts, levels)
		for _, word := range Words(bins) {
			if share := float64(counts[word]*bins) / 3000; share < 0.8 || share > 1.2 || len(levels) < MaxLevels {
				t.Errorf("%d bins: %v in %d levels", bins, counts, len(levels))
			}
		}
	}
}

func TestTailsAreKeptWhereTheRowsAllowIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pressures := make([]float64, 5000)
	for i := range pressures {
		if pressures[i] = math.Round(130 + 22*random.NormFloat64()); i < 25 {
			pressures[i] = float64(40 + i)
		}
	}
	cuts, levels := Distribute(pressures, nil).Levels(Words(3), nil, len(pressures))
	cells := Assign(cuts, []float64{45, 60, 75, 90, 170, 200})
	if len(slices.Compact(slices.Clone(cells))) != len(cells) || levels[0].Word != "low" || levels[0].Share > 0.005 {
		t.Errorf("levels %v by the cuts %v, the first %+v", cells, cuts, levels[0])
	}
}

func TestDominantValueIsALevelOfItsOwn(t *testing.T) {
	for _, zeros := range []int{270, 500, 900, 997} {
		values := make([]float64, 1000)
		for i := zeros; i < len(values); i++ {
			values[i] = 0.731 * float64(i-zeros+1)
		}
		cuts, levels := Distribute(values, nil).Levels(Words(3), nil, len(values))
		if counts := wordCounts(values, cuts, levels); counts["low"] != zeros || counts["high"] == 0 {
			t.Errorf("%d zeros: %v", zeros, counts)
		}
	}
}

func TestFewValuesEachGetALevel(t *testing.T) {
	values := slices.Concat(slices.Repeat([]float64{1, 2, 3, 4, 5}, 12), slices.Repeat([]float64{3}, 200))
	if cuts, _ := Distribute(values, nil).Levels(Words(3), nil, len(values)); !slices.Equal(cuts, []float64{2, 3, 4, 5}) {
		t.Errorf("got %v", cuts)
	}
}

func TestExtremesLeaveNoTrace(t *testing.T) {
	describe := func(extreme float64) string {
		values := make([]float64, 500)
		for i := range values {
			values[i] = 100 + 0.37*float64(i)
		}
		for i := range binned.MinPatients - 1 {
			values[499-i], values[i] = extreme+float64(i), 1000/(extreme+float64(i))
		}
		// The highest patient has many more rows.
		patients := make([]int, 530)
		for row := range patients {
			patients[row] = min(row, 499)
		}
		values = append(values, slices.Repeat(values[499:], 30)...)
		d := Distribute(values, patients)
		cuts, levels := d.Levels(Words(3), nil, len(values))
		return fmt.Sprint(cuts, levels, *d.Range())
	}
	if mild, wild := describe(300), describe(98765); mild != wild {
		t.Errorf("the nine highest and lowest patients change\n%s to\n%s", mild, wild)
	}
}

func TestRoundest(t *testing.T) {
	for _, test := range [][4]float64{{117, 126, 123, 120}, {0.27, 0.34, 0.33, 0.3}, {-3, 2, 1, 0}, {-18, -12, -13, -15}, {54, 55, 55, 55}} {
		if got := roundest(test[0], test[1], test[2]); got != test[3] {
			t.Errorf("%v: got %v", test, got)
		}
	}
}

func TestRareCategoriesArePooledAndUncounted(t *testing.T) {
	candidates := []binned.Level{{Value: "common"}, {Value: "rare"}, {Value: "one patient's"}}
	pool := func(rare, visits int) []binned.Level {
		codes := slices.Concat(make([]int32, 100-rare-visits), slices.Repeat([]int32{1}, rare), slices.Repeat([]int32{2}, visits))
		patients := make([]int, len(codes))
		for row := range patients {
			patients[row] = min(row, 100-visits)
		}
		return Pool(candidates, TallyCategories(codes, 3, patients), binned.MinPatients, len(codes))
	}
	levels := pool(3, 20)
	if len(levels) != 2 || levels[0].Value != "common" || levels[1].Value != "" || !levels[1].Pooled || levels[1].Share > 0.07 {
		t.Errorf("got %+v", levels)
	}
	if one, four := pool(0, 1), pool(3, 1); one[0].Share != four[0].Share || one[1].Share != four[1].Share {
		t.Errorf("the shares tell one patient from four: %+v and %+v", one, four)
	}
}

func TestCountsAndLevelsAreThoseOfAPlainSort(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{-1, math.Copysign(0, -1), 0, 0.5, 3, math.NaN()}))
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(number, 0, 400).Draw(t, "values")
		ascending := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(values), math.IsNaN)))
		d := Distribute(values, nil)
		if !slices.Equal(d.Values, slices.Compact(slices.Clone(ascending))) || d.Rows() != len(ascending) {
			t.Fatalf("got %v in %d rows", d.Values, d.Rows())
		}
		if len(ascending) > 0 && d.Quantile(0.5) != ascending[len(ascending)/2] {
			t.Fatalf("the median is %v", d.Quantile(0.5))
		}
		for _, value := range d.Values {
			if got, want := d.Below(value), slices.Index(ascending, value); got != want {
				t.Fatalf("%d rows below %v, want %d", got, value, want)
			}
		}
		cuts := d.Values[:rapid.IntRange(0, len(d.Values)).Draw(t, "cuts")]
		for row, got := range Assign(cuts, values) {
			want := len(slices.DeleteFunc(slices.Clone(cuts), func(cut float64) bool { return cut > values[row] }))
			if math.IsNaN(values[row]) {
				want = -1
			}
			if int(got) != want {
				t.Fatalf("%v has level %d, want %d", values[row], got, want)
			}
		}
	})
}

func TestAssignAgreesWithASearch(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-3, 3), rapid.SampledFrom([]float64{0, 1, 5e-324, math.MaxFloat64, -math.MaxFloat64}))
	rapid.Check(t, func(t *rapid.T) {
		cuts := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(number, 0, 40).Draw(t, "cuts"))))
		values := rapid.SliceOf(number).Draw(t, "values")
		for _, cut := range cuts[:rapid.IntRange(0, len(cuts)).Draw(t, "cuts as values")] {
			values = append(values, cut, math.Nextafter(cut, math.Inf(-1)), math.Nextafter(cut, math.Inf(1)), math.NaN())
		}
		for i, got := range Assign(cuts, values) {
			want := binned.Cell(sort.Search(len(cuts), func(level int) bool { return values[i] < cuts[level] }))
			if math.IsNaN(values[i]) {
				want = binned.Missing
			}
			if got != want {
				t.Fatalf("%v is at level %d, want %d", values[i], got, want)
			}
		}
	})
}

func TestDistinctValuesAgreeWithSorting(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, math.Copysign(0, -1), -1, 1, math.NaN(), -math.NaN(), math.Inf(-1)}))
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(number).Draw(t, "values")
		distinct, counts := countDistinct(values)
		var got []float64
		for i, value := range distinct {
			got = append(got, slices.Repeat([]float64{value}, counts[i])...)
		}
		want := slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
		if !slices.Equal(got, want) || len(distinct) != len(slices.Compact(want)) {
			t.Fatalf("got %v, %v times", distinct, counts)
		}
	})
}
