package table

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The fast path begins after a file's first rows, so each odd line is tried both before and after them.
func TestLateRowsAreReadAsEarlyOnes(t *testing.T) {
	cells := []string{"", "1", "12.5", "12345678", "123456789", "a longer text", `"x"`, `""`, `"a,b"`, `"a""b"`, `" p "`, " 7", "7 ", "é", `="007"`, `5'11"`,
		"\"two\nlines\"", `"12345678"`, "a\tb", "NA", "<5"}
	filler := strings.Repeat("1,2,3\n", 2*rowsToForecast)
	random := rand.New(rand.NewPCG(1, 1))
	var odd strings.Builder
	for range 600 {
		fmt.Fprintf(&odd, "%s,%s,%s%s", cells[random.IntN(len(cells))], cells[random.IntN(len(cells))], cells[random.IntN(len(cells))],
			[]string{"\n", "\r\n", ",\n", "\n,,\n"}[random.IntN(4)])
	}
	early, late := mustRead(t, "a,b,c\n1,2,3\n"+odd.String()+filler, Options{}), mustRead(t, "a,b,c\n1,2,3\n"+filler+odd.String(), Options{})
	wantEqual(t, late.Rows, early.Rows)
	for row := 1; row < early.Rows-2*rowsToForecast; row++ {
		wantEqual(t, late.Line(row+2*rowsToForecast), early.Line(row)+2*rowsToForecast)
		for i, c := range early.Columns {
			wantEqual(t, late.Columns[i].Text(row+2*rowsToForecast), c.Text(row))
		}
	}
}
