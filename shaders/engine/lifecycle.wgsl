// Applies one pass's deaths and births to one population, in two kernels.
//
// The pass sets a bit for each agent that dies and each parent that bears, so the others cost it nothing. A scan of
// those bits gives every survivor and child its slot and its row, and the second kernel writes the rows. Rows in id
// order are compacted into the back rows. Others stay where they are, and the last of them fill the holes.

#template Marks
// The kinds of mark: a death by the agent's slot, a death by its row's index, and births by the parent's slot.
const TEEM_DEAD_SLOTS = 0u;
const TEEM_DEAD_ROWS = 1u;
const TEEM_PARENTS = 2u;

// TEEM_LIFECYCLE_BLOCK_ITEMS items, which one workgroup scans.
struct TeemLifecycleBlock {
    // For each kind. These two are zero between passes.
    totals: array<atomic<u32>, 4>,
    marks: array<array<atomic<u32>, TEEM_WORKGROUP_SIZE>, 3>,
    // For each word of deaths: its bits, and the number of earlier deaths.
    scanned_deaths: array<array<vec2u, TEEM_WORKGROUP_SIZE>, 2>,
    // For each marked parent: its number of children, and after the scan, that of all earlier parents.
    birth_offsets: array<u32, TEEM_LIFECYCLE_BLOCK_ITEMS>,
}

var<private> teem_is_dead: bool;

// The agent leaves its population when the pass ends.
// @effect kills
fn die() {
    teem_is_dead = true;
}

fn teem_add_u64(total: vec2u, addend: u32) -> vec2u {
    let low = total.x + addend;
    return vec2u(low, total.y + u32(low < addend));
}

#template Birth
#set Agent = population|camel
struct Teem${Agent}Birth {
    agent: ${Agent},
    parent_index: u32,
    birth_index: u32,
}

@group(0) @binding(${births}) var<storage, read_write> teem_${population}_births: array<Teem${Agent}Birth>;
@group(0) @binding(${blocks}) var<storage, read_write> teem_${population}_blocks: array<TeemLifecycleBlock>;
var<private> teem_${population}_birth_count: u32;

// The child joins the population when the pass ends.
// @effect bears ${index}
fn ${population}_bear(child: ${Agent}) {
    let confined = teem_${population}_confine(child, ${Agent}());
    let record = atomicAdd(&teem_status[TEEM_STATUS_BIRTH_COUNTS + ${index}u], 1u);
    if record < arrayLength(&teem_${population}_births) {
        teem_${population}_births[record] = Teem${Agent}Birth(confined, teem_slot, teem_${population}_birth_count);
    }
    teem_${population}_birth_count++;
}

fn teem_${population}_mark(kind: u32, item: u32, amount: u32) {
    let block = item / TEEM_LIFECYCLE_BLOCK_ITEMS;
    atomicOr(&teem_${population}_blocks[block].marks[kind][item / 32u % TEEM_WORKGROUP_SIZE], 1u << (item % 32u));
    atomicAdd(&teem_${population}_blocks[block].totals[kind], amount);
}

// Runs at the end of a pass that can bear.
fn teem_${population}_submit_births(parent: u32) {
    let count = teem_${population}_birth_count;
    if count != 0u {
        teem_${population}_mark(TEEM_PARENTS, parent, count);
        teem_${population}_blocks[parent / TEEM_LIFECYCLE_BLOCK_ITEMS].birth_offsets[parent % TEEM_LIFECYCLE_BLOCK_ITEMS] = count;
    }
}

#template Death
// The indices of the dead rows, in ascending order.
@group(0) @binding(${holes}) var<storage, read_write> teem_${population}_holes: array<u32>;

// Runs at the end of a pass that can kill.
fn teem_${population}_submit_death(row_index: u32) {
    if teem_is_dead {
        teem_${population}_mark(TEEM_DEAD_ROWS, row_index, 1u);
#if is_ranked
        teem_${population}_mark(TEEM_DEAD_SLOTS, teem_slot, 1u);
#endif
    }
}

