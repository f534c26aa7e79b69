# The release targets, which docs/releasing.md describes.

ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := build/tools/actionlint-$(ACTIONLINT_VERSION)/actionlint$(EXE)
GH ?= gh
RELEASE = GO='$(GO)' TINYBUS_SERIES=$(TINYBUS_SERIES) $(GO) run -trimpath ./tools/release

.PHONY: version dist verify-dist tag publish verify-published lint-workflows

version:
	@echo $(VERSION)

dist: vendor
	@$(RELEASE) dist '$(VERSION)' $(PLATFORMS)

verify-dist:
	@$(RELEASE) verify '$(VERSION)' $(ARCHIVES)

# The tag stays local until publish, so a failed build leaves none behind.
tag:
	@git diff --quiet HEAD || { echo "There are uncommitted changes."; exit 1; }
	@! git describe --tags --exact-match --match 'v[0-9]*' 2>/dev/null || { echo "This commit has that tag already."; exit 1; }
	@tag=$$($(RELEASE) next "$$BUMP" $$(git tag --list 'v*')) && git tag "$$tag" && echo "$$tag"

publish:
	@$(RELEASE) gather '$(VERSION)'
	git push origin 'refs/tags/v$(VERSION)'
	$(GH) release create 'v$(VERSION)' --verify-tag --generate-notes \
		--notes 'Before you upgrade, read [the changelog]($(dir $(RELEASES_URL))blob/v$(VERSION)/CHANGELOG.md).' \
		dist/checksum.toml dist/tinyeventqueues-$(VERSION)-*

# It downloads without credentials, as a host does.
RELEASES_URL ?= https://github.com/$(or $(GITHUB_REPOSITORY),tinyhumansai/tinyeventqueues)/releases
PUBLISHED = tinyeventqueues-$(VERSION)-ubuntu-24.04-$(subst amd64,x86_64,$(shell $(GO) env GOARCH)).tar.gz

verify-published:
	rm -rf build/published
	curl --fail --silent --show-error --location --retry 5 --retry-all-errors --create-dirs --output 'build/published/#1' \
		'$(RELEASES_URL)/download/v$(VERSION)/{checksum.toml,$(PUBLISHED)}'
	@$(MAKE) --no-print-directory verify-dist ARCHIVES=build/published/$(PUBLISHED)

lint-workflows: $(ACTIONLINT)
	$(ACTIONLINT) .github/workflows/*.yml

$(ACTIONLINT):
	GOBIN='$(abspath $(@D))' GOFLAGS='$(GOFLAGS) -mod=mod' $(GO) install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)
