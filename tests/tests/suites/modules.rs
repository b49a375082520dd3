//! Module layers, held against those of real JVMs.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use loader::{Failure, JvmOptions, LayerId, LayerPlan, Library, LoaderId, ModuleRef, Name, World};
use tempfile::TempDir;
use wholoads_tests::{Jdk, repository};

/// Each round is compiled on its own, so that modules can meet which the compiler would not let meet.
const ROUNDS: [&[(&str, &str, &str)]; 2] = [
    &[
        ("api", "module api { exports api; exports api.spi to zip; requires transitive java.sql; }", "api api.spi"),
        ("zip", "module zip { requires api; provides api.C with zip.C; }", "zip"),
        ("app", "open module app { requires api; requires static extra; uses api.C; }", "app"),
        ("extra", "module extra { opens extra; }", "extra"),
        ("twin", "module twin { }", "app"),
        ("ping", "module ping { requires pong; }", "ping"),
        ("pong", "module pong { }", "pong"),
        ("prohibited", "module prohibited { }", "java.own"),
    ],
    &[
        ("ping", "module ping { }", "ping"),
        ("pong", "module pong { requires ping; }", "pong"),
        ("api", "module api { }", "api"),
    ],
];

const LAUNCHES: [&str; 27] = [
    "--add-modules java.se",
    "--add-modules ALL-SYSTEM",
    "--add-modules absent",
    "--limit-modules java.sql",
    "--limit-modules java.logging --add-modules java.naming",
    "--add-opens java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
    "-p 0/api:0/zip:0/app:0/extra --add-modules app",
    "-p 0/api:0/zip:0/app:0/extra --add-modules ALL-MODULE-PATH --add-reads zip=extra,ALL-UNNAMED",
    "-p 0/api:0/app --add-modules app --patch-module api=0/extra/extra:plain/plain-text-1.0.jar",
    "-p 0/app --add-modules app",
    "-p 1/api:0/app --add-modules app",
    "-p 0/api:0/app:0/twin --add-modules app,twin",
    "-p 0/ping:1/pong --add-modules ping",
    "-p 0/prohibited --add-modules prohibited",
    "-p plain:0/api --add-modules plain.text,api",
    "-p split --add-modules one",
    "-p twice",
    "-p name_2.12-3.jar",
    "-p 1/api:0/zip --add-modules zip",
    "-p top.jar",
    "-p empty.jar",
    "-p notes.txt",
    "-p 0/extra --upgrade-module-path java.compiler.jar --add-modules extra",
    "--upgrade-module-path java.naming.jar",
    "--illegal-access=deny",
    "--show-module-resolution --limit-modules java.sql -p plain --add-modules plain.text",
    "-Dnothing=special",
];

const CHILD_LAYERS: [&str; 5] = ["one plain", "many plain", "one split", "one 0/app", "many 0/api"];

fn run(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    Ok(fs::write(path, text)?)
}

fn build(jdk: &Jdk) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let javac = || {
        let mut command = jdk.tool("javac");
        command.args(["-J-XX:TieredStopAtLevel=1", "--release", "11"]).current_dir(folder.path());
        command
    };
    for (round, modules) in ROUNDS.iter().enumerate() {
        for (name, declaration, packages) in *modules {
            let root = folder.path().join(format!("src{round}/{name}"));
            write(&root.join("module-info.java"), declaration)?;
            for package in packages.split(' ') {
                let extends = if package == "zip" { "extends api.C" } else { "" };
                let class = format!("package {package}; public class C {extends} {{}}");
                write(&root.join(package.replace('.', "/")).join("C.java"), &class)?;
            }
        }
        let names = modules.iter().map(|module| module.0).collect::<Vec<_>>().join(",");
        run(javac().args(["-d", &round.to_string(), "--module-source-path", &format!("src{round}"), "-m", &names]))?;
    }
    run(javac().args(["-d", "probe"]).arg(repository().join("tests/java/layers/Layers.java")))?;
    for (jar, class) in [
        ("plain/plain-text-1.0.jar", "text/A.class"),
        ("plain/other_lib-3.jar", "other/A.class"),
        ("split/one-1.0.jar", "p/One.class"),
        ("split/two-1.0.jar", "p/Two.class"),
        ("twice/lib-1.jar", "p/A.class"),
        ("twice/lib-2.jar", "p/A.class"),
        ("name_2.12-3.jar", "p/A.class"),
        ("top.jar", "Top.class"),
        ("java.compiler.jar", "javax/tools/A.class"),
        ("java.naming.jar", "javax/naming/A.class"),
    ] {
        write(&folder.path().join(jar), "")?;
        let mut zip = zip::ZipWriter::new(fs::File::create(folder.path().join(jar))?);
        zip.start_file(class, zip::write::SimpleFileOptions::default())?;
        zip.write_all(b"never loaded")?;
        zip.finish()?;
    }
    ["empty.jar", "notes.txt"].iter().try_for_each(|file| write(&folder.path().join(file), ""))?;
    Ok(folder)
}

