//! Videos, numbered frames and 16-bit images, read back by ffmpeg and the image library.

use crate::fixtures::*;

/// Every frame of a video, as RGB bytes.
pub fn decode_frames(directory: &TestDirectory, name: &str, [width, height]: [usize; 2]) -> Vec<Vec<u8>> {
    let options =
        "-loglevel error -fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -";
    let output =
        create_command("ffmpeg").arg("-i").arg(directory.get_path(name)).args(options.split(' ')).output().unwrap();
    assert!(
        output.status.success() && output.stdout.len().is_multiple_of(3 * width * height),
        "{}",
        decode_stderr(&output)
    );
    output.stdout.chunks(3 * width * height).map(<[u8]>::to_vec).collect()
}

/// A world of one colour, whose red is five times the step.
fn create_color_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write(
        "clock/model.toml",
        "title = 'Clock'\nworld = { size = [40, 30], edges = 'open' }\nlayers = [{ paint = 'face' }]",
    );
    directory.write(
        "clock/a.wgsl",
        "fn face(position: vec2f) -> vec4f { return vec4f(rgb(((5u * tick.step) << 16u) + 0xc030u), 1.0); }",
    );
    directory
}

#[test]
fn every_kind_of_video_has_every_frame_in_the_pictures_colours_at_odd_sizes_too() {
    let directory = create_color_directory();
    for (name, size @ [width, height]) in
        [("a.mp4", [64, 48]), ("b c.mp4", [65, 49]), ("a.webm", [65, 49]), ("a.gif", [65, 49])]
    {
        let options = format!(
            "run clock --steps 47 --first-step 5 --steps-a-frame 3 --fps 25 --resolution {width}x{height} --image last.png --video"
        );
        assert_command_succeeds(directory.create_teem_command(&options).arg(name));
        let frames = decode_frames(&directory, name, size);
        assert_eq!(
            (frames.len(), directory.read_image("last.png").get_pixel(30, 20).0),
            (15, [235, 0xc0, 0x30]),
            "{name}"
        );
        for (frame, step) in frames.iter().zip((5u8..).step_by(3)) {
            let pixel = &frame[3 * (20 * width + 30)..][..3];
            assert!(
                pixel.iter().zip([5 * step, 0xc0, 0x30]).all(|(actual, expected)| actual.abs_diff(expected) <= 3),
                "{name} at {step}: {pixel:?}"
            );
        }
        let stream = assert_command_succeeds(
            create_command("ffprobe")
                .args(
                    "-v error -show_entries stream=r_frame_rate,color_space,color_transfer,color_primaries -of csv"
                        .split(' '),
                )
                .arg(directory.get_path(name)),
        );
        assert!(stream.contains("25/1"), "{name}: {stream}");
        assert!(name == "a.gif" || stream.contains("bt709,iec61966-2-1,bt709"), "{name}: {stream}");
    }
}

#[test]
fn numbered_pictures_carry_recipes_and_a_loop_has_no_seam() {
    let directory = create_color_directory();
    assert_command_succeeds(
        &mut directory.create_teem_command("run clock --steps 40 --video f%03d.png --loop --fps 8 --resolution 8x6"),
    );
    let reds: Vec<i32> =
        (0..32).map(|frame| directory.read_image(&format!("f{frame:03}.png")).get_pixel(4, 3)[0].into()).collect();
    assert!(!directory.get_path("f032.png").exists() && reds[0] == 45 && reds[23] == 160);
    // Unblended, the red would fall by 195 at the seam.
    assert!((0..32).all(|frame| (reds[(frame + 1) % 32] - reds[frame]).abs() <= 14), "{reds:?}");
    assert_eq!(read_json_output(&mut directory.create_teem_command("run f010.png"))["step"], 19);
}

#[test]
fn a_missing_ffmpeg_is_explained_before_the_run() {
    let directory = create_color_directory();
    assert_command_fails(
        directory.create_teem_command("run clock --steps 1000000000 --video a.mp4").env("PATH", ""),
        1,
        "apt install ffmpeg",
    );
    assert_eq!(directory.get_path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_16_bit_image_matches_the_8_bit_one_and_tiles_leave_no_seam() {
    let directory = TestDirectory::new();
    directory.write("ramp/model.toml", "title = 'Ramp'\nworld.size = [16384, 3]\nlayers = [{ paint = 'ramp' }]");
    directory.write(
        "ramp/a.wgsl",
        "fn ramp(at: vec2f) -> vec4f { return vec4f(linear_from_srgb(vec3f(at / WORLD_SIZE, 0.25)), 1.0); }",
    );
    assert_command_succeeds(
        &mut directory.create_teem_command("run ramp --steps 0 --resolution 16384x3 --image deep.png --depth 16"),
    );
    assert_command_succeeds(
        &mut directory.create_teem_command("run ramp --steps 0 --resolution 16384x3 --image usual.png"),
    );
    let image::DynamicImage::ImageRgb16(deep) = image::open(directory.get_path("deep.png")).unwrap() else {
        panic!("not 16 bits")
    };
    for ((x, y, deep), usual) in deep.enumerate_pixels().zip(directory.read_image("usual.png").pixels()) {
        let expected = [(f64::from(x) + 0.5) / 16384.0, (f64::from(y) + 0.5) / 3.0, 0.25];
        assert!(
            (0..3).all(|c| (f64::from(deep[c]) - 65535.0 * expected[c]).abs() < 1.5
                && (f64::from(usual[c]) - 255.0 * expected[c]).abs() < 1.1),
            "{x}, {y}"
        );
    }
}
