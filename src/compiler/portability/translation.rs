//! Translates a kernel to each back end's shading language, as wgpu would before the driver compiles it.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use naga::Module;
use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{ModuleInfo, ValidationFlags};

use crate::compiler::ir::create_validator;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Spirv,
    Msl,
    Hlsl,
    Glsl,
}

impl Language {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Spirv => "SPIR-V (Vulkan)",
            Self::Msl => "MSL (Metal)",
            Self::Hlsl => "HLSL (DX12)",
            Self::Glsl => "GLSL (OpenGL)",
        }
    }

    /// Fails with the reason why `module` has no valid translation.
    pub fn check_translation(self, module: &Module) -> Result<(), Box<dyn Error>> {
        let info = create_validator(ValidationFlags::all()).validate(module)?;
        let translate = || match self {
            Self::Spirv => spv::write_vec(module, &info, &Default::default(), None).map(drop).map_err(Into::into),
            Self::Msl => check_msl(module, &info),
            Self::Hlsl => check_hlsl(module, &info),
            Self::Glsl => check_glsl(module, &info),
        };
        catch_unwind(AssertUnwindSafe(translate)).unwrap_or_else(|_| Err("the translator crashed".into()))
    }
}

fn check_msl(module: &Module, info: &ModuleInfo) -> Result<(), Box<dyn Error>> {
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, translation) = msl::write_string(module, info, &options, &Default::default())?;
    Ok(translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

fn check_hlsl(module: &Module, info: &ModuleInfo) -> Result<(), Box<dyn Error>> {
    let mut source = String::new();
    let translation =
        hlsl::Writer::new(&mut source, &Default::default(), &Default::default()).write(module, info, None)?;
    translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    // naga declares an array type once for each of its names, and no HLSL compiler accepts a repeated declaration.
    match source.lines().filter(|line| line.starts_with("typedef")).duplicates().next() {
        Some(line) => {
            Err(format!("`{line}` is declared twice; write each array type always or never by its alias").into())
        }
        None => Ok(()),
    }
}

fn check_glsl(module: &Module, info: &ModuleInfo) -> Result<(), Box<dyn Error>> {
    // The first version with compute shaders.
    let options = glsl::Options { version: glsl::Version::Desktop(430), ..Default::default() };
    for entry in &module.entry_points {
        let pipeline =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        glsl::Writer::new(String::new(), module, info, &options, &pipeline, Default::default())?.write()?;
    }
    Ok(())
}
