version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    # The import rule of docs/architecture.md. Each group of internal/ may import itself and the groups before it,
    # and none before engine may import the engine. Tests may import anything.
    depguard:
      rules:
        text:
          files: ["**/internal/text/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
        data:
          files: ["**/internal/data/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
        tree:
          files: ["**/internal/tree/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
        load:
          files: ["**/internal/load/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/load
        record:
          files: ["**/internal/record/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/load
            - github.com/ticktree/ticktree/internal/record
        engine:
          files: ["**/internal/engine/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/load
            - github.com/ticktree/ticktree/internal/record
            - github.com/ticktree/ticktree/internal/engine
            - github.com/ticktree/ticktree/bt$
            - github.com/ticktree/ticktree/nav2$
        study:
          files: ["**/internal/study/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/load
            - github.com/ticktree/ticktree/internal/record
            - github.com/ticktree/ticktree/internal/engine
            - github.com/ticktree/ticktree/internal/study
            - github.com/ticktree/ticktree/bt$
            - github.com/ticktree/ticktree/nav2$
        show:
          files: ["**/internal/show/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/load
            - github.com/ticktree/ticktree/internal/record
            - github.com/ticktree/ticktree/internal/engine
            - github.com/ticktree/ticktree/internal/study
            - github.com/ticktree/ticktree/internal/show
            - github.com/ticktree/ticktree/bt$
            - github.com/ticktree/ticktree/nav2$
        run:
          files: ["**/internal/run/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/load
            - github.com/ticktree/ticktree/internal/record
            - github.com/ticktree/ticktree/internal/engine
            - github.com/ticktree/ticktree/internal/study
            - github.com/ticktree/ticktree/internal/show
            - github.com/ticktree/ticktree/internal/run
            - github.com/ticktree/ticktree/bt$
            - github.com/ticktree/ticktree/nav2$
        serve:
          files: ["**/internal/serve/**", "!**/internal/serve/lsp/**", "!$test"] # only the command imports lsp
          list-mode: lax
          deny: [{pkg: github.com/ticktree/ticktree, desc: see the layout in docs/architecture.md}]
          allow:
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/load
            - github.com/ticktree/ticktree/internal/record
            - github.com/ticktree/ticktree/internal/engine
            - github.com/ticktree/ticktree/internal/study
            - github.com/ticktree/ticktree/internal/show
            - github.com/ticktree/ticktree/internal/serve
            - github.com/ticktree/ticktree/bt$
            - github.com/ticktree/ticktree/nav2$
        bt:
          files: ["${base-path}/bt/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/ticktree/ticktree/internal/text
            - github.com/ticktree/ticktree/internal/data
            - github.com/ticktree/ticktree/internal/tree
            - github.com/ticktree/ticktree/internal/engine/hook
            - github.com/ticktree/ticktree/internal/engine/roster
            - github.com/ticktree/ticktree/internal/engine/saved
            - github.com/ticktree/ticktree/internal/engine/tape
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
