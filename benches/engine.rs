//! Benchmarks of move generation, evaluation and search.

use std::hint::black_box;

use criterion::Criterion;
use diglot::{Board, Engine, Error, Limit, Variant};

const MIDDLEGAME: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";

fn main() -> Result<(), Error> {
    let mut criterion = Criterion::default().configure_from_args();
    let mut engine = Engine::new(1)?;
    for variant in [Variant::Chess, Variant::ThreeCheck] {
        let board = Board::from_fen(MIDDLEGAME, variant, false)?;
        criterion
            .bench_function(&format!("{variant}: perft 3"), |bench| {
                bench.iter(|| black_box(&board).perft(3))
            })
            .bench_function(&format!("{variant}: evaluate"), |bench| {
                bench.iter(|| black_box(&board).evaluate())
            })
            .bench_function(&format!("{variant}: search 50,000 nodes"), |bench| {
                bench.iter(|| {
                    engine.new_game();
                    engine.search(&board, Limit::Nodes(50_000))
                });
            });
    }
    criterion.final_summary();
    Ok(())
}
