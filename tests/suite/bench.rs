//! The reports and comparisons of `teem bench`. No test here depends on speed.

use crate::command_line::SMALL;
use crate::fixtures::*;

#[test]
fn bench_reports_figures_that_agree_with_each_other() {
    let report =
        read_json_output(&mut create_teem_command(&format!("bench {SMALL} --warm-up 2 --rounds 3 --steps 32")));
    let number = |pointer: &str| {
        report.pointer(pointer).and_then(serde_json::Value::as_f64).unwrap_or_else(|| panic!("{pointer} in {report}"))
    };
    assert!((number("/agent_steps_a_second/median") * number("/seconds_a_step/median") / 20000.0 - 1.0).abs() < 1e-9);
    assert!(
        number("/seconds_a_step/least") <= number("/seconds_a_step/most") && number("/passes/seconds/forage") > 0.0
    );
    assert!(0.0 < number("/host_seconds_a_step/least"));
    assert!(number("/host_seconds_a_step/most") < number("/seconds_a_step/most"));
    let traffic = 2.0 * (16.0 * 20000.0 + 4.0 * 132.0 * 77.0);
    assert!(
        (number("/bandwidth_share") * number("/copy_bytes_a_second") * number("/seconds_a_step/median") / traffic
            - 1.0)
            .abs()
            < 1e-9
    );
    assert!(number("/memory_bytes/slime") >= 16.0 * 20000.0);
}

#[test]
fn an_ensemble_is_reported_beside_its_worlds_one_at_a_time() {
    let directory = TestDirectory::new();
    let world = "bench boids --preset plain --size 32x32 --set agents=100 --warm-up 1 --rounds 1 --steps 4";
    let alone = read_json_output(&mut directory.create_teem_command(world));
    let text =
        assert_command_succeeds(&mut directory.create_teem_command(&format!("{world} --worlds 3 --save a.json")));
    assert!(text.contains("300 agents on 3 worlds of 32x32") && text.contains("one at a time"), "{text}");

    let report: serde_json::Value = serde_json::from_str(&directory.read("a.json")).unwrap();
    let get_number = |pointer: &str| report.pointer(pointer).and_then(serde_json::Value::as_f64).expect(pointer);
    assert_eq!(get_number("/ensemble/worlds"), 3.0);
    assert_eq!(get_number("/ensemble/sequential_dispatches"), 3.0 * alone["passes"]["dispatches"].as_f64().unwrap());
    assert_eq!(
        get_number("/ensemble/speed"),
        get_number("/ensemble/sequential_seconds_a_step/median") / get_number("/seconds_a_step/median")
    );
    assert!(report["workload"] != alone["workload"] && alone.get("ensemble").is_none());
    assert_command_fails(&mut directory.create_teem_command(&format!("{world} --worlds 0")), 2, "--worlds");
}

#[test]
fn the_suite_has_every_model_and_names_its_adapter() {
    let (directory, plan) = (TestDirectory::new(), include_str!("../../benches/suite.toml"));
    for name in teem::model::built_in_names() {
        let case = plan.split(&format!("model = \"{name}\", preset = \"")).nth(1).expect(name);
        load_preset(name, case.split('"').next().unwrap());
    }
    let table =
        assert_command_succeeds(&mut directory.create_teem_command("bench --only 62,500 --save a.json --plot a.svg"));
    let mut saved: serde_json::Value = serde_json::from_str(&directory.read("a.json")).unwrap();
    assert!(table.contains("boids plain 62,500") && directory.read("a.svg").matches("<circle").count() == 2);
    assert_eq!(
        (&saved["adapter"], &saved["driver"]),
        (&get_gpu().get_info().name.into(), &get_gpu().get_driver().into())
    );

    // Times that no adapter has, and a range that holds any.
    let (slime, boids) = ("slime plain 62,500", "boids plain 62,500");
    saved["cases"][slime]["seconds_a_step"] = serde_json::json!({ "median": 900, "least": 899, "most": 901 });
    saved["cases"][boids]["seconds_a_step"] = serde_json::json!({ "median": 900, "least": 0, "most": 901 });
    // A result of 0.3.0 has no host time.
    saved["cases"][slime].as_object_mut().unwrap().remove("host_seconds_a_step").unwrap();
    directory.write("b.json", saved.to_string());
    let cases = &read_json_output(&mut directory.create_teem_command("bench --only 62,500 --compare b.json"))["comparison"]
        ["cases"];
    assert!(
        cases[slime]["within_noise"] == false
            && cases[boids]["within_noise"] == true
            && cases[slime]["speed"].as_f64() > Some(1.0)
    );

    assert!(cases[slime]["earlier_host_seconds"].is_null() && cases[slime]["host_seconds"].is_f64());
    assert_eq!(cases[boids]["earlier_host_seconds"], saved["cases"][boids]["host_seconds_a_step"]["median"]);

    saved["suite"] = 0.into();
    directory.write("c.json", saved.to_string());
    assert_command_fails(
        &mut directory.create_teem_command("bench --only 62,500 --compare c.json"),
        2,
        "version 0 of the suite",
    );
    assert_command_fails(
        &mut directory.create_teem_command("bench boids --compare a.json"),
        2,
        "cannot compare the suite with one world",
    );
    let one = format!("bench {SMALL} --warm-up 1 --rounds 1 --steps 1");
    assert_command_succeeds(&mut directory.create_teem_command(&format!("{one} --save one.json")));
    assert_command_fails(
        &mut directory.create_teem_command(&format!("{one} --set turn=3 --compare one.json")),
        2,
        "different workloads",
    );
}
