//! Puts a failure into plain words, with the jars that take part.

use loader::{Cause, Exception, Failure, LoaderId, MemberRef, Name, Origin, Source};

use super::key::{Item, Key, parties};
use super::whereabouts::add_whereabouts;
use crate::survey::{Survey, same_class};
use crate::words::{counted, dotted};
use crate::{Crossing, Finding, Severity, Side, SideRole};

const MOST_HIDDEN_COPIES: usize = 2;
const BOM: char = '\u{feff}';

/// A note on `failure`, which stands for all of `items`. `caller` is the class whose code runs, if that is known.
pub(crate) fn describe(
    survey: &Survey,
    webapp: Option<&str>,
    failure: &Failure,
    caller: Option<&Origin>,
    items: &[Item],
) -> Finding {
    let key = Key::of(survey, failure);
    let title = match &failure.cause {
        Cause::MissingClass { loader, .. } if items.len() > 1 => {
            format!("{} cannot find {} of {}", survey.label(*loader), counted(items.len(), "class"), key.subject)
        }
        _ => title(survey, failure),
    };
    let mut finding = Finding::new(key.rule(), Severity::Note, webapp, key.subject, title);
    if items.len() > 1 {
        let mut examples: Vec<_> = items.iter().take(8).map(Item::describe).collect();
        examples.dedup();
        finding = finding.standing_for(items.len(), examples);
    }
    finding.exception = Some(failure.exception.to_string());
    finding.message = failure.message.clone();
    finding.crossing = crossing(survey, &failure.cause, caller);
    Rows { survey, finding: &mut finding }.add(&failure.cause, caller);
    if has_byte_order_mark(&failure.cause) {
        finding.details.push("Java does not skip the mark. Save the file as UTF-8 without it.".to_owned());
    }
    finding
}

