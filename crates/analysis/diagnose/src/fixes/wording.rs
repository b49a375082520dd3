//! A fix in words, and as edits.

use artifacts::{Catalogue, Identity, Need};
use deployment::Change;
use loader::Source;

use super::build_lines::{ArtifactChange, build_lines};
use super::moves::{Moves, holder};
use super::{Edit, Fix};
use crate::Finding;
use crate::survey::Survey;
use crate::words::{counted, listed};

/// What a fix does to the findings.
pub(super) struct Effect {
    pub(super) cures: usize,
    /// The titles of the new errors.
    pub(super) causes: Vec<String>,
    pub(super) risks: Vec<String>,
    pub(super) warnings: usize,
    /// Whether there may be more new errors, in code that the trial did not get to.
    pub(super) is_unfinished: bool,
}

pub(super) fn fix(survey: &Survey, catalogue: &Catalogue, changes: &[Change], effect: Effect, moves: &Moves) -> Fix {
    let wording = Wording { survey, catalogue, changes };
    Fix {
        title: wording.title(),
        edits: wording.edits(),
        effect: effect.in_words(moves, changes.iter().all(|change| wording.concerns_repository(change))),
        cures: effect.cures,
        causes: effect.causes,
        risks: effect.risks,
        changes: changes.to_vec(),
        moves: moves.moved + moves.lost,
        in_build: build_lines(survey, catalogue, &wording.artifact_changes(|_| true)),
    }
}

impl Effect {
    fn in_words(&self, moves: &Moves, is_of_artifacts: bool) -> String {
        let mut parts = vec![format!("cures {}", counted(self.cures, "error"))];
        parts.push(match self.causes.len() {
            0 if self.is_unfinished || !self.risks.is_empty() => {
                "causes none as far as the code was followed".to_owned()
            }
            0 => "causes none".to_owned(),
            count => format!("causes {count} in other webapps"),
        });
        parts.extend(self.risks.iter().cloned());
        if self.warnings > 0 {
            parts.push(format!("adds {}", counted(self.warnings, "warning")));
        }
        // Another version of a library always has other classes, and the title has said which version.
        if is_of_artifacts {
            return parts.join(", ");
        }
        if moves.moved > 0 {
            parts.push(format!("moves {}", counted(moves.moved, "class")));
        }
        if moves.downgraded > 0 {
            parts.push(format!("{} of them to an older version", moves.downgraded));
        }
        if moves.lost > 0 {
            parts.push(format!("takes {} out of some loader's sight", counted(moves.lost, "class")));
        }
        parts.join(", ")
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

/// `change jackson-core from 2.9.8 to 2.11.2, and add org.acme:model:1.4`
pub(super) fn artifact_title(survey: &Survey, changes: &[ArtifactChange]) -> String {
    let version = |artifact: &Option<Identity>| artifact.as_ref()?.version.clone();
    let kind = |it: &ArtifactChange| (it.loader, it.old.as_ref().map(|_| version(&it.new)));
    let step = |group: &[ArtifactChange]| {
        let first = &group[0];
        let new = group.iter().filter_map(|change| change.new.as_ref());
        let shared = Some(first.loader).filter(|&loader| survey.application_of(loader).is_none());
        let place = |word: &str| shared.map(|loader| format!(" {word} {}", survey.label(loader))).unwrap_or_default();
        if first.old.is_none() {
            return format!("add {}{}", listed(new.map(ToString::to_string)), place("to"));
        }
        let from = version(&first.old).filter(|_| group.len() == 1).map(|old| format!(" from {old}"));
        let (names, to) = (listed(new.map(|new| new.name.clone())), version(&first.new).unwrap_or_default());
        format!("change {names}{}{} to {to}", place("in"), from.unwrap_or_default())
    };
    changes.chunk_by(|first, second| kind(first) == kind(second)).map(step).collect::<Vec<_>>().join(", and ")
}

struct Wording<'a> {
    survey: &'a Survey<'a>,
    catalogue: &'a Catalogue,
    changes: &'a [Change],
}

impl Wording<'_> {
    fn is_from_repository(&self, jar: &Source) -> bool {
        holder(self.survey, jar.location()).is_none()
    }

    fn added(&self) -> impl Iterator<Item = &Source> {
        self.changes.iter().filter_map(|it| if let Change::Add { source, .. } = it { Some(source) } else { None })
    }

    /// The deployed jar that `new` is another version of, if the fix removes that.
    fn replaced_by(&self, new: &Source) -> Option<&Source> {
        let removed = self.changes.iter().filter_map(|change| match change {
            Change::Remove(location) => Some(holder(self.survey, location)?.1),
            _ => None,
        });
        let name = self.catalogue.identify(new).name;
        removed.filter(|_| self.is_from_repository(new)).find(|old| self.catalogue.identify(old).name == name)
    }

