//! Specialised endgame evaluation. These endgames are too rare in training games for a network to learn their results,
//! and a saturated network output has no gradient towards the mate.

pub mod kbnk;
mod kpk;

use super::Score;
use crate::chess::{Bitboard, CheckInfo, Color, Position, Role, Square, attacks};

/// No rule applies to positions with more pieces.
const MAX_PIECES: u32 = 7;
/// The base scores of won endgames. `EASY_MATE` is much higher, so that the search does not give up a piece to reach a
/// hard mate.
const EASY_MATE: i32 = 3000;
const HARD_MATE: i32 = 750;
const WON_PAWN: i32 = 1000;
/// Scales down the score in drawish endgames. It keeps the sign, so the search still prefers the safer side.
const DRAWISH_DIVISOR: i32 = 16;

/// Replaces or scales `score` in known endgames. Both are for the side to move.
#[inline(always)]
pub fn adjust_score(position: &Position, score: Score) -> Score {
    if is_endgame(position) {
        adjust_endgame_score(position, score)
    } else {
        score
    }
}

/// Whether [`adjust_score`] knows the result, so that the search must not damp or correct the score. With fifty-move
/// damping, older TT entries look better and the strong side makes no progress.
#[inline(always)]
pub fn is_solved(position: &Position) -> bool {
    is_endgame(position)
        && (is_kpk(position)
            || Color::ALL
                .into_iter()
                .any(|strong| can_force_mate(position, strong) || is_known_draw(position, strong)))
}

#[inline(always)]
fn is_endgame(position: &Position) -> bool {
    position.occupied().count() <= MAX_PIECES && position.variant().profile().has_chess_endgames
}

#[inline(never)]
fn adjust_endgame_score(position: &Position, score: Score) -> Score {
    let us = position.turn();
    if let Some(win) = evaluate_known_win(position, us) {
        return win;
    }
    if let Some(win) = evaluate_known_win(position, !us) {
        return if position.has_legal_move() {
            -win
        } else {
            Score::ZERO
        };
    }
    if Color::ALL
        .into_iter()
        .any(|strong| is_known_draw(position, strong))
    {
        return Score::ZERO;
    }
    let leader = if score > Score::ZERO { us } else { !us };
    if is_kpk(position)
        || lacks_mating_material(position, leader)
        || has_wrong_rook_pawns(position, leader)
        || (leader != us && has_stalemate_defense(position))
    {
        return Score(score.0 / DRAWISH_DIVISOR);
    }
    score
}

/// Whether `strong` cannot win against a bare king.
fn is_known_draw(position: &Position, strong: Color) -> bool {
    !position.side(!strong).more_than_one()
        && (has_wrong_rook_pawns(position, strong) || lacks_mating_material(position, strong))
}

fn count_non_pawn_material(position: &Position, color: Color) -> i32 {
    let roles = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen];
    roles
        .into_iter()
        .map(|role| position.pieces(color, role).count() as i32 * role.see_value())
        .sum()
}

#[inline(always)]
fn is_kpk(position: &Position) -> bool {
    position.occupied().count() == 3 && position.role(Role::Pawn).any()
}

/// The score for `strong` if the position is a known win.
fn evaluate_known_win(position: &Position, strong: Color) -> Option<Score> {
    let pawns = position.pieces(strong, Role::Pawn);
    if pawns.any() && is_kpk(position) {
        let rank = i32::from(pawns.lsb().relative_to(strong).rank());
        return kpk::is_win(position, strong).then_some(Score(WON_PAWN + 100 * rank));
    }
    can_force_mate(position, strong).then(|| evaluate_mating_progress(position, strong))
}

/// Whether `strong` can force mate: against a bare king, or with a queen against one rook or minor piece.
fn can_force_mate(position: &Position, strong: Color) -> bool {
    let defenders = position.side(!strong) & !position.role(Role::King);
    let has = |role| position.pieces(strong, role).any();
    if defenders.is_empty() {
        can_mate_in_any_corner(position, strong) || (has(Role::Bishop) && has(Role::Knight))
    } else {
        let rooks_and_minors =
            position.role(Role::Knight) | position.role(Role::Bishop) | position.role(Role::Rook);
        has(Role::Queen) && !defenders.more_than_one() && (defenders & rooks_and_minors).any()
    }
}

