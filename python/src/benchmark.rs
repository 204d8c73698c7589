//! The Rust timings that `python/benches/overhead.py` compares with, in the same process.

use std::time::Instant;

use pyo3::prelude::*;
use teem::{Error, Result, wgpu};

use crate::simulation::Simulation;

/// The seconds that the library's `Simulation::step` takes for `count` steps.
#[pyfunction]
pub fn time_library_step(py: Python<'_>, simulation: &Simulation, count: u64) -> PyResult<f64> {
    simulation.access(py, |session| {
        session.simulation.set_sample_interval(0);
        let start_time = Instant::now();
        session.simulation.step(count)?;
        Ok(start_time.elapsed().as_secs_f64())
    })
}

/// The seconds that it takes to copy the rows of `population` into new main memory, unsorted and interleaved.
#[pyfunction]
pub fn time_bare_readback(py: Python<'_>, simulation: &Simulation, population: &str) -> PyResult<f64> {
    simulation.access(py, |session| {
        let (gpu, buffers) = (session.simulation.gpu(), session.simulation.get_agent_buffers(population)?);
        let mut seconds = 0.0;
        for (buffer, row_count) in &buffers.chunks {
            let staging_buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: u64::from(*row_count) * buffers.row_bytes,
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            // The first use of the staging buffer commits its pages.
            read_buffer(gpu, buffer, &staging_buffer)?;
            let start_time = Instant::now();
            let _bytes = std::hint::black_box(read_buffer(gpu, buffer, &staging_buffer)?);
            seconds += start_time.elapsed().as_secs_f64();
        }
        Ok(seconds)
    })
}

fn read_buffer(gpu: &teem::Gpu, buffer: &wgpu::Buffer, staging_buffer: &wgpu::Buffer) -> Result<Vec<u8>> {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, staging_buffer, 0, staging_buffer.size());
    gpu.queue().submit([encoder.finish()]);
    staging_buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| Error::Gpu(cause.to_string()))?;
    let bytes = staging_buffer.get_mapped_range(..).map_err(|cause| Error::Gpu(cause.to_string()))?.to_vec();
    staging_buffer.unmap();
    Ok(bytes)
}
