//! `diglot book`.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand, value_parser};

use super::common::{
    LanguageArg, VariantArg, create_file_progress_bar, describe_failure, print_warning, write_line,
};
use crate::{
    book::{BookBuilder, PolyglotBook},
    records::{LineReader, pgn::Reader},
    storage,
};

const EXAMPLE: &str = "Example:\n  diglot book build games.pgn --output openings.bin";

/// Work with Polyglot opening books
#[derive(Subcommand)]
#[command(after_help = EXAMPLE)]
pub enum Book {
    Build(Build),
}

/// Build a Polyglot book from games. A move's weight is 4 for each win, 2 for each draw and 1 for each loss
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Build {
    /// The games, or `-` for standard input
    #[arg(value_name = "FILE.pgn", required = true)]
    files: Vec<PathBuf>,
    /// The book to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The number of plies to take from each game
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u16).range(1..))]
    plies: u16,
    /// Omit moves that occur in fewer games
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_games: u32,
    #[command(flatten)]
    variant: VariantArg,
    #[command(flatten)]
    language: LanguageArg,
}

impl Book {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let Self::Build(build) = self;
        let mut builder = BookBuilder::default();
        let mut games = 0;
        let mut skipped_count = 0;
        let is_book = |_: &[u8]| PolyglotBook::open(&build.output).is_ok();
        storage::ensure_output_is_not_input(&build.output, &build.files)
            .and_then(|()| storage::ensure_replaceable(&build.output, "Polyglot book", is_book))
            .with_context(|| describe_failure("write", &build.output))?;
        for file in &build.files {
            let mut reader = Reader::new(
                LineReader::open(file).with_context(|| describe_failure("read", file))?,
                build.variant.rules,
            );
            reader.language = build.language.language;
            let bar = create_file_progress_bar(file);
            for number in 1_u64.. {
                let Some(game) = reader
                    .read()
                    .with_context(|| describe_failure("read", file))?
                else {
                    break;
                };
                bar.set_position(reader.offset());
                let usable = game
                    .map_err(|error| error.to_string())
                    .and_then(|pgn_game| {
                        let variant = pgn_game.game.start().variant();
                        let applies = variant.profile().has_polyglot_books;
                        if applies {
                            Ok(pgn_game)
                        } else {
                            Err(format!("a Polyglot book cannot hold {variant}"))
                        }
                    });
                let Ok(pgn_game) = usable.map_err(|reason| {
                    bar.suspend(|| {
                        print_warning(format_args!(
                            "{}: game {number} is skipped: {reason}",
                            file.display()
                        ))
                    })
                }) else {
                    skipped_count += 1;
                    continue;
                };
                games += 1;

                for (position, mv) in pgn_game
                    .game
                    .history()
                    .iter()
                    .take(build.plies.into())
                    .map_while(|(position, mv)| Some((position, (*mv)?)))
                {
                    builder.add(
                        position,
                        mv,
                        pgn_game
                            .result
                            .map_or(1, |result| result.half_points(position.turn())),
                    );
                }
            }
            bar.finish_and_clear();
        }
        let moves = builder.retain_frequent(build.min_games);
        ensure!(moves > 0, "there is no move to put in a book");
        storage::replace_file(&build.output, |file| builder.write(file))
            .with_context(|| describe_failure("write", &build.output))?;
        write_line(
            out,
            format_args!(
                "wrote {}: {moves} moves from {games} games",
                build.output.display()
            ),
        )?;
        ensure!(skipped_count == 0, "{skipped_count} games were skipped");
        Ok(())
    }
}
