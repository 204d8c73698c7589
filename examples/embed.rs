//! Embeds a simulation in a plain winit and wgpu program, which owns the window, the device and the command encoder.

use std::error::Error;
use std::sync::Arc;

use teem::{Camera, Gpu, Model, Renderer, Setup, Simulation};
use wgpu::CurrentSurfaceTexture;
use wgpu::util::TextureBlitter;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Scene {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    blitter: TextureBlitter,
    simulation: Simulation,
    renderer: Renderer,
    /// The renderer's target, at the size of the surface.
    texture: wgpu::Texture,
}

impl Scene {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("Embedded Teem"))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

        // The renderer writes sRGB codes, which a surface with an sRGB format would encode a second time.
        let formats = surface.get_capabilities(&adapter).formats;
        let format = formats.into_iter().find(|format| !format.is_srgb() && format.add_srgb_suffix().is_srgb());
        let mut configuration = surface.get_default_config(&adapter, 1, 1).ok_or("the surface is not supported")?;
        configuration.format = format.ok_or("the surface has no 8-bit format without sRGB encoding")?;
        let blitter = TextureBlitter::new(&device, configuration.format);

        let gpu = Gpu::from_device(adapter, device.clone(), queue.clone())?;
        let mut setup = Setup::new(Model::load("slime")?);
        setup.set("agents", 100_000)?.set_size(800, 600)?;
        let simulation = Simulation::new(&gpu, &setup)?;
        let renderer = Renderer::new(&gpu)?;
        let texture = renderer.create_texture([1, 1].into())?;

        let mut scene = Self { window, surface, configuration, device, queue, blitter, simulation, renderer, texture };
        scene.configure_surface()?;
        Ok(scene)
    }

    fn configure_surface(&mut self) -> Result<()> {
        let size = self.window.inner_size();
        let (width, height) = (size.width.max(1), size.height.max(1));
        (self.configuration.width, self.configuration.height) = (width, height);
        self.surface.configure(&self.device, &self.configuration);
        self.texture = self.renderer.create_texture([width, height].into())?;
        Ok(())
    }

    fn draw_frame(&mut self) -> Result<()> {
        self.window.request_redraw();
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => frame,
            CurrentSurfaceTexture::Outdated => return self.configure_surface(),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => return Err("the surface failed".into()),
        };
        self.simulation.step(1)?;

        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.encode(&self.simulation, Camera::default(), &mut encoder, &self.texture)?;
        let source = self.texture.create_view(&Default::default());
        let target = frame.texture.create_view(&Default::default());
        self.blitter.copy(&self.device, &mut encoder, &source, &target);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

#[derive(Default)]
struct Application {
    scene: Option<Scene>,
    error: Option<Box<dyn Error>>,
}

impl Application {
    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if let Err(error) = result {
            self.error = Some(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let result = Scene::new(event_loop).map(|scene| self.scene = Some(scene));
        self.exit_on_error(event_loop, result);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(scene) = &mut self.scene else { return };
        let result = match event {
            WindowEvent::Resized(_) => scene.configure_surface(),
            WindowEvent::RedrawRequested => scene.draw_frame(),
            WindowEvent::CloseRequested => return event_loop.exit(),
            _ => return,
        };
        self.exit_on_error(event_loop, result);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must be dropped before the connection to the display.
        self.scene = None;
    }
}

fn main() -> Result<()> {
    let mut application = Application::default();
    EventLoop::new()?.run_app(&mut application)?;
    application.error.map_or(Ok(()), Err)
}
