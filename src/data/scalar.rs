//! The 32-bit types of table columns.

use serde::{Deserialize, Serialize};

/// The WGSL type of a column's numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    /// A 32-bit float.
    #[default]
    F32,
    /// A signed 32-bit integer.
    I32,
    /// An unsigned 32-bit integer.
    U32,
}

impl Scalar {
    pub(crate) fn is_float(&self) -> bool {
        *self == Self::F32
    }

    pub(crate) fn get_name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
        }
    }

    pub(super) fn get_integer_range(self) -> Option<[f64; 2]> {
        match self {
            Self::F32 => None,
            Self::I32 => Some([i32::MIN.into(), i32::MAX.into()]),
            Self::U32 => Some([0.0, u32::MAX.into()]),
        }
    }

    /// Whether `value` is exact in an integer type, or finite as an `f32`.
    pub(super) fn can_hold(self, value: f64) -> bool {
        match self.get_integer_range() {
            Some([min, max]) => value.fract() == 0.0 && (min..=max).contains(&value),
            None => (value as f32).is_finite(),
        }
    }

    pub(super) fn encode(self, value: f64) -> u32 {
        match self {
            Self::F32 => (value.min(f32::MAX.into()) as f32).to_bits(),
            Self::I32 => (value as i32).cast_unsigned(),
            Self::U32 => value as u32,
        }
    }

    pub(super) fn decode(self, word: u32) -> f64 {
        match self {
            Self::F32 => f32::from_bits(word).into(),
            Self::I32 => word.cast_signed().into(),
            Self::U32 => word.into(),
        }
    }
}
