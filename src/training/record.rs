//! One self-play game and its serialisation, which `docs/formats.md` specifies.

use crate::{
    chess::{Color, GameResult, Move, Position, Rules, Variant},
    eval::Score,
    storage::{self, ByteReader, FileError},
};

/// A record starts with its length and the length's complement, which distinguishes corruption from a truncated write.
pub const LENGTH_BYTES: usize = 4;
/// This value in place of a move starts a [`DiscardedLine`].
const DISCARDED_LINE_MARK: u16 = 0;

/// Moves, each with its search score for the side that made it.
pub type ScoredMoves = Vec<(Move, i16)>;
/// A position with its move and score.
pub type ScoredPly = (Position, Move, Score);

/// Moves that were taken back. The last one is the best move in the position that refuted the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiscardedLine {
    /// The length of the game after the takeback.
    pub ply: u16,
    pub moves: ScoredMoves,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The run's seed and the game's number in it, which let a run resume.
    pub seed: u64,
    pub number: u64,
    pub start: Position,
    pub result: GameResult,
    pub moves: ScoredMoves,
    /// Latest first. Each branches from the line before it in this list, the first from the game.
    pub discarded_lines: Vec<DiscardedLine>,
}

fn replay(start: Position, moves: &[(Move, i16)]) -> impl Iterator<Item = ScoredPly> {
    moves.iter().scan(start, |position, &(mv, score)| {
        let before = std::mem::replace(position, position.after(mv));
        Some((before, mv, Score(score.into())))
    })
}

impl Record {
    /// The maximum number of moves in a record. Each discarded line counts as one more.
    pub const MAX_MOVES: usize = 16_000;

    /// Iterates over the final game.
    pub fn replay(&self) -> impl Iterator<Item = ScoredPly> {
        replay(self.start.clone(), &self.moves)
    }

    /// The moves of a game without a result, which is stored as one discarded line.
    pub fn unfinished_moves(&self) -> Option<&ScoredMoves> {
        let line = self
            .discarded_lines
            .first()
            .filter(|_| self.moves.is_empty())?;
        Some(&line.moves)
    }

    /// Calls `visit` with the game and its result, and then with each discarded line.
    pub fn visit_lines(&self, mut visit: impl FnMut(&[ScoredPly], Option<GameResult>)) {
        let mut plies: Vec<ScoredPly> = self.replay().collect();
        visit(&plies, Some(self.result));
        for DiscardedLine { ply, moves } in &self.discarded_lines {
            let ply = usize::from(*ply);
            plies.truncate(ply);
            let fork = plies.last().map_or_else(
                || self.start.clone(),
                |(position, mv, _)| position.after(*mv),
            );
            plies.extend(replay(fork, moves));
            visit(plies.get(ply..).unwrap_or_default(), None);
        }
    }

    /// The result for `color`, in half points.
    pub fn half_points(&self, color: Color) -> u8 {
        self.result.half_points(color)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let fen = self.start.fen();
        let mut body = [self.seed.to_le_bytes(), self.number.to_le_bytes()].concat();
        body.extend([
            self.half_points(Color::White),
            self.start.rules().chess960.into(),
            fen.len() as u8,
        ]);
        body.extend(fen.bytes());
        let words = |&(mv, score): &(Move, i16)| [mv.bits(), score as u16];
        let retracted = self
            .discarded_lines
            .iter()
            .flat_map(|DiscardedLine { ply, moves }| {
                std::iter::once([DISCARDED_LINE_MARK, *ply]).chain(moves.iter().map(words))
            });
        let entries = self
            .moves
            .iter()
            .map(words)
            .chain(retracted)
            .take(Self::MAX_MOVES);
        body.extend(entries.flatten().flat_map(u16::to_le_bytes));
        let body = storage::append_checksum(body);
        let length = body.len() as u16;
        [&length.to_le_bytes()[..], &(!length).to_le_bytes(), &body].concat()
    }

