//! The lock-free transposition table (TT), shared by all threads.
//!
//! An entry is one atomic word that includes 16 bits of its key, so collisions occur. They can only distort a score,
//! because every TT move is validated before it is played.

use std::{
    io,
    ops::Range,
    sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed},
};

use memmap2::{MmapMut, MmapRaw};

use super::Depth;
use crate::{chess::Move, eval::Score, simd};

/// How a score bounds the true value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The score is unusable.
    None,
    Upper,
    Lower,
    Exact,
}

impl Bound {
    /// Whether `score` with this bound proves on which side of `threshold` the true value lies.
    pub fn is_decided_against(self, score: Score, threshold: Score) -> bool {
        self as u8
            & if score >= threshold {
                Self::Lower
            } else {
                Self::Upper
            } as u8
            != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub mv: Option<Move>,
    pub score: Score,
    pub depth: Depth,
    pub bound: Bound,
    /// Whether the position has been on a principal variation.
    pub was_pv: bool,
}

const GENERATIONS: u8 = 32;
const WAYS: usize = 4;

impl Entry {
    /// Whether the entry is a non-decisive lower bound or exact score from a search of at least `depth`.
    #[inline(always)]
    pub fn is_lower_bound_from(&self, depth: Depth) -> bool {
        matches!(self.bound, Bound::Lower | Bound::Exact)
            && self.depth >= depth
            && !self.score.is_decisive()
    }

    /// Stores the low 16 bits of `key`; its high bits select the bucket. The depth is stored plus one, so that only an
    /// empty slot is zero.
    #[inline(always)]
    fn pack(self, key: u64, generation: u8) -> u64 {
        let flags = self.bound as u8 | u8::from(self.was_pv) << 2 | generation << 3;
        u64::from(key as u16)
            | u64::from(self.mv.map_or(0, Move::bits)) << 16
            | u64::from(self.score.0 as u16) << 32
            | u64::from((self.depth.0 + 1) as u8) << 48
            | u64::from(flags) << 56
    }

    #[inline(always)]
    fn unpack(data: u64) -> Self {
        Self {
            mv: Move::from_bits((data >> 16) as u16),
            score: Score(((data >> 32) as i16).into()),
            depth: Depth(i32::from((data >> 48) as u8) - 1),
            bound: match data >> 56 & 3 {
                0 => Bound::None,
                1 => Bound::Upper,
                2 => Bound::Lower,
                _ => Bound::Exact,
            },
            was_pv: data >> 58 & 1 != 0,
        }
    }
}

#[repr(C, align(32))]
struct Bucket([AtomicU64; WAYS]);

impl Bucket {
    #[inline(always)]
    fn find(&self, key: u64) -> Option<usize> {
        let mut matches = 0_u32;
        for (way, slot) in self.0.iter().enumerate() {
            matches |= u32::from(slot.load(Relaxed) as u16 == key as u16) << way;
        }
        Some(matches.trailing_zeros() as usize).filter(|&way| way < WAYS)
    }
}

/// A filled slot of an exported table.
#[derive(Clone, Copy)]
pub struct ExportedEntry {
    pub table_mebibytes: usize,
    pub slot: usize,
    pub word: u64,
}

impl ExportedEntry {
    pub fn depth(self) -> Depth {
        Entry::unpack(self.word).depth
    }

    /// The buckets that can hold this entry's position in a table of `mebibytes`.
    fn find_buckets(self, mebibytes: usize) -> Range<usize> {
        let (bucket, new_size, old_size) = (
            (self.slot / WAYS) as u128,
            mebibytes as u128,
            self.table_mebibytes as u128,
        );
        (bucket * new_size / old_size) as usize
            ..((bucket + 1) * new_size).div_ceil(old_size) as usize
    }

    pub fn has_key(self, key: u64) -> bool {
        let bucket_count = TranspositionTable::count_slots(self.table_mebibytes) / WAYS;
        self.word as u16 == key as u16
            && compute_bucket_index(key, bucket_count) == self.slot / WAYS
    }
}

#[inline(always)]
fn compute_bucket_index(key: u64, bucket_count: usize) -> usize {
    ((u128::from(key) * bucket_count as u128) >> 64) as usize
}

pub struct TranspositionTable {
    memory: MmapRaw,
    generation: AtomicU8,
}

impl TranspositionTable {
    pub fn new(mebibytes: usize) -> io::Result<Self> {
        let bytes = mebibytes
            .max(1)
            .checked_mul(1 << 20)
            .ok_or(io::ErrorKind::OutOfMemory)?;
        let memory = MmapRaw::from(MmapMut::map_anon(bytes)?);
        #[cfg(target_os = "linux")]
        if let Err(error) = memory.advise(memmap2::Advice::HugePage) {
            log::debug!("no huge pages for the table: {error}");
        }
        Ok(Self {
            memory,
            generation: AtomicU8::new(0),
        })
    }

