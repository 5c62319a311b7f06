package vocabulary

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"io"
	"slices"
	"strings"
	"sync"
)

// Class is what the lexicon says of a word. It follows the word on its line.
type Class byte

// The classes.
const (
	Unknown Class = 0
	// Familiar and Learned words are nobody's name. Only familiar ones are abbreviated.
	Familiar Class = '1'
	Learned  Class = '2'
	// Doubtful is a word that is a rare name, or so short and obscure that it may be one somewhere.
	Doubtful Class = '3'
	// Surname is a word that is a fairly common surname. It counts only beside another word.
	Surname Class = '4'
	// Name is a word that is a very common name, or a name that could pass for an abbreviation.
	Name Class = '5'
)

//go:embed lexicon.gz
var packedLexicon []byte

// lexicon holds the sorted lines, each a word, a space and its class.
var lexicon = sync.OnceValue(func() []string {
	var text bytes.Buffer
	reader, err := gzip.NewReader(bytes.NewReader(packedLexicon))
	if err == nil {
		_, err = io.Copy(&text, reader) //nolint:gosec // The file is our own.
	}
	if err != nil {
		panic(err)
	}
	return expand(text.Bytes())
})

// Shorten writes each of the sorted lines as its change from the one before, which nearly halves the page's
// download of them: a byte that counts the letters to take off that word, the letters to add, and the class.
func Shorten(lines []string) (changes []byte) {
	last := ""
	for _, line := range lines {
		word, class, _ := strings.Cut(line, " ")
		kept := 0
		for kept < min(len(word), len(last)) && word[kept] == last[kept] {
			kept++
		}
		changes = append(append(changes, byte(len(last)-kept)), word[kept:]+class...) //nolint:gosec // Words are short.
		last = word
	}
	return changes
}

func expand(changes []byte) []string {
	var word []byte
	text := make([]byte, 0, 3*len(changes))
	for i := 0; i < len(changes); i++ {
		word = word[:len(word)-int(changes[i])]
		for i++; changes[i] >= 'a'; i++ {
			word = append(word, changes[i])
		}
		text = append(append(text, word...), ' ', changes[i], '\n')
	}
	return strings.Split(string(text[:len(text)-1]), "\n")
}

// startingWith returns the lines that have the prefix.
func startingWith(prefix string) []string {
	lines := lexicon()
	first, _ := slices.BinarySearch(lines, prefix)
	last, _ := slices.BinarySearch(lines, prefix+"\xff")
	return lines[first:last]
}

func classOf(word string) Class {
	if lines := startingWith(word + " "); len(lines) > 0 {
		return Class(lines[0][len(word)+1])
	}
	return Unknown
}

// isAbbreviation reports a familiar word that was cut short, or lost some vowels.
func isAbbreviation(word string) bool {
	return len(word) > 1 && slices.ContainsFunc(startingWith(word[:1]), func(line string) bool {
		return Class(line[len(line)-1]) == Familiar && Abbreviates(word, line)
	})
}

// Abbreviates reports whether short is the beginning of the word, less any of its vowels.
func Abbreviates(short, word string) bool {
	for i := 0; i < len(word) && short != ""; i++ {
		if word[i] == short[0] {
			short = short[1:]
		} else if !strings.Contains("aeiou", word[i:i+1]) {
			return false
		}
	}
	return short == ""
}
