//! How the good run came to load a class that is now lost, and what the code that asked for it does without it.

use std::cell::OnceCell;

use deployment::is_published;
use flow::{DoubtKind, Escape, Frame, Machine};
use loader::{Cause, Failure, Name};
use logs::Order;
use rustc_hash::FxHashSet;

use super::Owner;
use super::by_name::ByName;
use super::comparison::{Comparison, State};
use super::handlers::{Method, Thrown, is_swallowed_above};
use super::mentions::{Kind, Mention, earlier_mentions};
use crate::failure::Item;
use crate::needs::Need;
use crate::simulation::Simulation;

/// Instructions for following one method that asks for a lost class.
const STEPS: u64 = 300_000;
/// Where a load may have another cause, a class counts as its cause only if it has itself loaded within so many classes.
const RECENT: usize = 100;

pub(super) enum Request {
    /// The class at this position asks for it, and cannot do without.
    Needs { user: usize, escape: Escape },
    /// Something tests whether it is there: the class at this position, if that is known.
    Probes(Option<usize>),
    /// No class that still loads names it.
    Unnamed,
}

pub(super) fn missing_class(failure: &Failure) -> Option<Name> {
    match failure.cause {
        Cause::MissingClass { name, .. } => Some(name),
        _ => None,
    }
}

pub(super) struct Requests<'a> {
    comparison: &'a Comparison<'a>,
    /// The classes whose failure the model has seen caught.
    caught: FxHashSet<Name>,
    by_name: ByName<'a>,
    listed: OnceCell<FxHashSet<usize>>,
    machine: Option<Machine>,
}

impl<'a> Requests<'a> {
    pub(super) fn new(comparison: &'a Comparison<'a>, simulation: &Simulation) -> Self {
        let caught = simulation.caught_by(comparison.application).filter_map(|it| Item::of(it).class).collect();
        Self { comparison, caught, by_name: ByName::new(comparison), listed: OnceCell::new(), machine: None }
    }

    /// What the jar that meets the failure declares about the missing class.
    pub(super) fn need(&self, escape: &Escape) -> Need {
        let survey = self.comparison.survey;
        survey.needs.of_cause(survey.world, &escape.caused_by.as_ref().unwrap_or(&escape.failure).cause)
    }

    /// What the classes that name the one at `position` do about its loss. It is needed only if all of them fail.
    pub(super) fn by_known_name(&mut self, position: usize) -> Request {
        let comparison = self.comparison;
        let mentions = earlier_mentions(comparison, position);
        let is_users = comparison.load(position).owner == Owner::Webapp || !mentions.is_empty();
        if is_users && (self.caught.contains(&comparison.load(position).class) || self.is_listed(position)) {
            return Request::Probes(mentions.last().map(|mention| mention.by));
        }
        let mut request = Request::Unnamed;
        for of_one_class in mentions.chunk_by(|one, next| one.by == next.by) {
            match self.request_by(of_one_class, position) {
                Request::Unnamed => {}
                probe @ Request::Probes(_) => return probe,
                needs => request = needs,
            }
        }
        let Request::Needs { user, escape } = &request else { return request };
        let is_recent = comparison.run.order != Order::None && position.abs_diff(*user) <= RECENT;
        match self.need(escape) {
            _ if is_recent => request,
            // The class that really asked for it may be of a version that is gone.
            _ if comparison.has_changed_sources() => Request::Unnamed,
            // The real request may have been a probe in an annotation of a class that never loaded.
            Need::Optional => Request::Probes(Some(*user)),
            Need::Required | Need::Undeclared => request,
        }
    }