    pub fn mebibytes(&self) -> usize {
        self.memory.len() >> 20
    }

    #[inline(always)]
    fn buckets(&self) -> &[Bucket] {
        // SAFETY: the mapping is page-aligned, lives as long as `self`, and is accessed only through this slice. It is
        // zero-initialised, any bit pattern is a valid `Bucket`, and all writes are atomic.
        unsafe {
            std::slice::from_raw_parts(
                self.memory.as_mut_ptr().cast(),
                self.memory.len() / size_of::<Bucket>(),
            )
        }
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &Bucket {
        let buckets = self.buckets();
        &buckets[compute_bucket_index(key, buckets.len())]
    }

    fn words(&self) -> impl Iterator<Item = &AtomicU64> {
        self.buckets().iter().flat_map(|bucket| &bucket.0)
    }

    pub fn clear(&self) {
        self.words().for_each(|word| word.store(0, Relaxed));
        self.generation.store(0, Relaxed);
    }

    /// Starts a new generation, which ages all entries.
    pub fn new_search(&self) {
        self.generation
            .store((self.generation.load(Relaxed) + 1) % GENERATIONS, Relaxed);
    }

    #[inline(always)]
    fn get_relative_age(&self, data: u64) -> u8 {
        self.generation
            .load(Relaxed)
            .wrapping_sub((data >> 59) as u8)
            % GENERATIONS
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        simd::prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn probe(&self, key: u64) -> Option<Entry> {
        let bucket = self.bucket(key);
        let way = bucket.find(key)?;
        let data = bucket.0[way].load(Relaxed);
        // Another thread may have overwritten the slot since `find`.
        (data != 0 && data as u16 == key as u16).then(|| Entry::unpack(data))
    }

    /// Replaces the entry with the same key, or else the bucket's entry with the lowest age-adjusted depth.
    #[inline(always)]
    pub fn store(&self, key: u64, mut entry: Entry) {
        let bucket = self.bucket(key);
        let way = if let Some(way) = bucket.find(key) {
            let data = bucket.0[way].load(Relaxed);
            let old = Entry::unpack(data);
            entry.mv = entry.mv.or(old.mv);
            let much_shallower = entry.depth + 4 + 2 * i32::from(entry.was_pv) <= old.depth;
            if much_shallower && entry.bound != Bound::Exact && self.get_relative_age(data) == 0 {
                entry = Entry {
                    mv: entry.mv,
                    ..old
                };
            }
            way
        } else {
            // Packing the way into the low bits lets one minimum find the replacement slot.
            let mut minimum = i32::MAX;
            for (way, slot) in bucket.0.iter().enumerate() {
                let data = slot.load(Relaxed);
                let priority = Entry::unpack(data).depth.0
                    - 4 * i32::from(self.get_relative_age(data))
                    - 256 * i32::from(data == 0);
                minimum = minimum.min(priority * 4 + way as i32);
            }
            minimum as usize % 4
        };

        bucket.0[way].store(entry.pack(key, self.generation.load(Relaxed)), Relaxed);
    }

    /// The permille of entries from the current generation, estimated from a sample.
    pub fn hashfull(&self) -> u32 {
        let sample = self.words().take(1000).map(|data| data.load(Relaxed));
        sample
            .filter(|&data| data != 0 && self.get_relative_age(data) == 0)
            .count() as u32
    }

    /// Iterates over all words, with the generation reset to that of a new table.
    pub fn export(&self) -> impl Iterator<Item = u64> {
        self.words()
            .map(|word| word.load(Relaxed) & (u64::MAX >> GENERATIONS.ilog2()))
    }

    pub fn count_slots(mebibytes: usize) -> usize {
        mebibytes * ((1 << 20) / size_of::<u64>())
    }

    /// Restores an entry of an exported table of the same size.
    pub fn import(&self, entry: ExportedEntry) {
        self.buckets()[entry.slot / WAYS].0[entry.slot % WAYS].store(entry.word, Relaxed);
    }

    /// Whether this table has the position of `entry` at the same or a greater depth.
    pub fn supersedes(&self, entry: ExportedEntry) -> bool {
        let words = self.buckets()[entry.find_buckets(self.mebibytes())]
            .iter()
            .flat_map(|bucket| &bucket.0);
        words.map(|word| word.load(Relaxed)).any(|word| {
            word as u16 == entry.word as u16 && Entry::unpack(word).depth >= entry.depth()
        })
    }
}
