version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, copyloopvar]
  exclusions:
    presets: [std-error-handling]
