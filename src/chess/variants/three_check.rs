//! Three-check: the third check wins.

use super::{Ruleset, VariantProfile, VariantState, standard::VARIANT_DEFAULTS};
use crate::chess::{
    CheckInfo, Color, Move, Position, PositionError, Role, StandardMovement, zobrist,
};

/// The number of checks that wins.
pub const CHECKS_TO_WIN: u8 = 3;

pub struct ThreeCheck;

impl Ruleset for ThreeCheck {
    const PROFILE: VariantProfile = VariantProfile {
        name: "3check",
        title: "Three-check",
        aliases: &["threecheckchess", "3checkchess", "threechecks"],
        cecp_name: "3check",
        is_built_into_xboard: true,
        match_runner_name: "3check",
        win_phrase: "gives the third check",
        key: zobrist::splitmix64(1 << 21),

        openings: include_str!("../../../assets/3check.book"),
        ..VARIANT_DEFAULTS
    };

    type Movement = StandardMovement;

    fn init_state(position: &mut Position, state: VariantState) {
        for color in Color::ALL {
            for _ in 0..state.checks_given[color.index()] {
                record_check(position, color);
            }
        }
    }

    #[inline(always)]
    fn update_after_move(position: &mut Position) {
        if position.in_check() {
            record_check(position, !position.turn());
        }
    }

    /// The remaining checks of White and Black.
    fn format_fen_field(position: &Position) -> Option<String> {
        let [white, black] = Color::ALL.map(|color| CHECKS_TO_WIN - position.checks_given(color));
        Some(format!("{white}+{black}"))
    }

    fn describe_state(position: &Position, color: Color) -> Option<String> {
        Some(format!(
            "{} of {CHECKS_TO_WIN} checks",
            position.checks_given(color)
        ))
    }

    #[inline(always)]
    fn has_won(position: &Position, color: Color) -> bool {
        position.checks_given(color) >= CHECKS_TO_WIN
    }

    /// After two checks, any check wins regardless of the material that it loses.
    #[inline(always)]
    fn find_winning_move(position: &Position) -> Option<Move> {
        if position.checks_given(position.turn()) != CHECKS_TO_WIN - 1 {
            return None;
        }
        CheckInfo::new(position).find_check(position)
    }

    #[inline(always)]
    fn progress(position: &Position, color: Color) -> Option<u8> {
        Some(position.checks_given(color))
    }

    /// Any piece can give check.
    #[inline(always)]
    fn has_insufficient_material(position: &Position, color: Color) -> bool {
        position.side(color) == position.pieces(color, Role::King)
    }
}

fn record_check(position: &mut Position, checker: Color) {
    let key = zobrist::check(checker, position.checks_given(checker));
    position.update_state_key(checker, key).checks_given[checker.index()] += 1;
}

/// Parses `+1+0` as checks given, and `2+3` as checks remaining.
pub(super) fn parse_fen_field(
    state: &mut VariantState,
    text: &str,
) -> Option<Result<(), PositionError>> {
    let count = |digit: &str| {
        digit
            .parse()
            .ok()
            .filter(|&count: &u8| count <= CHECKS_TO_WIN)
    };
    let read = || {
        let (white, black) = text.strip_prefix('+').unwrap_or(text).split_once('+')?;
        let counts = [count(white)?, count(black)?];
        Some(if text.starts_with('+') {
            counts
        } else {
            counts.map(|remaining| CHECKS_TO_WIN - remaining)
        })
    };
    text.contains('+').then(|| {
        state.checks_given =
            read().ok_or_else(|| PositionError::invalid_field("a pair of check counters", text))?;
        Ok(())
    })
}

impl Position {
    /// The number of checks that `color` has given. Always 0 in other variants.
    #[inline(always)]
    pub fn checks_given(&self, color: Color) -> u8 {
        self.state().checks_given[color.index()]
    }
}
