//! Quotes untrusted text in messages.

const MAX_WORDS: usize = 100;
const MAX_CHARACTERS: usize = 300;

/// The start of `text` on one line, without control characters.
pub(super) fn format_excerpt(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    itertools::join(words.take(MAX_WORDS), " ").chars().take(MAX_CHARACTERS).collect()
}
