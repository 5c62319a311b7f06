package table

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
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

// With several cores, stretches of a large file begin wherever a line does, even inside a quoted cell.
func TestCoresDoNotChangeWhatIsRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	random := rand.New(rand.NewPCG(2, 2))
	var file strings.Builder
	var want []string
	file.WriteString("a,b,c\n")
	for line := 2; file.Len() < 5*stretchBytes; {
		cell := strings.Repeat("x", random.IntN(400))
		if stretch := file.Len() / stretchBytes; stretch%3 == 1 {
			cell = strings.Repeat("y,\n", 150) + "y"
		}
		want = append(want, fmt.Sprint(line, " ", line, cell, " 7"))
		row := fmt.Sprintf("%d,\"%s\",7%s", line, cell, []string{"\n", "\r\n", "\n\n", ",\n"}[random.IntN(4)])
		file.WriteString(row)
		line += strings.Count(row, "\n")
	}
	for _, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		read := mustRead(t, file.String(), Options{})
		wantEqual(t, read.Rows, len(want))
		for row := range want {
			wantEqual(t, fmt.Sprint(read.Line(row), " ", read.Columns[0].Text(row), read.Columns[1].Text(row), " ", read.Columns[2].Text(row)), want[row])
		}
		_, err := Read([]byte(file.String()+"1,\"open\n"+strings.Repeat("1,2,3\n", 100)), Options{})
		wantEqual(t, fmt.Sprint(err), misplacedQuote(strings.Count(file.String(), "\n")+1).Error())
	}
}

// FuzzPlainRows holds the fast path to the general one.
func FuzzPlainRows(f *testing.F) {
	f.Add("1,\"a\",3\r\n,,\n \"b\" ,5'11\",\"c,\n\"\n\"big\" mass,x\",123456789\n1,2\n3,4,5,6\n")
	f.Fuzz(func(t *testing.T, rows string) {
		text := []byte("a,b,c\n" + rows + "\n" + strings.Repeat("1,2,3\n", 4))
		var read [2]string
		for i := range read {
			g, reader := &grid{separator: ','}, newRecordReader(text, ',')
			var err error
			if i > 0 {
				err = g.readRows(reader, func() bool { return len(g.lines) == 0 })
			}
			if err = cmp.Or(err, g.readRows(reader, func() bool { return true })); err != nil {
				read[i] = err.Error()
				continue
			}
			for row, line := range g.lines {
				read[i] += fmt.Sprintf("%d %d %q\n", line, g.widths[row], g.row(row))
			}
			read[i] += fmt.Sprint(g.gaps)
		}
		wantEqual(t, read[1], read[0])
	})
}
