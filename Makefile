# Each target installs what it lacks, and says so.
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin:/sbin
# A cache that checkouts share answers with another checkout's paths.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
# Built here, since it refuses code for a newer Go than the one that built it.
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

.PHONY: build demo test test-full fuzz generate release lint bench

build:
	go build -o bin/hpcsetup .

demo: build
	@scripts/need.sh lab
	bin/hpcsetup demo

# One package at a time: a lab's timings need the machine. Tests that mostly wait run together, after those.
test:
	@scripts/need.sh lab test
	go test -p 1 -parallel 5 -timeout 30m ./...

# RUN narrows it, as in `make test-full RUN=CUDA`.
test-full:
	@scripts/need.sh lab test full
	go test -tags full -run '$(RUN)' ./steps/export
	go test -p 1 -timeout 4h -tags full -v -run '$(RUN)' ./e2e $(ARGS)

# Each fuzz target in turn, on INPUTS inputs.
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' | sed 's|/[^/]*:func | |' | while read -r package target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(or $(INPUTS),50000)x "./$$package" || exit; done

# The support table, the references, the schema and the golden files.
generate:
	go test ./e2e -run 'Marks|References' -update
	go test ./steps/export -run Reference -update
	go test ./ui/wizard -update

# Packages for every platform, in dist. A tag's workflow publishes them.
release:
	@scripts/need.sh release
	goreleaser release --snapshot --clean

lint:
	@scripts/need.sh lint
	go vet -tags full,bench ./...
	go run $(GOLANGCI_LINT) run
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
	actionlint

# ARGS passes flags, as in `make bench ARGS='-nodes 4 -rounds 1'`.
bench:
	@scripts/need.sh lab test bench
	go test -tags bench -timeout 8h -run '^$$' -bench '$(or $(RUN),.)' -benchtime 1x ./bench -args $(ARGS)
	go test -tags bench -run '^$$' -bench '$(or $(RUN),.)' -benchtime 1x ./ui/wizard
