# Everything here is a convenience: `go build ./cmd/erlflow` alone makes the product.

VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS  := -X main.release=$(VERSION)
PACKAGES ?= ./...
TARGETS  := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# The linters are pinned here, so that their requirements stay out of go.mod.
GOLANGCI := .tools/golangci-lint-v2.15.0/golangci-lint
TSC      := .tools/typescript-7.1.2/node_modules/.bin/tsc
version-of = $(lastword $(subst -, ,$(word 2,$(subst /, ,$1))))

.PHONY: build run test lint lint-go lint-web bench dist clean

build:
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o erlflow ./cmd/erlflow

# Serves the demo project.
run: build
	./erlflow serve

test:
	scripts/test-tools
	go test -tags rebar3 $(PACKAGES)

lint: lint-go lint-web

lint-go: $(GOLANGCI)
	go vet -tags rebar3 $(PACKAGES)
	$(GOLANGCI) run $(PACKAGES)

lint-web: $(TSC)
	for config in $$(git ls-files 'web/*sconfig.json'); do $(TSC) --checkJs --noEmit -p $$config || exit; done

# One package at a time, so that benchmarks do not compete for cores.
bench:
	scripts/test-tools
	go test -tags rebar3 -p 1 -timeout 1h -run '^$$' -bench . $(PACKAGES)

dist:
	rm -rf dist
	set -e; for target in $(TARGETS); do \
		export CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/}; name=erlflow-$(VERSION)-$$GOOS-$$GOARCH; \
		go build -trimpath -ldflags '-s -w $(LDFLAGS)' -o dist/$$name/erlflow ./cmd/erlflow; \
		scripts/licenses > dist/$$name/THIRD-PARTY-LICENSES.txt; \
		tar -cf - $(wildcard LICENSE*) README.md docs/*.md docs/*.png editors/nvim server/demo/shop | tar -C dist/$$name -xf -; \
		chmod -R a+rX,go-w dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

clean:
	rm -rf erlflow dist .tools

$(GOLANGCI):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(call version-of,$@)

$(TSC):
	npm install --silent --no-save --prefix $(@:/node_modules/.bin/tsc=) typescript@$(call version-of,$@)
