//! The things that an expectation states, and whether each holds for one name.

use deployment::InputError;
use loader::{LoaderId, Lookup, SearchStep, Source, World};
use settings::{Expectation, Located};

use super::Examiner;
use super::judgement::Judgement;
use super::operation::Attempt;
use super::pattern::Pattern;
use crate::{Target, Winner};

pub(super) enum Claim {
    From { loader: Option<LoaderId>, jar: Option<(String, Pattern)> },
    Visible(bool),
    Searches(Vec<LoaderId>),
    Steps(Vec<String>),
    Shared { other: LoaderId, is_same: bool },
    Operation(Attempt),
}

impl Claim {
    pub(super) fn all(examiner: &Examiner, stated: &Expectation, asked: LoaderId) -> Result<Vec<Self>, InputError> {
        let loader = |name: &Located<String>| examiner.loader(name, Some(asked));
        let pattern = |jar: &Located<String>| {
            let text = jar.trim().replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned();
            Pattern::for_end(&text).map(|it| (text, it)).map_err(|problem| examiner.settings.error(jar, problem))
        };
        let mut claims = Vec::new();
        if stated.loader.is_some() || stated.jar.is_some() {
            let loader = stated.loader.as_ref().map(loader).transpose()?;
            let jar = stated.jar.as_ref().map(pattern).transpose()?;
            claims.push(Self::From { loader, jar });
        }
        if let Some(visible) = &stated.visible {
            claims.push(Self::Visible(visible.0));
        }
        if let Some(searches) = &stated.searches {
            let loaders: Vec<_> = searches.iter().map(loader).collect::<Result<_, _>>()?;
            let mut before_the_last = searches.iter().zip(&loaders).rev().skip(1);
            if let Some((name, _)) = before_the_last.find(|(_, id)| is_the_jdks(**id)) {
                let error = examiner.settings.error(name, "a loader of the JDK counts only where the search ends");
                return Err(error.with_help("leave it out, or state every step with `steps`"));
            }
            claims.push(Self::Searches(loaders));
        }
        if let Some(steps) = &stated.steps {
            claims.push(Self::Steps(steps.iter().map(|it| read_step(examiner, it, asked)).collect::<Result<_, _>>()?));
        }
        for (other, is_same) in [(&stated.same_as, true), (&stated.distinct_from, false)] {
            let Some(name) = other else { continue };
            let other = loader(name)?;
            if other == asked && stated.is_for_every_webapp() {
                // The others are compared with this one, which only has to have the class.
                claims.push(Self::Visible(true));
                continue;
            }
            if other == asked {
                let error = examiner.settings.error(name, "this is the loader that is asked");
                return Err(error.with_help("name another"));
            }
            claims.push(Self::Shared { other, is_same });
        }
        claims.extend(Attempt::of(examiner, stated)?.map(Self::Operation));
        Ok(claims)
    }

    /// Words that follow the name of the class.
    pub(super) fn describe(&self, world: &World) -> String {
        let name = |loader: &LoaderId| &*world.loader(*loader).name;
        match self {
            Self::From { loader, jar } => {
                let parts = loader.iter().map(name).chain(jar.iter().map(|(text, _)| text.as_str()));
                format!("comes from {}", parts.collect::<Vec<_>>().join(", "))
            }
            Self::Visible(true) => "is visible".to_owned(),
            Self::Visible(false) => "is not visible".to_owned(),
            Self::Searches(loaders) => {
                format!("is sought in {}", loaders.iter().map(name).collect::<Vec<_>>().join(", then "))
            }
            Self::Steps(steps) => format!("takes the steps: {}", steps.join(", ")),
            Self::Shared { other, is_same: true } => format!("is the same as in {}", name(other)),
            Self::Shared { other, is_same: false } => format!("is distinct from that in {}", name(other)),
            Self::Operation(attempt) => attempt.describe(),
        }
    }

    /// The other loader whose search bears on the claim.
    pub(super) fn other_loader(&self) -> Option<LoaderId> {
        if let Self::Shared { other, .. } = self { Some(*other) } else { None }
    }

