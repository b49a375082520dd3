//! Rules for what the JVM throws.

use super::Rule;

pub(super) const ALL: &[&Rule] = &[&LOADER_CONSTRAINT];

pub(crate) const LOADER_CONSTRAINT: Rule = Rule {
    id: "loader-constraint",
    summary: "Two loaders each have their own copy of a class that is passed between them.",
    explanation: "To the JVM, two copies of a class in two loaders are different classes, even if their bytes are the \
        same. When code calls or overrides a method across loaders, both sides must mean the same class by every name \
        in its signature. If they do not, the JVM throws a `LinkageError`.",
    example: "`model.jar` is in both `lib` and `WEB-INF/lib`. The webapp passes its own `model.User` to a library in \
        `lib`, which expects the other.",
    fix: "Keep one copy: remove the webapp's, or move the library that uses it into the webapp too.",
};
