//! Property tests for all message types.

use std::fmt::{Debug, Display};

use diglot_protocols::{cecp, uci};
use proptest::{prelude::*, string::string_regex, test_runner::RngSeed};

/// Generates canonical lines from a pattern in which `<N>` is a number, `<M>` a move and `<T>` a string.
fn lines(pattern: &str) -> impl Strategy<Value = String> + use<> {
    let pattern = pattern
        .replace("<N>", "[1-9][0-9]{0,3}")
        .replace("<M>", "[a-h][1-8][a-h][1-8]q?")
        .replace("<T>", "[A-Z][a-z]{1,5}( [A-Z][a-z]{1,5})?");
    string_regex(&pattern).unwrap()
}

const UCI_COMMANDS: &str = "uci|debug o(n|ff)|isready|setoption name <T>( value (<T>|<empty>))?|register (later|name <T> code <N>)|ucinewgame|\
    position (startpos|fen 8/8 w - -)( moves( <M>){1,3})?|stop|ponderhit|quit|go( ponder)?( wtime -?<N>)?( btime <N>)?( winc <N>)?( binc <N>)?\
    ( movestogo <N>)?( depth <N>)?( nodes <N>)?( mate <N>)?( movetime <N>)?( perft <N>)?( infinite)?( searchmoves( <M>){1,3})?";
const UCI_REPLIES: &str = "id (name|author) <T>|uciok|readyok|(copyprotection|registration) (checking|ok|error|<T>)|bestmove (<M>( ponder <M>)?|0000|<T>)|\
    option name <T> type (button|check default (true|false)|spin default <N> min -<N> max <N>|string default (<T>|<empty>)|combo default <T>( var <T>){1,3})|\
    info( depth <N>)?( seldepth <N>)?( multipv <N>)?( score (cp|mate) -?<N>( lowerbound| upperbound)?)?( wdl <N> <N> <N>)?( nodes <N>)?( nps <N>)?\
    ( hashfull <N>)?( tbhits <N>)?( sbhits <N>)?( cpuload <N>)?( time <N>)?( currmove <M>)?( currmovenumber <N>)?( refutation( <M>){1,3})?\
    ( currline( <N>)?( <M>){1,3})?( pv( <M>){1,3})?( string <T>)?";
const CECP_COMMANDS: &str = "xboard|new|quit|force|go|playother|\\?|\\.|bk|hard|nopost|pause|(protover|sd|nps|time|otim|ping|memory|cores|st) <N>|\
    (accepted|rejected|name|setboard|ics|egtpath syzygy) <T>|variant 3check|level <N> <N>:[0-5][0-9] <N>(\\.5)?|(usermove )?(<M>|O-O|@@@@)|\
    result (1-0|0-1|1/2-1/2|\\*)( \\{<T>\\})?|rating <N> <N>|option <T>(=<T>)?|(ex|in)clude (all|<M>)";
const CECP_REPLIES: &str = "move <M>|Hint: <M>|resign|offer draw|pong <N>|Illegal move( \\(<T>\\))?: <M>|Error \\(<T>\\): <T>|(1-0|1/2-1/2) \\{<T>\\}|\
    (telluser|tellusererror|tellall|tellics|askuser tag|#|) <T>|stat01:( <N>){5}( <M>)?|<N> -?(<N>|10000[1-9]) <N> <N>( <N> <N> <N>\t| )<T>( [!?])?|\
    feature( ping=[01]| myname=\"<T>\"| option=\"<T> -(button|save|reset|check [01]|(spin|slider) <N> <N> <N>|(string|file|path) <T>|combo <T> /// \\*<T>)\"){1,3}";

/// A canonical line round-trips. With arbitrary bytes inserted, it still formats as one line.
fn check<T: Display + Debug>(
    parse: fn(&str) -> T,
    usual: &str,
    at: prop::sample::Index,
    noise: &[u8],
) {
    let message = parse(usual);
    assert_eq!(message.to_string(), usual);
    assert!(
        !format!("{message:?}").starts_with("Unknown")
            && !format!("{message:?}").starts_with("Malformed"),
        "{usual}"
    );

    let (before, after) = usual.split_at(at.index(usual.len() + 1));
    let printed = parse(&format!(
        "{before}{}{after}",
        String::from_utf8_lossy(noise)
    ))
    .to_string();
    assert!(
        !printed.contains(|letter: char| letter.is_control() && letter != '\t'),
        "{printed:?}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn uci_commands_round_trip(line in lines(UCI_COMMANDS), at: prop::sample::Index, noise: Vec<u8>) {
        check(uci::Command::parse, &line, at, &noise);
    }

    #[test]
    fn uci_replies_round_trip(line in lines(UCI_REPLIES), at: prop::sample::Index, noise: Vec<u8>) {
        check(uci::Reply::parse, &line, at, &noise);
    }

    #[test]
    fn cecp_commands_round_trip(line in lines(CECP_COMMANDS), at: prop::sample::Index, noise: Vec<u8>) {
        check(cecp::Command::parse, &line, at, &noise);
    }

    #[test]
    fn cecp_replies_round_trip(line in lines(CECP_REPLIES), at: prop::sample::Index, noise: Vec<u8>) {
        check(cecp::Reply::parse, &line, at, &noise);
    }
}
