//! Traces the heap from each root, as a garbage collector does, for the shortest chain to a loader.

use std::collections::{BTreeMap, VecDeque};

use deployment::Phase;
use loader::{ClassId, FieldId, LoaderId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hold, HoldKind, Life, Made, Root, Store};
use crate::Machine;
use crate::models::objects;
use crate::state::{Hidden, Native, ObjectId, Shape, Slot, Value};

/// A strong reference.
#[derive(Clone, Copy)]
struct Link {
    via: Via,
    to: Value,
}

#[derive(Clone, Copy)]
enum Via {
    Field(FieldId),
    /// Held by a collection or holder of the JDK.
    Within(ObjectId, &'static str),
    /// From an object or class to the loader that defines it.
    Definer,
    Other(&'static str),
}

struct Tracer<'a> {
    machine: &'a Machine,
    target: LoaderId,
    live: &'a [LoaderId],
    statics: BTreeMap<LoaderId, Vec<Link>>,
    /// What is known not to lead to the target.
    dead_ends: FxHashSet<Value>,
}

/// What keeps `loader` from being unloaded while the loaders in `live` are in use: a chain for each root.
pub(crate) fn holds_on(machine: &Machine, loader: LoaderId, live: &[LoaderId]) -> Vec<Hold> {
    let mut fields: Vec<_> = machine.heap.statics.iter().map(|(&field, cell)| (field, cell.latest())).collect();
    fields.sort_unstable();
    let mut statics = BTreeMap::<_, Vec<_>>::new();
    for (field, to) in fields {
        statics.entry(machine.vm.class(field.class).loader).or_default().push(Link { via: Via::Field(field), to });
    }
    let in_live_classes: Vec<_> = live.iter().filter_map(|id| statics.get(id)).flatten().copied().collect();
    let mut tracer = Tracer { machine, target: loader, live, statics, dead_ends: FxHashSet::default() };
    let roots = machine.jdk.retention.roots.iter().enumerate();
    let mut holds: Vec<_> = roots.filter_map(|(index, root)| tracer.hold_by_root(index, root)).collect();
    holds.extend(in_live_classes.into_iter().filter_map(|link| tracer.hold_by_static(link)));
    holds.extend(live.iter().filter_map(|&user| tracer.hold_by_loader(user)));
    holds
}

impl Tracer<'_> {
    fn hold_by_root(&mut self, index: usize, root: &Root) -> Option<Hold> {
        if matches!(root.life, Life::Idle | Life::Released) {
            return None;
        }
        let chain =
            self.chain_to_target(root.keeps.iter().map(|&(via, to)| Link { via: Via::Other(via), to }).collect())?;
        if root.life == Life::WhileReferenced {
            let owners = self.live.iter().chain([&self.target]).filter_map(|id| self.statics.get(id));
            self.search(owners.flatten().copied().collect(), root.key, &FxHashSet::default()).ok()?;
        }
        let thread = root.thread.map_or("", |name| name.as_str());
        let start = match root.kind {
            HoldKind::Driver => "java.sql.DriverManager".to_owned(),
            HoldKind::Thread => "the JVM's running threads".to_owned(),
            HoldKind::Timer => "the thread of a java.util.Timer".to_owned(),
            HoldKind::Executor => "a thread pool that is not shut down".to_owned(),
            HoldKind::ShutdownHook => "the JVM's shutdown hooks".to_owned(),
            HoldKind::SecurityProvider => "java.security.Security".to_owned(),
            HoldKind::ThreadLocal => format!("a ThreadLocal on the thread `{thread}`"),
            _ => format!("the thread `{thread}`"),
        };
        let caller = root.made.route.last().map(|site| site.method.class);
        let subject = match root.kind {
            HoldKind::Driver | HoldKind::SecurityProvider => self.class_of(chain[0].to),
            _ => caller,
        };
        let subject = subject.map_or_else(|| thread.to_owned(), |class| self.name(class));
        let mut hold = self.hold(root.kind, subject, start, &chain, Some(&root.made));
        // A thread is its container's to stop if it has the loader as its context loader.
        hold.direct |= root.kind == HoldKind::Thread && chain.len() == 2;
        Some(Hold { phase: root.phase, root: Some(index), ..hold })
    }

