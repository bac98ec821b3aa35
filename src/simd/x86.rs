//! AVX-512 and AVX2.

use std::arch::x86_64::*;

use arrayvec::ArrayVec;
use bytemuck::cast;

use super::{Block, Simd, U64x4, U64x8, find_max_index_scalar, push_bits_scalar};

const BYTE_INDICES: [u8; 64] = {
    let mut values = [0; 64];
    let mut index = 0;
    while index < 64 {
        values[index] = index as u8;
        index += 1;
    }
    values
};

/// The [`U64x4`] methods, which both instruction sets implement with AVX2.
macro_rules! u64x4_methods {
    () => {
        #[inline(always)]
        fn or_and(self, a: U64x4, b: U64x4, c: U64x4) -> U64x4 {
            // SAFETY: `self` proves that the instructions exist, and they touch no memory.
            cast(unsafe { _mm256_or_si256(cast(a), _mm256_and_si256(cast(b), cast(c))) })
        }

        #[inline(always)]
        fn shift(self, sets: U64x4, bits: i32) -> U64x4 {
            let sets = cast(sets);
            let count = cast([u64::from(bits.unsigned_abs()); 4]);
            // SAFETY: `self` proves that the instructions exist, and they touch no memory.
            cast(unsafe {
                if bits > 0 {
                    _mm256_sllv_epi64(sets, count)
                } else {
                    _mm256_srlv_epi64(sets, count)
                }
            })
        }
    };
}

instruction_set! {
    Avx512 "AVX-512",
    is_x86_feature_detected ["avx512f", "avx512bw", "avx512vl", "avx512dq", "avx512vbmi2", "bmi1", "bmi2", "lzcnt", "popcnt"],
    __m512i, sums: __m512i, add: _mm512_add_epi16, sub: _mm512_sub_epi16,
    squares: |sums, values, weights, ceiling| {
        let values = _mm512_min_epi16(_mm512_max_epi16(values, _mm512_setzero_si512()), _mm512_set1_epi16(ceiling));
        _mm512_add_epi32(sums, _mm512_madd_epi16(_mm512_mullo_epi16(values, weights), values))
    },

    u64x4_methods!();

    #[inline(always)]
    fn gather_bits(self, sets: &U64x8, index: usize) -> u8 {
        // SAFETY: `self` proves that the instructions exist, and they touch no memory.
        unsafe { _mm512_test_epi64_mask(cast(*sets), _mm512_set1_epi64(1 << index)) }
    }

    #[inline(always)]
    fn push_bits<const N: usize>(self, list: &mut ArrayVec<i32, N>, bits: u64, base: i32, factor: i16) {
        let length = list.len();
        let count = bits.count_ones() as usize;
        // SAFETY: `self` proves that the instructions exist, and they touch no memory.
        let values: [i32; 16] = cast(unsafe {
            let set = _mm512_castsi512_si128(_mm512_maskz_compress_epi8(bits, cast(BYTE_INDICES)));
            let scaled = _mm512_madd_epi16(_mm512_cvtepu8_epi32(set), _mm512_set1_epi16(factor));
            _mm512_add_epi32(scaled, _mm512_set1_epi32(base))
        });
        if count <= 16 && list.try_extend_from_slice(&values).is_ok() {
            list.truncate(length + count);
        } else {
            std::hint::cold_path();
            push_bits_scalar(list, bits, base, factor);
        }
    }

    #[inline(always)]
    fn find_max_index(self, values: &[i32]) -> usize {
        if values.len() > 48 {
            std::hint::cold_path();
            return find_max_index_scalar(values);
        }
        let valid_mask = (1_u64 << values.len()) - 1;
        // SAFETY: `self` proves that the instructions exist, and the mask restricts the loads to the slice.
        unsafe {
            let mut best = _mm512_set1_epi32(i32::MIN);
            for start in [0, 16, 32] {
                let mask = (valid_mask >> start) as u16;
                let loaded = _mm512_maskz_loadu_epi32(mask, values.as_ptr().wrapping_add(start));
                let indices = cast(std::array::from_fn::<i32, 16, _>(|lane| (start + lane) as i32));
                best = _mm512_mask_max_epi32(best, mask, best, _mm512_mask_blend_epi16(0x5555_5555, loaded, indices));
            }
            _mm512_reduce_max_epi32(best) as u16 as usize
        }
    }
}

instruction_set! {
    Avx2 "AVX2",
    is_x86_feature_detected ["avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt"],
    __m256i, sums: __m256i, add: _mm256_add_epi16, sub: _mm256_sub_epi16,
    squares: |sums, values, weights, ceiling| {
        let values = _mm256_min_epi16(_mm256_max_epi16(values, _mm256_setzero_si256()), _mm256_set1_epi16(ceiling));
        _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_mullo_epi16(values, weights), values))
    },

    u64x4_methods!();

    #[inline(always)]
    fn gather_bits(self, sets: &U64x8, index: usize) -> u8 {
        // SAFETY: `self` proves that the instructions exist, and they touch no memory.
        unsafe {
            let shift_to_sign = _mm256_set1_epi64x(63 - index as i64);
            let low = _mm256_movemask_pd(cast(_mm256_sllv_epi64(cast(sets[0]), shift_to_sign)));
            let high = _mm256_movemask_pd(cast(_mm256_sllv_epi64(cast(sets[1]), shift_to_sign)));
            (low | high << 4) as u8
        }
    }

    #[inline(always)]
    fn push_bits<const N: usize>(self, list: &mut ArrayVec<i32, N>, bits: u64, base: i32, factor: i16) {
        let length = list.len();
        let mut remaining_bits = bits;
        let mut values = [0; 8];
        for number in &mut values {
            *number = base + i32::from(factor) * remaining_bits.trailing_zeros() as i32;
            remaining_bits &= remaining_bits.wrapping_sub(1);
        }
        if list.try_extend_from_slice(&values).is_ok() {
            list.truncate(length + bits.count_ones() as usize);
        }
        push_bits_scalar(list, remaining_bits, base, factor);
    }

    #[inline(always)]
    fn find_max_index(self, values: &[i32]) -> usize {
        if values.len() <= 4 || values.len() > 40 {
            return find_max_index_scalar(values);
        }
        // SAFETY: `self` proves that the instructions exist, and the mask restricts the loads to the slice.
        let lanes: [i32; 8] = cast(unsafe {
            let minimum = _mm256_set1_epi32(i32::MIN);
            let length = _mm256_set1_epi32(values.len() as i32);
            let mut best = minimum;
            for start in [0, 8, 16, 24, 32] {
                let indices = cast(std::array::from_fn::<i32, 8, _>(|lane| (start + lane) as i32));
                let mask = _mm256_cmpgt_epi32(length, indices);
                let loaded = _mm256_maskload_epi32(values.as_ptr().wrapping_add(start), mask);
                best = _mm256_max_epi32(best, _mm256_blendv_epi8(minimum, _mm256_blend_epi16(loaded, indices, 0x55), mask));
            }
            best
        });
        lanes.into_iter().fold(i32::MIN, i32::max) as u16 as usize
    }
}
