//! Converts between the library's arrays and numpy's.

use image::ImageEncoder;
use numpy::{Element, IntoPyArray, PyArrayMethods, PyReadonlyArray3, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use teem::{Array, Values};

/// A numpy array with one of the element types of [`Values`].
#[derive(FromPyObject)]
pub enum NumpyArray<'py> {
    F32(PyReadonlyArrayDyn<'py, f32>),
    U32(PyReadonlyArrayDyn<'py, u32>),
    I32(PyReadonlyArrayDyn<'py, i32>),
    F64(PyReadonlyArrayDyn<'py, f64>),
}

impl NumpyArray<'_> {
    /// Copies the values, in row-major order.
    pub fn to_array(&self) -> Array {
        let (shape, values) = match self {
            Self::F32(array) => (array.shape(), Values::F32(copy_values(array))),
            Self::U32(array) => (array.shape(), Values::U32(copy_values(array))),
            Self::I32(array) => (array.shape(), Values::I32(copy_values(array))),
            Self::F64(array) => (array.shape(), Values::F64(copy_values(array))),
        };
        Array { shape: shape.to_vec(), values }
    }
}

/// The values of `array` in row-major order, whatever its strides are.
pub fn copy_values<T: Element + Copy>(array: &PyReadonlyArrayDyn<'_, T>) -> Vec<T> {
    array.as_array().iter().copied().collect()
}

/// A numpy array that owns the memory of `values`.
pub fn wrap_values<'py, T: Element>(py: Python<'py>, values: Vec<T>, shape: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    Ok(values.into_pyarray(py).reshape(shape)?.into_any())
}

/// A numpy array that owns the memory of `array`.
pub fn wrap_array(py: Python<'_>, Array { shape, values }: Array) -> PyResult<Bound<'_, PyAny>> {
    match values {
        Values::F32(values) => wrap_values(py, values, &shape),
        Values::U32(values) => wrap_values(py, values, &shape),
        Values::I32(values) => wrap_values(py, values, &shape),
        Values::F64(values) => wrap_values(py, values, &shape),
    }
}

/// Encodes `pixels`, of shape (height, width, channels), as a PNG file.
#[pyfunction]
pub fn encode_png(pixels: PyReadonlyArray3<'_, u8>) -> PyResult<Vec<u8>> {
    let pixels = pixels.as_array();
    let (height, width, channel_count) = pixels.dim();
    let colour_type = match channel_count {
        1 => image::ExtendedColorType::L8,
        3 => image::ExtendedColorType::Rgb8,
        4 => image::ExtendedColorType::Rgba8,
        _ => return Err(PyValueError::new_err(format!("expected 1, 3 or 4 channels; found {channel_count}"))),
    };
    let (bytes, mut png) = (Vec::from_iter(pixels.iter().copied()), Vec::new());
    image::codecs::png::PngEncoder::new(&mut png)
        .write_image(&bytes, width.try_into()?, height.try_into()?, colour_type)
        .map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    Ok(png)
}
