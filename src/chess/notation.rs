//! Parsing and formatting of moves in coordinate notation and SAN.

use super::{Color, Move, MoveKind, Piece, Position, Role, Square, shakmaty_bridge};

/// How coordinate notation represents castling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastlingStyle {
    /// `e1g1`, which is ambiguous in Chess960.
    KingMove,
    /// `e1h1`.
    KingTakesRook,
    /// `O-O`.
    Letters,
}

impl CastlingStyle {
    pub fn format_move(self, mv: Move) -> String {
        match self {
            Self::KingMove if mv.kind() == MoveKind::Castling => {
                format!("{}{}", mv.from(), mv.castling_destinations().0)
            }
            Self::Letters if mv.kind() == MoveKind::Castling => {
                if mv.is_kingside() { "O-O" } else { "O-O-O" }.to_owned()
            }
            _ => mv.to_string(),
        }
    }
}

/// Why a move cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    #[error("invalid move notation")]
    Syntax,
    #[error("the game is over")]
    GameOver,
    #[error("the side to move has no piece on {0}")]
    NoPiece(Square),
    #[error("no such piece can move to that square")]
    Unreachable,
    #[error("the move leaves the king in check")]
    KingInCheck,
    #[error("the promotion piece is missing")]
    NoPromotion,
    #[error("a capture is compulsory")]
    CaptureIsDue,
    #[error("the variant's rules forbid that move")]
    Forbidden,
    #[error("the side to move has no {} in its pocket", .0.name())]
    NotInPocket(Role),
    #[error(
        "a piece can be dropped only on an empty square, and a pawn not on the first or last rank"
    )]
    DropSquare,
    #[error("castling is not possible")]
    Castling,
    #[error("more than one piece can move to that square")]
    Ambiguous,
    #[error("the game has reached the limit of {} plies", super::Game::MAX_PLIES)]
    GameTooLong,
}

/// Parses coordinate notation (`e2e4`, `e7e8q`) and long algebraic notation (`Ng1-f3`, `e7xd8=Q`).
fn parse_coordinates(text: &str) -> Option<(Square, Square, Option<Role>)> {
    let long = text
        .strip_prefix(['N', 'B', 'R', 'Q', 'K', 'P'])
        .filter(|rest| rest.starts_with(char::is_alphabetic));
    let text = long
        .unwrap_or(text)
        .replace(['-', 'x', '='], "")
        .to_ascii_lowercase();
    let from = Square::parse(text.get(..2)?)?;
    let to = Square::parse(text.get(2..4)?)?;
    match *text.as_bytes().get(4..)? {
        [] => Some((from, to, None)),
        [letter] => Some((from, to, Some(Role::from_letter(letter.into())?))),
        _ => None,
    }
}

impl Position {
    /// The unambiguous style: the king's move in standard chess, king takes rook in Chess960.
    pub fn castling_style(&self) -> CastlingStyle {
        if self.rules().chess960 {
            CastlingStyle::KingTakesRook
        } else {
            CastlingStyle::KingMove
        }
    }

