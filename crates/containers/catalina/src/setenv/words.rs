//! Splits a shell script into commands and words, and runs nothing.

use std::iter::Peekable;
use std::str::Chars;

const MAX_NESTING: usize = 32;

#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Part {
    Text(String),
    /// `$name`, or `${name:-word}` with its operator (`-` or `+`) and word.
    Variable(String, Option<(char, Word)>),
    /// The output of a command, or an expansion that is not modelled.
    Unknown,
}

pub(super) type Word = Vec<Part>;

/// How a command depends on the one before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Joint {
    Then,
    And,
    Or,
}

#[derive(Debug)]
pub(super) struct Command {
    pub(super) line: u32,
    pub(super) joint: Joint,
    pub(super) words: Vec<Word>,
}

/// The commands, and the line of a quote or bracket that is never closed.
pub(super) fn commands(script: &str) -> (Vec<Command>, Option<u32>) {
    let mut lexer = Lexer { chars: script.chars().peekable(), line: 1 };
    let mut commands = Vec::new();
    let mut current = Command { line: 1, joint: Joint::Then, words: Vec::new() };
    loop {
        let joint = match lexer.chars.peek() {
            Some(' ' | '\t') => {
                lexer.next();
                continue;
            }
            Some('#') => {
                while lexer.chars.next_if(|&it| it != '\n').is_some() {}
                continue;
            }
            Some('\n' | ';' | '&' | '|') | None => match lexer.next() {
                Some('&') if lexer.eat('&') => Some(Joint::And),
                Some('|') if lexer.eat('|') => Some(Joint::Or),
                end => end.map(|_| Joint::Then),
            },
            Some(_) => {
                let line = lexer.line;
                let Some(word) = lexer.word(|it| " \t\n;&|".contains(it), false, 0) else {
                    return (commands, Some(line));
                };
                if current.words.is_empty() {
                    current.line = line;
                }
                current.words.extend((!word.is_empty()).then_some(word));
                continue;
            }
        };
        if !current.words.is_empty() {
            let next = Command { line: lexer.line, joint: joint.unwrap_or(Joint::Then), words: Vec::new() };
            commands.push(std::mem::replace(&mut current, next));
        }
        if joint.is_none() {
            return (commands, None);
        }
    }
}

struct Lexer<'a> {
    chars: Peekable<Chars<'a>>,
    line: u32,
}

impl Lexer<'_> {
    fn next(&mut self) -> Option<char> {
        self.chars.next().inspect(|&it| self.line += u32::from(it == '\n'))
    }

    fn eat(&mut self, expected: char) -> bool {
        self.chars.next_if_eq(&expected).is_some()
    }

    /// Reads up to a character that `ends` the word. `None` if the script ends inside a quote.
    fn word(&mut self, ends: fn(char) -> bool, quoted: bool, depth: usize) -> Option<Word> {
        let mut word = Word::new();
        (depth < MAX_NESTING).then_some(())?;
        while self.chars.peek().is_some_and(|&it| !ends(it)) {
            match self.next()? {
                '\\' => match self.next() {
                    Some('\n') | None => {}
                    Some(other) if quoted && !"$`\"\\".contains(other) => push(&mut word, &format!("\\{other}")),
                    Some(other) => push(&mut word, &other.to_string()),
                },
                '\'' if !quoted => push(&mut word, &self.until('\'')?),
                '"' => {
                    push(&mut word, "");
                    word.extend(self.word(|it| it == '"', true, depth + 1)?);
                    self.next()?;
                }
                '`' => word.push(self.until('`').map(|_| Part::Unknown)?),
                '$' => word.push(self.expansion(quoted, depth)?),
                // The `&` of `2>&1` does not end the command.
                '>' if !quoted && self.eat('&') => push(&mut word, ">&"),
                other => push(&mut word, other.encode_utf8(&mut [0; 4])),
            }
        }
        Some(word)
    }

    fn until(&mut self, end: char) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                found if found == end => return Some(text),
                other => text.push(other),
            }
        }
    }

    fn expansion(&mut self, quoted: bool, depth: usize) -> Option<Part> {
        if self.eat('(') {
            let mut open = 1;
            while open > 0 {
                open += match self.next()? {
                    '(' => 1,
                    ')' => -1,
                    _ => 0,
                };
            }
            return Some(Part::Unknown);
        }
        let braced = self.eat('{');
        let name: String = std::iter::from_fn(|| self.chars.next_if(|&it| is_name_character(it))).collect();
        if !braced || self.eat('}') {
            return Some(if name.is_empty() { Part::Unknown } else { Part::Variable(name, None) });
        }
        self.eat(':');
        let operator = self.chars.next_if(|it| "-=+".contains(*it));
        let word = self.word(|it| it == '}', quoted, depth + 1)?;
        self.next()?;
        Some(operator.map_or(Part::Unknown, |it| Part::Variable(name, Some((if it == '+' { it } else { '-' }, word)))))
    }
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn push(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(Part::Text(last)) => last.push_str(text),
        _ => word.push(Part::Text(text.to_owned())),
    }
}
