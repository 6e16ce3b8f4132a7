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
      # The order of docs/architecture.md: each rule lists those of our packages that its own may import,
      # and all stand above it. A test may look further, to check a stage against those that use it.
      rules:
        internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/erltest/**", "!$test"]
          list-mode: lax
          allow: [&internal erlflow/internal]
          deny: &core
            - &ours {pkg: erlflow/, desc: "imports run one way; see docs/architecture.md"}
            - {pkg: net/http, desc: HTTP stays at the edge}
        erlparse:
          files: ["${base-path}/erlparse/**", "!$test"]
          list-mode: lax
          allow: [*internal, &erlparse erlflow/erlparse]
          deny: *core
        flowgraph:
          files: ["${base-path}/flowgraph/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, &flowgraph erlflow/flowgraph]
          deny: *core
        cfa:
          files: ["${base-path}/cfa/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, &cfa erlflow/cfa]
          deny: *core
        runner:
          files: ["${base-path}/runner/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, &runner erlflow/runner]
          deny: *core
        project:
          files: ["${base-path}/analysis/project/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *runner, &project erlflow/analysis/project]
          deny: *core
        revision:
          files: ["${base-path}/analysis/revision/**", "!$test"]
          list-mode: lax
          allow: [*internal, *project]
          deny: *core
        store:
          files: ["${base-path}/analysis/store/**", "!$test"]
          list-mode: lax
          allow: [*internal]
          deny: *core
        entity:
          files: ["${base-path}/analysis/entity/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, &store erlflow/analysis/store]
          deny: *core
        flow:
          files: ["${base-path}/analysis/flow/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, &flow erlflow/analysis/flow]
          deny: *core
        replay:
          files: ["${base-path}/analysis/replay/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *runner, *flow, &replay erlflow/analysis/replay]
          deny: *core
        criteria:
          files: ["${base-path}/analysis/criteria/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *runner, *store, &entity erlflow/analysis/entity, *flow, *replay]
          deny: *core
        infeasible:
          files: ["${base-path}/analysis/infeasible/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *store, *entity, *flow, &criteria erlflow/analysis/criteria]
          deny: *core
        snapshot:
          files: ["${base-path}/analysis/snapshot/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *project, &revision erlflow/analysis/revision, *entity, *flow, *criteria]
          deny: *core
        version:
          files: ["${base-path}/analysis/version/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *project, *store, *entity, &snapshot erlflow/analysis/snapshot]
          deny: *core
        measure:
          files: ["${base-path}/analysis/measure/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *runner, *project, *store, *entity, *flow, *replay, *criteria, *snapshot, &version erlflow/analysis/version]
          deny: *core
        coverage:
          files: ["${base-path}/analysis/coverage/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *project, *store, *entity, *flow, *criteria, &infeasible erlflow/analysis/infeasible, *snapshot, *version]
          deny: *core
        ide:
          files: ["${base-path}/analysis/ide/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *project, *entity, *flow, *snapshot, &coverage erlflow/analysis/coverage]
          deny: *core
        testset:
          files: ["${base-path}/analysis/testset/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *project, *revision, *store, *entity, *flow, *infeasible, *snapshot, *version, *coverage]
          deny: *core
        wire:
          files: ["${base-path}/analysis/wire/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *store, *entity, *snapshot, *coverage, &testset erlflow/analysis/testset]
          deny: *core
        report:
          files: ["${base-path}/analysis/report/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *store, *flow, *criteria, *snapshot, *coverage, &wire erlflow/analysis/wire]
          deny: *core
        batch:
          files: ["${base-path}/analysis/batch/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *project, *entity, *flow, *snapshot, *wire, &report erlflow/analysis/report]
          deny: *core
        web:
          files: ["${base-path}/web/**", "!$test"]
          list-mode: lax
          deny: *core
        server-parts:
          files: ["${base-path}/server/db/**", "${base-path}/server/demo/**", "${base-path}/server/upload/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse]
          deny: *core
        workspace:
          files: ["${base-path}/server/workspace/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, erlflow/analysis/, erlflow/server/db, erlflow/server/upload]
          deny: *core
        server:
          files: ["${base-path}/server/*.go", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *runner, erlflow/analysis/, erlflow/web, erlflow/server/]
          deny: [*ours]
        cmd:
          files: ["${base-path}/cmd/erlflow/**", "!$test"]
          list-mode: lax
          allow: [*internal, *erlparse, *flowgraph, *cfa, *runner, erlflow/analysis/, erlflow/server]
          deny: [*ours]
        # A package that has no rule may import nothing at all, so that it must be given its place.
        unlisted:
          list-mode: strict
          deny: [{pkg: erlflow/, desc: give this package its place in .golangci.yml and docs/architecture.md}]
          files:
            - $all
            - "!$test"
            - "!${base-path}/{internal,erlparse,flowgraph,cfa,runner,web,cmd/erlflow}/**"
            - "!${base-path}/analysis/{project,revision,store,entity,flow,replay,criteria,infeasible}/**"
            - "!${base-path}/analysis/{snapshot,version,measure,coverage,ide,testset,wire,report,batch}/**"
            - "!${base-path}/server/{db,demo,upload,workspace}/**"
            - "!${base-path}/server/*.go"
            - "!${base-path}/{analysis/internal/covertest,server/servertest}/*.go" # they serve tests
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [dupl]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