fn title(survey: &Survey, failure: &Failure) -> String {
    let class = |origin: &Origin| origin.name.dotted();
    let jar = |origin: &Origin| match &origin.source {
        Some(source) => survey.short_name(source),
        None => survey.label(origin.loader),
    };
    let two_copies = |name: Name, [first, second]: [LoaderId; 2]| {
        let (child, parent) = (survey.label(first.max(second)), survey.label(first.min(second)));
        format!("{child} and {parent} each have their own {}", name.dotted())
    };
    match &failure.cause {
        Cause::Provider { service, .. } if has_byte_order_mark(&failure.cause) => {
            format!("the service file of {} starts with a byte order mark (BOM)", class(service))
        }
        Cause::MissingClass { name, .. } if has_byte_order_mark(&failure.cause) => {
            format!("a byte order mark (BOM) is read as part of the class name \"{}\"", name.dotted().replace(BOM, ""))
        }
        Cause::MissingClass { name, loader, .. } => format!("{} cannot find {}", survey.label(*loader), name.dotted()),
        Cause::MissingMember { member, owner, .. } => {
            format!("{} in {} lacks {}", class(owner), jar(owner), member_in_words(member))
        }
        Cause::Unimplemented { member, declarer, receiver } => {
            format!("{} does not implement {}.{}", class(receiver), class(declarer), member.name)
        }
        Cause::Incompatible { target, user: Some(user) } if target.source == user.source => {
            format!("{} does not fit {}, though both are in {}", class(user), class(target), jar(target))
        }
        Cause::Incompatible { target, user } => {
            let user = user.as_ref().map_or_else(|| "its user".to_owned(), class);
            format!("{} in {} is not the version that {user} was compiled against", class(target), jar(target))
        }
        Cause::Inaccessible { target, user } if splits_package(target, user) => {
            let (first, second) = (survey.label(user.loader), survey.label(target.loader));
            format!("package {} is split between {first} and {second}", dotted(target.name.package()))
        }
        Cause::Inaccessible { target, user } => {
            format!("{} uses a part of {} that is not public in {}", class(user), class(target), jar(target))
        }
        Cause::Encapsulated { target, user, module, needs_opening } => {
            let verb = if *needs_opening { "open" } else { "export" };
            format!("{module} does not {verb} {} to {}", dotted(target.name.package()), class(user))
        }
        Cause::Unread { target, user } => {
            format!("the module of {} does not read that of {}", class(user), class(target))
        }
        Cause::Constraint { name, loaders, .. } => format!("{}, and pass it between them", two_copies(*name, *loaders)),
        Cause::Cast { actual, expected } if actual.name == expected.name => {
            let copies = two_copies(actual.name, [actual.loader, expected.loader]);
            format!("{copies}, and one is cast to the other")
        }
        Cause::Cast { actual, expected } => format!("{} is used as a {}, and is none", class(actual), class(expected)),
        Cause::Version { class: origin, major } => {
            let (needed, release) =
                (major.saturating_sub(loader::ClassVersion::RELEASE_OFFSET), survey.world.jdk().release());
            match needed > release {
                true => format!("{} needs Java {needed}, and this is Java {release}", jar(origin)),
                false => format!("Java {release} does not accept the class file version of {}", class(origin)),
            }
        }
        Cause::Malformed { class: origin } if failure.exception == Exception::STACK_OVERFLOW => {
            format!("{} in {} is part of a hierarchy that is too deep to load", class(origin), jar(origin))
        }
        Cause::Malformed { class: origin } if failure.exception == Exception::SECURITY => {
            format!("{} does not load, because {} has changed since it was signed", class(origin), jar(origin))
        }
        Cause::Malformed { class: origin } => {
            let is_unread = [Exception::CLASS_NOT_FOUND, Exception::NO_CLASS_DEF_FOUND].contains(&failure.exception);
            let source = origin.source.as_ref().filter(|_| is_unread);
            let error = source.and_then(|source| source.class_error(origin.name));
            let state = error.map_or("is damaged".to_owned(), |error| format!("cannot be read: {}", error.problem));
            format!("the class file of {} in {} {state}", class(origin), jar(origin))
        }
        Cause::WrongName { class: origin, found } => {
            format!("{}.class in {} holds the class {}", origin.name, jar(origin), found.dotted())
        }
        Cause::Circular { class: origin } => format!("{} inherits from itself", class(origin)),
        Cause::Unverifiable { class: origin, culprit: Some(culprit) } => {
            format!("{} in {} lacks a supertype that {} counts on", class(culprit), jar(culprit), class(origin))
        }
        Cause::Unverifiable { class: origin, .. } => format!("the JVM rejects the bytecode of {}", class(origin)),
        Cause::Package { class: origin, other: Some(other) } => {
            format!("{} and {} may not share package {}", jar(other), jar(origin), dotted(origin.name.package()))
        }
        Cause::Package { class: origin, .. } => format!("{} is in a package that only the JDK may use", class(origin)),
        Cause::Duplicate { class: origin } => format!("{} is defined twice in one loader", class(origin)),
        Cause::Initialiser { class: origin } => format!("the static initialiser of {} throws", class(origin)),
        Cause::Provider { service, provider, found: None, .. } => {
            format!("{} is listed as a provider of {}, and does not load", provider.dotted(), class(service))
        }
        Cause::Provider { service, provider, .. } => {
            format!("{} is listed as a provider of {}, and cannot serve as one", provider.dotted(), class(service))
        }
        Cause::NoDriver { candidate: Some(driver), .. } => format!("the JDBC driver {} never registers", class(driver)),
        Cause::NoDriver { loader, .. } => format!("{} has no JDBC driver for its URL", survey.label(*loader)),
        _ => format!("{} is thrown", failure.exception),
    }
}

/// Whether a class's name comes from the start of a file that has a byte order mark, which Java does not skip.
fn has_byte_order_mark(cause: &Cause) -> bool {
    matches!(cause, Cause::MissingClass { name, .. } | Cause::Provider { provider: name, .. } if name.starts_with(BOM))
}

fn splits_package(first: &Origin, second: &Origin) -> bool {
    first.loader != second.loader && first.name.package() == second.name.package()
}

fn member_in_words(member: &MemberRef) -> String {
    match member.descriptor.starts_with('(') {
        true if member.name.starts_with('<') => "the constructor that is called".to_owned(),
        true => format!("the method `{}` that is called", member.name),
        false => format!("the field `{}`", member.name),
    }
}

fn crossing(survey: &Survey, cause: &Cause, caller: Option<&Origin>) -> Option<Crossing> {
    let (target, user) = parties(cause);
    let (from, to, member) = match cause {
        Cause::MissingClass { name, .. } => (user.or(caller)?, (*name, None), None),
        Cause::MissingMember { member, .. } | Cause::Unimplemented { member, .. } => {
            (user?, (target?.name, Some(target?.loader)), Some(member.name.to_string()))
        }
        Cause::Cast { actual, .. } => (caller?, (actual.name, Some(actual.loader)), None),
        Cause::Package { .. } => return None,
        _ => (user?, (target?.name, Some(target?.loader)), None),
    };
    Some(Crossing {
        from: from.name.dotted(),
        from_loader: survey.loader_name(from.loader),
        to: to.0.dotted(),
        to_loader: to.1.map(|loader| survey.loader_name(loader)),
        member,
    })
}