    pub(super) fn judge(&self, examiner: &Examiner, asked: LoaderId, target: &Target) -> Judgement {
        let world = &examiner.deployment.world;
        let winner = Winner::of(world, asked, target);
        let origin = |winner: &Option<Winner>| examiner.origin(winner.as_ref());

        let steps = || match target {
            Target::Class(name) => world.search_class(asked, *name).steps,
            Target::Resource(path) => world.search_resource(asked, path).steps,
        };
        match self {
            Self::From { loader, jar } => {
                let from_loader = winner.as_ref().filter(|it| loader.is_none_or(|loader| loader == it.loader));
                let sources = from_loader.map_or(&[][..], |winner| &winner.sources);
                let fits = |source: &&Source| {
                    jar.as_ref().is_none_or(|(_, pattern)| pattern.matches(&examiner.path_of(source)))
                };
                let fitting = sources.iter().filter(fits).count();
                if 0 < fitting && fitting < sources.len() {
                    // The order of a disk decides between a jar that fits and one that does not.
                    return Judgement::undecided(origin(&winner));
                }
                Judgement::passed_if(fitting > 0, origin(&winner))
            }
            Self::Visible(visible) => Judgement::passed_if(winner.is_some() == *visible, origin(&winner)),
            Self::Searches(expected) => {
                let mut searched = Vec::new();
                for (verb, loader) in steps().iter().map(action) {
                    let counts = !is_the_jdks(loader) || winner.as_ref().is_some_and(|winner| winner.loader == loader);
                    // A loader that is searched a second time has nothing new.
                    if verb == SEARCHES && counts && !searched.contains(&loader) {
                        searched.push(loader);
                    }
                }
                Judgement::passed_if(searched == *expected, Self::Searches(searched).describe(world))
            }
            Self::Steps(expected) => {
                let taken: Vec<_> = steps().iter().map(|step| step_words(world, step.loader, action(step))).collect();
                Judgement::passed_if(taken == *expected, Self::Steps(taken).describe(world))
            }
            Self::Shared { other, is_same } => {
                let theirs = Winner::of(world, *other, target);
                let same = winner.as_ref().zip(theirs.as_ref()).map(|(ours, theirs)| ours.loader == theirs.loader);
                let other = &world.loader(*other).name;
                let actual = match same {
                    Some(true) => format!("{}, and is the same as in {other}", origin(&winner)),
                    _ => format!("{}; in {other} it {}", origin(&winner), origin(&theirs)),
                };
                Judgement::passed_if(same == Some(*is_same), actual)
            }
            Self::Operation(attempt) => attempt.judge(examiner, asked, target),
        }
    }
}

const SEARCHES: &str = "searches";
const VERBS: [&str; 3] = ["asks", "probes", SEARCHES];

/// How these two search among themselves differs between Java releases.
fn is_the_jdks(loader: LoaderId) -> bool {
    loader < LoaderId::SYSTEM
}

/// What a step does, and to which loader.
fn action(step: &SearchStep) -> (&'static str, LoaderId) {
    match step.lookup {
        Lookup::Ask(other) | Lookup::AskThroughJvm(other) => ("asks", other),
        Lookup::Probe(other) => ("probes", other),
        Lookup::OwnOf(other) | Lookup::Source(other, _) => (SEARCHES, other),
        _ => (SEARCHES, step.loader),
    }
}

fn step_words(world: &World, loader: LoaderId, (verb, target): (&str, LoaderId)) -> String {
    let target = if target == loader { "its own" } else { &world.loader(target).name };
    format!("{} {verb} {target}", world.loader(loader).name)
}

/// A step as it is written, with its loaders under their full names.
fn read_step(examiner: &Examiner, step: &Located<String>, asked: LoaderId) -> Result<String, InputError> {
    let text = step.split_whitespace().collect::<Vec<_>>().join(" ");
    let parts = VERBS.into_iter().find_map(|verb| Some((verb, text.split_once(&format!(" {verb} "))?)));
    let (verb, (loader, target)) = parts.ok_or_else(|| {
        let help = "a step is `A asks B`, `A probes B` or `A searches its own`; a list of loaders goes in `searches`";
        examiner.settings.error(step, format!("`{text}` is no step")).with_help(help)
    })?;
    let loader = examiner.loader_in(step, loader, Some(asked))?;
    let target = if target == "its own" { loader } else { examiner.loader_in(step, target, Some(asked))? };
    Ok(step_words(&examiner.deployment.world, loader, (verb, target)))
}
