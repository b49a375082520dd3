//! What bin/setenv.sh gives the JVM. The script is read, never run: assignments and simple conditions are
//! understood, and anything else that could change the result is reported.

mod words;

use std::collections::BTreeMap;
use std::path::Path;

use deployment::problem::not_understood;
use deployment::{Place, Problem};
use loader::Location;

use self::words::{Command, ListOperator, Part, Word, is_name_character};

/// Stands for text that only running the script would give.
const UNKNOWN: char = '\u{fffc}';
const MAX_VALUE_BYTES: usize = 1 << 20;
/// In the order in which the JVM takes them in.
const OPTION_VARIABLES: [&str; 5] =
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", "CATALINA_OPTS", "_JAVA_OPTIONS"];
const PATH_VARIABLES: [&str; 2] = ["CLASSPATH", "JAVA_ENDORSED_DIRS"];
/// Options that do not bear on class loading, whatever their value.
const TUNING_OPTIONS: [&str; 5] = ["-Xm", "-Xss", "-XX:", "-Xlog", "-agentlib:jdwp"];
const HARMLESS_COMMANDS: [&str; 13] =
    [":", "cd", "chmod", "chown", "echo", "mkdir", "printf", "rm", "set", "touch", "true", "ulimit", "umask"];

/// The variables after the script. Those that Tomcat reads start out empty.
#[derive(Default, Debug)]
pub(crate) struct Setenv {
    variables: BTreeMap<String, String>,
}

impl Setenv {
    pub(crate) fn read(script: &str, file: &Location, [base, home]: [&Path; 2], problems: &mut Vec<Problem>) -> Self {
        let mut reader = Reader::default();
        let variables = &mut reader.setenv.variables;
        variables.extend(OPTION_VARIABLES.iter().chain(&PATH_VARIABLES).map(|name| (name.to_string(), String::new())));
        variables.insert("CATALINA_BASE".to_owned(), base.display().to_string());
        variables.insert("CATALINA_HOME".to_owned(), home.display().to_string());

        let (commands, unclosed) = words::commands(&script.replace("\r\n", "\n").replace('\r', "\n"));
        commands.iter().for_each(|command| reader.command(command));
        reader.doubts.extend(unclosed.map(|line| (line, "a quote or bracket is never closed".to_owned())));
        // The script's own text is not quoted, since it may hold a password.
        problems.extend(reader.doubts.into_iter().map(|(line, doubt)| {
            not_understood(
                format!("setenv.sh is read, not run, and {doubt}"),
                Some(Place::new(file.clone(), Some(line))),
            )
        }));
        reader.setenv
    }

    fn get(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    /// The JVM's options, split as the `eval` in catalina.sh splits them.
    pub(crate) fn options(&self, release: u16) -> Vec<String> {
        let names = OPTION_VARIABLES.iter().filter(|&&name| release >= 9 || name != "JDK_JAVA_OPTIONS");
        let mut options: Vec<String> = names.flat_map(|name| shlex::Shlex::new(self.get(name))).collect();
        options.retain(|option| !option.contains(UNKNOWN));
        options
    }

    pub(crate) fn class_path(&self) -> Vec<String> {
        let entries = self.get("CLASSPATH").split(':');
        entries.filter(|entry| !entry.is_empty() && !entry.contains(UNKNOWN)).map(str::to_owned).collect()
    }

    pub(crate) fn endorsed_folders(&self) -> Option<String> {
        Some(self.get("JAVA_ENDORSED_DIRS")).filter(|it| !it.is_empty() && !it.contains(UNKNOWN)).map(str::to_owned)
    }
}

/// True, false, or not known.
type Truth = Option<bool>;

fn both(one: Truth, other: Truth) -> Truth {
    if one == Some(false) || other == Some(false) { Some(false) } else { one.and(other) }
}

fn not(truth: Truth) -> Truth {
    truth.map(|it| !it)
}

/// An `if`, a loop, a `case` or a function.
struct Block {
    /// Whether the commands that are being read run, as far as this block and those around it go.
    runs: Truth,
    /// Whether the next branch is reached.
    reaches_next: Truth,
}

#[derive(Default)]
struct Reader {
    setenv: Setenv,
    blocks: Vec<Block>,
    /// Whether the last command succeeded.
    status: Truth,
    /// By line, so that a line is reported once.
    doubts: BTreeMap<u32, String>,
}

impl Reader {
    fn runs(&self) -> Truth {
        self.blocks.last().map_or(Some(true), |block| block.runs)
    }

