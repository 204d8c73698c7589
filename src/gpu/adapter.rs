//! Enumerates adapters and selects one.

use itertools::Itertools;
use wgpu::{Backends, InstanceFlags};

use super::selection::{format_description, matches_selector, rank_adapters};
use super::workarounds::uses_dxc;
use crate::error::{Error, Result};

/// `display` is the connection to the window system, if the instance will create a surface.
pub(crate) fn create_instance(display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>) -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = Backends::PRIMARY;
    // Without wgpu's check of indirect arguments, which costs a dispatch for each of the engine's.
    descriptor.flags = InstanceFlags::empty();
    descriptor.display = display;
    wgpu::Instance::new(descriptor.with_env())
}

/// Every adapter, the default one first.
pub fn adapters() -> Vec<wgpu::AdapterInfo> {
    list_ranked_adapters(&create_instance(None)).iter().map(get_adapter_info).collect()
}

/// On DX12 the shader compiler counts as part of the driver, since DXC and FXC can round differently.
pub(super) fn get_adapter_info(adapter: &wgpu::Adapter) -> wgpu::AdapterInfo {
    let mut info = adapter.get_info();
    if uses_dxc(&info, adapter.features()) {
        info.driver_info.push_str("DXC");
    }
    info
}

fn list_ranked_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    let infos: Vec<_> = adapters.iter().map(get_adapter_info).collect();
    let cuda_visible_devices = std::env::var("CUDA_VISIBLE_DEVICES").unwrap_or_default();
    rank_adapters(&infos, &cuda_visible_devices).into_iter().map(|index| adapters[index].clone()).collect()
}

pub(super) fn select_adapter(
    instance: &wgpu::Instance,
    selector: Option<&str>,
    surface: Option<&wgpu::Surface>,
) -> Result<wgpu::Adapter> {
    // An index refers to the whole list, including the adapters that cannot draw to `surface`.
    let mut candidates: Vec<_> = list_ranked_adapters(instance).into_iter().enumerate().collect();
    candidates.retain(|(_, adapter)| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    let selected = candidates.iter().find(|(index, adapter)| {
        selector.is_none_or(|selector| matches_selector(selector, *index, &get_adapter_info(adapter)))
    });
    match (selected, selector) {
        (Some((_, adapter)), _) => Ok(adapter.clone()),
        (None, Some(selector)) if !candidates.is_empty() => {
            let mut choices = candidates
                .iter()
                .map(|(index, adapter)| format!("{index}: {}", format_description(&get_adapter_info(adapter))));
            Err(Error::Input(format!("no adapter matches `{selector}`; the choices are {}", choices.join("; "))))
        }
        _ => Err(Error::Gpu(
            "found no GPU adapter. Install your GPU's driver, or a software one (on Debian: apt install mesa-vulkan-drivers)".to_owned(),
        )),
    }
}
