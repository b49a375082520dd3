//! The arguments of the `java` launcher.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use deployment::{InputError, Place};
use loader::{JvmOptions, Location};

use crate::launcher::argument_files;

const CLASS_PATH_FLAGS: [&str; 3] = ["-cp", "-classpath", "--class-path"];
/// The other options whose value is the next word.
const FLAGS_WITH_VALUE: [&str; 10] = [
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--limit-modules",
    "--patch-module",
    "--enable-native-access",
];
const LARGEST_ARGUMENT_FILE: u64 = 16 << 20;

/// What is to be started.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) enum Main {
    Class(String),
    Jar(PathBuf),
    /// The one that the options name.
    Module,
}

/// A `java` command, without the word `java`.
#[derive(Clone, Debug)]
pub struct CommandLine {
    /// Whether the command asks the JVM to log each class that it loads.
    pub logs_classes: bool,
    pub(crate) directory: PathBuf,
    pub(crate) options: JvmOptions,
    pub(crate) class_path: Vec<PathBuf>,
    pub(crate) main: Main,
    pub(crate) arguments: Vec<String>,
}

impl CommandLine {
    /// Reads `words` as the launcher does when it is started in `directory`, with no `CLASSPATH` set.
    pub fn parse(words: &[String], directory: &Path) -> Result<Self, InputError> {
        let mut words = Words { pending: words.iter().map(|word| (word.clone(), true)).collect(), directory };
        let (mut flags, mut class_path) = (Vec::new(), None);
        let main = loop {
            let Some(word) = words.next()? else {
                return Err(
                    InputError::new("nothing to run").with_help("end with a main class, -jar FILE or -m MODULE")
                );
            };
            let mut value = || words.next()?.ok_or_else(|| InputError::new(format!("{word} needs a value")));
            match (word.as_str(), word.split_once('=')) {
                ("-jar", _) => break Main::Jar(directory.join(value()?)),
                ("-m" | "--module", _) => {
                    flags.push(format!("--module={}", value()?));
                    break Main::Module;
                }
                (_, Some(("--module", _))) => {
                    flags.push(word);
                    break Main::Module;
                }
                (_, Some(("--class-path" | "-Djava.class.path", list))) => class_path = Some(list.to_owned()),
                (flag, _) if CLASS_PATH_FLAGS.contains(&flag) => class_path = Some(value()?),
                (flag, _) if FLAGS_WITH_VALUE.contains(&flag) => flags.extend([word.clone(), value()?]),
                (flag, _) if flag.starts_with('-') => flags.push(word),
                (source, _) if source.ends_with(".java") && directory.join(source).is_file() => {
                    return Err(InputError::new(format!("{source} is a source file"))
                        .with_help("compile it, and name its class"));
                }
                _ => break Main::Class(word),
            }
        };
        let mut options = JvmOptions::default();
        options.apply(&flags, directory).map_err(InputError::new)?;
        let class_path = match (&main, class_path) {
            (Main::Jar(jar), _) => vec![jar.clone()],
            (Main::Module, None) => Vec::new(),
            (_, list) => std::env::split_paths(&list.unwrap_or_default())
                .flat_map(|entry| expand(directory.join(entry)))
                .collect(),
        };
        let logs_classes = flags
            .iter()
            .any(|flag| matches!(&flag[..], "-verbose" | "-verbose:class") || flag.starts_with("-Xlog:class+load"));
        let arguments = words.pending.into_iter().map(|word| word.0).collect();
        Ok(Self { logs_classes, directory: directory.to_owned(), options, class_path, main, arguments })
    }
}

struct Words<'a> {
    /// Each with whether it may name an argument file, which those inside one may not.
    pending: VecDeque<(String, bool)>,
    directory: &'a Path,
}

impl Words<'_> {
    fn next(&mut self) -> Result<Option<String>, InputError> {
        while let Some((word, may_name_file)) = self.pending.pop_front() {
            match word.strip_prefix('@').filter(|_| may_name_file) {
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.to_owned())),
                Some(file) => read_words(&self.directory.join(file))?
                    .into_iter()
                    .rev()
                    .for_each(|word| self.pending.push_front((word, false))),
                None => return Ok(Some(word)),
            }
        }
        Ok(None)
    }
}

fn read_words(file: &Path) -> Result<Vec<String>, InputError> {
    let error = |problem: String| InputError::new(problem).at(Place::new(Location::new(file), None));
    let metadata = file.metadata().map_err(|cause| error(format!("cannot open the argument file: {cause}")))?;
    if !metadata.is_file() || metadata.len() > LARGEST_ARGUMENT_FILE {
        return Err(error("an argument file must be a plain file of at most 16 MiB".to_owned()));
    }
    let text =
        std::fs::read_to_string(file).map_err(|cause| error(format!("cannot read the argument file: {cause}")))?;
    if text.starts_with('\u{feff}') {
        return Err(error(
            "the file starts with a byte order mark, which java takes as part of the first word".to_owned(),
        ));
    }
    Ok(argument_files::words(&text))
}

/// An entry that ends in `*` stands for the jars of its folder, in the order in which the disk lists them.
fn expand(entry: PathBuf) -> Vec<PathBuf> {
    let Some(folder) = entry.parent().filter(|_| entry.ends_with("*") && !entry.exists()) else { return vec![entry] };
    let files = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "jar" || extension == "JAR")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<CommandLine, InputError> {
        CommandLine::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>(), Path::new("work"))
    }

    #[test]
    fn what_follows_the_main_class_belongs_to_the_program() {
        let command = parse("-Xmx1g -cp lib -Da=b demo.Main -cp @x").unwrap();
        assert_eq!(command.main, Main::Class("demo.Main".to_owned()));
        assert_eq!(command.class_path, [Path::new("work/lib")]);
        assert_eq!(command.options.property("a"), Some("b"));
        assert_eq!(command.arguments, ["-cp", "@x"]);
    }

    #[test]
    fn a_missing_value_is_named() {
        assert_eq!(parse("-Da=b -cp").unwrap_err().message, "-cp needs a value");
    }
}
