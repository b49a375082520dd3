//! Why a jar must stay in its webapps.

use deployment::is_published;
use loader::{Found, LoaderId, Name, Source};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::state::{loads_by_own_loader, static_state};
use super::{Library, Server};
use crate::planning::mentions::{Mentions, file_label};
use crate::planning::offers::{offer_of, services};
use crate::survey::same_class;

/// Gives each library its needs, and the first objection that rests on itself alone.
pub(super) fn raise(server: &Server, libraries: &mut [Library], leaving: &[&Source]) {
    let contents: Vec<_> = libraries.iter().map(|library| library.jar().content_id()).collect();
    libraries.par_iter_mut().for_each(|library| {
        let case = Case { server, library };
        let needs = case.needs(&contents, leaving);
        let objection = (case.place_in_container())
            .or_else(|| case.change_of_version())
            .or_else(|| case.shared_state())
            .or_else(|| needs.clone().err())
            .or_else(|| case.loss_of_sight())
            .or_else(|| case.new_sight());
        library.objection = objection;
        library.needs = needs.unwrap_or_default();
    });
}

/// Keeps back what needs a library that stays, and of two libraries with one class the one that saves less.
pub(super) fn spread(server: &Server, libraries: &mut [Library]) {
    let name = |library: &Library| server.survey.short_name(library.jar());
    loop {
        let needs_kept = |(index, library): (usize, &Library)| {
            let mut needs = library.needs.iter().map(|&need| &libraries[need]);
            let kept = needs.find(|need| need.objection.is_some() && library.objection.is_none())?;
            Some((index, format!("would lose sight of {}, which stays", name(kept))))
        };
        let has_rival = || {
            let mut moving = super::chosen(libraries);
            moving.sort_by_key(|&index| std::cmp::Reverse(libraries[index].spare_copies()));
            moving.iter().enumerate().find_map(|(rank, &index)| {
                let rival =
                    moving[..rank].iter().find(|&&other| clash(libraries[other].jar(), libraries[index].jar()))?;
                Some((index, format!("would meet another version of its classes in {}", name(&libraries[*rival]))))
            })
        };
        let Some((index, objection)) = libraries.iter().enumerate().find_map(needs_kept).or_else(has_rival) else {
            return;
        };
        libraries[index].objection = Some(objection);
    }
}

fn clash(first: &Source, second: &Source) -> bool {
    first.location().file_name() == second.location().file_name()
        || (first.packages().iter().any(|package| second.packages().contains(package))
            && classes_of(first).any(|class| second.has_class(class)))
}

/// Without the descriptions of packages and modules, which no code uses.
fn classes_of(jar: &Source) -> impl Iterator<Item = Name> {
    jar.class_names().iter().copied().filter(|class| !class.ends_with("-info"))
}

struct Case<'a, 'b> {
    server: &'b Server<'a>,
    library: &'b Library<'a>,
}

