//! Recordings, numbered snapshots, and outputs on standard output.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use teem::io::{Recording, RecordingOptions, SimulationSource, WriteQueue};
use teem::{Simulation, State};

use crate::fixtures::*;
use crate::outputs::{create_reload_cue, write_cues};

const MANIFEST: &str = "world.size = [6, 4]\nparams.limit = { default = 3.0, range = [0, 9] }
    populations.ant.count = 20\nfields.heat.kind = 'f32'
    step = [{ run = 'walk', over = 'ant' }, { run = 'warm', over = 'heat' }]";
const RULE: &str = "struct Ant { position: vec2f, step: u32, debt: i32 }
    fn new_ant() -> Ant { return Ant(vec2f(random(), random()) * 4.0, 4000000000u, -3); }
    fn walk(me: Ant) -> Ant {
        if random() < 0.1 { die(); }
        return Ant(me.position + vec2f(random(), 0.5), me.step + 1u, me.debt + 1);
    }
    fn warm(cell: vec2i, me: f32) -> f32 { return me + random(); }";

type Table = (Vec<String>, Vec<Vec<f64>>);

fn create_ant_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("ants/model.toml", format!("title = 'Ants'\n{MANIFEST}"));
    directory.write("ants/rule.wgsl", RULE);
    directory
}

fn parse_csv(text: &str) -> Table {
    let parse_cell =
        |cell: &str| cell.parse::<i64>().map_or_else(|_| cell.parse::<f32>().unwrap().into(), |it| it as f64);
    let mut lines = text.lines();
    let header = lines.next().unwrap().split(',').map(str::to_owned).collect();
    (header, lines.map(|line| line.split(',').map(parse_cell).collect()).collect())
}

fn read_table(directory: &TestDirectory, name: &str) -> Table {
    if name.ends_with(".csv") {
        return parse_csv(&directory.read(name));
    }
    let reader = SerializedFileReader::new(std::fs::File::open(directory.get_path(name)).unwrap()).unwrap();
    let columns = reader.metadata().file_metadata().schema_descr().columns();
    let header = columns.iter().map(|column| column.name().to_owned()).collect();
    let convert_field = |(_, field): (&String, &Field)| match *field {
        Field::Long(value) => value as f64,
        Field::Float(value) => value.into(),
        Field::UInt(value) => value.into(),
        Field::Int(value) => value.into(),
        _ => panic!("unexpected type: {field:?}"),
    };
    (header, reader.into_iter().map(|row| row.unwrap().get_column_iter().map(convert_field).collect()).collect())
}

fn read_state(directory: &TestDirectory, name: &str) -> State {
    let source = SimulationSource::read(&directory.get_path(name), &teem::Shaders::Embedded).unwrap();
    source.start_simulation(get_gpu(), None, |_| true).unwrap().state().unwrap()
}

fn list_ant_rows(state: &State) -> Vec<Vec<f64>> {
    let ants = &state.populations["ant"];
    let [positions, steps, debts] = ["position", "step", "debt"].map(|name| ants.members[name].to_f64());
    let create_row = |(row, id): (usize, &u64)| {
        vec![state.step as f64, *id as f64, positions[2 * row], positions[2 * row + 1], steps[row], debts[row]]
    };
    ants.ids.iter().enumerate().map(create_row).collect()
}

#[test]
fn recordings_equal_numbered_snapshots_and_change_no_hash() {
    let directory = create_ant_directory();
    let outputs = "--record ant=a.csv --record ant=a.parquet --record heat=h.parquet --save t%02d.npz";
    let hash = directory.run_for_hash(&format!("ants --steps 7 --every 3 {outputs}"));
    assert_eq!(hash, directory.run_for_hash("ants --steps 7"));
    assert_eq!(read_state(&directory, "t07.npz").hash(), hash);

    let states = ["t00.npz", "t03.npz", "t06.npz"].map(|name| read_state(&directory, name));
    assert!(states[2].populations["ant"].ids.len() < 20);
    let header = ["step", "id", "position_x", "position_y", "step_", "debt"].map(str::to_owned).to_vec();
    let expected = (header, states.iter().flat_map(list_ant_rows).collect());
    assert_eq!(read_table(&directory, "a.csv"), expected);
    assert_eq!(read_table(&directory, "a.parquet"), expected);
    let mut expected_cells = Vec::new();
    for state in &states {
        for (index, value) in state.fields["heat"].to_f64().into_iter().enumerate() {
            expected_cells.push(vec![state.step as f64, (index % 6) as f64, (index / 6) as f64, value]);
        }
    }
    let header = ["step", "x", "y", "value"].map(str::to_owned).to_vec();
    assert_eq!(read_table(&directory, "h.parquet"), (header, expected_cells));

    // A continued run starts after its snapshot, and does not replace the earlier rows.
    for name in ["a.csv", "a.parquet"] {
        let mut command = directory.create_teem_command(&format!("run t03.npz --steps 3 --record ant={name}"));
        assert_command_fails(&mut command, 2, "rows from before step 4");
    }
    let options = "--members position_y,debt --filter ant=position_x>limit&&mod(id,2)==0";
    for _ in 0..2 {
        directory.run_for_hash(&format!("t03.npz --steps 4 --every 3 --record ant=b.parquet {options}"));
    }
    let selected = list_ant_rows(&states[2]).into_iter().filter(|row| row[2] > 3.0 && row[1] % 2.0 == 0.0);
    let expected_rows: Vec<_> = selected.map(|row| vec![row[0], row[1], row[3], row[5]]).collect();
    assert!(!expected_rows.is_empty());
    assert_eq!(read_table(&directory, "b.parquet").1, expected_rows);
}

