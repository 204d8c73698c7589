//! Parses numbers with a decimal point or a decimal comma.

use crate::data::rows::Cell;

pub(super) fn parse_number(text: &str) -> Option<f64> {
    text.parse().or_else(|_| text.replace(',', ".").replace('−', "-").parse()).ok()
}

pub(super) fn is_number(field: &str) -> bool {
    parse_number(field.trim()).is_some_and(f64::is_finite)
}

/// Whether a spreadsheet wrote it for a failed formula, as `#DIV/0!`, `#NAME?`, `#N/A` or `Err:502`, in any language.
pub(super) fn is_error_cell(text: &str) -> bool {
    match text.strip_prefix('#') {
        Some(name) => name.ends_with(['!', '?']) || name.starts_with("N/") || name == "NV",
        None => text.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok()),
    }
}

/// The decimal marks in a file's numbers so far.
#[derive(Default)]
pub(super) struct DecimalMarks {
    /// For the point and the comma: its first value, and whether some value rules out a thousands separator.
    seen: [Option<(String, bool)>; 2],
    has_integer: bool,
}

impl DecimalMarks {
    pub fn parse_cell<'t>(&mut self, text: &'t str, line: u64) -> Cell<'t> {
        let Some(number) = parse_number(text) else { return Cell::Text(text) };
        let Some(index) = text.find(['.', ',']) else {
            self.has_integer = true;
            return Cell::Number(number);
        };
        let digits = text[..index].trim_start_matches(['-', '+', '−']);
        let is_decimal = text.len() != index + 4 || !(1..=3).contains(&digits.len()) || digits.starts_with('0');
        let mark = self.seen[usize::from(text.as_bytes()[index] == b',')]
            .get_or_insert_with(|| (format!("`{text}` on line {line}"), false));
        mark.1 |= is_decimal;
        Cell::Number(number)
    }

    /// Fails if a mark could be a thousands separator.
    pub fn check(self, delimiter: u8) -> Result<(), String> {
        let hint = "save it with decimal points and no separators of thousands";
        match self.seen {
            [Some((point, _)), Some((comma, _))] => Err(format!("it has both {point} and {comma}; {hint}")),
            [Some((value, false)), None] if delimiter == b';' && self.has_integer => {
                Err(format!("{value} could be in thousands; {hint}, and commas between fields"))
            }
            [None, Some((value, false))] if delimiter != b';' => Err(format!("{value} could be in thousands; {hint}")),
            _ => Ok(()),
        }
    }
}
