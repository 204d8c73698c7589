//! The pipeline cache on disk, which never changes a run.

use crate::fixtures::*;

const MANIFEST: &str = "title = 'Counter'
world.size = [8, 8]
populations.counter.count = 8
step = [{ run = 'advance', over = 'counter' }]";
const RULE: &str = "struct Counter { total: f32 }
fn new_counter() -> Counter { return Counter(); }
fn advance(me: Counter) -> Counter { return Counter(me.total + random()); }";

#[test]
fn a_cold_warm_damaged_unwritable_or_disabled_cache_gives_the_same_run() {
    let directory = TestDirectory::new();
    directory.write("counter/model.toml", MANIFEST);
    directory.write("counter/rule.wgsl", RULE);
    let run_with_cache = |cache_directory: &str| {
        let mut command = directory.create_teem_command("run counter --steps 3");
        let report = read_json_output(command.env("TEEM_CACHE_DIR", cache_directory));
        (report["hash"].clone(), report["warnings"].clone())
    };
    let expected = run_with_cache("");
    assert_eq!(directory.get_path("").read_dir().unwrap().count(), 1);
    assert_eq!([run_with_cache("cache"), run_with_cache("cache")], [expected.clone(), expected.clone()]);

    let adapter_directories = directory.get_path("cache").read_dir().into_iter().flatten();
    let entries = adapter_directories.flat_map(|adapter| adapter.unwrap().path().read_dir().unwrap());
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.is_empty(), get_gpu().get_info().backend != wgpu::Backend::Vulkan);
    paths.iter().for_each(|path| std::fs::write(path, "not a pipeline").unwrap());
    assert_eq!(run_with_cache("cache"), expected);
    assert!(paths.iter().all(|path| std::fs::read(path).unwrap() != b"not a pipeline"));

    assert_eq!(run_with_cache("counter/model.toml/cache"), expected);
}
