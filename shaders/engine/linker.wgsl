// An entry point that calls several kernels, or one kernel for each world of an ensemble: see linker.rs.

#template LinkedKernel
@compute @workgroup_size(${width})
fn teem_linked(@builtin(workgroup_id) teem_workgroup: vec3u, @builtin(local_invocation_index) teem_local: u32) {
    teem_workgroup_width = ${width}u;
#if has_worlds
    teem_enter_world(teem_workgroup.z);
#endif
#for name in private_names
    let teem_initial_${name} = ${name};
#endfor
    let teem_start = vec3u(teem_workgroup.x * TEEM_WORKGROUP_SIZE, teem_workgroup.y, 0u);
    // A barrier must depend only on uniforms and the workgroup, so the bounds are not read through `teem_member`.
#for member in members
#set own_tick = "teem_indexed_tick[" ~ loop.index0 ~ "u + (" ~ zero ~ ")].value"
    teem_member = ${loop.index0}u;
#if member.is_looped
    for (var teem_first = vec3u(); teem_first.x < ${own_tick}.thread_count; teem_first.x += TEEM_WORKGROUP_SIZE) {
#elif layout == "parallel"
    if ${own_tick}.first_thread + teem_start.y * TEEM_DISPATCH_WIDTH + teem_start.x < ${own_tick}.thread_count {
        let teem_first = teem_start;
#else
    {
        let teem_first = teem_start;
#endif
#for name in member.private_names
        ${name} = teem_initial_${name};
#endfor
        let teem_thread = teem_first + vec3u(teem_local, 0u, 0u);
        if ${"teem_local == 0u" if member.has_one_thread else "true"} {
            ${member.name}(${member.arguments|join(", ")});
        }
#if member.has_workgroup_memory
        workgroupBarrier();
#endif
    }
#if member.ends_level
    storageBarrier();
#endif
#endfor
#if layout != "rows"
    // The members share one thread's loop iterations.
    teem_check_loops();
    teem_write_error_flags();
#endif
}
