// The model's `struct World`.

#template WorldState
@group(0) @binding(${current}) var<storage> world: World;
@group(0) @binding(${current}) var<storage, read_write> teem_writable_world: World;
@group(0) @binding(${back}) var<storage, read_write> teem_back_world: World;

fn teem_world_count_items() -> u32 {
    return 1u;
}

fn teem_world_begin_item(slot: u32) -> World {
    teem_begin(slot, vec2u());
    return world;
}

#template CopyBackWorld
// Replaces a swap of the two buffers within a fused kernel.
@compute @workgroup_size(1)
fn teem_world_copy_back() {
    teem_writable_world = teem_back_world;
}
