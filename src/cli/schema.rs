//! `teem schema`: the JSON Schema of `model.toml`.

use super::stdout::print_line;
use crate::error::Result;
use crate::model::Manifest;

pub(super) fn run_command() -> Result<()> {
    print_line(Manifest::schema().trim_end())
}
