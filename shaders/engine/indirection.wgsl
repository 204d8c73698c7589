// What the rewritten uses of global variables refer to: see rewrites/indirection.rs.

#template IndexedGlobals
// A second declaration of each, as an array.
#for global in globals
struct TeemIndexed_${global.name} {
    @align(16) value: ${global.type},
}

@group(0) @binding(${global.binding}) var<${global.address_space}> teem_indexed_${global.name}: array<TeemIndexed_${global.name}${", " ~ global.length if global.length else ""}>;
#endfor

// The current member of a fused kernel, and the current world of an ensemble.
var<private> teem_member: u32;
var<private> teem_world: u32;

#template WorldArrays
// The first members of `TeemTick`, which depend on a world's seed.
struct TeemKeys {
    key: vec2u,
    step_key: vec2u,
    shuffle_key: u32,
}

@group(0) @binding(${keys}) var<storage> teem_keys: array<TeemKeys>;
// By resource: the bytes that one world has.
@group(0) @binding(${world_bytes}) var<uniform> teem_world_bytes: array<array<vec4u, ${quad_count}>, 1>;

#for array in arrays
// The current world's first element, and its number of elements.
var<private> teem_range_${array.name}: vec2u;

// An index past a world's elements stays out of bounds, so it cannot reach another world.
fn teem_locate_${array.name}(index: u32) -> u32 {
    return select(0x7fffffffu / ${array.stride}u, teem_range_${array.name}.x + index, index < teem_range_${array.name}.y);
}
#endfor

fn teem_enter_world(index: u32) {
    teem_world = index;
#for array in arrays
    teem_range_${array.name} = vec2u(index, 1u) * (teem_world_bytes[${zero}][${array.binding // 4}][${array.binding % 4}] / ${array.stride}u);
#endfor
}

// A raw pass has its own three dimensions, so it is dispatched once for each world.
fn teem_enter_raw_world() {
    teem_enter_world(teem_indexed_tick[${zero}].value.world);
}
