//! Reads a shell script, and never runs it. Assignments and simple conditions are understood, and any other command is
//! handed to the caller.

mod variables;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use loader::image_root;

pub use self::variables::{MAX_VALUE_BYTES, Truth, UNKNOWN, Variables, both, is_tuning_option, not};
use self::words::{Command, ListOperator, Part, Word, is_name_character};

const HARMLESS_COMMANDS: [&str; 11] =
    [":", "chmod", "chown", "echo", "mkdir", "printf", "rm", "touch", "true", "ulimit", "umask"];

/// The commands of a script that are yet to be read.
pub struct Script {
    commands: std::vec::IntoIter<Command>,
    /// The line of a quote or bracket that is never closed.
    unclosed: Option<u32>,
    blocks: Vec<Block>,
    /// Whether the last command succeeded.
    status: Truth,
}

/// An `if`, a loop, a `case` or a function.
struct Block {
    /// Whether the commands that are being read run, as far as this block and those around it go.
    runs: Truth,
    /// Whether the next branch is reached.
    reaches_next: Truth,
}

/// A command that starts a program, or that the reader does not know.
pub struct Invocation {
    /// Expanded, and split as the shell splits them.
    pub words: Vec<String>,
    /// Whether it is known to run.
    pub is_sure: bool,
    pub line: u32,
}

/// What a script's commands work on.
#[derive(Clone, Debug)]
pub struct Shell {
    pub variables: Variables,
    /// `$1` and those after it, if they are known.
    pub arguments: Option<Vec<String>>,
    pub directory: PathBuf,
    /// Whether a variable that it does not have is known to be unset.
    pub knows_environment: bool,
    exported: BTreeSet<String>,
    exports_all: bool,
}

impl Script {
    pub fn new(text: &str) -> Self {
        let (commands, unclosed) = words::commands(&text.replace("\r\n", "\n").replace('\r', "\n"));
        Self { commands: commands.into_iter(), unclosed, blocks: Vec::new(), status: None }
    }

    fn runs(&self) -> Truth {
        self.blocks.last().map_or(Some(true), |block| block.runs)
    }

    /// Whether `word` is a keyword that another command may follow.
    fn keyword(&mut self, word: &str) -> bool {
        let (outer, status) = (self.runs(), self.status);
        match (word, self.blocks.last_mut()) {
            ("if", _) => self.blocks.push(Block { runs: outer, reaches_next: outer }),
            ("then", Some(block)) => {
                block.runs = both(block.reaches_next, status);
                block.reaches_next = both(block.reaches_next, not(status));
            }
            ("elif" | "else", Some(block)) => block.runs = block.reaches_next,
            ("do" | "{", _) => self.blocks.push(Block { runs: both(outer, None), reaches_next: None }),
            ("fi" | "done" | "esac" | "}", _) => drop(self.blocks.pop()),
            // A pattern of a `case`, or the name of a function.
            _ => return word.ends_with(')') && !word.contains('='),
        }
        true
    }
}

/// What came of a simple command.
enum Handled {
    /// With whether it succeeded.
    Here(Truth),
    ByCaller,
}

