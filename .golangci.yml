version: "2"
run:
  build-tags: [full, bench]
issues:
  max-same-issues: 0
formatters:
  enable: [gofmt]
linters:
  enable: [bodyclose, containedctx, depguard, dogsled, errorlint, gocritic, misspell, modernize, noctx, nolintlint, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        only-ui-draws:
          files: ["$all", "!**/ui/**", "!**/e2e/**", "!$test"]
          deny:
          - {pkg: charm.land, desc: only ui imports Charm}
          - {pkg: github.com/charmbracelet, desc: only ui imports Charm}
        only-remote-speaks-ssh:
          files: ["$all", "!**/remote/**", "!$test"]
          deny:
          - {pkg: golang.org/x/crypto/ssh, desc: only remote imports SSH}
          - {pkg: github.com/melbahja/goph, desc: only remote imports SSH}
        steps:
          files: ["**/steps/**"]
          deny: [{pkg: github.com/hpcsetup/hpcsetup/ui, desc: imports run one way}]
        profiles:
          files: ["**/profiles/**"]
          deny:
          - {pkg: github.com/hpcsetup/hpcsetup/ui, desc: imports run one way}
          - {pkg: github.com/hpcsetup/hpcsetup/steps, desc: imports run one way}
          - {pkg: github.com/hpcsetup/hpcsetup/remote, desc: profiles and remote know nothing of each other}
        remote:
          files: ["**/remote/**"]
          deny:
          - {pkg: github.com/hpcsetup/hpcsetup/ui, desc: imports run one way}
          - {pkg: github.com/hpcsetup/hpcsetup/steps, desc: imports run one way}
          - {pkg: github.com/hpcsetup/hpcsetup/profiles, desc: profiles and remote know nothing of each other}
    modernize:
      # Scripts are joined from a few dozen pieces, where += reads better and costs nothing.
      disable: [stringsbuilder]
    staticcheck:
      dot-import-whitelist: [github.com/hpcsetup/hpcsetup/e2e/harness]
  exclusions:
    presets: [std-error-handling]
    rules:
    # Tests read as stories in the harness's words.
    - {source: hpcsetup/e2e/harness"$, linters: [revive], text: dot-imports}
