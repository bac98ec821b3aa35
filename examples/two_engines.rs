//! A game between a UCI engine and a CECP one: `cargo run --example two_engines -- stockfish "gnuchess --xboard"`.
//!
//! The client has no board, so Diglot's checks the moves and tells when the game is over.

use std::{error::Error, process::Command, time::Duration};

use diglot::{Board, PgnGame, Variant};
use diglot_protocols::{
    Move,
    client::{Engine, Limit, Position, Protocol},
};

fn start(command_line: Option<String>, protocol: Protocol) -> Result<Engine, Box<dyn Error>> {
    let command_line = command_line.ok_or("usage: two_engines UCI_ENGINE CECP_ENGINE")?;
    let mut words = command_line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    Ok(Engine::start(command, protocol, Duration::from_secs(10))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let mut engines = [
        start(arguments.next(), Protocol::Uci)?,
        start(arguments.next(), Protocol::Cecp)?,
    ];
    let mut board = Board::new(Variant::Chess);
    let mut position = Position::default();
    while board.outcome().is_none() {
        let engine = &mut engines[position.moves.len() % 2];
        let Some(answer) = engine
            .play(&position, &Limit::Time(Duration::from_millis(50)))?
            .best
        else {
            println!("{} gives up", engine.name());
            break;
        };
        let mv = board.parse_move(answer.as_str())?;
        board.push(mv)?;
        position.moves.push(Move::new(mv.to_string()));
    }
    let mut game = PgnGame::from(&board);
    game.set_tag("White", engines[0].name())?;
    game.set_tag("Black", engines[1].name())?;
    print!("{game}");
    Ok(())
}
