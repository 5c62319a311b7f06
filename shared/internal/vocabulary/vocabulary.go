// Package vocabulary recognises text that is ordinary or medical, and so names nobody. Whatever it
// does not recognise is taken for a possible name, in any case or script.
package vocabulary

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"lbc/shared/table"
)

//go:embed terms.txt
var termsFile string

// shortestDerived is the shortest word that is taken for another with an affix.
const shortestDerived = 8

// anyWord is the cue of a name that is a word whenever it stands beside another.
const anyWord = "*"

// terms maps each word of terms.txt to the cues that it needs, or to nil if it needs none.
var terms = sync.OnceValue(func() map[string][]string {
	cuesOf := map[string][]string{}
	var sure []string
	for line := range strings.Lines(termsFile) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cues, members, _ := strings.Cut(line, ":")
		sure = append(sure, table.Words(cues)...)
		for _, member := range table.Words(members) {
			cuesOf[member] = append(cuesOf[member], strings.Fields(cues)...)
		}
	}
	for _, word := range sure {
		cuesOf[word] = nil
	}
	return cuesOf
})

var (
	// personWords lead up to a name. Like fillers, they say nothing for the words beside them.
	personWords = strings.Fields(`dr drs doctor mr mrs ms mx miss sir madam prof professor nurse sister team firm by seen care of`)
	// titles make a name of a word that can be one, whatever else is said.
	titles  = strings.Fields(`dr mr mrs miss prof`)
	fillers = strings.Fields(`and or the a an in at to for with from on de la le van von der ward unit clinic locum consultant st nd rd th`)
	// workplace is where somebody works, and so no reason to take the word beside it for no name.
	workplace = regexp.MustCompile(`(olog(y|ist)|iatr(y|ics?|ist|ician)|[ae]dics|etrics)$|^(surge(ry|on)|medicine|physician|registrar|resident|` +
		`practice|hospital|cent(re|er)|department|office|service|group|list|house|family|patient)$`)
	// leftovers stand in any list, of people too.
	leftovers = strings.Fields(`other others unknown none`)
	// affixes make a word of a word.
	affixes = regexp.MustCompile(`^(?:non|un|semi|pre|post|peri|sub|anti|hyper|hypo|micro|macro|multi|intra|extra|over|under)?(.{4,}?)s?$`)
	// medicalShape has the endings that only drugs, germs, diseases and operations have.
	medicalShape = regexp.MustCompile(`^[a-z]{3,}(ectomy|o[s]?tomy|plasty|scop(y|ic)|graphy|gram|pathy|rrhaphy|pexy|lysis|` +
		`a?emi[ac]|penia|plasia|plastic|megaly|uria|algia|genic|cytic|blastic|trophic|vascular|cardial|ventricular|` +
		`(carcin|sarc|blast|aden|cyt|lymph|theli)oma|coccus|cocci|coccal|bacter|bacillus|monas|virus|` +
		`m[iy]cin|cillin|cycline|oxacin|penem|azole|fungin|[aio]vir|[iuo]mab|[aei]nib|parib|ciclib|cept|platin|taxel|rubicin|` +
		`sartan|statin|olol|dipine|opril|april|semide|thiazide|gliptin|gliflozin|glutide|glitazone|xaban|gatran|aparin|grel|` +
		`azepam|azolam|apine|oxetine|triptan|setron|caine|flurane|curonium|[lnst]o[ln]one|asone|terol|dronate|limus)$`)
)

// standing is how sure it is that a value names nobody.
type standing int

const (
	unrecognised standing = iota
	// doubtful is made of words, each of which can be a name.
	doubtful
	// neutral has only fillers, letters and numbers, as "other" has, and so says nothing of its column.
	neutral
	recognised
)

