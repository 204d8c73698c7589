//! Collects the ticks and keys of one submission's dispatches, and uploads them together.

use crate::compiler::abi::{Keys, Tick};
use crate::compiler::target::MAX_FUSED_KERNELS;
use crate::error::Result;
use crate::gpu::Gpu;

/// The coarsest alignment that any adapter requires of a uniform's offset, in words.
const ALIGNMENT_WORDS: usize = 64;
/// The ticks that one dispatch binds.
const BINDING_BYTES: u64 = (MAX_FUSED_KERNELS * size_of::<Tick>()) as u64;
/// Enough for every member of a fused kernel in every world.
const MAX_KEY_COUNT: usize = 1 << 16;

/// What one dispatch gets from the host.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    /// One for each fused kernel. Their `first_key` counts from the start of `keys`.
    pub ticks: &'a [Tick],
    pub keys: &'a [Keys],
    pub world_count: u32,
}

pub(super) struct ArgumentBuffers {
    tick_buffer: wgpu::Buffer,
    tick_words: Vec<u32>,
    /// Only ensembles need it.
    key_buffer: Option<wgpu::Buffer>,
    keys: Vec<Keys>,
}

impl ArgumentBuffers {
    /// Holds the arguments of at most `dispatch_count` dispatches, and of fewer if they are fused.
    pub fn new(gpu: &Gpu, dispatch_count: u32) -> Result<Self> {
        let bytes = 4 * ALIGNMENT_WORDS as u64 * u64::from(dispatch_count.saturating_sub(1)) + BINDING_BYTES;
        let tick_buffer = gpu.create_buffer("the ticks", bytes)?;
        Ok(Self { tick_buffer, tick_words: Vec::new(), key_buffer: None, keys: Vec::new() })
    }

    pub fn get_tick_binding(&self) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding { buffer: &self.tick_buffer, offset: 0, size: wgpu::BufferSize::new(BINDING_BYTES) }
    }

    pub fn get_key_buffer(&mut self, gpu: &Gpu) -> Result<wgpu::Buffer> {
        let create = || gpu.create_buffer("the worlds' keys", (MAX_KEY_COUNT * size_of::<Keys>()) as u64);
        let buffer = self.key_buffer.take().map_or_else(create, Ok)?;
        Ok(self.key_buffer.insert(buffer).clone())
    }

    pub fn can_hold(&self, arguments: Arguments) -> bool {
        4 * self.tick_words.len() as u64 + BINDING_BYTES <= self.tick_buffer.size()
            && self.keys.len() + arguments.keys.len() <= MAX_KEY_COUNT
    }

    /// Returns the dynamic offset of the ticks.
    pub fn push(&mut self, arguments: Arguments, first_thread: u32) -> u32 {
        let offset = 4 * self.tick_words.len() as u32;
        for tick in arguments.ticks {
            let first_key = tick.first_key.wrapping_add(self.keys.len() as u32);
            self.tick_words.extend_from_slice(bytemuck::cast_slice(&[Tick { first_thread, first_key, ..*tick }]));
        }
        self.tick_words.resize(self.tick_words.len().next_multiple_of(ALIGNMENT_WORDS), 0);
        self.keys.extend_from_slice(arguments.keys);
        offset
    }

    /// Writes them before the commands of the next submission, and starts again.
    pub fn upload(&mut self, gpu: &Gpu) -> Result<()> {
        gpu.write_buffer(&self.tick_buffer, &self.tick_words)?;
        if let Some(buffer) = &self.key_buffer {
            gpu.write_buffer(buffer, bytemuck::cast_slice(&self.keys))?;
        }
        self.clear();
        Ok(())
    }

    pub fn clear(&mut self) {
        self.tick_words.clear();
        self.keys.clear();
    }
}
