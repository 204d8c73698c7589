//! Finds the function calls in WGSL text, which need not parse.

use std::ops::Range;

use regex::{Captures, regex};

pub(crate) struct Call<'a> {
    pub name: &'a str,
    /// The function that it stands in.
    pub caller: &'a str,
    /// The byte offset of its name.
    pub start: usize,
    /// The byte offset of its opening parenthesis.
    pub open: usize,
}

impl Call<'_> {
    pub fn get_name_range(&self) -> Range<usize> {
        self.start..self.start + self.name.len()
    }
}

/// Replaces each comment by as many spaces as it has bytes.
pub(crate) fn blank_comments(text: &str) -> String {
    regex!(r"//[^\n]*|(?s:/\*.*?\*/)").replace_all(text, |found: &Captures| " ".repeat(found[0].len())).into_owned()
}

/// `code` has no comments.
pub(crate) fn list_calls(code: &str) -> Vec<Call<'_>> {
    let (mut calls, mut caller) = (Vec::new(), "");
    for found in regex!(r"(fn\s+)?(\w+)\s*\(").captures_iter(code) {
        match found.get(2) {
            Some(name) if found.get(1).is_some() => caller = name.as_str(),
            Some(name) => {
                calls.push(Call { name: name.as_str(), caller, start: name.start(), open: found.get_match().end() - 1 })
            }
            None => {}
        }
    }
    calls
}

/// The byte offset of the bracket that pairs with the parenthesis or square bracket at `offset`.
pub(crate) fn find_matching_bracket(code: &str, offset: usize) -> Option<usize> {
    let (bytes, mut depth) = (code.as_bytes(), 0);
    let is_match = |index: &usize| {
        depth += i32::from(b"([".contains(&bytes[*index])) - i32::from(b")]".contains(&bytes[*index]));
        depth == 0
    };
    if b"([".contains(&bytes[offset]) {
        (offset..bytes.len()).find(is_match)
    } else {
        (0..=offset).rev().find(is_match)
    }
}
