package class

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

func TestThePathsPointsAreGonums(t *testing.T) {
	points, weights := make([]float64, len(pathPoints)), make([]float64, len(pathPoints))
	quad.Legendre{}.FixedLocations(points, weights, 0, 1)
	slices.Reverse(points)
	if !floats.EqualApprox(points, pathPoints, 1e-14) || !floats.EqualApprox(weights, pathWeights, 1e-14) {
		t.Errorf("got %v and %v, want %v and %v", pathPoints, pathWeights, points, weights)
	}
}