/// What Layers.java prints.
fn describe(world: &World, layer: LayerId) -> Vec<String> {
    let (modules, unnamed) = (world.modules(), ModuleRef::Unnamed(LoaderId::SYSTEM));
    let lines = modules.iter().filter(|(_, module)| module.layer == layer).map(|(id, module)| {
        let this = ModuleRef::Named(id);
        let others = modules.iter().map(|(id, other)| (ModuleRef::Named(id), other.name));
        let read = others.chain([(unnamed, Name::new("unnamed"))]).filter(|&(other, _)| modules.reads(this, other));
        let mut facts: Vec<_> = read.map(|(_, name)| format!("reads:{name}")).collect();
        facts.extend(module.packages().iter().map(|package| {
            let access = match (modules.opens(this, package, unnamed), modules.exports(this, package, unnamed)) {
                (true, _) => "opens",
                (_, true) => "exports",
                _ => "has",
            };
            format!("{access}:{}", package.dotted())
        }));
        let loader = world.loader(module.loader).java_name.as_deref().unwrap_or("null");
        format!("{} {loader} {}", module.name, facts.join(" "))
    });
    lines.chain(modules.resolution_log().iter().cloned()).collect()
}

fn predict(jdk: &loader::Jdk, folder: &Path, options: &str, child: &str) -> Result<Vec<String>, Failure> {
    let (library, mut parsed) = (Library::new(), JvmOptions::default());
    parsed.apply(&options.split_whitespace().map(str::to_owned).collect::<Vec<_>>(), folder).unwrap();
    let mut world = World::launch(jdk, &parsed, Vec::new(), &library)?;
    let Some((loaders, path)) = child.split_once(' ') else { return Ok(describe(&world, LayerId::BOOT)) };
    let mut plan = LayerPlan::new("child", vec![folder.join(path)]);
    plan.loader_per_module = loaders == "many";
    let layer = world.add_layer(&plan, &library)?;
    Ok(describe(&world, layer))
}

/// Each word with the first of its line: the JVM names modules in an order that differs from run to run.
fn facts<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<(&'a str, &'a str)> {
    // The product leaves the hashes of modules out of its message.
    let is_hash = |word: &str| word.len() == 64 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let words = |line: &'a str| line.split([' ', '(', ')']).filter(|word| !word.is_empty() && !is_hash(word));
    lines.flat_map(|line| words(line).map(move |word| (words(line).next().unwrap_or_default(), word))).collect()
}

#[test]
fn layers_are_those_of_the_real_jvm() -> Result<()> {
    let built = build(&Jdk::find(17)?)?;
    let (folder, mut differences) = (built.path().canonicalize()?, Vec::new());
    for version in [11, 17, 25] {
        let real = Jdk::find(version)?;
        let jdk = loader::Jdk::open(&real.home, &Library::new())?;
        for (options, child) in LAUNCHES.map(|it| (it, "")).into_iter().chain(CHILD_LAYERS.map(|it| ("", it))) {
            let arguments =
                options.split_whitespace().chain(["-cp", "probe", "Layers"]).chain(child.split_whitespace());
            let output = String::from_utf8(real.java().args(arguments).current_dir(&folder).output()?.stdout)?;
            let is_noise = |line: &str| ["Error occurred", "Caused by", "\t"].iter().any(|it| line.starts_with(it));
            let expected = facts(output.lines().filter(|line| !is_noise(line)));
            let predicted = predict(&jdk, &folder, options, child).unwrap_or_else(|failure| vec![failure.to_string()]);
            let predicted = facts(predicted.iter().map(String::as_str));
            if predicted != expected {
                let missing: Vec<_> = expected.difference(&predicted).take(12).collect();
                let extra: Vec<_> = predicted.difference(&expected).take(12).collect();
                differences.push(format!("Java {version} {options}{child}\n  missing {missing:?}\n  extra {extra:?}"));
            }
        }
    }
    ensure!(differences.is_empty(), "{}", differences.join("\n"));
    Ok(())
}