    fn request_by(&mut self, mentions: &[Mention], position: usize) -> Request {
        let comparison = self.comparison;
        let user = mentions[0].by;
        let lost = comparison.load(position).class;
        let is_about_it = |escape: &Escape| {
            let fails_so = |failure: &Failure| match &comparison.states[position] {
                State::Fails(_, own) => Item::of(failure) == Item::of(own),
                _ => missing_class(failure) == Some(lost),
            };
            let is_unguarded = escape.doubts.iter().all(|doubt| doubt.kind <= DoubtKind::Receiver);
            is_unguarded && (fails_so(&escape.failure) || escape.caused_by.as_ref().is_some_and(fails_so))
        };
        let Some(origin) = comparison.origin(user) else { return Request::Unnamed };
        let machine = self.machine.get_or_insert_with(|| comparison.machine());
        let Ok(class) = machine.vm_mut().load(origin.loader, origin.name) else { return Request::Unnamed };
        let mut request = Request::Unnamed;
        for mention in mentions {
            machine.allow_steps(STEPS, STEPS);
            let (index, thrown) = match mention.kind {
                Kind::Operand(index) => (Some(index), Thrown::LinkageError),
                Kind::Text(index) => (Some(index), Thrown::ClassNotFound),
                Kind::Annotation => return Request::Probes(Some(user)),
                Kind::Signature | Kind::Type => (None, Thrown::LinkageError),
            };
            let method = index.and_then(|index| machine.vm().declared_methods(class).nth(index));
            machine.perhaps(true, |machine| match method {
                Some(method) if &*machine.vm().method(method).name == "<clinit>" => _ = machine.initialise(class),
                Some(method) => _ = machine.call(None, method),
                None if mention.kind == Kind::Signature => _ = machine.introspect(class),
                None => machine.vm_mut().link(class).unwrap_or_else(|failure| machine.raise(failure)),
            });
            let is_guarded_above =
                |index| is_swallowed_above(comparison, Method { class: user, index }, thrown, position);
            match (machine.take_escapes().into_iter().find(is_about_it), index) {
                (Some(_), Some(index)) if is_guarded_above(index) => return Request::Probes(Some(user)),
                (Some(escape), _) if matches!(request, Request::Unnamed) => request = Request::Needs { user, escape },
                // Once the class has failed to link or to initialise, its other methods fail over that.
                (None, Some(_)) if matches!(request, Request::Unnamed) || machine.has_initialised(class) => {
                    return Request::Probes(Some(user));
                }
                _ => {}
            }
        }
        // What one inquiry has left broken must not answer the next.
        if matches!(request, Request::Needs { .. }) {
            self.machine = None;
        }
        request
    }

    /// The request for a class that no other class names.
    pub(super) fn by_unknown_name(&self, position: usize) -> Option<Request> {
        let comparison = self.comparison;
        let load = comparison.load(position);
        if let State::Fails(found, failure) = &comparison.states[position] {
            let is_optional =
                comparison.survey.needs.is_dispensable(comparison.survey.world, &found.source, &failure.cause);
            let is_caught = Item::of(failure).class.is_some_and(|class| self.caught.contains(&class));
            let is_probed =
                comparison.is_in_house(&found.source) && self.by_name.site_for(position).is_some_and(|it| it.is_probe);
            if is_optional || is_caught || is_probed {
                return Some(Request::Probes(None));
            }
            return Some(Request::Needs { user: position, escape: Escape::new(failure.clone(), Vec::new()) });
        }
        if load.owner == Owner::Jdk || load.class.contains('$') || logs::context::is_platform(&load.class.dotted()) {
            return None;
        }
        let site = self.by_name.site_for(position)?;
        let user = site.method.class;
        if site.is_probe {
            return Some(Request::Probes(Some(user)));
        }
        // Another version of the site computes the names of its own version.
        let class = comparison.origin(user).filter(|class| !comparison.has_changed(class))?;
        let method = class.source.as_ref()?.class(class.name)?.ok()?.methods.get(site.method.index)?.name;
        let failure =
            loader::Vm::new(comparison.survey.world.clone()).load_class(comparison.loader, load.class).err()?;
        let route = vec![Frame { class, method, file: None, line: None }];
        Some(Request::Needs { user, escape: Escape::new(failure, route) })
    }

    /// Whether a library's own metadata names the class, as Spring Boot's does with those that it tests for.
    fn is_listed(&self, position: usize) -> bool {
        let comparison = self.comparison;
        let read = || {
            let survey = comparison.survey;
            let sources = survey.world.lineage(comparison.loader).flat_map(|loader| survey.user_sources(loader));
            let mut listed = FxHashSet::default();
            for source in sources.filter(|source| is_published(source)) {
                let is_list = |path: &&str| {
                    let is_text = [".properties", ".factories", ".imports"].iter().any(|suffix| path.ends_with(suffix));
                    is_text && path.starts_with("META-INF/") && !path.starts_with("META-INF/maven/")
                };
                for text in source.entries().filter(is_list).filter_map(|path| source.read(path).ok()?) {
                    let text = String::from_utf8_lossy(&text);
                    listed.extend(logs::words(&text).filter_map(|it| comparison.position_of(&it.replace('.', "/"))));
                }
            }
            listed
        };
        self.listed.get_or_init(read).contains(&position)
    }
}
