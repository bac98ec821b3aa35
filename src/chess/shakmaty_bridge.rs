//! All conversions to and from the shakmaty crate, for SAN, Polyglot keys, tablebases and the horde's mating material.

use shakmaty::{
    CastlingMode, Chess, EnPassantMode, FromSetup, Position as _, PositionError, san::San,
    variant::Horde, zobrist::Zobrist64,
};

use super::{Move, MoveError, MoveKind, Position, Role, Square};

fn convert_square(square: Square) -> shakmaty::Square {
    shakmaty::Square::ALL[square.index()]
}

fn convert_role(role: Role) -> shakmaty::Role {
    shakmaty::Role::ALL[role.index()]
}

fn convert_color(color: super::Color) -> shakmaty::Color {
    shakmaty::Color::from_white(color == super::Color::White)
}

fn convert_move(position: &Position, mv: Move) -> shakmaty::Move {
    let from = convert_square(mv.from());
    let to = convert_square(mv.to());
    match mv.kind() {
        MoveKind::Castling => shakmaty::Move::Castle {
            king: from,
            rook: to,
        },
        MoveKind::Drop => shakmaty::Move::Put {
            role: convert_role(position.moved_piece(mv).role()),
            to,
        },
        MoveKind::EnPassant => shakmaty::Move::EnPassant { from, to },
        MoveKind::Normal | MoveKind::Promotion => shakmaty::Move::Normal {
            role: convert_role(position.moved_piece(mv).role()),
            from,
            capture: position.captured_role(mv).map(convert_role),
            to,
            promotion: mv.promotion().map(convert_role),
        },
    }
}

/// Converts the pieces and the side to move.
fn convert_board(position: &Position) -> shakmaty::Setup {
    let mut setup = shakmaty::Setup::empty();
    for (piece, at) in position.iter_pieces() {
        setup.board.set_piece_at(
            convert_square(at),
            convert_role(piece.role()).of(convert_color(piece.color())),
        );
    }
    setup.turn = convert_color(position.turn());
    setup
}

/// Whether `color` cannot win in horde. A position that shakmaty rejects has too much material for that.
pub(super) fn has_insufficient_horde_material(position: &Position, color: super::Color) -> bool {
    Horde::from_setup(convert_board(position), CastlingMode::Chess960)
        .or_else(PositionError::ignore_impossible_check)
        .is_ok_and(|horde| horde.has_insufficient_material(convert_color(color)))
}

/// Converts to a standard chess position, dropping the variant's state.
pub fn to_chess(position: &Position) -> Option<Chess> {
    let mut setup = convert_board(position);
    setup.castling_rights = shakmaty::Bitboard(position.castling_rooks().0);
    setup.ep_square = position.pseudo_legal_en_passant().map(convert_square);
    setup.halfmoves = position.halfmove_clock().into();
    // Too much material remains an error, because it can overflow shakmaty's move list.
    Chess::from_setup(setup, CastlingMode::Chess960)
        .or_else(PositionError::ignore_impossible_check)
        .ok()
}

/// The Polyglot hash of the position.
pub fn compute_polyglot_key(position: &Position) -> Option<u64> {
    to_chess(position).map(|chess| {
        chess
            .zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal)
            .0
    })
}

/// Formats a legal move as SAN without the check suffix.
pub(super) fn format_san_without_suffix(position: &Position, mv: Move) -> String {
    let same_destination = position
        .legal_moves()
        .into_iter()
        .filter(|other| other.to() == mv.to());
    let same_destination = same_destination
        .map(|other| convert_move(position, other))
        .collect();
    San::disambiguate(convert_move(position, mv), &same_destination).to_string()
}

pub(super) fn parse_san(position: &Position, text: &str) -> Result<Move, MoveError> {
    // Users often omit `x` and `=`, or add them wrongly, so both are ignored.
    let mut text = text.replace(['x', ':', '='], "");
    if let Some(letter) = text.pop() {
        let promotes = letter.is_ascii_alphabetic() && text.ends_with(['1', '8']);
        text.extend(promotes.then_some('=').into_iter().chain([if promotes {
            letter.to_ascii_uppercase()
        } else {
            letter
        }]));
    }
    let Ok(San::Normal {
        role,
        file,
        rank,
        to,
        promotion,
        ..
    }) = San::from_ascii(text.as_bytes())
    else {
        return Err(MoveError::Syntax);
    };
    let matches_san = |mv: &Move| {
        let capture = position.captured_role(*mv).is_some();
        let pawn_keeps_file = role != shakmaty::Role::Pawn || file.is_some() || !capture;
        pawn_keeps_file
            && San::Normal {
                role,
                file,
                rank,
                capture,
                to,
                promotion,
            }
            .matches(convert_move(position, *mv))
    };
    let moves = position.legal_moves();
    let mut candidates = moves.iter().copied().filter(matches_san);
    match (candidates.next(), candidates.next()) {
        (Some(mv), None) => Ok(mv),
        (Some(_), Some(_)) => Err(MoveError::Ambiguous),
        (None, _) if position.in_check() => Err(MoveError::KingInCheck),
        (None, _) => Err(MoveError::Unreachable),
    }
}
