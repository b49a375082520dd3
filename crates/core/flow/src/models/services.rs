//! `ServiceLoader`.

use std::rc::Rc;

use loader::{Cause, ClassId, Exception, Failure, Found, LoaderId, ModuleRef, Name, SourceKind, name};

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Hidden, Native, ObjectId, Value};
use crate::{DoubtKind, Machine};

const ERROR: &str = "java.util.ServiceConfigurationError";

/// A provider that a module declares, or that a service file lists.
#[derive(Clone, Debug)]
struct Provider {
    name: Name,
    loader: LoaderId,
    listed_in: Option<Found>,
    /// What is wrong with the service file, which fails as a whole.
    fault: Option<String>,
}

/// The look-up of one service through one loader.
#[derive(Debug)]
pub(crate) struct Services {
    service: ClassId,
    providers: Vec<Provider>,
}

impl Services {
    pub(super) fn count(&self) -> usize {
        self.providers.len()
    }
}

/// The names in a service file, without its comments and blanks.
pub fn listed_names(file: &[u8]) -> Vec<String> {
    lines_of(file).into_iter().filter(|line| !line.is_empty()).collect()
}

fn lines_of(file: &[u8]) -> Vec<String> {
    let name =
        |line: &str| line.split('#').next().unwrap_or_default().trim_matches(|character| character <= ' ').to_owned();
    String::from_utf8_lossy(file).replace("\r\n", "\n").split(['\n', '\r']).map(name).collect()
}

fn syntax_fault(line: &str) -> Option<String> {
    let is_legal = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    if line.contains([' ', '\t']) {
        Some("Illegal configuration-file syntax".to_owned())
    } else {
        let is_illegal =
            line.starts_with(|first: char| first.is_numeric() || first == '.') || !line.chars().all(is_legal);
        is_illegal.then(|| format!("Illegal provider-class name: {line}"))
    }
}

fn url_of(found: &Found, path: &str) -> String {
    match (found.source.location(), found.source.kind()) {
        (place, SourceKind::Jar) if place.inner.is_none() => format!("jar:file:{place}!/{path}"),
        (place, SourceKind::Jar) => format!("jar:war:file:{}!/{path}", place.to_string().replacen("!/", "*/", 1)),
        (place, _) if place.inner.is_none() => format!("file:{place}/{path}"),
        (place, _) => format!("war:file:{}/{path}", place.to_string().replacen("!/", "*/", 1)),
    }
}

impl Machine {
    pub(super) fn find_services(&mut self, service: ClassId, loader: LoaderId) -> Services {
        let (world, name) = (self.vm.world(), self.vm.class(service).name());
        let in_modules = world.lineage(loader).flat_map(|id| world.modules().providers_at(id, name));
        let mut providers: Vec<_> =
            in_modules.map(|(loader, name)| Provider { name, loader, listed_in: None, fault: None }).collect();
        let path = format!("META-INF/services/{}", name.dotted());
        for found in world.resources(loader, &path) {
            let bytes = found.source.read(&path).ok().flatten().unwrap_or_default();
            let (lines, listed_in) = (lines_of(&bytes), Some(found.clone()));
            let fault = (1..).zip(&lines).find_map(|(number, line)| {
                Some(format!("{}:{number}: {}", url_of(&found, &path), syntax_fault(line)?))
            });
            for name in lines.iter().filter(|line| !line.is_empty()).map(|name| Name::from_dotted(name)) {
                if fault.is_some() || providers.iter().all(|known| known.name != name) {
                    providers.push(Provider { name, loader, listed_in: listed_in.clone(), fault: fault.clone() });
                }
            }
        }
        Services { service, providers }
    }

    pub(super) fn service_static(&mut self, call: &Call) -> Completion {
        let loader = match (call.name, call.arguments.len(), call.argument(1)) {
            ("load", 1, _) => self.use_context_loader(),
            ("load", 2, loader) => loader,
            ("loadInstalled", ..) => Value::Loader(LoaderId::PLATFORM),
            _ => Value::UNKNOWN,
        };
        let loader = self
            .presumed_loader(loader)
            .map(|loader| if loader == LoaderId::BOOTSTRAP { LoaderId::SYSTEM } else { loader });
        let (Some(service), Some(loader)) = (call.argument(0).class(), loader) else {
            self.jdk.blind_loaders.insert(self.tenant);
            return self.opaque(call).map(|_| Value::Unknown { taint: Some(DoubtKind::Probe), non_null: true });
        };
        let name = self.vm.class(service).name();
        if let Some(caller) =
            self.caller().filter(|&caller| !self.vm.world().modules().uses(self.vm.class(caller).module, name))
        {
            let message = format!("{}: {} does not declare `uses`", name.dotted(), self.vm.module_to_string(caller));
            return self.fail(Failure::new(Exception::named(ERROR), message, Cause::Other));
        }
        let services = Rc::new(self.find_services(service, loader));
        Some(self.jdk_object("java/util/ServiceLoader", Native::Services(services)))
    }

