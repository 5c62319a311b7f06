//go:build wasip1

// Command wasm is the WebAssembly module that prepares tables on the user's device. Package exchange
// describes how to call it, and package session what each export does.
package main

import (
	"lbc/wasm/internal/exchange"
	"lbc/wasm/internal/session"
	"lbc/wasm/internal/wire"
)

var current session.Session

func main() {}

//go:wasmexport example
func example() uint64 { return answer(current.Example) }

//go:wasmexport settings
func settings() uint64 {
	return answer(func(struct{}) (any, error) { return current.Settings(struct{}{}, exchange.Arguments[1]) })
}

//go:wasmexport site
func site() uint64 {
	return answer(func(struct{}) (any, error) { return current.Site(struct{}{}, exchange.Arguments[1]) })
}

//go:wasmexport identify
func identify() uint64 {
	return answer(func(dropped int) (string, error) { return current.Identify(dropped, exchange.Arguments[1]) })
}

//go:wasmexport limit
func limit() uint64 { return answer(current.Limit) }

//go:wasmexport read
func read() uint64 {
	size := len(exchange.Arguments[1])
	for _, joined := range exchange.Arguments[3:] {
		size += len(joined) / 4 // Most of its cells are never read as values.
	}
	makeRoom(size)
	return perform(func(choices wire.Choices) error {
		return current.Read(choices, exchange.Arguments[1], exchange.Arguments[2], exchange.Arguments[3:]...)
	})
}

//go:wasmexport close
func closeFile() uint64 { return perform(current.Close) }

//go:wasmexport purpose
func purpose() uint64 { return perform(current.Purpose) }

//go:wasmexport untrained
func untrained() uint64 { return answer(current.Untrained) }

//go:wasmexport screen
func screen() uint64 { return answer(current.Screen) }

//go:wasmexport prompt
func prompt() uint64 { return answer(current.Prompt) }

//go:wasmexport verbalizer
func verbalizer() uint64 { return answer(current.Verbalizer) }

//go:wasmexport verbalize
func verbalize() uint64 { return answer(current.Verbalize) }

//go:wasmexport prepare
func prepareTable() uint64 { return answer(current.Prepare) }

//go:wasmexport table
func table() uint64 { return answer(current.Table) }

//go:wasmexport kept
func kept() uint64 { return answer(current.Kept) }

//go:wasmexport readEffects
func readEffects() uint64 {
	return answer(func(struct{}) (any, error) { return current.ReadEffects(struct{}{}, exchange.Arguments[1]) })
}

//go:wasmexport writeEffects
func writeEffects() uint64 { return answer(current.WriteEffects) }

//go:wasmexport form
func form() uint64 { return answer(current.Form) }

//go:wasmexport patient
func patient() uint64 { return answer(current.Patient) }

//go:wasmexport predictions
func predictions() uint64 { return answer(current.Predictions) }

//go:wasmexport merge
func merge() uint64 { return answer(current.Merge) }

//go:wasmexport profile
func profile() uint64 { return answer(current.Profile) }

//go:wasmexport appraise
func appraise() uint64 { return answer(current.Appraise) }

//go:wasmexport offer
func offer() uint64 { return perform(current.Offer) }

//go:wasmexport keepsake
func keepsake() uint64 { return answer(current.Keepsake) }

//go:wasmexport adapt
func adapt() uint64 { return answer(current.Adapt) }

//go:wasmexport predict
func predict() uint64 { return answer(current.Predict) }

//go:wasmexport validate
func validate() uint64 { return answer(current.Validate) }

//go:wasmexport gather
func gather() uint64 { return perform(current.Gather) }

//go:wasmexport scoreAsked
func scoreAsked() uint64 { return answer(current.ScoreAsked) }

//go:wasmexport answer
func resume() uint64 { return answer(current.Answer) }

//go:wasmexport unpack
func unpack() uint64 {
	return answer(func(struct{}) (any, error) { return current.Unpack(struct{}{}, exchange.Arguments[1]) })
}

//go:wasmexport score
func score() uint64 { return answer(current.Score) }

//go:wasmexport describe
func describe() uint64 { return answer(current.Describe) }
