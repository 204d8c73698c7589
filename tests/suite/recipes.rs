//! The recipes that PNG files carry.

use rand::{RngExt, SeedableRng};
use teem::io::{ImageOptions, Output, SimulationSource, write_script};
use teem::model::Cue;

use crate::fixtures::*;
use crate::outputs::{create_counter_directory, run_json, write_cues};
use crate::snapshots::{run_numpy, run_python};

/// The recipe as Pillow reads it, or null if there is no text chunk.
fn read_with_pillow(directory: &TestDirectory, name: &str) -> serde_json::Value {
    let program = format!("from PIL import Image\nimage = Image.open('{name}')\nprint(image.text.get('teem', 'null'))");
    serde_json::from_str(&run_python(directory, "PIL", &program)).unwrap()
}

fn get_total(directory: &TestDirectory, arguments: &str) -> f64 {
    let result = run_json(directory, arguments);
    assert_eq!(result["warnings"], serde_json::json!([]), "{arguments}");
    result["metrics"]["total"].as_f64().unwrap()
}

#[test]
fn by_default_a_recipe_holds_only_the_hash_of_its_data() {
    let directory = create_counter_directory();
    let options = "counter --data log=log.csv --steps 2 --resolution 8x8";
    run_json(&directory, &format!("{options} --image p.png --video f.png --save w.npz"));
    run_json(&directory, "w.npz --image resumed.png --resolution 8x8");
    assert_command_succeeds(&mut directory.create_teem_command(&format!("sweep {options} --out study")));
    directory.write("resaved.csv", "note,level\r\nsame value,3.0\r\n");
    directory.write("other.csv", "level\n4\n");
    for name in ["p.png", "f-00001.png", "resumed.png", "study/runs/00000.png"] {
        let journal = &read_with_pillow(&directory, name)["journal"];
        assert!(journal["data"].is_null() && journal["data_hashes"]["log"].is_string(), "{name}: {journal}");
        assert_command_fails(&mut directory.create_teem_command(&format!("run {name}")), 2, "--data log=FILE");
        assert_eq!(get_total(&directory, &format!("{name} --data log=resaved.csv")), 6.0);
    }
    assert_command_fails(
        &mut directory.create_teem_command("run p.png --data log=other.csv"),
        2,
        "data `log`: its hash does not match",
    );
    assert_command_succeeds(&mut directory.create_teem_command("new copy --from p.png"));

    for (option, prefix) in [("--embed-data", "embedded"), ("--no-recipe", "bare")] {
        run_json(&directory, &format!("{options} {option} --image {prefix}.png --video {prefix}%d.png"));
        assert_command_succeeds(
            &mut directory.create_teem_command(&format!("sweep {options} {option} --out {prefix}")),
        );
    }
    for suffix in [".png", "1.png", "/runs/00000.png"] {
        assert_eq!(get_total(&directory, &format!("embedded{suffix}")), 6.0);
        assert_command_fails(&mut directory.create_teem_command(&format!("run bare{suffix}")), 2, "contains no recipe");
    }
}

#[test]
fn data_that_changed_during_the_run_is_hashed_too() {
    let directory = create_counter_directory();
    let mut setup = teem::Setup::new(teem::Model::load(directory.get_path("counter")).unwrap());
    load_data(&mut setup, "log", "level\n3").unwrap();
    let mut simulation = start_simulation(&setup);
    simulation.step(2).unwrap();
    load_data(&mut setup, "log", "level\n10").unwrap();
    simulation.apply(setup).unwrap();
    simulation.step(1).unwrap();
    let image_options = ImageOptions { camera: Default::default(), size: [8, 8].into(), depth: Default::default() };
    let output = Output::create(&directory.get_path("p.png")).unwrap();
    image_options.write(output, &mut teem::Renderer::new(get_gpu()).unwrap(), &simulation).unwrap();
    write_script(Output::create(&directory.get_path("s.toml")).unwrap(), &simulation.journal().to_script(3)).unwrap();

    let journal = &read_with_pillow(&directory, "p.png")["journal"];
    assert!(journal["data"].is_null() && journal["at"][0]["data"].is_null(), "{journal}");
    assert_command_fails(&mut directory.create_teem_command("run p.png --data log=log.csv"), 2, "uses from step 2");
    assert_eq!(get_total(&directory, "p.png --script s.toml"), 16.0);
}

