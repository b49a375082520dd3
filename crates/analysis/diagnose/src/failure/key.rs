//! Which failures have one cause.

use loader::{Cause, Exception, Failure, LoaderId, Name, Origin};

use super::whereabouts::in_other_namespace;
use crate::rules::{self, Rule};
use crate::survey::Survey;
use crate::words::dotted;

/// Packages under which unrelated libraries live, so that it takes one more part to name a library.
const UMBRELLAS: &[&str] = &[
    "com/github",
    "com/google",
    "com/sun",
    "io/github",
    "jakarta/xml",
    "javax/xml",
    "jdk/incubator",
    "net/sf",
    "net/sourceforge",
    "org/apache",
    "org/apache/commons",
    "org/codehaus",
    "org/eclipse",
    "org/glassfish",
    "org/jboss",
];

/// First parts of a package that name no library.
const ROOTS: &[&str] = &["com", "edu", "gov", "info", "jakarta", "java", "javax", "jdk", "net", "org", "sun"];

/// The class or member that a failure is about. It is cheap, and names no loader or jar.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Item {
    exception: Exception,
    pub(crate) class: Option<Name>,
    member: Option<(Name, Name)>,
}

impl Item {
    pub(crate) fn of(failure: &Failure) -> Self {
        let (class, member) = match &failure.cause {
            Cause::MissingClass { name, .. } | Cause::Constraint { name, .. } => (Some(*name), None),
            Cause::MissingMember { member, .. } | Cause::Unimplemented { member, .. } => {
                (Some(member.class), Some((member.name, member.descriptor)))
            }
            Cause::Provider { provider, .. } => (Some(*provider), None),
            cause => (parties(cause).0.map(|culprit| culprit.name), None),
        };
        // A class is as missing for `Class.forName` as it is for the linker.
        let is_missing = matches!(failure.cause, Cause::MissingClass { .. });
        Self { exception: if is_missing { Exception::CLASS_NOT_FOUND } else { failure.exception }, class, member }
    }

    pub(crate) fn is_missing_class(&self) -> bool {
        self.exception == Exception::CLASS_NOT_FOUND
    }

    pub(crate) fn describe(&self) -> String {
        match (self.class, self.member) {
            (Some(class), Some((member, _))) => format!("{}.{member}", class.dotted()),
            (Some(class), None) => class.dotted(),
            (None, _) => self.exception.to_string(),
        }
    }
}

/// The class that is at fault, and the class that meets the fault.
pub(crate) fn parties(cause: &Cause) -> (Option<&Origin>, Option<&Origin>) {
    match cause {
        Cause::MissingClass { user, .. } => (None, user.as_ref()),
        Cause::MissingMember { owner: target, user, .. } | Cause::Incompatible { target, user } => {
            (Some(target), user.as_ref())
        }
        Cause::Unimplemented { declarer, receiver, .. } => (Some(receiver), Some(declarer)),
        Cause::Inaccessible { target, user }
        | Cause::Encapsulated { target, user, .. }
        | Cause::Unread { target, user } => (Some(target), Some(user)),
        Cause::Constraint { between: Some([user, target]), .. } => (Some(target), Some(user)),
        Cause::Cast { actual, expected } => (Some(actual), Some(expected)),
        Cause::Unverifiable { class, culprit: Some(culprit) } => (Some(culprit), Some(class)),
        Cause::Package { class, other } => (Some(class), other.as_ref()),
        Cause::Provider { service, found, .. } => (found.as_ref(), Some(service)),
        Cause::NoDriver { candidate, .. } => (candidate.as_ref(), None),
        Cause::Version { class, .. }
        | Cause::Malformed { class }
        | Cause::WrongName { class, .. }
        | Cause::Circular { class }
        | Cause::Unverifiable { class, .. }
        | Cause::Duplicate { class }
        | Cause::Initialiser { class } => (Some(class), None),
        _ => (None, None),
    }
}

/// A cause. It has no version, path or id in it, so it compares across deployments and machines.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct Key {
    rule: &'static str,
    pub(crate) subject: String,
}

