//! What an image's entry point and command start, through the shells, scripts and wrappers in front of it.

mod buildpacks;
mod launch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::files::{list_in_disk_order, read_limited, start_of};
use deployment::problem::not_understood;
use deployment::shell::{Script, Shell, UNKNOWN, assignment};
use deployment::{Place, Problem};
use loader::{Location, image_root};
use wildmatch::WildMatch;

pub use self::launch::{Launch, Program};
use crate::archive::Process;

const SHELLS: [&str; 5] = ["sh", "bash", "ash", "dash", "zsh"];
/// Programs that start their arguments after their own options, and how many other words they take first.
const WRAPPERS: [(&str, usize); 12] = [
    ("exec", 0),
    ("env", 0),
    ("nohup", 0),
    ("tini", 0),
    ("tini-static", 0),
    ("dumb-init", 0),
    ("catatonit", 0),
    ("busybox", 0),
    ("setpriv", 0),
    ("authbind", 0),
    ("gosu", 1),
    ("su-exec", 1),
];
const TOMCAT_SCRIPTS: [&str; 2] = ["catalina.sh", "startup.sh"];
/// What a script does to these is reported where it is not known.
const WATCHED: [&str; 6] =
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", "JAVA_OPTIONS", "CATALINA_OPTS", "CLASSPATH"];
const DEFAULT_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const LARGEST_SCRIPT: u64 = 1 << 20;
/// Scripts may start each other for ever.
const MOST_SCRIPTS: usize = 32;
const MOST_COMMANDS: usize = 10_000;

/// A program that is about to be started.
#[derive(Clone)]
struct Command {
    words: Vec<String>,
    variables: BTreeMap<String, String>,
    directory: PathBuf,
}

impl Command {
    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty() && !value.contains(UNKNOWN))
    }

    fn locate(&self, path: &str) -> PathBuf {
        image_root::join(&self.directory, path)
    }

    /// The file that a shell runs for `program`.
    fn program_file(&self, program: &str) -> Option<PathBuf> {
        if program.contains('/') {
            return Some(self.locate(program)).filter(|file| file.is_file());
        }
        let folders = self.variables.get("PATH").map_or(DEFAULT_PATH, String::as_str).split(':');
        folders.map(|folder| self.locate(&format!("{folder}/{program}"))).find(|file| file.is_file())
    }

    /// The name of its program, without the folder.
    fn name(&self) -> &str {
        self.words.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default()
    }

    /// Takes away the assignments and wrappers before the real program.
    fn unwrap(&mut self) {
        let mut words = std::mem::take(&mut self.words).into_iter().peekable();
        while let Some(word) = words.peek() {
            let name = word.rsplit('/').next().unwrap_or_default();
            if let Some((name, _, value)) = assignment(word) {
                self.variables.insert(name.to_owned(), value.to_owned());
                words.next();
            } else if let Some(&(_, others)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) {
                words.next();
                while words.next_if(|word| word.starts_with('-')).is_some() {}
                words.by_ref().take(others).for_each(drop);
            } else {
                break;
            }
        }
        self.words = words.collect();
    }
}

/// `java`, or one of Tomcat's scripts.
struct Found {
    command: Command,
    /// Whether no unknown condition leads to it.
    is_sure: bool,
}

#[derive(Default)]
struct Search {
    scripts: usize,
    commands: usize,
    problems: Vec<Problem>,
}

/// The error completes a message about the image.
pub(crate) fn find(root: &Path, process: &Process) -> Result<Launch, String> {
    let pairs = process.env.iter().flatten().filter_map(|variable| variable.split_once('='));
    let mut command = Command {
        words: process.entrypoint.iter().chain(&process.cmd).flatten().cloned().collect(),
        variables: pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        directory: image_root::join(root, process.working_dir.as_deref().unwrap_or("/")),
    };
    if buildpacks::is_launcher(&command) {
        command = buildpacks::process_of(command)?;
    }
    let mut search = Search::default();
    let found = search.follow(command.clone());
    let mut launch = match &found {
        Some(found) => Launch::of(&found.command),
        None => Launch::by_variables(&command),
    };
    if found.is_some_and(|found| !found.is_sure) {
        launch.assumed.push("the command that was found runs, although a script has it behind a condition.".to_owned());
    }
    launch.problems.extend(search.problems);
    Ok(launch)
}

impl Search {
    fn follow(&mut self, mut command: Command) -> Option<Found> {
        self.commands += 1;
        command.unwrap();
        let name = command.name();
        if name == "java" || TOMCAT_SCRIPTS.contains(&name) {
            let only_prints =
                matches!(command.words.last()?.as_str(), "-version" | "--version" | "version" | "configtest");
            return (!only_prints).then_some(Found { command, is_sure: true });
        }
        if SHELLS.contains(&name) {
            return self.follow_shell(command);
        }
        let file = command.program_file(command.words.first()?);
        if let Some(file) = file.filter(|file| start_of(file).starts_with(b"#!"))
            && let Some(found) = self.follow_file(&file, &command)
        {
            return Some(found);
        }
        // Whatever else an entry point does, it nearly always ends by starting its arguments.
        let is_launch =
            |word: &String| word.rsplit('/').next().is_some_and(|it| it == "java" || TOMCAT_SCRIPTS.contains(&it));
        let start = 1 + command.words[1..].iter().position(is_launch)?;
        if ["which", "command", "type", "readlink", "ls", "pgrep", "pkill", "ln", "cp", "sed"].contains(&command.name())
        {
            return None;
        }
        command.words.drain(..start);
        let found = self.follow(command)?;
        Some(Found { is_sure: false, ..found })
    }

