//! The server or program that a command starts, and the JVM's options.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::Problem;
use deployment::files::canonical;
use deployment::problem::not_understood;
use deployment::shell::{UNKNOWN, assignment, is_tuning_option};

use super::Command;

const TOMCAT_MAIN: &str = "org.apache.catalina.startup.Bootstrap";

/// What an image starts.
#[derive(Debug)]
pub struct Launch {
    pub program: Program,
    pub environment: BTreeMap<String, String>,
    pub directory: PathBuf,
    /// The `java` that the command runs, if the image has that file.
    pub java: Option<PathBuf>,
    /// What is taken for granted, a sentence each.
    pub assumed: Vec<String>,
    pub problems: Vec<Problem>,
}

#[derive(Debug)]
pub enum Program {
    /// Its options are in the environment, as catalina.sh takes them.
    Tomcat {
        home: PathBuf,
        base: PathBuf,
    },
    Jetty {
        home: PathBuf,
        base: PathBuf,
        options: Vec<String>,
    },
    /// With the words after `java`.
    Java(Vec<String>),
    /// With why no Java program was found. The image may still be one to add a program to.
    Unknown(String),
}

impl Launch {
    fn new(program: Program, command: &Command) -> Self {
        let known = command.variables.iter().filter(|(_, value)| **value != UNKNOWN.to_string());
        Self {
            program,
            environment: known.map(|(name, value)| (name.clone(), value.clone())).collect(),
            directory: command.directory.clone(),
            java: None,
            assumed: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// `command` runs `java`, or one of Tomcat's scripts.
    pub(super) fn of(command: &Command) -> Self {
        let file = command.program_file(&command.words[0]);
        if command.name() == "java" {
            return Self { java: file, ..Self::of_java(command) };
        }
        let beside_script = file.and_then(|script| Some(canonical(&script).parent()?.parent()?.to_owned()));
        match command.variable("CATALINA_HOME").map(|home| command.locate(home)).or(beside_script) {
            Some(home) => Self::new(tomcat(home, command.variable("CATALINA_BASE"), command), command),
            None => Self::new(Program::Unknown(format!("it runs {}, which it does not have", command.name())), command),
        }
    }

    fn of_java(command: &Command) -> Self {
        let (unknown, words): (Vec<_>, Vec<_>) =
            command.words[1..].iter().cloned().partition(|it| it.contains(UNKNOWN));
        let takes_path = |flag: &str| ["-jar", "-cp", "-classpath", "--class-path"].contains(&flag);
        if command.words.windows(2).any(|pair| takes_path(&pair[0]) && pair[1].contains(UNKNOWN)) {
            let why = "only running its script would tell which files it gives to `java`".to_owned();
            return Self::new(Program::Unknown(why), command);
        }
        let property = |name: &str| words.iter().rev().find_map(|word| word.strip_prefix(&format!("-D{name}=")));
        let start_jar = words.windows(2).find(|pair| pair[0] == "-jar").map(|pair| command.locate(&pair[1]));
        let jetty_home = start_jar.as_deref().filter(|jar| jar.ends_with("start.jar")).and_then(Path::parent);

        let mut launch = if words.iter().any(|word| word == TOMCAT_MAIN) {
            let home = command.locate(property("catalina.home").unwrap_or("."));
            let mut launch = Self::new(tomcat(home, property("catalina.base"), command), command);
            // Without catalina.sh, only the command's own options count.
            let options = words.iter().take_while(|word| *word != TOMCAT_MAIN).map(String::as_str);
            launch.environment.insert("CATALINA_OPTS".to_owned(), shlex::try_join(options).unwrap_or_default());
            launch.environment.remove("JAVA_OPTS");
            launch
        } else if let Some(home) = jetty_home.filter(|home| home.join("modules").is_dir() || home.join("lib").is_dir())
        {
            let base = command.locate(property("jetty.base").or(command.variable("JETTY_BASE")).unwrap_or("."));
            let options = words.iter().take_while(|word| *word != "-jar").cloned().collect();
            Self::new(jetty(home, &base, options, command), command)
        } else {
            Self::new(Program::Java(words.clone()), command)
        };
        if unknown.iter().any(|word| !is_tuning_option(word)) {
            let summary = "an argument of `java` comes from a command in the image's script: it is left out";
            launch.problems.push(not_understood(summary, None));
        }
        launch
    }

    /// For a command that is not understood, the server that the variables name.
    pub(super) fn by_variables(command: &Command) -> Self {
        let folder = |name| command.variable(name).map(|path| command.locate(path)).filter(|folder| folder.is_dir());
        let (program, name) = if let Some(home) = folder("CATALINA_HOME") {
            (tomcat(home, command.variable("CATALINA_BASE"), command), "CATALINA_HOME")
        } else if let Some(home) = folder("JETTY_HOME") {
            (
                jetty(&home, &folder("JETTY_BASE").unwrap_or(command.directory.clone()), Vec::new(), command),
                "JETTY_HOME",
            )
        } else {
            // An argument or an assignment may be a password.
            let why = match command.words.first().filter(|word| assignment(word).is_none()) {
                Some(program) => format!(
                    "`{}` starts no Java program that can be found without running it",
                    program.split(' ').next().unwrap_or_default()
                ),
                None => "it has no command that starts Java".to_owned(),
            };
            return Self::new(Program::Unknown(why), command);
        };
        let mut launch = Self::new(program, command);
        launch.assumed.push(format!("the image starts the server in {name}, although its command does not show that."));
        launch
    }

    /// `words`, with what the JVM and its launcher take from the environment on Java `release`.
    pub fn with_options_of_environment(&self, words: &[String], release: u16) -> Vec<String> {
        let words_of = |name: &str| shlex::Shlex::new(self.environment.get(name).map_or("", String::as_str));
        let mut all: Vec<_> = words_of("JAVA_TOOL_OPTIONS").collect();
        if release >= 9 {
            all.extend(words_of("JDK_JAVA_OPTIONS"));
        }
        all.extend(words_of("_JAVA_OPTIONS"));
        if let Some(class_path) = self.environment.get("CLASSPATH").filter(|it| !it.is_empty()) {
            all.push(format!("--class-path={class_path}"));
        }
        all.retain(|word| !word.contains(UNKNOWN));
        [all, words.to_vec()].concat()
    }
}

fn tomcat(home: PathBuf, base: Option<&str>, command: &Command) -> Program {
    let home = canonical(&home);
    let base = base.map_or(home.clone(), |base| canonical(&command.locate(base)));
    Program::Tomcat { home, base }
}

/// The script of Jetty's own image adds JAVA_OPTIONS.
fn jetty(home: &Path, base: &Path, mut options: Vec<String>, command: &Command) -> Program {
    let added = command.variable("JAVA_OPTIONS").unwrap_or_default().split_whitespace().map(str::to_owned);
    options.splice(..0, added);
    Program::Jetty { home: canonical(home), base: canonical(base), options }
}
