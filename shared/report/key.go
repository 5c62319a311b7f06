package report

import (
	"encoding/binary"
	"slices"

	"lbc/shared/binned"
	"lbc/shared/card"
	"lbc/shared/internal/twins"
	"lbc/shared/prepare"
)

// Key recognises the labelled rows of a table by their outcomes and known columns. It can tell whether
// a given patient is among them, so it stays on the device that holds the table, and is no part of a model.
type Key []byte

// Keys returns the key of the table with a binned.Table.Digest, or nil if this device has none.
type Keys func(digest string) Key

const markBytes = 8

// NewKey returns the key of a table's labelled rows.
func NewKey(result *prepare.Result) Key {
	rows, marks := markRows(result)
	var key Key
	for _, mark := range oncePerPatient(result, rows, marks) {
		key = binary.LittleEndian.AppendUint64(key, mark)
	}
	return key
}

// CentreKey is NewKey for the rows that a centre gave. It goes under the centre's digest.
func CentreKey(centre card.Centre, result *prepare.Result) Key {
	own := *result
	own.Table = centre.Own(result.Table)
	return NewKey(&own)
}

// markRows returns the labelled rows, and a hash of each. It passes over those with a limit such as
// ">60", which has another cell in a training table.
func markRows(result *prepare.Result) (rows []int, marks []uint64) {
	known, predictors := result.Table.Schema.Known(), result.Table.Schema.Predictors()
	for row, label := range result.Labels {
		if label == binned.Unlabelled || slices.ContainsFunc(result.Table.Rows[row][:known], binned.Cell.IsLimit) {
			continue
		}
		rows, marks = append(rows, row), append(marks, twins.Mark(label, result.Table.Rows[row], predictors))
	}
	return rows, marks
}

// oncePerPatient keeps a patient's like rows from passing for rows that many patients share.
func oncePerPatient(result *prepare.Result, rows []int, marks []uint64) []uint64 {
	if result.Patients == nil {
		return marks
	}
	var distinct []uint64
	seen := map[[2]uint64]bool{}
	for i, mark := range marks {
		if pair := [2]uint64{uint64(result.Patients[rows[i]]), mark}; !seen[pair] {
			seen[pair], distinct = true, append(distinct, mark)
		}
	}
	return distinct
}

// Find returns the table's labelled rows that may be the key's, if chance does not explain them. Where
// many patients look alike, it cannot say which are the key's, and returns them all.
func (k Key) Find(result *prepare.Result) []int {
	// commonTwins is the share of look-alikes from which leaving matches out would bias the rest.
	const commonTwins = 0.2
	if len(k) < markBytes {
		return nil
	}
	kept, here, size := map[uint64]int{}, map[uint64]int{}, len(k)/markBytes
	for mark := range slices.Chunk(k[:size*markBytes], markBytes) {
		kept[binary.LittleEndian.Uint64(mark)]++
	}
	rows, marks := markRows(result)
	distinct := oncePerPatient(result, rows, marks)
	for _, mark := range distinct {
		here[mark]++
	}
	lone, surprising := twins.Compare(kept, here, float64(len(distinct))/float64(size))
	if !surprising {
		return nil
	}
	cleared := map[int]bool{}
	for i, row := range rows {
		cleared[row] = kept[marks[i]] == 0 && lone >= (1-commonTwins)*float64(size)
	}
	return slices.DeleteFunc(labelledRows(result), func(row int) bool { return cleared[row] })
}
