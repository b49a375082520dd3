//! Jars that are released together and deployed in different versions. That is said only where a failure comes of it.

use artifacts::{Family, Identity, Mix};
use loader::{LoaderId, Name};

use crate::jars::{Jar, Jars};
use crate::survey::Survey;
use crate::words::{counted, listed};
use crate::{Edit, Finding, Rule, Severity, SideRole, rules};

pub(crate) const RULE: Rule = Rule {
    id: "mixed-versions",
    summary: "Jars that are released together have different versions, and some of their classes do not fit.",
    explanation: "The jars of Spring, Jackson, Hibernate, Jersey, Netty, Log4j and SLF4J use each other's internals, \
        so each family works only in one version. This note says that nothing was seen to reach the classes that do not \
        fit. Where something does, the failure is an error or a warning of its own rule, and names the odd jar.",
    example: "`WEB-INF/lib` has `jackson-core-2.9.8.jar` beside `jackson-databind-2.11.2.jar`.",
    fix: "Give the odd jar its family's version. In a build, import the family's BOM and drop single versions.",
};

/// The failures that mean that two jars were not compiled against each other.
const MISFITS: [&Rule; 6] = [
    &rules::MISSING_CLASS,
    &rules::MISSING_MEMBER,
    &rules::UNIMPLEMENTED_METHOD,
    &rules::INCOMPATIBLE_CLASS,
    &rules::ILLEGAL_ACCESS,
    &rules::VERIFICATION,
];

/// Says which of `findings` come of a mixed family, and which jar is the odd one.
pub(crate) fn name_odd_jars(survey: &Survey, findings: &mut [Finding]) {
    for application in &survey.deployment.applications {
        let is_its = |finding: &&mut Finding| finding.webapp.as_ref() == Some(&application.path);
        let own: Vec<_> = findings.iter_mut().filter(is_its).collect();
        if own.is_empty() {
            continue;
        }
        let jars = Jars::seen_by(survey, application.loader, Identity::of);
        let mixes = mixes(survey, &jars);
        for finding in own {
            if let Some(mixed) = mixes.iter().find(|mixed| mixed.causes(finding) || mixed.is_cured_with(finding)) {
                mixed.blame(finding, application.loader);
            }
        }
    }
}

/// A note for each mixed family whose only failures are among `notes`.
pub(crate) fn latent(survey: &Survey, reached: &[Finding], notes: &[Finding]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for application in &survey.deployment.applications {
        let is_its = |finding: &&Finding| finding.webapp.as_ref() == Some(&application.path);
        if !notes.iter().any(|note| is_its(&note) && is_misfit(note)) {
            continue;
        }
        let jars = Jars::seen_by(survey, application.loader, Identity::of);
        for mixed in mixes(survey, &jars) {
            let family = &mixed.mix.family.name;
            let is_reported = reached.iter().filter(is_its).any(|it| it.mixed_family.as_ref() == Some(family));
            let failures: Vec<_> = notes.iter().filter(is_its).filter(|note| mixed.causes(note)).collect();
            if is_reported || failures.is_empty() {
                continue;
            }
            let note = Finding::new(&RULE, Severity::Note, Some(&application.path), family.clone(), mixed.in_words());
            let count = failures.iter().map(|failure| failure.count).sum();
            let mut note = note.standing_for(count, failures.iter().map(|failure| failure.title.clone()));
            mixed.add_sides(&mut note, application.loader);
            findings.push(note);
        }
    }
    findings
}

fn is_misfit(finding: &Finding) -> bool {
    MISFITS.iter().any(|rule| rule.id == finding.rule)
}

fn mixes<'a>(survey: &'a Survey, jars: &'a Jars) -> Vec<Mixed<'a>> {
    let mixes = Family::all().iter().filter_map(|family| family.mix_among(&jars.identities));
    mixes.map(|mix| Mixed { survey, jars, mix }).collect()
}

struct Mixed<'a> {
    survey: &'a Survey<'a>,
    jars: &'a Jars<'a>,
    mix: Mix<'a>,
}

impl<'a> Mixed<'a> {
    fn odd_jars(&self) -> impl Iterator<Item = &'a Jar<'a>> {
        self.jars.all.iter().filter(|jar| self.mix.odd.contains(&&jar.identity))
    }

    /// Whether the failure is on a reference into an odd jar, or from one into the rest of its family.
    fn causes(&self, finding: &Finding) -> bool {
        let Some(crossing) = finding.crossing.as_ref().filter(|_| is_misfit(finding)) else { return false };
        let Some(viewer) = self.survey.world.loader_named(&crossing.from_loader) else { return false };
        let [user, target] = [&crossing.from, &crossing.to].map(|class| Name::new(&class.replace('.', "/")));
        let holder = |class| self.jars.with_source(&self.survey.world.locate(viewer, class)?.source);
        let Some(target) = holder(target).or_else(|| self.jars.home_of(target)) else { return false };
        let user = holder(user);
        let is_odd = |jar: &Jar| self.mix.odd.contains(&&jar.identity);
        match user.filter(|user| is_odd(user)) {
            Some(user) => {
                Family::of(&target.identity) == Some(self.mix.family)
                    && user.identity.version != target.identity.version
            }
            None => is_odd(target),
        }
    }

    /// Whether the best fix does nothing but replace odd jars.
    fn is_cured_with(&self, finding: &Finding) -> bool {
        let edits = finding.fixes.first().map_or(&[][..], |fix| &fix.edits);
        let removed = edits.iter().filter_map(|edit| if let Edit::Remove { jar } = edit { Some(jar) } else { None });
        let mut removed = removed.peekable();
        removed.peek().is_some()
            && removed.all(|path| self.odd_jars().any(|odd| self.survey.path(odd.source) == *path))
            && edits.iter().any(|edit| matches!(edit, Edit::Add { .. }))
    }

    fn blame(&self, finding: &mut Finding, viewer: LoaderId) {
        finding.mixed_family = Some(self.mix.family.name.clone());
        finding.title = format!("{}: {}", self.in_words(), finding.title);
        self.add_sides(finding, viewer);
    }

    /// `jackson-core-2.9.8.jar does not go with Jackson 2.11.2`
    fn in_words(&self) -> String {
        let odd = listed(self.odd_jars().map(|jar| self.survey.short_name(jar.source)));
        let verb = if self.mix.odd.len() == 1 { "does" } else { "do" };
        match self.needing_jar() {
            Some(other) => {
                format!("{odd} {verb} not go with {} {}", other.name, other.version.as_deref().unwrap_or(""))
            }
            None => format!("{odd} {verb} not go with {} {}", self.mix.family.name, self.mix.version),
        }
    }

    /// The jar outside the family that decides its version, where no member has that.
    fn needing_jar(&self) -> Option<&'a Identity> {
        self.mix.in_step.first().copied().filter(|jar| Family::of(jar) != Some(self.mix.family))
    }

    fn add_sides(&self, finding: &mut Finding, viewer: LoaderId) {
        for odd in self.odd_jars() {
            let side = self.survey.side(odd.loader, SideRole::Has, odd.source, None);
            if finding.sides.iter().all(|shown| shown.source != side.source) {
                finding.sides.push(side);
            }
        }
        let Mix { family, version, in_step, .. } = &self.mix;
        finding.details.push(match self.needing_jar() {
            Some(other) => format!("{} needs a {} like {version}.", other.name, family.name),
            None => {
                let (webapp, jars) = (self.survey.label(viewer), counted(in_step.len(), "jar"));
                format!("The jars of {} are released together, and {webapp} has {jars} of {version}.", family.name)
            }
        });
    }
}
