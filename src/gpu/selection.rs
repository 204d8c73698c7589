//! Orders adapters and matches `--adapter` against them, from their descriptions alone.

use itertools::Itertools;
use wgpu::{AdapterInfo, Backend, DeviceType};

const NVIDIA_VENDOR_ID: u32 = 0x10de;
const DEVICE_TYPE_ORDER: [DeviceType; 5] =
    [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other, DeviceType::Cpu];
/// A longer number is part of a name, such as 4090.
const MAX_INDEX_DIGITS: usize = 2;

/// The indices of `adapters`, best first. `cuda_visible_devices` is the value of that environment variable, by which
/// job schedulers assign NVIDIA GPUs: those that it lists come before the others, in its order.
pub(super) fn rank_adapters(adapters: &[AdapterInfo], cuda_visible_devices: &str) -> Vec<usize> {
    // As in CUDA, the list ends at its first invalid entry.
    let ordinals: Vec<usize> = cuda_visible_devices.split(',').map_while(|entry| entry.trim().parse().ok()).collect();
    let get_sort_key = |&index: &usize| {
        let info = &adapters[index];
        let type_rank = DEVICE_TYPE_ORDER.iter().position(|device_type| *device_type == info.device_type);
        let cuda_rank = get_cuda_ordinal(adapters, index)
            .map_or(0, |ordinal| ordinals.iter().position(|listed| *listed == ordinal).unwrap_or(ordinals.len()));
        (type_rank, info.backend == Backend::Gl, cuda_rank)
    };
    (0..adapters.len()).sorted_by_key(get_sort_key).collect()
}

/// The number that `nvidia-smi` gives an NVIDIA adapter: its rank by PCI bus id among those of its back end.
fn get_cuda_ordinal(adapters: &[AdapterInfo], index: usize) -> Option<usize> {
    let is_peer =
        |&peer: &usize| adapters[peer].vendor == NVIDIA_VENDOR_ID && adapters[peer].backend == adapters[index].backend;
    let peers = (0..adapters.len()).filter(is_peer);
    peers.sorted_by_key(|&peer| &adapters[peer].device_pci_bus_id).position(|peer| peer == index)
}

/// Whether `selector` is the adapter's `index`, its PCI bus id, or part of its name, back end or driver.
pub(super) fn matches_selector(selector: &str, index: usize, info: &AdapterInfo) -> bool {
    if let Ok(selected_index) = selector.parse::<usize>()
        && selector.len() <= MAX_INDEX_DIGITS
    {
        return selected_index == index;
    }
    if let Some(address) = parse_pci_bus_id(selector) {
        return parse_pci_bus_id(&info.device_pci_bus_id) == Some(address);
    }
    format_description(info).to_lowercase().contains(&selector.to_lowercase())
}

/// Parses `[domain:]bus:device.function`. `lspci` omits domain 0, and `nvidia-smi` pads the domain to 8 digits.
fn parse_pci_bus_id(text: &str) -> Option<[u32; 4]> {
    let (slot, function) = text.split_once('.')?;
    let parts = slot.split(':').chain([function]);
    let numbers: Vec<u32> = parts.map(|part| u32::from_str_radix(part, 16).ok()).collect::<Option<_>>()?;
    match numbers[..] {
        [bus, device, function] => Some([0, bus, device, function]),
        _ => numbers.try_into().ok(),
    }
}

/// An adapter's driver name and version.
pub(crate) fn format_driver(info: &AdapterInfo) -> String {
    format!("{} {}", info.driver, info.driver_info)
}

pub(super) fn format_description(info: &AdapterInfo) -> String {
    format!("{} ({}, {})", info.name, info.backend, format_driver(info))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A software adapter, and three identical GPUs that are not enumerated in PCI order, on each of two back ends.
    fn create_adapters() -> Vec<AdapterInfo> {
        let software = AdapterInfo { name: "llvmpipe".into(), ..AdapterInfo::new(DeviceType::Cpu, Backend::Vulkan) };
        let create_gpu = |(backend, bus)| AdapterInfo {
            name: "NVIDIA RTX 4090".into(),
            vendor: NVIDIA_VENDOR_ID,
            device_pci_bus_id: format!("0000:{bus}:00.0"),
            ..AdapterInfo::new(DeviceType::DiscreteGpu, backend)
        };
        let gpus = itertools::iproduct!([Backend::Vulkan, Backend::Dx12], ["3b", "d8", "18"]).map(create_gpu);
        std::iter::once(software).chain(gpus).collect()
    }

    #[test]
    fn cuda_visible_devices_orders_identical_gpus() {
        let enumeration_order = [1, 2, 3, 4, 5, 6, 0];
        let cases = [
            ("0", [3, 6, 1, 2, 4, 5, 0]),
            ("2", [2, 5, 1, 3, 4, 6, 0]),
            ("2, 0", [2, 5, 3, 6, 1, 4, 0]),
            ("2,-1,0", [2, 5, 1, 3, 4, 6, 0]),
            ("", enumeration_order),
            ("7", enumeration_order),
            ("GPU-8932f937", enumeration_order),
        ];
        for (variable, expected) in cases {
            assert_eq!(rank_adapters(&create_adapters(), variable), expected, "{variable}");
        }
    }

    #[test]
    fn a_selector_is_an_index_a_pci_bus_id_or_text() {
        let cases: [(&str, &[usize]); 10] = [
            ("2", &[2]),
            ("9", &[]),
            ("0000:d8:00.0", &[2, 5]),
            ("00000000:D8:00.0", &[2, 5]),
            ("18:00.0", &[3, 6]),
            ("0001:18:00.0", &[]),
            ("4090", &[1, 2, 3, 4, 5, 6]),
            ("DX12", &[4, 5, 6]),
            ("LLVM", &[0]),
            ("radeon", &[]),
        ];
        for (selector, expected) in cases {
            let adapters = create_adapters().into_iter().enumerate();
            let matched: Vec<usize> =
                adapters.positions(|(index, info)| matches_selector(selector, index, &info)).collect();
            assert_eq!(matched, expected, "{selector}");
        }
    }
}