impl Shell {
    /// A shell in `directory`, whose environment has `values`. See [`Variables::new`].
    pub fn new(values: BTreeMap<String, String>, watched: &'static [&'static str], directory: PathBuf) -> Self {
        Self {
            exported: values.keys().cloned().collect(),
            variables: Variables::new(values, watched),
            arguments: None,
            directory,
            knows_environment: false,
            exports_all: false,
        }
    }

    /// The variables that a program gets if the shell starts it now.
    pub fn environment(&self) -> BTreeMap<String, String> {
        let exported = self.variables.values.iter().filter(|(name, _)| self.exported.contains(*name));
        exported.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// Reads `script` up to its next command that may run and that is not the shell's own.
    pub fn next_invocation(&mut self, script: &mut Script) -> Option<Invocation> {
        while let Some(command) = script.commands.next() {
            let words: Vec<String> = command.words.iter().map(|word| self.expand(word)).collect();
            let keywords = words.iter().take_while(|word| script.keyword(word)).count();
            let words: Vec<&str> = words[keywords..].iter().map(String::as_str).collect();
            let before = script.status;
            let reached = match command.operator {
                ListOperator::Sequence => Some(true),
                ListOperator::And => before,
                ListOperator::Or => not(before),
            };
            let runs = both(script.runs(), reached);
            let handled = self.simple_command(&words, &command.words[keywords..], runs, command.line, script);
            let status = if let Handled::Here(status) = handled { status } else { None };
            script.status = match command.operator {
                ListOperator::Sequence => status,
                ListOperator::And => both(before, status),
                ListOperator::Or => not(both(not(before), not(status))),
            };
            if matches!(handled, Handled::ByCaller) {
                let words = self.fields(&command.words[keywords..]);
                return Some(Invocation { words, is_sure: runs.is_some(), line: command.line });
            }
        }
        if let Some(line) = script.unclosed.take() {
            self.variables.doubt(line, "a quote or bracket is never closed");
        }
        None
    }

    fn simple_command(
        &mut self,
        words: &[&str],
        written: &[Word],
        runs: Truth,
        line: u32,
        script: &mut Script,
    ) -> Handled {
        match words {
            ["case", ..] => script.blocks.push(Block { runs: both(runs, None), reaches_next: None }),
            ["function", .., "{"] => drop(script.keyword("{")),
            ["[", test @ .., "]"] | ["[[", test @ .., "]]"] | ["test", test @ ..] => {
                return Handled::Here(self.evaluate(test));
            }
            _ if runs == Some(false) => {}
            ["for", name, ..] => self.variables.assign(name, &UNKNOWN.to_string(), None, line),
            ["unset", names @ ..] => names.iter().for_each(|name| self.variables.assign(name, "", runs, line)),
            ["export", rest @ ..] => {
                self.exported.extend(rest.iter().map(|word| assignment(word).map_or(*word, |it| it.0).to_owned()));
                self.assignments(rest, runs, line);
                return Handled::Here(Some(true));
            }
            ["readonly" | "declare" | "local", rest @ ..] => self.assignments(rest, runs, line),
            _ if words.iter().all(|word| assignment(word).is_some()) => self.assignments(words, runs, line),
            ["cd", folder] if runs.is_some() && !folder.contains(UNKNOWN) => {
                self.directory = image_root::join(&self.directory, folder);
                return Handled::Here(self.directory.is_dir().then_some(true));
            }
            ["set", "--", ..] if runs.is_some() => self.arguments = Some(self.fields(&written[2..])),
            ["set", options @ ..] => self.exports_all |= options.contains(&"-a") || options.contains(&"allexport"),
            ["shift"] if runs.is_some() => {
                self.arguments.iter_mut().for_each(|all| _ = all.drain(..all.len().min(1)));
            }
            ["cd" | "while" | "until" | "function", ..] => {}
            [name, ..] if HARMLESS_COMMANDS.contains(name) => {}
            _ => return Handled::ByCaller,
        }
        Handled::Here(None)
    }

    fn assignments(&mut self, words: &[&str], runs: Truth, line: u32) {
        for word in words {
            let Some((name, appends, value)) = assignment(word) else {
                // A bare name, or an option such as `-x`.
                if !word.chars().all(is_name_character) && word.len() != 2 {
                    self.variables.doubt(line, "this line is not understood");
                }
                continue;
            };
            let before = if appends { self.variables.get(name) } else { "" };
            self.variables.assign(name, &format!("{before}{value}"), runs, line);
            if self.exports_all {
                self.exported.insert(name.to_owned());
            }
        }
    }

    /// `None` if it is not known.
    fn value_of(&self, name: &str) -> Option<&str> {
        if let Ok(position @ 1..) = name.parse::<usize>() {
            return Some(self.arguments.as_ref()?.get(position - 1).map_or("", String::as_str));
        }
        // These are the shell's own, and no environment has them.
        let is_unset =
            self.knows_environment && !["0", "PWD", "HOME", "HOSTNAME", "RANDOM", "BASH_SOURCE"].contains(&name);
        self.variables.values.get(name).map(String::as_str).or(is_unset.then_some(""))
    }

    fn expand(&self, word: &[Part]) -> String {
        let mut text = String::new();
        for part in word {
            match part {
                Part::Text(literal) => text.push_str(literal),
                _ if text.len() > MAX_VALUE_BYTES || self.variables.is_spent() => return text + &UNKNOWN.to_string(),
                Part::Unknown => text.push(UNKNOWN),
                Part::Arguments => text += &self.arguments.as_ref().map_or(UNKNOWN.to_string(), |all| all.join(" ")),
                Part::Variable { name, operator, .. } => {
                    let value = self.value_of(name);
                    match (operator, value.is_some_and(|value| !value.is_empty())) {
                        (Some(('-', word)), false) | (Some(('+', word)), true) => text.push_str(&self.expand(word)),
                        (Some(('+', _)), false) => {}
                        _ => text.push_str(value.unwrap_or(&UNKNOWN.to_string())),
                    }
                }
            }
        }
        text
    }

    /// The words after field splitting, in which an unquoted variable may give any number of them.
    fn fields(&self, words: &[Word]) -> Vec<String> {
        let mut fields = Vec::new();
        let mut bytes = 0;
        for word in words {
            if let Some(arguments) = self.arguments.as_ref().filter(|_| words::is_all_arguments(word)) {
                bytes += arguments.iter().map(|argument| argument.len() + 1).sum::<usize>();
                fields.extend(arguments.iter().cloned());
            } else {
                bytes += self.split_into(&mut fields, word);
            }
            if bytes > MAX_VALUE_BYTES {
                return vec![UNKNOWN.to_string()];
            }
        }
        fields
    }

    /// Says how many bytes it has added.
    fn split_into(&self, fields: &mut Vec<String>, word: &[Part]) -> usize {
        let mut field = None::<String>;
        let mut bytes = 0;
        for part in word {
            let text = self.expand(std::slice::from_ref(part));
            bytes += text.len() + 1;
            if bytes > MAX_VALUE_BYTES {
                break;
            }
            if !matches!(part, Part::Variable { is_quoted: false, .. }) {
                field.get_or_insert_default().push_str(&text);
                continue;
            }
            for character in text.chars() {
                if character.is_ascii_whitespace() {
                    fields.extend(field.take());
                } else {
                    field.get_or_insert_default().push(character);
                }
            }
        }
        fields.extend(field);
        bytes
    }

    /// The result of `test`.
    fn evaluate(&self, test: &[&str]) -> Truth {
        match test {
            _ if test.iter().any(|word| word.contains(UNKNOWN)) => None,
            ["!", rest @ ..] if rest.len() <= 3 => not(self.evaluate(rest)),
            ["-z", text] => Some(text.is_empty()),
            ["-n", text] | [text] => Some(!text.is_empty()),
            ["-e" | "-f" | "-r" | "-x" | "-d", ""] => Some(false),
            ["-e" | "-f" | "-r" | "-x", path] => Some(image_root::join(&self.directory, path).exists()),
            ["-d", path] => Some(image_root::join(&self.directory, path).is_dir()),
            [one, "=" | "==", other] => Some(one == other),
            [one, "!=", other] => Some(one != other),
            _ => None,
        }
    }
}

/// The name, whether the value is appended, and the value.
pub fn assignment(word: &str) -> Option<(&str, bool, &str)> {
    let (target, value) = word.split_once('=')?;
    let name = target.strip_suffix('+').unwrap_or(target);
    (!name.is_empty() && name.chars().all(is_name_character)).then_some((name, name != target, value))
}
