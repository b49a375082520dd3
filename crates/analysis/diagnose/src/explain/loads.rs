//! Holds the lines of `-verbose:class` and `-Xlog:class+load` against the deployment.

use std::collections::BTreeMap;

use loader::{LoaderId, Name, Source};
use logs::{Loads, context};
use percent_encoding::percent_decode_str;

use super::{ClassLoads, DefinedTwice, Definition, LoadDifference};
use crate::survey::Survey;

const WEB_INF: &str = "WEB-INF";

/// `None` if the log has no definitions.
pub(super) fn compare(loads: &Loads, survey: &Survey) -> Option<ClassLoads> {
    let deployed = Deployed::all(survey);
    let mut copies = BTreeMap::<&str, Vec<(String, Option<LoaderId>, u64)>>::new();
    let (mut differences, mut as_predicted) = (BTreeMap::<_, Vec<String>>::new(), 0);
    for (real, classes) in &loads.from_files {
        let places = places_of(survey, &deployed, real);
        for (class, &times) in classes {
            let shown = places.first().map_or_else(|| real.clone(), |place| survey.path(place.source));
            copies.entry(class).or_default().push((shown, places.first().map(|place| place.loader), times));
            match difference(survey, &places, real, Name::from_dotted(class)) {
                Some(difference) => differences.entry((real, difference)).or_default().push(class.clone()),
                None => as_predicted += times,
            }
        }
    }
    let mut twice = BTreeMap::<_, Vec<String>>::new();
    for (class, mut copies) in copies.into_iter().filter(|(_, it)| it.len() > 1 || it[0].2 > 1) {
        copies.sort();
        twice.entry(copies).or_default().push(class.to_owned());
    }
    let mut defined_twice: Vec<_> = twice.into_iter().map(|it| defined_twice(survey, it.0, it.1)).collect();
    defined_twice.sort_by_key(|group| !group.can_meet);
    let differences = differences.into_iter().map(|((real, (predicted, reason)), mut classes)| {
        classes.sort();
        LoadDifference { classes, real: real.clone(), predicted, reason: reason.to_owned() }
    });
    let (definitions, differences) = (loads.definitions, differences.collect());
    (definitions > 0).then_some(ClassLoads { definitions, as_predicted, defined_twice, differences })
}

fn defined_twice(survey: &Survey, copies: Vec<(String, Option<LoaderId>, u64)>, classes: Vec<String>) -> DefinedTwice {
    let loaders: Vec<_> = copies.iter().filter_map(|copy| copy.1).collect();
    let can_meet =
        loaders.iter().any(|&child| survey.world.lineage(child).skip(1).any(|parent| loaders.contains(&parent)));
    let definition = |(source, loader, times): (_, Option<LoaderId>, _)| Definition {
        source,
        loader: loader.map(|loader| survey.loader_name(loader)),
        times,
    };
    DefinedTwice { classes, copies: copies.into_iter().map(definition).collect(), can_meet }
}

/// Where the deployment has the class and why that matters, unless it is where the real run found it.
fn difference(
    survey: &Survey,
    places: &[&Deployed],
    real: &str,
    class: Name,
) -> Option<(Option<String>, &'static str)> {
    let Some(first) = places.first() else {
        let mut loaders = survey.world.loaders().map(|(id, _)| id);
        let predicted = loaders.find_map(|loader| survey.world.locate(loader, class));
        // The container's jars have other names in each distribution, and none in an index.
        let is_platform = match &predicted {
            Some(found) => survey.is_platform(&found.source),
            None => context::is_platform(&class.dotted()),
        };
        let predicted = predicted.map(|found| survey.path(&found.source));
        return (!is_platform || real.contains(WEB_INF))
            .then_some((predicted, "The deployment has no such jar or folder."));
    };
    let wins =
        |place: &&Deployed| survey.world.locate(place.loader, class).is_some_and(|it| it.source == *place.source);
    if places.iter().any(wins) {
        return None;
    }
    let predicted = survey.world.locate(first.loader, class);
    let reason = match &predicted {
        _ if !first.source.has_class(class) && (class.contains('$') || survey.is_platform(first.source)) => {
            return None;
        }
        _ if !first.source.has_class(class) => "Here it lacks them: the server has another version, or generates them.",
        Some(found) if survey.shared_run(first.loader, first.source, &found.source).is_some() => {
            "The server's disk lists the two jars in the other order."
        }
        _ => "The server searches in another order, or lacks the copy that wins here.",
    };
    Some((predicted.map(|found| survey.path(&found.source)), reason))
}

/// A jar or class folder of the deployment.
struct Deployed<'a> {
    loader: LoaderId,
    source: &'a Source,
    /// The parts of its path, as it is and with links followed.
    paths: [Vec<String>; 2],
}

impl<'a> Deployed<'a> {
    fn all(survey: &Survey<'a>) -> Vec<Self> {
        let sources = survey.world.loaders().flat_map(|(id, loader)| loader.sources().iter().map(move |it| (id, it)));
        let deployed = |(loader, source): (_, &'a Source)| {
            let mut followed = source.location().clone();
            followed.path = followed.path.canonicalize().unwrap_or(followed.path);
            Self { loader, source, paths: [source.location(), &followed].map(|it| parts(&it.to_string())) }
        };
        sources.filter(|(_, source)| !source.is_jdk()).map(deployed).collect()
    }
}

/// The deployed sources whose paths end most like `url`, which may be from another machine.
fn places_of<'a>(survey: &Survey, deployed: &'a [Deployed<'a>], url: &str) -> Vec<&'a Deployed<'a>> {
    let real = parts(&percent_decode_str(url).decode_utf8_lossy());
    let within_webapp = |parts: &[String]| parts.iter().rev().position(|part| part == WEB_INF).map(|depth| depth + 1);
    // Among several webapps, the name of the webapp's own folder must agree too.
    let needed = within_webapp(&real).map_or(1, |depth| depth + usize::from(survey.deployment.applications.len() > 1));
    let likeness = |place: &Deployed| {
        let shared = |path: &Vec<String>| path.iter().rev().zip(real.iter().rev()).take_while(|(a, b)| a == b).count();
        let is_comparable = within_webapp(&place.paths[0]).is_some() == within_webapp(&real).is_some();
        place
            .paths
            .iter()
            .map(shared)
            .max()
            .filter(|&shared| shared == real.len() || (is_comparable && shared >= needed))
    };
    let best = deployed.iter().filter_map(likeness).max();
    deployed.iter().filter(|place| best.is_some() && likeness(place) == best).collect()
}

/// The parts of a path or URL, alike for a WAR and the folder into which it is unpacked.
fn parts(location: &str) -> Vec<String> {
    let path = location.rsplit("file:").next().unwrap_or_default().trim_end_matches(['/', '!', '*']);
    // The code source of a packed WAR's own classes is the WAR.
    let own_classes = path.ends_with(".war").then_some([WEB_INF, "classes"]).into_iter().flatten();
    let parts = path.split(['/', '\\']).filter(|part| !part.is_empty());
    parts
        .map(|part| part.trim_end_matches(['!', '*']).trim_end_matches(".war"))
        .chain(own_classes)
        .map(Into::into)
        .collect()
}
