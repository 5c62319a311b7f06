package metrics

import "testing"

func BenchmarkBootstrapWithFollowUp(b *testing.B) {
	censored, _, risks := simulate(100_000, 1)
	sample := censored.Sample(risks)
	for b.Loop() {
		Bootstrap(sample, nil, nil, sample.Resamples())
	}
}
