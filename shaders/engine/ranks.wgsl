// Statistics that depend on each value's rank in its group. They count stored order keys into bins, so the model's
// function is called once, and nothing is sorted.

#template RankCounters
@group(0) @binding(${counters}) var<storage, read_write> teem_rank_counters: array<atomic<u32>>;
// What one kernel leaves for the next.
@group(0) @binding(${states}) var<storage, read_write> teem_rank_states: array<vec2u>;

const TEEM_NO_GROUP = 0xffffffffu;
// A kernel's first counters are kept in workgroup memory until its end, which spreads the contention.
const TEEM_CACHED_COUNTERS = ${cached_count}u;

fn teem_increment_counter(first_counter: u32, offset: u32) {
    if offset < TEEM_CACHED_COUNTERS {
        atomicAdd(&teem_totals[offset], 1u);
    } else {
        atomicAdd(&teem_rank_counters[first_counter + offset], 1u);
    }
}

fn teem_clear_cached_counters(local: u32, counter_count: u32) {
    teem_clear_totals(local, min(counter_count, TEEM_CACHED_COUNTERS));
}

fn teem_write_cached_counters(local: u32, first_counter: u32, counter_count: u32) {
    workgroupBarrier();
    for (var offset = local; offset < min(counter_count, TEEM_CACHED_COUNTERS); offset += TEEM_WORKGROUP_SIZE) {
        let count = atomicLoad(&teem_totals[offset]);
        if count != 0u {
            atomicAdd(&teem_rank_counters[first_counter + offset], count);
        }
    }
}

#template RankKeys
// Each item's order key and group.
@group(0) @binding(${keys}) var<storage, read_write> teem_${domain}_keys: array<vec2u>;

#template Quantiles
// An exact radix selection, one byte of the key in each iteration. A quantile lies between the values at two
// adjacent ranks, and each such rank in each group is a query. Its state is the bytes found so far, and its rank among
// the keys that start with them.
#set group_queries = 2 * numerators|length
#set query_count = record.group_count * group_queries
#set counter_count = 256 * query_count

