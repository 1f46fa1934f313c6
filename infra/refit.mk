# The voice score has the only fitted weights in Saturday. The other checks of prose use plain rules.

GIT_HOST ?= https://github.com

.PHONY: refit
refit: ## refit the voice weights to pinned public texts, and measure them
	go run ./evals/voice/corpus "$(GIT_HOST)" bin/voice
	go run ./evals/voice/fit shared/check/voice/rules.md bin/voice/tune > bin/voice/rules.md
	cp bin/voice/rules.md shared/check/voice/rules.md
	cp bin/voice/rules.md evals/voice/rules.md
	VOICE_PAIRS="$$PWD/bin/voice/test" go test -vet=off ./evals/voice -run '^$$' -bench Pairs -benchtime 1x
