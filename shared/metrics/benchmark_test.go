package metrics

import (
	"testing"

	"lbc/shared/binned"
)

func BenchmarkBootstrapWithFollowUp(b *testing.B) {
	censored, _, risks := simulate(100_000, 1)
	order := censored.Order()
	sample := censored.Select(order).Sample(binned.Pick(risks, order))
	for b.Loop() {
		Bootstrap(sample, nil, nil, sample.Resamples())
	}
}
