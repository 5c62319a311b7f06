package formats

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"lbc/shared/table"
)

// BenchmarkRead reads 20 measurements and 10 codes a row. Its time per cell should not grow with the rows.
func BenchmarkRead(b *testing.B) {
	const columns = 30
	for _, format := range slices.Sorted(maps.Keys(writers)) {
		sizes := []int{100_000, 1_000_000}
		if format == "xls" || format == "ods" {
			sizes = []int{6_500, 65_000}
		}
		for _, size := range sizes {
			b.Run(fmt.Sprint(format, "/", size), func(b *testing.B) {
				random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, size*columns)
				for i := range values {
					if values[i] = float64(random.IntN(3)); i%columns < 20 {
						values[i] = math.Round(10000+2000*random.NormFloat64()) / 100
					}
				}
				file := writers[format](slices.Collect(slices.Chunk(values, columns)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := table.Read(file, table.Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*size*columns), "ns/cell")
			})
		}
	}
}
