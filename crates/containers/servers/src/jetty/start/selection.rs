//! Which modules are enabled, and in what order.

use deployment::{InputError, Place};

use super::Folders;
use super::ini::Ini;
use super::module::Module;

/// A Jetty has about 300. With `..` in their names, modules can depend on one another without end.
const MOST_MODULES: usize = 1000;

/// Those that `ini` names and those that they depend on, each after its dependencies.
pub(super) fn enabled(ini: &Ini, folders: Folders) -> Result<Vec<Module>, InputError> {
    let mut modules: Vec<Module> = Vec::new();
    let mut wanted: Vec<(String, Option<Place>)> = ini.modules.iter().rev().cloned().collect();
    // A default is chosen last, since any module that is still to come may provide its name.
    let mut undecided = Vec::new();
    loop {
        let is_decided = !wanted.is_empty();
        let Some((written, place)) = wanted.pop().or_else(|| undecided.pop()) else { break };
        let name = written.trim_start_matches('?');
        if modules.iter().any(|module| module.answers_to(name)) {
            continue;
        }
        let module = match Module::read(name, folders)? {
            Some(module) => module,
            None if is_decided => {
                undecided.push((written, place));
                continue;
            }
            None => match Module::default_for(name, folders)? {
                Some(module) => module,
                // A name with a property in it chooses a variant, such as that of a session store.
                None if written.starts_with('?') || name.contains("${") => continue,
                None => return Err(error_at(place, format!("this Jetty has no module `{name}`"))),
            },
        };
        if modules.len() == MOST_MODULES {
            return Err(error_at(place, format!("more than {MOST_MODULES} modules are enabled")));
        }
        wanted.extend(module.depends.iter().map(|dependency| (dependency.clone(), place.clone())));
        modules.push(module);
    }
    Ok(in_order(modules))
}

fn error_at(place: Option<Place>, message: String) -> InputError {
    match place {
        Some(place) => InputError::new(message).at(place),
        None => InputError::new(message),
    }
}

fn in_order(mut modules: Vec<Module>) -> Vec<Module> {
    modules.sort_by(|one, other| one.name.cmp(&other.name));
    let mut ordered = Vec::new();
    while !modules.is_empty() {
        place(0, &mut modules, &mut ordered);
    }
    ordered
}

/// Moves a module to `ordered`, after those that it must follow.
fn place(index: usize, waiting: &mut Vec<Module>, ordered: &mut Vec<Module>) {
    let module = waiting.remove(index);
    for name in module.depends.iter().chain(&module.after) {
        if let Some(earlier) = waiting.iter().position(|it| it.answers_to(name.trim_start_matches('?'))) {
            place(earlier, waiting, ordered);
        }
    }
    ordered.push(module);
}
