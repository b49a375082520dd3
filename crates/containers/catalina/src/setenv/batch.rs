//! Reads a Windows batch file, and never runs it: `set`, `if` and `goto` are understood.

use std::collections::BTreeMap;
use std::path::Path;

use deployment::shell::{MAX_VALUE_BYTES, Truth, UNKNOWN, Variables, both, not};

const HARMLESS_COMMANDS: [&str; 10] = ["cd", "chcp", "del", "echo", "echo.", "md", "mkdir", "pause", "title", "ver"];
const MOST_NESTED: usize = 32;

/// Applies `script`, which is in `folder`, to `variables`. Their names are in upper case.
pub(super) fn read(script: &str, folder: &Path, variables: Variables) -> Variables {
    let mut reader = Reader { variables, folder, before_block: None, blocks: Vec::new(), jumps: Vec::new(), line: 0 };
    let mut pending = String::new();
    for (text, number) in script.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        if pending.is_empty() {
            reader.line = number;
        }
        match text.strip_suffix('^').filter(|_| !is_comment(text)) {
            Some(start) => pending.push_str(start),
            None => reader.read_line(&(std::mem::take(&mut pending) + text)),
        }
    }
    reader.read_line(&pending);
    reader.variables
}

/// The words of a command line, which only double quotes hold together.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = split_outside_quotes(text, char::is_whitespace).into_iter();
    words.filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect()
}

/// The commands in brackets after an `if`, an `else` or a `for`.
struct Block {
    runs: Truth,
    reaches_else: Truth,
}

struct Reader<'a> {
    variables: Variables,
    folder: &'a Path,
    /// cmd expands a whole block as it reads it, so the block's own assignments do not show in it.
    before_block: Option<BTreeMap<String, String>>,
    blocks: Vec<Block>,
    /// The labels ahead that a `goto` leads to, each with whether that `goto` runs.
    jumps: Vec<(String, Truth)>,
    line: u32,
}

