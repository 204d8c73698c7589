//! `teem completions`: a shell completion script for the commands and options.

use super::stdout::print_line;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Args {
    shell: clap_complete::Shell,
}

pub(super) fn run_command(args: Args, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "teem", &mut script);
    print_line(String::from_utf8_lossy(&script))
}
