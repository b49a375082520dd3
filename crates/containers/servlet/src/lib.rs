//! Finds the entry points of a web application: the classes that a servlet container or a framework loads by name,
//! and the calls that it makes on them.

mod annotations;
mod classes;
mod container;
mod descriptor;
mod files;
mod frameworks;
mod habits;
pub mod host;
mod jsp;
mod scanner;
mod webapp;

use deployment::{Entry, Parameters, Problem, Registration};
use loader::{Name, World};

pub use habits::{Habits, Reflection};
pub use webapp::{JarFilter, Namespace, WebApp};

/// What [`scan`] finds.
#[derive(Clone, Default, Debug)]
pub struct Scan {
    /// In the order in which they run, within each phase.
    pub entries: Vec<Entry>,
    pub registrations: Vec<Registration>,
    pub parameters: Option<Parameters>,
    pub problems: Vec<Problem>,
}

/// Finds the entry points of `app`, whose loaders are in `world`.
pub fn scan(world: &World, app: &WebApp) -> Scan {
    let mut scanner = scanner::Scanner::new(world, app);
    scanner.deploy();
    let getter = (scanner.api("servlet/ServletContext"), Name::new("getInitParameter"));
    let values = scanner.context_parameters.iter().map(|(name, value)| (name.clone(), scanner.expand(value))).collect();
    Scan { parameters: Some(Parameters::new(getter, values)), ..scanner.found }
}
