//! Builds CECP replies. xboard matches lines loosely, so echoed input must not resemble a claim.

use std::time::Duration;

use diglot_protocols::{
    self as wire,
    cecp::{self, Control, Feature, GameResult, Reply, Thinking},
};

use crate::{
    chess::{CastlingStyle, Color, Move, Outcome, Position, Rules, Variant},
    engine::options::{OptionId, OptionKind, Options},
    frontend::{NAME, convert},
    search::Report,
};

/// The options that CECP has its own commands for, or no use for.
const UNDECLARED: [OptionId; 12] = [
    OptionId::PlayerName,
    OptionId::NodesTime,
    OptionId::Hash,
    OptionId::Threads,
    OptionId::Ponder,
    OptionId::Variant,
    OptionId::Chess960,
    OptionId::ArenaCastling,
    OptionId::SyzygyPath,
    OptionId::ShowWdl,
    OptionId::AnalyseMode,
    OptionId::Opponent,
];

const ENABLED_FEATURES: [&str; 13] = [
    "ping",
    "setboard",
    "playother",
    "usermove",
    "time",
    "draw",
    "analyze",
    "exclude",
    "pause",
    "nps",
    "memory",
    "smp",
    "debug",
];
const DISABLED_FEATURES: [&str; 3] = ["san", "sigint", "colors"];

/// The name without spaces, which python-chess misparses. `None` if CECP does not offer the option.
pub fn option_name(id: OptionId) -> Option<String> {
    (!UNDECLARED.contains(&id)).then(|| id.spec().name.trim_start_matches("UCI_").replace(' ', ""))
}

fn declare_option(options: &Options, id: OptionId) -> Option<Feature> {
    let value = options.format(id);
    let control = match id.spec().kind {
        OptionKind::Spin { min, max } => Control::Spin(value.parse().unwrap_or(min), min, max),
        OptionKind::File => Control::File(value),
        OptionKind::Check => Control::Check(value == "true"),
        OptionKind::Button => Control::Button,
        OptionKind::Variant | OptionKind::String | OptionKind::Directories => {
            Control::String(value)
        }
    };
    Some(Feature::Option(option_name(id)?, control))
}

pub fn declare_features(options: &Options) -> Vec<Reply> {
    let number = |value: i64| move |name: &str| Feature::Number(name.to_owned(), value);
    let mut names = Vec::from(Variant::ALL.map(|variant| variant.profile().cecp_name));
    names.insert(1, Rules::FISCHER_RANDOM);
    // python-chess's name for antichess.
    names.push("giveaway");
    let variants = names.join(",");
    let texts = [("myname", NAME), ("variants", &variants), ("egt", "syzygy")];
    let lines = [
        texts
            .map(|(name, text)| Feature::Text(name.to_owned(), text.to_owned()))
            .into(),
        ENABLED_FEATURES
            .into_iter()
            .chain(["ics"])
            .map(number(1))
            .chain(DISABLED_FEATURES.map(number(0)))
            .collect(),
    ];
    let declared = OptionId::all()
        .filter_map(|id| declare_option(options, id))
        .map(|option| vec![option]);
    lines
        .into_iter()
        .chain(declared)
        .chain([vec![number(1)("done")]])
        .map(Reply::Features)
        .collect()
}

/// The first word of a rejected line, unless xboard would parse it as an offer, a resignation or an illegal move.
pub fn sanitize_echo(text: &str) -> String {
    let word: String = text
        .split_whitespace()
        .next()
        .unwrap_or_default()
        .chars()
        .take(40)
        .collect();
    let misleads = ["offer", "llegal", "resign"]
        .iter()
        .any(|trigger| word.to_ascii_lowercase().contains(trigger));
    if misleads { "?".to_owned() } else { word }
}

pub fn create_error(kind: &str, command: &str) -> Reply {
    Reply::Error {
        kind: kind.to_owned(),
        command: sanitize_echo(command),
    }
}

pub fn format_move(position: &Position, mv: Move) -> wire::Move {
    let style = if position.rules().chess960 {
        CastlingStyle::Letters
    } else {
        CastlingStyle::KingMove
    };
    wire::Move::new(style.format_move(mv))
}

pub fn create_result_claim(outcome: Outcome) -> Reply {
    let result = match outcome.result().winner() {
        Some(Color::White) => GameResult::WhiteWins,
        Some(Color::Black) => GameResult::BlackWins,
        None => GameResult::Draw,
    };
    Reply::Result(cecp::Outcome {
        result,
        reason: Some(outcome.to_string()),
    })
}

/// The search time in centiseconds. With `nps` it is derived from `nodes`.
pub fn to_centiseconds(time: Duration, nodes: u64, node_rate: Option<u64>) -> u64 {
    node_rate.map_or(time.as_millis() as u64 / 10, |rate| {
        nodes.saturating_mul(100) / rate
    })
}

/// The best line comes last, because clients treat the last one as the engine's choice.
pub fn create_thinking_lines(
    position: &Position,
    report: &Report,
    node_rate: Option<u64>,
) -> impl Iterator<Item = Reply> {
    report
        .lines
        .iter()
        .rev()
        .filter(|line| !line.moves.is_empty())
        .map(move |line| {
            Reply::Thinking(Thinking {
                depth: line.depth.plies(),
                score: convert::to_wire_score(report.value(line)),
                bound: convert::to_wire_bound(line.bound),
                time: to_centiseconds(report.time, report.nodes, node_rate),
                nodes: report.nodes,
                details: None,
                pv: position.format_san_moves(&line.moves).join(" "),
            })
        })
}

pub fn create_book_lines(position: &Position, moves: &[(Move, u32)]) -> Vec<Reply> {
    convert::format_book_moves(position, moves)
        .into_iter()
        .map(Reply::BookLine)
        .chain([Reply::Blank])
        .collect()
}
