//! Messages on standard error.

use std::io::Write;

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if the stream is closed or full.
pub(crate) fn print_diagnostic(message: impl std::fmt::Display) {
    // One write, so that the lines of processes which share the stream stay whole.
    std::io::stderr().write_all(format!("{message}\n").as_bytes()).ok();
}
