//! The PGN tags of a game that was played here.

use super::TimeControl;
use crate::{chess::Color, records::pgn::AnnotatedGame};

pub struct PlayerNames<'a> {
    pub engine: &'a str,
    pub user: &'a str,
}

/// The conditions under which a game was played.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub engine_color: Option<Color>,
    /// `None` is full strength.
    pub rating: Option<u32>,
    pub time_control: TimeControl,
}

impl Conditions {
    pub fn write_tags(self, names: &PlayerNames, date: &str, pgn_game: &mut AnnotatedGame) {
        pgn_game.set_tag("Event", "Casual game");
        pgn_game.set_tag("Date", date);
        for color in Color::ALL {
            let name = if self.engine_color == Some(color) {
                names.engine
            } else {
                names.user
            };
            pgn_game.set_tag(&color.to_string(), name);
        }
        match (self.engine_color, self.rating) {
            (Some(color), Some(rating)) => {
                pgn_game.set_tag("Level", rating);
                pgn_game.set_tag(&format!("{color}Elo"), rating);
            }
            (Some(_), None) => pgn_game.set_tag("Level", "max"),
            (None, _) => {}
        }
        let time_control = match self.time_control {
            TimeControl::Clock {
                period_moves,
                base,
                increment,
            } => {
                let period = if period_moves > 0 {
                    format!("{period_moves}/")
                } else {
                    String::new()
                };
                format!("{period}{}+{}", base.as_secs_f64(), increment.as_secs_f64())
            }
            TimeControl::PerMove(_) => "-".to_owned(),
        };
        pgn_game.set_tag("TimeControl", time_control);
    }
}
