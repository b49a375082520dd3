//! The start of a program that has a `main`, and brings any servlet container that it needs.

use std::collections::BTreeMap;

use deployment::{Action, Call, Place, ProblemKind};
use loader::{Name, Source};

use crate::classes::Catalogue;
use crate::descriptor::Descriptor;
use crate::scanner::{Scanner, Subject, When, thrown};

const ROLE: &str = "main class";
const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";
/// From this Java on, `main` need not be public or static, nor have a parameter (JEP 512).
const FIRST_RELEASE_WITH_INSTANCE_MAIN: u16 = 25;
/// The launcher starts such a class without a `main`.
const JAVAFX_APPLICATION: &str = "javafx/application/Application";

/// What the launcher says of a program, for [`scan`](crate::scan).
#[derive(Clone, Debug)]
pub struct Program {
    pub main_class: Name,
    /// Where the class is named.
    pub named_at: Option<Place>,
    /// Whether a launcher finds `main` by reflection, and so needs it to be neither public nor to have a parameter.
    pub is_called_by_reflection: bool,
    /// The settings among its arguments, which win over system properties.
    pub arguments: BTreeMap<String, String>,
    /// Its environment variables, by the names of the properties that they stand for.
    pub environment: BTreeMap<String, String>,
    /// The configuration files in its working directory.
    pub working_directory: Option<Source>,
}

impl Scanner<'_> {
    pub(crate) fn start_program(&mut self, program: &Program) {
        let sources = [&self.app.classes[..], &self.app.jars].concat();
        self.catalogue = Catalogue::new(&sources, &self.classes);

        let subject = Subject { role: ROLE.to_owned(), class: program.main_class, place: program.named_at.clone() };
        let Some(action) = self.call_of_main(program) else {
            let message = format!("Main method not found in class {}", program.main_class.dotted());
            return self.keep(thrown(ProblemKind::Fatal, "java.lang.NoSuchMethodException", message, subject.place));
        };
        self.add(&subject, action, &When::STARTUP);
        self.start_frameworks_from_main(&subject);
        self.start_remaining_frameworks();
        if self.container_has("servlet/ServletContext") {
            let registrations = self.registrations(&Descriptor::default());
            self.found.registrations.extend(registrations);
        }
        self.found.entries.sort_by_key(|entry| entry.phase);
    }

    pub(crate) fn is_main(&self, subject: &Subject) -> bool {
        self.app.program.is_some() && subject.role == ROLE
    }

    /// `None` if the class has no `main` that the launcher takes.
    fn call_of_main(&self, program: &Program) -> Option<Action> {
        let class = program.main_class;
        if !self.classes.loads(class) {
            return Some(Action::Load);
        }
        if self.classes.is_subtype(class, Name::new(JAVAFX_APPLICATION)) {
            return Some(Action::Initialise);
        }
        let is_lenient = program.is_called_by_reflection
            || self.world.jdk().release() >= FIRST_RELEASE_WITH_INSTANCE_MAIN
            || self.world.options().arguments().iter().any(|option| option == "--enable-preview");
        let types: Vec<_> = self.classes.lineage(class).into_iter().filter_map(|it| self.classes.get(it)).collect();
        let declared = |descriptor: &str| {
            let mut methods = types.iter().flat_map(|class| class.methods.iter());
            methods.find(|method| &*method.name == "main" && &*method.descriptor == descriptor)
        };
        let main = if is_lenient {
            declared(WITH_ARGUMENTS).or_else(|| declared("()V"))?
        } else {
            declared(WITH_ARGUMENTS).filter(|main| main.access.is_public() && main.access.is_static())?
        };
        let calls = vec![Call::of(main)];
        Some(if main.access.is_static() { Action::CallStatic(calls) } else { Action::Use(calls) })
    }
}
