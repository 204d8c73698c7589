// The completion marker: it runs only if the commands before it in its command buffer were not killed.

@group(0) @binding(0) var<storage, read_write> marker_count: atomic<u32>;

@compute @workgroup_size(1)
fn count_marker() {
    atomicAdd(&marker_count, 1u);
}
