//! The one model of a servlet container.
//!
//! [`deployer`] has the sequence in which any container deploys its webapps, and the trait by which Tomcat, Jetty and
//! WebLogic plug into it. Its last step is [`scan`], which finds a webapp's entry points: the classes that the container
//! or a framework loads by name, and the calls that it makes on them.

mod annotations;
pub mod archive;
mod classes;
pub mod deployer;
mod descriptor;
mod files;
mod frameworks;
mod jsp;
mod scan_config;
mod scanner;
mod startup;
mod version;

use deployment::{Entry, Parameters, Problem, Registration};
use loader::{Name, World};

pub use scan_config::{JarFilter, ScanConfig};
pub use startup::Program;
pub use version::{ContainerVersion, Namespace, Reflection, StartupRules};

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
pub fn scan(world: &World, app: &ScanConfig) -> Scan {
    let mut scanner = scanner::Scanner::new(world, app);
    match &app.program {
        Some(program) => scanner.start_program(program),
        None => scanner.start_context(),
    }
    let getter = (scanner.api("servlet/ServletContext"), Name::new("getInitParameter"));
    let values = scanner.context_parameters.iter().map(|(name, value)| (name.clone(), scanner.expand(value))).collect();
    let constants = Vec::from_iter(app.server_info.clone().map(|info| (Name::new("getServerInfo"), info)));
    let parameters = Parameters { getter, values, complete: !app.has_other_parameters, constants };
    Scan { parameters: Some(parameters), ..scanner.found }
}