/// Fills in a finding's sides, and the details that explain them.
struct Rows<'a> {
    survey: &'a Survey<'a>,
    finding: &'a mut Finding,
}

impl Rows<'_> {
    fn add(&mut self, cause: &Cause, caller: Option<&Origin>) {
        let (target, user) = parties(cause);
        match cause {
            Cause::MissingClass { name, loader, .. } => {
                self.origin(SideRole::Runs, user.or(caller));
                add_whereabouts(self.survey, self.finding, *loader, *name);
            }
            Cause::Constraint { name, loaders, .. } => self.two_copies(*name, *loaders),
            Cause::Cast { actual, expected } if self.disagree(expected.name, [actual.loader, expected.loader]) => {
                self.two_copies(expected.name, [actual.loader, expected.loader]);
            }
            Cause::Provider { service, provider, listed_in, found } => {
                match found {
                    Some(found) if self.disagree(service.name, [service.loader, found.loader]) => {
                        self.two_copies(service.name, [service.loader, found.loader]);
                    }
                    Some(_) => {}
                    None => add_whereabouts(self.survey, self.finding, service.loader, *provider),
                }
                self.origin(SideRole::Has, target);
                if let Some(source) = listed_in {
                    let file = source.location_of(&format!("META-INF/services/{}", service.name.dotted()));
                    self.finding.place = Some(self.survey.place(&deployment::Place::new(file, None)));
                }
            }
            Cause::NoDriver { candidate: Some(driver), .. } => {
                self.origin(SideRole::Has, target);
                let call = format!("Class.forName(\"{}\")", driver.name.dotted());
                let when = "DriverManager looked for drivers before this jar was in sight";
                self.finding.details.push(format!("{when}; {call} would register it."));
            }
            Cause::Cast { .. } | Cause::Unimplemented { .. } | Cause::Package { .. } => {
                user.into_iter().chain(target).for_each(|origin| self.copies(origin.loader, origin));
            }
            _ => {
                let user = user.or(caller).filter(|user| target.is_none_or(|target| target.name != user.name));
                self.origin(SideRole::Runs, user);
                target.into_iter().for_each(|target| self.copies(user.unwrap_or(target).loader, target));
            }
        }
    }

    fn disagree(&self, class: Name, loaders: [LoaderId; 2]) -> bool {
        let [first, second] = loaders.map(|loader| self.survey.world.locate(loader, class));
        first.zip(second).is_some_and(|(first, second)| first.loader != second.loader)
    }

    fn origin(&mut self, role: SideRole, origin: Option<&Origin>) {
        if let Some(Origin { name, loader, source: Some(source), .. }) = origin {
            self.finding.sides.push(self.survey.side(*loader, role, source, Some(*name)));
        }
    }

    fn copy(
        &mut self,
        viewer: LoaderId,
        role: SideRole,
        copy: (LoaderId, &Source),
        class: Name,
        first: Option<&Source>,
    ) {
        let same_bytes = first.and_then(|first| same_class(first, copy.1, class));
        let side = self.survey.side(copy.0, role, copy.1, Some(class));
        self.finding.sides.push(Side { loader: self.survey.loader_name(viewer), same_bytes, ..side });
    }

    fn two_copies(&mut self, class: Name, [first, second]: [LoaderId; 2]) {
        let mut earlier = None;
        for viewer in [first.max(second), first.min(second)] {
            if let Some(found) = self.survey.world.locate(viewer, class) {
                self.copy(viewer, SideRole::Sees, (found.loader, &found.source), class, earlier.as_ref());
                earlier = Some(found.source);
            }
        }
    }

    /// The copy that `viewer` gets, and those that lose to it.
    fn copies(&mut self, viewer: LoaderId, origin: &Origin) {
        let Some(source) = &origin.source else { return };
        let hidden = self.survey.world.search_class(viewer, origin.name).hidden;
        let hidden: Vec<_> = hidden.iter().filter(|copy| copy.source != *source).take(MOST_HIDDEN_COPIES).collect();
        let survey = self.survey;
        let may_win = |other| survey.shared_run(origin.loader, source, other).is_some_and(|run| !run.observed);
        let role = if hidden.iter().any(|copy| may_win(&copy.source)) { SideRole::MaySee } else { SideRole::Sees };
        self.copy(viewer, role, (origin.loader, source), origin.name, None);
        for copy in hidden {
            let role = if may_win(&copy.source) { SideRole::MaySee } else { SideRole::Hides };
            self.copy(viewer, role, (copy.loader, &copy.source), origin.name, Some(source));
        }
    }
}
