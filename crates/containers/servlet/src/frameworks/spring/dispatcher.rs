//! The strategies that a `DispatcherServlet` makes by itself, for each type of which its contexts have no bean.

use loader::Name;

use super::Context;
use super::definition::Bean;
use crate::scanner::{Subject, When, class_named, items};

const DISPATCHER: &str = "org/springframework/web/servlet/DispatcherServlet";
const DEFAULTS: &str = "classpath:org/springframework/web/servlet/DispatcherServlet.properties";

impl Context<'_, '_> {
    /// Defines the default strategies as beans, if `servlet` is a dispatcher.
    pub(super) fn add_default_strategies(&mut self, servlet: &Subject, when: &When) {
        if !self.scanner.classes.is_subtype(servlet.class, Name::new(DISPATCHER)) {
            return;
        }
        for file in self.scanner.files_at(DEFAULTS) {
            for (strategy, defaults, line) in self.scanner.understood(file.properties()).unwrap_or_default() {
                let strategy = Name::from_dotted(&strategy);
                let is_in_parent = self.scanner.started.spring_beans.by_type.contains_key(&strategy);
                if is_in_parent || !self.beans_of_type(strategy).is_empty() {
                    continue;
                }
                for class in items(&defaults).filter_map(class_named) {
                    let bean = Bean::new(Some(class), Some(file.place(line)), when.clone());
                    self.registry.add(Bean { is_candidate: false, ..bean });
                }
            }
        }
    }
}