    /// Parses the bytes after the length prefix.
    pub fn from_body(body: &[u8], variant: Variant) -> Result<Self, FileError> {
        let mut reader = ByteReader::new(storage::verify_checksum(body)?, 0);
        let seed = u64::from_le_bytes(reader.read_array()?);
        let number = u64::from_le_bytes(reader.read_array()?);
        let [half_points, chess960, fen_length] = reader.read_array()?;
        let fen = String::from_utf8_lossy(reader.read_bytes(fen_length.into())?);
        let rules = Rules {
            variant,
            chess960: chess960 != 0,
        };
        let start = Position::from_fen(&fen, rules).map_err(FileError::corrupt)?;
        let result = *GameResult::ALL
            .get(usize::from(half_points))
            .ok_or_else(|| {
                FileError::corrupt(format!("invalid result of {half_points} half points"))
            })?;

        let mut positions = vec![start.clone()];
        let mut moves = ScoredMoves::new();
        let mut discarded_lines = Vec::<DiscardedLine>::new();
        while !reader.is_empty() {
            let bits = u16::from_le_bytes(reader.read_array()?);
            if bits == DISCARDED_LINE_MARK {
                let ply = u16::from_le_bytes(reader.read_array()?);
                if usize::from(ply) >= positions.len() {
                    return Err(FileError::corrupt(format!(
                        "a discarded line starts at ply {ply}, after the end of the game"
                    )));
                }
                positions.truncate(usize::from(ply) + 1);
                discarded_lines.push(DiscardedLine {
                    ply,
                    moves: Vec::new(),
                });
                continue;
            }
            let position = positions.last().unwrap_or(&start);
            let mv = Move::from_bits(bits).filter(|&mv| position.is_legal(mv));
            let mv = mv.ok_or_else(|| {
                FileError::corrupt(format!("illegal move {bits:#06x} in {}", position.fen()))
            })?;
            positions.push(position.after(mv));
            let line = discarded_lines
                .last_mut()
                .map_or(&mut moves, |line| &mut line.moves);
            line.push((mv, i16::from_le_bytes(reader.read_array()?)));
        }
        Ok(Self {
            seed,
            number,
            start,
            result,
            moves,
            discarded_lines,
        })
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::chess::Game;

    /// The moves of `text` from `ply` on, each with `score` for White.
    fn parse_scored_moves(text: &str, ply: usize, score: i16) -> ScoredMoves {
        let mut game = Game::from(Position::initial(Variant::Chess));
        let moves = text
            .split(' ')
            .map(|mv| game.play_text(mv).unwrap().unwrap());
        moves
            .zip([score, -score].into_iter().cycle())
            .skip(ply)
            .collect()
    }

    /// White first tried 2. Qh5, then 2. Nf3, and then restarted with 1. d4.
    pub fn create_record_with_two_takebacks() -> Record {
        let discarded_line = |text, ply: u16, score| DiscardedLine {
            ply,
            moves: parse_scored_moves(text, ply.into(), score),
        };
        Record {
            seed: 1,
            number: 2,
            start: Position::initial(Variant::Chess),
            result: GameResult::Draw,
            moves: parse_scored_moves("d4 d5", 0, 0),
            discarded_lines: vec![
                discarded_line("e4 e5 Nf3", 0, -100),
                discarded_line("e4 e5 Qh5 Nc6", 2, -400),
            ],
        }
    }

    #[test]
    fn discarded_line_can_branch_from_another_discarded_line() {
        let record = create_record_with_two_takebacks();
        let read = Record::from_body(&record.to_bytes()[LENGTH_BYTES..], Variant::Chess).unwrap();
        assert_eq!(read, record);
        let mut lines = Vec::new();
        read.visit_lines(|plies, result| {
            let moves: Vec<_> = plies.iter().map(|(_, mv, _)| mv.to_string()).collect();
            assert!(plies.iter().all(|(position, mv, _)| position.is_legal(*mv)));
            lines.push((moves.join(" "), result.is_some()));
        });
        let expected = [
            ("d2d4 d7d5", true),
            ("e2e4 e7e5 g1f3", false),
            ("d1h5 b8c6", false),
        ];
        assert_eq!(
            lines,
            expected.map(|(moves, ends)| (moves.to_owned(), ends))
        );
    }

    #[test]
    fn discarded_line_beyond_the_game_is_corrupt() {
        let mut record = create_record_with_two_takebacks();
        record.discarded_lines[0].ply = 3;
        assert!(Record::from_body(&record.to_bytes()[LENGTH_BYTES..], Variant::Chess).is_err());
    }
}
