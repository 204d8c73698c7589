//! Typed parameter values and typed errors, as a library user sees them. Needs no GPU.

use std::path::Path;

use teem::compiler::{Program, Target};
use teem::model::SourceFile;
use teem::{Error, Model, Setup, Shaders, Span, Value};

const MANIFEST: &str = "title = 'Test'
world.size = [10, 10]
populations.ant.count = 10
step = [{ run = 'walk', over = 'ant' }]
presets.fast.set = { speed = 0.1 }
data.log.columns.x = {}

[params]
speed = { default = 0.05, range = [0, 0.1] }
offset = { default = -3, range = [-10, 10] }
enabled = { default = true }
tint = { default = '#ff8800' }
shape = { default = 'disc', choices = ['point', 'disc'] }
word = { default = 'abc', matches = '[a-z]+' }
weights = { default = [1.0, 2.0], range = [0, 5] }
";

const SHADER: &str = "struct Ant { position: vec2f }
fn new_ant() -> Ant { return Ant(random_position()); }
fn walk(me: Ant) -> Ant {
    /* é */ let speed = params.speed;
    return me;
}";

fn create_setup(manifest: &str, shader: &str) -> teem::Result<Setup> {
    let files = vec![SourceFile::new("model.toml", manifest), SourceFile::new("ant.wgsl", shader)];
    Ok(Setup::new(Model::from_files("test", files)?))
}

fn get_span(error: Error) -> Span {
    let Error::Source(diagnostic) = error else { panic!("expected Error::Source, found {error:?}") };
    diagnostic.span.expect("the diagnostic has a span")
}

#[test]
fn each_kind_of_parameter_reads_back_typed() {
    let cases: [(&str, Value, Value, Value); 7] = [
        ("speed", Value::Number(0.05), 0.1_f32.into(), Value::Number(0.1)),
        ("offset", Value::Integer(-3), 7.0.into(), Value::Integer(7)),
        ("enabled", Value::Bool(true), "off".into(), Value::Bool(false)),
        ("tint", Value::Colour([255, 136, 0]), "#010203".into(), Value::Colour([1, 2, 3])),
        ("shape", Value::Choice("disc".into()), "point".into(), Value::Choice("point".into())),
        ("word", Value::Text("abc".into()), String::from("xyz").into(), Value::Text("xyz".into())),
        ("weights_2", Value::Number(2.0), 4_usize.into(), Value::Number(4.0)),
    ];
    let defaults = create_setup(MANIFEST, SHADER).unwrap();
    for (name, default, input, expected) in cases {
        let mut setup = defaults.clone();
        assert_eq!(setup.get_value(name).unwrap(), default);
        assert_eq!(setup.set(name, input).unwrap().get_value(name).unwrap(), expected);
        assert_ne!(setup.settings(), defaults.settings());
        assert_eq!(setup.set(name, default).unwrap().settings(), defaults.settings());
    }
}

#[test]
fn invalid_names_values_and_paths_give_structured_errors() {
    let mut setup = create_setup(MANIFEST, SHADER).unwrap();
    for error in [setup.get_value("sped").unwrap_err(), setup.set("sped", 0).unwrap_err()] {
        let Error::UnknownName { kind, name, suggestion, choices } = error else { panic!("found {error:?}") };
        assert_eq!((kind, name.as_str(), suggestion.as_deref()), ("parameter", "sped", Some("speed")));
        assert!(choices.contains(&"tint".to_owned()));
    }
    let choices = vec!["default".to_owned(), "fast".to_owned()];
    let expected = Error::UnknownName { kind: "preset", name: "zzz".into(), suggestion: None, choices };
    assert_eq!(setup.set_preset("zzz").unwrap_err(), expected);

    let reason = "11 is outside the range -10 to 10".to_owned();
    let expected = Error::InvalidValue { parameter: "offset".into(), value: "11".into(), reason };
    assert_eq!(setup.set("offset", 11).unwrap_err(), expected);
    assert_eq!(setup.get_value("offset").unwrap(), Value::Integer(-3));

    let directory = tempfile::tempdir().unwrap();
    let missing_path = directory.path().join("missing.csv");
    let source = teem::data::Source::File(missing_path.clone());
    let error = source.read(setup.data_spec("log").unwrap(), std::time::Duration::ZERO).unwrap_err().error;
    assert!(error.is_bad_input());
    assert!(matches!(&error, Error::Read { path, .. } if *path == missing_path), "found {error:?}");
}

#[test]
fn manifest_error_has_line_and_column() {
    let manifest = MANIFEST.replace("over = 'ant'", "over = 'ants'");
    let span = get_span(create_setup(&manifest, SHADER).unwrap_err());
    assert_eq!((span.path.as_path(), span.line, span.column), (Path::new("model.toml"), 4, 32));
    assert_eq!(&manifest[span.byte_range], "'ants'");
}

#[test]
fn wgsl_error_has_line_and_column_in_characters() {
    let shader = SHADER.replace("params.speed", "undefined");
    let setup = create_setup(MANIFEST, &shader).unwrap();
    let error = Program::compile(&setup, &Shaders::Embedded, Target::Hardware).expect_err("compilation fails");
    let span = get_span(error);
    assert_eq!((span.path.as_path(), span.line, span.column), (Path::new("ant.wgsl"), 4, 25));
    assert_eq!(&shader[span.byte_range], "undefined");
}
