// Inclusive prefix sums, within a workgroup and over a buffer.

#template WorkgroupScan
// Sums over the threads of one workgroup, in blocks of eight.
var<workgroup> teem_thread_sums: array<u32, TEEM_WORKGROUP_SIZE>;
var<workgroup> teem_octet_sums: array<atomic<u32>, TEEM_WORKGROUP_SIZE / 8u>;
var<workgroup> teem_octet_starts: array<u32, TEEM_WORKGROUP_SIZE / 8u>;
var<workgroup> teem_carry: atomic<u32>;

fn teem_clear_sums(local: u32) {
    if local < TEEM_WORKGROUP_SIZE / 8u {
        atomicStore(&teem_octet_sums[local], 0u);
        atomicStore(&teem_carry, 0u);
    }
    workgroupBarrier();
}

// The carry, plus the `value` of every earlier thread.
fn teem_sum_earlier_threads(local: u32, value: u32) -> u32 {
    teem_thread_sums[local] = value;
    atomicAdd(&teem_octet_sums[local / 8u], value);
    workgroupBarrier();
    if local < teem_workgroup_width / 8u {
        var start = atomicLoad(&teem_carry);
        for (var octet = 0u; octet < local; octet++) {
            start += atomicLoad(&teem_octet_sums[octet]);
        }
        teem_octet_starts[local] = start;
    }
    workgroupBarrier();
    var sum = teem_octet_starts[local / 8u];
    for (var other = local & ~7u; other < local; other++) {
        sum += teem_thread_sums[other];
    }
    return sum;
}

// The start and the end of one thread's share of `item_count` items.
fn teem_get_thread_range(local: u32, item_count: u32) -> vec2u {
    return min(vec2u(local, local + 1u) * ((item_count + teem_workgroup_width - 1u) >> firstTrailingBit(teem_workgroup_width)), vec2u(item_count));
}

#template BlockSums
@group(0) @binding(${block_sums}) var<storage, read_write> teem_block_sums: array<u32>;

#template BufferScan
// Replaces each entry by the sum up to and including it. A workgroup scans one block.
// Entries past those in use are scanned too, and are never read.
@group(0) @binding(${entries}) var<storage, read_write> ${name}_quads: array<vec4u>;

fn ${name}_sum_thread(index: u32) -> u32 {
    var sum = vec4u();
    for (var quad = 0u; quad < TEEM_SCAN_ITEMS / 4u; quad++) {
        sum += ${name}_quads[index * (TEEM_SCAN_ITEMS / 4u) + quad];
    }
    return sum.x + sum.y + sum.z + sum.w;
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_sum_blocks(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    teem_clear_sums(local);
    let index = teem_get_thread_index(thread);
    atomicAdd(&teem_carry, ${name}_sum_thread(index));
    workgroupBarrier();
    if local == 0u {
        teem_block_sums[index / TEEM_WORKGROUP_SIZE] = atomicLoad(&teem_carry);
    }
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_scan(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    teem_clear_sums(local);
    let index = teem_get_thread_index(thread);
    var earlier_blocks = 0u;
    for (var block = local; block < index / TEEM_WORKGROUP_SIZE; block += TEEM_WORKGROUP_SIZE) {
        earlier_blocks += teem_block_sums[block];
    }
    atomicAdd(&teem_carry, earlier_blocks);
    var sum = teem_sum_earlier_threads(local, ${name}_sum_thread(index));
    for (var quad = 0u; quad < TEEM_SCAN_ITEMS / 4u; quad++) {
        let quad_index = index * (TEEM_SCAN_ITEMS / 4u) + quad;
        let v = ${name}_quads[quad_index];
        let scanned = sum + vec4u(v.x, v.x + v.y, v.x + v.y + v.z, v.x + v.y + v.z + v.w);
        ${name}_quads[quad_index] = scanned;
        sum = scanned.w;
    }
}