fn can_mate_in_any_corner(position: &Position, strong: Color) -> bool {
    let bishops = position.pieces(strong, Role::Bishop);
    (position.side(strong) & position.orthogonal_sliders()).any()
        || ((bishops & Bitboard::DARK).any() && (bishops & !Bitboard::DARK).any())
}

/// A score that rises as the mate approaches. The gradients are steep so that pruning margins do not mask them.
fn evaluate_mating_progress(position: &Position, strong: Color) -> Score {
    let weak_king = position.royal_king(!strong);
    let is_easy = can_mate_in_any_corner(position, strong);
    let corner_bonus = if is_easy {
        90 * compute_center_distance(weak_king)
    } else {
        let is_dark = (position.pieces(strong, Role::Bishop) & Bitboard::DARK).any();
        let knight = position.pieces(strong, Role::Knight).lsb();
        500 * compute_corner_proximity(weak_king, is_dark)
            + 160 * compute_center_distance(weak_king)
            - 30 * i32::from(knight.distance(weak_king))
    };
    let king_proximity = 60 * (7 - i32::from(position.royal_king(strong).distance(weak_king)));
    let pawns = position.pieces(strong, Role::Pawn).count() as i32 * Role::Pawn.see_value();
    let lead = count_non_pawn_material(position, strong) + pawns
        - count_non_pawn_material(position, !strong);
    let base = if is_easy && !position.side(!strong).more_than_one() {
        EASY_MATE
    } else {
        HARD_MATE
    };
    Score(base + 2 * lead + corner_bonus + king_proximity)
}

/// The Manhattan distance, from 0 in the centre to 6 in a corner.
fn compute_center_distance(square: Square) -> i32 {
    [square.file(), square.rank()]
        .into_iter()
        .map(|line| (2 * i32::from(line) - 7).abs() / 2)
        .sum()
}

/// From 7 in a corner of the given square colour to 0 on the long diagonal between the other two corners.
fn compute_corner_proximity(square: Square, is_dark: bool) -> i32 {
    let file = if is_dark {
        square.file()
    } else {
        7 - square.file()
    };
    (7 - i32::from(file) - i32::from(square.rank())).abs()
}

/// Without pawns, two knights or a lead of one minor piece cannot win. A queen does win against minor pieces.
fn lacks_mating_material(position: &Position, strong: Color) -> bool {
    if position.pieces(strong, Role::Pawn).any() {
        return false;
    }
    let pieces = position.side(strong) & !position.role(Role::King);
    let cannot_force_mate = match pieces {
        _ if pieces == position.pieces(strong, Role::Knight) => pieces.count() <= 2,
        _ if pieces == position.pieces(strong, Role::Bishop) => {
            (pieces & Bitboard::DARK).is_empty() || (pieces & !Bitboard::DARK).is_empty()
        }
        _ => false,
    };
    let faces_major = (position.side(!strong) & position.orthogonal_sliders()).any();
    let queen_faces_minors = position.pieces(strong, Role::Queen).any() && !faces_major;
    let lead =
        count_non_pawn_material(position, strong) - count_non_pawn_material(position, !strong);
    cannot_force_mate || (lead <= Role::Bishop.see_value() && !queen_faces_minors)
}

/// Rook pawns on one file cannot dislodge a king from the promotion corner without a bishop of that corner's colour.
fn has_wrong_rook_pawns(position: &Position, strong: Color) -> bool {
    let pawns = position.pieces(strong, Role::Pawn);
    let Some(file) = [0, 7]
        .into_iter()
        .find(|&file| pawns.any() && (pawns & !Bitboard::file(file)).is_empty())
    else {
        return false;
    };
    let corner = Square::at(file, 7).relative_to(strong);
    let wrong_color = if Bitboard::DARK.contains(corner) {
        !Bitboard::DARK
    } else {
        Bitboard::DARK
    };
    let helpers = position.non_pawns(strong) & !(position.role(Role::Bishop) & wrong_color);
    helpers.is_empty() && position.royal_king(!strong).distance(corner) <= 1
}

