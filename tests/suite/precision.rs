//! Long runs and huge worlds, where an `f32` is coarser than one step's change.

use glam::DVec2;

use crate::fixtures::*;

#[test]
fn slow_agents_move_in_a_huge_world() {
    let moves = [
        "return Dot(me.position + SPEED);",
        "var moved = me; moved.position -= -SPEED; return moved;",
        "var moved = me; moved.position.x += SPEED.x; moved.position.y = SPEED.y + me.position.y; return moved;",
        "return Dot(advance(me.position));",
    ];
    for statements in moves {
        let manifest =
            "world.size = [262144, 262144]\npopulations.dot.count = 2000\nstep = [{ run = 'go', over = 'dot' }]";
        let rule = format!(
            "const SPEED = vec2f(0.001, -0.004);\nstruct Dot {{ position: vec2f }}
             fn new_dot() -> Dot {{ return Dot(random_position()); }}\nfn go(me: Dot) -> Dot {{ {statements} }}
             fn advance(point: vec2f) -> vec2f {{ return point + SPEED; }}"
        );
        let mut simulation = start_simulation(&build_setup(manifest, &rule));
        let before = read_vectors(&simulation, "dot", "position");
        simulation.step(250).unwrap();
        for (start, end) in before.into_iter().zip(read_vectors(&simulation, "dot", "position")) {
            // Positions are up to 1/64 apart.
            let moved = compute_torus_offset(start, end, DVec2::splat(262_144.0));
            assert!(moved.abs_diff_eq(DVec2::new(0.25, -1.0), 0.05), "{statements}: {moved}");
        }
    }
}

/// The values of a WGSL expression in 8 steps from `first_step`, and the warnings.
fn sample_from(first_step: u64, expression: &str) -> (Vec<f64>, String) {
    let manifest = "world.size = [4, 4]\nparams.period = { default = 300.0, range = [1, 1000] }
        metrics.value = { over = 'world', value = 'value' }";
    let rule = format!("struct World {{ unused: u32 }}\nfn value(me: World) -> f32 {{ return {expression}; }}");
    let mut simulation =
        fork_with_edit(&start_simulation(&build_setup(manifest, &rule)), |state| state.step = first_step - 1);
    simulation.set_sample_interval(1);
    let values = simulation.step(8).unwrap().iter().map(|sample| sample.values[0]).collect();
    (values, join_warnings(&simulation))
}

#[test]
fn noise_changes_smoothly_at_every_step_of_a_long_run() {
    for time in ["f32(tick.step) / params.period", "0.003 * f32(tick.step) + 0.3", "noise_step() / params.period"] {
        let (values, warnings) = sample_from(20_000_000, &format!("noise(vec2f(0.3), {time})"));
        let changes: Vec<f64> = values.array_windows().map(|[a, b]| b - a).collect();
        assert!(changes.array_windows().all(|[a, b]| (b / a - 1.0).abs() < 0.1), "{time}: {changes:?}");
        assert_eq!(warnings, "");
    }
    let early = sample_from(1000, "noise(vec2f(0.3), f32(tick.step) / params.period)").0;
    assert_eq!(early, sample_from(1000, "noise(vec2f(0.3), f32(tick.step + 0u * my_id()) / params.period)").0);
}

#[test]
fn step_phase_is_precise_at_any_step() {
    for (first_step, rate) in [(1, 0.001f32), (20_000_000, -0.0015), (4_000_000_000, 1e-6), (4_000_000_000, 2.7)] {
        let (values, _) = sample_from(first_step, &format!("step_phase(tick.step, {rate:e}f + 0.0 * params.period)"));
        for (step, actual) in (first_step..).zip(values) {
            let error = (actual - step as f64 * f64::from(rate) + 0.5).rem_euclid(1.0) - 0.5;
            assert!(error.abs() < 1e-6, "{rate} at step {step}: {actual}");
        }
    }
}

#[test]
fn any_other_conversion_of_the_step_is_reported_once_it_skips_steps() {
    assert_eq!(sample_from(8_000_000, "f32(tick.step)").1, "");
    let (values, warnings) = sample_from(20_000_000, "f32(tick.step)");
    assert!(values[0] == 2e7 && warnings.contains("`value` calls `f32(tick.step)`"), "{warnings}");
}

#[test]
fn no_built_in_model_converts_the_step_to_a_float() {
    for name in teem::model::built_in_names() {
        let model = teem::Model::load(name).unwrap();
        assert!(model.files().iter().all(|file| !file.text.contains("f32(tick.step)")), "{name}");
    }
}