    /// Whether a build brings the jar in with another that is added before it.
    fn is_brought_along(&self, jar: &Source) -> bool {
        if !self.is_from_repository(jar) || self.replaced_by(jar).is_some() {
            return false;
        }
        let identity = self.catalogue.identify(jar);
        let earlier = self.added().take_while(|other| *other != jar);
        let mut declared = earlier.flat_map(|other| self.catalogue.dependencies_of(other));
        declared.any(|it| it.need == Need::Required && it.identity.is_same_library(&identity))
    }

    /// Whether the change adds a jar of a repository, or makes room for one.
    fn concerns_repository(&self, change: &Change) -> bool {
        match change {
            Change::Add { source, .. } => self.is_from_repository(source),
            Change::Remove(location) => {
                self.added().any(|new| self.replaced_by(new).is_some_and(|old| old.location() == location))
            }
            _ => false,
        }
    }

    /// The chosen changes as a build sees them.
    fn artifact_changes(&self, is_chosen: impl Fn(&Change) -> bool) -> Vec<ArtifactChange> {
        let identify = |jar: &Source| self.catalogue.identify(jar);
        let as_artifact = |change: &Change| match change {
            Change::Add { source, loader } if !self.is_brought_along(source) => Some(ArtifactChange {
                loader: self.survey.world.loader_named(loader)?,
                old: self.replaced_by(source).map(identify),
                new: Some(identify(source)),
                stays_in_sight: false,
            }),
            Change::Remove(location) if !self.concerns_repository(change) => {
                let (loader, source) = holder(self.survey, location)?;
                let parent = self.survey.world.loader(loader).parent?;
                let mut classes = source.class_names().iter().filter(|class| !class.ends_with("-info"));
                let in_parent = classes.next().is_some_and(|&class| self.survey.world.locate(parent, class).is_some());
                let stays_in_sight = in_parent || self.added().any(|added| added == source);
                Some(ArtifactChange { loader, old: Some(identify(source)), new: None, stays_in_sight })
            }
            _ => None,
        };
        self.changes.iter().filter(|change| is_chosen(change)).filter_map(as_artifact).collect()
    }

    fn title(&self) -> String {
        let mut steps = Vec::new();
        let of_repository = self.artifact_changes(|change| self.concerns_repository(change));
        if !of_repository.is_empty() {
            let brought = self.added().filter(|jar| self.is_brought_along(jar)).count();
            let brought =
                if brought > 0 { format!(", which brings {}", counted(brought, "more jar")) } else { String::new() };
            steps.push(artifact_title(self.survey, &of_repository) + &brought);
        }
        let others: Vec<_> = self.changes.iter().filter(|change| !self.concerns_repository(change)).collect();
        steps.extend(self.steps_within_deployment(&others));
        steps.join(", and ")
    }

    fn steps_within_deployment(&self, mut changes: &[&Change]) -> Vec<String> {
        let survey = self.survey;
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
                (Change::Delegate { application, delegate }, _) => {
                    format!("set delegate = {delegate} for {application}")
                }
                (Change::AbsoluteOrdering { application }, _) => {
                    format!("put <absolute-ordering><others/></absolute-ordering> into the web.xml of {application}")
                }
                (Change::SkipScan(name), _) => format!("add {name} to jarsToSkip in conf/catalina.properties"),
                (Change::JvmOption(option), _) => format!("start the JVM with {option}"),
                (Change::SearchFirst(_) | Change::Convert { .. }, _) => continue,
            });
        }
        steps
    }

    /// Copies come first, so that a jar that moves is still there to be copied.
    fn edits(&self) -> Vec<Edit> {
        let mut edits: Vec<_> = self.changes.iter().filter_map(|change| self.edit(change)).collect();
        let file_name = |jar: &str| jar.rsplit('/').next().map(str::to_owned);
        // A jar that is replaced by another of its name must go before that one comes.
        let is_replaced = |jar: &str| {
            let mut copied = self.added().map(|source| self.survey.path(source));
            copied.any(|it| it != jar && file_name(&it) == file_name(jar))
        };
        edits.sort_by_key(|edit| match edit {
            Edit::Remove { jar } if is_replaced(jar) => 0,
            Edit::Remove { .. } => 2,
            _ => 1,
        });
        edits
    }

    fn edit(&self, change: &Change) -> Option<Edit> {
        Some(match change.clone() {
            Change::Remove(location) => Edit::Remove { jar: location.relative_to(&self.survey.deployment.root) },
            Change::Add { source, loader } if self.is_from_repository(&source) => {
                let artifact = self.catalogue.identify(&source).to_string();
                Edit::Add { artifact, jar: self.survey.path(&source), loader }
            }
            Change::Add { source, loader } => Edit::Copy { jar: self.survey.path(&source), loader },
            Change::Delegate { application, delegate } => Edit::Delegate { webapp: application, delegate },
            Change::AbsoluteOrdering { application } => Edit::AbsoluteOrdering { webapp: application },
            Change::SkipScan(name) => Edit::SkipScan { name },
            Change::JvmOption(option) => Edit::JvmOption { option },
            Change::SearchFirst(_) | Change::Convert { .. } => return None,
        })
    }
}
