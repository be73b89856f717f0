# Building needs Go. Testing also needs Chromium, Node and kcat; the rest is installed on first use.

# One set of flags for building, vetting, linting and testing, so that they share a build cache.
export GOFLAGS += -trimpath
export CGO_ENABLED := 0
# The release in go.mod, even if a newer one is installed: internal/pack makes the wasm smallest with it.
export GOTOOLCHAIN := go$(shell sed -n 's/^go //p' go.mod)

JS := GOOS=js GOARCH=wasm
# The module's own packages that end up in a wasm.
JS_PACKAGES = $$($(JS) go list -deps -f '{{if and .Module .Module.Main}}{{.Dir}}{{end}}' ./wasm/...)

VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
STAMP = -X github.com/glasslog/glasslog/server/internal/version.stamped=$(VERSION)
DEPLOY := deploy/glasslog.service deploy/glasslog.env deploy/alerts.yml

PREFIX ?= /usr/local
INSTALL ?= install

DIST := dist
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
SHA256SUM := sha256sum
RELEASES = $(addprefix glasslog-$(VERSION)-,$(subst /,-,$(PLATFORMS)))

LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)

WORKER := wasm/worker
WORKER_PORT ?= 8787
NPM_PACKAGES := $(WORKER)/node_modules/.package-lock.json
AXE := internal/e2e/axe/node_modules/.package-lock.json

# Other people's clients stay out of go.mod, in modules of their own.
NESTED := bench compat examples
CLIENT_PACKAGES := compat/clients/node_modules/.package-lock.json examples/node_modules/.package-lock.json
PYTHON := .tools/python/bin/python
PYTHON_PACKAGES := python=3.12 python-confluent-kafka=2.14.0 kafka-python=2.3.0 python-snappy lz4 zstandard

.PHONY: swarm planted build install dist test-alerts run test test-clients test-long torture compat fuzz lint bench bench-go bench-web worker worker-dev clean need-chromium need-kcat need-node FORCE
.DELETE_ON_ERROR:
.NOTPARALLEL:

build: static/files/app.wasm.gz
	go build -ldflags='$(STAMP)' -o bin/glasslog ./server/cmd/glasslog

# INSTALL='sudo install' keeps the build itself from running as root.
install: build
	$(INSTALL) -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share/glasslog"
	$(INSTALL) -m 755 bin/glasslog "$(DESTDIR)$(PREFIX)/bin/"
	$(INSTALL) -m 644 LICENSE $(DEPLOY) "$(DESTDIR)$(PREFIX)/share/glasslog/"

# For one platform: make dist PLATFORMS=linux/amd64
dist: $(addprefix archive/,$(PLATFORMS))
	cd "$(DIST)" && $(SHA256SUM) $(RELEASES:=.tar.gz) > SHA256SUMS

archive/%: TARGET = GOOS=$(*D) GOARCH=$(*F)
archive/%: RELEASE = glasslog-$(VERSION)-$(*D)-$(*F)
archive/%: static/files/app.wasm.gz FORCE
	rm -rf build/$(RELEASE)
	mkdir -p build/$(RELEASE)/deploy "$(DIST)"
	$(TARGET) go build -ldflags='-s -w $(STAMP)' -o build/$(RELEASE)/ ./server/cmd/glasslog
	cp -R LICENSE README.md docs build/$(RELEASE)/
	cp $(DEPLOY) build/$(RELEASE)/deploy/
	$(TARGET) go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./server/cmd/glasslog | \
		{ echo "Go $$(go env GOROOT)"; sort -u; } | while read -r module dir; do \
		find "$$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) \
			-exec printf '\n==== %s\n\n' "$$module" \; -exec cat {} \; || exit 1; done > build/$(RELEASE)/THIRD-PARTY-LICENSES
	tar -czf "$(DIST)/$(RELEASE).tar.gz" --owner=0 --group=0 --numeric-owner -C build $(RELEASE)
	rm -rf build/$(RELEASE)

run: build
	bin/glasslog serve --data data --http 127.0.0.1:8080

# Go decides whether the wasm is stale. The file changes only if it was, which spares the gzip.
build/app.wasm: FORCE
	go run ./internal/pack/cmd

static/files/app.wasm.gz: build/app.wasm
	gzip -9nc $< > $@

test: need-chromium need-kcat need-node lint worker $(AXE)
	go test -count=1 ./...
	go -C bench test -count=1 ./...
	$(MAKE) test-clients

test-clients: need-kcat $(CLIENT_PACKAGES)
	go -C compat test -count=1 ./...
	go -C examples test -count=1 ./...

test-long: need-chromium need-node worker $(AXE)
	go test -count=1 -tags long -timeout 2h ./...
	CGO_ENABLED=1 go test -count=1 -race -timeout 1h ./server/...
	go -C compat test -count=1 -tags long -timeout 1h -v ./torture