impl Key {
    pub(crate) fn of(survey: &Survey, failure: &Failure) -> Self {
        let library = |origin: &Origin| match &origin.source {
            Some(source) => survey.library(source),
            None => origin.name.dotted(),
        };
        let (rule, subject) = match &failure.cause {
            Cause::MissingClass { name, loader, .. } => {
                (&rules::MISSING_CLASS, missing_library(survey, *loader, *name))
            }
            Cause::MissingMember { owner, .. } => (&rules::MISSING_MEMBER, library(owner)),
            Cause::Unimplemented { receiver, .. } => (&rules::UNIMPLEMENTED_METHOD, library(receiver)),
            Cause::Incompatible { target, .. } => (&rules::INCOMPATIBLE_CLASS, library(target)),
            Cause::Inaccessible { target, .. } => (&rules::ILLEGAL_ACCESS, library(target)),
            Cause::Encapsulated { target, .. } | Cause::Unread { target, .. } => {
                (&rules::MODULE_ACCESS, dotted(target.name.package()))
            }
            Cause::Constraint { name, loaders, .. } => {
                // The youngest loader's copy is the one too many.
                let copy = survey.world.locate(loaders[0].max(loaders[1]), *name);
                (&rules::LOADER_CONSTRAINT, copy.map_or_else(|| name.dotted(), |copy| survey.library(&copy.source)))
            }
            Cause::Cast { expected, .. } => (&rules::CLASS_CAST, library(expected)),
            Cause::Version { class, .. } => (&rules::CLASS_VERSION, library(class)),
            Cause::Malformed { class }
            | Cause::WrongName { class, .. }
            | Cause::Circular { class }
            | Cause::Duplicate { class } => (&rules::BAD_CLASS_FILE, library(class)),
            Cause::Unverifiable { class, culprit } => {
                (&rules::VERIFICATION, library(culprit.as_ref().unwrap_or(class)))
            }
            Cause::Package { class, .. } => (&rules::PACKAGE_CONFLICT, library(class)),
            Cause::Initialiser { class } => (&rules::FAILED_INITIALISER, class.name.dotted()),
            Cause::Provider { service, .. } => (&rules::SERVICE_PROVIDER, service.name.dotted()),
            Cause::NoDriver { url, .. } => (&rules::JDBC_DRIVER, url_scheme(url)),
            _ => (&rules::OTHER_FAILURE, failure.exception.to_string()),
        };
        Self { rule: rule.id, subject }
    }

    pub(crate) fn rule(&self) -> &'static Rule {
        Rule::named(self.rule).unwrap_or(&rules::OTHER_FAILURE)
    }
}

/// `jdbc:h2`. The rest of a URL may hold a password, which must not get into a baseline.
fn url_scheme(url: &str) -> String {
    url.split(':').take(2).collect::<Vec<_>>().join(":")
}

/// The ever longer packages that lead to `package`, from the shortest that can name a library.
fn prefixes(package: &str) -> impl Iterator<Item = &str> {
    let is_root = |prefix: &str| prefix.len() <= 2 || ROOTS.contains(&prefix) || UMBRELLAS.contains(&prefix);
    let shorter = package.match_indices('/').map(|(end, _)| &package[..end]);
    shorter.skip_while(move |prefix| is_root(prefix)).chain([package])
}

/// The package under which the project that has this class lives, such as `org/springframework`.
pub(crate) fn family(class: Name) -> &'static str {
    prefixes(class.package()).next().unwrap_or_default()
}

/// The widest package around a missing class of which nothing is deployed: the best guess at a missing library.
fn missing_library(survey: &Survey, loader: LoaderId, class: Name) -> String {
    let package = class.package();
    if package.is_empty() {
        return class.dotted();
    }
    if in_other_namespace(survey, loader, class).is_some() {
        return dotted(family(class));
    }
    dotted(prefixes(package).find(|prefix| !survey.has_anything_under(loader, prefix)).unwrap_or(package))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_as_wide_as_one_project() {
        for (class, expected) in [
            ("org/slf4j/spi/Binder", "org/slf4j"),
            ("org/apache/commons/io/input/Tailer", "org/apache/commons/io"),
            ("io/netty/buffer/ByteBuf", "io/netty"),
            ("scala/collection/Seq", "scala"),
            ("javax/servlet/http/HttpServlet", "javax/servlet"),
            ("p/Lib", "p"),
            ("Main", ""),
        ] {
            assert_eq!(family(Name::new(class)), expected);
        }
    }

    #[test]
    fn a_url_keeps_only_its_scheme() {
        assert_eq!(url_scheme("jdbc:mysql://db/shop?password=secret"), "jdbc:mysql");
    }
}
