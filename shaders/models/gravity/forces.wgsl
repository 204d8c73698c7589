// Gravity, wind, drag and friction, and a fountain that shows them.

const FLOOR = -0.85;
// The pool's left edge, and its surface.
const POOL = vec2f(0.45, -0.42);
const NOZZLE = vec2f(-1.45, FLOOR);
// A mass that passes this far to either side is thrown again.
const FAR = 1.9;

// The angle reached by now at `speed` radians in a unit of time.
fn get_angle(speed: f32) -> f32 {
    return TAU * step_phase(tick.step, speed * params.dt / TAU);
}

// The acceleration from gravity and wind. A body without mass feels no wind.
fn weather(me: Body) -> vec2f {
    let gust = 1.0 + params.gusts * sin(get_angle(0.9)) * cos(get_angle(0.37) + me.position.y);
    return vec2f(select(0.0, params.wind * gust / me.mass, me.mass > 0.0), -params.gravity);
}

fn droplet(mass: f32) -> Body {
    let aim = 1.43 + 0.04 * sin(get_angle(1.7)) + 0.022 * random_normal();
    return body_of(NOZZLE, params.jet * random_between(0.96, 1.0) * direction(aim), mass);
}

// Somewhere along its first arc, so that the fountain starts in full flow.
fn first_droplet() -> Body {
    let me = droplet(exp2(random_between(-1.5, 2.5)));
    let time = random() * 2.0 * me.velocity.y / max(params.gravity, 1.0);
    let gain = time * weather(me);
    return body_of(me.position + time * (me.velocity + 0.5 * gain), me.velocity + gain, me.mass);
}

fn in_fountain(before: Body) -> Body {
    var me = before;
    if me.position.x > POOL.x && me.position.y < POOL.y {
        // Solved over the step, so that no drag is strong enough to turn a mass round.
        me.velocity /= 1.0 + params.dt * params.drag * length(me.velocity) / max(me.mass, 1e-9);
    }
    let landed = me.position.y <= FLOOR && me.velocity.y < 0.0;
    if landed {
        // Friction takes its share of the floor's push, and at most stops the mass.
        let push = -(1.0 + params.bounce) * me.velocity.y;
        me.velocity += vec2f(-clamp(me.velocity.x, -params.friction * push, params.friction * push), push);
        me.position.y = FLOOR;
    }
    let spent = landed && length(me.velocity) < 0.3 && chance(1.2 * params.dt);
    if params.jet > 0.0 && (spent || abs(me.position.x) > FAR) {
        return droplet(me.mass);
    }
    return me;
}
