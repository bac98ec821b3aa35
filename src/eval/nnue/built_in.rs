//! The networks embedded in the binary.

use std::sync::{Arc, LazyLock};

use super::Network;
use crate::chess::Variant;

/// Parses the network at `$path` on first use.
macro_rules! embed {
    ($path:expr) => {{
        static NETWORK: LazyLock<Arc<Network>> = LazyLock::new(|| {
            Arc::new(
                Network::from_bytes(include_bytes!($path))
                    .expect("the binary embeds a corrupt network"),
            )
        });
        Some(NETWORK.clone())
    }};
}

impl Network {
    /// The embedded network of `variant`, if it has one.
    pub fn built_in(variant: Variant) -> Option<Arc<Self>> {
        match variant {
            Variant::Chess => embed!(env!("DIGLOT_CHESS_NETWORK")),
            Variant::ThreeCheck => embed!("../../../assets/3check.nnue"),
            Variant::KingOfTheHill => embed!("../../../assets/kingofthehill.nnue"),
            Variant::Crazyhouse => embed!("../../../assets/crazyhouse.nnue"),
            Variant::Atomic => embed!("../../../assets/atomic.nnue"),
            Variant::Antichess => embed!("../../../assets/antichess.nnue"),
            Variant::Horde => embed!("../../../assets/horde.nnue"),
            Variant::RacingKings => embed!("../../../assets/racingkings.nnue"),
            #[allow(
                unreachable_patterns,
                reason = "a new variant starts without a network"
            )]
            _ => None,
        }
    }
}
