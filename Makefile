export CGO_ENABLED := 0

.DEFAULT_GOAL := help
.PHONY: help build run test lint clean

help: ## list these targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include .ci/tools.mk
include infra/cloud.mk
include infra/dist.mk
include infra/bench.mk
include infra/faults.mk
include infra/refit.mk

# Leaving out the debugger's tables shortens the first build. To debug, use plain go build.
NO_DEBUG := -gcflags=all=-dwarf=false -ldflags='-s -w'

build: ## build bin/saturday
	go build $(NO_DEBUG) -o bin/saturday ./cmd/saturday

# The sample gets a new home each time: an old one would remember its findings and report nothing new.
run: build ## scout the sample repository, or your own with REPO=path
ifdef REPO
	@case "$$REPO" in "~/"*) REPO="$$HOME/$${REPO#??}" ;; esac; bin/saturday scout -- "$$REPO"
else
	@rm -rf bin/sample bin/sample-home
	@go run $(NO_DEBUG) ./evals/sample/cmd bin/sample
	SATURDAY_HOME="$$PWD/bin/sample-home" bin/saturday scout bin/sample
	@echo "The sample has a home of its own. To fix a finding: SATURDAY_HOME=bin/sample-home bin/saturday build ID"
endif

# Vet is left to "make lint", which runs all of it. On a cold cache the cloud tests compile for minutes.
test: tools ## install the pinned test tools, then run every test
	PATH="$$PWD/$(TOOLS)/bin:$$PATH" SATURDAY_TEST_TOOLS=1 go test -vet=off -timeout 20m ./...
	@command -v chromium >/dev/null || echo "Left out: the browser tests. Install chromium to run them."
	@command -v bwrap >/dev/null || echo "Left out: the sandbox and coding agent tests. Install bubblewrap (Linux only) to run them."

lint: $(LINTER) ## run golangci-lint and go vet
	$(TOOLS)/bin/golangci-lint run
	go vet ./...

clean: ## remove what was built and installed
	rm -rf bin dist .aws-sam $(TOOLS)
