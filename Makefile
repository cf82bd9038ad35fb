.DEFAULT_GOAL := help
.PHONY: bench bench-mesh simulate help demo up down test test-all test-unit test-e2e test-mesh test-release test-cluster cluster-up cluster-down release lint generate tools stack-tools private-shell need-go

SHORT := -short
# The race detector would only slow these packages down, as they share nothing between goroutines.
SEQUENTIAL := /(simulation|restore|step|pipeline|translate|desired|chart|compat)$$

# Knative's programs bind every address, so they run only in a network that has nothing but loopback.
PRIVATE := unshare --map-root-user --net sh -c 'ip link set lo up && GOPROXY=off exec "$$@"' --
ifdef KNATIVE_DIR
ISOLATE := $(PRIVATE)
E2E_TAGS := -tags knative
# Nothing can be downloaded from in there.
demo bench: stack-tools
test-unit test-e2e: tools
endif

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: need-go ## Watch real gRPC calls follow a service in Consul, then clean up
	@echo "Compiling the demo; the first run also installs its tools, and takes several minutes"
	@$(ISOLATE) go run ./test/cmd/demo

up: need-go ## Start the local stack and write .local/env (OUTPUT=MCP to serve istiod by MCP, CONSUL_SCHEME=http for plain HTTP)
	@go build -buildvcs=false -o .tools/bin/stack ./test/cmd/stack
	@.tools/bin/stack up

down: need-go ## Stop the local stack and remove its state
	@test -x .tools/bin/stack || go build -buildvcs=false -o .tools/bin/stack ./test/cmd/stack
	@.tools/bin/stack down

test: test-unit test-e2e ## Run the unit and end-to-end tests (KNATIVE_DIR=<folder> for Knative's own Broker)

test-all: SHORT :=
test-all: test ## Run those and the slow ones: long waits, most tests again over MCP, and the rig's own

# Many packages wait for Consul, so more of them run at once than there are cores.
test-unit: need-go ## Run everything but the end-to-end tests, with the race detector
	$(ISOLATE) go test $(SHORT) -race -p 4 -timeout 20m $(TESTFLAGS) $$(go list ./... | grep -vE '/test/e2e|$(SEQUENTIAL)')
	$(ISOLATE) go test $(SHORT) -tags simulation $(TESTFLAGS) $$(go list -tags simulation ./... | grep -E '$(SEQUENTIAL)')

# The go command can't see that these depend on the programs under cmd, so their results are not cached.
test-e2e: need-go ## Run the end-to-end tests (TESTFLAGS='-v -run Name' for some)
	$(ISOLATE) go test $(SHORT) -count=1 -timeout 45m -parallel 8 $(E2E_TAGS) $(TESTFLAGS) ./test/e2e

# The machines' LAN gets a network with no way out. The first process reaps orphans, and its end is that of all others.
test-mesh: stack-tools ## Make real calls through Envoy (needs root; ZTUNNEL_BIN=<file> adds ambient mode)
	@for program in ip nft java; do command -v $$program >/dev/null || { echo "$$program is missing: see docs/development/mesh-tests.md" >&2; exit 1; }; done
	@go run ./test/cmd/tools -mesh >/dev/null
	unshare --net --pid --fork --kill-child --mount-proc sh -c 'ip link set lo up && GOPROXY=off "$$@"; exit' -- \
		go test -count=1 -timeout 30m -parallel 3 -tags mesh $(TESTFLAGS) ./test/mesh
	@test -n "$$ZTUNNEL_BIN" || echo "Ambient mode was left out, because ZTUNNEL_BIN names no ztunnel."

bench-mesh: ## Measure what callers and real sidecars pay (needs root)
	$(MAKE) test-mesh TESTFLAGS="-run none -bench . -benchtime 1x"

test-release: need-go ## Build a release against a registry on loopback, and run it (slow; not part of test)
	go test -count=1 -timeout 60m -tags release $(TESTFLAGS) ./test/release

test-cluster: need-go ## Install a release on a cluster, and test it in real pods (CLUSTER_KUBECONFIG=<file> KNATIVE_DIR=<folder>)
	go test -count=1 -timeout 90m -tags cluster -v $(TESTFLAGS) ./test/cluster

cluster-up: need-go ## Start a one-node cluster for test-cluster, with no Docker (needs root)
	@go build -buildvcs=false -o .tools/node ./test/cmd/node
	@.tools/node up

cluster-down: need-go ## End the one-node cluster and remove its state
	@test -x .tools/node || go build -buildvcs=false -o .tools/node ./test/cmd/node
	@.tools/node down

release: need-go ## Push the images to KO_DOCKER_REPO, and write release.yaml, the chart and the plugin to dist (VERSION=v1.2.3)
	@hack/release.sh

simulate: need-go ## Play 20,000 histories of faults against the adapter's and the sink's logic, and 24 against Consul
	go test -tags simulation ./pkg/sink/internal/simulation -run TestPromises -timeout 60m -seeds 20000
	go test -count=1 ./test/faults -run TestChaos -timeout 60m -seeds 24

bench: need-go ## Measure latency, load and scale against their targets (ONLY=small,thousand and ENDPOINTS=Auto,MCP for some)
	@$(ISOLATE) go run ./test/cmd/bench $(if $(ONLY),-only '$(ONLY)') $(if $(ENDPOINTS),-endpoints '$(ENDPOINTS)') $(if $(PROFILES),-profiles '$(PROFILES)')

# The linter's cache holds absolute paths, so one that checkouts share gives findings about another's files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
lint: need-go ## Run go vet, golangci-lint and actionlint
	go vet -tags release,cluster,knative,simulation,mesh ./...
	linter=$$(go run ./test/cmd/tools golangci-lint) && "$$linter" run
	linter=$$(go run ./test/cmd/tools actionlint) && "$$linter" .github/workflows/*.yaml

generate: need-go ## Regenerate CRDs and clients from the Go types, and the chart's copies of config
	hack/generate.sh

tools: need-go ## Install the programs of the local stack and the tests into .tools, and download the Go modules
	@go mod download
	@go run ./test/cmd/tools >/dev/null

stack-tools: need-go
	@go mod download
	@go run ./test/cmd/tools -stack >/dev/null

private-shell: stack-tools ## Open a shell that has only loopback, for `make up KNATIVE_DIR=<folder>`
	@$(PRIVATE) "$${SHELL:-sh}"

need-go:
	@command -v go >/dev/null || { echo "go is missing: install it from https://go.dev/dl/" >&2; exit 1; }
