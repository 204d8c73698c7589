//! Decodes the exact sums and the order keys that `metrics.wgsl` describes.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use crate::compiler::Scalar;

const LIMB_BITS: u32 = 24;
/// The lowest limb counts multiples of 2 to this power.
const UNIT_EXPONENT: i32 = -149;

/// Highest first.
fn list_limbs(words: &[u32]) -> impl Iterator<Item = i64> {
    words.as_chunks().0.iter().rev().map(|[low, high]| i64::from(*low) | i64::from(high.cast_signed()) << 32)
}

pub(super) fn decode_sum(words: &[u32]) -> f64 {
    let (mut total, mut exponent) = (0i128, UNIT_EXPONENT);
    for limb in list_limbs(words) {
        // Limbs below the first 100 bits are beyond an f64's precision.
        if total.abs() < 1 << 100 {
            total = (total << LIMB_BITS) + i128::from(limb);
        } else {
            exponent += LIMB_BITS.cast_signed();
        }
    }
    total as f64 * 2f64.powi(exponent)
}

/// The standard deviation of `count` values, from their sum and their sum of squares. The difference is exact.
pub(super) fn decode_deviation(count: u32, sum_words: &[u32], square_words: &[u32]) -> f64 {
    let [sum, square_sum] = [sum_words, square_words]
        .map(|words| list_limbs(words).fold(BigInt::ZERO, |total, limb| (total << LIMB_BITS) + limb));
    let scaled_variance = square_sum * count - &sum * &sum;
    scaled_variance.to_f64().unwrap_or(f64::NAN).sqrt() * 2f64.powi(UNIT_EXPONENT) / f64::from(count)
}

/// The value of an order key. For floats, key 0 is no finite value's, and gives NaN.
pub(super) fn decode_key(key: u32, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F32 => f32::from_bits(if key >> 31 == 1 { key & !(1 << 31) } else { !key }).into(),
        Scalar::U32 => key.into(),
        Scalar::I32 => (key ^ 1 << 31).cast_signed().into(),
    }
}
