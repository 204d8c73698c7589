//! Runs library code without the GIL, and converts its errors and warnings to the classes of `teem.errors`.

use std::ffi::CString;
use std::sync::OnceLock;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use teem::Error;

/// Attributes a warning to the caller of the Python wrapper.
const WARNING_STACK_LEVEL: i32 = 2;

/// Runs `work` without the GIL.
pub fn run_detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> teem::Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(|error| convert_error(py, error))
}

/// Runs `work` without the GIL. Its argument runs Python's signal handlers, and returns whether one has raised an
/// exception, which then replaces the result.
pub fn run_interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> teem::Result<T> + Send,
) -> PyResult<T> {
    let exception = OnceLock::new();
    let is_interrupted = || {
        if let Err(raised) = Python::attach(|py| py.check_signals()) {
            exception.get_or_init(|| raised);
        }
        exception.get().is_some()
    };
    let result = run_detached(py, || work(&is_interrupted));
    exception.into_inner().map_or(result, Err)
}

/// The exception for `error`.
pub fn convert_error(py: Python<'_>, error: Error) -> PyErr {
    create_exception(py, error).map_or_else(|failure| failure, PyErr::from_value)
}

fn create_exception(py: Python<'_>, error: Error) -> PyResult<Bound<'_, PyAny>> {
    let (message, is_bad_input) = (error.to_string(), error.is_bad_input());
    let (class_name, attributes) = match error {
        Error::Source(diagnostic) => {
            let mut attributes = vec![("hints", diagnostic.hints.into_py_any(py)?)];
            if let Some(span) = diagnostic.span {
                attributes.push(("path", span.path.into_py_any(py)?));
                attributes.push(("line", span.line.into_py_any(py)?));
                attributes.push(("column", span.column.into_py_any(py)?));
            }
            ("ModelError", attributes)
        }
        Error::UnknownName { name, choices, .. } => {
            ("UnknownNameError", vec![("name", name.into_py_any(py)?), ("choices", choices.into_py_any(py)?)])
        }
        Error::InvalidValue { parameter, .. } => ("ParameterError", vec![("name", parameter.into_py_any(py)?)]),
        Error::InvalidData { name, .. } => ("DataError", vec![("name", name.into_py_any(py)?)]),
        Error::Read { path, .. } => ("ReadError", vec![("path", path.into_py_any(py)?)]),
        Error::Limit(_) => ("LimitError", Vec::new()),
        Error::Gpu(_) => ("GpuError", Vec::new()),
        _ if is_bad_input => ("InputError", Vec::new()),
        _ => ("OutputError", Vec::new()),
    };
    let exception = py.import("teem.errors")?.getattr(class_name)?.call1((message,))?;
    for (name, value) in attributes {
        exception.setattr(name, value)?;
    }
    Ok(exception)
}

/// Issues each of `messages` as a `TeemWarning`. It fails if a warning filter turns one into an exception.
pub fn issue_warnings(py: Python<'_>, messages: impl IntoIterator<Item = String>) -> PyResult<()> {
    for message in messages {
        let category = py.import("teem.errors")?.getattr("TeemWarning")?;
        PyErr::warn(py, &category, &CString::new(message.replace('\0', "\\0"))?, WARNING_STACK_LEVEL)?;
    }
    Ok(())
}
