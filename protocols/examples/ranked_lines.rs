//! Asks any UCI engine for its three best lines: `cargo run --features client --example ranked_lines -- ENGINE [FEN]`.

use std::{
    collections::BTreeMap, error::Error, ops::ControlFlow, process::Command, time::Duration,
};

use diglot_protocols::{
    Bound, Move,
    client::{Engine, Limit, Position, Protocol},
};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let program = arguments.next().ok_or("usage: ranked_lines ENGINE [FEN]")?;
    let position = Position {
        fen: arguments.next(),
        ..Position::default()
    };
    let mut engine = Engine::start(
        Command::new(program),
        Protocol::Uci,
        Duration::from_secs(10),
    )?;
    engine.set_option("MultiPV", Some("3"))?;

    let mut lines = BTreeMap::new();
    engine.analyse(
        &position,
        Some(&Limit::Time(Duration::from_secs(1))),
        |info| {
            if let Some(score) = info.score.filter(|_| info.bound == Bound::Exact) {
                lines.insert(info.multi_pv.unwrap_or(1), (score, info.pv.clone()));
            }
            ControlFlow::Continue(())
        },
    )?;
    for (rank, (score, moves)) in lines {
        let moves: Vec<&str> = moves.iter().map(Move::as_str).collect();
        println!(
            "{rank}. {}  {}",
            score.for_white(position.turn()),
            moves.join(" ")
        );
    }
    Ok(())
}
