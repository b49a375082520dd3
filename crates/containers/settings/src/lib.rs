//! The wholoads.toml file, and the flags that override it.
//!
//! Each section of the file has a module of its own and one field in [`Settings`]. A value that a later step may
//! find fault with is a [`Located`], so that [`Settings::error`] can show its line.

mod class_path;
mod executable;
mod expectation;
mod file;
mod framework;
mod installed_java;
mod java;
mod jetty;
mod loaders;
mod matrix;
mod mistake;
mod osgi;
mod overrides;
mod scenario;
mod suppression;
mod tomcat;
mod value;
mod webapp;
mod weblogic;

pub use class_path::{ClassPath, listed_paths};
pub use deployment::did_you_mean;
pub use executable::ExecutableSettings;
pub use expectation::{Expectation, Operation};
pub use file::Settings;
pub use framework::{Framework, LoadAction, LoadRule, SharedClass, SpringContext};
pub use installed_java::JavaClue;
pub use java::JavaRelease;
pub use jetty::JettySettings;
pub use loaders::{Import, JvmSettings, LayerSettings, LoaderSettings};
pub use matrix::{Combination, Matrix};
pub use osgi::OsgiSettings;
pub use overrides::{InImage, Overrides};
pub use scenario::{Scenario, Step, StepAction, StepResult};
pub use suppression::Suppression;
pub use tomcat::{TomcatSettings, TomcatVersion};
pub use value::{Flag, Located};
pub use webapp::WebappSettings;
pub use weblogic::WebLogicSettings;
