// The buffers in which the outcomes of grazing and claims wait for their reader.

#template ClearOutcomes
// For a small population: unlike a clear command, a kernel can be fused with others.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${buffer}_clear(@builtin(global_invocation_id) thread: vec3u) {
    let slot = teem_get_thread_index(thread);
    if slot < arrayLength(&${buffer}) {
#if is_atomic
        atomicStore(&${buffer}[slot], 0u);
#else
        ${buffer}[slot] = 0u;
#endif
    }
}

#template StoredOutcomes
// Moves an outcome that may stay unread between its buffer and a member of the rows, which are in id order.
#set name = "teem_" ~ population ~ "_" ~ member
@group(0) @binding(${values}) var<storage, read_write> ${name}_values: array<u32>;

// Runs after a pass that requests.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_store(@builtin(global_invocation_id) thread: vec3u) {
    let slot = teem_get_thread_index(thread);
    if slot < teem_${population}_count_items() {
        teem_${population}_rows[slot].${member} = ${name}_values[slot];
        ${name}_values[slot] = 0u;
    }
}

// Runs before a pass that requests or reads. One of the two values is always 0.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_restore(@builtin(global_invocation_id) thread: vec3u) {
    let slot = teem_get_thread_index(thread);
    if slot < teem_${population}_count_items() {
        ${name}_values[slot] += teem_${population}_rows[slot].${member};
        teem_${population}_rows[slot].${member} = 0u;
    }
}