/// Whether the side to move is stalemated, or would be without a last rook or queen that can check (a desperado). Such
/// checks continue beyond any horizon, so they score as a draw until the search finds an escape.
fn has_stalemate_defense(position: &Position) -> bool {
    let us = position.turn();
    let pawns = position.pieces(us, Role::Pawn);
    let pieces = position.side(us) & !pawns & !position.role(Role::King);
    let ahead = pawns.shift_forward(us);
    let pawn_moves = (ahead & !position.occupied()) | (ahead.shift_sideways() & position.side(!us));
    if pieces.more_than_one() || pawn_moves.any() || position.in_check() {
        return false;
    }
    let flights = attacks::king(position.royal_king(us)) & !pawns & !position.compute_threats();
    flights.is_empty()
        && (pieces.is_empty()
            || (pieces & position.orthogonal_sliders()).any()
                && CheckInfo::new(position).find_check(position).is_some())
}

#[cfg(test)]
mod tests {
    use super::has_stalemate_defense;
    use crate::{
        chess::{Variant, testing::parse_position},
        eval::Evaluator,
    };

    fn evaluate_centipawns(fen: &str) -> i32 {
        let position = parse_position(fen);
        let evaluator = Evaluator::built_in(Variant::Chess);
        evaluator
            .wdl_parameters()
            .for_position(&position)
            .to_centipawns(evaluator.evaluate(&position))
    }

    #[test]
    fn known_draws_score_near_zero() {
        for fen in [
            "7k/8/8/7P/8/8/4B3/4K3 w",
            "4k3/8/8/8/8/8/8/1N2K1N1 w",
            "4k3/8/3b4/8/8/8/8/R3K3 w",
            "k7/8/1QK5/8/8/8/8/8 b",
            "8/4k3/8/4K3/4P3/8/8/8 w",
        ] {
            assert!(evaluate_centipawns(fen).abs() <= 30, "{fen}");
        }
    }

    #[test]
    fn desperado_checks_score_as_a_draw() {
        for fen in [
            "k7/P5R1/5K2/7r/8/6P1/8/8 b",
            "8/8/6p1/8/7R/5k2/p5r1/K7 w",
            "7k/5K2/6P1/p7/P7/8/8/8 b",
        ] {
            assert!(has_stalemate_defense(&parse_position(fen)), "{fen}");
            assert!(evaluate_centipawns(fen).abs() <= 30, "{fen}");
        }
        for (fen, reason) in [
            ("k7/P7/5K2/7r/8/6P1/6R1/8 b", "the king can move"),
            ("k7/P5R1/5K2/7r/p7/6P1/8/8 b", "a pawn can move"),
            ("k7/P5R1/5K2/8/8/4n1P1/8/8 b", "a knight's checks soon end"),
            ("k7/P6R/8/8/8/1r6/7P/6BK b", "the rook has no check"),
        ] {
            assert!(!has_stalemate_defense(&parse_position(fen)), "{reason}");
        }
    }

    #[test]
    fn known_wins_score_above_two_pawns() {
        for fen in [
            "4k3/8/8/8/8/8/8/1NB1K3 w",
            "4k3/8/8/8/8/8/8/2B1KB2 w",
            "4k2r/8/8/8/8/8/8/3QK3 w",
            "4k3/8/8/8/8/8/4P3/4K3 w",
        ] {
            assert!(evaluate_centipawns(fen) > 200, "{fen}");
        }
    }

    #[test]
    fn easy_mate_scores_above_kbnk() {
        assert!(
            evaluate_centipawns("4k3/8/8/8/8/8/8/RNB1K3 w")
                > evaluate_centipawns("5k2/8/8/8/8/8/8/1NB1K3 w")
        );
    }

    #[test]
    fn kbnk_prefers_the_corner_of_the_bishops_color() {
        assert!(
            evaluate_centipawns("7k/8/8/8/8/8/8/1NB1K3 w")
                > evaluate_centipawns("k7/8/8/8/8/8/8/1NB1K3 w")
        );
    }
}
