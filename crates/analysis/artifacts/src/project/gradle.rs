//! The modules of a Gradle project. A script is a program, so this knows only the usual ways to write one.

use std::path::Path;
use std::sync::LazyLock;

use deployment::{InputError, files};
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::{Module, Project, newest_in};
use crate::{Dependency, Identity, Need};

const SCRIPTS: [&str; 2] = ["build.gradle.kts", "build.gradle"];
const NO_MODULES: [&str; 6] = ["build", "buildSrc", "node_modules", "out", "src", "target"];
const DEEPEST_MODULE: usize = 5;
const MAX_BYTES: u64 = 4 << 20;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^|\s)(?://.*|/\*(?s:.*?)\*/)"));
static WAR_PLUGIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)(?:\bid|\bplugin\s*[:=])\s*\(?\s*['"]war['"]|plugins\s*\{[^}]*?(?:^|[\s;])`?war`?[\s;}]"#)
});
static BOOT_PLUGIN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\bid|\bplugin\s*[:=])\s*\(?\s*['"]org\.springframework\.boot['"].*"#));
/// In the order in which they override each other.
static RELEASES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let value = r#"(?:\s*=|\.set\()?\s*(?:JavaVersion\.VERSION_|JavaVersion\.toVersion\()?['"]?(\d[\d._]*)"#;
    let toolchain = r#"(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*['"]?(\d+)"#;
    [
        pattern(&format!(r"\brelease{value}")),
        pattern(&format!("targetCompatibility{value}")),
        pattern(&format!("sourceCompatibility{value}")),
        pattern(toolchain),
    ]
});
static DEPENDENCY: LazyLock<Regex> = LazyLock::new(|| {
    let configuration = "api|compile|implementation|runtime|runtimeOnly|compileOnly|providedCompile|providedRuntime";
    pattern(&format!(r#"\b({configuration})[\s(]+['"]([\w.-]+):([\w.-]+)(?::([\w.+-]+)(?:!!)?['"])?"#))
});

pub(super) fn modules(project: &Project) -> Result<Vec<Module>, InputError> {
    let may_hold_modules = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || (entry.file_type().is_dir() && !name.starts_with('.') && !NO_MODULES.contains(&&*name))
    };
    let walk = WalkDir::new(&project.folder).max_depth(DEEPEST_MODULE).sort_by_file_name();
    let mut modules = Vec::new();
    for folder in walk.into_iter().filter_entry(may_hold_modules).flatten() {
        modules.extend(module(folder.path())?);
    }
    Ok(modules)
}

/// `None` for a folder that is no module, or one that makes no application.
fn module(folder: &Path) -> Result<Option<Module>, InputError> {
    let Some(file) = script_in(folder) else { return Ok(None) };
    let script = read(&file)?;
    let libs = folder.join("build/libs");
    // A plugin of the build's own may apply the war plugin.
    let war = newest_in(&libs, "war");
    let is_war = war.is_some() || WAR_PLUGIN.is_match(&script);
    let is_applied = |line: regex::Match| !line.as_str().contains("apply false");
    if !is_war && !BOOT_PLUGIN.find_iter(&script).any(is_applied) {
        return Ok(None);
    }

    // The root's script often configures all modules.
    let module = Project { folder: folder.to_owned(), file: file.clone(), tool: crate::Tool::Gradle };
    let scripts = module.folders_upwards().filter_map(script_in).filter_map(|file| read(&file).ok());
    let java = scripts.into_iter().find_map(|script| java_release(&script));
    let output = if is_war { war } else { newest_in(&libs, "jar") };
    Ok(Some(Module { file, output, java, is_war, dependencies: dependencies(&script) }))
}

fn script_in(folder: &Path) -> Option<std::path::PathBuf> {
    SCRIPTS.into_iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// The script without its comments.
fn read(file: &Path) -> Result<String, InputError> {
    let bytes = files::read_limited(file, MAX_BYTES);
    let bytes = bytes.map_err(|error| InputError::in_file(file, format!("cannot be read: {error}")))?;
    Ok(COMMENT.replace_all(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'), "\n").into_owned())
}

fn java_release(script: &str) -> Option<String> {
    RELEASES.iter().find_map(|pattern| Some(pattern.captures(script)?[1].replace('_', ".")))
}

fn dependencies(script: &str) -> Vec<Dependency> {
    let dependency = |found: regex::Captures| {
        let is_packaged = &found[1] != "compileOnly" && !found[1].starts_with("provided");
        Dependency {
            identity: Identity {
                group: Some(found[2].to_owned()),
                name: found[3].to_owned(),
                version: found.get(4).map(|version| version.as_str().to_owned()),
            },
            need: if is_packaged { Need::Required } else { Need::Optional },
            exclusions: Vec::new(),
        }
    };
    DEPENDENCY.captures_iter(script).map(dependency).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_is_found_however_it_is_written() {
        for (script, release) in [
            ("java { toolchain { languageVersion = JavaLanguageVersion.of(21) } }", "21"),
            ("sourceCompatibility = '1.8'", "1.8"),
            ("java.targetCompatibility = JavaVersion.VERSION_1_8", "1.8"),
            ("targetCompatibility 11", "11"),
            ("kotlin { jvmToolchain(21) }\ntasks.compileJava { options.release.set(17) }", "17"),
        ] {
            assert_eq!(java_release(script).as_deref(), Some(release), "{script}");
        }
    }

    #[test]
    fn the_war_plugin_is_found_however_it_is_applied() {
        for script in ["plugins { id 'war' }", "plugins {\n java\n war\n}", "apply plugin: \"war\"", "id(\"war\")"] {
            assert!(WAR_PLUGIN.is_match(script), "{script}");
        }
        assert!(!WAR_PLUGIN.is_match("plugins { id 'java' }\ndescription = 'no war here'"));
    }
}
