//! The ways in which images start a program.

use anyhow::Result;
use serde_json::{Value, json};
use wholoads_tests::product::Answer;
use wholoads_tests::{cache, files};

use super::builder::{Image, Layer, ask};
use crate::executable::built;

const OPENS: &str = "--add-opens=java.base/java.time=ALL-UNNAMED";

pub(super) fn program_in(folder: &str) -> Result<Layer> {
    let built = built()?;
    Ok(Layer::new()
        .copy(&built.join("app.jar"), &format!("{folder}/app.jar"))
        .copy(&built.join("lib"), &format!("{folder}/lib")))
}

/// The program fails in this way only if its class path is right, and `java.time` is open to it.
#[track_caller]
pub(super) fn assert_runs_the_program(answer: &Answer, case: &Value) {
    let errors = answer.errors().unwrap_or_else(|_| panic!("{case}: {}", answer.json));
    let exceptions: Vec<_> = errors.iter().map(|error| &error["exception"]).collect();
    assert_eq!(exceptions, ["java.lang.NoSuchMethodError"], "{case}: {}", answer.json);
}

#[test]
fn the_command_is_followed_to_java() -> Result<()> {
    let script = "#!/usr/bin/env bash\r\nset -e\r\njava -version\r\n. /etc/settings\r\n\
        if [ \"$1\" = migrate ]; then exec java -jar other.jar; fi\r\ncd /opt\r\nexec java $OPTIONS -cp 'app.jar' \"$@\"\r\n";
    let processes = [
        json!({ "Entrypoint": ["java", "-jar", "/opt/app.jar"] }),
        json!({ "Entrypoint": ["/usr/bin/java", "-jar"], "Cmd": ["app.jar"], "WorkingDir": "/opt" }),
        json!({ "Cmd": ["/bin/sh", "-c", "java $UNSET -Xmx$(nproc)g -jar /opt/ap*.jar"] }),
        json!({ "Cmd": ["sh", "-ec", "cd /opt && exec java ${JAVA_OPTS} -cp app.jar demo.Main"], "Env": [format!("JAVA_OPTS=-Da=b {OPENS}")] }),
        json!({ "Entrypoint": ["/sbin/tini", "--", "gosu", "app", "env", "A=b", "java", "demo.Main"], "Env": ["CLASSPATH=/opt/*", format!("JAVA_TOOL_OPTIONS={OPENS}")] }),
        json!({ "Entrypoint": ["java", "-cp", "@/opt/class-path", "demo.Main"], "Env": [format!("JDK_JAVA_OPTIONS={OPENS}")] }),
        json!({ "Entrypoint": ["start"], "Cmd": ["demo.Main"], "Env": ["PATH=/opt/bin"] }),
        json!({ "Entrypoint": ["/wait-for", "db:5432", "--", "java", "-jar", "/opt/app.jar"] }),
    ];
    let layer = program_in("opt")?.file("opt/class-path", "/opt/app.jar").file("opt/bin/start", script);
    let layer = layer.file("etc/settings", format!("OPTIONS=\"-Da=b {OPENS}\"")).plain();
    for process in processes {
        assert_runs_the_program(&Image { process: process.clone(), layers: vec![layer.clone()] }.check()?, &process);
    }
    Ok(())
}

#[test]
fn buildpacks_give_the_command_and_the_environment() -> Result<()> {
    let metadata = r#"
        buildpack-default-process-type = "web"
        buildpacks = [{ id = "paketo-buildpacks/bellsoft-liberica" }, { id = "paketo-buildpacks/executable-jar" }]
        processes = [
            { type = "task", command = "java", args = ["-cp", "$CLASSPATH", "demo.Main"], direct = false },
            { type = "web", command = ["java"], args = ["demo.Main"], direct = true },
        ]
    "#;
    let (jre, class_path) =
        ("layers/paketo-buildpacks_bellsoft-liberica/jre", "layers/paketo-buildpacks_executable-jar/classpath");
    let layer = program_in("workspace")?
        .file("layers/config/metadata.toml", metadata)
        .file(&format!("{jre}/env.launch/JAVA_HOME.default"), "/layers/jre-21")
        .file(&format!("{jre}/env.launch/JAVA_TOOL_OPTIONS.append"), OPENS)
        .file(&format!("{jre}/env.launch/JAVA_TOOL_OPTIONS.delim"), " ")
        .file(&format!("{class_path}/env/CLASSPATH.prepend"), "/workspace/app.jar")
        .file(&format!("{class_path}/env/CLASSPATH.delim"), ":")
        .plain();
    for launcher in ["/cnb/process/web", "/cnb/process/task", "/cnb/lifecycle/launcher"] {
        let process = json!({ "Entrypoint": [launcher], "Env": ["JAVA_TOOL_OPTIONS=-Da=b", "CLASSPATH=/nowhere"] });
        let answer = Image { process: process.clone(), layers: vec![layer.clone()] }.check()?;
        assert_runs_the_program(&answer, &process);
        assert!(answer.json["jdk"]["version"].as_str().unwrap().starts_with("21."), "{}", answer.json);
    }
    Ok(())
}

#[test]
fn a_new_jar_runs_on_a_base_images_java() -> Result<()> {
    let folder = cache::scratch()?;
    let base = Image { process: json!({ "Cmd": ["jshell"], "Env": ["JAVA_VERSION=11.0.25"] }), layers: Vec::new() };
    let image = files::text(&base.save(folder.path().join("base.tar"))?);
    let answer = ask(&["check", &files::text(&built()?.join("newer.jar")), "--against", &image])?;
    assert_eq!(answer.errors()?[0]["exception"], "java.lang.UnsupportedClassVersionError");

    let message = ask(&["check", &image])?.json["error"]["message"].to_string();
    assert!(message.contains("`jshell` starts no Java program"), "{message}");
    Ok(())
}