    fn hold_by_static(&mut self, link: Link) -> Option<Hold> {
        let chain = self.chain_to_target(vec![link])?;
        let Via::Field(field) = link.via else { return None };
        let made = chain.iter().rev().find_map(|link| self.made(link));
        let loader = &self.machine.vm.world().loader(self.machine.vm.class(field.class).loader).name;
        let subject = format!("{}.{}", self.name(field.class), self.machine.vm.field(field).name);
        Some(self.hold(HoldKind::Static, subject, format!("a class of {loader}"), &chain, made))
    }

    fn hold_by_loader(&self, user: LoaderId) -> Option<Hold> {
        let class = self.machine.vm.class_initiated_from(user, self.target)?;
        let name = self.machine.vm.world().loader(user).name.clone();
        let chain = [
            Link { via: Via::Other("loaded through it"), to: Value::Class(class) },
            Link { via: Via::Definer, to: Value::Loader(self.target) },
        ];
        let made = Made { route: Vec::new(), certain: true };
        Some(self.hold(HoldKind::Loader, name.clone(), format!("the loader {name}"), &chain, Some(&made)))
    }

    fn hold(&self, kind: HoldKind, subject: String, start: String, chain: &[Link], made: Option<&Made>) -> Hold {
        let is_sure = |link: &Link| self.made(link).is_none_or(|made| made.certain);
        Hold {
            kind,
            subject,
            chain: std::iter::once(start).chain(chain.iter().map(|link| self.describe(link))).collect(),
            route: made
                .iter()
                .flat_map(|made| &made.route)
                .map(|&site| self.machine.method_area.frame(&self.machine.vm, site))
                .collect(),
            certain: made.is_some_and(|made| made.certain) && chain.iter().all(is_sure),
            direct: chain.iter().skip(1).all(|link| matches!(link.via, Via::Definer)),
            phase: Phase::Startup,
            root: None,
        }
    }

    /// Where the target's application stored the reference.
    fn made(&self, link: &Link) -> Option<&Made> {
        let store = match link.via {
            Via::Field(field) => Store::Field(field),
            Via::Within(id, _) => Store::Object(id),
            _ => return None,
        };
        self.machine.jdk.retention.stored.get(&(store, self.target))
    }

    fn chain_to_target(&mut self, starts: Vec<Link>) -> Option<Vec<Link>> {
        let searched = self.search(starts, Value::Loader(self.target), &self.dead_ends);
        searched.map_err(|seen| self.dead_ends.extend(seen)).ok()
    }

    /// The shortest chain to `goal`, or else everything that was seen.
    fn search(&self, starts: Vec<Link>, goal: Value, skipped: &FxHashSet<Value>) -> Result<Vec<Link>, Vec<Value>> {
        let mut reached = FxHashMap::<Value, (Option<Value>, Via)>::default();
        let mut pending: VecDeque<_> = starts.into_iter().map(|link| (None, link)).collect();
        while let Some((from, link)) = pending.pop_front() {
            for to in self.machine.heap.alternatives(link.to) {
                let is_reference = matches!(to, Value::Object(_) | Value::Class(_) | Value::Loader(_));
                if !is_reference || skipped.contains(&to) || reached.contains_key(&to) {
                    continue;
                }
                reached.insert(to, (from, link.via));
                if to == goal {
                    let backwards = std::iter::successors(Some(to), |value| reached[value].0);
                    let mut chain: Vec<_> = backwards.map(|to| Link { via: reached[&to].1, to }).collect();
                    chain.reverse();
                    return Ok(chain);
                }
                pending.extend(self.links_from(to).into_iter().map(|link| (Some(to), link)));
            }
        }
        Err(reached.into_keys().collect())
    }

    fn links_from(&self, value: Value) -> Vec<Link> {
        let vm = &self.machine.vm;
        let definer = self.class_of(value).map(|it| Link { via: Via::Definer, to: Value::Loader(vm.class(it).loader) });
        match value {
            Value::Object(id) => definer.into_iter().chain(self.links_from_object(id)).collect(),
            // The classes of a loader that is in use are roots in their own right.
            Value::Loader(id) if !self.live.contains(&id) => {
                let parent =
                    vm.world().loader(id).parent.map(|it| Link { via: Via::Other("parent"), to: Value::Loader(it) });
                parent.into_iter().chain(self.statics.get(&id).into_iter().flatten().copied()).collect()
            }
            _ => definer.into_iter().collect(),
        }
    }

