#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| diglot::fuzzing::fuzz_fen(input));
