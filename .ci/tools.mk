# The tools that tests and linting need. Each is installed once under .tools/ and linked in
# .tools/bin. A stamp carries the version in its name, so a new version installs itself.

UV_VERSION       := 0.13.15
MOTO_VERSION     := 5.2.7
SAM_VERSION      := 1.170.0
CFN_LINT_VERSION := 1.64.0
RIE_VERSION      := v0.0.0-20261030222936-bef5c4ba774d
ACTIONS_VERSION  := v1.7.12
LINTER_VERSION   := 2.12.2
CLAUDE_VERSION   := 2.1.358
CODEX_VERSION    := 0.177.3

PYTHON ?= python3
TOOLS  := .tools

UV       := $(TOOLS)/stamps/uv-$(UV_VERSION)
MOTO     := $(TOOLS)/stamps/moto-$(MOTO_VERSION)
SAM      := $(TOOLS)/stamps/sam-$(SAM_VERSION)
CFN_LINT := $(TOOLS)/stamps/cfn-lint-$(CFN_LINT_VERSION)
RIE      := $(TOOLS)/stamps/rie-$(RIE_VERSION)
ACTIONS  := $(TOOLS)/stamps/actionlint-$(ACTIONS_VERSION)
LINTER   := $(TOOLS)/stamps/golangci-lint-$(LINTER_VERSION)
CLAUDE   := $(TOOLS)/stamps/claude-code-$(CLAUDE_VERSION)
CODEX    := $(TOOLS)/stamps/codex-$(CODEX_VERSION)

.PHONY: tools linter
tools: $(MOTO) $(SAM) $(CFN_LINT) $(RIE) $(ACTIONS) $(CLAUDE) $(CODEX)
linter: $(LINTER)

$(TOOLS)/bin $(TOOLS)/stamps:
	@mkdir -p $@

# $(call stamp,NAME) marks this version as the only one installed.
stamp = @rm -f $(TOOLS)/stamps/$(1)-*; touch $@

check-python = @$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))' || \
	{ echo 'These tools need Python 3.10 or later, which $(PYTHON) is not. Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12' >&2; exit 2; }

# Debian's Python may have pip or venv without the other.
$(UV): | $(TOOLS)/bin $(TOOLS)/stamps
	$(check-python)
	@rm -rf $(TOOLS)/uv
	@if $(PYTHON) -m pip --version >/dev/null 2>&1; then \
		$(PYTHON) -m pip install --quiet --target $(TOOLS)/uv uv==$(UV_VERSION); \
	else \
		$(PYTHON) -m venv $(TOOLS)/uv && $(TOOLS)/uv/bin/pip install --quiet uv==$(UV_VERSION); \
	fi
	$(call stamp,uv)

# uv reads none of pip's settings, so it is given pip's index and the system's certificates.
pip-index = $${PIP_INDEX_URL:-$$($(PYTHON) -m pip config get global.index-url 2>/dev/null)}
uv = index="$(pip-index)"; env $${index:+"UV_DEFAULT_INDEX=$$index"} $(TOOLS)/uv/bin/uv --quiet --system-certs

# $(call python-tool,NAME,REQUIREMENT,PROGRAM). Their dependencies conflict, so each has its own environment.
define python-tool
	$(check-python)
	@echo "Installing $(2) in $(TOOLS)/$(1)"
	@rm -rf $(TOOLS)/$(1)
	@$(uv) venv --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" $(TOOLS)/$(1)
	@$(uv) pip install --python $(TOOLS)/$(1) '$(2)'
	@ln -sf ../$(1)/bin/$(3) $(TOOLS)/bin/$(3)
	$(call stamp,$(1))
endef

$(MOTO): | $(UV)
	$(call python-tool,moto,moto[server]==$(MOTO_VERSION),moto_server)

$(SAM): | $(UV)
	$(call python-tool,sam,aws-sam-cli==$(SAM_VERSION),sam)

$(CFN_LINT): | $(UV)
	$(call python-tool,cfn-lint,cfn-lint==$(CFN_LINT_VERSION),cfn-lint)

$(RIE): | $(TOOLS)/bin $(TOOLS)/stamps
	GOBIN="$$PWD/$(TOOLS)/bin" go install github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$(RIE_VERSION)
	$(call stamp,rie)

$(ACTIONS): | $(TOOLS)/bin $(TOOLS)/stamps
	GOBIN="$$PWD/$(TOOLS)/bin" go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONS_VERSION)
	$(call stamp,actionlint)

# $(call agent,NAME,PACKAGE). A coding agent is not linked in .tools/bin: tests name this copy by its path, and never
# look for one on PATH. They run it in a network namespace, so only on Linux.
define agent
	@rm -rf $(TOOLS)/$(1)
	@if [ "$$(uname)" = Linux ]; then \
		echo "Installing $(1) in $(TOOLS)/$(1)"; \
		npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(TOOLS)/$(1) "$(1)@npm:$(2)"; \
	fi
	$(call stamp,$(1))
endef

$(CLAUDE): | $(TOOLS)/stamps
	$(call agent,claude-code,@anthropic-ai/claude-code-linux-$$(node -p process.arch)@$(CLAUDE_VERSION))

$(CODEX): | $(TOOLS)/stamps
	$(call agent,codex,@openai/codex@$(CODEX_VERSION)-linux-$$(node -p process.arch))

# Compiling the linter takes minutes, so a ready-made one of the same version comes first.
$(LINTER): | $(TOOLS)/bin $(TOOLS)/stamps
	@echo "Installing golangci-lint $(LINTER_VERSION) in $(TOOLS)/bin"
	@rm -rf $(TOOLS)/bin/golangci-lint $(TOOLS)/golangci-lint
	@if [ "$$(golangci-lint version --short 2>/dev/null)" = $(LINTER_VERSION) ]; then \
		ln -s "$$(command -v golangci-lint)" $(TOOLS)/bin/golangci-lint; \
	elif command -v micromamba >/dev/null && micromamba create --quiet --yes --no-deps --prefix "$$PWD/$(TOOLS)/golangci-lint" \
			--override-channels --channel conda-forge golangci-lint=$(LINTER_VERSION); then \
		ln -s ../golangci-lint/bin/golangci-lint $(TOOLS)/bin/golangci-lint; \
	else \
		GOBIN="$$PWD/$(TOOLS)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION); \
	fi
	$(call stamp,golangci-lint)
