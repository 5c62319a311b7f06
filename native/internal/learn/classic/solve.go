package classic

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"lbc/shared/score"
)

var errUnsolvable = errors.New("the columns' effects cannot be combined")

// Solve returns a ridge regression's coefficients from its products and moments. It adds the ridge, by
// coefficient, to the products' diagonal.
func Solve(products *mat.SymDense, ridge func(int) float64, moments *mat.Dense) (*mat.Dense, error) {
	factor, err := factorise(products, ridge)
	if err != nil {
		return nil, err
	}
	var solution mat.Dense
	return &solution, factor.SolveTo(&solution, moments)
}

func factorise(products *mat.SymDense, ridge func(int) float64) (*mat.Cholesky, error) {
	for i := range products.SymmetricDim() {
		products.SetSym(i, i, products.At(i, i)+ridge(i))
	}
	var factor mat.Cholesky
	if !factor.Factorize(products) {
		return nil, errUnsolvable
	}
	return &factor, nil
}

// priorRidge is a multiple of the shapes' prior precisions.
func priorRidge(shapes []score.Shape, multiple float64) func(int) float64 {
	return func(i int) float64 { return multiple / shapes[i].Prior }
}
