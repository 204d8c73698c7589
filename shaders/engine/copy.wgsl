// Copies one buffer to another, to measure memory bandwidth. It belongs to no model.

const THREADS_PER_ROW = 4096u;

@group(0) @binding(0) var<storage> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4u>;

@compute @workgroup_size(256)
fn copy_buffer(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.y * THREADS_PER_ROW + thread.x;
    destination[index] = source[index];
}
