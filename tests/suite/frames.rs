//! Frames for a window: drawn with no wait or readback, and drawn again after an overflow.

use glam::UVec2;
use teem::render::FrameStatus;
use teem::{Camera, Gpu, Renderer, Simulation};

use crate::fixtures::*;
use crate::library::read_texture;

const SIZE: UVec2 = UVec2::new(64, 64);
const MANIFEST: &str = "world.size = [64, 64]
populations.dot.count = 9000
fields.ramp.kind = 'f32'
params.bloom = { default = 0.5, range = [0, 1] }
params.marks = { default = 1, range = [0, 100_000] }
step = [{ run = 'walk', over = 'dot' }]";
const RULE: &str = "struct Dot { position: vec2f }
fn new_dot() -> Dot { return Dot(vec2f(random(), random()) * 64.0); }
fn new_ramp(cell: vec2i) -> f32 { return f32(cell.x); }
fn walk(me: Dot) -> Dot { return Dot(me.position + 0.5); }
fn paint(position: vec2f) -> vec4f { return vec4f(position / 64.0, 0.0, 0.5); }
fn draw_pair(at: vec2f) { draw_disc(at, 2.0, vec4f(0.2)); draw_ring(at, 3.0, 0.5, vec4f(0.3)); }
fn outline(me: Dot) { if me.position.x < 32.0 { draw_pair(me.position); } else { draw_disc(me.position, 2.0, vec4f(0.1)); } }
fn mark(index: u32) { draw_disc(vec2f(vec2u(index % 64u, index / 64u % 64u)), 1.5, vec4f(0.1, 0.2, 0.3, 0.5)); }
fn mark_many(index: u32) { for (var mark_index = 0u; mark_index < params.marks; mark_index++) { mark(index + mark_index); } }";

fn start_with_layers(gpu: &Gpu, layers: &str) -> Simulation {
    Simulation::new(gpu, &build_setup(&format!("{MANIFEST}\nlayers = [{layers}]"), RULE)).unwrap()
}

fn create_encoder(gpu: &Gpu) -> wgpu::CommandEncoder {
    gpu.device().create_command_encoder(&Default::default())
}

/// Submits a frame, and polls until the GPU has finished it.
fn run_frame(renderer: &mut Renderer, simulation: &Simulation, texture: &wgpu::Texture) -> FrameStatus {
    renderer.submit_frame(simulation, Camera::default(), texture).unwrap();
    wait_until("the frame", || Some(renderer.poll_frame(simulation).unwrap()).filter(|it| *it != FrameStatus::Pending))
}

/// The waits and the readbacks that `run` causes on `gpu`.
fn count_waits_and_readbacks(gpu: &Gpu, run: impl FnOnce()) -> (u64, u64) {
    let before = gpu.get_sync_statistics();
    run();
    let after = gpu.get_sync_statistics();
    (after.wait_count - before.wait_count, after.readback_count - before.readback_count)
}

#[test]
fn frames_of_every_layer_kind_neither_wait_nor_read_back() {
    let mut gpu = Gpu::new(None).unwrap();
    // A software driver can truncate a loop, so there the status of a `draw` layer is read, though without waiting.
    gpu.set_software(false);
    let layers = "{ field = 'ramp' }, { paint = 'paint' }, { agents = 'dot', shape = 'disc', radius = 1.5 }, \
        { agents = 'dot', draw = 'outline' }";
    let mut simulation = start_with_layers(&gpu, layers);
    let mut renderer = Renderer::new(&gpu).unwrap();
    let texture = renderer.create_texture(SIZE).unwrap();
    // On a GPU the first frame times its kernels.
    run_frame(&mut renderer, &simulation, &texture);
    for _ in 0..5 {
        let (wait_count, readback_count) = count_waits_and_readbacks(&gpu, || _ = simulation.step(1).unwrap());
        assert!(wait_count + readback_count > 0);
        let counts = count_waits_and_readbacks(&gpu, || {
            assert_eq!(run_frame(&mut renderer, &simulation, &texture), FrameStatus::Complete);
            let mut encoder = create_encoder(&gpu);
            renderer.encode(&simulation, Camera::default(), &mut encoder, &texture).unwrap();
            gpu.queue().submit([encoder.finish()]);
        });
        assert_eq!(counts, (0, 0));
    }
}

