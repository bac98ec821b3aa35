//! Parsing and formatting of FEN, with X-FEN and Shredder-FEN castling and the variants' extra fields.

use super::{
    Bitboard, CastlingRight, Color, Piece, Position, PositionError, Role, Rules, Setup, Square,
    VariantState,
};

/// Splits off the pockets, which are in brackets or, on Lichess, a ninth rank.
fn split_pockets(text: &str) -> (&str, &str) {
    let bracketed = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let ninth_rank = text.rsplit_once('/').filter(|(board, pockets)| {
        pockets.is_empty()
            || (board.split('/').count() == 8
                && !pockets.contains(|letter: char| letter.is_ascii_digit()))
    });
    bracketed.or(ninth_rank).unwrap_or((text, ""))
}

/// A `~` after a piece marks it as promoted in `state`.
fn parse_board(text: &str, state: &mut VariantState) -> Result<[Option<Piece>; 64], PositionError> {
    let (text, pockets) = split_pockets(text);
    state.parse_pockets(pockets)?;
    let ranks = text.split('/').count();
    if ranks != 8 {
        return Err(PositionError::RankCount(ranks));
    }
    let mut board = [None; 64];
    for (rank, row) in (0..8).rev().zip(text.split('/')) {
        let mut file = 0;
        for letter in row.chars() {
            if letter == '~'
                && (1..=8).contains(&file)
                && board[Square::at(file - 1, rank).index()].is_some()
            {
                state.set_promoted(state.promoted() | Square::at(file - 1, rank).bit());
            } else if file >= 8 {
                return Err(PositionError::RankLength(rank + 1));
            } else if let Some(empty_count @ 1..) = letter.to_digit(10) {
                file += empty_count as u8;
            } else {
                let piece =
                    Piece::from_letter(letter).ok_or(PositionError::UnknownPiece(letter))?;
                board[Square::at(file, rank).index()] = Some(piece);
                file += 1;
            }
        }
        if file != 8 {
            return Err(PositionError::RankLength(rank + 1));
        }
    }
    Ok(board)
}

fn parse_castling(text: &str) -> Option<Vec<(Color, CastlingRight)>> {
    let parse_right = |letter: u8| {
        let right = match letter.to_ascii_lowercase() {
            b'k' => CastlingRight::Kingside,
            b'q' => CastlingRight::Queenside,
            file @ b'a'..=b'h' => CastlingRight::File(file - b'a'),
            _ => return None,
        };
        Some((
            if letter.is_ascii_uppercase() {
                Color::White
            } else {
                Color::Black
            },
            right,
        ))
    };
    (text.len() <= 8).then(|| {
        text.bytes()
            .filter(|&letter| letter != b'-')
            .map(parse_right)
            .collect()
    })?
}

/// Parses a move counter, saturating on overflow.
fn parse_counter(text: &str) -> Result<u32, PositionError> {
    match text {
        "-" => Ok(0),
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => Ok(text.parse().unwrap_or(u32::MAX)),
        _ => Err(PositionError::invalid_field("a move counter", text)),
    }
}

impl Setup {
    /// Parses a FEN. All fields after the piece placement are optional.
    pub fn from_fen(fen: &str) -> Result<Self, PositionError> {
        let mut setup = Self::empty();
        let mut fields = fen.split_whitespace();
        setup.board = parse_board(fields.next().ok_or(PositionError::Empty)?, &mut setup.state)?;
        setup.turn = match fields.next() {
            None | Some("w" | "W") => Color::White,
            Some("b" | "B") => Color::Black,
            Some(text) => return Err(PositionError::invalid_field("a side to move", text)),
        };
        if let Some(text) = fields.next() {
            setup.castling = parse_castling(text)
                .ok_or_else(|| PositionError::invalid_field("a set of castling rights", text))?;
        }
        if let Some(text) = fields.next().filter(|&text| text != "-") {
            setup.en_passant = Some(
                Square::parse(text)
                    .ok_or_else(|| PositionError::invalid_field("an en passant square", text))?,
            );
        }
        let mut counter_count = 0;
        for text in fields {
            if let Some(parsed) = setup.state.parse_fen_field(text) {
                parsed?;
                continue;
            }
            counter_count += 1;
            match counter_count {
                1 => setup.halfmove_clock = parse_counter(text)?.try_into().unwrap_or(u16::MAX),
                2 => setup.fullmove = parse_counter(text)?,
                _ => return Err(PositionError::invalid_field("part of a FEN", text)),
            }
        }
        Ok(setup)
    }
}

impl Position {
    pub fn from_fen(fen: &str, rules: impl Into<Rules>) -> Result<Self, PositionError> {
        Setup::from_fen(fen)?.validate(rules.into())
    }

    /// Formats the position as X-FEN. The variant's state, if any, is the fifth field.
    pub fn fen(&self) -> String {
        let rows: Vec<String> = (0..8)
            .rev()
            .map(|rank| self.format_fen_rank(rank))
            .collect();
        let turn = ["w", "b"][self.turn().index()];
        let en_passant = self
            .en_passant()
            .map_or("-".to_owned(), |square| square.to_string());
        let state = self
            .format_state_fen_field()
            .map_or(String::new(), |field| format!(" {field}"));
        let castling = self.format_fen_castling();
        let clock = self.halfmove_clock();
        let fullmove = self.fullmove();
        let pockets = if self.variant().profile().has_pockets {
            format!(
                "[{}{}]",
                self.format_pocket(Color::White),
                self.format_pocket(Color::Black)
            )
        } else {
            String::new()
        };
        format!(
            "{}{pockets} {turn} {castling} {en_passant}{state} {clock} {fullmove}",
            rows.join("/")
        )
    }

    fn format_fen_rank(&self, rank: u8) -> String {
        let squares = Vec::from_iter((0..8).map(|file| Square::at(file, rank)));
        let runs = squares.chunk_by(|&a, &b| self.piece_at(a).or(self.piece_at(b)).is_none());
        let format_run = |run: &[Square]| {
            let letter = self
                .piece_at(run[0])
                .map_or(char::from(b'0' + run.len() as u8), Piece::letter);
            std::iter::once(letter).chain(self.state().promoted().contains(run[0]).then_some('~'))
        };
        runs.flat_map(format_run).collect()
    }

    fn format_fen_castling(&self) -> String {
        let mut text = String::new();
        for color in Color::ALL {
            let Some(king) = self.king(color) else {
                continue;
            };
            let rooks = self.pieces(color, Role::Rook) & Bitboard::rank(color, 0);
            let castling: Vec<Square> = (self.castling_rooks() & rooks).into_iter().collect();
            for &rook in castling.iter().rev() {
                let letter = match rook {
                    _ if rook > king && rook == rooks.msb() => 'k',
                    _ if rook < king && rook == rooks.lsb() => 'q',
                    _ => rook.file_letter(),
                };
                text.push(if color == Color::White {
                    letter.to_ascii_uppercase()
                } else {
                    letter
                });
            }
        }
        if text.is_empty() {
            "-".to_owned()
        } else {
            text
        }
    }
}
