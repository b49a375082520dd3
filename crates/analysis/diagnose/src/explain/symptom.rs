//! What a logged exception says, whichever JDK worded it, and whether a predicted failure is the same one.

use std::sync::LazyLock;

use loader::{Cause, Exception, Failure, MemberRef, Name};
use regex::Regex;

use super::log::{Throwable, context};
use super::pattern;
use crate::failure::{Item, parties};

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
pub(super) enum Symptom {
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
    pub(super) fn of(thrown: &Throwable) -> Option<Self> {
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
    pub(super) fn is_telling(&self) -> bool {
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
pub(super) fn words(message: &str) -> impl Iterator<Item = String> {
    let parts = message.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '/' | '$' | '_'));
    parts.map(|word| word.trim_matches('.').replace('/', ".")).filter(|word| !word.is_empty())
}

/// A message without its punctuation, and without what differs in every run.
pub(super) fn stable_words(message: &str) -> String {
    static VARYING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"@(?:0x)?[0-9a-f]{4,}|\$\$Lambda[$0-9]*(?:/[0-9a-fx]+)?|\$Proxy[0-9]+"));
    words(&VARYING.replace_all(message, " ")).collect::<Vec<_>>().join(" ")
}

/// The classes that a message may name, each once. `a.B.size` stands for `a.B` too.
pub(super) fn possible_classes(message: &str) -> Vec<Name> {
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

/// Whether `failure` is what was logged. The log may come from another JDK, which words it otherwise.
pub(super) fn is_same(thrown: &Throwable, failure: &Failure) -> bool {
    let predicted = failure.message.as_deref().unwrap_or_default();
    let same_class = thrown.class == failure.exception.as_str();
    if same_class && stable_words(&thrown.message) == stable_words(predicted) {
        return true;
    }
    let Some(symptom) = Symptom::of(thrown) else { return false };
    let its_own = Symptom::of(&Throwable::new(failure.exception.as_str(), predicted));
    match (&symptom, &failure.cause) {
        // Java 8 gives only the name of a superclass whose initialiser has failed.
        _ if same_class && predicted.strip_prefix("Could not initialize class ") == Some(thrown.message.as_str()) => {
            true
        }
        (Symptom::MissingClass(class), Cause::MissingClass { name, .. }) => *class == name.dotted(),
        // Where both name the loaders, the words must agree.
        (Symptom::Cast { .. }, _) if thrown.message.contains(" of loader ") && predicted.contains(" of loader ") => {
            let loaders = |message: &str| message.split_once('(').map(|(_, placed)| stable_words(placed));
            its_own.as_ref() == Some(&symptom) && loaders(&thrown.message) == loaders(predicted)
        }
        (Symptom::Provider { service: logged, .. }, Cause::Provider { service, provider, .. })
            if thrown.message.contains(": Illegal ") =>
        {
            *logged == service.name.dotted() && words(provider).count() != 1
        }
        (Symptom::NoDriver(None), Cause::NoDriver { .. }) => true,
        (Symptom::NoDriver(Some(scheme)), Cause::NoDriver { url, .. }) => url.starts_with(scheme),
        (Symptom::Linkage | Symptom::Unimplemented | Symptom::Lambda, cause) => {
            // Newer JDKs throw IncompatibleClassChangeError over a final class or method.
            let is_final = thrown.message.contains("final") && predicted.contains("final");
            let was_verified = is_final && [thrown.class.as_str(), failure.exception.as_str()].contains(&VERIFY);
            // Java 11 throws it over a class that its nest host does not list.
            let is_disowned = thrown.message.contains("not a nest member") && predicted.contains("not a nest member");
            (same_class || was_verified || is_disowned) && names_the_culprit(thrown, failure, cause)
        }
        _ => its_own == Some(symptom),
    }
}

/// Whether two messages of one kind of exception may be one message in the words of two releases: they name the same
/// classes, or one names some more.
pub(super) fn name_the_same(logged: &str, predicted: &str) -> bool {
    let (logged, predicted) = (possible_classes(logged), possible_classes(predicted));
    let has_all = |some: &[Name], others: &[Name]| others.iter().all(|name| some.contains(name));
    logged.is_empty() == predicted.is_empty() && (has_all(&logged, &predicted) || has_all(&predicted, &logged))
}

const VERIFY: &str = "java.lang.VerifyError";

fn names_the_culprit(thrown: &Throwable, failure: &Failure, cause: &Cause) -> bool {
    let named = possible_classes(&thrown.message);
    let has_word = |member: &MemberRef| words(&thrown.message).any(|it| it.rsplit('.').next() == Some(&member.name));
    let is_named = |class: Name| named.contains(&class);
    let predicted = failure.message.as_deref().unwrap_or_default();
    match cause {
        Cause::MissingMember { member, .. } => has_word(member) && (named.is_empty() || is_named(member.class)),
        Cause::Unimplemented { member, declarer, receiver } => {
            thrown.message.is_empty() || (has_word(member) && (is_named(receiver.name) || is_named(declarer.name)))
        }
        Cause::Unverifiable { class, .. } if failure.exception == Exception::VERIFY => match named.is_empty() {
            // Only the first line was pasted.
            true => !thrown.message.is_empty() && predicted.starts_with(&thrown.message),
            false => is_named(class.name),
        },
        // Java 8 says only "Implementing class" or "Cannot inherit from final class".
        Cause::Incompatible { .. } if named.is_empty() => {
            ["can not implement", "from final class"].iter().any(|words| predicted.contains(words))
        }
        Cause::Constraint { name, .. } => thrown.message.contains("constraint") && is_named(*name),
        _ => {
            let culprit = Item::of(failure).class.is_some_and(is_named);
            culprit || (predicted.is_empty() && parties(cause).1.is_some_and(|user| is_named(user.name)))
        }
    }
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
