//! The progress bar.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::stderr::print_diagnostic;

/// The number of positions of a bar that shows a fraction.
const FRACTION_POSITION_COUNT: u64 = 1 << 30;

/// Shown only on a terminal, and cleared when dropped.
pub(super) struct Progress(ProgressBar);

impl Progress {
    /// `unit` names what is counted, as in "steps".
    pub fn new(total: u64, unit: &str) -> Self {
        Self::with_label(total, &format!("{{human_pos}}/{{human_len}} {unit}"))
    }

    /// A bar for `set_fraction`, which also advances while none of the `total` items finishes.
    pub fn with_fraction(total: usize, unit: &str) -> Self {
        Self::with_label(FRACTION_POSITION_COUNT, &format!("{{msg}}/{total} {unit}"))
    }

    fn with_label(total: u64, label: &str) -> Self {
        let template = format!("{{wide_bar}} {label}, {{eta}} left");
        let style = ProgressStyle::with_template(&template).expect("a valid template");
        Self(ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn set_position(&self, position: u64) {
        self.0.set_position(position);
    }

    pub fn set_fraction(&self, fraction: f64, finished_count: usize) {
        self.0.set_message(finished_count.to_string());
        self.set_position((fraction * FRACTION_POSITION_COUNT as f64) as u64);
    }

    pub fn print_warning(&self, warning: &str) {
        self.0.suspend(|| print_diagnostic(format!("warning: {warning}")));
    }
}
