# Release archives.

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

.PHONY: dist
dist: ## build archives for Linux, macOS and Windows in dist/, with checksums
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		name=saturday-$(VERSION)-$$platform; echo "dist/$$name"; \
		mkdir -p dist/$$name; cp -R LICENSE README.md docs dist/$$name; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o dist/$$name/ ./cmd/saturday; \
		case $$platform in \
			windows-*) (cd dist && $(PYTHON) -m zipfile -c $$name.zip $$name) ;; \
			*) tar -C dist -czf dist/$$name.tar.gz $$name ;; \
		esac; \
		rm -r dist/$$name; \
	done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) saturday-* > SHA256SUMS
