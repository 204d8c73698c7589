//! Outputs never destroy inputs or earlier results.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use teem::io::{Output, write_script, write_snapshot};
use teem::model::{Cue, Script};

use crate::fixtures::*;

/// Each step adds `gain` times the first `level` of the data `log`, or 1 without it, to the metric `total`.
pub const COUNTER_MANIFEST: &str = "title = 'Counter'\nworld.size = [8, 8]
    params.gain = { default = 1.0, range = [0, 1000] }\ndata.log.columns.level = {}
    step = [{ run = 'add', over = 'world' }]\nactions.double.passes = [{ run = 'double_total', over = 'world' }]
    metrics.total = { over = 'world', value = 'total' }";
pub const COUNTER_RULE: &str = "struct World { total: f32 }
    fn add(me: World) -> World { return World(me.total + params.gain * select(1.0, log_row(0u).level, LOG_ROWS > 0u)); }
    fn double_total(me: World) -> World { return World(2.0 * me.total); }";

/// A directory with the model `counter` and the table `log.csv`, whose level is 3.
pub fn create_counter_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("counter/model.toml", COUNTER_MANIFEST);
    directory.write("counter/rule.wgsl", COUNTER_RULE);
    directory.write("log.csv", "level\n3\n");
    directory
}

/// The result of `teem run`.
pub fn run_json(directory: &TestDirectory, arguments: &str) -> serde_json::Value {
    read_json_output(&mut directory.create_teem_command(&format!("run {arguments}")))
}

pub fn create_reload_cue(step: u64, manifest: &str, rule: &str) -> Cue {
    let source = [("model.toml", manifest), ("rule.wgsl", rule)].map(|(name, text)| (name.into(), text.into()));
    Cue { step, source: source.into(), ..Cue::default() }
}

pub fn write_cues(directory: &TestDirectory, name: &str, cues: Vec<Cue>) {
    write_script(Output::create(&directory.get_path(name)).unwrap(), &Script { at: cues, ..Script::default() })
        .unwrap();
}

fn read_tree(directory: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let read_entry = |path: PathBuf| match path.is_dir() {
        true => read_tree(&path),
        false => [(path.clone(), std::fs::read(path).ok())].into(),
    };
    directory.read_dir().unwrap().flat_map(|entry| read_entry(entry.unwrap().path())).collect()
}

/// Checks that each command exits with 2 and its message, and that no file changes.
fn assert_outputs_rejected(directory: &TestDirectory, cases: &[(&str, &str)]) {
    let files_before = read_tree(&directory.get_path(""));
    for (arguments, expected) in cases {
        assert_command_fails(&mut directory.create_teem_command(arguments), 2, expected);
        assert!(read_tree(&directory.get_path("")) == files_before, "{arguments}");
    }
}

/// The step of each numbered frame `f-N.png`, from its recipe.
fn list_frame_steps(directory: &TestDirectory) -> Vec<u64> {
    let paths = (0..).map(|index| directory.get_path(&format!("f-{index:05}.png"))).take_while(|path| path.exists());
    paths
        .map(|path| teem::io::SimulationSource::read(&path, &Default::default()).unwrap().saved_step().unwrap())
        .collect()
}

