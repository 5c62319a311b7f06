// Command generate writes the lexicon to standard output. ../README.md says how to run it.
package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lbc/shared/internal/vocabulary"
	"lbc/shared/table"
)

const (
	// An obscure word of up to shortWord letters may well be a name in a language that the lists lack.
	shortWord = 6
	// The census's names come by frequency. These are the ranks up to which they count as very and fairly common.
	commonSurnames, commonGivenNames, fairlyCommon = 600, 1000, 4000
)

var (
	plainWord = regexp.MustCompile(`^[a-z]{2,}$`)
	quoted    = regexp.MustCompile(`"([^"\n]+)"`)
	// medicalSenses are WordNet's files of acts, animals, artifacts, the body, food, processes, states and substances.
	medicalSenses = regexp.MustCompile(`(?m)^\d{8} (?:01|04|05|06|08|13|22|26|27) [an] \w\w (.*?) \d{3} (.*)$`)
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(folder string) error {
	var faults []error
	read := func(patterns ...string) string {
		var text strings.Builder
		for _, pattern := range patterns {
			paths, err := filepath.Glob(filepath.Join(folder, pattern))
			if len(paths) == 0 {
				err = fmt.Errorf("%s has no %s", folder, pattern)
			}
			faults = append(faults, err)
			for _, path := range paths {
				data, err := os.ReadFile(path)
				text.Write(data)
				faults = append(faults, err)
			}
		}
		return text.String()
	}
	scowl := func(sizes string) []string {
		const lists = "usr/share/dict/scowl/"
		words := strings.Fields(read(lists+"english-words."+sizes, lists+"american-words."+sizes, lists+"british-words."+sizes))
		return slices.DeleteFunc(words, func(word string) bool { return !plainWord.MatchString(word) })
	}

	classes := map[string]vocabulary.Class{}
	rare := slices.DeleteFunc(scowl("[67]0"), func(word string) bool { return len(word) <= shortWord+2 })
	for _, word := range slices.Concat(scowl("[45][05]"), rare, medicalWords(read("usr/share/wordnet/data.noun", "usr/share/wordnet/data.adj"))) {
		if classes[word] = vocabulary.Learned; len(word) <= shortWord {
			classes[word] = vocabulary.Doubtful
		}
	}
	familiar := scowl("[123][05]")
	for _, word := range familiar {
		classes[word] = vocabulary.Familiar
	}
	names := map[string]vocabulary.Class{}
	for _, text := range quoted.FindAllStringSubmatch(read("faker/providers/person/*/__init__.py"), -1) {
		if words := table.Words(text[1]); len(words) == 1 && text[1] != strings.ToLower(text[1]) && plainWord.MatchString(words[0]) {
			names[words[0]] = vocabulary.Doubtful
		}
	}
	for file, common := range map[string]int{"all.last": commonSurnames, "male.first": commonGivenNames, "female.first": commonGivenNames} {
		for rank, line := range slices.Collect(strings.Lines(read("names/dist." + file))) {
			class := vocabulary.Doubtful
			if rank < common {
				class = vocabulary.Name
			} else if rank < fairlyCommon && common == commonSurnames {
				class = vocabulary.Surname
			}
			name := strings.ToLower(strings.Fields(line)[0])
			names[name] = max(names[name], class)
		}
	}
	// One of the commonest words is far likelier than a rare name.
	for _, word := range scowl("10") {
		if names[word] == vocabulary.Doubtful && len(word) > 3 {
			delete(names, word)
		}
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	markNames(classes, names, familiar)
	return write(os.Stdout, classes)
}

// medicalWords returns the words in lower case, and the trade names of drugs.
func medicalWords(wordnet string) (words []string) {
	for _, sense := range medicalSenses.FindAllStringSubmatch(wordnet, -1) {
		for lemma := range strings.FieldsSeq(sense[1]) {
			if strings.Contains(sense[2], "trade name") && !strings.Contains(lemma, "_") {
				lemma = strings.ToLower(lemma)
			}
			words = append(words, strings.FieldsFunc(lemma, func(r rune) bool { return r == '_' || r == '-' })...)
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return len(word) <= 3 || !plainWord.MatchString(word) })
}

// markNames keeps only the names that could pass for a word or an abbreviation.
func markNames(classes, names map[string]vocabulary.Class, familiar []string) {
	byInitial := map[byte][]string{}
	for _, word := range familiar {
		byInitial[word[0]] = append(byInitial[word[0]], word)
	}
	for name, class := range names {
		if classes[name] != vocabulary.Unknown {
			classes[name] = class
		} else if slices.ContainsFunc(byInitial[name[0]], func(word string) bool { return vocabulary.Abbreviates(name, word) }) {
			classes[name] = vocabulary.Name
		}
	}
}

func write(out io.Writer, classes map[string]vocabulary.Class) error {
	var lines []string
	for word, class := range classes {
		lines = append(lines, word+" "+string(rune(class)))
	}
	slices.Sort(lines)
	packer, _ := gzip.NewWriterLevel(out, gzip.BestCompression)
	_, err := packer.Write(vocabulary.Shorten(lines))
	return errors.Join(err, packer.Close())
}
