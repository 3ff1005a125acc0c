# `goreleaser release --snapshot --clean` builds everything into dist/.
version: 2
project_name: gshell

before:
  hooks:
    - sh -ec 'rm -rf build; mkdir -p build/man build/completions'
    - go build -trimpath -tags manual -ldflags "-X main.version={{ .Version }}" -o build/gshell ./cmd/gshell
    - sh -ec 'build/gshell manual build/man; gzip -9n build/man/*'
    - sh -ec 'for shell in bash zsh fish; do build/gshell completion $shell > build/completions/gshell.$shell; done'

env:
  - CGO_ENABLED=0

builds:
  - main: ./cmd/gshell
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files:
      - "*.md"
      - docs/*.md
      - {src: build/man/*, dst: man, strip_parent: true}
      - {src: build/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    section: shells
    maintainer: The gshell authors
    description: |
      bash for AI agents that judges each command as it runs
      It allows a command, asks about it or blocks it by what would be lost,
      and can undo small losses.
    recommends: [git]
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/gshell.bash, dst: /usr/share/bash-completion/completions/gshell}
      - {src: build/completions/gshell.zsh, dst: /usr/share/zsh/vendor-completions/_gshell}
      - {src: build/completions/gshell.fish, dst: /usr/share/fish/vendor_completions.d/gshell.fish}
      - {src: docs/*.md, dst: /usr/share/doc/gshell/}

changelog:
  disable: true # CHANGELOG.md is the changelog

release:
  disable: true # nothing is uploaded
