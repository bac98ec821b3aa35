//! Shows the three best lines as they change, until Enter: `cargo run --release --example live_analysis -- [FEN]`.

use std::{io, thread};

use diglot::{Board, Engine, Error, Query, Variant};

fn main() -> Result<(), Error> {
    let board = match std::env::args().nth(1) {
        Some(fen) => Board::from_fen(&fen, Variant::Chess, false)?,
        None => Board::new(Variant::Chess),
    };
    let mut engine = Engine::new(64)?;
    let search = engine.start(&board, &Query::analysis().lines(3))?;

    let handle = search.stop_handle();
    thread::spawn(move || {
        io::stdin().lines().next();
        handle.stop();
    });
    for progress in search {
        println!(
            "depth {}, {} nodes in {:.1?}",
            progress.depth, progress.nodes, progress.time
        );
        for line in &progress.lines {
            println!("  {:>6}  {}", line.value, board.san_line(&line.moves)?);
        }
    }
    Ok(())
}
