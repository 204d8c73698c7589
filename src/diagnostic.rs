//! Errors in a manifest, shader or script, with their location.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use codespan_reporting::diagnostic as report;
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;

/// A range of text in a source file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    /// The file's path, as shown in messages.
    pub path: PathBuf,
    /// Offsets into the file's text, after any byte order mark.
    pub byte_range: Range<usize>,
    /// The line of the first byte, starting at 1.
    pub line: usize,
    /// The column of the first byte in characters, starting at 1.
    pub column: usize,
}

/// An error in a source file. It displays with an excerpt of the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// The cause, without location or hints.
    pub message: String,
    /// The primary location, if the error has one.
    pub span: Option<Span>,
    /// Suggested corrections.
    pub hints: Vec<String>,
    formatted: String,
}

/// A range of a file that a diagnostic underlines.
pub(crate) struct Label<'a> {
    pub path: &'a Path,
    pub file_text: &'a str,
    pub byte_range: Range<usize>,
    pub message: &'a str,
}

impl Diagnostic {
    /// The first of `labels` is the primary location.
    pub(crate) fn new(message: impl Into<String>, labels: &[Label], hints: Vec<String>) -> Self {
        let message = message.into();
        let formatted = format_report(&message, labels, &hints);
        Self { message, span: labels.first().map(Label::to_span), hints, formatted }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.formatted)
    }
}

impl Label<'_> {
    fn to_span(&self) -> Span {
        let prefix = &self.file_text[..self.file_text.floor_char_boundary(self.byte_range.start)];
        let line_prefix = prefix.rsplit('\n').next().unwrap_or_default();
        Span {
            path: self.path.to_owned(),
            byte_range: self.byte_range.clone(),
            line: prefix.matches('\n').count() + 1,
            column: line_prefix.chars().count() + 1,
        }
    }
}

fn format_report(message: &str, labels: &[Label], hints: &[String]) -> String {
    let mut files = SimpleFiles::new();
    let mut report = report::Diagnostic::error().with_message(message).with_notes(hints.to_vec());
    let mut added_files = Vec::new();
    for (index, label) in labels.iter().enumerate() {
        let file = (label.path, label.file_text);
        let file_id = added_files.iter().position(|added| *added == file).unwrap_or_else(|| {
            added_files.push(file);
            files.add(label.path.display().to_string(), label.file_text)
        });
        let create_label = if index == 0 { report::Label::primary } else { report::Label::secondary };
        report.labels.push(create_label(file_id, label.byte_range.clone()).with_message(label.message));
    }
    let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
    let formatted = term::emit_into_string(&config, &files, &report).unwrap_or_else(|_| message.to_owned());
    formatted.trim_start_matches("error: ").trim_end().to_owned()
}
