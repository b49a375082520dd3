//! Classes that inherit from each other, on which Tomcat's scan for `@HandlesTypes` overflows its stack.
//!
//! The scan keeps the first copy of each class that it meets, and asks the application's loader for a supertype that
//! it has not met yet. So two releases of a library that are each sound can make a cycle together.

use deployment::ProblemKind;
use loader::{Name, Source, SourceKind};
use rustc_hash::FxHashMap;

use crate::classes::{Class, Classes};
use crate::descriptor::Scanned;
use crate::scanner::{Scanner, thrown};

const LONGEST_CHAIN_IN_MESSAGE: usize = 100;
/// How many of a cycle's jars are each tried as the first to be scanned.
const MOST_FIRST_JARS: usize = 3;

struct Cycle {
    /// Each inherits from the next, and the last from the first.
    classes: Vec<Class>,
    /// The class at which the scan overflows and its superclasses, as Tomcat lists them.
    chain: String,
}

/// One scan, in one order.
struct Walk<'a> {
    classes: &'a Classes<'a>,
    met: FxHashMap<Name, (Class, Progress)>,
    /// Whether two copies of a class had different supertypes, so that another order could end otherwise.
    met_disagreement: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Walking,
    Done,
}

impl Scanner<'_> {
    /// Reports the cycles that the scan meets, and says whether it is sure to meet one.
    pub(super) fn meets_cycle(&mut self, scanned: &Scanned) -> bool {
        let walk = |fragments: &[Source]| {
            let mut walk = Walk { classes: &self.classes, met: FxHashMap::default(), met_disagreement: false };
            let cycle =
                self.app.classes.iter().chain(fragments).chain(&scanned.containers).find_map(|it| walk.scan(it));
            (cycle, walk.met_disagreement)
        };
        // Tomcat takes jars that nothing orders from a set that is ordered by identity hashes.
        let (cycle, order_matters) = walk(&scanned.fragments);
        let mut outcomes = vec![cycle];
        if !scanned.order_is_fixed {
            if order_matters {
                outcomes.push(walk(&scanned.fragments.iter().rev().cloned().collect::<Vec<_>>()).0);
            }
            let is_involved = |jar: &&Source| {
                let mut classes = outcomes.iter().flatten().flat_map(|cycle| &cycle.classes);
                classes.any(|class| class.source == **jar)
            };
            let involved: Vec<_> = scanned.fragments.iter().filter(is_involved).take(MOST_FIRST_JARS).collect();
            for first in involved {
                let mut fragments = scanned.fragments.clone();
                fragments.sort_by_key(|jar| jar != first);
                outcomes.push(walk(&fragments).0);
            }
        }

        let is_sure = outcomes.iter().all(Option::is_some);
        let most = if is_sure { MOST_FIRST_JARS } else { 1 };
        let mut cycles: Vec<Cycle> = outcomes.into_iter().flatten().collect();
        cycles.sort_by(|one, other| one.chain.cmp(&other.chain));
        cycles.dedup_by(|one, other| one.chain == other.chain);
        cycles.iter().take(most).for_each(|cycle| self.report_cycle(cycle, is_sure));
        is_sure
    }

    fn report_cycle(&mut self, cycle: &Cycle, is_sure: bool) {
        let message = format!(
            "Unable to complete the scan for annotations for web application [{}] due to a StackOverflowError. \
             Possible root causes include a too low setting for -Xss and illegal cyclic inheritance dependencies. \
             The class hierarchy being processed was [{}]",
            self.app.name, cycle.chain
        );
        let first = &cycle.classes[0];
        let kind = if is_sure { ProblemKind::Fatal } else { ProblemKind::Skipped };
        let mut problem = thrown(kind, "java.lang.IllegalStateException", message, Some(first.place()));
        let named = |class: &Class| format!("{} in {}", class.name.dotted(), class.source.location().file_name());
        let through = cycle.classes.get(1).map(|next| format!(" through {}", named(next))).unwrap_or_default();
        let effect = if is_sure { "stops" } else { "may stop" };
        problem.summary = format!("{} inherits from itself{through}, which {effect} the annotation scan", named(first));
        if !is_sure {
            problem.details.push("It depends on the order of the scan, which can change with each start.".to_owned());
        }
        problem.details.push("Keep one release of the library, or leave its jars out of the scan.".to_owned());
        self.keep(problem);
    }
}

impl Walk<'_> {
    fn scan(&mut self, source: &Source) -> Option<Cycle> {
        let in_disk_order: Vec<Name>;
        let mut names = source.class_names();
        if source.kind() == SourceKind::Folder {
            in_disk_order = source.entries().filter_map(|path| path.strip_suffix(".class")).map(Name::new).collect();
            names = &in_disk_order;
        }
        let classes = names.iter().filter_map(|&name| Class::read(source, name));
        classes.filter(|class| !class.access.is_annotation()).find_map(|class| self.visit(class))
    }

    /// Walks the supertypes of `start`, depth first.
    fn visit(&mut self, start: Class) -> Option<Cycle> {
        if let Some((earlier, _)) = self.met.get(&start.name) {
            self.met_disagreement |= earlier.superclass != start.superclass || earlier.interfaces != start.interfaces;
            return None;
        }
        self.met.insert(start.name, (start.clone(), Progress::Walking));
        // Each class with the number of its supertypes that have been taken.
        let mut path = vec![(start, 0)];
        while let Some((class, taken)) = path.last_mut() {
            // Tomcat takes a class that extends itself for `Object`.
            let superclass = class.superclass.filter(|&superclass| superclass != class.name);
            let Some(supertype) = superclass.into_iter().chain(class.interfaces.iter().copied()).nth(*taken) else {
                self.met.entry(class.name).and_modify(|(_, progress)| *progress = Progress::Done);
                path.pop();
                continue;
            };
            *taken += 1;
            if supertype.starts_with("java/") {
                continue;
            }
            match self.met.get(&supertype) {
                Some((_, Progress::Done)) => {}
                Some((_, Progress::Walking)) => {
                    let chain = self.chain(&path[0].0);
                    let classes = path.into_iter().map(|(class, _)| class).skip_while(|it| it.name != supertype);
                    return Some(Cycle { classes: classes.collect(), chain });
                }
                None => {
                    if let Some(found) = self.classes.get(supertype).filter(|found| found.name == supertype) {
                        self.met.insert(supertype, (found.clone(), Progress::Walking));
                        path.push((found, 0));
                    }
                }
            }
        }
        None
    }

    /// `ContextConfig.classHierarchyToString`, which follows superclasses even if the cycle is one of interfaces.
    fn chain(&self, start: &Class) -> String {
        let object = Name::new("java/lang/Object");
        let mut names = vec![start.name];
        let mut next = start.superclass.unwrap_or(object);
        while names.len() <= LONGEST_CHAIN_IN_MESSAGE && next != start.name {
            let met = self.met.get(&next).map(|(class, _)| class.clone());
            let Some(class) = met.or_else(|| self.classes.get(next)) else { break };
            names.push(next);
            // To Tomcat's parser `Object` extends itself.
            next = class.superclass.unwrap_or(object);
        }
        names.iter().chain([&next]).map(|name| name.dotted()).collect::<Vec<_>>().join("->")
    }
}
