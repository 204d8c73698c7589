//! `teem adapters`: the GPUs that Teem can use.

use serde_json::json;

use super::stdout::{format_table, print_line};
use crate::error::Result;
use crate::gpu::{Gpu, adapters, format_driver};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub(super) fn run_command(args: Args) -> Result<()> {
    let adapters = adapters();
    if adapters.is_empty() {
        // Its error says which driver to install.
        Gpu::new(None)?;
    }
    if args.json {
        let format_entry = |(index, info): (usize, &wgpu::AdapterInfo)| {
            json!({
                "index": index,
                "name": info.name,
                "type": format!("{:?}", info.device_type),
                "backend": info.backend.to_string(),
                "driver": format_driver(info),
                "pci_bus_id": Some(&info.device_pci_bus_id).filter(|id| !id.is_empty()),
            })
        };
        return print_line(adapters.iter().enumerate().map(format_entry).collect::<serde_json::Value>());
    }
    let format_row = |(index, info): (usize, wgpu::AdapterInfo)| {
        let (device_type, driver) = (format!("{:?}", info.device_type), format_driver(&info));
        [index.to_string(), info.name, device_type, info.backend.to_string(), driver, info.device_pci_bus_id]
    };
    let header = ["index", "adapter", "type", "back end", "driver", "PCI bus id"].map(str::to_owned);
    print_line(format_table(std::iter::once(header).chain(adapters.into_iter().enumerate().map(format_row))))
}
