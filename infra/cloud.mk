# The Lambda functions. "sam build" calls build-<LogicalId> for each function in template.yaml.

FUNCTIONS   := Researcher Validator Briefer Approval Gatekeeper Sweeper Broker Evolver
LAMBDA_ARCH ?= arm64
JOB_ARCH    ?= amd64
STACK       := saturday

.PHONY: deploy stack-name job-program $(FUNCTIONS:%=build-%)

# No flag here changes how a package is compiled, so a build for this machine shares Go's cache with the tests.
$(FUNCTIONS:%=build-%): build-%:
	$(if $(ARTIFACTS_DIR),,$(error set ARTIFACTS_DIR to the folder for bootstrap, or run sam build))
	GOOS=linux GOARCH=$(LAMBDA_ARCH) go build -tags lambda.norpc -ldflags '-s -w' \
		-o "$(ARTIFACTS_DIR)/bootstrap" ./functions/$$(echo $* | tr A-Z a-z)

# The gatekeeper carries the program that jobs run, so that a deploy upgrades both. JOB_PROGRAM names a prebuilt one.
build-Gatekeeper: job-program
job-program:
	$(if $(ARTIFACTS_DIR),,$(error set ARTIFACTS_DIR to the folder for bootstrap, or run sam build))
	$(if $(JOB_PROGRAM),cp "$(JOB_PROGRAM)" "$(ARTIFACTS_DIR)/saturday",\
		GOOS=linux GOARCH=$(JOB_ARCH) go build -ldflags '-s -w' -o "$(ARTIFACTS_DIR)/saturday" ./cmd/saturday)

# A Lambda's name has at most 64 characters, and the gatekeeper's is the stack's name plus 11.
stack-name:
	@printf '%s\n' '$(STACK)' | grep -Eqx '[A-Za-z][A-Za-z0-9-]{0,52}' || \
		{ echo 'STACK must be a letter, then letters, digits and hyphens: 53 characters at most' >&2; exit 2; }

# The first deploy asks its questions, and keeps the answers in samconfig.toml. CloudFormation cannot update a stack
# that failed to be created, so SAM deletes that one. A failed update is still only rolled back.
deploy: stack-name $(SAM) ## build and deploy the AWS stack; STACK=NAME names a new one, GUIDED=1 asks the questions again
	$(TOOLS)/bin/sam build
	$(TOOLS)/bin/sam deploy --on-failure DELETE $(if $(wildcard samconfig.toml),$(if $(GUIDED),--guided),--guided --stack-name $(STACK))
