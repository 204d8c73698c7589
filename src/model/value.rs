//! Typed parameter values.

use std::fmt;

use indexmap::IndexMap;

/// Parameter values by name, as scripts and JSON output store them.
pub type Settings = IndexMap<String, serde_json::Value>;

/// The value of a parameter.
///
/// [`Setup::get_value`](crate::Setup::get_value) returns the variant of the parameter's kind.
/// [`Setup::set`](crate::Setup::set) converts any other variant through its `Display` text, which is the syntax of `--set`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A real number.
    Number(f64),
    /// An integer.
    Integer(i64),
    /// The state of a switch.
    Bool(bool),
    /// The red, green and blue components of an sRGB colour.
    Colour([u8; 3]),
    /// The name of one of the parameter's choices.
    Choice(String),
    /// Text.
    Text(String),
}

impl Value {
    /// The value of a `Number` or an `Integer`.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Integer(integer) => Some(integer as f64),
            _ => None,
        }
    }

    /// Like `==`, but compares an `Integer` with a `Number` by value, since an edit can change a parameter's kind.
    pub(super) fn is_equivalent_to(&self, other: &Self) -> bool {
        self == other || self.as_f64().is_some_and(|number| other.as_f64() == Some(number))
    }

    /// The value as [`Settings`] store it.
    pub fn to_json(&self) -> serde_json::Value {
        match *self {
            Self::Number(number) => number.into(),
            Self::Integer(integer) => integer.into(),
            Self::Bool(is_on) => is_on.into(),
            Self::Colour(_) | Self::Choice(_) | Self::Text(_) => self.to_string().into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Integer(integer) => integer.fmt(formatter),
            Self::Bool(is_on) => is_on.fmt(formatter),
            Self::Colour([red, green, blue]) => write!(formatter, "#{red:02x}{green:02x}{blue:02x}"),
            Self::Choice(text) | Self::Text(text) => text.fmt(formatter),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<f32> for Value {
    /// Converts through the shortest decimal text, so that `0.1_f32` is within a range that ends at 0.1.
    fn from(number: f32) -> Self {
        Self::Number(number.to_string().parse().expect("the text of an f32 is a valid f64"))
    }
}

macro_rules! impl_from_integer {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            fn from(integer: $integer) -> Self {
                i64::try_from(integer).map_or(Self::Number(integer as f64), Self::Integer)
            }
        }
    )*};
}

impl_from_integer!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl From<bool> for Value {
    fn from(is_on: bool) -> Self {
        Self::Bool(is_on)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Clone + Into<Self>> From<&T> for Value {
    fn from(value: &T) -> Self {
        value.clone().into()
    }
}
