// Time for animation. `f32(tick.step)` stops advancing at every step after some millions of them; these do not.

// The fractional part of `steps * rate`, in [0, 1). The product is in fixed point, so it is precise at any step.
fn step_phase(steps: u32, rate: f32) -> f32 {
    let scaled = fract(abs(rate)) * 0x1p32f;
    let turns = steps * u32(scaled) + u32(f32(steps) * fract(scaled));
    return f32(i32(select(turns, 0u - turns, rate < 0.0) >> 8u)) * 0x1p-24f;
}

// `steps * rate` modulo `duration`: the time in a record that plays in a loop.
fn looped_time(steps: u32, rate: f32, duration: f32) -> f32 {
    return duration * step_phase(steps, rate / max(duration, 1e-6));
}

// `tick.step` up to 262,144, then back down to 0, and so on: a time for motion that has no direction, such as noise.
fn noise_step() -> f32 {
    return f32(tick.fold);
}
