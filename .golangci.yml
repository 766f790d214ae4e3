version: "2"
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, intrange, misspell, nolintlint, revive, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: var-naming
    depguard:
      rules:
        formats:
          files: ["**/formats/**", "!$test"]
          deny:
            - {pkg: tandem/pipeline, desc: formats know bytes and not counting}
        counting:
          files: ["**/pipeline/internal/pairs/**", "**/pipeline/internal/work/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        read:
          files: ["**/pipeline/internal/read/**", "!$test"]
          list-mode: strict
          allow: [$gostd, tandem/formats/gitlog, tandem/pipeline/internal/work]
        history:
          files: ["**/pipeline/history/**", "**/pipeline/internal/{graph,identity,count}/**", "!$test"]
          deny:
            - {pkg: tandem/pipeline/internal/write, desc: data flows one way}
            - {pkg: tandem/pipeline/internal/publish, desc: data flows one way}
            - {pkg: tandem/pipeline/internal/store, desc: counting touches no store}
        write:
          files: ["**/pipeline/internal/write/**", "!$test"]
          deny:
            - {pkg: tandem/pipeline/internal/read, desc: data flows one way}
            - {pkg: tandem/pipeline/internal/publish, desc: data flows one way}
            - {pkg: tandem/pipeline/internal/store, desc: outputs go through a Target}
        store:
          files: ["**/pipeline/internal/store/**", "!$test"]
          deny:
            - {pkg: tandem/, desc: a store knows nothing of what it holds}
        product:
          files: ["**/cmd/**", "**/pipeline/**", "**/formats/**", "!$test"]
          deny:
            - {pkg: tandem/scripts, desc: scripts are no part of the product}
            - {pkg: log, desc: library code returns errors and logs nothing}
formatters:
  enable: [gofmt]
