const AWAITED = 0u;
const FIRST = 1u;
const FORESEEN = 2u;
const MISSED = 3u;

struct Sighting {
    position: vec2f,
    // Since the earliest.
    years: u32,
    verdict: u32,
}

fn map() -> Map {
    let low = vec2f(SIGHTINGS_LEAST.longitude, SIGHTINGS_LEAST.latitude);
    let high = vec2f(SIGHTINGS_MOST.longitude, SIGHTINGS_MOST.latitude);
    return map_of_globe(low, high, 0.8);
}

fn new_sighting() -> Sighting {
    let row = sightings_row(my_id());
    let position = map_position(map(), vec2f(row.longitude, row.latitude));
    return Sighting(position, u32(row.year - SIGHTINGS_LEAST.year), AWAITED);
}

fn appear(me: Sighting) -> Sighting {
    if tick.step != me.years * params.year_time {
        return me;
    }
    if me.years == 0u || params.settle != 0u {
        sown_add(me.position, 1.0);
    }
    let verdict = select(MISSED, FORESEEN, state_of(cells_at(me.position)) >= ACTIVE);
    return Sighting(me.position, me.years, select(verdict, FIRST, me.years == 0u));
}

fn tally(me: Sighting) -> vec2u {
    return vec2u(u32(me.verdict >= FORESEEN), u32(me.verdict == FORESEEN));
}

fn share_foreseen(me: World) -> f32 {
    return f32(me.tally.y) / f32(max(me.tally.x, 1u));
}

// A ring closes on each sighting as it is made.
fn mark(me: Sighting) {
    if me.verdict != AWAITED {
        let fresh = exp(-f32(tick.step - me.years * params.year_time) / 10.0);
        let colour = select(rgb(0xffffffu), rgb(0x3dffb0u), me.verdict == MISSED);
        draw_ring(me.position, WORLD_SIZE.y * (0.007 + 0.04 * fresh), WORLD_SIZE.y * 0.0025, vec4f(colour, 1.0));
    }
}

// Meridians and parallels, at a power of ten of degrees.
fn graticule(position: vec2f) -> vec4f {
    let scale = abs(map().scale);
    let degrees = map_coordinates(map(), position);
    let spacing = pow(10.0, floor(log(0.5 * WORLD_SIZE.y / scale.y) / log(10.0)));
    let away = abs(degrees - spacing * round(degrees / spacing)) * scale;
    return vec4f(rgb(0x7fa8c8u), 0.05 * saturate(1.0 - min(away.x, away.y) / pixel_size()));
}

// The year, as four digits of seven strokes.
fn calendar(index: u32) {
    const DIGITS = array(0x3fu, 0x06u, 0x5bu, 0x4fu, 0x66u, 0x6du, 0x7du, 0x07u, 0x7fu, 0x6fu);
    const PATH = array(vec2f(0, 0), vec2f(1, 0), vec2f(1, 1), vec2f(1, 2), vec2f(0, 2), vec2f(0, 1), vec2f(0, 0));
    let year = u32(SIGHTINGS_LEAST.year) + (max(tick.step, 1u) - 1u) / params.year_time;
    let place = index / 7u;
    let stroke = index % 7u;
    if ((DIGITS[year / array(1000u, 100u, 10u, 1u)[place] % 10u] >> stroke) & 1u) != 0u {
        let side = 0.022 * WORLD_SIZE.y;
        let corner = vec2f(2.0 + 1.6 * f32(place), 2.0);
        let ends = select(vec2u(stroke, stroke + 1u), vec2u(5u, 2u), stroke == 6u);
        draw_segment(side * (corner + PATH[ends.x]), side * (corner + PATH[ends.y]), 0.2 * side, vec4f(rgb(0xc8d8e8u), 1.0));
    }
}