// The number of deaths before an item, and 1 if the item itself is dead.
fn teem_${population}_count_deaths(kind: u32, item: u32) -> vec2u {
    let word = teem_${population}_blocks[item / TEEM_LIFECYCLE_BLOCK_ITEMS].scanned_deaths[kind][item / 32u % TEEM_WORKGROUP_SIZE];
    let later_bits = word.x >> (item % 32u);
    return vec2u(word.y + countOneBits(word.x) - countOneBits(later_bits), later_bits & 1u);
}

#template Lifecycle
#set blocks = "teem_" ~ population ~ "_blocks"
#set destination = "teem_" ~ population ~ ("_back_rows" if kills and not is_ranked else "_rows")
fn ${name}_take_marks(kind: u32, block: u32, local: u32) -> u32 {
    return atomicExchange(&${blocks}[block].marks[kind][local], 0u);
}

// The sum of `amount` over all earlier threads of the dispatch.
fn ${name}_sum_earlier(kind: u32, block: u32, local: u32, amount: u32) -> u32 {
    teem_clear_sums(local);
    for (var earlier = local; earlier < block; earlier += TEEM_WORKGROUP_SIZE) {
        atomicAdd(&teem_carry, atomicLoad(&${blocks}[earlier].totals[kind]));
    }
    return teem_sum_earlier_threads(local, amount);
}

// Returns the number of deaths up to the end of this thread's word.
fn ${name}_scan_deaths(kind: u32, block: u32, local: u32) -> u32 {
    let marks = ${name}_take_marks(kind, block, local);
    let earlier_deaths = ${name}_sum_earlier(kind, block, local, countOneBits(marks));
    ${blocks}[block].scanned_deaths[kind][local] = vec2u(marks, earlier_deaths);
#if is_ranked
    var hole = earlier_deaths;
    for (var remaining = select(0u, marks, kind == TEEM_DEAD_ROWS); remaining != 0u; remaining &= remaining - 1u) {
        teem_${population}_holes[hole] = block * TEEM_LIFECYCLE_BLOCK_ITEMS + 32u * local + firstTrailingBit(remaining);
        hole++;
    }
#endif
    return earlier_deaths + countOneBits(marks);
}

fn ${name}_scan_births(block: u32, local: u32) {
    let marks = ${name}_take_marks(TEEM_PARENTS, block, local);
    var own_births = 0u;
    for (var remaining = marks; remaining != 0u; remaining &= remaining - 1u) {
        own_births += ${blocks}[block].birth_offsets[32u * local + firstTrailingBit(remaining)];
    }
    var offset = ${name}_sum_earlier(TEEM_PARENTS, block, local, own_births);
    for (var remaining = marks; remaining != 0u; remaining &= remaining - 1u) {
        let parent = 32u * local + firstTrailingBit(remaining);
        let count = ${blocks}[block].birth_offsets[parent];
        ${blocks}[block].birth_offsets[parent] = offset;
        offset += count;
    }
}

fn ${name}_update_header(death_count: u32) {
    const index = teem_${population}_index;
    var header = teem_writable_headers[index];
    header.previous_count = header.count;
    header.survivor_count = header.count - min(death_count, header.count);
    header.died = teem_add_u64(header.died, death_count);
    header.attempted_births = atomicExchange(&teem_status[TEEM_STATUS_BIRTH_COUNTS + index], 0u);
    let max_count = teem_uniforms.limits[index].x;
    var born = min(header.attempted_births, max_count - min(max_count, header.survivor_count));
#if bears
    if header.attempted_births > arrayLength(&teem_${population}_births) || born > arrayLength(&teem_${population}_rows) - header.survivor_count {
        // The host will restore its checkpoint, grow the buffers and retry; until then, only stay in bounds.
        if atomicLoad(&teem_status[TEEM_STATUS_OVERFLOWED_POPULATION]) == 0u {
            atomicStore(&teem_status[TEEM_STATUS_OVERFLOWED_POPULATION], index + 1u);
            atomicStore(&teem_status[TEEM_STATUS_REQUIRED_ROWS], header.survivor_count + min(born, 0xffffffffu - header.survivor_count));
            atomicStore(&teem_status[TEEM_STATUS_REQUIRED_BIRTHS], header.attempted_births);
        }
        born = 0u;
        header.attempted_births = 0u;
    }
#endif
    header.refused = teem_add_u64(header.refused, header.attempted_births - born);
    header.first_child_id = header.next_id;
    header.next_id = teem_add_u64(header.next_id, born);
    header.count = header.survivor_count + born;
    header.agent_workgroups = teem_count_workgroups(header.count);
    header.lifecycle_workgroups = teem_count_workgroups(max(${"header.previous_count" if kills else "0u"}, header.attempted_births));
    teem_writable_headers[index] = header;
#if is_searched
    teem_write_grid(index);
#endif
}

