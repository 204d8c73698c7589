// A particle's life under the forces that all share.

struct Particle {
    position: vec2f,
    velocity: vec2f,
    age: u32,
    lifespan: u32,
    dye: f32,
    opacity: f32,
}

fn new_particle() -> Particle {
    return young_particle(random_position(), vec2f(), 0.0);
}

fn young_particle(position: vec2f, velocity: vec2f, dye: f32) -> Particle {
    // Rounding up or down at random keeps the mean.
    let lifespan = params.lifespan * (1.0 + random_between(-params.variety, params.variety)) + random();
    return Particle(position, velocity, 0u, max(u32(lifespan), 1u), dye, params.opacity);
}

fn air_velocity(position: vec2f, time: f32) -> vec2f {
    // The eddies rise slowly through the world.
    let eddies = curl_noise(position / params.eddy + vec2f(0.0, 0.004 * time), time / 240.0);
    return vec2f(params.breeze, 0.0) + params.turbulence * eddies + params.wind_scale * wind_at(position);
}

// The particle `steps` later, by one step of that length from `time`.
fn moved(before: Particle, time: f32, steps: f32) -> Particle {
    var me = before;
    let drag = params.drag * (air_velocity(me.position, time) - me.velocity);
    me.velocity += (vec2f(0.0, params.gravity) + drag) * min(steps, 1.0 / max(params.drag, 1e-6));
    me.velocity += params.jitter * sqrt(steps) * random_square();
    me.position += me.velocity * steps;
    if params.floor != 0u && me.position.y > WORLD_SIZE.y && me.velocity.y > 0.0 {
        me.position.y -= (1.0 + params.bounce) * (me.position.y - WORLD_SIZE.y);
        me.velocity *= vec2f(params.bounce, -params.bounce);
    }
    return me;
}

fn fly(before: Particle) -> Particle {
    var me = moved(before, noise_step(), 1.0);
    me.age++;
    if me.age >= me.lifespan {
        die();
    }
    leave_haze(me);
    return me;
}

// Takes a particle from before the start to where it would be by now, in a few long steps.
fn catch_up(before: Particle) -> Particle {
    var me = before;
    let steps = f32(me.age) / 32.0;
    for (var left = 32.0; left > 0.0; left -= 1.0) {
        me = moved(me, -left * steps, steps);
    }
    return me;
}

fn repel(before: Particle) -> Particle {
    var me = before;
    me.velocity += select(0.0, params.push, brush_covers(me.position)) * unit(brush_offset(me.position));
    return me;
}
