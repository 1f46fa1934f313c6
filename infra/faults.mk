# The whole fault simulation. Plain go test runs a sample of it.

.PHONY: faults
faults: tools ## make each external call of the whole flow fail in turn, then several at once [SEED=2]
	@mkdir -p bin
	PATH="$$PWD/$(TOOLS)/bin:$$PATH" SATURDAY_TEST_TOOLS=1 \
		GOGC=400 go test -vet=off ./evals/faults -count 1 -timeout 60m -v -full -seed $(or $(SEED),1) >bin/faults.log; \
		status=$$?; grep -Ev '^=== |^ +--- PASS' bin/faults.log; exit $$status