impl<'a> Case<'a, '_> {
    fn has_copy(&self, webapp: LoaderId) -> bool {
        self.library.copies.iter().any(|&(holder, _)| holder == webapp)
    }

    fn is_copy(&self, source: &Source) -> bool {
        self.server.survey.is_movable(source) && source.content_id() == self.library.jar().content_id()
    }

    fn place_in_container(&self) -> Option<String> {
        let offer = offer_of(self.library.jar(), |_| true).filter(|offer| offer.needs_web_inf_lib);
        let is_component = |&class: &Name| {
            let summary = self.library.jar().class(class).and_then(Result::ok);
            let annotations = summary.iter().flat_map(|summary| &summary.annotations);
            annotations.into_iter().any(|it| it.contains("/servlet/annotation/Web") || it.ends_with("/ServerEndpoint"))
        };
        let component = || self.library.jar().class_names().iter().copied().find(is_component);
        let words =
            offer.map(|it| it.words).or_else(|| Some(format!("has the web component {}", component()?.dotted())));
        Some(format!("{}, which belongs in WEB-INF/lib", words?))
    }

    /// Whether anyone would get a class of the jar from another jar than now.
    fn change_of_version(&self) -> Option<String> {
        let Server { survey, shared, .. } = *self.server;
        let jar = self.library.jar();
        let differs =
            |class, other: &Found| !self.is_copy(&other.source) && same_class(jar, &other.source, class) != Some(true);
        let name = jar.location().file_name();
        if survey.user_sources(shared).any(|other| other.location().file_name() == name && !self.is_copy(other)) {
            return Some(format!("would overwrite another {name} in {}", survey.label(shared)));
        }
        classes_of(jar).find_map(|class| {
            let words = |who: LoaderId, other: &Found| {
                let other = survey.short_name(&other.source);
                format!(
                    "would change a version for {}, which also has {} in {other}",
                    survey.label(who),
                    class.dotted()
                )
            };
            if let Some(other) = survey.world.locate(shared, class).filter(|other| differs(class, other)) {
                return Some(words(shared, &other));
            }
            self.server.webapps().find_map(|webapp| {
                let asks_parent_first = survey.application_of(webapp).is_none_or(|it| it.delegate != Some(false));
                let own = survey.world.loader(webapp).sources_with_class(class);
                let mut own = own.map(|source| Found { loader: webapp, source: source.clone() });
                let other = own.find(|other| differs(class, other))?;
                (self.has_copy(webapp) || asks_parent_first).then(|| words(webapp, &other))
            })
        })
    }

    /// The classes of the jar that a webapp is seen to load, or that its own code names.
    fn classes_in_use(&self) -> FxHashSet<Name> {
        let Server { survey, loads, vocabulary, .. } = self.server;
        let mut classes = FxHashSet::default();
        for &(webapp, copy) in &self.library.copies {
            classes.extend(loads.from(webapp, copy).iter().map(|reach| reach.load.class.name));
            let own_code = survey.user_sources(webapp).filter(|source| !survey.is_movable(source));
            classes.extend(own_code.flat_map(|source| vocabulary.mentioned_by(source).classes.keys()));
        }
        classes
    }

    fn shared_state(&self) -> Option<String> {
        let in_use = self.classes_in_use();
        let state = static_state(self.library.jar(), |class| in_use.contains(&class))?;
        (self.library.spare_copies() > 0).then(|| format!("would make the webapps share {state}"))
    }

    fn loss_of_sight(&self) -> Option<String> {
        let in_use = self.classes_in_use();
        let (class, how) = loads_by_own_loader(self.library.jar(), |class| in_use.contains(&class))?;
        Some(format!("would lose sight of the webapps' classes, which {} {how}", class.dotted()))
    }

    /// The libraries that it gets a class, a file or a provider from, or else what keeps it from moving with them.
    fn needs(&self, contents: &[u64], leaving: &[&Source]) -> Result<Vec<usize>, String> {
        let Server { survey, vocabulary, .. } = *self.server;
        let mut needs = Vec::new();
        for &(webapp, copy) in &self.library.copies {
            let mentions = vocabulary.mentioned_by(copy);
            let classes = mentions
                .classes
                .iter()
                .filter_map(|(&class, &by)| Some((survey.world.locate(webapp, class)?, class.dotted(), by)));
            let others = || survey.user_sources(webapp).filter(|other| *other != copy);
            let own = |source: &Source| Found { loader: webapp, source: source.clone() };
            let files = mentions.files.iter().flat_map(|(&file, &by)| {
                others()
                    .filter(move |other| other.has_entry(&file))
                    .map(move |other| (own(other), file.to_string(), by))
            });
            let providers = others().flat_map(|other| {
                let sought = services(other).filter(|&service| copy.has_class(service));
                sought.map(move |service| (own(other), "a provider".to_owned(), service))
            });
            for (found, what, by) in classes.chain(files).chain(providers) {
                let library = || contents.iter().position(|&id| id == found.source.content_id());
                let stays = if found.loader == webapp {
                    !survey.is_movable(&found.source)
                } else {
                    leaving.contains(&&found.source)
                };
                if stays {
                    let (place, who) = (survey.short_name(&found.source), survey.label(webapp));
                    return Err(format!(
                        "would lose sight of {what} in {place} of {who}, which {} names",
                        file_label(by)
                    ));
                }
                needs.extend((found.loader == webapp && !self.is_copy(&found.source)).then(library).flatten());
            }
        }
        if leaving.iter().any(|jar| self.is_copy(jar)) {
            return Err(format!("should leave {}", survey.label(self.server.shared)));
        }
        needs.sort_unstable();
        needs.dedup();
        Ok(needs)
    }

    /// Whether it would turn something on in a webapp that does not have it.
    fn new_sight(&self) -> Option<String> {
        let Server { survey, vocabulary, .. } = *self.server;
        let jar = self.library.jar();
        let mut others = self.server.webapps().filter(|&webapp| !self.library.is_shared && !self.has_copy(webapp));
        others.find_map(|webapp| {
            let who = survey.label(webapp);
            let is_sought = |service| survey.world.locate(webapp, service).is_some();
            // A released library's files are asked for by name, and an in-house one's often by a pattern.
            if let Some(offer) = offer_of(jar, is_sought).filter(|offer| !offer.is_vague || !is_published(jar)) {
                return Some(format!("{}, which {who} would find although it does not have this jar", offer.words));
            }
            survey.user_sources(webapp).find_map(|source| {
                let Mentions { classes, files, .. } = vocabulary.mentioned_by(source);
                let class = classes.keys().find(|&&it| jar.has_class(it) && survey.world.locate(webapp, it).is_none());
                let file = || files.keys().find(|file| jar.has_entry(file) && !source.has_entry(file));
                let sought = class.map(|class| class.dotted()).or_else(|| Some(file()?.to_string()))?;
                Some(format!("would turn up in {who}, where {} looks for {sought}", survey.short_name(source)))
            })
        })
    }
}