#[test]
fn pillow_opens_a_picture_with_a_recipe_of_megabytes() {
    let (directory, mut random) = (TestDirectory::new(), rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1));
    image::RgbImage::from_fn(700, 600, |_, _| image::Rgb(random.random()))
        .save(directory.get_path("photo.png"))
        .unwrap();
    directory.write("m/model.toml", "title = 'Photo'\nworld.size = [8, 8]\ndata.photo = {}");
    directory.write("m/rule.wgsl", "");
    let options = "m --data photo=photo.png --steps 1 --resolution 8x8";
    let hash = directory.run_for_hash(&format!("{options} --image hashed.png"));
    directory.run_for_hash(&format!("{options} --image embedded.png --embed-data"));
    let [hashed_bytes, embedded_bytes] =
        ["hashed.png", "embedded.png"].map(|name| std::fs::read(directory.get_path(name)).unwrap());
    assert!(hashed_bytes.len() < 2000 && embedded_bytes.len() > 1 << 20);
    assert!(read_with_pillow(&directory, "embedded.png").is_null());
    assert_eq!(
        [directory.run_for_hash("embedded.png"), directory.run_for_hash("hashed.png --data photo=photo.png")],
        [hash.as_str(); 2]
    );

    let mut damaged_bytes = embedded_bytes;
    damaged_bytes[500_000] ^= 1;
    directory.write("damaged.png", damaged_bytes);
    assert_command_fails(&mut directory.create_teem_command("run damaged.png"), 2, "damaged");
}

#[test]
fn numbered_frames_take_space_in_proportion_to_their_count() {
    const FRAME_COUNT: u64 = 600;
    let directory = create_counter_directory();
    directory.write("glide.toml", "at = [{ step = 600, ease = 'linear', set.gain = 601 }]");
    let create_cue = |step| format!("{step}:gain={}", step + 1).parse::<Cue>().unwrap();
    write_cues(&directory, "cues.toml", (1..=FRAME_COUNT).map(create_cue).collect());
    for name in ["glide", "cues"] {
        run_json(
            &directory,
            &format!("counter --script {name}.toml --steps {FRAME_COUNT} --video {name}%d.png --resolution 8x8"),
        );
        let sizes: Vec<u64> = (0..FRAME_COUNT)
            .map(|index| directory.get_path(&format!("{name}{index}.png")).metadata().unwrap().len())
            .collect();
        let [early_max, late_max] = [&sizes[..200], &sizes[400..]].map(|sizes| *sizes.iter().max().unwrap());
        assert!(late_max < early_max + 200, "{name}: {early_max} bytes, then {late_max}");
        // Step n adds n.
        for step in [130, 599] {
            assert_eq!(get_total(&directory, &format!("{name}{}.png", step - 1)), f64::from(step * (step + 1) / 2));
        }
    }

    // An interpolation takes one entry, so its frames are self-contained. A long list of cues is shared with earlier frames.
    for name in ["glide599.png", "cues599.png"] {
        directory.write(&format!("alone/{name}"), std::fs::read(directory.get_path(name)).unwrap());
    }
    assert_eq!(get_total(&directory, "alone/glide599.png"), 180_300.0);
    assert_command_fails(
        &mut directory.create_teem_command("run alone/cues599.png"),
        2,
        "begins in the earlier frame cues",
    );
    run_json(&directory, "counter --steps 200 --video cues%d.png --resolution 8x8");
    assert_command_fails(&mut directory.create_teem_command("run cues599.png"), 2, "has been replaced");
}

#[test]
fn no_recipe_or_script_replays_an_edited_snapshot_as_unedited() {
    let directory = create_counter_directory();
    run_json(&directory, "counter --steps 4 --at 2:gain=2 --save a.npz");
    run_numpy(
        &directory,
        "np.savez('state', **{**d, 'world/total': np.float32(50)})
np.savez('parameters', **{**d, 'meta': np.frombuffer(json.dumps({**meta, 'parameters': {'gain': 9}}).encode(), np.uint8)})
np.savez('retyped', **{**d, 'world/total': d['world/total'].astype(np.float64)})",
    );
    for name in ["state", "parameters"] {
        run_json(&directory, &format!("{name}.npz --steps 1 --save later.npz"));
        run_json(&directory, &format!("later.npz --steps 1 --video {name}%d.png --resolution 8x8"));
        assert_command_fails(&mut directory.create_teem_command(&format!("run {name}0.png")), 2, "edited at step 4");
    }
    run_json(&directory, "retyped.npz --steps 1 --image retyped.png --resolution 8x8");
    assert_eq!(get_total(&directory, "retyped.png"), 8.0);

    let opening = SimulationSource::read(&directory.get_path("state.npz"), &Default::default()).unwrap();
    let script = opening.start_simulation(get_gpu(), None, |_| true).unwrap().journal().to_script(5);
    write_script(Output::create(&directory.get_path("s.toml")).unwrap(), &script).unwrap();
    assert_command_fails(&mut directory.create_teem_command("run counter --script s.toml"), 2, "edited at step 4");
    assert_eq!(get_total(&directory, "state.npz --script s.toml"), 52.0);
}

#[test]
fn a_recipe_and_a_script_of_format_1_open_completely() {
    let directory = TestDirectory::new();
    for name in ["format-1.png", "format-1.toml"] {
        directory.write(name, std::fs::read(get_repository_root().join("tests/data").join(name)).unwrap());
    }
    // Both hold a level of 3, a gain interpolated from 1 to 5, a doubling at step 5, and from step 6 a rule that adds 100.
    let expected = f64::from(2 * 3 * (1 + 2 + 3 + 4 + 5) + 3 * 5 + 2 * (100 + 3 * 5));
    assert_eq!([get_total(&directory, "format-1.png"), get_total(&directory, "--script format-1.toml")], [expected; 2]);
}
