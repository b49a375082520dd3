//! Loading constraints (JVMS 5.3.4).

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::arrays::element_name;
use super::{ClassId, Vm};
use crate::{Cause, Failure, LoaderId, Name};

#[derive(Clone, Default, Debug)]
pub(super) struct Constraints(FxHashMap<Name, Vec<Agreement>>);

/// Loaders that must all mean one class by a name.
#[derive(Clone, Debug)]
struct Agreement {
    loaders: SmallVec<[LoaderId; 4]>,
    /// The class, once one of them has loaded it.
    class: Option<ClassId>,
    /// The pairs of classes whose linking brought the loaders together.
    ties: SmallVec<[[ClassId; 2]; 1]>,
}

/// A type in a descriptor on which two loaders disagree.
pub(super) struct Violation {
    /// As the descriptor has it, so perhaps an array.
    pub(super) type_name: Name,
    pub(super) cause: Cause,
}

/// The class and array-of-class types of a descriptor, but for those in `java.*`, which only the JDK can define.
pub(super) fn constrainable_types(descriptor: Name) -> impl Iterator<Item = &'static str> {
    let mut rest = descriptor.as_str();
    std::iter::from_fn(move || {
        loop {
            let start = rest.find('L')?;
            let end = start + rest[start..].find(';')?;
            let class = &rest[start + 1..end];
            let first_bracket = rest[..start].trim_end_matches('[').len();
            let array = &rest[first_bracket..=end];
            rest = &rest[end + 1..];
            if !class.starts_with("java/") {
                return Some(if array.starts_with('[') { array } else { class });
            }
        }
    })
}

impl Vm {
    /// The names on which `loader` must agree with another, in no order.
    pub fn constrained_names(&self, loader: LoaderId) -> impl Iterator<Item = Name> {
        let binds_it = move |agreements: &[Agreement]| agreements.iter().any(|it| it.loaders.contains(&loader));
        self.constraints.0.iter().filter(move |(_, agreements)| binds_it(agreements)).map(|(&name, _)| name)
    }

    /// Requires the loaders of two classes to agree on every class in `descriptor`.
    pub(super) fn constrain(&mut self, descriptor: Name, tie: [ClassId; 2]) -> Result<(), Box<Violation>> {
        let loaders = tie.map(|id| self.class(id).loader);
        if loaders[0] == loaders[1] {
            return Ok(());
        }
        for type_name in constrainable_types(descriptor).map(Name::new) {
            let name = element_name(type_name).unwrap_or(type_name);
            let holds = if self.order_free { self.would_agree(name, loaders) } else { self.impose(name, loaders, tie) };
            if !holds {
                let between = Some(tie.map(|id| self.origin(id)));
                return Err(Box::new(Violation { type_name, cause: Cause::Constraint { name, loaders, between } }));
            }
        }
        Ok(())
    }

    fn would_agree(&self, name: Name, loaders: [LoaderId; 2]) -> bool {
        let definer = |loader| match self.find_loaded_class(loader, name) {
            Some(id) => Some(self.class(id).loader),
            None => self.world.locate(loader, name).map(|found| found.loader),
        };
        definer(loaders[0]).zip(definer(loaders[1])).is_none_or(|(first, second)| first == second)
    }

    fn impose(&mut self, name: Name, loaders: [LoaderId; 2], tie: [ClassId; 2]) -> bool {
        let loaded = loaders.map(|loader| self.find_loaded_class(loader, name));
        let agreements = self.constraints.0.entry(name).or_default();
        let involves = |agreement: &Agreement| loaders.iter().any(|loader| agreement.loaders.contains(loader));
        let promised = agreements.iter().filter(|agreement| involves(agreement)).map(|agreement| agreement.class);
        let mut classes = loaded.into_iter().chain(promised).flatten();
        let class = classes.next();
        if classes.any(|other| Some(other) != class) {
            return false;
        }
        if agreements.iter().any(|agreement| loaders.iter().all(|loader| agreement.loaders.contains(loader))) {
            return true;
        }
        let mut merged = Agreement { loaders: SmallVec::from_slice(&loaders), class, ties: smallvec![tie] };
        for agreement in agreements.extract_if(.., |agreement| involves(agreement)) {
            merged.loaders.extend(agreement.loaders.into_iter().filter(|loader| !loaders.contains(loader)));
            merged.ties.extend(agreement.ties);
        }
        agreements.push(merged);
        true
    }

    /// Checks that `loader` may take `id` for its name, and holds the loaders that are tied to it to that class.
    pub(super) fn check_constraints_on_load(&mut self, loader: LoaderId, id: ClassId) -> Result<(), Failure> {
        let name = self.classes[id.index()].name();
        let mut agreements = self.constraints.0.get_mut(&name).into_iter().flatten();
        let Some(agreement) = agreements.find(|agreement| agreement.loaders.contains(&loader)) else { return Ok(()) };
        let promised = *agreement.class.get_or_insert(id);
        if promised == id {
            return Ok(());
        }
        let ties = agreement.ties.clone();
        let tie = ties.iter().find(|tie| tie.iter().any(|&tied| self.class(tied).loader == loader));
        let between = tie.map(|tie| tie.map(|tied| self.origin(tied)));
        let cause = Cause::Constraint { name, loaders: [loader, self.class(promised).loader], between };
        Err(self.load_breaks_constraint(loader, id, promised, cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptors_give_their_classes_outside_the_jdk() {
        let descriptor = Name::new("(I[[Lp/Left;Ljava/lang/Long;[JLLong;)Lq/B;");
        assert_eq!(constrainable_types(descriptor).collect::<Vec<_>>(), ["[[Lp/Left;", "Long", "q/B"]);
    }
}
