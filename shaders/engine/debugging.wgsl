// What `assert`, `trace` and a debug run call: see rewrites/instrumentation.rs.

#template Assert
// Lets the model parse. Each call is then replaced by one of `teem_assert`.
fn assert(condition: bool) {}

#template Checks
// Keeps the first failure of each check in each stage, in a record like those of the error flags.
fn teem_check(check: u32, is_valid: bool) {
    if !is_valid {
        let record = ${first_record}u + TEEM_RECORD_WORDS * (tick.stage * ${check_count}u + check);
        if atomicMax(&teem_status[record], ~tick.sequence) <= ~tick.sequence {
            atomicMax(&teem_status[record + 1u], ~teem_id.y);
            atomicMax(&teem_status[record + 2u + (teem_id.y & 1u)], ~teem_id.x);
        }
    }
}

fn teem_assert(check: u32, condition: bool) {
    teem_check(check, condition);
}

fn teem_check_index(check: u32, index: u32, count: u32) -> u32 {
    teem_check(check, index < count);
    return index;
}

#template Log
// The log is its length in words, and then its entries. Their headers are mirrored in runtime/log.rs.
var<private> teem_log_entry_count: u32;

// Returns the index of the entry's value in the status, or 0 if the log is full.
fn teem_add_log_entry(site: u32, value_words: u32) -> u32 {
    // The length stops growing, so it cannot wrap.
    if atomicLoad(&teem_status[${start}u]) > ${capacity}u {
        return 0u;
    }
    let offset = atomicAdd(&teem_status[${start}u], 6u + value_words);
    if offset + 6u + value_words > ${capacity}u {
        return 0u;
    }
    let entry = ${start}u + 1u + offset;
    atomicStore(&teem_status[entry], tick.sequence);
    atomicStore(&teem_status[entry + 1u], teem_id.y);
    atomicStore(&teem_status[entry + 2u], teem_id.x);
    atomicStore(&teem_status[entry + 3u], teem_log_entry_count);
    atomicStore(&teem_status[entry + 4u], tick.stage);
    atomicStore(&teem_status[entry + 5u], site);
    teem_log_entry_count++;
    return entry + 6u;
}

#template LogSiteWriter
fn teem_log_site_${site}(value: ${value_type}) {
    let start = teem_add_log_entry(${site}u, ${word_count}u);
    if start == 0u {
        return;
    }
    var copy = value;
#for leaf in leaves
#for length in leaf.array_lengths
    for (var i${loop.index0} = 0u; i${loop.index0} < ${length}u; i${loop.index0}++) {
#endfor
    atomicStore(&teem_status[start + ${leaf.offset}], bitcast<u32>(copy${leaf.path}));
#for length in leaf.array_lengths
    }
#endfor
#endfor
}

#template FiniteCheck
// A number that was not finite before is not reported again.
fn teem_check_finite_${name}(value: ${value_type}, previous: ${value_type}) {
    var copy = value;
    var previous_copy = previous;
#for check, leaf in leaves
#for length in leaf.array_lengths
    for (var i${loop.index0} = 0u; i${loop.index0} < ${length}u; i${loop.index0}++) {
#endfor
    teem_check(${check}u, teem_is_finite(vec2f(copy${leaf.path})) || !teem_is_finite(vec2f(previous_copy${leaf.path})));
#for length in leaf.array_lengths
    }
#endfor
#endfor
}

#template CheckedConfine
// Every agent that a kernel stores goes through `confine`.
#set Agent = population|camel
fn ${name}(me: ${Agent}, previous: ${Agent}) -> ${Agent} {
#if checks_values
    teem_check_finite_${Agent}(me, previous);
#endif
    let confined = teem_${population}_confine(me, previous);
#if watch
    if all(teem_id == vec2u(${watch.id[0]}u, ${watch.id[1]}u)) {
        teem_log_site_${watch.site}(confined);
    }
#endif
    return confined;
}

#template CheckedResult
fn teem_checked_call_${function}(${signature.parameters}) -> ${signature.result_type} {
    let teem_result = ${function}(${signature.arguments});
    teem_check_finite_${function}(teem_result, ${signature.result_type}());
    return teem_result;
}

#template CheckedLookup
fn teem_checked_lookup_${check}(${signature.parameters}) ${"-> " ~ signature.result_type if signature.result_type else ""} {
    teem_check(${check}u, teem_argument0 < ${population}_count());
#if element_count
    teem_check(${check}u, teem_argument1 < ${element_count}u);
#endif
    ${"return" if signature.result_type else ""} ${function}(${signature.arguments});
}
