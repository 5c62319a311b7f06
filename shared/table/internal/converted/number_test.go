package converted

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestNumbersHaveTheDigitsThatStrconvGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		value := math.Round(random.NormFloat64()*math.Pow10(random.IntN(17))) / math.Pow10(random.IntN(7))
		if random.IntN(4) == 0 {
			value = math.Nextafter(value, 2*value)
		}
		if got, want := Number(value, 64), strconv.FormatFloat(value, 'f', -1, 64); got != want && (got != "0" || want != "-0") {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
