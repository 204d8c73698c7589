// The wind, and what the pointer does.

// Gusts that cross from the left.
fn gust(position: vec2f) -> f32 {
    let time = params.pace * noise_step();
    return params.wind * (0.2 + noise(2.0 * position / WORLD_SIZE.y - vec2f(time, 0.0), 0.7 * time));
}

fn tug(position: vec2f) -> vec2f {
    let away = (position - world.grip) / max(world.grip_radius, 1e-3);
    return world.pull * exp(-min(dot(away, away), 60.0));
}

// What bends the tree.
fn breeze(position: vec2f) -> vec2f {
    return vec2f(gust(position), 0.0) + 40.0 * tug(position) / WORLD_SIZE.y;
}

// The other figures lean as a whole, from the foot of the world.
fn blown(position: vec2f) -> vec2f {
    let height = 1.0 - position.y / WORLD_SIZE.y;
    return position + vec2f(0.035 * WORLD_SIZE.y * height * height * gust(position), 0.0) + tug(position);
}

fn pluck(before: World) -> World {
    var me = before;
    me.grip = brush_end();
    me.grip_radius = max(4.0 * brush_radius(), 0.25 * WORLD_SIZE.y);
    me.pull = limit(me.pull + brush_end() - brush_start(), 0.7 * me.grip_radius);
    me.swing = vec2f();
    return me;
}

fn prune(me: Segment) -> Segment {
    // A long segment is tried all along.
    var cut = false;
    for (var eighth = 0.0; eighth <= 8.0; eighth += 1.0) {
        cut = cut || brush_covers(mix(me.position, me.tip, eighth / 8.0));
    }
    var after = me;
    after.grown = select(me.grown, -1.0, cut);
    return after;
}

// A curve comes back in the order that it is drawn.
fn fell(me: Segment) -> Segment {
    var after = me;
    after.grown = select(-20.0 * f32(my_index()) / f32(max(world.segments, 1u)), 0.0, TREE);
    return after;
}

// A limb waits for its parent, and is cut with it.
fn regrown(me: Segment) -> f32 {
    let grown = min(me.grown + params.regrowth, 1.0);
    if TREE && my_index() > 0u && segment_get_grown((my_index() - 1u) / 2u) < 0.6 {
        return 0.0;
    }
    return grown;
}