// Queries with equal bytes so far share the counters of the first. Gives `TEEM_NO_GROUP` if `key` matches none.
fn ${name}_find_query(group: u32, key: u32) -> u32 {
    let mask = ~(0xffffffffu >> (8u * tick.iteration));
    var found = TEEM_NO_GROUP;
    for (var offset = 0u; offset < ${group_queries}u; offset++) {
        let query = group * ${group_queries}u + offset;
        let prefix = teem_rank_states[tick.iteration * ${query_count}u + query].x;
        found = min(found, select(TEEM_NO_GROUP, query, ((prefix ^ key) & mask) == 0u));
    }
    return found;
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_count_bytes(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    teem_clear_cached_counters(local, ${counter_count}u);
    let first_counter = tick.iteration * ${counter_count}u;
    let items = teem_get_metric_items(thread, teem_${domain}_count_items());
    for (var index = items.x; index < items.y; index += TEEM_METRIC_STRIDE) {
        let item = teem_${domain}_keys[tick.chunk_start + index];
        let query = ${name}_find_query(min(item.y, ${record.group_count - 1}u), item.x);
        if item.y != TEEM_NO_GROUP && query != TEEM_NO_GROUP {
            teem_increment_counter(first_counter, 256u * query + ((item.x >> (24u - 8u * tick.iteration)) & 0xffu));
        }
    }
    teem_write_cached_counters(local, first_counter, ${counter_count}u);
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_select_byte(@builtin(global_invocation_id) thread: vec3u) {
    let query = teem_get_thread_index(thread);
    if query >= ${query_count}u {
        return;
    }
    let group = query / ${group_queries}u;
    let offset = query % ${group_queries}u;
    let record = tick.sample_offset + ${record.first_word}u + group * ${record.record_words}u;
    var state = teem_rank_states[tick.iteration * ${query_count}u + query];
    if tick.iteration == 0u {
        var numerator = 0u;
#for numerator in numerators
        numerator = select(numerator, ${numerator}u, offset / 2u == ${loop.index0}u);
#endfor
        let last_rank = max(atomicLoad(&teem_samples[record]), 1u) - 1u;
        let rank = last_rank / ${denominator}u * numerator + last_rank % ${denominator}u * numerator / ${denominator}u;
        state = vec2u(0u, min(rank + offset % 2u, last_rank));
    }
    let first_counter = tick.iteration * ${counter_count}u + 256u * ${name}_find_query(group, state.x);
    // The byte, and the number of keys with a smaller one.
    var selected = vec2u();
    var cumulative_count = 0u;
    for (var byte_value = 1u; byte_value < 256u; byte_value++) {
        cumulative_count += atomicLoad(&teem_rank_counters[first_counter + byte_value - 1u]);
        selected = select(selected, vec2u(byte_value, cumulative_count), cumulative_count <= state.y);
    }
    let prefix = state.x | (selected.x << (24u - 8u * tick.iteration));
    teem_rank_states[(tick.iteration + 1u) * ${query_count}u + query] = vec2u(prefix, state.y - selected.y);
    atomicStore(&teem_samples[record + 2u + offset], prefix);
}

#template Gini
// The Gini coefficient is the sum of weight * value over the sum of the values, where a value's weight is the share
// of the values that are smaller, less the share that are larger. Here the values of one bin count as equal.
//
// An octave (a sign and an exponent) that has the share p of the values gets over p * B bins, B being `bin_budget`.
// So a bin has at most p of the values, within 1 / (p * B) of their magnitude, and the error is under 1 / (4 * B).
#set bin_count = bin_budget + octave_count
#set first_bin = record.group_count * octave_count

fn ${name}_count_values(group: u32) -> u32 {
    return atomicLoad(&teem_samples[tick.sample_offset + ${record.first_word}u + group * ${record.record_words}u]);
}

fn ${name}_find_octave(item: vec2u) -> u32 {
    return item.y * ${octave_count}u + (item.x >> 23u);
}

// An octave's state is its first bin and its number of bins.
fn ${name}_find_bin(item: vec2u) -> u32 {
    let bins = teem_rank_states[${name}_find_octave(item)];
    return item.y * ${bin_count}u + bins.x + ((((item.x & 0x7fffffu) >> 4u) * bins.y) >> 19u);
}

#for unit, first_counter, count in [["octave", 0, octave_count], ["bin", first_bin, bin_count]]
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_count_${unit}s(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    teem_clear_cached_counters(local, ${record.group_count * count}u);
    let items = teem_get_metric_items(thread, teem_${domain}_count_items());
    for (var index = items.x; index < items.y; index += TEEM_METRIC_STRIDE) {
        let item = teem_${domain}_keys[tick.chunk_start + index];
        if item.y != TEEM_NO_GROUP {
            teem_increment_counter(${first_counter}u, ${name}_find_${unit}(item));
        }
    }
    teem_write_cached_counters(local, ${first_counter}u, ${record.group_count * count}u);
}

#endfor
// One workgroup for each group, as in `weigh_bins`.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_allocate_bins(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    teem_clear_sums(local);
    let group = teem_get_thread_index(thread) / TEEM_WORKGROUP_SIZE;
    let octaves = group * ${octave_count}u + teem_get_thread_range(local, select(0u, ${octave_count}u, group < ${record.group_count}u));
    var sum = 0u;
    for (var octave = octaves.x; octave < octaves.y; octave++) {
        let count = atomicLoad(&teem_rank_counters[octave]);
        let share = f32(count) / f32(max(${name}_count_values(group), 1u));
        let bin_count = u32(share * f32(${bin_budget})) + u32(count != 0u);
        teem_rank_states[octave] = vec2u(sum, bin_count);
        sum += bin_count;
    }
    let earlier_count = teem_sum_earlier_threads(local, sum);
    for (var octave = octaves.x; octave < octaves.y; octave++) {
        teem_rank_states[octave] += vec2u(earlier_count, 0u);
    }
}

// Replaces each bin's count by the bits of its weight.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_weigh_bins(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    teem_clear_sums(local);
    let group = teem_get_thread_index(thread) / TEEM_WORKGROUP_SIZE;
    let bins = ${first_bin}u + group * ${bin_count}u + teem_get_thread_range(local, select(0u, ${bin_count}u, group < ${record.group_count}u));
    var sum = 0u;
    for (var bin = bins.x; bin < bins.y; bin++) {
        sum += atomicLoad(&teem_rank_counters[bin]);
    }
    var smaller_count = teem_sum_earlier_threads(local, sum);
    let value_count = max(${name}_count_values(min(group, ${record.group_count - 1}u)), 1u);
    for (var bin = bins.x; bin < bins.y; bin++) {
        let count = atomicLoad(&teem_rank_counters[bin]);
        let larger_count = value_count - smaller_count - count;
        let difference = f32(max(smaller_count, larger_count) - min(smaller_count, larger_count));
        let weight = select(difference, -difference, smaller_count < larger_count) / f32(value_count);
        atomicStore(&teem_rank_counters[bin], bitcast<u32>(weight));
        smaller_count += count;
    }
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_sum_weighted(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    teem_clear_totals(local, ${record.word_count}u);
    let items = teem_get_metric_items(thread, teem_${domain}_count_items());
    for (var index = items.x; index < items.y; index += TEEM_METRIC_STRIDE) {
        let item = teem_${domain}_keys[tick.chunk_start + index];
        if item.y != TEEM_NO_GROUP {
            let weight = bitcast<f32>(atomicLoad(&teem_rank_counters[${first_bin}u + ${name}_find_bin(item)]));
            let value = bitcast<f32>(select(~item.x, item.x & 0x7fffffffu, item.x >= 0x80000000u));
            teem_add_number(item.y * ${record.record_words}u + 2u + TEEM_SUM_WORDS, teem_decompose_f32(weight * value));
        }
    }
    teem_write_records(local, ${record.first_word}u, ${record.word_count}u, ${record.record_words}u);
}
