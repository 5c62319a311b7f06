package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"lbc/wasm/internal/exchange"
	"lbc/wasm/internal/wire"
)

// instance is a running module, called as package exchange describes.
type instance struct {
	cache   wazero.CompilationCache
	runtime wazero.Runtime
	module  api.Module
}

func start(ctx context.Context, module []byte, cacheDir string, memory *linearMemory) (*instance, error) {
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err != nil {
		return nil, fmt.Errorf("the folder for compiled code cannot be used: %w", err)
	}
	ctx = experimental.WithMemoryAllocator(ctx, memory)
	ctx = experimental.WithCompilationWorkers(ctx, goruntime.GOMAXPROCS(0))
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	granted := wazero.NewModuleConfig().WithStartFunctions("_initialize").
		WithSysWalltime().WithSysNanotime().WithRandSource(rand.Reader).WithStderr(os.Stderr)
	started := &instance{cache: cache, runtime: runtime}
	if started.module, err = runtime.InstantiateWithConfig(ctx, module, granted); err != nil {
		return nil, errors.Join(
			fmt.Errorf("the WebAssembly module does not start (%w): delete %s and try again", err, cacheDir),
			started.close(ctx))
	}
	return started, nil
}

func (i *instance) close(ctx context.Context) error {
	return errors.Join(i.runtime.Close(ctx), i.cache.Close(ctx))
}

// call returns the body of an operation's reply, or the failure that it reports. The body lies in
// linearMemory, so it is valid until the next call, and the last one outlives the instance.
func (i *instance) call(ctx context.Context, operation string, request any, files ...[]byte) ([]byte, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	for _, argument := range append([][]byte{encoded}, files...) {
		address, err := i.invoke(ctx, "argument", uint64(len(argument)))
		if err != nil {
			return nil, err
		}
		i.module.Memory().Write(uint32(address), argument)
	}
	span, err := i.invoke(ctx, operation)
	if err != nil {
		return nil, err
	}
	reply, _ := i.module.Memory().Read(uint32(span>>32), uint32(span))
	if reply[0] != exchange.Failed {
		return reply[1:], nil
	}
	var failure wire.Failure
	if err := json.Unmarshal(reply[1:], &failure); err != nil {
		return nil, err
	}
	if failure.Stop != nil {
		return nil, failure.Stop
	}
	return nil, errors.New(failure.Message)
}

func (i *instance) invoke(ctx context.Context, export string, parameters ...uint64) (uint64, error) {
	results, err := i.module.ExportedFunction(export).Call(ctx, parameters...)
	if err != nil {
		return 0, fmt.Errorf("the WebAssembly module stopped, perhaps because the table needs more than its 4 GB "+
			"of memory: try fewer rows or columns (%w)", err)
	}
	return results[0], nil
}
