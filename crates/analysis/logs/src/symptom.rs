//! What a logged exception says, whichever JDK worded it.

use std::sync::LazyLock;

use loader::Name;
use regex::Regex;

use crate::{Throwable, context, pattern};

/// The errors of `java.lang` whose message is read only for the classes that it names.
const LINKAGE_ERRORS: &[&str] = &[
    "BootstrapMethodError",
    "ClassCircularityError",
    "ClassFormatError",
    "ClassNotFoundException",
    "IllegalAccessError",
    "IncompatibleClassChangeError",
    "InstantiationError",
    "LinkageError",
    "NoClassDefFoundError",
    "NoSuchFieldError",
    "NoSuchMethodError",
    "UnsupportedClassVersionError",
    "VerifyError",
];
const PACKAGE_RULES: &[&str] = &["sealing violation", "signer information", "Prohibited package name"];
const PRIMITIVES: &[(&str, char)] = &[
    ("boolean", 'Z'),
    ("byte", 'B'),
    ("char", 'C'),
    ("double", 'D'),
    ("float", 'F'),
    ("int", 'I'),
    ("long", 'J'),
    ("short", 'S'),
    ("void", 'V'),
];

/// Class names are dotted.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Symptom {
    MissingClass(String),
    MissingMethod {
        class: String,
        name: String,
        descriptor: String,
    },
    Unimplemented,
    /// A lambda or method reference does not fit its types.
    Lambda,
    LostInterface {
        actual: String,
        expected: String,
    },
    Cast {
        actual: String,
        expected: String,
    },
    /// The class is named by "Could not initialize class", and not by the first error.
    Initialiser(Option<String>),
    Provider {
        service: String,
        provider: String,
    },
    /// The loader of a proxy does not see this interface, or sees another copy.
    Invisible(String),
    /// The start of the URL, such as `jdbc:h2`, if the message has it.
    NoDriver(Option<String>),
    Closed {
        package: String,
        needs_opening: bool,
    },
    StoppedLoader,
    NativeLibrary,
    /// Any other failure to load or link.
    Linkage,
}

impl Symptom {
    /// `None` for an exception that has nothing to do with class loading.
    pub fn of(thrown: &Throwable) -> Option<Self> {
        static CAST: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(\S+)\s(?:cannot be cast to(?: class)?|does not implement the requested interface)\s(\S+)")
        });
        static CAST_BY_REFLECTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Cannot cast (\S+) to (\S+)"));
        static PROVIDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S+): (?:Provider )?(\S+\.\S+) "));
        static CLOSED: LazyLock<Regex> = LazyLock::new(|| pattern(r"does not \W?(opens|exports) ([\w.]+)"));
        static SCHEME: LazyLock<Regex> = LazyLock::new(|| pattern(r"jdbc:[\w-]+"));
        let message = &thrown.message.split_whitespace().collect::<Vec<_>>().join(" ");
        let first_word = |text| words(text).next();
        let cast = || {
            let found = CAST.captures(message).or_else(|| CAST_BY_REFLECTION.captures(message))?;
            Some(Self::Cast { actual: found[1].to_owned(), expected: found[2].to_owned() })
        };
        let Some(simple) = thrown.class.strip_prefix("java.").and_then(|name| name.rsplit('.').next()) else {
            return thrown.class.ends_with("FactoryConfigurationError").then_some(Self::Linkage);
        };
        let symptom = match simple {
            _ if message.contains(context::STOPPED) => Some(Self::StoppedLoader),
            "NoClassDefFoundError" if message.contains("wrong name") => None,
            "NoClassDefFoundError" | "ClassNotFoundException" => {
                match message.strip_prefix("Could not initialize class ") {
                    Some(class) => Some(Self::Initialiser(first_word(class))),
                    None => missing_class(message).map(Self::MissingClass),
                }
            }
            "TypeNotPresentException" => words(message).nth(1).map(Self::MissingClass),
            "NoSuchMethodError" => missing_method(message),
            "AbstractMethodError" => Some(Self::Unimplemented),
            "LambdaConversionException" => Some(Self::Lambda),
            "ClassCastException" => cast(),
            "IncompatibleClassChangeError" => match cast() {
                Some(Self::Cast { actual, expected }) => Some(Self::LostInterface { actual, expected }),
                _ => None,
            },
            "ExceptionInInitializerError" => Some(Self::Initialiser(None)),
            "ServiceConfigurationError" => Some(PROVIDER.captures(message).map_or(Self::Linkage, |found| {
                Self::Provider { service: found[1].to_owned(), provider: found[2].to_owned() }
            })),
            "IllegalArgumentException" if message.contains("not visible from class loader") => {
                words(message).find(|word| word != "interface").map(Self::Invisible)
            }
            "SQLException" if message.starts_with("No suitable driver") => {
                Some(Self::NoDriver(SCHEME.find(message).map(|scheme| scheme.as_str().to_owned())))
            }
            "InaccessibleObjectException" => Some(CLOSED.captures(message).map_or(Self::Linkage, |found| {
                Self::Closed { package: found[2].to_owned(), needs_opening: &found[1] == "opens" }
            })),
            "SecurityException" if PACKAGE_RULES.iter().any(|rule| message.contains(rule)) => Some(Self::Linkage),
            "UnsatisfiedLinkError" => Some(Self::NativeLibrary),
            _ => None,
        };
        symptom.or_else(|| LINKAGE_ERRORS.contains(&simple).then_some(Self::Linkage))
    }

    /// Whether the words alone show that it is about class loading. Most failed casts are plain bugs.
    pub fn is_telling(&self) -> bool {
        !matches!(self, Self::Cast { actual, expected } if actual != expected)
    }
}

