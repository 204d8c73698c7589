// The wind, made up or real, and the brushes.

struct World {
    beacon: vec2f,
    eye: vec2f,
    stormy: f32,
    // Where in the noise this run's eddies are.
    weather: vec2f,
}

fn new_world() -> World {
    return World(0.5 * WORLD_SIZE, vec2f(), 0.0, 100.0 * random_square());
}

// The world spans the places, and their hours repeat.
fn real_wind(position: vec2f) -> vec2f {
    let north_west = vec2f(WIND_LEAST.longitude, WIND_MOST.latitude);
    let south_east = vec2f(WIND_MOST.longitude, WIND_LEAST.latitude);
    let hours = looped_time(tick.step, 1.0 / params.hour, max(WIND_MOST.time, 1.0));
    let row = wind_around(mix(north_west, south_east, position / WORLD_SIZE), hours);
    return params.carry * row.speed * row.toward;
}

fn wind_velocity(position: vec2f) -> vec2f {
    var prevailing = params.breeze * direction(TAU * step_phase(tick.step, params.veer / 360.0));
    if WIND_GIVEN {
        prevailing = real_wind(position);
    }
    let eddy = params.eddies * curl_noise(world.weather + position / params.eddy_size, noise_step() / params.eddy_life);
    let out = (position - world.eye) / params.storm_size;
    let whirl = world.stormy * params.storm * vec2f(out.y, -out.x) * exp(0.5 - 0.5 * dot(out, out));
    return prevailing + eddy + whirl;
}

fn move_beacon(me: World) -> World {
    return World(brush_end(), me.eye, me.stormy, me.weather);
}

fn move_storm(me: World) -> World {
    return World(me.beacon, brush_end(), 1.0, me.weather);
}

fn end_storm(me: World) -> World {
    return World(me.beacon, me.eye, 0.0, me.weather);
}
