version: 2
project_name: hpcsetup
before:
  hooks: [go run ./scripts/manpages bin/share]
builds:
- env: [CGO_ENABLED=0]
  goos: [linux, darwin]
  goarch: [amd64, arm64]
  flags: [-trimpath]
  ldflags: ["-s -w -X main.version={{.Version}}"]
archives:
- files: [LICENSE, README.md, CHANGELOG.md, docs/*, {src: bin/share/man/*, dst: man, strip_parent: true}, {src: bin/share/completions/*, dst: completions, strip_parent: true}]
nfpms:
- formats: [deb, rpm]
  maintainer: The hpcsetup project
  description: Installs and validates an HPC stack on a cluster, over SSH
  license: Apache-2.0
  section: admin
  contents:
  - {src: bin/share/man/*, dst: /usr/share/man/man1/}
  - {src: bin/share/completions/hpcsetup, dst: /usr/share/bash-completion/completions/hpcsetup}
  - {src: bin/share/completions/hpcsetup.fish, dst: /usr/share/fish/vendor_completions.d/hpcsetup.fish}
  - {src: bin/share/completions/_hpcsetup, dst: /usr/share/zsh/vendor-completions/_hpcsetup, packager: deb}
  - {src: bin/share/completions/_hpcsetup, dst: /usr/share/zsh/site-functions/_hpcsetup, packager: rpm}
  - {src: docs/*, dst: /usr/share/doc/hpcsetup/}
  - {src: LICENSE, dst: /usr/share/doc/hpcsetup/copyright}
  overrides:
    deb: {dependencies: [openssh-client]}
    rpm: {dependencies: [openssh-clients]}
checksum:
  name_template: checksums.txt
changelog:
  disable: true
