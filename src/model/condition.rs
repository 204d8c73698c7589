//! A formula over a world's step, populations, metrics and parameters.

use super::formula::Formula;
use super::setup::Setup;
use crate::error::{Error, Result};

/// Selects a parameter whose name a population or metric has too, as in a sweep's tables.
const PARAMETER_PREFIX: &str = "param_";

/// A formula such as `predator == 0 || step > 100 && plants < 0.5`, which is parsed from a string.
/// It holds when its value is neither 0 nor NaN.
#[derive(Debug, Clone)]
pub struct Condition {
    text: String,
    formula: Formula,
}

/// Where a variable gets its value.
enum Binding {
    Step,
    /// An index into a sample's values.
    Column(usize),
    Constant(f64),
}

impl std::str::FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hint = "its operators are + - * / ^ < <= > >= == != && || !";
        let formula = Formula::parse(text).map_err(|reason| Error::Input(format!("{reason}; {hint}")))?;
        Ok(Self { text: text.trim().to_owned(), formula })
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Condition {
    /// Fails unless each of its names is `step`, one of `columns`, or a variable of the formulas of `setup`.
    pub(crate) fn check_names<'a>(&self, setup: &Setup, columns: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let columns: Vec<String> = columns.into_iter().cloned().collect();
        let variables = setup.model().manifest().list_formula_variables();
        let is_unknown = |name: &&String| find_binding(name, setup, &variables, &columns).is_none();
        match self.formula.variables().iter().find(is_unknown) {
            Some(name) => {
                let known_names = itertools::chain!(["step".to_owned()], columns, variables);
                Err(Error::unknown_name("population, metric or parameter", name, known_names))
            }
            None => Ok(()),
        }
    }

    /// Returns a function that tells whether it holds for a step and the values of `columns`.
    /// A name that a reload has removed is NaN.
    pub(crate) fn bind(&self, setup: &Setup, columns: &[String]) -> impl Fn(u64, &[f64]) -> bool + use<'_> {
        let variables = setup.model().manifest().list_formula_variables();
        let bind_name = |name: &String| find_binding(name, setup, &variables, columns);
        let bindings: Vec<Option<Binding>> = self.formula.variables().iter().map(bind_name).collect();
        move |step, values| {
            let get_value = |binding: &Option<Binding>| match *binding {
                Some(Binding::Step) => step as f64,
                Some(Binding::Column(index)) => values[index],
                Some(Binding::Constant(value)) => value,
                None => f64::NAN,
            };
            let arguments: Vec<f64> = bindings.iter().map(get_value).collect();
            self.formula.is_true_for(&arguments)
        }
    }
}

/// `variables` are the names that the formulas of `setup` may use.
fn find_binding(name: &str, setup: &Setup, variables: &[String], columns: &[String]) -> Option<Binding> {
    if name == "step" {
        return Some(Binding::Step);
    }
    if let Some(index) = columns.iter().position(|column| column == name) {
        return Some(Binding::Column(index));
    }
    let mut candidates = [Some(name), name.strip_prefix(PARAMETER_PREFIX)].into_iter().flatten();
    let variable = candidates.find(|candidate| variables.iter().any(|variable| variable == candidate))?;
    Some(Binding::Constant(setup.evaluate_variable(variable)))
}
