//! The rules for what has changed since a good run.

use crate::Rule;

pub(crate) const ALL: &[&Rule] = &[&FEATURE_OFF, &CLASS_MOVED, &EVIDENCE_DISAGREES];

pub(super) const FEATURE_OFF: Rule = Rule {
    id: "feature-off",
    summary: "Classes that a good run loaded are gone, and the application carries on without them.",
    explanation: "Libraries test for a class and leave a feature out if it is missing. A jar that registers itself, \
        through a service file or a web fragment, goes without a word too. Only `--seen` gives this finding.",
    example: "Jackson was dropped, so Spring MVC no longer offers JSON, and answers 406.",
    fix: "Put the jar back. If it was meant to go, record a new good run.",
};

pub(super) const CLASS_MOVED: Rule = Rule {
    id: "class-moved",
    summary: "Classes that ran in a good run now come from another loader, jar or version.",
    explanation: "Nothing fails to link, but other code runs than before, or static state is shared with other \
        webapps. Another version in the same place is a note, and any other move is a warning. Only `--seen` gives \
        this finding.",
    example: "A new dependency has a copy of Guava in it, which is searched before `guava-33.jar`.",
    fix: "Remove the copy that now wins. If the move was meant, record a new good run.",
};

pub(super) const EVIDENCE_DISAGREES: Rule = Rule {
    id: "evidence-disagrees",
    summary: "The model says that a webapp fails to start, and a run with the same jars started it.",
    explanation: "The evidence has only names. It does not show a change in the webapp's own classes, its files, a \
        jar that keeps its name, the JDK or the container. If there is no such change, either the run was not a good \
        one or the model is wrong. The errors stand in any case.",
    example: "The log is from Java 8, and the check assumes Java 17.",
    fix: "Check with the server's own JDK and Tomcat. If the webapp really starts, suppress the error.",
};
