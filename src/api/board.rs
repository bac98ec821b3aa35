//! Positions and moves.

use std::fmt;

use super::{Error, ErrorKind};
use crate::{
    chess::{
        self, CastlingStyle, Color, Game, MoveError, MoveKind, Outcome, Piece, Position, Role,
        Rules, Square, Variant, perft,
    },
    eval::Evaluator,
    records::pgn::AnnotatedGame,
};

/// A move obtained from a [`Board`]. It displays in UCI coordinate notation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub(super) inner: chess::Move,
    style: CastlingStyle,
}

impl Move {
    pub(super) fn new(position: &Position, inner: chess::Move) -> Self {
        Self {
            inner,
            style: position.castling_style(),
        }
    }

    pub(super) fn from_line(position: &Position, moves: &[chess::Move]) -> Vec<Self> {
        moves.iter().map(|&mv| Self::new(position, mv)).collect()
    }

    /// The source square. For a drop, the destination.
    pub fn from(self) -> Square {
        self.inner.from()
    }

    /// The destination square. For castling, the king's destination.
    pub fn to(self) -> Square {
        if self.is_castling() {
            self.inner.castling_destinations().0
        } else {
            self.inner.to()
        }
    }

    /// The promotion role.
    pub fn promotion(self) -> Option<Role> {
        self.inner.promotion()
    }

    /// The role that a drop places on the board.
    pub fn dropped_role(self) -> Option<Role> {
        self.inner.dropped_role()
    }

    /// Whether the move is castling.
    pub fn is_castling(self) -> bool {
        self.inner.kind() == MoveKind::Castling
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.style.format_move(self.inner))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A position with the moves that led to it.
///
/// ```
/// use diglot::{Board, Color, GameResult, Role, Variant};
///
/// let mut board = Board::new(Variant::Chess);
/// for text in ["f3", "e5", "g2g4"] {
///     board.play(text)?;
/// }
/// let mate = board.parse_move("d8h4")?;
/// assert_eq!(board.san(mate)?, "Qh4#");
/// assert_eq!(board.piece_at(mate.from()).map(|piece| piece.role()), Some(Role::Queen));
///
/// board.push(mate)?;
/// assert_eq!(board.outcome().map(|outcome| outcome.result()), Some(GameResult::Win(Color::Black)));
/// assert!(board.undo());
/// assert_eq!(board.turn(), Color::Black);
/// # Ok::<(), diglot::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Board(pub(super) Game);

fn convert_move_error(text: impl fmt::Display, error: MoveError) -> Error {
    let kind = if error == MoveError::Syntax {
        ErrorKind::MoveSyntax
    } else {
        ErrorKind::IllegalMove
    };
    kind.with_cause(format_args!("{text}: {error}"))
}

impl Board {
    /// The standard start position.
    pub fn new(variant: Variant) -> Self {
        Self(Position::initial(variant).into())
    }

    /// The Chess960 start position with Scharnagl number `number`, from 0 to 959.
    pub fn chess960(variant: Variant, number: u32) -> Result<Self, Error> {
        if number >= 960 {
            return Err(ErrorKind::OutOfRange.with_cause("the Chess960 positions are 0 to 959"));
        }
        Ok(Self(
            Position::from_scharnagl(
                number,
                Rules {
                    variant,
                    chess960: true,
                },
            )
            .into(),
        ))
    }

    /// Parses a FEN. If `chess960` is set or the castling rights require it, castling is formatted as king takes rook.
    pub fn from_fen(fen: &str, variant: Variant, chess960: bool) -> Result<Self, Error> {
        let position = Position::from_fen(fen, Rules { variant, chess960 });
        position
            .map(|position| Self(position.into()))
            .map_err(|error| ErrorKind::Position.with_cause(error))
    }

    fn position(&self) -> &Position {
        self.0.position()
    }

    /// The position as a FEN. In three-check it includes the remaining checks.
    pub fn fen(&self) -> String {
        self.position().fen()
    }

