//! A small bot on a clock, which ponders while a weaker opponent thinks: `cargo run --release --example bot`.

use std::time::{Duration, Instant};

use diglot::{Board, Clock, Engine, Error, Limit, Move, Query, Search, Variant};

struct Bot {
    engine: Engine,
    clock: Clock,
    /// The expected reply, and the ponder search of the position after it.
    ponder: Option<(Move, Search)>,
}

impl Bot {
    fn query(&self) -> Query {
        Query::play().limit(Limit::Clock(self.clock))
    }

    /// Makes a move on the board, and starts to ponder.
    fn play(&mut self, board: &mut Board) -> Result<(), Error> {
        let started = Instant::now();
        let search = match self.ponder.take() {
            Some((expected, search)) if board.history().last() == Some(&Some(expected)) => {
                search.ponder_hit();
                search
            }
            _ => self.engine.start(board, &self.query())?,
        };
        let found = search.wait()?;
        self.clock.remaining =
            self.clock.remaining.saturating_sub(started.elapsed()) + self.clock.increment;
        let Some(mv) = found.chosen_move() else {
            return Ok(());
        };
        println!(
            "{:<8} {:>7}  {:.1?} left",
            board.san(mv)?,
            found.value,
            self.clock.remaining
        );
        board.push(mv)?;

        if let Some(expected) = found.expected_reply() {
            let mut ahead = board.clone();
            ahead.push(expected)?;
            self.ponder = Some((expected, self.engine.start(&ahead, &self.query().ponder())?));
        }
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let clock = Clock::new(Duration::from_secs(2), Duration::from_millis(20));
    let mut bot = Bot {
        engine: Engine::new(16)?,
        clock,
        ponder: None,
    };
    bot.engine.use_book(true)?;
    let mut opponent = Engine::new(16)?;
    opponent.set_level(Some(1400))?;

    let mut board = Board::new(Variant::Chess);
    while board.outcome().is_none() {
        bot.play(&mut board)?;
        if let Some(reply) = opponent
            .search(&board, Limit::Time(Duration::from_millis(100)))?
            .chosen_move()
        {
            board.push(reply)?;
        }
    }
    print!("\n{}", board.pgn());
    Ok(())
}
