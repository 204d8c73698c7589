//! Results on standard output.

use std::io::Write;

use itertools::Itertools;

use crate::error::{Error, Result};

/// Writes a line to standard output. A broken pipe is not an error.
pub(super) fn print_line(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::write_failed("standard output".as_ref(), cause))
        }
        _ => Ok(()),
    }
}

/// Formats rows of cells in left-aligned columns.
pub(super) fn format_table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = rows.into_iter().collect_vec();
    let measure_column = |index: usize| rows.iter().map(|row| row[index].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(measure_column);
    let format_row = |row: &[String; N]| {
        let line = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).join("  ");
        line.trim_end().to_owned()
    };
    rows.iter().map(format_row).join("\n")
}
