name: ci
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
    - uses: actions/checkout@v7
    - uses: actions/setup-go@v7
      with: {go-version-file: go.mod}
    - uses: mamba-org/setup-micromamba@v3
    - run: .ci/run

  lab:
    strategy:
      fail-fast: false
      matrix:
        image: ["docker.io/rockylinux/rockylinux:9", "docker.io/library/ubuntu:24.04"]
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
    - uses: actions/checkout@v7
    - uses: actions/setup-go@v7
      with: {go-version-file: go.mod}
    - uses: mamba-org/setup-micromamba@v3
    - run: make build && scripts/need.sh lab
    - run: bin/hpcsetup lab up --dir lab --nodes 2 --image '${{ matrix.image }}'
    - run: bin/hpcsetup apply lab/profile.yaml --yes
    - run: bin/hpcsetup check lab/profile.yaml --deep
    - run: bin/hpcsetup remove lab/profile.yaml --yes

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, lab]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/checkout@v7
      with: {fetch-depth: 0}
    - uses: actions/setup-go@v7
      with: {go-version-file: go.mod}
    - uses: mamba-org/setup-micromamba@v3
    - run: scripts/need.sh release && .tools/bin/goreleaser release --clean
      env:
        GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
