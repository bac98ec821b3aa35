//! The policy file format, specified in `docs/formats.md`, and the embedded policies.

use std::{path::Path, sync::LazyLock};

use super::{Policy, features::ROWS};
use crate::{
    chess::Variant,
    simd::Block,
    storage::{self, FileError, Format},
};

pub const FORMAT: Format = Format {
    name: "policy",
    magic: *b"DIGLOTPO",
    version: 1,
};

const MAX_FILE_SIZE: u64 = 1 << 20;

/// Parses the policy at `$path` on first use.
macro_rules! embed {
    ($path:expr) => {{
        static POLICY: LazyLock<Policy> = LazyLock::new(|| {
            Policy::from_bytes(include_bytes!($path)).expect("the binary embeds a corrupt policy")
        });
        &POLICY
    }};
}

impl Policy {
    pub fn zeroed(variant: Variant) -> Self {
        Self {
            variant,
            rows: bytemuck::zeroed_box::<[Block; ROWS]>(),
        }
    }

    /// The embedded policy of `variant`. Without one, all logits are zero and the histories alone order the moves.
    pub fn built_in(variant: Variant) -> &'static Self {
        static UNIFORM: LazyLock<Policy> = LazyLock::new(|| Policy::zeroed(Variant::default()));
        match variant {
            Variant::Chess => embed!("../../../assets/chess.policy"),
            Variant::ThreeCheck => embed!("../../../assets/3check.policy"),
            Variant::KingOfTheHill => embed!("../../../assets/kingofthehill.policy"),
            Variant::Crazyhouse => embed!("../../../assets/crazyhouse.policy"),
            Variant::Atomic => embed!("../../../assets/atomic.policy"),
            Variant::Antichess => embed!("../../../assets/antichess.policy"),
            Variant::Horde => embed!("../../../assets/horde.policy"),
            Variant::RacingKings => embed!("../../../assets/racingkings.policy"),
            #[allow(unreachable_patterns, reason = "a new variant starts without a policy")]
            _ => &UNIFORM,
        }
    }

    pub fn load(path: &Path) -> Result<Self, FileError> {
        Self::from_bytes(&storage::read_file(path, MAX_FILE_SIZE)?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let mut reader = FORMAT.open_checksummed(bytes)?;
        let mut policy = Self::zeroed(reader.read_variant()?);
        for number in policy.rows.iter_mut().flat_map(|row| &mut row.0) {
            *number = i16::from_le_bytes(reader.read_array()?);
        }
        reader.finish().map(|()| policy)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = FORMAT.preamble();
        bytes.extend(self.variant.id().to_le_bytes());
        let numbers = self.rows.iter().flat_map(|row| row.0);
        bytes.extend(numbers.flat_map(i16::to_le_bytes));
        storage::append_checksum(bytes)
    }
}
