//! `teem check`: compiles a model and each of its presets without a GPU.

use itertools::Itertools;

use super::stdout::print_line;
use super::world_options::WorldOptions;
use crate::compiler::{Program, Target};
use crate::error::{Error, Result};
use crate::io::SimulationSource;
use crate::render::check_layers;
use crate::stderr::print_diagnostic;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    world: WorldOptions,
    /// Print the whole generated WGSL
    #[arg(long)]
    emit: bool,
}

pub(super) fn run_command(args: Args) -> Result<()> {
    let source = args.world.open_source()?;
    let program = source.compile()?;
    let SimulationSource { setup, shaders, .. } = source;
    if args.emit {
        return print_line(program.wgsl());
    }
    check_layers(&setup)?;
    let mut programs = vec![program];
    for preset in setup.model().preset_names() {
        let compile_preset = || {
            let mut setup = setup.clone();
            args.world.apply_overrides(setup.set_preset(preset)?)?;
            let program = Program::compile(&setup, &shaders, Target::Hardware)?;
            check_layers(&setup).map(|()| program)
        };
        programs.push(compile_preset().map_err(|error| Error::Input(format!("with preset `{preset}`: {error}")))?);
    }
    let report = Program::check_portability(setup.model(), programs);
    report.warnings.iter().for_each(|warning| print_diagnostic(format!("warning: {warning}")));
    if !report.errors.is_empty() {
        return Err(Error::in_source(report.errors.iter().join("\n\nerror: ")));
    }
    print_line(format!("{}: no errors found", setup.model().name()))
}
