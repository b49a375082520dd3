//! Native libraries that a webapp's loader would own.

use flow::ObservationKind;
use loader::Source;

use super::Site;
use crate::words::counted;
use crate::{Finding, Rule, SideRole};

pub(super) const RULE: Rule = Rule {
    id: "native-library",
    summary: "A class in a webapp's loader loads a native library.",
    explanation: "A JVM gives a native library to one loader at a time. After a redeployment, or in a second webapp, \
        the same call throws `UnsatisfiedLinkError: already loaded in another classloader`. It is a warning when the \
        webapp is seen to load a library by name. Jars that carry one are a note, since most unpack it under a new \
        name each time.",
    example: "A class in `WEB-INF/lib` calls `System.loadLibrary(\"sapjco3\")` in its static initialiser.",
    fix: "Move the jar that loads the library to the container's `lib`.",
};

const EXTENSIONS: &[&str] = &[".so", ".dll", ".dylib", ".jnilib"];

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let survey = site.survey;
    if survey.application_of(site.loader).is_some_and(|application| application.ends_with_jvm) {
        return Vec::new();
    }
    let mut findings: Vec<Finding> = Vec::new();
    for observation in site.observations() {
        let (ObservationKind::NativeLibrary(name), Some(frame)) = (&observation.kind, observation.route.last()) else {
            continue;
        };
        let Some(source) = frame.class.source.as_ref().filter(|_| frame.class.loader == site.loader) else { continue };
        let library = name.as_ref().map_or("a native library".to_owned(), |name| format!("the native library {name}"));
        let title = format!("{} loads {library}, which only one loader can have", frame.class.name.dotted());
        let mut finding = site.note(&RULE, site.subject([source]), title);
        finding.route = Some(survey.route(None, &observation.route));
        finding.sides.push(survey.side(site.loader, SideRole::Runs, source, Some(frame.class.name)));
        if name.is_some() && observation.certain {
            finding.warn_if("the webapp is redeployed, or another webapp loads the same library");
        }
        match findings.iter_mut().find(|known| known.subject == finding.subject) {
            Some(known) if known.severity < finding.severity => *known = finding,
            Some(_) => {}
            None => findings.push(finding),
        }
    }
    let is_unreported = |jar: &&Source| findings.iter().all(|known| known.subject != site.subject([*jar]));
    let in_webapp = survey.user_sources(site.loader).filter(|_| survey.application_of(site.loader).is_some());
    let carries_one = |jar: &&Source| jar.entries().any(|path| EXTENSIONS.iter().any(|it| path.ends_with(it)));
    let mut carriers: Vec<_> =
        in_webapp.filter(carries_one).filter(is_unreported).map(|it| survey.short_name(it)).collect();
    if !carriers.is_empty() {
        carriers.sort();
        let title = format!("the webapp has native libraries in {}", counted(carriers.len(), "jar"));
        findings.push(site.note(&RULE, "bundled".to_owned(), title).standing_for(carriers.len(), carriers));
    }
    findings
}