    /// Parses a legal move in coordinate notation or SAN. Castling may use any [`CastlingStyle`].
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let text = text.trim_end_matches(['+', '#', '!', '?']);
        let moves = self.legal_moves();
        if moves.is_empty() {
            return Err(MoveError::GameOver);
        }
        if let Some((letter, square)) = text.split_once('@') {
            return self.parse_drop(letter, square);
        }
        let mut castlings = moves
            .iter()
            .copied()
            .filter(|mv| mv.kind() == MoveKind::Castling);
        if text.len() <= 5 && text.starts_with(['O', 'o', '0']) {
            let letters = text.replace(['o', '0'], "O");
            let kingside = if letters == "O-O" || letters == "O-O-O" {
                letters == "O-O"
            } else {
                Err(MoveError::Syntax)?
            };
            return castlings
                .find(|mv| mv.is_kingside() == kingside)
                .ok_or(MoveError::Castling);
        }
        // `B2e3` could also be coordinates. Prefer SAN if a bishop can make the move.
        if text.starts_with('B')
            && let Ok(mv) = shakmaty_bridge::parse_san(self, text)
        {
            return Ok(mv);
        }
        let Some((from, to, promotion)) = parse_coordinates(text) else {
            return shakmaty_bridge::parse_san(self, text).map_err(|error| match error {
                MoveError::Unreachable if self.is_forced() => MoveError::CaptureIsDue,
                error => error,
            });
        };
        let exact = moves
            .iter()
            .copied()
            .find(|mv| from != to && (mv.from(), mv.to(), mv.promotion()) == (from, to, promotion));
        let is_castling_distance = from.distance(to) > 1 && promotion.is_none();
        exact
            .or_else(|| {
                castlings.find(|mv| {
                    is_castling_distance && (mv.from(), mv.castling_destinations().0) == (from, to)
                })
            })
            .ok_or_else(|| self.diagnose_illegal_move(from, to, promotion))
    }

    /// Parses the parts of `N@f3`. A pawn's letter is optional.
    fn parse_drop(&self, letter: &str, square: &str) -> Result<Move, MoveError> {
        let role = if letter.is_empty() {
            Some(Role::Pawn)
        } else {
            letter.parse().ok().and_then(Role::from_letter)
        };
        let (role, to) = role
            .zip(Square::parse(&square.to_ascii_lowercase()))
            .ok_or(MoveError::Syntax)?;
        if self.pocket_count(Piece::new(self.turn(), role)) == 0 {
            Err(MoveError::NotInPocket(role))
        } else if self.is_legal(Move::new_drop(role, to)) {
            Ok(Move::new_drop(role, to))
        } else if self.in_check() {
            Err(MoveError::KingInCheck)
        } else {
            Err(MoveError::DropSquare)
        }
    }

    fn diagnose_illegal_move(
        &self,
        from: Square,
        to: Square,
        promotion: Option<Role>,
    ) -> MoveError {
        let plain = Move::new(from, to, MoveKind::Normal);
        let Some(piece) = self
            .piece_at(from)
            .filter(|piece| piece.color() == self.turn())
        else {
            return MoveError::NoPiece(from);
        };
        if promotion.is_none() && self.is_legal(Move::new_promotion(from, to, Role::Queen)) {
            MoveError::NoPromotion
        } else if self.is_forced() && !self.in_check() {
            MoveError::CaptureIsDue
        } else if self.is_pseudo_legal(plain)
            && !self.in_check()
            && self.standard_is_legal_assuming_pseudo_legal(plain)
        {
            MoveError::Forbidden
        } else if piece.role() == Role::King && from.rank() == to.rank() && from.distance(to) > 1 {
            MoveError::Castling
        } else if promotion.is_none() && (self.in_check() || self.is_pseudo_legal(plain)) {
            MoveError::KingInCheck
        } else {
            MoveError::Unreachable
        }
    }

    /// Formats a legal move as SAN. Every move that ends the game with a winner gets the suffix `#`.
    pub fn san(&self, mv: Move) -> String {
        let next = self.after(mv);
        let is_decisive =
            next.outcome_without_moves().result().winner().is_some() && !next.has_legal_move();
        let suffix = match (is_decisive, next.in_check()) {
            (true, _) => "#",
            (false, true) => "+",
            (false, false) => "",
        };
        // Lichess writes a pawn's drop with its letter, as coordinate notation does.
        let text = if mv.kind() == MoveKind::Drop {
            mv.to_string()
        } else {
            shakmaty_bridge::format_san_without_suffix(self, mv)
        };
        text + suffix
    }

    /// Formats a legal move as SAN, or a null move as `--`.
    pub fn san_or_null(&self, mv: Option<Move>) -> String {
        mv.map_or("--".to_owned(), |mv| self.san(mv))
    }

    /// Formats each move of a legal line as SAN.
    pub fn format_san_moves(&self, line: &[Move]) -> Vec<String> {
        self.iter_line(line)
            .map(|(position, mv)| position.san(mv))
            .collect()
    }

    /// Formats a move as SAN, with the move number if White is to move or `needs_number` is set.
    pub fn format_numbered_move(&self, mv: Option<Move>, needs_number: bool) -> String {
        let san = self.san_or_null(mv);
        if needs_number || self.turn() == Color::White {
            format!("{} {san}", self.format_move_number())
        } else {
            san
        }
    }

    /// Formats the moves of a legal line with move numbers, such as `12... Nf6`, `13. e5` and `Nd5`.
    pub fn format_numbered_moves(&self, line: &[Move]) -> Vec<String> {
        self.iter_line(line)
            .enumerate()
            .map(|(ply, (position, mv))| position.format_numbered_move(Some(mv), ply == 0))
            .collect()
    }

    pub fn format_san_line(&self, line: &[Move]) -> String {
        self.format_numbered_moves(line).join(" ")
    }

    /// Iterates over a legal line, yielding each move with the position before it.
    pub fn iter_line(&self, line: &[Move]) -> impl Iterator<Item = (Self, Move)> {
        line.iter().scan(self.clone(), |position, &mv| {
            Some((std::mem::replace(position, position.after(mv)), mv))
        })
    }

    /// `12.` for White, `12...` for Black.
    pub fn format_move_number(&self) -> String {
        format!("{}{}", self.fullmove(), [".", "..."][self.turn().index()])
    }
}
