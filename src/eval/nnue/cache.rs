//! The evaluation cache. Each iteration of a search revisits many positions of the previous one.

use std::{hint::select_unpredictable, io, sync::Arc};

use super::Network;
use crate::{eval::Score, simd};

/// Sized for one move's search in a fast game. A larger cache would evict the network's weights from the CPU cache.
const PAIR_COUNT: usize = 1 << 16;
const PAIRS_PER_TABLE_MEBIBYTE: usize = 1 << 12;
/// The bits of a slot that store the key. The low 16 store the score.
const KEY_MASK: u64 = !0xFFFF;

pub struct EvalCache {
    /// The network that computed the cached scores.
    network: Option<Arc<Network>>,
    /// Two slots per index, the newer one first.
    pairs: Box<[[u64; 2]; PAIR_COUNT]>,
    index_mask: usize,
}

impl EvalCache {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            network: None,
            pairs: bytemuck::try_zeroed_box().map_err(|()| io::ErrorKind::OutOfMemory)?,
            index_mask: PAIR_COUNT - 1,
        })
    }

    /// Shrinks the cache in proportion to a small TT. In short searches, such as those of self-play, locality matters
    /// more than capacity.
    pub fn resize_for_table(&mut self, table_mebibytes: usize) {
        let pairs = table_mebibytes.saturating_mul(PAIRS_PER_TABLE_MEBIBYTE);
        self.index_mask = pairs.min(PAIR_COUNT).next_power_of_two() - 1;
    }

    #[inline(always)]
    fn index(&self, key: u64) -> usize {
        (key as usize & self.index_mask) % PAIR_COUNT
    }

    /// Clears the cache if it holds another network's scores, and returns whether it did.
    pub fn set_network(&mut self, network: &Arc<Network>) -> bool {
        let previous = self.network.replace(network.clone());
        let is_change = previous.is_some_and(|previous| !Arc::ptr_eq(&previous, network));
        if is_change {
            self.pairs.fill([0; 2]);
        }
        is_change
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        simd::prefetch(&self.pairs[self.index(key)]);
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Score> {
        let matches_key = |slot: u64| (slot ^ key) & KEY_MASK == 0;
        let [newer, older] = self.pairs[self.index(key)];
        let slot = select_unpredictable(matches_key(newer), newer, older);
        matches_key(slot).then_some(Score((slot as i16).into()))
    }

    #[inline(always)]
    pub fn insert(&mut self, key: u64, score: Score) {
        let pair = &mut self.pairs[self.index(key)];
        *pair = [key & KEY_MASK | u64::from(score.0 as u16), pair[0]];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Variant;

    #[test]
    fn cache_hits_only_for_the_same_key_and_network() {
        let key = 0x1234_5678_9ABC_DEF0;
        let score = -Score::MAX_EVALUATION;
        let mut cache = EvalCache::new().unwrap();
        cache.set_network(&Network::built_in(Variant::Chess).unwrap());
        cache.insert(key, score);
        cache.set_network(&Network::built_in(Variant::Chess).unwrap());
        assert_eq!(cache.get(key), Some(score));
        assert_eq!(cache.get(key ^ 1 << 40), None);
        cache.set_network(&Network::built_in(Variant::ThreeCheck).unwrap());
        assert_eq!(cache.get(key), None);
    }

    #[test]
    fn cache_keeps_the_two_newest_scores_per_index() {
        let keys = [1, 2, 3].map(|high| high << 40 | 5);
        let mut cache = EvalCache::new().unwrap();
        for (key, score) in keys.into_iter().zip(1..) {
            cache.insert(key, Score(score));
        }
        let cached = keys.map(|key| cache.get(key));
        assert_eq!(cached, [None, Some(Score(2)), Some(Score(3))]);
    }
}