test-alerts:
	@command -v promtool >/dev/null || { echo 'promtool is missing: install Prometheus, which includes it.' >&2; exit 1; }
	promtool check rules deploy/alerts.yml
	promtool test rules deploy/alerts_test.yml

# Real faults on three real processes. For example: make torture TORTURE='-seed 2 -faults 10'
torture: build
	go -C compat build -o ../bin/torture ./torture
	bin/torture -binary bin/glasslog $(TORTURE)

# Other people's clients and test suites, one package at a time. -v shows their counts.
compat: need-kcat $(CLIENT_PACKAGES) $(PYTHON)
	go -C compat test -count=1 -tags compat -p 1 -timeout 1h -v ./...
	@test -n "$$KAFKA_HOME" || echo "Kafka's own tools were NOT tested: set KAFKA_HOME to an unpacked release of Kafka."

SEEDS ?= 20000
swarm:
	go run ./server/cmd/glasslog sim --swarm $(SEEDS)

# The swarm must catch each of a list of bugs. -v shows the seed that did.
planted:
	go test -count=1 -tags planted -timeout 2h -v -run Planted ./internal/swarm

# Go fuzzes one target at a time. An input that fails is saved in its package's testdata/fuzz.
FUZZTIME ?= 10m
fuzz:
	grep -rHo --include=fuzz_test.go '^func Fuzz[A-Za-z]*' internal server | sort | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x "./$${file%/*}" || exit 1; done

lint: $(LINT)
	$(LINT) run --allow-parallel-runners ./...
	$(JS) $(LINT) run --allow-parallel-runners --tests=false $(JS_PACKAGES)
	go vet ./...
	$(JS) go vet ./wasm/... ./internal/app/...
	GOOS=windows go build ./server/client
	for module in $(NESTED); do \
		(cd $$module && ../$(LINT) run --allow-parallel-runners --build-tags compat,long ./... && go vet -tags compat,long ./...) || exit 1; done

# glasslog beside its peers, against its targets. For example: make bench BENCH='-only throughput -rounds 1'
bench: build
	go -C bench build -o ../bin/bench .
	bin/bench -binary bin/glasslog $(BENCH)

bench-go:
	go test -run '^$$' -bench . -benchmem -p 1 ./...

# The page in Chromium, against its bounds. docs/page.md has the method.
bench-web: need-chromium
	go test -tags benchweb -run '^$$' -bench . -benchtime 1x -timeout 2h ./internal/e2e $(BENCH_FLAGS)

worker: build $(NPM_PACKAGES)
	go run github.com/syumai/workers/cmd/workers-assets-gen -mode=go -o $(WORKER)/build
	bin/glasslog lessons list --json > $(WORKER)/generated/lessons.json
	$(JS) go build -buildvcs=false -ldflags='-s -w' -o build/worker.wasm ./$(WORKER)
	cp build/worker.wasm $(WORKER)/build/app.wasm
	bin/glasslog site $(WORKER)/build/site

# The variables keep wrangler off the network: no telemetry, update check or request metadata.
worker-dev: worker
	cd $(WORKER) && WRANGLER_SEND_METRICS=false WRANGLER_SEND_ERROR_REPORTS=false \
		WRANGLER_HIDE_BANNER=true CLOUDFLARE_CF_FETCH_ENABLED=false \
		node_modules/.bin/wrangler dev --local --ip 127.0.0.1 --port $(WORKER_PORT) \
		--inspector-ip 127.0.0.1 --inspector-port 0

# Keeps data/, which holds the records of `make run`.
clean:
	rm -rf bin build dist .tools static/files/app.wasm.gz $(WORKER)/build $(WORKER)/node_modules $(WORKER)/.wrangler
	rm -rf $(dir $(CLIENT_PACKAGES) $(AXE)) $(WORKER)/generated/lessons.json

$(LINT):
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv .tools/golangci-lint $@

%/node_modules/.package-lock.json: %/package-lock.json | need-node
	cd $* && npm ci --ignore-scripts --no-audit --no-fund

$(PYTHON):
	@command -v micromamba >/dev/null || \
		{ echo 'micromamba is missing: install it. It fetches the Python clients from conda-forge.' >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/python" --override-channels --channel conda-forge $(PYTHON_PACKAGES)

need-kcat:
	@command -v kcat >/dev/null || { echo 'kcat is missing: install it. It is one of the Kafka clients that are tested.' >&2; exit 1; }

need-node:
	@node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null && command -v npm >/dev/null || \
		{ echo 'Node.js is missing: install version 20 or later, with npm. The Worker runs on it.' >&2; exit 1; }

need-chromium:
	@for name in $${GLASSLOG_CHROMIUM:+"$$GLASSLOG_CHROMIUM"} chromium chromium-browser google-chrome; do \
		command -v "$$name" >/dev/null && exit 0; done; \
		echo 'Chromium is missing: install it, or set GLASSLOG_CHROMIUM to its path. The page is tested in it.' >&2; exit 1
