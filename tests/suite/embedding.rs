//! A simulation on a device that the caller created.

use std::sync::{Arc, mpsc};

use teem::{Camera, Gpu, Renderer, Simulation};

use crate::fixtures::{configure_built_in, get_gpu};

#[test]
fn a_callers_default_device_gives_the_same_hash_and_keeps_its_error_handler() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let default_info = get_gpu().get_info();
    let is_default_adapter = |adapter: &wgpu::Adapter| {
        let info = adapter.get_info();
        info.name == default_info.name && info.backend == default_info.backend
    };
    let adapter = adapters.into_iter().find(is_default_adapter).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let (error_sender, errors) = mpsc::channel();
    device.on_uncaptured_error(Arc::new(move |error| error_sender.send(error.to_string()).unwrap()));
    let embedded_gpu = Gpu::from_device(adapter, device.clone(), queue).unwrap();

    let setup = configure_built_in("slime", "plain", [64, 48], &[("agents", 500.0)]);
    let [actual, expected] = [&embedded_gpu, get_gpu()].map(|gpu| {
        let mut simulation = Simulation::new(gpu, &setup).unwrap();
        simulation.step(20).unwrap();
        let image = Renderer::new(gpu).unwrap().draw_image(&simulation, Camera::default(), [64, 48].into()).unwrap();
        (simulation.hash().unwrap(), image)
    });
    assert_eq!(actual, expected);
    assert_eq!(errors.try_recv(), Err(mpsc::TryRecvError::Empty));

    let invalid_sampler = wgpu::SamplerDescriptor { anisotropy_clamp: 0, ..Default::default() };
    drop(device.create_sampler(&invalid_sampler));
    assert!(errors.try_recv().is_ok());
}
