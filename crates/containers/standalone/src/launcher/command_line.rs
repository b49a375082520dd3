//! The arguments of the `java` launcher.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use deployment::files::list_in_disk_order;
use deployment::{InputError, Place};
use loader::{JvmOptions, Location, image_root};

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
    /// The paths of one group are in the order of the disk.
    pub(crate) class_path: Vec<Vec<PathBuf>>,
    /// The folders on the class path that are the layers of one extracted archive.
    pub(crate) layers: Vec<PathBuf>,
    pub(crate) main: Main,
    pub(crate) arguments: Vec<String>,
}

impl CommandLine {
    /// A command with no options or arguments.
    pub(crate) fn new(directory: &Path, class_path: Vec<Vec<PathBuf>>, main: Main) -> Self {
        Self {
            logs_classes: false,
            directory: directory.to_owned(),
            options: JvmOptions::default(),
            class_path,
            layers: Vec::new(),
            main,
            arguments: Vec::new(),
        }
    }

    /// This command's options and arguments, with the program of `other`.
    pub fn starting(self, other: Self) -> Self {
        let arguments = if other.arguments.is_empty() { self.arguments } else { other.arguments };
        Self { class_path: other.class_path, layers: other.layers, main: other.main, arguments, ..self }
    }

    /// What it starts, without any option or argument.
    pub fn describe_main(&self) -> String {
        match &self.main {
            Main::Class(name) => format!("the class {name}"),
            Main::Jar(jar) => Location::new(jar).to_string(),
            Main::Module => format!("the module {}", self.options.main_module().unwrap_or_default().0),
        }
    }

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
                ("-jar", _) => break Main::Jar(image_root::join(directory, value()?)),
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
                (source, _) if source.ends_with(".java") && image_root::join(directory, source).is_file() => {
                    return Err(InputError::new(format!("{source} is a source file"))
                        .with_help("compile it, and name its class"));
                }
                _ => break Main::Class(word),
            }
        };
        let mut options = JvmOptions::default();
        options.apply(&flags, directory).map_err(InputError::new)?;
        let class_path = match (&main, class_path) {
            (Main::Jar(jar), _) => vec![vec![jar.clone()]],
            (Main::Module, None) => Vec::new(),
            (_, list) => std::env::split_paths(&list.unwrap_or_default())
                .map(|entry| expand(image_root::join(directory, entry)))
                .collect(),
        };
        let logs_classes = flags
            .iter()
            .any(|flag| matches!(&flag[..], "-verbose" | "-verbose:class") || flag.starts_with("-Xlog:class+load"));
        let arguments = words.pending.into_iter().map(|word| word.0).collect();
        Ok(Self { logs_classes, options, arguments, ..Self::new(directory, class_path, main) })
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
                Some(file) => read_words(&image_root::join(self.directory, file))?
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
    let files = list_in_disk_order(folder).into_iter().map(|name| folder.join(name));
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
        assert_eq!(command.class_path, [[Path::new("work/lib")]]);
        assert_eq!(command.options.property("a"), Some("b"));
        assert_eq!(command.arguments, ["-cp", "@x"]);
    }

    #[test]
    fn a_missing_value_is_named() {
        assert_eq!(parse("-Da=b -cp").unwrap_err().message, "-cp needs a value");
    }
}