// Ordinary reports which of a column's different values may leave the device as written. Most must
// be recognised for any word to count, since among names a word is a name too.
func Ordinary(header string, values []string) []bool {
	words, context := make([][]string, len(values)), map[string]bool{}
	for i, value := range values {
		words[i] = table.Words(value)
	}
	for _, word := range slices.Concat(append(words, table.Words(header))...) {
		context[word] = true
	}
	standings := make([]standing, len(values))
	var counts [recognised + 1]int
	for i := range values {
		standings[i] = judgeParts(values[i], context)
		counts[standings[i]]++
	}
	trusted := counts[recognised] > counts[unrecognised] && counts[recognised] >= counts[unrecognised]+counts[doubtful]
	amongNames := counts[unrecognised] >= max(counts[recognised], 1)
	ordinary := make([]bool, len(values))
	for i, standing := range standings {
		if amongNames {
			ordinary[i] = standing >= neutral && !slices.ContainsFunc(words[i], isNameLike)
		} else {
			ordinary[i] = trusted && standing >= doubtful || standing >= neutral && IsHarmless(values[i])
		}
	}
	return ordinary
}

// isNameLike reports any word that somebody could be called, as Ward, Lê and Hartmann are.
func isNameLike(word string) bool {
	return len(word) > 1 && !unicode.IsDigit(rune(word[0])) && !slices.Contains(leftovers, word) && !slices.Contains([]string{"yes", "no", "locum"}, word)
}

// IsHarmless reports a value that names nobody, with no help from its column.
func IsHarmless(value string) bool {
	words := table.Words(value)
	standing := judgeParts(value, nil)
	return standing == neutral || standing == recognised && !slices.ContainsFunc(words, mayBeName)
}

// IsWord reports a word or a usual abbreviation, whether or not it is also a rare name.
func IsWord(word string) bool {
	return standingOf(word, nil) > unrecognised
}

// judgeParts lets a word vouch only for those in its own part of a value such as "Quill (night shift)".
func judgeParts(value string, context map[string]bool) standing {
	whole := judge(table.Words(value), context)
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("()[],;", r) })
	for _, part := range parts {
		if len(parts) > 1 && whole > doubtful && judge(table.Words(part), context) <= doubtful {
			return doubtful
		}
	}
	return whole
}

func judge(words []string, context map[string]bool) standing {
	var vouched, inDoubt, needsCompany, titled, placed bool
	initials := 0
	for i, word := range words {
		switch first, size := utf8.DecodeRuneInString(word); {
		case i > 0 && slices.Contains(titles, words[i-1]) && classOf(word) >= Surname:
			return unrecognised
		case unicode.IsDigit(first):
			initials = -len(words)
		case size == len(word) && unicode.In(first, unicode.Latin, unicode.Greek):
			initials++
		case slices.Contains(personWords, word):
			titled = true
		case slices.Contains(fillers, word), len(words) == 1 && slices.Contains(leftovers, word):
		default:
			switch standing := standingOf(word, context); {
			case standing == recognised && workplace.MatchString(word):
				titled, placed = true, true
			case standing == recognised:
				vouched = true
			case standing == doubtful:
				inDoubt = true
			case slices.Contains(terms()[word], anyWord), classOf(word) == Surname, classOf(word) == Unknown && isAbbreviation(word):
				inDoubt, needsCompany = true, true
			default:
				return unrecognised
			}
		}
	}
	switch {
	case !vouched && (needsCompany || initials > 1 || inDoubt && (titled || initials > 0)):
		return unrecognised
	case vouched || placed:
		return recognised
	case inDoubt:
		return doubtful
	default:
		return neutral
	}
}

func standingOf(word string, context map[string]bool) standing {
	for _, form := range []string{word, strings.TrimSuffix(word, "s")} {
		cues, listed := terms()[form]
		if listed && (form == word || len(form) > 4) &&
			(cues == nil || slices.ContainsFunc(cues, func(cue string) bool { return context[cue] })) {
			return recognised
		}
	}
	switch class := classOf(word); {
	case class == Familiar || class == Learned || class == Unknown && medicalShape.MatchString(word):
		return recognised
	case class == Doubtful:
		return doubtful
	case class == Unknown && len(word) >= shortestDerived:
		if stem := affixes.FindStringSubmatch(word); stem != nil && stem[1] != word {
			return standingOf(stem[1], context)
		}
	}
	return unrecognised
}

// mayBeName reports a word that is not safe among names: any but a term or a long word that is
// nobody's known name, a number or a letter.
func mayBeName(word string) bool {
	const longWord = 10
	class := classOf(word)
	cues, listed := terms()[word]
	return len(word) > 1 && !unicode.IsDigit(rune(word[0])) &&
		(class >= Doubtful || (!listed || cues != nil) && len(word) < longWord)
}
