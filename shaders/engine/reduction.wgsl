// Reduces a function of every agent or cell into a member of `world`, by a tree that their order fixes:
// each thread combines TEEM_REDUCTION_ARITY adjacent values, and each level does the same in place.

#template Reduction
@group(0) @binding(${partials}) var<storage, read_write> ${entry}_partials: array<${total_type}>;

// `combine` joins two totals. `finish` turns the sum of a mean into the mean, and ignores `teem_other`.
#for helper in ["combine", "finish"]
fn ${entry}_${helper}(teem_first: ${total_type}, teem_other: ${total_type}) -> ${total_type} {
    var teem_total = teem_first;
#if helper == "combine" and key_member
    if teem_other.${key_member} ${"<" if operation == "min" else ">"} teem_total.${key_member} {
        teem_total = teem_other;
    }
#elif helper == "combine" or operation == "mean"
#for visit in visits
#if visit.kind == "enter_array"
    // A copy, because FXC cannot write to a struct's array at a varying index.
    {
    var teem_copy${visit.depth} = ${visit.total};
    for (var teem_i${visit.depth} = 0u; teem_i${visit.depth} < ${visit.length}u; teem_i${visit.depth}++) {
#elif visit.kind == "leave_array"
    }
    ${visit.total} = teem_copy${visit.depth};
    }
#elif helper == "finish"
    ${visit.total} *= 1.0 / f32(max(teem_${domain}_count_items(), 1u));
#elif operation in ["min", "max"]
    ${visit.total} = ${operation}(${visit.total}, ${visit.other});
#else
    ${visit.total} += ${visit.other};
#endif
#endfor
#endif
    return teem_total;
}
#endfor

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${entry}(@builtin(global_invocation_id) teem_thread: vec3u) {
    let teem_start = teem_get_thread_index(teem_thread) * TEEM_REDUCTION_ARITY;
    let teem_end = min(teem_start + TEEM_REDUCTION_ARITY, teem_${domain}_count_items());
    var teem_total: ${total_type};
    for (var teem_index = teem_start; teem_index < teem_end; teem_index++) {
        let teem_me = teem_${domain}_begin_item(teem_index);
#if is_field
        let teem_value = ${function}(teem_${domain}_get_coordinates(teem_index), teem_me);
#else
        let teem_value = ${function}(teem_me);
#endif
        if teem_index == teem_start {
            teem_total = teem_value;
        } else {
            teem_total = ${entry}_combine(teem_total, teem_value);
        }
        teem_hold_error_flags();
    }
    if teem_start < teem_end {
        ${entry}_partials[teem_start / TEEM_REDUCTION_ARITY] = teem_total;
        teem_check_loops();
        teem_write_held_error_flags();
    }
}

// Every level writes its first total to `world`, and the last level's remains.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${entry}_level(@builtin(global_invocation_id) teem_thread: vec3u) {
    let teem_count = (teem_${domain}_count_items() + TEEM_REDUCTION_ARITY - 1u) / TEEM_REDUCTION_ARITY;
    let teem_stride = 1u << (firstTrailingBit(TEEM_REDUCTION_ARITY) * (tick.part - 1u));
    let teem_thread_index = teem_get_thread_index(teem_thread);
    if teem_thread_index > (max(teem_count, 1u) - 1u) / teem_stride / TEEM_REDUCTION_ARITY {
        return;
    }
    let teem_start = teem_thread_index * TEEM_REDUCTION_ARITY * teem_stride;
    let teem_end = min(teem_start + TEEM_REDUCTION_ARITY * teem_stride, teem_count);
    var teem_total: ${total_type};
    if teem_count > 0u {
        teem_total = ${entry}_partials[teem_start];
    }
    for (var teem_index = teem_start + teem_stride; teem_index < teem_end; teem_index += teem_stride) {
        teem_total = ${entry}_combine(teem_total, ${entry}_partials[teem_index]);
    }
    ${entry}_partials[teem_start] = teem_total;
    if teem_thread_index == 0u {
        teem_writable_world.${member} = ${entry}_finish(teem_total, teem_total);
    }
    teem_begin(0u, vec2u(teem_thread_index, 0u));
    teem_check_loops();
    teem_write_error_flags();
}
