//! Filters (Core 3.2.7), and the typed attributes that they test.

use std::cmp::Ordering;
use std::fmt;

use super::Version;

const DEEPEST_NESTING: usize = 64;

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Value {
    Text(String),
    Version(Version),
    Long(i64),
    Double(f64),
    List(Vec<Value>),
}

impl Value {
    /// Reads `text` as an attribute of the type `kind`.
    pub(super) fn parse(kind: &str, text: &str) -> Result<Self, String> {
        let not_a_number = || format!("`{text}` is not a {kind}");
        let element = match kind {
            "String" => return Ok(Self::Text(text.to_owned())),
            "Version" => return text.parse().map(Self::Version),
            "Long" => return text.trim().parse().map(Self::Long).map_err(|_| not_a_number()),
            "Double" => return text.trim().parse().map(Self::Double).map_err(|_| not_a_number()),
            "List" => Some("String"),
            _ => kind.strip_prefix("List<").and_then(|it| it.strip_suffix('>')).filter(|it| !it.contains("List")),
        };
        let element = element.ok_or_else(|| format!("`{kind}` is not a type of attribute"))?;
        text.split(',').map(|item| Self::parse(element.trim(), item)).collect::<Result<_, _>>().map(Self::List)
    }

    fn satisfies(&self, operator: Operator, operand: &str) -> bool {
        let order = match self {
            Self::List(items) => return items.iter().any(|item| item.satisfies(operator, operand)),
            Self::Text(text) if operator == Operator::Near => {
                let folded = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
                return folded(text) == folded(operand);
            }
            Self::Text(text) if operator == Operator::Equal && operand.contains('*') => return glob(operand, text),
            Self::Text(text) => Some(text.as_str().cmp(operand)),
            Self::Version(version) => operand.parse().ok().map(|other| version.cmp(&other)),
            Self::Long(number) => operand.trim().parse().ok().map(|other| number.cmp(&other)),
            Self::Double(number) => operand.trim().parse().ok().and_then(|other| number.partial_cmp(&other)),
        };
        order.is_some_and(match operator {
            Operator::Equal | Operator::Near => Ordering::is_eq,
            Operator::AtLeast => Ordering::is_ge,
            Operator::AtMost => Ordering::is_le,
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Version(version) => version.fmt(f),
            Self::Long(number) => number.fmt(f),
            Self::Double(number) => write!(f, "{number:?}"),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

/// Whether `text` matches a pattern in which `*` stands for anything.
pub(crate) fn glob(pattern: &str, text: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(text)
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Operator {
    Equal,
    Near,
    AtLeast,
    AtMost,
}

const OPERATORS: [(&str, Operator); 4] =
    [("~=", Operator::Near), (">=", Operator::AtLeast), ("<=", Operator::AtMost), ("=", Operator::Equal)];

#[derive(Clone, Debug)]
pub(crate) enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Test(String, Operator, String),
}

impl Filter {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut rest = text;
        let filter = Self::read(&mut rest, 0).filter(|_| rest.trim().is_empty());
        filter.ok_or_else(|| format!("`{text}` is not a filter such as (&(name=value)(version>=1.0))"))
    }

    fn read(rest: &mut &str, depth: usize) -> Option<Self> {
        *rest = rest.trim_start().strip_prefix('(').filter(|_| depth < DEEPEST_NESTING)?.trim_start();
        let filter = match rest.split_at_checked(1) {
            Some((sign @ ("&" | "|" | "!"), operands)) => {
                *rest = operands;
                let mut parts = Vec::new();
                while parts.is_empty() || rest.trim_start().starts_with('(') {
                    parts.push(Self::read(rest, depth + 1)?);
                }
                match sign {
                    "&" => Self::All(parts),
                    "|" => Self::Any(parts),
                    _ => Self::Not(Box::new(parts.pop().filter(|_| parts.is_empty())?)),
                }
            }
            _ => Self::read_test(rest)?,
        };
        *rest = rest.trim_start().strip_prefix(')')?;
        Some(filter)
    }

    fn read_test(rest: &mut &str) -> Option<Self> {
        let (name, after) = rest.split_at(rest.find(['=', '<', '>', '~', '(', ')']).filter(|&at| at > 0)?);
        let (after, operator) = OPERATORS.iter().find_map(|(sign, it)| Some((after.strip_prefix(sign)?, *it)))?;
        let (mut characters, mut operand) = (after.chars(), String::new());
        while !characters.as_str().starts_with(')') {
            let character = characters.next()?;
            operand.push(if character == '\\' { characters.next()? } else { character });
        }
        *rest = characters.as_str();
        Some(Self::Test(name.trim().to_owned(), operator, operand))
    }

    pub(super) fn equal(name: &str, value: &str) -> Self {
        Self::Test(name.to_owned(), Operator::Equal, value.to_owned())
    }

    /// `parts` joined by `join`, unless there is only one.
    pub(super) fn joined(mut parts: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { join(parts) }
    }

    /// The tests for a version range (Core 3.2.6): `1.0` is that or later, and `[1.0,2.0)` is an interval.
    pub(super) fn range(name: &str, text: &str) -> Result<Vec<Self>, String> {
        let bound = |operator, version: &str| {
            version.parse::<Version>().map(|version| Self::Test(name.to_owned(), operator, version.to_string()))
        };
        let beyond = |operator, version| bound(operator, version).map(|test| Self::Not(Box::new(test)));
        let Some((floor, ceiling)) = text.split_once(',') else {
            return match text.starts_with(['[', '(']) {
                true => Err(format!("the range that starts with `{text}` needs quotes, as in \"[1.0,2.0)\"")),
                false => Ok(vec![bound(Operator::AtLeast, text)?]),
            };
        };
        let no_range = || format!("`{text}` is not a version range such as [1.0,2.0)");
        let floor = match floor.strip_prefix('[') {
            Some(included) => bound(Operator::AtLeast, included),
            None => beyond(Operator::AtMost, floor.strip_prefix('(').ok_or_else(no_range)?),
        };
        let ceiling = match ceiling.strip_suffix(']') {
            Some(included) => bound(Operator::AtMost, included),
            None => beyond(Operator::AtLeast, ceiling.strip_suffix(')').ok_or_else(no_range)?),
        };
        Ok(vec![floor?, ceiling?])
    }

    pub(crate) fn matches(&self, attributes: &[(String, Value)]) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.matches(attributes)),
            Self::Any(parts) => parts.iter().any(|part| part.matches(attributes)),
            Self::Not(part) => !part.matches(attributes),
            Self::Test(name, operator, operand) => attributes.iter().any(|(known, value)| {
                known == name
                    && ((*operator, &**operand) == (Operator::Equal, "*") || value.satisfies(*operator, operand))
            }),
        }
    }