impl Reader<'_> {
    fn runs(&self) -> Truth {
        let in_block = self.blocks.last().map_or(Some(true), |block| block.runs);
        self.jumps.iter().fold(in_block, |runs, (_, is_taken)| both(runs, not(*is_taken)))
    }

    fn read_line(&mut self, text: &str) {
        if is_comment(text) {
            return;
        }
        if let Some(label) = text.trim().strip_prefix(':') {
            return self.jumps.retain(|(target, _)| !target.eq_ignore_ascii_case(first_word(label).0));
        }
        let text = self.expand(text);
        self.commands(&text, Some(true), 0);
        if self.blocks.is_empty() {
            self.before_block = None;
        }
    }

    /// The rest of a line, which runs only if `condition` holds.
    fn commands(&mut self, text: &str, condition: Truth, depth: usize) {
        if depth > MOST_NESTED || self.blocks.len() > MOST_NESTED || self.jumps.len() > MOST_NESTED {
            return self.variables.doubt(self.line, "this line is nested too deeply");
        }
        let text = text.trim_start_matches(|it: char| it.is_whitespace() || it == '@' || it == '&');
        if let Some(rest) = text.strip_prefix(')') {
            let reaches_else = self.blocks.pop().and_then(|block| block.reaches_else);
            return match first_word(rest) {
                (word, rest) if word.eq_ignore_ascii_case("else") => self.branch(rest, reaches_else, None, depth),
                _ => self.commands(rest, Some(true), depth + 1),
            };
        }
        let (word, rest) = first_word(text);
        match word.to_ascii_lowercase().as_str() {
            "" | "rem" => {}
            "if" => {
                let (holds, rest) = self.test(rest);
                self.branch(rest, both(condition, holds), both(condition, not(holds)), depth);
            }
            "for" => match text.to_ascii_lowercase().find(" do ") {
                Some(position) => self.branch(&text[position + " do ".len()..], both(condition, None), None, depth),
                None => self.variables.doubt(self.line, "this line is not understood"),
            },
            name => {
                let is_in_block = !self.blocks.is_empty();
                let arguments = split_outside_quotes(rest, |it| it == '&' || (it == ')' && is_in_block))[0];
                self.simple_command(name, arguments, both(self.runs(), condition));
                self.commands(&rest[arguments.len()..], condition, depth + 1);
            }
        }
    }

    fn branch(&mut self, text: &str, condition: Truth, reaches_else: Truth, depth: usize) {
        let Some(inside) = text.trim_start().strip_prefix('(') else {
            return self.commands(text, condition, depth + 1);
        };
        self.before_block.get_or_insert_with(|| self.variables.values.clone());
        let outer = self.blocks.last().map_or(Some(true), |block| block.runs);
        self.blocks.push(Block { runs: both(outer, condition), reaches_else });
        self.commands(inside, Some(true), depth + 1);
    }

    fn simple_command(&mut self, name: &str, arguments: &str, runs: Truth) {
        match name {
            _ if runs == Some(false) || HARMLESS_COMMANDS.contains(&name) => {}
            "set" => self.set(arguments.trim_start(), runs),
            "goto" | "goto:eof" | "exit" => {
                // No label is called `eof`, so that jump lasts to the end.
                let label = if name == "goto" { first_word(arguments).0.trim_start_matches(':') } else { "eof" };
                self.jumps.push((label.to_owned(), runs));
            }
            "call" => self.variables.doubt(self.line, "what this line calls may set more options"),
            "setlocal" => self.variables.doubt(self.line, "what follows `setlocal` may not reach Tomcat"),
            "endlocal" => {}
            _ => self.variables.doubt(self.line, "this line is not understood"),
        }
    }

    fn set(&mut self, arguments: &str, runs: Truth) {
        let (is_computed, assignment) = match first_word(arguments) {
            (flag, rest) if flag.starts_with('/') => (true, rest.trim_start()),
            _ => (false, arguments),
        };
        // `set "NAME=value"` ends at the last quote.
        let quoted = assignment.strip_prefix('"').map(|rest| rest.rsplit_once('"').map_or(rest, |(inside, _)| inside));
        let Some((name, value)) = quoted.unwrap_or(assignment).split_once('=') else { return };
        if name.ends_with(' ') && !is_computed {
            return self.variables.doubt(self.line, "the space before `=` is part of the name, so this sets nothing");
        }
        let value = if is_computed { UNKNOWN.to_string() } else { value.to_owned() };
        self.variables.assign(&name.trim().to_uppercase(), &value, runs, self.line);
    }

    /// The result of the condition at the start of `text`, and what follows it.
    fn test<'t>(&self, text: &'t str) -> (Truth, &'t str) {
        let without = |text: &'t str, keyword: &str| match first_word(text) {
            (word, rest) if word.eq_ignore_ascii_case(keyword) => (true, rest),
            _ => (false, text),
        };
        let (ignores_case, text) = without(text, "/i");
        let (is_negated, text) = without(text, "not");
        let (first, rest) = first_word(text);
        let (holds, rest) = match first.to_ascii_lowercase().as_str() {
            "defined" => {
                let (name, rest) = first_word(rest);
                let value = self.variables.values.get(&name.to_uppercase());
                (value.filter(|value| **value != UNKNOWN.to_string()).map(|value| !value.is_empty()), rest)
            }
            "exist" => {
                let (path, rest) = first_word(rest);
                (exists(&path.replace('"', "")), rest)
            }
            "errorlevel" => (None, first_word(rest).1),
            _ => compare(text, ignores_case),
        };
        (if is_negated { not(holds) } else { holds }, rest)
    }

    fn expand(&self, text: &str) -> String {
        let values = self.before_block.as_ref().unwrap_or(&self.variables.values);
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('%') {
            expanded.push_str(before);
            if expanded.len() > MAX_VALUE_BYTES || self.variables.is_spent() {
                return expanded + &UNKNOWN.to_string();
            }
            rest = if after.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("~dp0")) {
                expanded += &format!("{}\\", self.folder.display());
                &after[4..]
            } else if after.starts_with(|it: char| it.is_ascii_digit() || "%~*".contains(it)) {
                // An argument, or the variable of a loop.
                expanded.push(UNKNOWN);
                &after[1..]
            } else if let Some((name, after)) = after.split_once('%') {
                expanded += values.get(&name.to_uppercase()).unwrap_or(&UNKNOWN.to_string());
                after
            } else {
                after
            };
        }
        expanded + rest
    }
}

/// `a==b` or `a equ b` at the start of `text`, and what follows it.
fn compare(text: &str, ignores_case: bool) -> (Truth, &str) {
    let text = text.trim_start();
    let left = split_outside_quotes(text, |it| it == '=' || it.is_whitespace())[0];
    let rest = text[left.len()..].trim_start();
    let (operator, rest) = rest.strip_prefix("==").map_or_else(|| first_word(rest), |rest| ("equ", rest));
    let (right, rest) = first_word(rest);
    let is_known = !left.contains(UNKNOWN) && !right.contains(UNKNOWN);
    let are_equal = is_known.then(|| left == right || (ignores_case && left.eq_ignore_ascii_case(right)));
    match operator.to_ascii_lowercase().as_str() {
        "equ" => (are_equal, rest),
        "neq" => (not(are_equal), rest),
        _ => (None, rest),
    }
}

/// A drive of another machine is not here to be looked at.
fn exists(path: &str) -> Truth {
    let path = path.replace('\\', "/");
    (!path.contains(UNKNOWN) && Path::new(&path).is_absolute()).then(|| Path::new(&path).exists())
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches('@');
    line.starts_with("::") || first_word(line).0.eq_ignore_ascii_case("rem")
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let mut is_quoted = false;
    let end = text.find(|character: char| {
        is_quoted ^= character == '"';
        !is_quoted && character.is_whitespace()
    });
    text.split_at(end.unwrap_or(text.len()))
}

/// Never empty.
fn split_outside_quotes(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = text.split(|character: char| {
        is_quoted ^= character == '"';
        !is_quoted && is_separator(character)
    });
    parts.collect()
}
