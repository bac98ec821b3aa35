//! An unvalidated position, and its only conversion to a [`Position`].

use super::{Bitboard, Color, Piece, Position, Role, Rules, Square, VariantState};

/// Why a FEN or a [`Setup`] is invalid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PositionError {
    #[error("the FEN is empty")]
    Empty,
    #[error("the board needs 8 ranks and has {0}")]
    RankCount(usize),
    #[error("rank {0} does not have 8 squares")]
    RankLength(u8),
    #[error("{0:?} is not a piece")]
    UnknownPiece(char),
    #[error("{text:?} is not {field}")]
    Field { field: &'static str, text: String },
    #[error("{0} needs one king and has {1}")]
    KingCount(Color, u32),
    /// The placement breaks the rule that is named.
    #[error("{0}")]
    VariantRule(&'static str),
    #[error("a pawn is on the back rank square {0}")]
    PawnOnBackRank(Square),
    #[error("{0} is in check but not to move")]
    OpponentInCheck(Color),
    #[error("{0} is to move but has already won")]
    AlreadyWon(Color),
}

impl PositionError {
    pub(super) fn invalid_field(field: &'static str, text: &str) -> Self {
        Self::Field {
            field,
            text: text.chars().take(20).collect(),
        }
    }
}

/// A castling right as a FEN expresses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastlingRight {
    Kingside,
    Queenside,
    File(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub board: [Option<Piece>; 64],
    pub turn: Color,
    pub castling: Vec<(Color, CastlingRight)>,
    pub en_passant: Option<Square>,
    pub state: VariantState,
    pub halfmove_clock: u16,
    pub fullmove: u32,
}

impl Setup {
    pub fn empty() -> Self {
        Self {
            board: [None; 64],
            turn: Color::White,
            castling: Vec::new(),
            en_passant: None,
            state: VariantState::default(),
            halfmove_clock: 0,
            fullmove: 1,
        }
    }

    /// The Chess960 start position with Scharnagl number `number` modulo 960. Number 518 is the standard one.
    pub fn from_scharnagl(number: u32) -> Self {
        let mut rank = [None; 8];
        let number = number as usize % 960;
        rank[number % 4 * 2 + 1] = Some(Role::Bishop);
        rank[number / 4 % 4 * 2] = Some(Role::Bishop);
        let knights = (0..4)
            .flat_map(|first| (first..4).map(move |second| (first, second)))
            .nth(number / 96);
        let (first, second) = knights.unwrap_or_default();
        let others = [
            Role::Queen,
            Role::Knight,
            Role::Knight,
            Role::Rook,
            Role::King,
            Role::Rook,
        ];
        for (role, skipped) in others
            .into_iter()
            .zip([number / 16 % 6, first, second, 0, 0, 0])
        {
            if let Some(slot) = rank.iter_mut().filter(|slot| slot.is_none()).nth(skipped) {
                *slot = Some(role);
            }
        }
        let mut setup = Self::empty();
        for color in Color::ALL {
            for (file, role) in (0..).zip(rank) {
                setup.board[Square::at(file, 0).relative_to(color).index()] =
                    role.map(|role| Piece::new(color, role));
                setup.board[Square::at(file, 1).relative_to(color).index()] =
                    Some(Piece::new(color, Role::Pawn));
            }
        }
        setup.set_all_castling_rights();
        setup
    }

    /// Sets all four castling rights. Validation drops those that the placement rules out.
    pub fn set_all_castling_rights(&mut self) {
        let both = |color| {
            [
                (color, CastlingRight::Kingside),
                (color, CastlingRight::Queenside),
            ]
        };
        self.castling = Color::ALL.into_iter().flat_map(both).collect();
    }

    /// Converts to a position, dropping impossible castling and en passant rights. Extra material is allowed.
    pub fn validate(&self, rules: Rules) -> Result<Position, PositionError> {
        rules.variant.validate_setup(self)?;
        if !rules.variant.profile().has_pockets && self.state.has_pocketed_pieces() {
            return Err(PositionError::VariantRule("only crazyhouse has pockets"));
        }
        if !rules.variant.profile().has_castling && !self.castling.is_empty() {
            return Self {
                castling: Vec::new(),
                ..self.clone()
            }
            .validate(rules);
        }
        let rules = Rules {
            chess960: rules.chess960 || self.implies_chess960(),
            ..rules
        };
        let position =
            Position::from_valid_setup(self, rules, self.find_castling_rooks(rules.chess960));
        position.validate().map(|()| position)
    }

    pub(super) fn ensure_no_pawns_on(
        &self,
        color: Color,
        squares: Bitboard,
    ) -> Result<(), PositionError> {
        let misplaced = (self.find_squares(color, Role::Pawn) & squares)
            .into_iter()
            .next();
        misplaced.map_or(Ok(()), |square| Err(PositionError::PawnOnBackRank(square)))
    }

    pub(super) fn find_squares(&self, color: Color, role: Role) -> Bitboard {
        let has_piece =
            |square: &Square| self.board[square.index()] == Some(Piece::new(color, role));
        Bitboard::FULL
            .into_iter()
            .filter(has_piece)
            .fold(Bitboard::EMPTY, |set, square| set | square.bit())
    }

    fn king(&self, color: Color) -> Option<Square> {
        self.find_squares(color, Role::King).into_iter().next()
    }

    /// The rook that `right` refers to, if it and the king are on valid castling squares.
    fn find_rook(&self, color: Color, right: CastlingRight, chess960: bool) -> Option<Square> {
        let king = self.king(color)?;
        let back_rank = Bitboard::rank(color, 0);
        let mut rooks = self.find_squares(color, Role::Rook) & back_rank;
        if !back_rank.contains(king) || (!chess960 && king.file() != 4) {
            return None;
        }
        if !chess960 {
            rooks &= Bitboard::file(0) | Bitboard::file(7);
        }
        match right {
            CastlingRight::Kingside => rooks.into_iter().last().filter(|&rook| rook > king),
            CastlingRight::Queenside => rooks.into_iter().next().filter(|&rook| rook < king),
            CastlingRight::File(file) => rooks.into_iter().find(|rook| rook.file() == file),
        }
    }

    /// The castling rooks: on each side of each king, the one named by the first valid right.
    fn find_castling_rooks(&self, chess960: bool) -> Bitboard {
        let mut rooks_by_side = [[None; 2]; 2];
        for &(color, right) in &self.castling {
            if let Some(rook) = self.find_rook(color, right, chess960) {
                rooks_by_side[color.index()][usize::from(Some(rook) > self.king(color))]
                    .get_or_insert(rook);
            }
        }
        rooks_by_side
            .as_flattened()
            .iter()
            .flatten()
            .fold(Bitboard::EMPTY, |set, rook| set | rook.bit())
    }

    /// Whether the rights are valid only in Chess960: each has a rook, and either names its file or mirrors the other
    /// colour.
    fn implies_chess960(&self) -> bool {
        let rooks = self.find_castling_rooks(true);
        let all_found = self
            .castling
            .iter()
            .all(|&(color, right)| self.find_rook(color, right, true).is_some());
        if !all_found || rooks == self.find_castling_rooks(false) {
            return false;
        }
        // The colours may have different start positions, and one without rights may have moved its king.
        if self
            .castling
            .iter()
            .all(|(_, right)| matches!(right, CastlingRight::File(_)))
        {
            return true;
        }
        let [white, black] = Color::ALL.map(|color| rooks & Bitboard::rank(color, 0));
        let [Some(white_king), Some(black_king)] = Color::ALL.map(|color| self.king(color)) else {
            return false;
        };
        let king_file = white_king.file();
        let kings_match = king_file == black_king.file();
        if white.is_empty() || black.is_empty() {
            return kings_match;
        }
        let is_same_side = |a: Square, b: Square| (a.file() > king_file) == (b.file() > king_file);
        kings_match
            && white.into_iter().all(|a| {
                black
                    .into_iter()
                    .all(|b| !is_same_side(a, b) || a.file() == b.file())
            })
    }

    /// The en passant square, if the placement is consistent with a double push over it.
    pub(super) fn validate_en_passant(&self) -> Option<Square> {
        let at = |square: Square| self.board[square.index()];
        self.en_passant.filter(|&square| {
            square.relative_to(self.turn).rank() == 5
                && at(square.offset(-self.turn.pawn_push()))
                    == Some(Piece::new(!self.turn, Role::Pawn))
                && at(square)
                    .or(at(square.offset(self.turn.pawn_push())))
                    .is_none()
        })
    }
}

impl Position {
    /// The standard start position.
    pub fn initial(rules: impl Into<Rules>) -> Self {
        Self::from_scharnagl(518, rules.into())
    }

    /// The standard start position, or a random one in Chess960.
    pub fn for_new_game(rules: Rules, rng: &mut fastrand::Rng) -> Self {
        if rules.chess960 {
            Self::from_scharnagl(rng.u32(..960), rules)
        } else {
            Self::initial(rules)
        }
    }

    /// The start position with Scharnagl number `number`.
    pub fn from_scharnagl(number: u32, rules: Rules) -> Self {
        let setup = rules.variant.create_start(number);
        let rules = Rules {
            chess960: rules.chess960 || setup.implies_chess960(),
            ..rules
        };
        Self::from_valid_setup(&setup, rules, setup.find_castling_rooks(true))
    }

    /// The position with the colours swapped and the ranks mirrored.
    pub fn flipped(&self) -> Self {
        let mut setup = self.to_setup();
        let opposite = |square: Square| square.relative_to(Color::Black);
        for square in Bitboard::FULL {
            let piece = self.piece_at(opposite(square));
            setup.board[square.index()] =
                piece.map(|piece| Piece::new(!piece.color(), piece.role()));
        }
        setup.turn = !setup.turn;
        setup.en_passant = setup.en_passant.map(opposite);
        setup.state = setup.state.flipped();
        Self::from_valid_setup(
            &setup,
            self.rules(),
            Bitboard(self.castling_rooks().0.swap_bytes()),
        )
    }

    pub fn to_setup(&self) -> Setup {
        let right = |rook: Square| {
            (
                Color::ALL[usize::from(rook.rank() > 0)],
                CastlingRight::File(rook.file()),
            )
        };
        Setup {
            board: std::array::from_fn(|index| self.piece_at(Square::new(index as u8))),
            turn: self.turn(),
            castling: self.castling_rooks().into_iter().map(right).collect(),
            en_passant: self.en_passant(),
            state: *self.state(),
            halfmove_clock: self.halfmove_clock(),
            fullmove: self.fullmove(),
        }
    }
}
