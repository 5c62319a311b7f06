package table

import (
	"path"
	"slices"
	"strings"

	"lbc/shared/table/internal/icd"
)

var procedureWords = wordSet("procedure procedures proc procs operation operations pcs")

// holdsProcedures reports procedures under a header such as icd_code. ICD-9 writes them as it does diagnoses,
// so where no ICD-10 code tells, only the file's name can.
func (c *Column) holdsProcedures() bool {
	saysDiagnoses := func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return diagnosisWords[word] && !strings.HasPrefix(word, "icd") })
	}
	if !strings.HasPrefix(c.key, "icd") || !strings.HasSuffix(c.key, "code") || saysDiagnoses(Words(c.Name)) {
		return false
	}
	lead := 0
	for _, cell := range c.sampleCodes() {
		if icd.IsProcedure(cell) {
			lead++
		} else if code, ok := icd.Parse(cell); ok && code.Version == 10 {
			lead--
		}
	}
	file := Words(path.Base(strings.ReplaceAll(c.table.name, `\`, "/")))
	return lead > 0 || lead == 0 && !saysDiagnoses(file) && slices.ContainsFunc(file, func(word string) bool { return procedureWords[word] })
}
