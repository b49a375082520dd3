//! A delegation model of your own: a loader that takes each package from the loader that a table names.
//!
//! `cargo run -p wholoads-loader --example own_policy`

use std::error::Error;
use std::path::Path;

use loader::{Jdk, JvmOptions, Library, Loader, LoaderId, Lookup, Name, ParentFirst, Policy, Steps, Vm, World};

#[derive(Debug)]
struct Routed {
    routes: Vec<(&'static str, LoaderId)>,
}

impl Policy for Routed {
    fn describe(&self) -> String {
        "routed by package".to_owned()
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        match self.routes.iter().find(|(package, _)| class.starts_with(package)) {
            Some(&(_, owner)) => steps.then(Lookup::Ask(owner), "the table routes this package"),
            None => steps.then(Lookup::Ask(LoaderId::PLATFORM), "the JDK").then(Lookup::Own, "own sources"),
        };
    }
}

/// What two routed loaders over the same jar make of its class, and of a class that both take from a third.
fn describe_classes(jars: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let (library, jdk) = (Library::new(), Jdk::built_in(17).ok_or("no index of Java 17")?);
    let mut world = World::launch(&jdk, &JvmOptions::default(), Vec::new(), &library)?;
    let model = vec![library.archive(&jars.join("model-1.4.0.jar"))?];
    let shared = world.add_loader(Loader::new("shared", LoaderId::SYSTEM, ParentFirst(LoaderId::SYSTEM), model));
    let accounts = library.archive(&jars.join("accounts-2.0.0.jar"))?;
    let plugins = ["one", "two"].map(|name| {
        let policy = Routed { routes: vec![("model/", shared)] };
        world.add_loader(Loader::new(name, LoaderId::PLATFORM, policy, vec![accounts.clone()]))
    });

    let (mut vm, mut lines) = (Vm::new(world), Vec::new());
    for class in ["accounts.Accounts", "model.User"] {
        let name = Name::from_dotted(class);
        let (first, second) = (vm.load(plugins[0], name)?, vm.load(plugins[1], name)?);
        let [one, two] = [first, second].map(|id| &vm.world().loader(vm.class(id).loader).name);
        lines.push(match first == second {
            true => format!("{class} is one class, from {one}"),
            false => format!("{class} is two classes, from {one} and {two}"),
        });
    }
    Ok(lines)
}

const SAMPLE_JARS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../conf/lib");

fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", describe_classes(Path::new(SAMPLE_JARS))?.join("\n"));
    Ok(())
}

#[test]
fn only_the_routed_package_is_shared() {
    assert_eq!(
        describe_classes(Path::new(SAMPLE_JARS)).unwrap(),
        ["accounts.Accounts is two classes, from one and two", "model.User is one class, from shared"]
    );
}
