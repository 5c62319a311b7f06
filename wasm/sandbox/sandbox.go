// Package sandbox runs the page's WebAssembly module under wazero. The module gets a clock, random
// bytes and standard error. It has no files, no environment and no network.
package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/table/formats"
	"lbc/wasm/internal/wire"
)

// Input is a file to prepare: for Model if there is one, and otherwise for training.
type Input struct {
	Data []byte
	// Dictionary, Joined, Model and Site are optional.
	Dictionary []byte
	Joined     [][]byte
	Settings   prepare.Settings
	Model      *card.Model
	Site       *card.Site
}

// Output is what the module made of a file.
type Output struct {
	// Table is the prepared table's JSON, byte for byte as the page saves it.
	Table []byte
	// Result is what stays on the device. Its Table is nil.
	Result       *prepare.Result
	ModuleSHA256 string
}

// Prepare runs the module on one file. Compiled code is kept in cacheDir. A table that needs a
// decision gives a *prepare.Stop, as it does natively.
func Prepare(ctx context.Context, module []byte, cacheDir string, input Input) (*Output, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	type outcome struct {
		output *Output
		err    error
	}
	// wazero can interrupt a module, but only by making it four times slower. So a cancelled run is
	// left to finish unheard.
	done := make(chan outcome, 1)
	go func() {
		output, err := run(context.WithoutCancel(ctx), module, cacheDir, input)
		done <- outcome{output, err}
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case outcome := <-done:
		return outcome.output, outcome.err
	}
}

func run(ctx context.Context, module []byte, cacheDir string, input Input) (_ *Output, err error) {
	instance, err := start(ctx, module, cacheDir, newMemory(len(input.Data)))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, instance.close(ctx)) }()

	choices := wire.Choices{Settings: input.Settings, SendOutcomes: input.Settings.SendOutcomes}
	if _, err := instance.call(ctx, "purpose", wire.Purpose{Model: input.Model, Site: input.Site}); err != nil {
		return nil, err
	}
	files := append([][]byte{input.Data, input.Dictionary}, input.Joined...)
	for i, file := range files {
		// The page runs this same function in a second module.
		if files[i], err = formats.Convert(file, input.Settings.Encoding); err != nil {
			return nil, err
		}
	}
	if _, err := instance.call(ctx, "read", choices, files...); err != nil {
		return nil, err
	}
	if _, err := instance.call(ctx, "prepare", choices); err != nil {
		return nil, err
	}
	digest := sha256.Sum256(module)
	output := &Output{ModuleSHA256: hex.EncodeToString(digest[:])}
	kept, err := instance.call(ctx, "kept", nil)
	if err == nil {
		err = json.Unmarshal(kept, &output.Result)
	}
	if err == nil {
		output.Table, err = instance.call(ctx, "table", nil)
	}
	return output, err
}
