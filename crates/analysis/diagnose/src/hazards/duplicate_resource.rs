//! Resources that two sources have.

use std::collections::BTreeMap;

use loader::{Found, Source};
use rustc_hash::FxHashSet;

use super::Site;
use crate::survey::same_file;
use crate::words::counted;
use crate::{Finding, Rule, Side, SideRole};

pub(super) const RULE: Rule = Rule {
    id: "duplicate-resource",
    summary: "Two jars have a resource of the same name.",
    explanation: "`getResource` returns the first copy. It is a warning when the copies are differing configuration \
        files and the order of jars on disk decides between them. Licences, `META-INF` and files that are meant to be \
        merged are not reported, nor are the resources of jars that are reported for their classes.",
    example: "Two libraries each bring a `logback.xml`.",
    fix: "Put your own copy into `WEB-INF/classes`, which is searched before every jar.",
};

/// How the names start, in lower case, of files that no code reads, or of which it reads all copies.
const HARMLESS: &[&str] = &[
    "about.",
    "about_files/",
    "changelog",
    "copyright",
    "dependencies",
    "licence",
    "license",
    "meta-inf/",
    "notice",
    "osgi-inf/",
    "plugin.properties",
    "plugin.xml",
    "readme",
    "reference.conf",
    "rootdoc.txt",
    "third-party",
];
const CONFIGURATION: &[&str] = &[
    "application.properties",
    "application.yaml",
    "application.yml",
    "commons-logging.properties",
    "ehcache.xml",
    "hibernate.cfg.xml",
    "jndi.properties",
    "log4j.properties",
    "log4j.xml",
    "log4j2.properties",
    "log4j2.xml",
    "logback.xml",
    "logging.properties",
    "struts.xml",
];

fn matters(path: &str) -> bool {
    let starts_with = |start: &&str| path.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    !path.ends_with(".class") && !path.ends_with('/') && !HARMLESS.iter().any(starts_with)
}

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let survey = site.survey;
    let resources = |loader| survey.user_sources(loader).flat_map(Source::entries).filter(|path| matters(path));
    let mut seen: FxHashSet<_> = survey.world.lineage(site.loader).skip(1).flat_map(resources).collect();
    let mut repeated: Vec<_> = resources(site.loader).filter(|path| !seen.insert(path)).collect();
    repeated.sort_unstable();
    repeated.dedup();

    let mut by_pair = BTreeMap::<_, ([Found; 2], Vec<&str>)>::new();
    for path in repeated {
        let copies = survey.world.resources(site.loader, path);
        let [winner, loser, ..] = &copies[..] else { continue };
        let mut reported = site.overlaps.iter().map(|overlap| [&overlap.winner.source, &overlap.loser]);
        if winner.source != loser.source && !reported.any(|pair| pair == [&winner.source, &loser.source]) {
            let pair = [winner, loser].map(|copy| copy.source.location().clone());
            by_pair.entry(pair).or_insert_with(|| ([winner.clone(), loser.clone()], Vec::new())).1.push(path);
        }
    }
    by_pair.into_values().map(|(pair, paths)| finding(site, &pair, paths)).collect()
}

fn finding(site: &Site, [winner, loser]: &[Found; 2], mut paths: Vec<&str>) -> Finding {
    let survey = site.survey;
    let differs = |path: &str| same_file(&winner.source, &loser.source, path) == Some(false);
    paths.sort_by_cached_key(|path| (!differs(path), !CONFIGURATION.contains(path)));
    let what = if paths.len() == 1 { paths[0].to_owned() } else { counted(paths.len(), "resource") };
    let how = if differs(paths[0]) { "different" } else { "the same" };
    let (first, second) = (survey.short_name(&winner.source), survey.short_name(&loser.source));
    let title = format!("{first} and {second} both have {what}, with {how} contents");
    let mut finding = site.note(&RULE, site.subject([&winner.source, &loser.source]), title);

    let run = survey.shared_run(winner.loader, &winner.source, &loser.source);
    if run.is_some() && differs(paths[0]) && CONFIGURATION.contains(&paths[0]) {
        finding.warn_if(format!("the disk lists the jar with the wrong {} first", paths[0]));
    }
    let is_open = run.is_some_and(|run| !run.observed);
    let roles = if is_open { [SideRole::MaySee; 2] } else { [SideRole::Sees, SideRole::Hides] };
    let side = |copy: &Found, role| Side {
        loader: survey.loader_name(site.loader),
        ..survey.side(copy.loader, role, &copy.source, None)
    };
    finding.sides =
        vec![side(winner, roles[0]), Side { same_bytes: Some(!differs(paths[0])), ..side(loser, roles[1]) }];
    finding.standing_for(paths.len(), paths.iter().filter(|_| paths.len() > 1).map(|&path| path.to_owned()))
}
