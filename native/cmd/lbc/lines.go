package main

import (
	"bytes"
	"cmp"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"lbc/shared/prepare"
)

// linesPerBatch is how many lines a core encodes at a time.
const linesPerBatch = 1024

// writeRows writes a JSON line per prepared row, in the file's order and numbered as predictions are.
// Encoding explanations takes longer than predicting, so line is called on that many threads: all
// cores, for zero.
func writeRows(stdout io.Writer, path string, threads int, result *prepare.Result, line func(number, row int) any) error {
	encode := func(out io.Writer, rows []int) error {
		encoder := jsonLines(out)
		for _, row := range rows {
			if err := encoder.Encode(line(result.Order[row]+1, row)); err != nil {
				return err
			}
		}
		return nil
	}
	return writeOutput(stdout, path, func(out io.Writer) error {
		cores := runtime.GOMAXPROCS(0)
		buffers := make([]bytes.Buffer, min(cores, cmp.Or(max(threads, 0), cores)))
		for rows := range slices.Chunk(result.InputOrder(), len(buffers)*linesPerBatch) {
			var group errgroup.Group
			for i, batch := range slices.Collect(slices.Chunk(rows, linesPerBatch)) {
				group.Go(func() error { return encode(&buffers[i], batch) })
			}
			if err := group.Wait(); err != nil {
				return err
			}
			for i := range buffers {
				if _, err := buffers[i].WriteTo(out); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
