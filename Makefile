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

.PHONY: build library program run test cover soak fuzz bench lint vendor clean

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

# The tests run in five groups, one after another.
#
# The race detector costs several times the CPU, so it is left to .ci/run, which
# adds it with ALSO=-race.
ALSO ?= -trimpath
# SERIAL has nothing for it to find: the stages start no goroutine, and
# test/reliability tests the library in another process.
SERIAL = $(filter-out %/owner %/inbox %/engine,$(shell $(GO) list ./test/reliability ./pipeline/internal/... ./pipeline/config ./pipeline/event ./pipeline/normalize))
# ENGINE's tests and its simulation are also the tests of the stages that work only as
# parts of an engine, and count towards their coverage. With the race detector as well
# they would take minutes, so .ci/run gives that only the simulation.
ENGINE = $(shell $(GO) list ./pipeline/internal/engine)
ENGINE_COVERS = -coverpkg=$(ENGINE),./pipeline/internal/operator$(subst $() ,,$(addprefix $(COMMA)./pipeline/internal/stage/,amend backlog budget deadletter dispatch explain ingress turns))
COMMA := ,
# EXHAUSTIVE crashes at every call to the host's storage, which also takes minutes with
# the race detector. .ci/run gives that the packages' other tests.
EXHAUSTIVE = $(shell $(GO) list ./storage/host ./module/internal/openhuman)
# SERVED runs real servers, which beside busy tests use far more CPU and miss deadlines.
SERVED = $(shell $(GO) list ./test/failover ./storage/nats ./test/backends ./storage/mongodb)
OTHER = $(filter-out $(SERIAL) $(ENGINE) $(EXHAUSTIVE) $(SERVED),$(shell $(GO) list ./pipeline/internal/owner ./storage/... ./...))

# The lint target vets. PROFILES names a folder for each group's coverage profile.
test-group = $(GO) test -vet=off $(2) $(if $(PROFILES),-coverprofile='$(PROFILES)/$(1).out') $(TESTFLAGS) $($(1))

# The race detector would otherwise sleep for a second as each program ends.
test: export GORACE = atexit_sleep_ms=0
test: export TINYEVENTQUEUES_TEST_LIBRARY = $(abspath build/test/$(LIBRARY))
test:
	@$(MAKE) --silent library OUT=build/test VERSION=0.0.0-dev TINYBUS_SERIES=0.3
	@$(call test-group,SERIAL,$(ALSO) -p 3)
	@$(call test-group,ENGINE,-trimpath $(if $(PROFILES),$(ENGINE_COVERS)))
	@$(call test-group,EXHAUSTIVE,-trimpath)
	@$(call test-group,OTHER,$(ALSO) -p 3 -parallel 3)
	@$(call test-group,SERVED,$(ALSO) -p 2 -parallel 3)

cover:
	@mkdir -p build
	$(GO) test -coverprofile=build/cover.out ./bus/... ./hub/... ./pipeline/... ./storage/...
	$(GO) test -coverprofile=build/cover-engine.out $(ENGINE_COVERS) $(ENGINE)
	.ci/check-coverage build/cover.out build/cover-engine.out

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
