# The CUDA backend: see docs/cuda.md. CUDA_HOME is a CUDA 12 or 13 toolkit, or a conda environment.
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(shell command -v nvcc)),/usr/local/cuda)

CUDA_SOURCE = native/internal/nn/backend/cuda
CUDA_BUILD = bin/cuda
CUDA_KERNELS = $(wildcard $(CUDA_SOURCE)/kernels/*)
cuda_folder_of = $(patsubst %/,%,$(dir $(firstword $(wildcard $(1)))))
CUDA_INCLUDE = $(call cuda_folder_of,$(CUDA_HOME)/targets/*/include/cuda.h $(CUDA_HOME)/include/cuda.h)
CUDA_STUBS = $(call cuda_folder_of,$(addprefix $(CUDA_HOME)/,$(addsuffix /stubs/libcuda.so,targets/*/lib lib64 lib/*-linux-gnu)))
CUDA_VERSION = $(shell sed -n 's/^.define CUDA_VERSION //p' $(CUDA_INCLUDE)/cuda.h)
# Go's cache does not look into headers, so the version is among the flags.
CUDA_GO = CGO_ENABLED=1 GOFLAGS='$(GOFLAGS) -tags=lbccuda' CGO_LDFLAGS='-L$(CUDA_STUBS)' \
	CGO_CFLAGS='-O2 -w -DLBC_CUDA=$(CUDA_VERSION) -I$(abspath $(CUDA_SOURCE)/shim) -I$(CUDA_INCLUDE)'

.PHONY: cuda cuda-toolkit test-cuda lint-cuda cuda-check

cuda: module $(CUDA_SOURCE)/kernels.fatbin
	$(CUDA_GO) $(BUILD) -o bin/lbc-cuda ./native/cmd/lbc

cuda-toolkit:
	@test -x '$(CUDA_HOME)/bin/nvcc' -a -n '$(CUDA_INCLUDE)' -a -n '$(CUDA_STUBS)' || { \
		echo 'No CUDA toolkit in $(CUDA_HOME): make cuda needs its nvcc, cuda.h and stubs/libcuda.so, but no GPU.'; \
		echo 'Install CUDA 12 or 13 and set CUDA_HOME. Without root:'; \
		echo '  micromamba create -p $$HOME/cuda -c conda-forge cuda-version=12.9 cuda-nvcc-impl cuda-driver-dev libcublas-dev'; \
		echo '  make cuda CUDA_HOME=$$HOME/cuda'; exit 1; } >&2
	@command -v $(CXX) >/dev/null || { echo 'make cuda needs a C and C++ compiler: install gcc and g++.' >&2; exit 1; }

# This file changes with the toolkit, so that another one rebuilds what depends on it.
$(CUDA_BUILD)/toolkit: cuda-toolkit
	@mkdir -p $(@D); echo $(CUDA_HOME) $(CUDA_VERSION) | cmp -s - $@ || echo $(CUDA_HOME) $(CUDA_VERSION) > $@

$(CUDA_SOURCE)/kernels.fatbin: $(CUDA_KERNELS) $(CUDA_BUILD)/toolkit
	$(CUDA_HOME)/bin/nvcc -fatbin -std=c++17 --threads 0 -I$(CUDA_SOURCE)/kernels -I$(CUDA_INCLUDE) $(NVCCFLAGS) \
		-gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' -o $@ $(CUDA_SOURCE)/kernels/kernels.cu

CUDA_DOUBLES = $(CUDA_BUILD)/doubles
CUDA_DOUBLE_SOURCES = $(wildcard $(CUDA_SOURCE)/doubles/*)
CUDA_HOST = $(CXX) -std=c++17 -O2 -g -Wall -Wextra -shared -fPIC -fno-semantic-interposition -fno-strict-aliasing -fcf-protection=none \
	-fsanitize=alignment,bounds,signed-integer-overflow -fno-sanitize-recover -I$(CUDA_SOURCE)/doubles -isystem $(CUDA_INCLUDE)

$(CUDA_DOUBLES)/libcuda.so.1: $(CUDA_DOUBLE_SOURCES) $(CUDA_KERNELS) $(CUDA_BUILD)/toolkit
	mkdir -p $(@D)
	$(CUDA_HOST) -Wl,-soname,$(@F) -o $@ $(CUDA_SOURCE)/doubles/driver.cc $(CUDA_SOURCE)/doubles/threads.cc -x c++ $(CUDA_SOURCE)/kernels/kernels.cu

$(CUDA_DOUBLES)/libcublasLt.so.12: $(CUDA_DOUBLES)/libcuda.so.1
	$(CUDA_HOST) -o $@ $(CUDA_SOURCE)/doubles/blas.cc $<
	ln -sf $(@F) $(@D)/libcublasLt.so.13

# The tests run on the doubles, also where there is a GPU.
test-cuda: cuda $(CUDA_DOUBLES)/libcublasLt.so.12
	$(CUDA_GO) LBC_CUDA=$(abspath bin/lbc-cuda) go test -trimpath -count=1 \
		-exec 'env LD_LIBRARY_PATH=$(abspath $(CUDA_DOUBLES))' ./$(CUDA_SOURCE) $(TESTFLAGS)

lint-cuda: $(CUDA_SOURCE)/kernels.fatbin
	$(CUDA_GO) golangci-lint run --allow-parallel-runners --build-tags lbccuda ./$(CUDA_SOURCE) ./native/internal/core ./native/bench

# All that a machine with a GPU needs for the checks. DATA is the folder of the benchmark's tables.
CUDA_CHECK = dist/lbc-cuda-check

cuda-check: cuda
	@test -n '$(DATA)' || { echo 'Name the folder with the speed tables: make cuda-check DATA=DIR. docs/performance.md lists them.' >&2; exit 1; }
	mkdir -p $(CUDA_CHECK)
	go run ./native/bench -data '$(DATA)' -write-tokens $(CUDA_CHECK)/tokens.json
	$(CUDA_GO) $(BUILD) -o $(CUDA_CHECK)/bench ./native/bench
	$(CUDA_GO) go test -c -trimpath -ldflags '-s -w' -o $(CUDA_CHECK)/cuda.test ./$(CUDA_SOURCE)
	cp bin/lbc-cuda native/bench/gpu/check native/bench/gpu/random_model.py $(CUDA_CHECK)
	XZ_OPT='-T0 -1' tar -C dist -cJf $(CUDA_CHECK).tar.xz $(notdir $(CUDA_CHECK)) && rm -r $(CUDA_CHECK)
