PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PYTHON ?= python3
WHEELS ?= dist
DATA ?= ../shared/suite/tables

BUILD = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
BUILD_MODULE = GOOS=wasip1 GOARCH=wasm go build -trimpath -buildvcs=false -ldflags '-s -w' -buildmode=c-shared
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
SHA256 = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
PYTHON_SOURCES = $(shell find python native -name '*.py' -not -path 'python/tests/*')
INTEGRATION_FILES = $(shell grep -rl '^//go:build.*integration' ./native)
INTEGRATION_TESTS = $(shell sed -n 's/^func \(Test[[:alnum:]_]*\).*/\1/p' $(INTEGRATION_FILES) | paste -sd '|' -)
STAGE = $(@:.tar.gz=)
FOR_PLATFORM = CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*))
PACK = tar -C dist -czf $@ $(notdir $(STAGE)) && rm -r $(STAGE)

.PHONY: build module demo test test-race test-neon test-integration test-wheel lint bench accuracy install dist wheel clean

build: module
	CGO_ENABLED=0 $(BUILD) -o bin/lbc ./native/cmd/lbc

# The command embeds the module, so this comes first. Go's own cache decides what is out of date.
module:
	$(BUILD_MODULE) -o lbc.wasm ./wasm
	$(BUILD_MODULE) -o lbc-formats.wasm ./wasm/formats

demo: build
	bin/lbc example demo
	bin/lbc train demo/hospital_a.csv --dictionary demo/dictionary.csv --target heart_disease \
		--question "Does this patient have heart disease?" --out demo/model
	bin/lbc adapt demo/model demo/hospital_b.csv --dictionary demo/dictionary.csv --out demo/site.json
	bin/lbc predict demo/model demo/hospital_b.csv --site demo/site.json --id patient_id --out demo/predictions.csv
	bin/lbc evaluate demo/model demo/hospital_b.csv --site demo/site.json --report demo/report.html
	head -n 6 demo/predictions.csv
	@echo "The paper's method, which tunes a language model with LoRA, briefly:"
	bin/lbc train demo/hospital_a.csv --dictionary demo/dictionary.csv --target heart_disease \
		--question "Does this patient have heart disease?" --method paper --max-steps 40 --out demo/paper
	bin/lbc predict demo/paper demo/hospital_b.csv --dictionary demo/dictionary.csv --id patient_id --out demo/paper.csv
	head -n 6 demo/paper.csv

test: module
	go test ./...

test-race:
	CGO_ENABLED=1 go test -race ./native ./native/internal/nn/backend/cpu ./shared/bulk ./shared/table ./shared/metrics \
		./bridge ./native/internal/serve/jobs ./native/internal/serve/store ./native/internal/serve/server
	CGO_ENABLED=1 go test -race ./native/internal/learn/auto -run 'Threads|Overrides'

# The portable kernels are left to `make test`: arm64 uses them only with `-tags purego`.
test-neon:
	GOARCH=arm64 go test -exec qemu-aarch64 -skip '/portable' ./native/internal/nn/backend/cpu/...

# Needs Chromium, llama.cpp, `npm ci`, the packages in .ci/requirements.txt and the Hugging Face Hub.
test-integration: module test-wheel
	PYTHON=$(PYTHON) go test -p 1 -tags integration -run '^($(INTEGRATION_TESTS))$$' $(sort $(dir $(INTEGRATION_FILES)))

# Installs this machine's wheel in a fresh environment outside the checkout, and tests it there.
test-wheel:
	set -e; place=$$(mktemp -d); trap 'rm -r "$$place"' EXIT; \
	$(MAKE) wheel-$$(go env GOOS)-$$(go env GOARCH) WHEELS=$$place; \
	$(PYTHON) -m venv --without-pip $$place/env; \
	$(PYTHON) -m pip --python $$place/env install --quiet --disable-pip-version-check --no-compile \
		-r python/tests/requirements.txt $$place/*.whl; \
	cp python/tests/*.py $$place; cd $$place; env/bin/python -m pytest --quiet $(PYTESTFLAGS)

lint:
	go vet ./...
	GOOS=wasip1 GOARCH=wasm go vet ./wasm ./wasm/formats
	golangci-lint run
	cd native/internal/nn/backend/cpu/kernel/generate && golangci-lint run
	npm run lint
	ruff check
	mypy $(filter-out %/testdata/generate.py,$(PYTHON_SOURCES))
	for script in $(filter %/testdata/generate.py,$(PYTHON_SOURCES)); do mypy $$script || exit 1; done

# DATA holds the four public tables that docs/performance.md lists. PYTHON needs torch, transformers and peft.
bench:
	go run ./native/bench -data '$(DATA)' -python '$(PYTHON)' $(BENCHFLAGS)

# SUITE holds tasks.json, tables/ and baselines.csv. SUITEFLAGS are those of `go run ./native/bench/suite -help`.
accuracy: build
	go run ./native/bench/suite -suite '$(SUITE)' $(SUITEFLAGS)

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/lbc "$(DESTDIR)$(PREFIX)/bin/lbc"

dist: $(PLATFORMS:%=dist/lbc-$(VERSION)-%.tar.gz) dist/lbc-$(VERSION)-page.tar.gz
	cd dist && $(SHA256) $(notdir $^) > SHA256SUMS

dist/lbc-$(VERSION)-page.tar.gz: module
	mkdir -p $(STAGE)
	cp -R index.html web lbc.wasm lbc-formats.wasm LICENSE NOTICE $(STAGE)
	$(PACK)

dist/lbc-$(VERSION)-%.tar.gz: module
	mkdir -p $(STAGE)
	$(FOR_PLATFORM) $(BUILD) -o $(STAGE)/ ./native/cmd/lbc
	cp -R README.md CHANGELOG.md LICENSE NOTICE docs $(STAGE)
	$(PACK)

wheel: $(PLATFORMS:%=wheel-%)

wheel-%: module
	$(FOR_PLATFORM) $(BUILD) -o bin/$*/ ./native/cmd/lbc
	LBC_VERSION='$(VERSION)' LBC_PLATFORM=$* LBC_PROGRAM_DIR='$(CURDIR)/bin/$*' \
		$(PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir '$(WHEELS)' ./python

clean:
	rm -rf bin dist lbc.wasm lbc-formats.wasm

include cuda.mk
