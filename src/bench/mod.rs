//! Benchmarks: of one simulation or an ensemble, of the standard suite, and the comparison of two results.

mod comparison;
mod measure;
mod plot;
mod rounds;
mod suite;

pub(crate) use comparison::{Comparison, Timings};
pub(crate) use measure::{AdapterPeaks, EnsembleReport, Method, Report, Statistics};
pub(crate) use plot::draw_scaling_plot;
pub(crate) use suite::Suite;
