version: "2"

run:
  build-tags: [rebar3]
  allow-parallel-runners: true

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      # What is added to the algebra of models must reach each of its readers, so no default may stand for it.
      only-types:
        - erlflow/cfa/model.Op
        - erlflow/cfa/model.Role
        - erlflow/cfa/model.SelectorKind
        - erlflow/cfa/model.Where
      check: [switch, mapliteral]
      default-signifies-exhaustive: false
    gocognit:
      min-complexity: 40
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports run one way: erlparse, flowgraph, cfa, runner, analysis, server, cmd.
      # A test may look downstream, to check a stage against those that use it.
      rules:
        erlparse:
          files: ["${base-path}/erlparse/**", "!$test"]
          deny:
            - &flowgraph {pkg: erlflow/flowgraph, desc: imports run one way}
            - &cfa {pkg: erlflow/cfa, desc: imports run one way}
            - &runner {pkg: erlflow/runner, desc: imports run one way}
            - &analysis {pkg: erlflow/analysis, desc: imports run one way}
            - &server {pkg: erlflow/server, desc: imports run one way}
            - &http {pkg: net/http, desc: HTTP stays at the edge}
        flowgraph:
          files: ["${base-path}/flowgraph/**", "!$test"]
          deny: [*cfa, *runner, *analysis, *server, *http]
        cfa:
          files: ["${base-path}/cfa/**", "!$test"]
          deny: [*runner, *analysis, *server, *http]
        runner:
          files: ["${base-path}/runner/**", "!$test"]
          deny: [*analysis, *server, *http]
        analysis:
          files: ["${base-path}/analysis/**", "!$test"]
          deny: [*server, *http]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [dupl]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
