# The SDK is source: `wasmactord build` compiles it for Wasm, and test.mk for the machine.
VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
files := LICENSE Makefile test.mk $(wildcard include/*.h include/wasmactor/*.h src/* wasm/* testkit/*)
home := $(DESTDIR)$(PREFIX)/share/wasmactor/c

.PHONY: package install
package:
	mkdir -p "$(BUILD)"
	tar -czf "$(BUILD)/wasmactor-c-$(VERSION).tar.gz" $(files)

# A project then names $(PREFIX)/share/wasmactor/c in its Makefile and its compile_flags.txt.
install:
	mkdir -p "$(home)"
	tar -cf - $(files) | tar -xf - -C "$(home)"
