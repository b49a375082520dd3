//! `ServiceLoader`.

use std::rc::Rc;

use loader::{Cause, ClassId, Exception, Failure, Found, LoaderId, ModuleRef, Name, SourceKind, name};

use super::{Call, classes, holders, jdk_object, opaque, reflection, threads};
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::engine::{Wrapper, Wraps};
use crate::state::{Hidden, Native, ObjectId, Value};
use crate::{DoubtKind, Machine};

const ERROR: &str = "java.util.ServiceConfigurationError";
/// The last release that wraps a `LinkageError` from the search for a provider's constructor.
const LAST_TO_WRAP_REFLECTION: u16 = 23;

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
        if is_illegal { Some(format!("Illegal provider-class name: {line}")) } else { None }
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

pub(super) fn find(machine: &mut Machine, service: ClassId, loader: LoaderId) -> Services {
    let world = machine.vm.world();
    let name = machine.vm.class(service).name();
    let in_modules = world.lineage(loader).flat_map(|id| world.modules().providers_at(id, name));
    let mut providers: Vec<_> =
        in_modules.map(|(loader, name)| Provider { name, loader, listed_in: None, fault: None }).collect();
    let path = format!("META-INF/services/{}", name.dotted());
    for found in world.resources(loader, &path) {
        let bytes = found.source.read(&path).ok().flatten().unwrap_or_default();
        let lines = lines_of(&bytes);
        let listed_in = Some(found.clone());
        let fault = (1..)
            .zip(&lines)
            .find_map(|(number, line)| Some(format!("{}:{number}: {}", url_of(&found, &path), syntax_fault(line)?)));
        for name in lines.iter().filter(|line| !line.is_empty()).map(|name| Name::from_dotted(name)) {
            if fault.is_some() || providers.iter().all(|known| known.name != name) {
                providers.push(Provider { name, loader, listed_in: listed_in.clone(), fault: fault.clone() });
            }
        }
    }
    Services { service, providers }
}

/// All the providers of `ServiceLoader.load(service)`, asked for from outside the program's code.
pub(crate) fn load_all(machine: &mut Machine, service: ClassId) -> Completion<Vec<Value>> {
    let context = threads::context_loader(machine).loader();
    let loader = context.filter(|&loader| loader != LoaderId::BOOTSTRAP).unwrap_or(LoaderId::SYSTEM);
    let path = format!("META-INF/services/{}", machine.vm.class(service).name().dotted());
    if let Some(refusal) = machine.vm.refusal_of_resource(loader, &path) {
        return machine.fail(refusal);
    }
    let services = find(machine, service, loader);
    provide_all(machine, &services)
}

pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    let loader = match (call.name, call.arguments.len(), call.argument(1)) {
        ("load", 1, _) => threads::use_context_loader(machine),
        ("load", 2, loader) => loader,
        ("loadInstalled", ..) => Value::Loader(LoaderId::PLATFORM),
        _ => Value::UNKNOWN,
    };
    let loader = classes::presumed_loader(machine, loader)
        .map(|loader| if loader == LoaderId::BOOTSTRAP { LoaderId::SYSTEM } else { loader });
    let (Some(service), Some(loader)) = (call.argument(0).class(), loader) else {
        machine.jdk.loads_unknown_classes.insert(machine.application);
        return opaque::call(machine, call).map(|_| Value::Unknown { taint: Some(DoubtKind::Probe), non_null: true });
    };
    let name = machine.vm.class(service).name();
    if let Some(caller) = machine
        .stack
        .caller()
        .filter(|&caller| !machine.vm.world().modules().uses(machine.vm.class(caller).module, name))
    {
        let message = format!("{}: {} does not declare `uses`", name.dotted(), machine.vm.module_to_string(caller));
        return machine.fail(Failure::new(Exception::named(ERROR), message, Cause::Other));
    }
    let services = Rc::new(find(machine, service, loader));
    Ok(jdk_object(machine, "java/util/ServiceLoader", Native::Services(services)))
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId, services: Rc<Services>) -> Completion {
    let count = services.providers.len();
    match call.name {
        "iterator" => {
            let iterator = jdk_object(machine, "java/util/Iterator", Native::Services(services));
            machine.heap.set_hidden(iterator.object().or_undecodable()?, Hidden::Position, Value::Int(0));
            Ok(iterator)
        }
        "hasNext" | "next" => iterate(machine, call, id, &services),
        "forEach" => {
            for index in 0..count {
                let provider = provide(machine, &services, index)?;
                opaque::apply(machine, call, 1, &[provider])?;
            }
            VOID
        }
        "findFirst" => {
            let first = provide_first(machine, &services)?.unwrap_or(Value::Null);
            Ok(holders::new_optional(machine, first))
        }
        "stream" | "spliterator" | "forEachRemaining" if machine.strategy.uses_approximate_models => {
            provide_any(machine, &services);
            opaque::call(machine, call)
        }
        _ => opaque::call(machine, call),
    }
}

