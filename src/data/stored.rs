//! The serialized form of data in snapshots, recipes and scripts.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{Content, Data, Heading, Pattern, Picture, Table};

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a saved picture, table or pattern")]
enum StoredData {
    /// A PNG in base64.
    Picture(String),
    /// A mask that was downsampled, as two PNGs in base64.
    Mask {
        pixels: String,
        strengths: String,
    },
    /// Its words are little-endian, in base64.
    Table {
        rows: usize,
        columns: Vec<Heading>,
        words: String,
    },
    Pattern {
        size: [u32; 2],
        corner: [i32; 2],
        bits: String,
    },
}

impl Serialize for Data {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredData::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredData::deserialize(deserializer)?.into_data().map_err(serde::de::Error::custom)
    }
}

impl From<&Data> for StoredData {
    fn from(data: &Data) -> Self {
        let encode_bytes = || BASE64_STANDARD.encode(data.bytes());
        match &data.content {
            Content::Picture(picture) => match picture.get_encoded_strengths() {
                Some(strengths) => Self::Mask { pixels: picture.encoded().to_owned(), strengths: strengths.to_owned() },
                None => Self::Picture(picture.encoded().to_owned()),
            },
            Content::Table(table) => {
                Self::Table { rows: table.rows, columns: table.columns.clone(), words: encode_bytes() }
            }
            Content::Pattern(pattern) => {
                Self::Pattern { size: pattern.size, corner: pattern.corner, bits: encode_bytes() }
            }
        }
    }
}

impl StoredData {
    fn into_data(self) -> Result<Data, String> {
        let decode = |text: &str| BASE64_STANDARD.decode(text).ok();
        let content = match self {
            Self::Picture(text) => {
                return Picture::from_encoded(&text).map(Into::into).map_err(|error| error.to_string());
            }
            Self::Mask { pixels, strengths } => {
                return Picture::from_encoded_mask(&pixels, &strengths)
                    .map(Into::into)
                    .map_err(|error| error.to_string());
            }
            Self::Table { rows, columns, words } => decode(&words)
                .map(|bytes| Table { rows, columns, words: bytemuck::pod_collect_to_vec(&bytes) })
                .filter(Table::is_valid)
                .map(|table| Content::Table(table.into())),
            Self::Pattern { size, corner, bits } => decode(&bits)
                .map(|bits| Pattern { size, corner, bits, rule: None, torus: None })
                .filter(Pattern::is_valid)
                .map(|pattern| Content::Pattern(pattern.into())),
        };
        content.map(Into::into).ok_or_else(|| "a saved table or pattern is damaged".to_owned())
    }
}
