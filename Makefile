# For OpenBench: make EXE=name [EVALFILE=network] [FEATURES=tune]
EXE ?= diglot
FEATURES ?=
SUFFIX := $(if $(filter Windows_NT,$(OS)),.exe)

# The build script reads this, and puts that network in place of the built-in one for chess.
export EVALFILE

.PHONY: engine
engine:
	cargo build --release --locked --bin diglot --target-dir target --features "$(FEATURES)"
	cp target/release/diglot$(SUFFIX) "$(EXE:.exe=)$(SUFFIX)"
