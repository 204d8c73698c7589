//! Command lines that a user can paste into a shell.

use itertools::Itertools;

/// Joins `arguments` into one line for a POSIX shell, quoting those that need it.
pub(crate) fn format_shell_command(arguments: impl Iterator<Item = String>) -> String {
    arguments.map(quote_argument).join(" ")
}

fn quote_argument(argument: String) -> String {
    // shlex also quotes `=`, which every `--set KEY=VALUE` contains.
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "-_=:./".contains(character);
    if !argument.is_empty() && argument.chars().all(is_safe) {
        return argument;
    }
    shlex::try_quote(&argument).unwrap_or_default().into_owned()
}
