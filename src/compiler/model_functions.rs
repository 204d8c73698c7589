//! What the rewrites and the extraction of kernels need to know of a program's functions, after its first parse is gone.

use std::collections::HashSet;

use super::effects::HelperEffects;

#[derive(Debug)]
pub(crate) struct ModelFunctions {
    /// The names of the model's own functions and entry points.
    pub own: HashSet<String>,
    /// Those with a loop in their own body that may never end.
    pub unbounded: HashSet<String>,
    /// The entry points that reach any loop.
    pub looping_entries: HashSet<String>,
    pub helper_effects: HelperEffects,
}