    pub(super) fn service_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let Native::Services(services) = self.heap.object(id).native.clone() else { return None };
        let count = services.providers.len();
        match call.name {
            "iterator" => {
                let iterator = self.jdk_object("java/util/Iterator", Native::Services(services));
                self.set_hidden(iterator.object()?, Hidden::Position, Value::Int(0));
                Some(iterator)
            }
            "hasNext" | "next" => self.iterate_services(call, id, &services),
            "forEach" => {
                for index in 0..count {
                    let provider = self.provide(&services, index)?;
                    self.apply(call, 1, &[provider])?;
                }
                DONE
            }
            "findFirst" => {
                let first = if count == 0 { None } else { Some(self.provide(&services, 0)?) };
                Some(self.optional_of(first))
            }
            "stream" | "spliterator" | "forEachRemaining" if !self.is_exact() => {
                self.provide_any(&services);
                self.opaque(call)
            }
            _ => self.opaque(call),
        }
    }

    fn iterate_services(&mut self, call: &Call, id: ObjectId, services: &Services) -> Completion {
        let count = services.providers.len();
        let Some(index) = self.position(id) else {
            return Some(if count == 0 {
                Value::boolean(false)
            } else if call.name == "next" {
                self.provide_any(services)
            } else {
                Value::UNKNOWN
            });
        };
        if call.name == "next" {
            self.advance(id, Some(index));
            return if index < count {
                self.provide(services, index)
            } else {
                self.throw_new("java/util/NoSuchElementException", None)
            };
        }
        // From Java 9 on, it is `hasNext` that loads the class, and that moves on if it cannot.
        if index < count && self.vm.world().jdk().release() > 8 && self.provider_class(services, index).is_none() {
            self.advance(id, Some(index));
            return None;
        }
        Some(Value::boolean(index < count))
    }

    fn provide_any(&mut self, services: &Services) -> Value {
        let each = (0..services.providers.len())
            .filter_map(|index| self.doubting(DoubtKind::Branch, |machine| machine.provide(services, index)));
        let provided: Vec<_> = each.collect();
        self.any_of(provided, None)
    }

    /// Instantiates each provider in turn, and stops at the first that fails.
    pub(super) fn provide_all(&mut self, services: &Services) -> Option<()> {
        (0..services.providers.len()).try_for_each(|index| self.provide(services, index).map(drop))
    }

    /// The first provider, if there is one.
    pub(super) fn provide_first(&mut self, services: &Services) -> Option<Option<Value>> {
        if services.providers.is_empty() { Some(None) } else { self.provide(services, 0).map(Some) }
    }

    fn provider_failure(&self, services: &Services, index: usize, found: Option<ClassId>, problem: &str) -> Failure {
        let (provider, service) = (&services.providers[index], self.vm.origin(services.service));
        let message = format!("{}: {problem}", service.name.dotted());
        let listed_in = provider.listed_in.as_ref().map(|found| found.source.clone());
        let found = found.map(|class| self.vm.origin(class));
        Failure::new(
            Exception::named(ERROR),
            message,
            Cause::Provider { service, provider: provider.name, listed_in, found },
        )
    }

    fn provider_class(&mut self, services: &Services, index: usize) -> Option<ClassId> {
        let (provider, is_java_8) = (&services.providers[index], self.vm.world().jdk().release() <= 8);
        if let Some(fault) = &provider.fault {
            return self.fail(self.provider_failure(services, index, None, fault));
        }
        let name = provider.name.dotted();
        let class = match self.by_name(|vm| vm.load(provider.loader, provider.name)) {
            Err(failure) if failure.exception == Exception::CLASS_NOT_FOUND => {
                return self.fail(self.provider_failure(services, index, None, &format!("Provider {name} not found")));
            }
            loaded => self.succeed(loaded)?,
        };
        if self.static_provider(class).is_some() {
            return Some(class);
        }
        if !self.vm.is_subtype(class, services.service) {
            let problem = format!("{}{name} not a subtype", if is_java_8 { "Provider " } else { "" });
            return self.fail(self.provider_failure(services, index, Some(class), &problem));
        }
        let unusable = if is_java_8 {
            format!("Provider {name} could not be instantiated")
        } else {
            format!("{name} Unable to get public no-arg constructor")
        };
        let failure = self.provider_failure(services, index, Some(class), &unusable);
        let constructors = self.wrap_thrown(
            (&ERROR.replace('.', "/"), failure.message.as_deref()),
            None,
            |_, _| true,
            |machine| machine.reflect_methods(class, true, true),
        )?;
        if constructors.iter().any(|&id| self.vm.method(id).descriptor == name!("()V")) {
            Some(class)
        } else {
            self.fail(failure)
        }
    }

    /// The `provider` method that a class in a named module may have in place of a constructor.
    fn static_provider(&self, class: ClassId) -> Option<loader::MethodId> {
        let is_factory = |&id: &loader::MethodId| {
            let method = self.vm.method(id);
            &*method.name == "provider" && method.access.is_static() && method.descriptor.starts_with("()")
        };
        self.vm
            .declared_methods(class)
            .find(is_factory)
            .filter(|_| matches!(self.vm.class(class).module, ModuleRef::Named(_)))
    }

    pub(super) fn provide(&mut self, services: &Services, index: usize) -> Completion {
        let class = self.provider_class(services, index)?;
        let problem = format!("Provider {} could not be instantiated", self.vm.class(class).name().dotted());
        let failure = self.provider_failure(services, index, Some(class), &problem);
        self.wrap_thrown(
            (&ERROR.replace('.', "/"), failure.message.as_deref()),
            Some(failure.cause.clone()),
            |_, _| true,
            |machine| match machine.static_provider(class) {
                Some(factory) => {
                    machine.initialise_class(class).and_then(|()| machine.call_method(factory, Vec::new()))
                }
                None => {
                    machine.construct(machine.vm.declared_method(class, name!("<init>"), name!("()V"))?, Vec::new())
                }
            },
        )
    }
}
