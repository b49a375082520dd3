//! A fix in words, as edits, and as lines for Maven and Gradle.

use deployment::Change;
use loader::Source;

use super::moves::{Moves, holder};
use super::{Edit, Fix};
use crate::survey::Survey;
use crate::words::counted;
use crate::{Artifact, Finding};

/// What a fix does to the findings.
pub(super) struct Effect {
    pub(super) cures: usize,
    /// The titles of the new errors.
    pub(super) causes: Vec<String>,
    pub(super) warnings: usize,
    /// Whether there may be more new errors, in code that the trial did not get to.
    pub(super) is_unfinished: bool,
}

pub(super) fn fix(survey: &Survey, changes: &[Change], effect: Effect, moves: &Moves) -> Fix {
    let Effect { cures, causes, warnings, is_unfinished } = effect;
    let mut effect = vec![format!("cures {}", counted(cures, "error"))];
    effect.push(match causes.len() {
        0 if is_unfinished => "causes none as far as the code was followed".to_owned(),
        0 => "causes none".to_owned(),
        count => format!("causes {count} in other webapps"),
    });
    effect.extend((warnings > 0).then(|| format!("adds {}", counted(warnings, "warning"))));
    effect.extend((moves.moved > 0).then(|| format!("moves {}", counted(moves.moved, "class"))));
    effect.extend((moves.downgraded > 0).then(|| format!("{} of them to an older version", moves.downgraded)));
    effect
        .extend((moves.lost > 0).then(|| format!("takes {} out of some loader's sight", counted(moves.lost, "class"))));
    let builds: Vec<_> = changes.iter().filter_map(|change| build_lines(survey, change, changes)).collect();
    let (maven, gradle): (Vec<_>, Vec<_>) = builds.into_iter().unzip();
    let joined = |lines: Vec<String>| (!lines.is_empty()).then(|| lines.join("\n"));
    Fix {
        title: title(survey, changes),
        edits: edits(survey, changes),
        cures,
        causes,
        moves: moves.moved + moves.lost,
        effect: effect.join(", "),
        maven: joined(maven),
        gradle: joined(gradle),
    }
}

impl Finding {
    /// The title for a list of what a change does, which starts with the webapp unless it names it already.
    pub fn title_with_webapp(&self) -> String {
        let is_named = |webapp: &str| self.title.split([' ', ',', ':', '\'']).any(|word| word == webapp);
        match &self.webapp {
            Some(webapp) if !is_named(webapp) => format!("{webapp}: {}", self.title),
            _ => self.title.clone(),
        }
    }
}

fn title(survey: &Survey, mut changes: &[Change]) -> String {
    let label = |name: &str| survey.world.loader_named(name).map_or_else(|| name.to_owned(), |id| survey.label(id));
    let mut steps = Vec::new();
    while let [change, rest @ ..] = changes {
        changes = rest;
        steps.push(match (change, rest) {
            (Change::Remove(location), [Change::Add { source, loader }, rest @ ..])
                if source.location() == location =>
            {
                changes = rest;
                format!("move {} to {}", survey.path(source), label(loader))
            }
            (Change::Remove(location), _) => format!("remove {}", location.relative_to(&survey.deployment.root)),
            (Change::Add { source, loader }, _) => format!("copy {} to {}", survey.path(source), label(loader)),
            (Change::Delegate { application, delegate }, _) => format!("set delegate = {delegate} for {application}"),
            (Change::JvmOption(option), _) => format!("start the JVM with {option}"),
            _ => continue,
        });
    }
    steps.join(", and ")
}

/// Copies come first, so that a jar that moves is still there to be copied.
fn edits(survey: &Survey, changes: &[Change]) -> Vec<Edit> {
    let edit = |change: &Change| match change {
        Change::Remove(location) => Some(Edit::Remove { jar: location.relative_to(&survey.deployment.root) }),
        Change::Add { source, loader } => Some(Edit::Copy { jar: survey.path(source), loader: loader.clone() }),
        Change::Delegate { application, delegate } => {
            Some(Edit::Delegate { webapp: application.clone(), delegate: *delegate })
        }
        Change::JvmOption(option) => Some(Edit::JvmOption { option: option.clone() }),
        _ => None,
    };
    let mut edits: Vec<_> = changes.iter().filter_map(edit).collect();
    let file_name = |jar: &str| jar.rsplit('/').next().map(str::to_owned);
    // A jar that is replaced by another of its name must go before that one comes.
    let is_replaced = |jar: &str| {
        let copied =
            changes.iter().filter_map(|it| if let Change::Add { source, .. } = it { Some(source) } else { None });
        copied.map(|source| survey.path(source)).any(|it| it != jar && file_name(&it) == file_name(jar))
    };
    edits.sort_by_key(|edit| matches!(edit, Edit::Remove { jar } if !is_replaced(jar)));
    edits
}

/// What makes a build produce the changed webapp.
fn build_lines(survey: &Survey, change: &Change, all: &[Change]) -> Option<(String, String)> {
    match change {
        Change::Remove(location) => {
            let (loader, source) = holder(survey, location)?;
            survey.application_of(loader)?;
            let artifact = plain_artifact(survey, source)?;
            let moves_up = all.iter().any(|other| matches!(other, Change::Add { source: it, .. } if it == source));
            let class = *source.class_names().first()?;
            let in_parent = survey.world.loader(loader).parent.and_then(|parent| survey.world.locate(parent, class));
            Some(if moves_up || in_parent.is_some() { dependency(&artifact, true) } else { exclusion(&artifact) })
        }
        Change::Add { source, loader } => {
            survey.application_of(survey.world.loader_named(loader)?)?;
            Some(dependency(&plain_artifact(survey, source)?, false))
        }
        _ => None,
    }
}

/// The coordinates come from a jar, and are pasted into XML and Groovy, so they may hold nothing that needs escaping.
fn plain_artifact(survey: &Survey, source: &Source) -> Option<Artifact> {
    let is_plain = |text: &String| text.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c));
    survey.artifact(source).filter(|it| [&it.group, &it.artifact, &it.version].into_iter().all(is_plain))
}

fn dependency(coordinates: &Artifact, provided: bool) -> (String, String) {
    let Artifact { group, artifact, version } = coordinates;
    let (scope, configuration) =
        if provided { ("<scope>provided</scope>", "providedCompile") } else { ("", "implementation") };
    let id = format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>");
    (format!("<dependency>{id}{scope}</dependency>"), format!("{configuration}(\"{coordinates}\")"))
}

fn exclusion(Artifact { group, artifact, .. }: &Artifact) -> (String, String) {
    (
        format!("<exclusion><groupId>{group}</groupId><artifactId>{artifact}</artifactId></exclusion>"),
        format!("configurations.all {{ exclude group: \"{group}\", module: \"{artifact}\" }}"),
    )
}