    fn command(&mut self, command: &Command) {
        let words: Vec<String> = command.words.iter().map(|word| self.expand(word)).collect();
        let keywords = words.iter().take_while(|word| self.keyword(word)).count();
        let words: Vec<&str> = words[keywords..].iter().map(String::as_str).collect();
        let before = self.status;
        let reached = match command.operator {
            ListOperator::Sequence => Some(true),
            ListOperator::And => before,
            ListOperator::Or => not(before),
        };
        let status = self.simple_command(&words, both(self.runs(), reached), command.line);
        self.status = match command.operator {
            ListOperator::Sequence => status,
            ListOperator::And => both(before, status),
            ListOperator::Or => not(both(not(before), not(status))),
        };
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

    fn simple_command(&mut self, words: &[&str], runs: Truth, line: u32) -> Truth {
        match words {
            ["case", ..] => self.blocks.push(Block { runs: both(runs, None), reaches_next: None }),
            ["function", .., "{"] => drop(self.keyword("{")),
            ["[", test @ .., "]"] | ["[[", test @ .., "]]"] | ["test", test @ ..] => return evaluate(test),
            _ if runs == Some(false) => {}
            ["for", name, ..] => self.assign(name, &UNKNOWN.to_string(), None, line),
            ["unset", names @ ..] => names.iter().for_each(|name| self.assign(name, "", runs, line)),
            ["export" | "readonly" | "declare" | "local", rest @ ..] => self.assignments(rest, runs, line),
            _ if words.iter().all(|word| assignment(word).is_some()) => self.assignments(words, runs, line),
            ["while" | "until" | "function", ..] => {}
            [name, ..] if HARMLESS_COMMANDS.contains(name) => {}
            ["." | "source", ..] => self.doubt(line, "the file that this line runs may set more options".to_owned()),
            _ => self.doubt(line, "this line is not understood".to_owned()),
        }
        None
    }

    fn assignments(&mut self, words: &[&str], runs: Truth, line: u32) {
        for word in words {
            match assignment(word) {
                Some((name, true, value)) => {
                    self.assign(name, &format!("{}{value}", self.setenv.get(name)), runs, line)
                }
                Some((name, false, value)) => self.assign(name, value, runs, line),
                None if word.chars().all(is_name_character) || word.len() == 2 => {}
                None => self.doubt(line, "this line is not understood".to_owned()),
            }
        }
    }

    fn assign(&mut self, name: &str, value: &str, runs: Truth, line: u32) {
        let matters = OPTION_VARIABLES.contains(&name) || PATH_VARIABLES.contains(&name);
        let doubtful = |value: &str| {
            let words = value.split_whitespace().filter(|word| !TUNING_OPTIONS.iter().any(|it| word.starts_with(it)));
            words.map(|word| word.matches(UNKNOWN).count()).sum::<usize>()
        };
        if matters && runs.is_none() {
            return self.doubt(line, format!("whether this line sets {name} is not known: it is left out"));
        }
        let value =
            if runs.is_none() || value.len() > MAX_VALUE_BYTES { UNKNOWN.to_string() } else { value.to_owned() };
        if matters && doubtful(&value) > doubtful(self.setenv.get(name)) {
            self.doubt(line, format!("a part of {name} comes from a command or the environment: it is left out"));
        }
        self.setenv.variables.insert(name.to_owned(), value);
    }

    fn doubt(&mut self, line: u32, doubt: String) {
        self.doubts.entry(line).or_insert(doubt);
    }

    fn expand(&self, word: &Word) -> String {
        let mut text = String::new();
        for part in word {
            match part {
                _ if text.len() > MAX_VALUE_BYTES => return text + &UNKNOWN.to_string(),
                Part::Text(literal) => text.push_str(literal),
                Part::Unknown => text.push(UNKNOWN),
                Part::Variable(name, operator) => {
                    let value = self.setenv.variables.get(name);
                    match (operator, value.is_some_and(|value| !value.is_empty())) {
                        (Some(('-', word)), false) | (Some(('+', word)), true) => text.push_str(&self.expand(word)),
                        (Some(('+', _)), false) => {}
                        _ => text.push_str(value.map_or(&UNKNOWN.to_string(), |value| value)),
                    }
                }
            }
        }
        text
    }
}

/// The name, whether the value is appended, and the value.
fn assignment(word: &str) -> Option<(&str, bool, &str)> {
    let (target, value) = word.split_once('=')?;
    let name = target.strip_suffix('+').unwrap_or(target);
    (!name.is_empty() && name.chars().all(is_name_character)).then_some((name, name != target, value))
}

/// The result of `test`.
fn evaluate(test: &[&str]) -> Truth {
    match test {
        _ if test.iter().any(|word| word.contains(UNKNOWN)) => None,
        ["!", rest @ ..] if rest.len() <= 3 => not(evaluate(rest)),
        ["-z", text] => Some(text.is_empty()),
        ["-n", text] | [text] => Some(!text.is_empty()),
        ["-e" | "-f" | "-r" | "-x", path] => Some(Path::new(path).exists()),
        ["-d", path] => Some(Path::new(path).is_dir()),
        [one, "=" | "==", other] => Some(one == other),
        [one, "!=", other] => Some(one != other),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The options, the class path, and the lines that are reported.
    fn read(script: &str) -> (Vec<String>, Vec<String>, Vec<u32>) {
        let mut problems = Vec::new();
        let setenv =
            Setenv::read(script, &Location::new("setenv.sh"), ["/base", "/home"].map(Path::new), &mut problems);
        (setenv.options(17), setenv.class_path(), problems.iter().filter_map(|it| it.place.as_ref()?.line).collect())
    }

    #[test]
    fn reads_the_forms_that_people_write() {
        let script = r#"#!/bin/sh
            # CATALINA_OPTS=-Dno
            LIB=$CATALINA_BASE/extra
            export CATALINA_OPTS="$CATALINA_OPTS -Da=1 \
                -Db='x y'"   # trailing
            CATALINA_OPTS+=' -Dc=3'; export CATALINA_OPTS
            JAVA_OPTS="${JAVA_OPTS:--Dd=\"p q\"} -Xmx${HEAP}m"
            CLASSPATH="${CLASSPATH:+$CLASSPATH:}${LIB}/a.jar:$CATALINA_HOME/b/*"
            umask 027; echo "done" > /dev/null 2>&1
        "#;
        for script in [script.to_owned(), script.replace('\n', "\r\n")] {
            let (options, class_path, reported) = read(&script);
            assert_eq!(options, ["-Dd=p q", "-Da=1", "-Db=x y", "-Dc=3"]);
            assert_eq!(class_path, ["/base/extra/a.jar", "/home/b/*"]);
            assert_eq!(reported, [0; 0]);
        }
    }

    #[test]
    fn follows_conditions_that_it_can_decide() {
        let script = r#"
            if [ -z "$JAVA_OPTS" ]; then JAVA_OPTS=-Da; elif true; then JAVA_OPTS=-Db; else JAVA_OPTS=-Dc; fi
            [ "$JAVA_OPTS" = -Da ] && CATALINA_OPTS=-Dd
            [ -n "$JAVA_OPTS" ] || CATALINA_OPTS=-De
        "#;
        assert_eq!(read(script), (vec!["-Da".to_owned(), "-Dd".to_owned()], vec![], vec![]));
    }

    #[test]
    fn reports_what_only_running_would_tell() {
        let script = "JAVA_OPTS=\"-Da -Db=$(hostname) `cat x`\"\nJAVA_OPTS=\"$JAVA_OPTS -Dc\"\n. ./more.sh\n\
            if [ \"$STAGE\" = prod ]; then\nCATALINA_OPTS=-Dd\nfi\nfor j in *.jar; do CLASSPATH=$j; done\n\
            CATALINA_OPTS = -De\ncase $1 in\nstart) CATALINA_OPTS=-Df;;\nesac\nCATALINA_OPTS=-Dg\nX=\"open";
        let (options, class_path, reported) = read(script);
        assert_eq!(options, ["-Da", "-Dc", "-Dg"]);
        assert_eq!((class_path, reported), (vec![], vec![1, 3, 5, 7, 8, 10, 13]));
    }

    #[test]
    fn a_here_document_sets_nothing() {
        for start in ["<<EOF", "<< 'EOF'", "<<-\"EOF\" > notes"] {
            let script = format!("JAVA_OPTS=-Da\n: {start}\nJAVA_OPTS=-Dno it's\nEOF\nCATALINA_OPTS=-Db\n. ./more.sh");
            assert_eq!(read(&script), (vec!["-Da".to_owned(), "-Db".to_owned()], vec![], vec![6]), "{start}");
        }
    }

    #[test]
    fn refuses_to_grow_without_bound() {
        assert_eq!(read(&format!("JAVA_OPTS=x\n{}", "JAVA_OPTS=$JAVA_OPTS$JAVA_OPTS\n".repeat(22))).0.len(), 0);
        assert_eq!(read(&"${a:-".repeat(100_000)).2, [1]);
    }
}