#[test]
fn an_output_cannot_replace_an_input_or_another_output() {
    let directory = create_counter_directory();
    directory.write("s.toml", "steps = 3");
    directory.write("f-00001.png", "level\n3\n");
    std::fs::hard_link(directory.get_path("log.csv"), directory.get_path("linked.csv")).unwrap();
    run_json(&directory, "counter --steps 1 --save w.npz --image p.png --resolution 8x8");
    assert_command_succeeds(
        &mut directory.create_teem_command("bench counter --warm-up 1 --rounds 1 --steps 1 --save b.json"),
    );
    assert_outputs_rejected(
        &directory,
        &[
            ("run counter --steps 1 --data log=log.csv --metrics log.csv", "overwrite the data `log`"),
            ("run counter --steps 1 --data log=log.csv --save counter/../log.csv", "overwrite the data `log`"),
            ("run counter --steps 1 --data log=log.csv --metrics linked.csv", "overwrite the data `log`"),
            ("run counter --steps 2 --data log=f-00001.png --video f.png", "overwrite the data `log`"),
            ("run counter --script s.toml --save s.toml", "overwrite the script"),
            ("run counter --steps 1 --save counter/rule.wgsl", "overwrite the model's source"),
            ("run counter --steps 1 --metrics counter/extra.wgsl", "a model's source"),
            ("run w.npz --metrics counter/model.toml", "a model's source"),
            ("run w.npz --steps 1 --metrics w.npz", "overwrite the snapshot"),
            ("run p.png --steps 1 --image p.png", "overwrite the image"),
            ("run p.png --steps 1 --save p.png", "overwrite the image"),
            ("run counter --steps 1 --save counter/../o.x --metrics o.x", "two outputs"),
            ("run counter --steps 1 --save v.mp4 --video v.mp4", "two outputs"),
            ("run counter --steps 5 --image g3.png --video g%d.png", "two outputs"),
            ("bench w.npz --save w.npz", "overwrite the snapshot"),
            ("bench counter --data log=log.csv --save log.csv", "overwrite the data `log`"),
            ("bench counter --compare b.json --save b.json", "overwrite the result to compare with"),
            ("bench --save o.svg --plot o.svg", "two outputs"),
        ],
    );
    let mut piped = directory.create_teem_command("run counter --steps 1 --data log=- --metrics log.csv");
    assert_command_fails(piped.stdin(File::open(directory.get_path("log.csv")).unwrap()), 2, "on standard input");
    let mut redirected = directory.create_teem_command("run counter --steps 1 --metrics out.txt");
    assert_command_fails(redirected.stdout(File::create(directory.get_path("out.txt")).unwrap()), 2, "standard output");

    // A frame that the run does not reach is no conflict, and a snapshot may replace the one that the run resumed from.
    run_json(&directory, "counter --steps 3 --image g3.png --video g%d.png --resolution 8x8");
    run_json(&directory, "w.npz --steps 2 --save w.npz");
    assert_eq!(run_json(&directory, "w.npz")["step"], 3);
}

#[test]
#[cfg(unix)]
fn symbolic_links_do_not_hide_a_conflict() {
    let directory = create_counter_directory();
    for (target, link) in [("log.csv", "alias.csv"), ("absent.csv", "dangling.npz"), ("log.csv", "f-00000.png")] {
        std::os::unix::fs::symlink(target, directory.get_path(link)).unwrap();
    }
    assert_outputs_rejected(
        &directory,
        &[
            ("run counter --steps 1 --data log=log.csv --metrics alias.csv", "overwrite the data `log`"),
            ("run counter --steps 1 --data log=alias.csv --video f.png", "overwrite the data `log`"),
            ("run counter --steps 1 --save dangling.npz --metrics absent.csv", "two outputs"),
        ],
    );
}

#[test]
fn a_sweep_and_the_windows_saves_cannot_replace_their_data() {
    let directory = create_counter_directory();
    let sweep = "sweep counter --steps 1 --resolution 8x8 --out study --data";
    assert_command_succeeds(&mut directory.create_teem_command(&format!("{sweep} log=log.csv")));
    directory.write("study/summary.csv", directory.read("log.csv"));
    assert_outputs_rejected(&directory, &[(&format!("{sweep} log=study/summary.csv"), "overwrite the data `log`")]);

    let mut setup = teem::Setup::new(teem::Model::load(directory.get_path("counter")).unwrap());
    let source = teem::data::Source::File(directory.get_path("log.csv"));
    setup.set_data("log", source.read(setup.data_spec("log").unwrap(), Default::default()).unwrap()).unwrap();
    let (simulation, create_output) =
        (start_simulation(&setup), || Output::create(&directory.get_path("log.csv")).unwrap());
    let image_options =
        teem::io::ImageOptions { camera: Default::default(), size: [8, 8].into(), depth: Default::default() };
    for result in [
        write_snapshot(create_output(), &simulation, Default::default()),
        write_script(create_output(), &simulation.journal().to_script(0)),
        image_options.write(create_output(), &mut teem::Renderer::new(get_gpu()).unwrap(), &simulation).map(drop),
    ] {
        assert!(result.unwrap_err().to_string().contains("overwrite the data `log`"));
    }
    assert_eq!(directory.read("log.csv"), "level\n3\n");
}

