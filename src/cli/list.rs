//! `teem list`: the built-in models.

use serde_json::json;

use super::stdout::{format_table, print_line};
use crate::error::Result;
use crate::model::{Model, built_in_names};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub(super) fn run_command(args: Args) -> Result<()> {
    let models: Vec<Model> = built_in_names().into_iter().map(Model::load).collect::<Result<_>>()?;
    if args.json {
        let format_entry = |model: &Model| json!({ "name": model.name(), "title": model.manifest().title, "presets": model.preset_names() });
        return print_line(models.iter().map(format_entry).collect::<serde_json::Value>());
    }
    let rows = models
        .iter()
        .map(|model| [model.name().to_owned(), model.manifest().title.clone(), model.preset_names().join(", ")]);
    print_line(format_table([["model", "title", "presets"].map(str::to_owned)].into_iter().chain(rows)))
}
