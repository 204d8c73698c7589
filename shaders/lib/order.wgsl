// The agent's index among the living, by ascending id: what `_get` takes. A model that calls it is kept in that order.
// @effect reads_own_index
fn my_index() -> u32 {
    return teem_slot;
}