fn iterate(machine: &mut Machine, call: &Call, id: ObjectId, services: &Services) -> Completion {
    let count = services.providers.len();
    let Some(index) = machine.heap.position(id) else {
        return Ok(if count == 0 {
            Value::boolean(false)
        } else if call.name == "next" {
            provide_any(machine, services)
        } else {
            Value::UNKNOWN
        });
    };
    if call.name == "next" {
        machine.heap.advance(id, Some(index));
        return if index < count {
            provide(machine, services, index)
        } else {
            machine.throw_new("java/util/NoSuchElementException", None)
        };
    }
    // From Java 9 on, it is `hasNext` that loads the class. It keeps a ServiceConfigurationError for `next` to throw.
    if index < count
        && machine.vm.world().jdk().release() > 8
        && let Err(abrupt) = look_ahead(machine, services, index)
    {
        machine.heap.advance(id, Some(index));
        return Err(abrupt);
    }
    Ok(Value::boolean(index < count))
}

/// Throws only the `LinkageError`s that are not wrapped.
fn look_ahead(machine: &mut Machine, services: &Services, index: usize) -> Completion<()> {
    let provider = &services.providers[index];
    if provider.fault.is_some() {
        return Ok(());
    }
    let class = match machine.by_name(|vm| vm.load(provider.loader, provider.name)) {
        Err(failure) if failure.exception == Exception::CLASS_NOT_FOUND => return Ok(()),
        loaded => machine.or_throw(loaded)?,
    };
    if machine.vm.world().jdk().release() > LAST_TO_WRAP_REFLECTION && machine.vm.is_subtype(class, services.service) {
        public_constructors(machine, class)?;
    }
    Ok(())
}

fn public_constructors(machine: &mut Machine, class: ClassId) -> Completion<Vec<loader::MethodId>> {
    reflection::declared_methods(machine, class, reflection::Members::Constructors, true)
}

fn provide_any(machine: &mut Machine, services: &Services) -> Value {
    let each = (0..services.providers.len())
        .filter_map(|index| machine.with_doubt(DoubtKind::Branch, |machine| provide(machine, services, index)).ok());
    let provided: Vec<_> = each.collect();
    machine.heap.any_of(provided, None)
}

/// Instantiates each provider in turn, and stops at the first that fails.
pub(super) fn provide_all(machine: &mut Machine, services: &Services) -> Completion<Vec<Value>> {
    (0..services.providers.len()).map(|index| provide(machine, services, index)).collect()
}

/// The first provider, if there is one.
pub(super) fn provide_first(machine: &mut Machine, services: &Services) -> Completion<Option<Value>> {
    if services.providers.is_empty() { Ok(None) } else { provide(machine, services, 0).map(Some) }
}

