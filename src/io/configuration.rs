//! Applies a user's options to a model, snapshot or recipe, in the one order that every front end shares.

use super::source::SimulationSource;
use crate::error::Result;
use crate::model::{Script, Setup};

impl SimulationSource {
    /// Applies the initial conditions of `script`, which a saved world ignores, then the data, then the size, seed and
    /// parameters of `overrides`, then `scale`. A preset in `overrides` replaces that of `script`.
    ///
    /// `load_data` is called once, to set the user's data in the setup that it receives. That data also completes a
    /// recipe which stores only its hash.
    pub fn configure(
        mut self,
        script: &Script,
        overrides: &Script,
        scale: Option<f64>,
        load_data: impl Fn(&mut Setup) -> Result<()>,
    ) -> Result<Self> {
        let has_missing_data = !self.list_missing_data().is_empty();
        if has_missing_data {
            self.complete_recipe(script, &load_data)?;
        }
        let mut initial_script = if self.saved_step().is_none() { script.clone() } else { Script::default() };
        initial_script.preset = overrides.preset.clone().or(initial_script.preset);
        let mut setup = initial_script.start(self.setup)?;
        if !has_missing_data {
            load_data(&mut setup)?;
        }
        self.setup = Script { preset: None, ..overrides.clone() }.start(setup)?;
        if let Some(factor) = scale {
            self.setup.scale(factor)?;
        }
        self.check_setup()?;
        Ok(self)
    }

    /// Supplies the data that a recipe stores only as hashes, from `load_data` or from `script`.
    fn complete_recipe(&mut self, script: &Script, load_data: impl Fn(&mut Setup) -> Result<()>) -> Result<()> {
        // Loading data also sets parameters, which must keep the recipe's values.
        let mut scratch_setup = Setup::new(self.setup.model().clone());
        load_data(&mut scratch_setup)?;
        let missing_names = self.list_missing_data();
        let script_data = script.data.iter().chain(script.at.iter().flat_map(|cue| &cue.data));
        let all_data = scratch_setup.data().iter().chain(script_data);
        self.restore_data(&all_data.map(|(name, data)| (name.clone(), data.clone())).collect::<Vec<_>>())?;
        for (name, data) in scratch_setup.data().iter().filter(|(name, _)| !missing_names.contains(name)) {
            self.setup.set_data(name, data.clone())?;
        }
        Ok(())
    }
}
