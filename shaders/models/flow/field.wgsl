// The field: a current, eddies and the wind. It is worked out on a coarse grid that the movers interpolate.

fn flow(position: vec2f) -> vec2f {
    let point = world.noise_origin + position / params.eddy;
    let time = noise_step() / params.patience;
    let eddies = curl_noise(point, time) + params.detail * curl_noise(3.1 * point, 2.0 * time);
    let current = params.current * direction(radians(params.bearing - 90.0));
    return current + params.swirl * eddies + params.wind_scale * wind_at(position);
}

fn new_east(cell: vec2i) -> f32 {
    return flow(east_centre(cell)).x;
}

fn new_south(cell: vec2i) -> f32 {
    return flow(south_centre(cell)).y;
}

fn blow_east(cell: vec2i, before: f32) -> f32 {
    return new_east(cell);
}

fn blow_south(cell: vec2i, before: f32) -> f32 {
    return new_south(cell);
}

// Past the outermost vectors, the field goes on as it is there.
fn field_at(position: vec2f) -> vec2f {
    let first = east_centre(vec2i());
    let inside = clamp(position, first, WORLD_SIZE - first);
    return vec2f(east_smooth(inside), south_smooth(inside));
}
