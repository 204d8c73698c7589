//! Decodes the values of `trace` and of the watched agent.

use indexmap::IndexMap;
use itertools::Itertools;

use super::occurrences::{Item, ListStarts, find_item};
use super::rows::split_row;
use super::state::{Array, Values};
use crate::compiler::Program;
use crate::compiler::target::LOG_WORDS;

/// The words before an entry's value: see `teem_add_log_entry`.
const HEADER_WORDS: usize = 6;

/// One value of `trace`, or the watched agent after one pass. It displays as one line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LogEntry {
    /// The pass's `tick.step`.
    pub step: u64,
    /// The name of the pass's function.
    pub pass: String,
    /// `None` for a raw pass and for a pass over the world.
    pub item: Option<Item>,
    /// The call of `trace`, as `FILE:LINE: CODE`, or `None` for the watched agent.
    pub call: Option<String>,
    /// A struct's members by name. Any other value has the name "".
    pub members: IndexMap<String, Array>,
}

impl std::fmt::Display for LogEntry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "step {}, pass `{}`", self.step, self.pass)?;
        self.item.iter().try_for_each(|item| write!(formatter, ", {item}"))?;
        formatter.write_str(": ")?;
        self.call.iter().try_for_each(|call| write!(formatter, "{call} = "))?;
        let format_member = |(name, array): (&String, &Array)| {
            let numbers = format_exact_values(array).join(", ");
            let value = if array.shape.is_empty() { numbers } else { format!("[{numbers}]") };
            if name.is_empty() { value } else { format!("{name} {value}") }
        };
        formatter.write_str(&self.members.iter().map(format_member).join(", "))
    }
}

/// Each number with the fewest digits that parse to the same value.
pub(crate) fn format_exact_values(array: &Array) -> Vec<String> {
    match &array.values {
        Values::F32(values) => values.iter().map(|value| format!("{value:?}")).collect(),
        _ => array.to_f64().iter().map(f64::to_string).collect(),
    }
}

/// The entries by dispatch, id and call. If the log overflowed, which entries it has is arbitrary, so this is `None`.
pub(super) fn decode_log(program: &Program, starts: &ListStarts, words: &[u32]) -> Option<Vec<LogEntry>> {
    let Some((&length, words)) = words.split_first() else { return Some(Vec::new()) };
    let (mut remaining, mut entries) = (words[..LOG_WORDS].get(..length as usize)?, Vec::new());
    while let Some((header, rest)) = remaining.split_first_chunk::<HEADER_WORDS>() {
        let value;
        (value, remaining) = rest.split_at(program.diagnostics.log_sites[header[5] as usize].layout.word_count);
        entries.push((*header, value));
    }
    let decode_entry = |([sequence, high_word, low_word, _, stage, site], value): ([u32; HEADER_WORDS], &[u32])| {
        let site = &program.diagnostics.log_sites[site as usize];
        LogEntry {
            step: starts.find_list(sequence).1,
            pass: program.stage_labels[stage as usize].clone(),
            item: find_item(program, stage as usize, u64::from(high_word) << 32 | u64::from(low_word)),
            call: site.location.as_ref().map(|it| format!("{}: {}", it.format_line(), it.format_code())),
            members: split_row(&site.layout, value),
        }
    };
    Some(entries.into_iter().sorted().map(decode_entry).collect())
}
