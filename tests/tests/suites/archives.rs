//! Each JDK opens, lists and streams flawed archives, and the loader must refuse the same ones in the same words.

use std::fs;

use anyhow::{Result, ensure};
use loader::{Library, Reading};
use wholoads_tests::toolbox::{self, Compilation};
use wholoads_tests::{Jdk, archives, files};

const READER: &str = r#"
import java.io.*; import java.util.*; import java.util.concurrent.Callable; import java.util.jar.*;
public class Reader {
    public static void main(String[] paths) {
        for (String path : paths) {
            String opened = outcome(() -> new JarFile(path));
            System.out.println(opened);
            System.out.println(opened.equals("ok") ? outcome(() -> Collections.list(new JarFile(path).entries())) : opened);
            System.out.println(outcome(() -> {
                JarInputStream in = new JarInputStream(new FileInputStream(path));
                while (in.getNextJarEntry() != null) {}
                return in;
            }));
        }
    }
    static String outcome(Callable<?> reading) {
        try { reading.call(); return "ok"; } catch (Exception thrown) { return thrown.toString(); }
    }
}"#;

/// Each is a list of edits. The fields of a record at 20, 24 and 42 are the ones that a zip64 field can stand for.
const FLAWS: &[&str] = &[
    "extra=feca0000",
    "extra=feca",
    "extra=feca0900aa",
    "extra=feca00005554ffff",
    "extra=01000000",
    "extra=0100040000000000",
    "extra=010008000100000000000000",
    "extra=01000c00010000000000000000000000",
    "extra=0100100001000000000000000100000000000000",
    "extra=01001800010000000000000001000000000000000100000000000000",
    "record=24:ffffffff extra=010008000200000000000000",
    "record=24:ffffffff extra=0100100002000000000000000400000000000000",
    "record=24:ffffffff extra=01000000",
    "record=24:ffffffff",
    "record=34:ffff",
    "record=10:0c00",
    "record=8:0908",
    "name=z.txt:ff2e747874",
    "name=z.txt:e92e747874",
    "name=z.txt:c3a9747874",
    "comment=636166c3a9",
    "comment=ff6162",
    "comment=61e96263",
    "end=8:ff00ff00",
    "end=8:01000100",
];

fn agrees_with(release: u16, leniently: bool) -> Result<()> {
    let folder = tempfile::tempdir()?;
    files::write(&folder.path().join("tree/a.txt"), "a")?;
    files::write(&folder.path().join("tree/z.txt"), "zz")?;
    let sound = folder.path().join("sound.jar");
    toolbox::pack(&folder.path().join("tree"), &sound)?;
    let mut paths = Vec::new();
    for (index, edits) in FLAWS.iter().enumerate() {
        paths.push(folder.path().join(format!("{index}.jar")));
        fs::write(&paths[index], edits.split(' ').try_fold(fs::read(&sound)?, archives::edit)?)?;
    }

    let sources = vec![("Reader.java".into(), READER.into())];
    let classes = Compilation { sources, class_path: Vec::new(), release: 8, options: Vec::new() }.classes()?;
    let mut java = Jdk::find(release.into())?.java();
    java.arg(format!("-D{}={leniently}", Reading::LENIENCY)).arg("-cp").arg(classes).arg("Reader").args(&paths);
    let printed = toolbox::run(&mut java)?;
    let real: Vec<&str> = printed.lines().collect();
    ensure!(real.len() == 3 * FLAWS.len(), "{printed}");

    let opening = if leniently { Reading::OpeningLeniently } else { Reading::Opening };
    let mut differences = Vec::new();
    for ((edits, path), real) in FLAWS.iter().zip(&paths).zip(real.chunks(3)) {
        let archive = Library::new().archive(path);
        let readings: [&[Reading]; 3] = [&[opening], &[opening, Reading::Listing], &[Reading::Streaming]];
        // What no JDK opens is not opened here either, and so never streamed.
        for (steps, real) in readings.iter().zip(real).take(if archive.is_ok() { 3 } else { 2 }) {
            let refusal = match &archive {
                Ok(archive) => steps.iter().find_map(|&reading| archive.refusal(reading, release)),
                Err(error) => Some(error.clone()),
            };
            let predicted =
                refusal.map_or("ok".into(), |it| it.thrown(release).map_or(it.problem, |it| it.to_string()));
            if predicted != *real {
                differences.push(format!("{edits} {steps:?}: really {real}, predicted {predicted}"));
            }
        }
    }
    ensure!(differences.is_empty(), "on Java {release}:\n{}", differences.join("\n"));
    Ok(())
}

#[test]
fn java_8() -> Result<()> {
    agrees_with(8, false)
}

#[test]
fn java_11() -> Result<()> {
    agrees_with(11, false)
}

#[test]
fn java_17() -> Result<()> {
    agrees_with(17, false)
}

#[test]
fn java_21() -> Result<()> {
    agrees_with(21, false).and(agrees_with(21, true))
}

#[test]
fn java_25() -> Result<()> {
    agrees_with(25, false).and(agrees_with(25, true))
}
