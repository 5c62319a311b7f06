package metrics

import (
	"reflect"
	"runtime"
	"testing"
)

func TestIntervalsDoNotDependOnTheCores(t *testing.T) {
	censored, _, risks := simulate(1000, 1)
	on := func(cores int) []any {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return []any{
			Bootstrap(censored.Sample(risks), nil, nil, 200),
			censored.Incidence([]float64{censored.Horizon}, nil, 200),
			censored.NetBenefits(risks, []float64{0.1, 0.3}, nil, 200),
		}
	}
	if one, three := on(1), on(3); !reflect.DeepEqual(one, three) {
		t.Errorf("one core gives %+v, and three %+v", one, three)
	}
}