    /// The parts that must all hold.
    pub(crate) fn conjuncts(&self) -> &[Self] {
        if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// The attribute that a test, or its negation, is about.
    pub(crate) fn subject(&self) -> Option<&str> {
        match self {
            Self::Test(name, ..) => Some(name),
            Self::Not(part) => part.subject(),
            _ => None,
        }
    }

    /// The one value of `attribute` that can match, if there is only one.
    pub(crate) fn demands(&self, attribute: &str) -> Option<&str> {
        self.conjuncts().iter().find_map(|part| match part {
            Self::Test(name, Operator::Equal, value) if name == attribute && !value.contains('*') => Some(&**value),
            _ => None,
        })
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = |parts: &[Self]| parts.iter().map(Self::to_string).collect::<String>();
        match self {
            Self::All(parts) if parts.is_empty() => f.write_str("(*)"),
            Self::All(parts) => write!(f, "(&{})", all(parts)),
            Self::Any(parts) => write!(f, "(|{})", all(parts)),
            Self::Not(part) => write!(f, "(!{part})"),
            Self::Test(name, operator, operand) => {
                let sign = OPERATORS.iter().find(|(_, known)| known == operator).map_or("=", |(sign, _)| sign);
                write!(f, "({name}{sign}{})", operand.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_take_the_type_of_the_attribute() {
        let attributes = [("size", "Long", "10"), ("name", "String", "Big Shop"), ("v", "List<Version>", "1.8, 11")]
            .map(|(name, kind, text)| (name.to_owned(), Value::parse(kind, text).unwrap()));
        for (filter, expected) in [
            ("(size>=9)", true),
            ("(size=ten)", false),
            ("(name>=a)", false),
            ("(name~=bigshop)", true),
            ("(name=B*p)", true),
            ("(& (v=11.0) (! (v=9)) )", true),
            ("(|(absent=*)(v<=1.7))", false),
        ] {
            assert_eq!(Filter::parse(filter).unwrap().matches(&attributes), expected, "{filter}");
        }
    }

    #[test]
    fn broken_and_bottomless_filters_are_refused() {
        for text in ["", "a=b", "(a=b", "(&)", "(a=b)(c=d)", "(!(a=b)(c=d))", "(a>b)", &"(!".repeat(100_000)] {
            assert!(Filter::parse(text).is_err());
        }
    }
}
