//! Splits a shell script into commands and words, and runs nothing.
//!
//! The maintained shell parsers serve users worse. brush-parser 0.4 overflows the stack on deeply nested `${a:-`, and takes
//! seconds on 30 open brackets. tree-sitter-bash 0.25 reads `A=$B/$C.jar` as the command `C.jar`. yash-syntax is under
//! the GPL.

use std::iter::Peekable;
use std::str::Chars;

const MAX_NESTING: usize = 32;

#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Part {
    Text(String),
    /// `$name`, or `${name:-word}` with its operator (`-` or `+`) and word.
    Variable {
        name: String,
        operator: Option<(char, Word)>,
        is_quoted: bool,
    },
    /// `$@` or `$*`.
    Arguments,
    /// The output of a command, or an expansion that is not modelled.
    Unknown,
}

pub(super) type Word = Vec<Part>;

/// How a command depends on the one before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum ListOperator {
    Sequence,
    And,
    Or,
}

#[derive(Debug)]
pub(super) struct Command {
    pub(super) line: u32,
    pub(super) operator: ListOperator,
    pub(super) words: Vec<Word>,
}

/// The commands, and the line of a quote or bracket that is never closed.
pub(super) fn commands(script: &str) -> (Vec<Command>, Option<u32>) {
    let mut lexer = Lexer { chars: script.chars().peekable(), line: 1, here_documents: Vec::new() };
    let mut commands = Vec::new();
    let mut current = Command { line: 1, operator: ListOperator::Sequence, words: Vec::new() };
    loop {
        let operator = match lexer.chars.peek() {
            Some(' ' | '\t') => {
                lexer.next();
                continue;
            }
            Some('#') => {
                while lexer.chars.next_if(|&it| it != '\n').is_some() {}
                continue;
            }
            Some('\n' | ';' | '&' | '|') | None => match lexer.next() {
                Some('&') if lexer.eat('&') => Some(ListOperator::And),
                Some('|') if lexer.eat('|') => Some(ListOperator::Or),
                Some('\n') => {
                    lexer.skip_here_documents();
                    Some(ListOperator::Sequence)
                }
                end => end.map(|_| ListOperator::Sequence),
            },
            Some(_) => {
                let line = lexer.line;
                let Some(word) = lexer.word(ends_word, false, 0) else {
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
            let next =
                Command { line: lexer.line, operator: operator.unwrap_or(ListOperator::Sequence), words: Vec::new() };
            commands.push(std::mem::replace(&mut current, next));
        }
        if operator.is_none() {
            return (commands, None);
        }
    }
}

struct Lexer<'a> {
    chars: Peekable<Chars<'a>>,
    line: u32,
    /// The delimiters of those that start after this line.
    here_documents: Vec<String>,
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
                // `<<EOF`, `<<-'EOF'` or `<<<text`
                '<' if depth == 0 && self.eat('<') => {
                    push(&mut word, "<<");
                    if !self.eat('<') {
                        self.here_document_delimiter()?;
                    }
                }
                other => push(&mut word, other.encode_utf8(&mut [0; 4])),
            }
        }
        Some(word)
    }

    fn here_document_delimiter(&mut self) -> Option<()> {
        self.eat('-');
        while self.eat(' ') || self.eat('\t') {}
        // In `(( a = 1 << 2 ))` this is a shift.
        if let [Part::Text(delimiter), rest @ ..] = &self.word(ends_word, false, 1)?[..]
            && !delimiter.starts_with(|it: char| it.is_ascii_digit())
        {
            let rest = rest.iter().map(|part| if let Part::Text(text) = part { text.as_str() } else { "" });
            self.here_documents.push(delimiter.clone() + &rest.collect::<String>());
        }
        Some(())
    }

    /// Their lines are a command's input, however much they look like assignments.
    fn skip_here_documents(&mut self) {
        for delimiter in std::mem::take(&mut self.here_documents) {
            while self.until('\n').is_some_and(|line| line.trim_start_matches('\t') != delimiter) {}
        }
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
        if self.eat('@') || self.eat('*') {
            return Some(if !braced || self.eat('}') { Part::Arguments } else { Part::Unknown });
        }
        let name: String = std::iter::from_fn(|| self.chars.next_if(|&it| is_name_character(it))).collect();
        if !braced || self.eat('}') {
            return Some(if name.is_empty() {
                Part::Unknown
            } else {
                Part::Variable { name, operator: None, is_quoted: quoted }
            });
        }
        self.eat(':');
        let operator = self.chars.next_if(|it| "-=+".contains(*it));
        let word = self.word(|it| it == '}', quoted, depth + 1)?;
        self.next()?;
        let Some(operator) = operator else { return Some(Part::Unknown) };
        let operator = Some((if operator == '+' { '+' } else { '-' }, word));
        Some(Part::Variable { name, operator, is_quoted: quoted })
    }
}

/// Whether the word is `"$@"`, which gives each argument as a word of its own.
pub(super) fn is_all_arguments(word: &[Part]) -> bool {
    word.iter().filter(|part| **part != Part::Text(String::new())).eq([&Part::Arguments])
}

fn ends_word(character: char) -> bool {
    " \t\n;&|".contains(character)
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
