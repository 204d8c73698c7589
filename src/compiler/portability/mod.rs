//! Finds what some back end or adapter would refuse in a program.

mod report;
mod translation;
mod uniformity;

pub use report::PortabilityReport;