#[test]
fn invalid_recordings_are_refused_and_write_nothing() {
    let directory = create_ant_directory();
    for (options, expected) in [
        ("--record ant=a.txt", "must end in .parquet or .csv"),
        ("--record ants=a.csv", "did you mean `ant`?"),
        ("--record ant=a.csv --members dept", "did you mean `debt`?"),
        ("--record ant=a.csv --filter position>1", "unknown column or parameter `position`"),
        ("--record ant=a.csv --filter debt=1", "write `==`"),
        ("--record ant=a.csv --metrics a.csv", "two outputs would be the same file"),
        ("--record ant=- --metrics -", "only one output can be `-`"),
        ("--save -", "require a file"),
    ] {
        assert_command_fails(&mut directory.create_teem_command(&format!("run ants --steps 1 {options}")), 2, expected);
        assert_eq!(directory.get_path("").read_dir().unwrap().count(), 1, "{options}");
    }
}

#[test]
fn a_failed_run_leaves_the_rows_so_far() {
    let directory = create_ant_directory();
    let manifest = format!("title = 'Ants'\n{MANIFEST}");
    write_cues(&directory, "s.toml", vec![create_reload_cue(2, &manifest, &RULE.replace("debt", "loan"))]);
    let mut command = directory.create_teem_command("run ants --steps 5 --script s.toml --record ant=a.parquet");
    assert_command_fails(&mut command, 2, "at step 2: a reload removed its column `debt`");
    assert_eq!(read_table(&directory, "a.parquet").1.last().unwrap()[0], 1.0);

    let mut command = directory.create_teem_command("run ants --steps 9 --lose-gpu-at 4 --record heat=h.parquet");
    assert_command_fails(&mut command, 1, "after step 4");
    // The readback of step 4 may or may not finish before the loss.
    assert!([4 * 24, 5 * 24].contains(&read_table(&directory, "h.parquet").1.len()));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_a_valid_recording() {
    let directory = create_ant_directory();
    let mut command =
        directory.create_teem_command("run ants --steps 100000000 --record heat=h.parquet --save t%d.npz");
    let mut process = Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until("a snapshot", || directory.get_path("t2.npz").exists().then_some(()));
    assert_eq!(process.send_signal("INT").code(), Some(1));
    let rows = read_table(&directory, "h.parquet").1;
    let last_step = rows.last().unwrap()[0] as usize;
    assert_eq!(rows.len(), 24 * (last_step + 1));
    assert_eq!(read_state(&directory, &format!("t{last_step}.npz")).step, last_step as u64);
}

#[test]
fn standard_output_gets_one_output_and_a_closed_pipe_ends_the_run() {
    let directory = create_ant_directory();
    let output = directory
        .create_teem_command("run ants --steps 4 --every 2 --metrics - --initial-row --json")
        .output()
        .unwrap();
    let (header, rows) = parse_csv(std::str::from_utf8(&output.stdout).unwrap());
    assert_eq!((header.join(","), rows.len(), &rows[0]), ("step,ant".to_owned(), 3, &vec![0.0, 20.0]));
    let report: serde_json::Value = serde_json::from_str(decode_stderr(&output).lines().last().unwrap()).unwrap();
    assert_eq!(report["populations"]["ant"].as_f64(), Some(rows[2][1]));

    let output = directory.create_teem_command("run ants --steps 0 --image - --resolution 12x8").output().unwrap();
    assert_eq!(image::load_from_memory(&output.stdout).unwrap().width(), 12);

    for option in ["--metrics -", "--record heat=-"] {
        let mut command = directory.create_teem_command(&format!("run ants --steps 100000000 {option}"));
        let mut process = Process(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let header = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(header.starts_with("step,"));
        assert!(wait_until("the process to end", || process.0.try_wait().unwrap()).success());
        let messages = std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap();
        assert!(!messages.contains("hash") && !messages.contains("pipe"), "{messages}");
    }
    assert!(!directory.get_path("-").exists());
}

#[test]
fn many_recordings_share_a_queue_and_keep_no_file_open() {
    let (directory, queue) = (TestDirectory::new(), WriteQueue::start());
    let mut simulation: Simulation = start_simulation(&build_setup(MANIFEST, RULE));
    let names: Vec<_> = (0..100).map(|index| format!("{index}.{}", ["csv", "parquet"][index % 2])).collect();
    let create_recording = |name: &String| {
        Recording::create(&queue, &RecordingOptions::new("ant", directory.get_path(name)), &simulation).unwrap()
    };
    let mut recordings: Vec<_> = names.iter().map(create_recording).collect();
    let mut expected_rows = Vec::new();
    for _ in 0..3 {
        expected_rows.extend(list_ant_rows(&simulation.state().unwrap()));
        recordings.iter_mut().for_each(|recording| recording.record_if_due(&simulation).unwrap());
        simulation.step(1).unwrap();
    }
    #[cfg(target_os = "linux")]
    assert!(std::fs::read_dir("/proc/self/fd").unwrap().count() < 50);
    drop(recordings.pop());
    recordings.into_iter().for_each(|recording| recording.finish().unwrap());
    assert_eq!(directory.get_path("").read_dir().unwrap().count(), 99);
    assert!(names[..99].iter().all(|name| read_table(&directory, name).1 == expected_rows));
}
