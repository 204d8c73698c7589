//! Reading and hashing state that takes several chunks of readback.

use crate::fixtures::*;

#[test]
fn large_state_is_read_whole_and_its_streamed_hash_equals_that_of_its_copy() {
    // Rows of 20 bytes and padded field rows, neither of which divides a chunk.
    let manifest = "world.size = [1001, 1100]
        populations.dot.count = 220_000
        fields.scent = { kind = 'deposit', channels = 2 }
        fields.ground = { kind = 'u32' }
        step = [{ run = 'count', over = 'world' }]";
    let rule = "struct World { total: u32 }
        struct Dot { code: array<u32, 4> }
        fn count(old: World) -> World { return World(old.total + 1u); }
        fn new_dot() -> Dot { return Dot(array(my_id(), 1u, 2u, 3u * my_id())); }
        fn new_ground(cell: vec2i) -> u32 { return u32(cell.y * 1001 + cell.x); }";
    let mut simulation = start_simulation(&build_setup(manifest, rule));
    let values = teem::Values::F64((0..1001 * 1100 * 2).map(f64::from).collect());
    let scent = teem::Array { shape: vec![1100, 1001, 2], values };
    simulation.step(1).and(simulation.set_field("scent", &scent)).unwrap();

    let state = simulation.state().unwrap();
    assert!(state.fields["scent"] == scent);
    assert!(state.fields["ground"].values == teem::Values::U32((0..1001 * 1100).collect()));
    let codes = teem::Values::U32((0..220_000).flat_map(|id| [id, 1, 2, 3 * id]).collect());
    assert!(state.populations["dot"].members["code"].values == codes);
    assert_eq!(simulation.hash().unwrap(), state.hash());
}
