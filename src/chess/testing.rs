//! Seeded games for tests.

use fastrand::Rng;

use super::{Game, Position, Rules, Variant};

pub fn parse_position(fen: &str) -> Position {
    Position::from_fen(fen, Variant::Chess).unwrap()
}

pub fn play_moves(start: Position, moves: &str) -> Game {
    let mut game = Game::from(start);
    for text in moves.split_whitespace() {
        game.play_text(text)
            .unwrap_or_else(|error| panic!("{text}: {error}"));
    }
    game
}

pub fn generate_random_game(rules: Rules, seed: u64) -> Game {
    let mut rng = Rng::with_seed(seed);
    let mut game = Game::from(Position::for_new_game(rules, &mut rng));
    while game.outcome().is_none() && game.ply_count() < 250 {
        let moves = game.position().legal_moves();
        // Favour castling, which is rare in uniformly random play.
        let castling = moves
            .iter()
            .copied()
            .find(|mv| mv.kind() == super::MoveKind::Castling)
            .filter(|_| rng.bool());
        game.play(castling.or(rng.choice(moves)).unwrap());
    }
    game
}

/// Generates random games, cycling through the variants with and without Chess960.
pub fn generate_random_games(count: u64) -> impl Iterator<Item = Game> {
    (0..count).map(|seed| {
        let variant = Variant::ALL[seed as usize / 2 % Variant::ALL.len()];
        generate_random_game(
            Rules {
                variant,
                chess960: seed % 2 == 1,
            },
            seed,
        )
    })
}

/// Every position of `game_count` random games.
pub fn generate_random_positions(game_count: u64) -> impl Iterator<Item = Position> {
    generate_random_games(game_count).flat_map(|game| {
        let earlier: Vec<_> = game
            .history()
            .iter()
            .map(|(position, _)| position.clone())
            .collect();
        earlier.into_iter().chain([game.position().clone()])
    })
}