fn provider_failure(
    machine: &Machine,
    services: &Services,
    index: usize,
    found: Option<ClassId>,
    problem: &str,
) -> Failure {
    let provider = &services.providers[index];
    let service = machine.vm.origin(services.service);
    let message = format!("{}: {problem}", service.name.dotted());
    let listed_in = provider.listed_in.as_ref().map(|found| found.source.clone());
    let found = found.map(|class| machine.vm.origin(class));
    Failure::new(
        Exception::named(ERROR),
        message,
        Cause::Provider { service, provider: provider.name, listed_in, found },
    )
}

/// Wraps whatever is thrown in an error with the words of `failure`.
fn error_wrapper(failure: &Failure) -> Wrapper<'_> {
    Wrapper {
        message: failure.message.as_deref(),
        ..Wrapper::new("java/util/ServiceConfigurationError", Wraps::Everything)
    }
}

fn provider_class(machine: &mut Machine, services: &Services, index: usize) -> Completion<ClassId> {
    let provider = &services.providers[index];
    let is_java_8 = machine.vm.world().jdk().release() <= 8;
    if let Some(fault) = &provider.fault {
        return machine.fail(provider_failure(machine, services, index, None, fault));
    }
    let name = provider.name.dotted();
    let class = match machine.by_name(|vm| vm.load(provider.loader, provider.name)) {
        Err(failure) if failure.exception == Exception::CLASS_NOT_FOUND => {
            return machine.fail(provider_failure(
                machine,
                services,
                index,
                None,
                &format!("Provider {name} not found"),
            ));
        }
        loaded => machine.or_throw(loaded)?,
    };
    if static_provider(machine, class).is_some() {
        return Ok(class);
    }
    if !machine.vm.is_subtype(class, services.service) {
        let problem = format!("{}{name} not a subtype", if is_java_8 { "Provider " } else { "" });
        return machine.fail(provider_failure(machine, services, index, Some(class), &problem));
    }
    let unusable = if is_java_8 {
        format!("Provider {name} could not be instantiated")
    } else {
        format!("{name} Unable to get public no-arg constructor")
    };
    let failure = provider_failure(machine, services, index, Some(class), &unusable);
    let constructors = if machine.vm.world().jdk().release() > LAST_TO_WRAP_REFLECTION {
        public_constructors(machine, class)?
    } else {
        machine.wrap_thrown(error_wrapper(&failure), |machine| public_constructors(machine, class))?
    };
    if constructors.iter().any(|&id| machine.vm.method(id).descriptor == name!("()V")) {
        Ok(class)
    } else {
        machine.fail(failure)
    }
}

/// The `provider` method that a class in a named module may have in place of a constructor.
fn static_provider(machine: &Machine, class: ClassId) -> Option<loader::MethodId> {
    let is_factory = |&id: &loader::MethodId| {
        let method = machine.vm.method(id);
        &*method.name == "provider" && method.access.is_static() && method.descriptor.starts_with("()")
    };
    machine
        .vm
        .declared_methods(class)
        .find(is_factory)
        .filter(|_| matches!(machine.vm.class(class).module, ModuleRef::Named(_)))
}

pub(super) fn provide(machine: &mut Machine, services: &Services, index: usize) -> Completion {
    let class = provider_class(machine, services, index)?;
    let problem = format!("Provider {} could not be instantiated", machine.vm.class(class).name().dotted());
    let failure = provider_failure(machine, services, index, Some(class), &problem);
    let wrapper = Wrapper { blame: Some(failure.cause.clone()), ..error_wrapper(&failure) };
    machine.wrap_thrown(wrapper, |machine| match static_provider(machine, class) {
        Some(factory) => machine.initialise_class(class).and_then(|()| machine.call_method(factory, Vec::new())),
        None => {
            let constructor = machine.vm.declared_method(class, name!("<init>"), name!("()V")).or_undecodable()?;
            reflection::construct(machine, constructor, Vec::new())
        }
    })
}
