//! The JSONPaths of a manifest.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json_path::JsonPath;

/// A literal value, or a JSONPath to the value in each series.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a value or a JSONPath")]
pub(super) enum ValueSource<T> {
    Path(Path),
    Literal(T),
}

impl<T> ValueSource<T> {
    pub fn get_literal(&self) -> Option<&T> {
        if let Self::Literal(value) = self { Some(value) } else { None }
    }

    pub fn get_path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }
}

/// A JSONPath (RFC 9535). One that starts with `@` in place of `$` starts from a row.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub(super) struct Path {
    pub text: String,
    query: JsonPath,
}

impl TryFrom<String> for Path {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // The parser's time and depth grow rapidly with nesting.
        if text.len() > 200 || text.matches(['(', '?']).count() > 8 {
            return Err("a path has at most 200 characters, and 8 filters and brackets".to_owned());
        }
        let absolute_text = text.strip_prefix('@').map_or(text.clone(), |rest| format!("${rest}"));
        JsonPath::parse(&absolute_text)
            .map(|query| Self { text, query })
            .map_err(|cause| format!("invalid JSONPath: {cause}"))
    }
}

impl Path {
    pub fn find<'a>(&self, value: &'a Value) -> Vec<&'a Value> {
        self.query.query(value).all()
    }

    pub fn is_from_row(&self) -> bool {
        self.text.starts_with('@')
    }

    /// The text after its last dot.
    pub fn get_last_name(&self) -> &str {
        self.text.rsplit('.').next().unwrap_or_default()
    }
}

/// Alternative JSONPaths, in order of priority.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[schemars(with = "OneOrMore<String>")]
pub(super) struct Paths(#[serde(deserialize_with = "deserialize_one_or_more")] pub Vec<Path>);

impl Paths {
    /// The matches of the first path that has any.
    pub fn find<'a>(&self, value: &'a Value) -> Vec<&'a Value> {
        self.0.iter().map(|path| path.find(value)).find(|matches| !matches.is_empty()).unwrap_or_default()
    }
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "only the schema is used")]
pub(super) enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

pub(super) fn deserialize_one_or_more<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let items = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(items) => items,
        single => vec![single],
    };
    items.into_iter().map(|item| item.try_into().map_err(|cause| serde::de::Error::custom(cause.message()))).collect()
}
