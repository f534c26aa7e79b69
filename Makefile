# Needs Go, make and a C compiler. CONTRIBUTING.md describes the targets.

GO ?= go
TINYBUS_SERIES ?= 0.3
GOLANGCI_LINT_VERSION := v2.15.0
FUZZTIME ?= 30s

# The git tag is the one source of the version. A commit after a tag adds its
# distance and hash, and "git archive" writes the same into archived.txt. With
# no tag the version is 0.0.0-dev.
ifeq ($(origin VERSION),undefined)
DESCRIBE := git describe --tags --dirty --abbrev=7 --match 'v[0-9]*.[0-9]*.[0-9]*' --exclude '*+*' 2>/dev/null
TAG := $(filter v%,$(shell $(if $(wildcard .git),$(DESCRIBE),cat internal/version/archived.txt)))
VERSION := $(or $(TAG:v%=%),0.0.0-dev)
endif

GOOS := $(shell $(GO) env GOOS)
EXE := $(if $(filter windows,$(GOOS)),.exe)
LIBRARY_windows := tinyeventqueues.dll
LIBRARY_darwin := libtinyeventqueues.dylib
LIBRARY := $(or $(LIBRARY_$(GOOS)),libtinyeventqueues.so)

# OUT is where build writes, so that a cross build can have a folder of its own.
OUT ?= build
GOLANGCI_LINT := build/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint$(EXE)
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

# Unless the C linker strips too, zig stamps each Windows library differently.
STRIP := -s -w $(if $(EXE),-extldflags=-s)
BUILD_FLAGS := -trimpath -ldflags '$(STRIP) $(if $(BUILD_ID),-buildid=$(BUILD_ID)) -X github.com/tinyhumansai/tinyeventqueues/internal/version.Version=$(VERSION)'

# The descriptor is static C, so it is told at compile time. Its triple follows
# the C compiler's target unless TINYBUS_TRIPLE is set.
DESCRIPTOR_FLAGS := -DTINYEVENTQUEUES_VERSION="$(VERSION)" \
	-DTINYBUS_SERIES_MAJOR=$(word 1,$(subst ., ,$(TINYBUS_SERIES))) \
	-DTINYBUS_SERIES_MINOR=$(word 2,$(subst ., ,$(TINYBUS_SERIES))) \
	-DTINYBUS_COMPILER="$(firstword $(shell $(GO) env GOVERSION))" \
	$(if $(TINYBUS_TRIPLE),-DTINYBUS_TRIPLE="$(TINYBUS_TRIPLE)")

.PHONY: build library program run test test-real-time test-fake-time test-library cover soak fuzz bench lint vendor clean

build: library program

# A host refuses a library that the modules.toml beside it does not match.
library:
	CGO_ENABLED=1 CGO_CFLAGS='$(shell $(GO) env CGO_CFLAGS) $(DESCRIPTOR_FLAGS)' \
		$(GO) build $(BUILD_FLAGS) -buildmode=c-shared -o '$(OUT)/$(LIBRARY)' ./module
	@cd '$(OUT)' && rm -f $(basename $(LIBRARY)).h && sum=$$($(SHA256) $(LIBRARY)) && \
		printf '"%s" = "%s"\n' $(LIBRARY) "$${sum%% *}" > modules.toml

program:
	$(GO) build $(BUILD_FLAGS) -o '$(OUT)/tinyeventqueues$(EXE)' ./cmd/tinyeventqueues

run: library
	@$(GO) run -trimpath ./examples/demo -library '$(OUT)/$(LIBRARY)' -series $(TINYBUS_SERIES) $(if $(EVENTS),-events "$$EVENTS")

# The tests of these packages run servers, processes or a browser, and so spend much of
# their time waiting. The longest come first, so that none is left to finish alone.
REAL_TIME = ./test/failover ./storage/mongodb ./storage/nats ./test/backends ./module ./test/reliability \
	./test/compat ./bus/... ./cmd/... ./examples/...
# The others mostly compute, and take their time from fake clocks.
FAKE_TIME = $(filter-out $(shell $(GO) list $(REAL_TIME)),$(shell $(GO) list ./pipeline/internal/engine ./storage/... ./...))

# The two kinds run side by side, and the second takes only the CPU that the first leaves.
# The lint target vets. .ci/test adds the race detector and coverage, and runs the long
# sweeps in full, of which -short runs a part.
GO_TEST = $(GO) test -trimpath -vet=off -short $(TESTFLAGS)
test:
	@$(MAKE) --no-print-directory -j2 test-real-time test-fake-time

test-real-time: test-library
	@TINYEVENTQUEUES_TEST_LIBRARY='$(abspath build/test/$(LIBRARY))' $(GO_TEST) -p 3 -parallel 4 $(REAL_TIME)

test-fake-time:
	@nice $(GO_TEST) $(FAKE_TIME)

test-library:
	@$(MAKE) --silent library OUT=build/test VERSION=0.0.0-dev TINYBUS_SERIES=0.3

cover:
	.ci/test

soak:
	$(GO) test ./pipeline/internal/engine -run 'TestSimulation$$' -seeds 100000 -timeout 0 -v
	$(GO) test ./pipeline/internal/engine -run 'TestRepair$$' -seeds 20000 -timeout 0 -v

fuzz:
	GO='$(GO)' .ci/fuzz $(FUZZTIME)

bench:
	cd bench && $(GO) run ./speed

lint: $(GOLANGCI_LINT)
	@unformatted=$$(gofmt -l *.go $(filter-out build/ dist/ vendor/,$(wildcard */))) && \
		if [ -n "$$unformatted" ]; then echo "gofmt would change:"; echo "$$unformatted"; exit 1; fi
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...
	cd bench && $(GO) vet ./... && ../$(GOLANGCI_LINT) run ./...
	cd cmd/tinyeventqueues/internal/hooks/vendortest && $(GO) vet ./... && '$(abspath $(GOLANGCI_LINT))' run ./...

$(GOLANGCI_LINT):
	GOBIN='$(abspath $(@D))' GOFLAGS='$(GOFLAGS) -mod=mod' $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

vendor:
	$(GO) mod vendor

clean:
	rm -rf build dist

include release.mk