#[test]
fn a_resumed_run_continues_its_table_and_frames() {
    let directory = create_counter_directory();
    let outputs = "--metrics m.csv --video f.png --steps-a-frame 2 --resolution 8x8";
    run_json(&directory, &format!("counter --steps 5 --save w.npz {outputs}"));
    // A second attempt from one snapshot, as after a crash, replaces the first attempt's rows and frames.
    run_json(&directory, &format!("w.npz --steps 2 --set gain=7 {outputs}"));
    run_json(&directory, &format!("w.npz --steps 3 --save w.npz {outputs}"));
    run_json(&directory, &format!("w.npz --steps 2 {outputs}"));
    let rows: String = (1..=10).map(|step| format!("{step},{step}\n")).collect();
    assert_eq!(directory.read("m.csv"), format!("step,total\n{rows}"));
    assert_eq!(list_frame_steps(&directory), [2, 4, 6, 8, 10]);

    // A table that holds only an earlier attempt is replaced.
    for step_count in [3, 1] {
        run_json(&directory, &format!("w.npz --steps {step_count} --metrics later.csv"));
    }
    assert_eq!(directory.read("later.csv"), "step,total\n9,9\n");

    directory.write("other_run.csv", "step,total\n1,1\n2,5\n");
    directory.write("other_model.csv", "step,alive\n1,1\n");
    assert_outputs_rejected(
        &directory,
        &[
            ("run w.npz --steps 2 --metrics other_run.csv", "`total` differs at step 2"),
            ("run w.npz --steps 2 --metrics other_model.csv", "no column `total`"),
            ("run w.npz --steps 2 --metrics log.csv", "its header is not `step`"),
            ("run w.npz --steps 1 --metrics m.csv", "a row for step 10, and this run ends at step 9"),
        ],
    );
}

#[test]
fn a_resumed_run_keeps_the_earlier_video() {
    let directory = create_counter_directory();
    for extension in ["mp4", "webm"] {
        run_json(&directory, &format!("counter --steps 3 --save w.npz --resolution 16x16 --video a.{extension}"));
        let resume = "w.npz --steps 2 --resolution 16x16 --video";
        assert_outputs_rejected(&directory, &[(&format!("run {resume} a.{extension}"), "frames from before step 3")]);
        for _ in 0..2 {
            run_json(&directory, &format!("{resume} b.{extension}"));
        }
    }
}

#[test]
fn a_second_recording_follows_the_first_ones_frames() {
    let directory = create_counter_directory();
    let mut simulation = start_simulation(&teem::Setup::new(teem::Model::load(directory.get_path("counter")).unwrap()));
    let options = teem::io::VideoOptions { size: [8, 8].into(), frames_per_second: 30.0, loop_frame_count: None };
    for _ in 0..2 {
        let mut video = teem::io::Video::create(&directory.get_path("f.png"), options).unwrap();
        video.add_frame(&mut teem::Renderer::new(get_gpu()).unwrap(), &simulation, Default::default()).unwrap();
        video.finish().unwrap();
        simulation.step(4).unwrap();
    }
    assert_eq!(list_frame_steps(&directory), [0, 4]);
}

#[test]
fn columns_keep_their_names_across_reloads() {
    let directory = TestDirectory::new();
    let rule = "struct World { a: f32, b: f32, c: f32 }\nfn new_world() -> World { return World(1.0, 200.0, 7.0); }";
    let format_manifest = |names: &str| {
        let metrics = names.chars().map(|name| format!("metrics.{name} = {{ over = 'world', value = '{name}' }}\n"));
        format!("title = 'Constants'\nworld.size = [8, 8]\n{}", metrics.collect::<String>())
    };
    directory.write("m/model.toml", format_manifest("ab"));
    directory.write("m/rule.wgsl", rule);
    let reloads = [(1, "ba"), (2, "cb")].map(|(step, names)| create_reload_cue(step, &format_manifest(names), rule));
    write_cues(&directory, "s.toml", reloads.into());
    let expected = "step,a,b,c\n1,1,200,\n2,1,200,\n3,,200,7\n4,,200,7\n";

    run_json(&directory, "m --script s.toml --steps 4 --metrics whole.csv");
    run_json(&directory, "m --script s.toml --steps 1 --metrics parts.csv --save w.npz");
    run_json(&directory, "w.npz --script s.toml --steps 3 --metrics parts.csv");
    assert_command_succeeds(
        &mut directory.create_teem_command("sweep m --script s.toml --steps 4 --resolution 8x8 --out study"),
    );
    assert_eq!(["whole.csv", "parts.csv", "study/runs/00000.csv"].map(|name| directory.read(name)), [expected; 3]);
    let row = &directory.read_csv("study/results.csv")[0];
    assert_eq!(["a", "a_mean", "b", "b_mean", "c", "c_mean"].map(|name| &row[name]), ["", "1", "200", "200", "7", "7"]);
}

