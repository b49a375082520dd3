//! The `entries` of a section: what a host program runs in a loader.

use deployment::problem::{fatal, throwing};
use deployment::{Action, Application, Call, Entry, InputError, Place};
use loader::{Cause, Exception, Failure, LoaderId, Name, Vm, World};
use settings::{Located, Settings};

const MAIN: (&str, &str) = ("main", "([Ljava/lang/String;)V");

/// `a.Main`, or `a.Plugin#method`.
#[derive(Debug)]
pub(crate) struct NamedEntry {
    pub(crate) class: Name,
    method: Option<String>,
    /// What each instance is cast to.
    cast_to: Option<Name>,
    place: Option<Place>,
}

impl NamedEntry {
    pub(crate) fn read_all(
        settings: &Settings,
        entries: &[Located<String>],
        entry_type: Option<&Located<String>>,
    ) -> Result<Vec<Self>, InputError> {
        let is_name = |text: &str| text.split('.').all(is_identifier);
        if let Some(malformed) = entry_type.filter(|class| !is_name(class.trim())) {
            return Err(settings.error(malformed, "expected the name of a class, such as `api.Plugin`"));
        }
        let cast_to = entry_type.map(|class| Name::from_dotted(class.trim()));
        let read = |entry: &Located<String>| {
            let text = entry.trim();
            let (class, method) = text.split_once('#').map_or((text, None), |(class, method)| (class, Some(method)));
            if !is_name(class) || !method.is_none_or(is_identifier) {
                return Err(
                    settings.error(entry, "expected a class such as `a.Main`, or a method such as `a.Plugin#start`")
                );
            }
            let (class, method) = (Name::from_dotted(class), method.map(str::to_owned));
            Ok(Self { class, method, cast_to, place: settings.place(entry) })
        };
        entries.iter().map(read).collect()
    }

    /// Has `application` run this entry for a host whose classes `host` loads.
    pub(crate) fn add_to(&self, application: &mut Application, host: LoaderId, world: &World) {
        let call = match &self.method {
            Some(method) => Call::new(method, None),
            None => Call::new(MAIN.0, Some(MAIN.1)),
        };
        let mut vm = Vm::order_free(world.clone());
        let action = match (is_static(&mut vm, application.loader, self.class, call), &self.method) {
            (Ok(Some(true)), _) => Action::CallStatic(vec![call]),
            (Ok(Some(false)), Some(_)) => Action::Use(vec![call]),
            (Ok(None), Some(method)) => {
                let class = self.class.dotted();
                let problem = fatal(format!("{class} has no method `{method}`"), self.place.clone());
                let missing = throwing(problem, "java.lang.NoSuchMethodException", format!("{class}.{method}()"));
                return application.problems.push(missing);
            }
            // A class that does not load fails when the entry runs.
            _ => Action::Use(Vec::new()),
        };
        let mut entry = Entry::new("entry", self.class, application.loader, action);
        entry.declared_at.clone_from(&self.place);
        entry.must_extend = self.cast_to.map(|class| (class, host));
        if let Some(unseen) = self.cast_to.filter(|&class| world.locate(host, class).is_none()) {
            let (class, host) = (unseen.dotted(), &world.loader(host).name);
            let mut problem = fatal(format!("{host} does not see the entry_type {class}"), self.place.clone());
            problem.failure = Some(Failure::new(Exception::CLASS_NOT_FOUND, class, Cause::Other));
            return application.problems.push(problem);
        }
        application.entries.push(entry);
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
}

/// Whether the method that `call` names is static, if the class has it.
fn is_static(vm: &mut Vm, loader: LoaderId, class: Name, call: Call) -> Result<Option<bool>, Failure> {
    let class = vm.load(loader, class)?;
    let types = vm.supertypes(class);
    let mut methods = types.flat_map(|id| vm.declared_methods(id)).map(|id| vm.method(id));
    let found = methods.find(|it| it.name == call.name && call.descriptor.is_none_or(|wanted| wanted == it.descriptor));
    Ok(found.map(|method| method.access.is_static()))
}
