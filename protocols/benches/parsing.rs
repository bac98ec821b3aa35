//! Benchmarks of parsing the longest common lines.

use std::hint::black_box;

use criterion::Criterion;
use diglot_protocols::{cecp, uci};

fn main() {
    let position = format!(
        "position startpos moves{}",
        " g1f3 g8f6 f3g1 f6g8".repeat(30)
    );
    let info = "info depth 20 seldepth 31 multipv 1 score cp 25 nodes 1234567 nps 2500000 time 494 pv e2e4 e7e5 g1f3 b8c6";
    Criterion::default()
        .configure_from_args()
        .bench_function("uci position", |bench| {
            bench.iter(|| uci::Command::parse(black_box(&position)))
        })
        .bench_function("uci info", |bench| {
            bench.iter(|| uci::Reply::parse(black_box(info)))
        })
        .bench_function("cecp level", |bench| {
            bench.iter(|| cecp::Command::parse(black_box("level 40 0:30 0.5")))
        })
        .bench_function("cecp thinking", |bench| {
            bench.iter(|| cecp::Reply::parse(black_box("20 25 49 1234567 e4 e5 Nf3")))
        })
        .final_summary();
}
