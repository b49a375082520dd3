//! The classes that ran, and that now come from another loader, jar or version.

use std::collections::BTreeMap;

use artifacts::without_version;
use loader::{Found, Source};

use super::comparison::Comparison;
use super::{Load, Owner, rules};
use crate::words::counted;
use crate::{Finding, Severity, SideRole};

pub(super) fn findings(comparison: &Comparison) -> Vec<Finding> {
    let used: Vec<_> = comparison.unchanged_sources().collect();
    let mut groups = BTreeMap::<_, (Found, Vec<&Load>)>::new();
    for (position, load) in
        comparison.run.loads.iter().enumerate().filter(|&(position, _)| !comparison.is_lost(position))
    {
        let moved = comparison.found(position).filter(|_| comparison.has_moved(position)).cloned();
        if let Some(found) = moved.or_else(|| now_hidden(comparison, position, &used)) {
            let key = (load.source, found.source.location().to_string());
            groups.entry(key).or_insert_with(|| (found, Vec::new())).1.push(load);
        }
    }
    groups.into_values().filter_map(|(found, loads)| finding(comparison, &found, &loads)).collect()
}

/// The webapp's own copy of a class that it took from the server then, as when a jar is added or `delegate` goes off.
fn now_hidden(comparison: &Comparison, position: usize, used: &[&Source]) -> Option<Found> {
    let load = comparison.load(position);
    if load.owner != Owner::Server || comparison.position_of(&load.class) != Some(position) {
        return None;
    }
    let own = comparison.survey.world.locate(comparison.loader, load.class)?;
    // If the webapp had the jar then, its code cannot have been what used the server's copy.
    let is_new = comparison.found(position) != Some(&own) && load.jar.is_some() && !used.contains(&&own.source);
    let is_named_by_webapp = || {
        let mut users = comparison.mentions().of_class(position).iter().map(|mention| mention.by);
        users.any(|user| comparison.load(user).owner == Owner::Webapp && comparison.may_precede(user, position))
    };
    (is_new && is_named_by_webapp()).then_some(own)
}

/// `None` where the two jars may be in either order on a server, which is a finding of its own.
fn finding(comparison: &Comparison, now: &Found, loads: &[&Load]) -> Option<Finding> {
    let survey = comparison.survey;
    let first = loads[0];
    let is_in_webapp = now.loader == comparison.loader;
    let is_same_side = is_in_webapp == (first.owner == Owner::Webapp);
    let hidden = survey.world.search_class(comparison.loader, first.class).hidden;
    let is_the_old = |copy: &&Found| {
        comparison.has_name_of(&copy.source, first)
            && (copy.loader == comparison.loader) == (first.owner == Owner::Webapp)
    };
    let old = hidden.iter().find(is_the_old);
    if old.and_then(|old| survey.shared_run(now.loader, &now.source, &old.source)).is_some_and(|run| !run.observed) {
        return None;
    }

    let library = survey.library(&now.source);
    let old_library = first.jar.map_or("", |jar| without_version(jar.as_str()));
    let then = match (first.jar, first.owner) {
        (Some(jar), _) if is_same_side => jar.to_string(),
        (Some(jar), Owner::Webapp) => format!("the webapp's {jar}"),
        (Some(jar), _) => format!("the server's {jar}"),
        (None, Owner::Webapp) => "the webapp".to_owned(),
        (None, _) => "the server".to_owned(),
    };
    let place = if is_same_side { String::new() } else { format!(" in {}", survey.label(now.loader)) };
    let (classes, verb) = match loads {
        [only] => (only.class.dotted(), "comes"),
        _ => (counted(loads.len(), "class"), "come"),
    };
    let title = format!("{classes} that ran from {then} now {verb} from {}{place}", survey.short_name(&now.source));
    let webapp = survey.webapp(comparison.application).filter(|_| is_in_webapp || first.owner == Owner::Webapp);
    let subject =
        if [&library, ""].contains(&old_library) { library.clone() } else { format!("{old_library} + {library}") };
    let mut finding = Finding::new(&rules::CLASS_MOVED, Severity::Note, webapp, subject, title);
    finding.phase = first.phase.into();
    // Another version in the same place is what a release is for. Anything else is rarely meant.
    if !is_same_side || old_library != library || old.is_some() {
        finding.warn_if("the code relies on something in which the copies differ");
    }
    finding.sides.push(survey.side(now.loader, SideRole::Sees, &now.source, Some(first.class)));
    if let Some(old) = old {
        finding.sides.push(survey.side(old.loader, SideRole::Hides, &old.source, Some(first.class)));
        let doubt = "If nothing has changed, the evidence and the model disagree about the order of search.";
        finding.details.push(format!("The copy that ran is still deployed. {doubt}"));
    }
    Some(finding.standing_for(loads.len(), loads.iter().filter(|_| loads.len() > 1).map(|load| load.class.dotted())))
}