    /// `sh -c TEXT NAME ARGUMENTS` or `sh FILE ARGUMENTS`.
    fn follow_shell(&mut self, mut command: Command) -> Option<Found> {
        let is_option = |word: &&String| word.starts_with(['-', '+']) || *word == "pipefail";
        let options = command.words[1..].iter().take_while(is_option).count();
        let has_text = command.words[1..=options].iter().any(|it| !it.starts_with("--") && it.contains('c'));
        command.words.drain(..=options);
        if has_text {
            let text = command.words.first()?.clone();
            let mut shell = shell_for(&command, command.words.get(2..).unwrap_or_default());
            return self.follow_text(&text, &mut shell, None);
        }
        if TOMCAT_SCRIPTS.contains(&command.name()) {
            return Some(Found { command, is_sure: true });
        }
        let script = command.words.first()?;
        let file =
            Some(command.locate(script)).filter(|file| file.is_file()).or_else(|| command.program_file(script))?;
        self.follow_file(&file, &command)
    }

    fn follow_file(&mut self, file: &Path, command: &Command) -> Option<Found> {
        // A jar with Boot's launch script in front starts itself.
        if start_of(file).windows(4).any(|bytes| bytes == b"PK\x03\x04") {
            let mut command = command.clone();
            let options = command.variable("JAVA_OPTS").unwrap_or_default().split_whitespace().map(str::to_owned);
            let jar = ["-jar".to_owned(), file.display().to_string()];
            let start: Vec<_> = ["java".to_owned()].into_iter().chain(options).chain(jar).collect();
            command.words.splice(..1, start);
            return Some(Found { command, is_sure: true });
        }
        let text = read_limited(file, LARGEST_SCRIPT).ok()?;
        self.follow_text(&String::from_utf8_lossy(&text), &mut shell_for(command, &command.words[1..]), Some(file))
    }

    /// The command that the script ends with: an earlier one may migrate a database.
    fn follow_text(&mut self, text: &str, shell: &mut Shell, file: Option<&Path>) -> Option<Found> {
        self.scripts += 1;
        let mut script = Script::new(text);
        let mut last = None::<Found>;
        while self.scripts <= MOST_SCRIPTS
            && self.commands <= MOST_COMMANDS
            && let Some(invocation) = shell.next_invocation(&mut script)
        {
            let words: Vec<&str> = invocation.words.iter().map(String::as_str).collect();
            let found = match words[..] {
                ["eval", ref rest @ ..] => self.follow_text(&rest.join(" "), shell, file),
                ["." | "source", other, ..] => self.follow_included(other, invocation.is_sure, shell),
                _ => {
                    let words = invocation.words.iter().map(|word| expand_pattern(word, &shell.directory)).collect();
                    self.follow(Command { words, variables: shell.environment(), directory: shell.directory.clone() })
                }
            };
            let Some(mut found) = found else { continue };
            // After `prepare && exec java`, a start that works has run both.
            found.is_sure &= invocation.is_sure || file.is_none();
            let is_final = invocation.is_sure && words[0] == "exec";
            if found.is_sure || words[0] == "exec" || last.as_ref().is_none_or(|last| !last.is_sure) {
                last = Some(found);
            }
            if is_final {
                break;
            }
        }
        for (line, doubt) in std::mem::take(&mut shell.variables.doubts) {
            let place = file.map(|file| Place::new(Location::new(file), Some(line)));
            self.problems
                .push(not_understood(format!("the image's start script is read, not run, and {doubt}"), place));
        }
        last
    }

    fn follow_included(&mut self, path: &str, is_sure: bool, shell: &mut Shell) -> Option<Found> {
        let file = image_root::join(&shell.directory, path);
        let text = read_limited(&file, LARGEST_SCRIPT).ok().filter(|_| is_sure)?;
        let own_doubts = std::mem::take(&mut shell.variables.doubts);
        let found = self.follow_text(&String::from_utf8_lossy(&text), shell, Some(&file));
        shell.variables.doubts = own_doubts;
        found
    }
}

fn shell_for(command: &Command, arguments: &[String]) -> Shell {
    let mut shell = Shell::new(command.variables.clone(), &WATCHED, command.directory.clone());
    shell.arguments = Some(arguments.to_vec());
    shell.knows_environment = true;
    shell
}

/// The first archive that a word such as `/app/*.jar` stands for; any other word as it is.
fn expand_pattern(word: &str, directory: &Path) -> String {
    let (folder, name) = word.rsplit_once('/').unwrap_or((".", word));
    if !name.contains(['*', '?']) || word.contains(':') || ![".jar", ".war"].iter().any(|it| name.ends_with(it)) {
        return word.to_owned();
    }
    let pattern = WildMatch::new(name);
    let names = list_in_disk_order(&image_root::join(directory, format!("{folder}/")));
    names
        .into_iter()
        .filter(|name| pattern.matches(name))
        .min()
        .map_or(word.to_owned(), |name| format!("{folder}/{name}"))
}