#[test]
fn an_overflow_is_found_without_waiting_and_every_way_of_drawing_gives_the_whole_image() {
    // Over 65,536 shapes, in a function whose number of shapes has no bound.
    let mut simulation = start_with_layers(get_gpu(), "{ draw = 'mark_many', count = 4096 }");
    let mut renderer = Renderer::new(get_gpu()).unwrap();
    let texture = renderer.create_texture(SIZE).unwrap();
    let read_pixels = || read_texture(create_encoder(get_gpu()), &texture);
    simulation.set("bloom", 0).unwrap();
    assert_eq!(run_frame(&mut renderer, &simulation, &texture), FrameStatus::Complete);
    // The further marks repeat the first ones, and overlapping sprites keep the greater of each channel.
    let expected = read_pixels();
    simulation.set("marks", 17).unwrap();

    let (wait_count, _) = count_waits_and_readbacks(get_gpu(), || {
        assert_eq!(run_frame(&mut renderer, &simulation, &texture), FrameStatus::NeedsRedraw);
    });
    assert!(wait_count == 0 && read_pixels() != expected);
    assert_eq!(run_frame(&mut renderer, &simulation, &texture), FrameStatus::Complete);
    assert!(read_pixels() == expected);

    Renderer::new(get_gpu()).unwrap().draw(&simulation, Camera::default(), &texture).unwrap();
    assert!(read_pixels() == expected);
    let mut encoder = create_encoder(get_gpu());
    Renderer::new(get_gpu()).unwrap().encode(&simulation, Camera::default(), &mut encoder, &texture).unwrap();
    assert!(read_texture(encoder, &texture) == expected);
}

#[test]
fn encoding_a_draw_layer_without_loops_allocates_only_for_its_shapes() {
    // 9,000 agents draw at most two shapes each, which take 1 MiB as a power of two.
    let gpu = create_limited_gpu(1 << 20);
    let simulation = start_with_layers(&gpu, "{ agents = 'dot', draw = 'outline' }");
    let mut renderer = Renderer::new(&gpu).unwrap();
    let texture = renderer.create_texture(SIZE).unwrap();
    assert_eq!(renderer.encode(&simulation, Camera::default(), &mut create_encoder(&gpu), &texture), Ok(()));
}

#[test]
fn a_frame_reports_a_truncated_loop_when_a_saved_image_does() {
    let rule = "fn paint(position: vec2f) -> vec4f {
        var state = u32(position.x);
        for (var index = 0u; index < params.turns; index++) { state = hash(state); }
        return vec4f(f32(state & 1u));
    }";
    let manifest = "world.size = [4, 4]\nlayers = [{ paint = 'paint' }]
        params.turns = { default = 70_000, range = [0, 70_000] }";
    let saved = start_simulation(&build_setup(manifest, rule));
    let [submitted, encoded] = [(); 2].map(|()| fork_with_edit(&saved, |_| {}));
    let mut renderer = Renderer::new(get_gpu()).unwrap();
    let texture = renderer.create_texture(UVec2::splat(4)).unwrap();
    renderer.draw_image(&saved, Camera::default(), UVec2::splat(4)).unwrap();
    run_frame(&mut renderer, &submitted, &texture);
    let mut renderer = Renderer::new(get_gpu()).unwrap();
    for _ in 0..3 {
        let mut encoder = create_encoder(get_gpu());
        renderer.encode(&encoded, Camera::default(), &mut encoder, &texture).unwrap();
        get_gpu().queue().submit([encoder.finish()]);
        get_gpu().device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }
    assert_eq!([join_warnings(&submitted), join_warnings(&encoded)], [(); 2].map(|()| join_warnings(&saved)));
}
