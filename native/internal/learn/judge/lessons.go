package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"lbc/native/internal/learn/atlas"
	"lbc/native/internal/learn/lm"
)

const (
	// entriesPerWording share one wording of their question, whose tokens are then computed once.
	entriesPerWording = 8
	// The shares of entries that are taught under their plain name, under a name that means nothing,
	// and with a word added, as headers have them.
	plainShare, blankShare, paddedShare = 0.4, 0.015, 0.12
)

var (
	blankNames = []string{"v%d", "x%d", "var %d", "col%d", "feature %d", "a%d", "q%d", "f%d"}
	paddings   = []string{"baseline %s", "%s at baseline", "%s at entry", "patient's %s", "recorded %s", "%s at admission", "initial %s", "%s recorded"}
)

// lessons goes through the atlas once, in wordings and an order that are drawn anew for each epoch.
func lessons(a *atlas.Atlas, random *rand.Rand) []lm.Lesson {
	var groups [][]lm.Lesson
	for _, question := range a.Questions {
		for group := range slices.Chunk(random.Perm(len(question.Entries)), entriesPerWording) {
			asked, sign := drawWording(&question, random)
			var taught []lm.Lesson
			for _, i := range group {
				entry := &question.Entries[i]
				name := drawName(a.Names[entry.Variable], random)
				for level, word := range entry.Levels {
					taught = append(taught, lm.Lesson{
						Prompt:  levelPrompt(asked, question.Class, name, word),
						Weights: wordShares(sign*entry.LogOdds[level], entry.Certainty),
					})
				}
			}
			groups = append(groups, taught)
		}
	}
	random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	return slices.Concat(groups...)
}

// drawWording has a sign of -1 if it asks for the opposite outcome.
func drawWording(question *atlas.Question, random *rand.Rand) (string, float64) {
	wordings := slices.Concat(question.Wordings, question.Opposites)
	drawn, sign := random.IntN(len(wordings)), 1.0
	if drawn >= len(question.Wordings) {
		sign = -1
	}
	asked := wordings[drawn]
	if !strings.HasSuffix(asked, "?") && random.IntN(3) == 0 {
		// This is how preparation asks about an outcome's header, if the user gives no question.
		asked = fmt.Sprintf("Is %s true for this case?", strings.ToLower(asked))
	}
	return asked, sign
}

func drawName(names []string, random *rand.Rand) string {
	name, chance := names[0], random.Float64()
	if chance < blankShare {
		return fmt.Sprintf(blankNames[random.IntN(len(blankNames))], 1+random.IntN(30))
	}
	if chance > plainShare {
		name = names[random.IntN(len(names))]
	}
	if random.Float64() < paddedShare {
		return fmt.Sprintf(paddings[random.IntN(len(paddings))], name)
	}
	return name
}
