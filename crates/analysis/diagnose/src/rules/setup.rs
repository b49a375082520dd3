//! Rules for what is wrong in files, before any code runs.

use super::Rule;

pub(super) const ALL: &[&Rule] = &[&DEPLOYMENT_FAILS, &SKIPPED, &NOT_CHECKED, &INCOMPLETE, &UNUSED_SUPPRESSION];

pub(crate) const DEPLOYMENT_FAILS: Rule = Rule {
    id: "deployment-fails",
    summary: "The container rejects a file, so the webapp or a part of it does not work.",
    explanation: "The container reads descriptors and opens every jar before it runs any of a webapp's code. A file \
        that it cannot use stops it there.",
    example: "A download left an empty jar in `WEB-INF/lib`.",
    fix: "Correct or remove the file that the finding names.",
};

pub(crate) const SKIPPED: Rule = Rule {
    id: "skipped",
    summary: "The container ignores something that was meant to count.",
    explanation: "A container passes over some files and settings with a line in its log, or without one.",
    example: "A jar in `WEB-INF/lib` is a symbolic link, and `allowLinking` is off.",
    fix: "Correct the file or setting, or remove it if nothing needs it.",
};

pub(crate) const NOT_CHECKED: Rule = Rule {
    id: "not-checked",
    summary: "wholoads reached no verdict, so the check does not pass.",
    explanation: "There was nothing to check, or code that the container runs was left out: a file or folder cannot \
        be read, an input is past a limit, or the container rewrites the classes. The webapp may well work. No \
        baseline accepts this finding, since it would accept every failure behind it.",
    example: "The build zipped the folder `shop` and not its contents, so the WAR has `shop/WEB-INF`.",
    fix: "Name the built WAR, or correct what the finding names. To leave a webapp unchecked on purpose, suppress \
        this rule for it, with the reason.",
};

pub(crate) const INCOMPLETE: Rule = Rule {
    id: "incomplete",
    summary: "wholoads could not take everything into account.",
    explanation: "A setting was not understood, or code that could give only warnings was not followed. Other findings \
        may be missing or wrong in so far as they depend on it.",
    example: "`setenv.sh` computes the JVM's options by running a command.",
    fix: "State the setting in `wholoads.toml`.",
};

pub(crate) const UNUSED_SUPPRESSION: Rule = Rule {
    id: "unused-suppression",
    summary: "A suppression matches no finding.",
    explanation: "Either its finding was cured, or it is misspelt. Left in place, it could hide a new finding later.",
    example: "`[[suppress]]` names a webapp that has been renamed.",
    fix: "Correct or remove the suppression.",
};
