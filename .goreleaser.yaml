version: 2
project_name: hpcsetup
builds:
- env: [CGO_ENABLED=0]
  goos: [linux, darwin]
  goarch: [amd64, arm64]
  flags: [-trimpath]
  ldflags: ["-s -w -X main.version={{.Version}}"]
archives:
- files: [LICENSE, README.md, docs/*]
checksum:
  name_template: checksums.txt
changelog:
  disable: true
