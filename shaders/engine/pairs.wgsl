// Folds a model's function over the agents of a second population, for every agent of a first.

#template PairPass
// A dispatch does one chunk of the second population, so that no thread's loop is long.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${entry}(@builtin(global_invocation_id) teem_thread: vec3u) {
    let teem_index = teem_get_thread_index(teem_thread);
    if teem_index >= teem_${population}_count_items() {
        return;
    }
    let teem_previous = teem_${population}_begin_item(teem_index);
    var teem_me = teem_previous;
    if tick.part > 0u {
        teem_me = teem_${population}_unpack(teem_${population}_back_rows[teem_index]);
    }
    let teem_end = min((tick.part + 1u) * TEEM_PAIR_CHUNK, ${other}_count());
    for (var teem_other = tick.part * TEEM_PAIR_CHUNK; teem_other < teem_end; teem_other++) {
        if ${"teem_other != teem_index" if other == population else "true"} {
            teem_me = ${function}(teem_me, teem_${other}_unpack(teem_${other}_rows[teem_other]));
        }
    }
    let teem_confined = teem_${population}_confine(teem_me, teem_previous);
    teem_${population}_back_rows[teem_index] = teem_${population}_repack(teem_confined, teem_id, teem_index);
    teem_check_loops();
    teem_write_error_flags();
}

#template TiledPairPass
var<workgroup> ${entry}_tile: array<${other|camel}, ${tile_length}>;

// The same fold, with the second population read through workgroup memory. Threads without an agent help to copy it,
// and reach every barrier.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${entry}(@builtin(global_invocation_id) teem_thread: vec3u, @builtin(local_invocation_index) teem_lane: u32) {
    let teem_index = teem_get_thread_index(teem_thread);
    let teem_has_agent = teem_index < teem_${population}_count_items();
    let teem_previous = teem_${population}_begin_item(select(0u, teem_index, teem_has_agent));
    var teem_me = teem_previous;
    if teem_has_agent && tick.part > 0u {
        teem_me = teem_${population}_unpack(teem_${population}_back_rows[teem_index]);
    }
    let teem_end = min((tick.part + 1u) * TEEM_PAIR_CHUNK, ${other}_count());
    for (var teem_start = tick.part * TEEM_PAIR_CHUNK; teem_start < teem_end; teem_start += ${tile_length}u) {
        let teem_length = min(${tile_length}u, teem_end - teem_start);
        if teem_lane < teem_length {
            ${entry}_tile[teem_lane] = teem_${other}_unpack(teem_${other}_rows[teem_start + teem_lane]);
        }
        workgroupBarrier();
        if teem_has_agent {
            for (var teem_other = 0u; teem_other < teem_length; teem_other++) {
                if ${"teem_start + teem_other != teem_index" if other == population else "true"} {
                    teem_me = ${function}(teem_me, ${entry}_tile[teem_other]);
                }
            }
        }
        workgroupBarrier();
    }
    if teem_has_agent {
        let teem_confined = teem_${population}_confine(teem_me, teem_previous);
        teem_${population}_back_rows[teem_index] = teem_${population}_repack(teem_confined, teem_id, teem_index);
        teem_check_loops();
        teem_write_error_flags();
    }
}
