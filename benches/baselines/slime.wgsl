// Textbook slime: 16-byte agents in birth order, three single-cell sensors, four sin/cos pairs,
// a racy deposit, and a nine-tap blur between two f32 buffers. The host declares SIZE and COUNT.

struct Agent {
    position: vec2f,
    heading: f32,
    random: u32,
}

@group(0) @binding(0) var<storage, read_write> agents: array<Agent>;
@group(0) @binding(1) var<storage, read_write> trail: array<f32>;
@group(0) @binding(2) var<storage, read_write> blurred: array<f32>;

const SENSOR_ANGLE = radians(22.5);
const TURN = radians(45.0);

fn cell(position: vec2f) -> u32 {
    let wrapped = vec2u(position + vec2f(SIZE)) % SIZE;
    return wrapped.y * SIZE.x + wrapped.x;
}

fn sense(position: vec2f, angle: f32) -> f32 {
    return trail[cell(position + 9.0 * vec2f(cos(angle), sin(angle)))];
}

@compute @workgroup_size(256)
fn step_agents(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.y * 4096u + thread.x;
    if index >= COUNT {
        return;
    }
    var agent = agents[index];
    let front = sense(agent.position, agent.heading);
    let left = sense(agent.position, agent.heading - SENSOR_ANGLE);
    let right = sense(agent.position, agent.heading + SENSOR_ANGLE);
    agent.random = agent.random * 747796405u + 2891336453u;
    if front < left && front < right {
        agent.heading += select(-TURN, TURN, agent.random > 0x7fffffffu);
    } else if front <= left || front <= right {
        agent.heading += TURN * sign(right - left);
    }
    let moved = agent.position + vec2f(cos(agent.heading), sin(agent.heading));
    agent.position = moved - vec2f(SIZE) * floor(moved / vec2f(SIZE));
    agents[index] = agent;
    trail[cell(agent.position)] += 5.0;
}

@compute @workgroup_size(32, 8)
fn blur(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= SIZE) {
        return;
    }
    let x = vec3u(select(thread.x, SIZE.x, thread.x == 0u) - 1u, thread.x, select(thread.x + 1u, 0u, thread.x + 1u == SIZE.x));
    let y = vec3u(select(thread.y, SIZE.y, thread.y == 0u) - 1u, thread.y, select(thread.y + 1u, 0u, thread.y + 1u == SIZE.y)) * SIZE.x;
    let sum = trail[y.x + x.x] + trail[y.x + x.y] + trail[y.x + x.z]
        + trail[y.y + x.x] + trail[y.y + x.y] + trail[y.y + x.z]
        + trail[y.z + x.x] + trail[y.z + x.y] + trail[y.z + x.z];
    blurred[y.y + x.y] = sum * (0.9 / 9.0);
}
