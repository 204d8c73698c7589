//! What the engine does differently for each back end. None of it changes a result.

use std::time::Duration;

use wgpu::{Backend, DeviceType};

/// The driver workarounds that are enabled on a device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Workarounds {
    /// The GPU time that one submission should take at most, where a watchdog would kill a much longer one.
    pub submission_duration: Option<Duration>,
    /// Whether each compute pass needs its own completion marker, and not only each submission.
    pub marks_each_pass: bool,
    /// Whether shaders may be compiled by FXC, which rejects some dynamically indexed stores.
    pub targets_fxc: bool,
}

impl Workarounds {
    pub(super) fn for_adapter(info: &wgpu::AdapterInfo, features: wgpu::Features) -> Self {
        // Metal kills after a few hundred milliseconds, and Windows resets after 2 s, as some Linux drivers do.
        let submission_duration = match (info.device_type, info.backend) {
            (DeviceType::Cpu, _) => None,
            (_, Backend::Metal) => Some(Duration::from_millis(25)),
            _ => Some(Duration::from_millis(100)),
        };
        Self {
            submission_duration,
            // wgpu gives each pass its own command buffer. Metal kills one of those, where others lose the device.
            marks_each_pass: info.backend == Backend::Metal,
            targets_fxc: info.backend == Backend::Dx12 && !uses_dxc(info, features),
        }
    }
}

/// wgpu does not report which HLSL compiler it loaded, but subgroups need shader model 6, which only DXC compiles.
pub(super) fn uses_dxc(info: &wgpu::AdapterInfo, features: wgpu::Features) -> bool {
    info.backend == Backend::Dx12 && features.contains(wgpu::Features::SUBGROUP)
}

#[cfg(test)]
mod tests {
    use wgpu::Features;

    use super::*;

    #[test]
    fn each_back_end_gets_only_its_own_workarounds() {
        let cases = [
            (DeviceType::Cpu, Backend::Vulkan, Features::SUBGROUP, (None, false, false)),
            (DeviceType::DiscreteGpu, Backend::Vulkan, Features::empty(), (Some(100), false, false)),
            (DeviceType::IntegratedGpu, Backend::Metal, Features::SUBGROUP, (Some(25), true, false)),
            (DeviceType::DiscreteGpu, Backend::Dx12, Features::SUBGROUP, (Some(100), false, false)),
            (DeviceType::DiscreteGpu, Backend::Dx12, Features::empty(), (Some(100), false, true)),
            (DeviceType::Cpu, Backend::Dx12, Features::empty(), (None, false, true)),
        ];
        for (device_type, backend, features, expected) in cases {
            let actual = Workarounds::for_adapter(&wgpu::AdapterInfo::new(device_type, backend), features);
            let milliseconds = actual.submission_duration.map(|duration| duration.as_millis());
            assert_eq!((milliseconds, actual.marks_each_pass, actual.targets_fxc), expected, "{backend}");
        }
    }
}
