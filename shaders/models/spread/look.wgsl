fn landscape(position: vec2f) -> vec4f {
    // Four samples blend the cells' colours when they are about a pixel wide.
    let d = 0.25 * max(pixel_size(), min(2.0, 4.0 * pixel_size())) * vec2f(1.0, -1.0);
    let height = height_smooth(position);
    let inside = clamp(position, vec2f(2.0), WORLD_SIZE - 2.0);
    let slope = (height_at(inside + 1.0) - height_at(inside - 1.0)) * params.feature;
    let sun = clamp(1.0 + 0.45 * slope, 0.3, 2.0);
    let land = 0.25 * (colour_at(position + d.xx, sun) + colour_at(position + d.xy, sun) + colour_at(position + d.yx, sun) + colour_at(position + d.yy, sun));
    let lake = mix(rgb(0x050d1eu), rgb(0x14425cu), exp(18.0 * min(height - SHORE, 0.0)));
    return vec4f(select(lake, land, height_at(position) > SHORE), 1.0);
}

fn colour_at(position: vec2f, sun: f32) -> vec3f {
    let value = cells_at(position);
    let age = f32(age_of(value));
    switch LOOK {
        case LOOK_FIRE: { return fire(state_of(value), age, sun); }
        case LOOK_RINGS: { return rings(state_of(value), age, sun); }
        case LOOK_PULSE: { return pulse(state_of(value), age); }
        default: { return flood(state_of(value), age); }
    }
}

fn fire(state: u32, age: f32, sun: f32) -> vec3f {
    let ash = sun * rgb(0x17141au);
    switch state {
        case BARE: { return sun * mix(rgb(0x17141au), rgb(0x1f211bu), saturate(age / 150.0)); }
        case READY: { return sun * mix(rgb(0x2c4724u), rgb(0x0b342eu), saturate(age / 500.0)); }
        case ACTIVE: { return mix(rgb(0xff8a1eu), 2.0 * rgb(0xffe9a8u), exp(-0.6 * age)); }
        default: { return ash + rgb(0xf0480eu) * exp(-age / 6.0) + rgb(0x801428u) * exp(-age / 22.0); }
    }
}

// Like a tree's, the rings stay where they were laid down.
fn rings(state: u32, age: f32, sun: f32) -> vec3f {
    if state != ACTIVE {
        return sun * select(rgb(0x0b0e14u), rgb(0x101a24u), state == READY);
    }
    let rings = step_phase(tick.step, 1.0 / params.ring_time) - age / params.ring_time;
    let young = mix(rgb(0xf0a040u), rgb(0xb82e62u), saturate(age / params.ring_time / 4.0));
    let colour = mix(young, rgb(0x3a2c8cu), smoothstep(3.0, 12.0, age / params.ring_time));
    return sqrt(sun) * colour * (0.15 + 0.75 * pow(fract(rings), 2.0)) + rgb(0xfff0c0u) * exp(-age / 4.0);
}

fn pulse(state: u32, age: f32) -> vec3f {
    let rested = select(1.0, age / f32(params.rest_time), state == SPENT);
    let fading = mix(mix(rgb(0x1aa8c8u), rgb(0x35209au), saturate(2.5 * rested)), rgb(0x060514u), smoothstep(0.25, 0.85, rested));
    return select(fading, mix(rgb(0xeafff0u), rgb(0x30d0d0u), saturate(age / f32(max(params.active_time, 1u)))), state == ACTIVE);
}

// The colour tells when the water came, and so how long its way was.
fn flood(state: u32, age: f32) -> vec3f {
    let water = 0.6 * hue(0.62 + step_phase(tick.step, 0.2 / params.ring_time) - 0.2 * age / params.ring_time) + 2.0 * exp(-age / 8.0);
    return select(select(rgb(0x05060cu), rgb(0x1a1e30u), state == READY), water, state == ACTIVE);
}
