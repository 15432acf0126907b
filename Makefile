PREFIX   ?= /usr/local
# Not every shell expands the ~ in PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
VERSION  ?= $(shell git describe --tags --match 'v*' 2>/dev/null | sed 's/^v//' | grep . || echo 0.1.0)
NFPM     ?= go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
GOLANGCI ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
FUZZTIME ?= 1m

# With cgo, the C library alone would add a third to every start.
export CGO_ENABLED = 0
# exactsignals reads two variables of the Go runtime, to hand the real shell the signal state that wardsh was given.
BUILD = go build -trimpath -tags exactsignals -ldflags '-s -w -checklinkname=0 -X main.version=$(VERSION)'

.PHONY: build shell test race e2e lint fuzz bench install uninstall dist clean

build: bin/wardsh

# A file target, so that `make && sudo make install` needs no Go as root.
bin/wardsh: Makefile go.mod go.sum $(shell find cmd internal -name testdata -prune -o -print)
	$(BUILD) -o $@ ./cmd/wardsh
	@touch $@

shell: build
	@bin/wardsh

test:
	go test ./...

race:
	CGO_ENABLED=1 go test -race ./...

e2e:
	go test -tags e2e -count=1 -timeout 30m ./e2e/...

lint:
	go vet -tags e2e ./...
	GOOS=darwin GOARCH=arm64 go vet ./...
	$(GOLANGCI) run --build-tags e2e ./...

fuzz:
	@grep -rEo '^func Fuzz\w+' --include='*_test.go' cmd internal | while IFS=: read -r file target; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$${target#func }$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x || exit; \
	done

bench: build
	go run ./bench/process $(BENCHFLAGS) bin/wardsh
	go run ./bench/terminal bin/wardsh
	go run ./bench/watch bin/wardsh

SHARE = $(DESTDIR)$(PREFIX)/share

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(SHARE)/man/man1' '$(SHARE)/bash-completion/completions' '$(SHARE)/zsh/site-functions'
	install -m 755 bin/wardsh '$(DESTDIR)$(PREFIX)/bin/wardsh.new'
	mv -f '$(DESTDIR)$(PREFIX)/bin/wardsh.new' '$(DESTDIR)$(PREFIX)/bin/wardsh'
	install -m 644 packaging/wardsh.1 '$(SHARE)/man/man1/wardsh.1'
	install -m 644 packaging/wardsh.bash '$(SHARE)/bash-completion/completions/wardsh'
	install -m 644 packaging/wardsh.zsh '$(SHARE)/zsh/site-functions/_wardsh'

uninstall:
	[ -n '$(DESTDIR)' ] || sh packaging/preremove.sh remove '$(PREFIX)/bin/wardsh'
	rm -f '$(DESTDIR)$(PREFIX)/bin/wardsh' '$(SHARE)/man/man1/wardsh.1' '$(SHARE)/bash-completion/completions/wardsh' '$(SHARE)/zsh/site-functions/_wardsh'

dist:
	rm -rf dist && mkdir -p dist/stage
	gzip -9n < packaging/wardsh.1 > dist/stage/wardsh.1.gz
	cp LICENSE CHANGELOG.md packaging/wardsh.1 packaging/wardsh.bash packaging/wardsh.zsh dist/stage/
	set -e; for os in linux darwin; do for arch in amd64 arm64; do \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/stage/wardsh ./cmd/wardsh; \
		tar -czf dist/wardsh-$(VERSION)-$$os-$$arch.tar.gz -C dist/stage wardsh wardsh.1 wardsh.bash wardsh.zsh LICENSE CHANGELOG.md; \
		if [ $$os = linux ]; then for format in deb rpm; do \
			ARCH=$$arch VERSION=$(VERSION) $(NFPM) package -f packaging/nfpm.yaml -p $$format -t dist/; \
		done; fi; \
	done; done
	rm -r dist/stage

clean:
	rm -rf bin dist .cache
