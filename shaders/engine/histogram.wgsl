// The histogram of one word of every agent's row.

#template HistogramQuery
struct TeemHistogram {
    // The host's arguments: the range of the bins, and which word of a row to read as which type.
    range: vec2f,
    word_offset: u32,
    scalar_type: u32,
    row_words: u32,
    // The keys (see metrics.wgsl) of the negated minimum and of the maximum.
    extremes: array<atomic<u32>, 2>,
    counts: array<atomic<u32>, TEEM_HISTOGRAM_BINS>,
}

@group(0) @binding(${histogram}) var<storage, read_write> teem_histogram: TeemHistogram;

#template Histogram
@group(0) @binding(${rows}) var<storage, read_write> teem_${population}_row_words: array<u32>;

fn teem_${population}_load_number(slot: u32) -> f32 {
    let word = teem_${population}_row_words[slot * teem_histogram.row_words + teem_histogram.word_offset];
    let scalar_type = teem_histogram.scalar_type;
    return select(select(bitcast<f32>(word), f32(word), scalar_type == 1u), f32(bitcast<i32>(word)), scalar_type == 2u);
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn teem_${population}_find_extremes(@builtin(global_invocation_id) thread: vec3u) {
    let slot = teem_get_thread_index(thread);
    if slot >= teem_${population}_count_items() {
        return;
    }
    let value = teem_${population}_load_number(slot);
    let keys = vec2u(teem_get_order_key(-value), teem_get_order_key(value));
    let is_extreme = keys.x > atomicLoad(&teem_histogram.extremes[0]) || keys.y > atomicLoad(&teem_histogram.extremes[1]);
    if is_extreme && teem_is_finite(vec2f(value)) {
        atomicMax(&teem_histogram.extremes[0], keys.x);
        atomicMax(&teem_histogram.extremes[1], keys.y);
    }
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn teem_${population}_count_bins(@builtin(global_invocation_id) thread: vec3u) {
    let slot = teem_get_thread_index(thread);
    if slot >= teem_${population}_count_items() {
        return;
    }
    let value = teem_${population}_load_number(slot);
    let bin = (value - teem_histogram.range.x) / (teem_histogram.range.y - teem_histogram.range.x) * f32(TEEM_HISTOGRAM_BINS);
    if teem_is_finite(vec2f(value)) {
        atomicAdd(&teem_histogram.counts[u32(clamp(bin, 0.0, f32(TEEM_HISTOGRAM_BINS - 1u)))], 1u);
    }
}