    /// The variant being played.
    pub fn variant(&self) -> Variant {
        self.position().variant()
    }

    /// The side to move.
    pub fn turn(&self) -> Color {
        self.position().turn()
    }

    /// Whether the side to move is in check.
    #[doc(alias = "in_check")]
    pub fn is_check(&self) -> bool {
        self.position().in_check()
    }

    /// The piece on `square`.
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.position().piece_at(square)
    }

    /// Iterates over all pieces with their squares, from a1 to h8.
    pub fn pieces(&self) -> impl Iterator<Item = (Piece, Square)> {
        self.position().iter_pieces()
    }

    /// The number of such pieces in their owner's pocket. Always 0 outside crazyhouse.
    pub fn pocket_count(&self, piece: Piece) -> u8 {
        self.position().pocket_count(piece)
    }

    /// The legal moves.
    #[doc(alias = "legal_moves")]
    pub fn moves(&self) -> Vec<Move> {
        Move::from_line(self.position(), &self.position().legal_moves())
    }

    /// Parses a legal move in coordinate notation or SAN.
    pub fn parse_move(&self, text: &str) -> Result<Move, Error> {
        self.position()
            .parse_move(text)
            .map(|mv| Move::new(self.position(), mv))
            .map_err(|error| convert_move_error(text, error))
    }

    pub(super) fn validate_move(&self, mv: Move) -> Result<chess::Move, Error> {
        let illegal = || {
            ErrorKind::IllegalMove.with_cause(format_args!("{mv} is not legal in {}", self.fen()))
        };
        self.position()
            .is_legal(mv.inner)
            .then_some(mv.inner)
            .ok_or_else(illegal)
    }

    /// Formats a legal move in standard algebraic notation (SAN).
    pub fn san(&self, mv: Move) -> Result<String, Error> {
        Ok(self.position().san(self.validate_move(mv)?))
    }

    /// Formats a legal line in SAN with move numbers, such as `1... e5 2. Nf3`.
    pub fn san_line(&self, line: &[Move]) -> Result<String, Error> {
        let mut board = Self(self.position().clone().into());
        let moves = line
            .iter()
            .map(|&mv| board.push(mv).map(|()| mv.inner))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(self.position().format_san_line(&moves))
    }

    /// Makes a move. On error the board is unchanged.
    #[doc(alias = "make_move")]
    pub fn push(&mut self, mv: Move) -> Result<(), Error> {
        self.validate_move(mv).map(|mv| self.0.play(mv))
    }

    /// Parses and makes a move in coordinate notation or SAN, or a null move for `0000`. On error the board is
    /// unchanged.
    pub fn play(&mut self, mv: &str) -> Result<(), Error> {
        self.0
            .play_text(mv)
            .map(drop)
            .map_err(|error| convert_move_error(mv, error))
    }

    /// Undoes the last move. Returns false if there is none.
    #[doc(alias = "unmake_move")]
    pub fn undo(&mut self) -> bool {
        self.0.undo()
    }

    /// The moves made so far, with `None` for a null move.
    pub fn history(&self) -> Vec<Option<Move>> {
        self.0
            .history()
            .iter()
            .map(|(position, mv)| mv.map(|mv| Move::new(position, mv)))
            .collect()
    }

    /// The outcome, if the game has ended. It includes draws that must be claimed.
    pub fn outcome(&self) -> Option<Outcome> {
        self.0.outcome()
    }

    /// The game so far in PGN.
    pub fn pgn(&self) -> String {
        AnnotatedGame::from(self.0.clone()).to_string()
    }

    /// Counts the move sequences of `depth` plies.
    pub fn perft(&self, depth: u32) -> u64 {
        perft::count_nodes(self.position(), depth)
    }

    /// The static evaluation of the built-in network, in centipawns for the side to move.
    pub fn evaluate(&self) -> i32 {
        let evaluator = Evaluator::built_in(self.variant());
        evaluator
            .wdl_parameters()
            .for_position(self.position())
            .to_centipawns(evaluator.evaluate(self.position()))
    }
}