/// `a/B`, `a.B`, `[La/B;` and `La/B;` all name one class.
fn missing_class(message: &str) -> Option<String> {
    // Frameworks put words around the name: "Cannot find class: a.B".
    let is_name = |word: &&str| word.len() == message.len() || word.trim_end_matches('.').contains(['.', '/']);
    let word = message.split_whitespace().find(is_name)?;
    let element = word.trim_start_matches('[').strip_prefix('L').and_then(|name| name.strip_suffix(';'));
    words(element.unwrap_or(word)).next()
}

/// Reads `a.B.size(I)J`, `'long a.B.size(int)'` and both forms of `a.B: method <init>()V not found`.
fn missing_method(message: &str) -> Option<Symptom> {
    static METHOD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:(\S+): method )?['‘]?(?:([^\s(]+) )?(?:([^\s(]+)\.)?([^\s.(]+)\(([^)]*)\)([\w/$;\[]*)")
    });
    let found = METHOD.captures(message)?;
    let descriptor = match found.get(2) {
        Some(returned) => {
            let parameters = found[5].split(',').map(str::trim).filter(|it| !it.is_empty()).map(descriptor_of);
            format!("({}){}", parameters.collect::<String>(), descriptor_of(returned.as_str()))
        }
        None => format!("({}){}", &found[5], &found[6]),
    };
    let class = found.get(1).or(found.get(3))?.as_str().replace('/', ".");
    Some(Symptom::MissingMethod { class, name: found[4].to_owned(), descriptor })
}

fn descriptor_of(source_type: &str) -> String {
    let element = source_type.trim_end_matches("[]");
    let brackets = "[".repeat((source_type.len() - element.len()) / 2);
    match PRIMITIVES.iter().find(|(keyword, _)| *keyword == element) {
        Some((_, letter)) => format!("{brackets}{letter}"),
        None => format!("{brackets}L{};", element.replace('.', "/")),
    }
}

/// The names and words of a message, with dots for slashes.
pub fn words(message: &str) -> impl Iterator<Item = String> {
    let parts = message.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '/' | '$' | '_'));
    parts.map(|word| word.trim_matches('.').replace('/', ".")).filter(|word| !word.is_empty())
}

/// A message without its punctuation, and without what differs in every run.
pub fn stable_words(message: &str) -> String {
    static VARYING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"@(?:0x)?[0-9a-f]{4,}|\$\$Lambda[$0-9]*(?:/[0-9a-fx]+)?|\$Proxy[0-9]+"));
    words(&VARYING.replace_all(message, " ")).collect::<Vec<_>>().join(" ")
}

/// The classes that a message may name, each once. `a.B.size` stands for `a.B` too.
pub fn possible_classes(message: &str) -> Vec<Name> {
    const MOST: usize = 64;
    let mut names = Vec::new();
    // What follows in brackets says where the classes are, and names loaders.
    for word in words(message).filter(|word| word.contains('.') && !word.contains("ClassLoader")) {
        let word = word.split("$$Lambda").next().unwrap_or_default();
        let forms = [Some(word), word.strip_prefix('L'), word.rsplit_once('.').map(|(owner, _)| owner)];
        for name in forms.into_iter().flatten().map(Name::from_dotted) {
            if names.len() < MOST && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symptom(class: &str, message: &str) -> Option<Symptom> {
        Symptom::of(&Throwable::new(&format!("java.lang.{class}"), message))
    }

    #[test]
    fn every_wording_of_a_missing_method_reads_alike() {
        for (old, new) in [
            ("p.Lib.size(Ljava/lang/String;[[I)[Lp/A;", "'p.A[] p.Lib.size(java.lang.String, int[][])'"),
            ("p.Lib: method <init>()V not found", "p.Lib: method 'void <init>()' not found"),
            ("p.Lib.<init>(J)V", "'void p.Lib.<init>(long)'"),
        ] {
            assert!(matches!(symptom("NoSuchMethodError", old), Some(Symptom::MissingMethod { .. })), "{old}");
            assert_eq!(symptom("NoSuchMethodError", old), symptom("NoSuchMethodError", new));
        }
    }

    #[test]
    fn every_spelling_of_a_missing_class_reads_alike() {
        for message in ["Lib/Part", "Lib.Part", "LLib/Part;", "[[LLib/Part;", "Cannot find class: Lib.Part"] {
            assert_eq!(symptom("NoClassDefFoundError", message), Some(Symptom::MissingClass("Lib.Part".into())));
        }
    }

    #[test]
    fn every_wording_of_an_invisible_interface_reads_alike() {
        for message in [
            "interface own.Orders is not visible from class loader",
            "own.Orders referenced from a method is not visible from class loader",
            "own.Orders referenced from a method is not visible from class loader: java.net.URLClassLoader @4769b07b",
        ] {
            assert_eq!(symptom("IllegalArgumentException", message), Some(Symptom::Invisible("own.Orders".into())));
        }
    }

    #[test]
    fn ordinary_exceptions_tell_nothing() {
        assert_eq!(symptom("NullPointerException", "java.lang.NoClassDefFoundError"), None);
        assert_eq!(symptom("SecurityException", "access denied"), None);
        assert!(!symptom("ClassCastException", "a.B cannot be cast to a.C").unwrap().is_telling());
        assert!(symptom("ClassCastException", "a.B cannot be cast to a.B").unwrap().is_telling());
    }
}
