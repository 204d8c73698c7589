// Movers, and the goal that the pointer holds.

struct Mover {
    position: vec2f,
    velocity: vec2f,
    age: u32,
    // From 0 to 1, by where it started.
    dye: f32,
}

struct World {
    goal: vec2f,
    // 1 under the pointer, fading after it lets go.
    held: f32,
    // Noise is the same for every seed, so each run reads it somewhere else.
    noise_origin: vec2f,
}

// Movers wrap this far outside the world, which hides the seam where the field's two sides meet.
const MARGIN = 32.0;
const RANGE = WORLD_SIZE + 2.0 * MARGIN;

fn new_world() -> World {
    return World(0.5 * WORLD_SIZE, 0.0, 100.0 * random_square());
}

fn fresh_mover(age: u32) -> Mover {
    let position = (0.5 + 0.5 * random_square()) * RANGE - MARGIN;
    return Mover(position, field_at(position), age, dye_at(position));
}

fn new_mover() -> Mover {
    return fresh_mover(random_index(params.lifespan));
}

fn drift(me: Mover) -> Mover {
    let carried = params.grip * (field_at(me.position) - me.velocity);
    let drawn = (params.pull + params.grab * world.held) * unit(world.goal - me.position);
    let velocity = limit(me.velocity + carried + drawn, params.top_speed);
    let position = me.position + velocity;
    trace(me, velocity);
    if params.lifespan > 0u && me.age + 1u >= params.lifespan {
        return fresh_mover(0u);
    }
    // Under a steady pull, a mover that leaves comes back by itself.
    let laps = select(floor((position + MARGIN) / RANGE), vec2f(), params.pull > 0.0);
    return Mover(position - laps * RANGE, velocity, me.age + 1u, me.dye);
}

fn move_goal(me: World) -> World {
    let roaming = WORLD_SIZE * (0.5 + 0.25 * sin(TAU * vec2f(step_phase(tick.step, 0.005 / TAU), step_phase(tick.step, 0.008 / TAU))));
    return World(mix(me.goal, roaming, 0.02 * (1.0 - me.held)), me.held * params.release, me.noise_origin);
}

fn hold_goal(me: World) -> World {
    return World(brush_end(), 1.0, me.noise_origin);
}

fn stir(me: Mover) -> Mover {
    let sweep = limit(brush_end() - brush_start(), params.top_speed);
    return Mover(me.position, select(me.velocity, sweep, brush_covers(me.position)), me.age, me.dye);
}

fn speed(me: Mover) -> f32 {
    return length(me.velocity);
}

fn slip(me: Mover) -> f32 {
    return distance(me.velocity, field_at(me.position));
}
