//! Does with a managed object what its framework does.

use deployment::{Call, Entry, Recipe, Step};
use flow::{Instance, Machine, Objects};
use loader::{ClassId, MethodId, Vm, name};
use rustc_hash::FxHashSet;

/// The object of a recipe, and what its last call gave.
pub(super) struct Made {
    pub(super) object: Option<Instance>,
    pub(super) product: Option<Instance>,
}

/// Takes the steps on `object`, or on the one that they make. `declared` is the entry's class.
/// The steps end at the first failure of class loading. Any other exception may come from a value that is not known.
pub(super) fn follow(
    machine: &mut Machine,
    entry: &Entry,
    recipe: &Recipe,
    (declared, mut object): (ClassId, Option<Instance>),
    objects: &mut Objects,
) -> Option<Made> {
    let mut product = None;
    for step in &recipe.steps {
        let class = object.and_then(|it| machine.class_of_instance(it)).unwrap_or(declared);
        match step {
            Step::Introspect => _ = machine.introspect(class),
            Step::Construct { descriptor: Some(descriptor), arguments } => {
                let constructor = machine.vm().declared_method(declared, name!("<init>"), *descriptor)?;
                object = machine.construct_with(constructor, arguments, objects);
            }
            // Code may name an abstract class for its factory method.
            Step::Construct { .. } if machine.vm().class(declared).summary.access.is_abstract() => return None,
            Step::Construct { .. } => object = machine.instantiate(declared, None),
            Step::Configure => {
                let object = receiver(machine, declared, &mut object)?;
                machine.configure(object);
            }
            Step::Bind => {
                let object = receiver(machine, declared, &mut object)?;
                machine.leave_collections_to_settings(object);
            }
            Step::Assign { field, value } => {
                let object = receiver(machine, declared, &mut object)?;
                machine.assign(object, *field, value, objects);
            }
            Step::Call { call, arguments, gives } => {
                for method in targets(machine.vm(), entry, class, call) {
                    let is_static = machine.vm().method(method).access.is_static();
                    let object = if is_static { None } else { Some(receiver(machine, declared, &mut object)?) };
                    product = machine
                        .call_with(object, method, arguments, objects)
                        .filter(|&it| machine.class_of_instance(it).is_some());
                    objects.extend(gives.zip(product));
                }
            }
        }
        if machine.has_surely_failed() {
            return None;
        }
    }
    Some(Made { object, product })
}

/// The object, or else some instance of the declared class.
fn receiver(machine: &mut Machine, declared: ClassId, object: &mut Option<Instance>) -> Option<Instance> {
    if object.is_none() && !machine.vm().class(declared).summary.access.is_abstract() {
        *object = machine.some_instance(declared);
    }
    *object
}

/// The methods that a call stands for. An interface counts only if it is the one that the application's loader has.
fn targets(vm: &Vm, entry: &Entry, class: ClassId, call: &Call) -> Vec<MethodId> {
    let is_frameworks = |&id: &ClassId| {
        let seen = || entry.loaders.first().and_then(|&loader| vm.world().locate(loader, vm.class(id).name()));
        Some(vm.class(id).name()) == call.through && seen().is_some_and(|found| found.loader == vm.class(id).loader)
    };
    let named = if call.through.is_some() { vm.supertypes(class).find(is_frameworks) } else { Some(class) };
    let mut descriptors = FxHashSet::default();
    let is_target = |&id: &MethodId| {
        let method = vm.method(id);
        method.name == call.name
            && call.descriptor.is_none_or(|wanted| wanted == method.descriptor)
            && descriptors.insert(method.descriptor)
    };
    let types = named.into_iter().flat_map(|named| vm.supertypes(named));
    types.flat_map(|id| vm.declared_methods(id)).filter(is_target).collect()
}
