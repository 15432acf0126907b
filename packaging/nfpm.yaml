name: wardsh
arch: ${ARCH}
version: ${VERSION}
section: shells
maintainer: The wardsh maintainers
license: MIT
description: |
  Login shell that stops destructive commands
  wardsh judges each command before the real shell runs it, and prints the
  reason instead of wiping a disk, halting a server or dropping a database.
depends: [bash]
contents:
  - {src: dist/stage/wardsh, dst: /usr/bin/wardsh}
  - {src: dist/stage/wardsh.1.gz, dst: /usr/share/man/man1/wardsh.1.gz}
  - {src: packaging/wardsh.bash, dst: /usr/share/bash-completion/completions/wardsh}
  - {src: packaging/wardsh.zsh, dst: /usr/share/zsh/vendor-completions/_wardsh, packager: deb}
  - {src: packaging/wardsh.zsh, dst: /usr/share/zsh/site-functions/_wardsh, packager: rpm}
  - {src: LICENSE, dst: /usr/share/doc/wardsh/copyright}
  - {src: CHANGELOG.md, dst: /usr/share/doc/wardsh/}
  - {src: docs/*.md, dst: /usr/share/doc/wardsh/}
  - {src: examples/site.toml, dst: /usr/share/doc/wardsh/examples/}
scripts:
  postinstall: packaging/postinstall.sh
  preremove: packaging/preremove.sh