#[test]
fn a_failed_run_keeps_its_rows_and_warnings() {
    let directory = create_counter_directory();
    directory.write("log.csv", "level\n3\nunknown\n");
    write_cues(&directory, "s.toml", vec![create_reload_cue(600, COUNTER_MANIFEST, "not WGSL")]);
    let options = "counter --data log=log.csv --script s.toml --steps 900 --resolution 8x8";
    let output = directory.create_teem_command(&format!("run {options} --metrics m.csv")).output().unwrap();
    assert!(
        output.status.code() == Some(2) && decode_stderr(&output).contains("warning: data `log`"),
        "{}",
        decode_stderr(&output)
    );
    assert_eq!(
        directory.create_teem_command(&format!("sweep {options} --out study")).output().unwrap().status.code(),
        Some(1)
    );
    assert_eq!(["m.csv", "study/runs/00000.csv"].map(|name| directory.read_csv(name).len()), [600; 2]);
    assert!(directory.read_csv("study/results.csv")[0]["notes"].contains("data `log`"));
}

#[test]
fn a_closed_standard_error_ends_no_command() {
    let directory = create_counter_directory();
    for (arguments, expected_code) in [
        ("sweep counter --seeds 3 --steps 1 --at 9:double --resolution 8x8 --out study", 0),
        ("run counter --steps 1 --at 9:double", 0),
        ("run absent --steps 1", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = directory.create_teem_command(arguments).stderr(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(expected_code), "{arguments}");
    }
    assert_eq!(directory.read_csv("study/results.csv").len(), 3);
}

#[test]
#[cfg(unix)]
fn a_hangup_stops_a_run_unless_it_is_under_nohup() {
    use std::process::{Command, Stdio};
    for launcher in ["env", "nohup"] {
        let directory = create_counter_directory();
        let mut command = create_command(launcher);
        command.arg(get_program_path()).current_dir(directory.get_path("")).stdout(Stdio::null());
        command.args("run counter --steps 1000000000 --save w.npz --checkpoint-every 5 --metrics m.csv".split(' '));
        let mut run = Process(command.stderr(Stdio::null()).spawn().unwrap());
        let wait_for_checkpoint =
            || wait_until("a checkpoint", || std::fs::remove_file(directory.get_path("w.npz")).ok());
        wait_for_checkpoint();
        if launcher == "nohup" {
            assert_command_succeeds(Command::new("sh").arg("-c").arg(format!("kill -HUP {}", run.0.id())));
            (0..5).for_each(|_| wait_for_checkpoint());
            assert!(run.0.try_wait().unwrap().is_none());
        }
        assert_eq!(run.send_signal(if launcher == "nohup" { "TERM" } else { "HUP" }).code(), Some(1));
        assert_eq!(run_json(&directory, "w.npz")["step"], directory.read_csv("m.csv").len());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn sigterm_to_every_process_of_a_job_leaves_a_complete_video() {
    use std::process::{Command, Stdio};
    let directory = create_counter_directory();
    let arguments =
        "run counter --steps 1000000000 --save w.npz --checkpoint-every 50 --video v.mp4 --resolution 64x48";
    let mut run =
        Process(directory.create_teem_command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until("a checkpoint", || directory.get_path("w.npz").exists().then_some(()));
    let process_id = run.0.id().to_string();
    let is_child = |id: &String| {
        std::fs::read_to_string(format!("/proc/{id}/status"))
            .is_ok_and(|text| text.contains(&format!("PPid:\t{process_id}\n")))
    };
    let mut all_ids =
        std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name().display().to_string());
    let encoder_id = all_ids.find(is_child).unwrap();
    // `timeout` signals its child and then the child's group, so the run gets two.
    let script = format!("kill -TERM {encoder_id} {process_id}; kill -TERM {process_id}");
    assert_command_succeeds(Command::new("sh").args(["-c", &script]));
    assert_eq!(wait_until("the exit", || run.0.try_wait().unwrap()).code(), Some(1));
    assert_eq!(
        run_json(&directory, "w.npz")["step"],
        crate::videos::decode_frames(&directory, "v.mp4", [64, 48]).len()
    );
}
