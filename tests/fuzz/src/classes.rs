//! Class files: format checks, both verifiers, the interpreter and module descriptors.

use std::fs;
use std::sync::LazyLock;

use flow::{Machine, Mode};
use loader::{ClassId, LayerPlan, Library, Name, Source, Vm};

use crate::workshop::{self, in_memory, world_with};

const STEPS: u64 = 5000;
/// The newest version that the type-inferring verifier checks.
const INFERRED_MAJOR: u8 = 49;

pub static ORIGINALS: LazyLock<Source> =
    LazyLock::new(|| Library::new().folder(&workshop::folder().join("classes"), false).unwrap());

/// A byte that says which class the input replaces, then the class file.
pub fn seeds() -> Vec<Vec<u8>> {
    let versions = |(path, number): (&str, u8)| {
        let seed = [vec![number], ORIGINALS.read(path).unwrap().unwrap()].concat();
        let mut older = seed.clone();
        older[8] = INFERRED_MAJOR;
        [seed, older]
    };
    ORIGINALS.entries().zip(0..).filter(|(path, _)| path.ends_with(".class")).flat_map(versions).collect()
}

fn linked(input: &[u8]) -> Option<(Vm, ClassId)> {
    let (&number, bytes) = input.split_first()?;
    let path = ORIGINALS.entries().nth(number.into())?;
    let (world, loader) = world_with(vec![in_memory(&[(path, bytes)]), ORIGINALS.clone()]);
    let mut vm = Vm::new(world);
    let class = vm.load(loader, Name::new(path.strip_suffix(".class")?)).ok()?;
    vm.link(class).ok().map(|()| (vm, class))
}

pub fn link(input: &[u8]) {
    let Some((mut vm, class)) = linked(input) else { return };
    for (usage, reference) in &vm.class(class).summary.clone().references.members {
        _ = vm.resolve_member(class, *usage, reference);
    }
}

pub fn interpret(input: &[u8]) {
    let Some((vm, class)) = linked(input) else { return };
    for mode in [Mode::Merging, Mode::Exact] {
        let mut machine = Machine::new(vm.clone(), mode);
        machine.allow_steps(STEPS, STEPS);
        let instance = machine.instantiate(class, None);
        for method in vm.declared_methods(class) {
            machine.allow_steps(STEPS, STEPS);
            machine.call(instance, method);
            machine.take_escapes();
        }
    }
}

pub fn module_seeds() -> Vec<Vec<u8>> {
    vec![fs::read(workshop::folder().join("module/module-info.class")).unwrap()]
}

pub fn module(input: &[u8]) {
    workshop::write("layer/fuzzed/api/Service.class", b"");
    workshop::write("layer/fuzzed/module-info.class", input);
    let plan = LayerPlan::new("layer", vec![workshop::folder().join("layer")]);
    _ = workshop::world().add_layer(&plan, &Library::new());
}
