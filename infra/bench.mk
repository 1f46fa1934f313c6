# Compares Saturday with other tools, side by side in one run. It needs rg and lychee on PATH.

.PHONY: bench
bench: ## measure speed, memory and cost: make bench CODE=path DOCS=path [ONLY=Search]
	$(if $(and $(CODE),$(DOCS)),,$(error name two checkouts: CODE with much code, and DOCS with much Markdown))
	@printf '| %-46s | %6s | %5s |\n' what figure limit
	@SATURDAY_BENCH_CODE="$(abspath $(CODE))" SATURDAY_BENCH_DOCS="$(abspath $(DOCS))" SATURDAY_TEST_TOOLS=1 \
		go test ./evals/bench -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 30m

.PHONY: real-model
real-model: ## scout the sample with a small open model under llama.cpp: make real-model GGUF=file [LLAMA_FLAGS=...]
	$(if $(GGUF),,$(error name an instruction model's file with GGUF=path; llama-server must be on PATH))
	go run ./evals/realmodel "$(GGUF)" $(LLAMA_FLAGS)
