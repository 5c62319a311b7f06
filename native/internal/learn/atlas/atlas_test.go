package atlas

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

const small = `
? Will the kettle fail? | Kettle failure
! Does the kettle last?
limescale | kalk = 2!
water hardness = low:1.5, high:3
cracked lid = yes:4
wear = light:1 < moderate:2 < heavy:4?

? Which way will the vote go?
> left
turnout = 1
> right
turnout = 0.5
`

func parse(t *testing.T, topics ...Topic) *Atlas {
	t.Helper()
	parsed, err := Parse(topics)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestEntriesAreReadAsLogOdds(t *testing.T) {
	parsed := parse(t, Topic{"kettles", small})
	if len(parsed.Questions) != 3 || parsed.Questions[2].Class != "right" || len(parsed.Names["limescale"]) != 2 {
		t.Fatalf("got %+v", parsed)
	}
	for i, ratios := range [][]float64{{math.Pow(2, -End), math.Pow(2, End)}, {1.5, 3}, {4}, {0.5, 1, 2}} {
		for level, logOdds := range parsed.Questions[0].Entries[i].LogOdds {
			if math.Abs(math.Exp(logOdds)-ratios[level]) > 1e-9 {
				t.Errorf("entry %d, level %d: odds ratio %g, want %g", i, level, math.Exp(logOdds), ratios[level])
			}
		}
	}
	if parsed.Without(regexp.MustCompile("last")); parsed.Entries() != 2 || parsed.Names["wear"] != nil {
		t.Errorf("without the kettles: %+v", parsed)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for _, line := range []string{"age = 0", "age = 1,5", "age", "sex = male:1, female", "?"} {
		if _, err := Parse([]Topic{{"mine", "? Ill\n" + line}}); err == nil || !strings.Contains(err.Error(), "mine, line 2") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestALookupFollowsTheWordingAndOtherNames(t *testing.T) {
	lookup := NewLookup(parse(t, Topic{"kettles", strings.Repeat(small, 3)}))
	for _, test := range []struct {
		question, header string
		levels           []string
		want             []float64
	}{
		{"Will this kettle fail?", "Kalk", []string{Low, High}, []float64{-End * math.Ln2, End * math.Ln2}},
		{"Does the kettle last?", "cracked_lid", []string{Yes}, []float64{-math.Log(4)}},
		{"Kettle failure", "wear", []string{"heavy", "light"}, []float64{math.Ln2, -math.Ln2}},
		{"Kettle failure", "v17", []string{Low, High}, []float64{0, 0}},
	} {
		matches, guess := lookup.Matches(test.header), make([]float64, len(test.levels))
		got, _, _ := Alone.Refine(lookup.Ask(test.question, "", [][]Match{matches}, nil, nil).Near(matches, test.levels, guess), guess)
		if !floats.EqualApprox(got, test.want, 0.15) {
			t.Errorf("%s %s: got %.2f, want %.2f", test.question, test.header, got, test.want)
		}
	}
}

func TestTheBuiltInAtlasIsSound(t *testing.T) {
	parsed := parse(t, BuiltIn()...)
	if parsed.Entries() < 20_000 || len(NewLookup(parsed).Probes) != probeCount {
		t.Errorf("%d entries", parsed.Entries())
	}
}

func FuzzTopic(f *testing.F) {
	f.Add(small)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse([]Topic{{"fuzzed", text}})
		if err != nil {
			return
		}
		lookup := NewLookup(parsed)
		for _, question := range parsed.Questions {
			for _, entry := range question.Entries {
				matches, guess := lookup.Matches(entry.Variable), make([]float64, len(entry.Levels))
				got, _, _ := Alone.Refine(lookup.Ask(question.Wordings[0], question.Class, [][]Match{matches}, nil, nil).Near(matches, entry.Levels, guess), guess)
				if floats.HasNaN(got) {
					t.Errorf("%+v is looked up as %v", entry, got)
				}
			}
		}
	})
}
