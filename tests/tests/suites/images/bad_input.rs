//! Images that are damaged, past a limit, or that name files outside themselves.

use anyhow::Result;
use serde_json::json;
use tar::EntryType;
use wholoads_tests::{cache, files};

use super::builder::{Image, Layer, ask, gzip};
use super::programs::{assert_runs_the_program, program_in};
use crate::executable::built;

fn of_layers(layers: Vec<Vec<u8>>) -> Image {
    Image { process: json!({ "Cmd": ["java", "-jar", "/opt/app.jar"] }), layers }
}

#[test]
fn nothing_is_written_outside_the_temporary_folder() -> Result<()> {
    let outside = cache::scratch()?;
    files::write(&outside.path().join("kept"), "mine")?;
    let links = Layer::new()
        .link("absolute", outside.path())
        .link("relative", format!("{}{}", "../".repeat(20), outside.path().display()))
        .link("loop", "loop/loop")
        .hard_link("hard", outside.path().join("kept"));
    let mut writes = Layer::new().file("absolute/.wh.kept", "").file("relative/.wh..wh..opq", "");
    for name in ["absolute/new", "relative/new", "loop/new", "hard", "../../new", "/new", "opt/.wh...", "opt/.wh."] {
        writes = writes.raw(EntryType::Regular, name, 0);
    }
    let answer = of_layers(vec![program_in("opt")?.plain(), links.plain(), writes.plain()]).check()?;
    assert_runs_the_program(&answer, &json!("with links"));
    assert_eq!(files::list(outside.path())?, ["kept"]);
    assert_eq!(std::fs::read_to_string(outside.path().join("kept"))?, "mine");
    Ok(())
}

#[test]
fn no_path_leads_to_this_machines_files() -> Result<()> {
    let cure = files::text(&built()?.join("old.jar"));
    let layer = program_in("opt")?.link("opt/lib/gone.jar", &cure).link("opt/outside", built()?).plain();
    let class_path = format!("{cure}:{}{cure}:/opt/outside/old.jar:/opt/app.jar", "../".repeat(20));
    let options = format!("--add-opens=java.base/java.time=ALL-UNNAMED -Xbootclasspath/a:{cure}");
    let process =
        json!({ "Cmd": ["java", "-cp", class_path, "demo.Main"], "Env": [format!("JAVA_TOOL_OPTIONS={options}")] });
    assert_runs_the_program(&Image { process: process.clone(), layers: vec![layer] }.check()?, &process);
    Ok(())
}

#[test]
fn what_cannot_be_read_is_refused_with_the_reason() -> Result<()> {
    let good = program_in("opt")?.gzip();
    let whole = of_layers(vec![good.clone()]).saved();
    let with_manifest = |text: &str| Layer::new().file("manifest.json", text).file("c.json", "{}").plain();
    let long_name = [Layer::new().raw(EntryType::GNULongName, "x", 1 << 30).plain(), vec![b'a'; 2 << 20]].concat();
    let endless = Image {
        process: json!({ "Cmd": ["/a"] }),
        layers: vec![Layer::new().file("a", "#!/bin/sh\n/a\n/a\n").plain()],
    };
    let cases = [
        (of_layers(vec![Layer::new().plain(); 257]).saved(), "more than 256 layers"),
        (of_layers(vec![Layer::new().raw(EntryType::Regular, "huge", 9 << 30).gzip()]).saved(), "more than 8 GiB"),
        (of_layers(vec![gzip(&long_name)]).saved(), "more than 1 MiB in the header"),
        (of_layers(vec![Layer::new().file(&"a/".repeat(300), "").plain()]).saved(), "more than 256 folders"),
        (of_layers(vec![good[..good.len() / 2].to_vec()]).saved(), "layer 1 cannot be applied"),
        (
            of_layers(vec![good.clone(), b"\xfd7zXZ\0".to_vec()]).saved(),
            "layer 2 cannot be applied: it is compressed with xz",
        ),
        (whole[..700].to_vec(), "cut short"),
        (vec![b'x'; 2000], "cannot be read as a tar file"),
        (program_in("opt")?.plain(), "not `docker export`"),
        (with_manifest("[{\"Config\": 7}]"), "manifest.json is malformed at line 1"),
        (with_manifest(r#"[{"Config": "c.json", "Layers": ["../../etc/passwd"]}]"#), "is not in it"),
        (
            with_manifest(r#"[{"Config": "a", "RepoTags": ["a:1"]}, {"Config": "b", "RepoTags": ["b:1"]}]"#),
            "several images (a:1, b:1)",
        ),
        (endless.saved(), "starts no Java program"),
    ];
    let folder = cache::scratch()?;
    let file = folder.path().join("image.tar");
    for (bytes, reason) in cases {
        files::write(&file, bytes)?;
        let answer = ask(&["check", &files::text(&file)])?;
        let error = &answer.json["error"];
        assert!(error["message"].as_str().is_some_and(|it| it.contains(reason)), "{reason}: {}", answer.json);
        assert_eq!((answer.status, &error["file"]), (Some(2), &json!(file)));
    }
    Ok(())
}
