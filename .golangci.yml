version: "2"

run:
  tests: true
  build-tags: [planted, long, benchweb]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ST1005: errors repeat Kafka's messages, capitals and full stops included.
      # ST1020 to ST1022 prescribe the form of comments; QF checks are matters of taste.
      checks: [all, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022, -QF*]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