    fn links_from_object(&self, id: ObjectId) -> Vec<Link> {
        let machine = self.machine;
        let object = self.machine.heap.object(id);
        let within = |words, to| Link { via: Via::Within(id, words), to };
        // The value of a thread-local variable is its thread's to hold.
        let is_weak =
            ["java/lang/ref/Reference", "java/lang/ThreadLocal"].iter().any(|it| machine.extends(object.class, it));
        let cells = object.latest_values().filter_map(|(slot, to)| match slot {
            Slot::Field(field) => Some(Link { via: Via::Field(field), to }),
            Slot::Hidden(Hidden::ContextLoader) => Some(within("context loader", to)),
            Slot::Hidden(Hidden::Task) => Some(within("task", to)),
            Slot::Hidden(Hidden::Cause) => Some(within("cause", to)),
            Slot::Hidden(Hidden::Content) if !is_weak => Some(within("content", to)),
            Slot::Hidden(_) => None,
        });
        let mut links: Vec<_> = cells.collect();
        let removed = machine.jdk.retention.removed.get(&(id, self.target)).map_or(&[][..], Vec::as_slice);
        let stays = |key: Value| {
            removed.iter().all(|&gone| gone.is_known() && objects::equal(machine, gone, key) == Some(false))
        };
        match &object.native {
            Native::Array(Some(cells)) => links.extend(cells.iter().map(|cell| within("element", cell.latest()))),
            Native::Lambda(lambda) => links.extend(lambda.captured.iter().map(|&to| within("captured value", to))),
            Native::Optional(content) => links.push(within("content", *content)),
            Native::Collection(collection) => {
                let has_weak_keys = machine.extends(object.class, "java/util/WeakHashMap");
                for &(key, value) in collection.entries.iter().filter(|entry| collection.exact || stays(entry.0)) {
                    let words = if collection.shape == Shape::Map { "key" } else { "element" };
                    if !has_weak_keys {
                        links.push(within(words, key));
                    }
                    links.push(within("value", value));
                }
            }
            _ => {}
        }
        let unmodelled = machine.jdk.retention.contents.get(&id).into_iter().flatten();
        links.extend(unmodelled.filter(|&&element| stays(element)).map(|&to| within("element", to)));
        links
    }

    /// The class that a value is, is an instance of, or is a lambda or member of.
    fn class_of(&self, value: Value) -> Option<ClassId> {
        let Some(object) = value.object().map(|id| self.machine.heap.object(id)) else { return value.class() };
        Some(match &object.native {
            Native::Lambda(lambda) => lambda.target.method.class,
            Native::Method(method) => method.class,
            Native::Field(field) => field.class,
            _ => object.class,
        })
    }

    fn name(&self, class: ClassId) -> String {
        self.machine.vm.class(class).name().dotted()
    }

    fn describe(&self, link: &Link) -> String {
        let vm = &self.machine.vm;
        let via = match link.via {
            Via::Field(id) if vm.field(id).access.is_static() => {
                format!("static field {}.{}", self.name(id.class), vm.field(id).name)
            }
            Via::Field(id) => format!("field {}", vm.field(id).name),
            Via::Within(_, words) | Via::Other(words) => words.to_owned(),
            Via::Definer => "defined by".to_owned(),
        };
        let class = self.class_of(link.to).map(|class| self.name(class)).unwrap_or_default();
        let what = match link.to {
            Value::Loader(id) => format!("the loader {}", vm.world().loader(id).name),
            Value::Class(_) => format!("the class {class}"),
            Value::Object(id) => match self.machine.heap.object(id).native {
                Native::Lambda(_) => format!("a lambda in {class}"),
                Native::Method(_) | Native::Field(_) => format!("a reflected member of {class}"),
                _ => class,
            },
            _ => class,
        };
        format!("{via}: {what}")
    }
}