// A thread scans one word of each kind of mark.
@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_scan(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32) {
    let block = teem_get_thread_index(thread) / TEEM_WORKGROUP_SIZE;
#if bears
    ${name}_scan_births(block, local);
#endif
#if kills and is_ranked
    ${name}_scan_deaths(TEEM_DEAD_SLOTS, block, local);
#endif
#if kills
    let death_count = ${name}_scan_deaths(TEEM_DEAD_ROWS, block, local);
#else
    let death_count = 0u;
#endif
    if block + 1u == teem_get_workgroup_count() && local == teem_get_last_local_index() {
        ${name}_update_header(death_count);
    }
}

fn ${name}_keep_survivor(index: u32, header: TeemPopulationHeader) {
    let deaths = teem_${population}_count_deaths(TEEM_DEAD_ROWS, index);
    if deaths.y == 1u {
        return;
    }
#if kills and is_ranked
    let old_slot = teem_${population}_rows[index].teem_slot;
    var destination = index;
    if index >= header.count {
        // Children take the first holes, and the survivors past the new count take the rest of those before it.
        let remaining_survivors = header.survivor_count - (index - deaths.x);
        destination = teem_${population}_holes[teem_${population}_count_deaths(TEEM_DEAD_ROWS, header.count).x - remaining_survivors];
        teem_${population}_rows[destination] = teem_${population}_rows[index];
    }
    teem_${population}_rows[destination].teem_slot = old_slot - teem_${population}_count_deaths(TEEM_DEAD_SLOTS, old_slot).x;
#elif kills
    var row = teem_${population}_rows[index];
#if is_searched
    row.teem_slot -= deaths.x;
#endif
    ${destination}[index - deaths.x] = row;
#endif
}

fn ${name}_insert_birth(record: u32, header: TeemPopulationHeader) {
    let birth = teem_${population}_births[record];
    let parent = birth.parent_index;
    atomicStore(&${blocks}[parent / TEEM_LIFECYCLE_BLOCK_ITEMS].totals[TEEM_PARENTS], 0u);
    let born = header.count - header.survivor_count;
    var rank = ${blocks}[parent / TEEM_LIFECYCLE_BLOCK_ITEMS].birth_offsets[parent % TEEM_LIFECYCLE_BLOCK_ITEMS] + birth.birth_index;
    if born < header.attempted_births {
        // At the limit the queue starts at a random child, so that old parents have no advantage.
        rank = (rank + tick.key.x % header.attempted_births) % header.attempted_births;
    }
    if rank < born {
        let slot = header.survivor_count + rank;
        var index = slot;
#if kills and is_ranked
        if slot < header.previous_count {
            index = teem_${population}_holes[rank];
        }
#endif
        ${destination}[index] = teem_${population}_pack(birth.agent, teem_add_u64(header.first_child_id, rank), slot);
    }
}

@compute @workgroup_size(TEEM_WORKGROUP_SIZE)
fn ${name}_apply(@builtin(global_invocation_id) thread: vec3u) {
    let index = teem_get_thread_index(thread);
    let header = teem_headers[teem_${population}_index];
#if kills
    if index < header.previous_count {
        ${name}_keep_survivor(index, header);
        if index % TEEM_LIFECYCLE_BLOCK_ITEMS == 0u {
            atomicStore(&${blocks}[index / TEEM_LIFECYCLE_BLOCK_ITEMS].totals[TEEM_DEAD_SLOTS], 0u);
            atomicStore(&${blocks}[index / TEEM_LIFECYCLE_BLOCK_ITEMS].totals[TEEM_DEAD_ROWS], 0u);
        }
    }
#endif
#if bears
    if index < header.attempted_births {
        ${name}_insert_birth(index, header);
    }
#endif
}
