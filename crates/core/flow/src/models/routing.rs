//! Which model a call goes to: by what its receiver is known to be, or else by the class that declares the method.

use super::{
    Call, classes, collections, dom, drivers, holders, iterators, messages, modules, naming, objects, once, opaque,
    parameters, proxies, readers, reflection, resources, security, serialisation, services, streams, strings, system,
    text_output, threads, throwables, url_loaders, xml_factories,
};
use crate::Machine;
use crate::completion::{Completion, VOID};
use crate::engine::wrapped_letter;
use crate::state::{Native, ObjectId, Value};

pub(super) fn run_model(machine: &mut Machine, call: &Call) -> Completion {
    if call.is_static {
        return by_owner(machine, call);
    }
    match call.argument(0) {
        receiver if call.name == "getClass" => Ok(objects::get_class(machine, receiver)),
        Value::Text { text, .. } => strings::method(machine, call, text.as_str()),
        Value::Class(class) => classes::class_method(machine, call, class),
        Value::Loader(loader) => classes::loader_method(machine, call, loader),
        Value::Boxed(letter, _) => objects::wrapper_method(machine, call, letter),
        Value::Object(id) => on_object(machine, call, id),
        _ => by_owner(machine, call),
    }
}

/// A static method, or one whose receiver is not known.
fn by_owner(machine: &mut Machine, call: &Call) -> Completion {
    let approximates = machine.strategy.uses_approximate_models;
    match call.owner {
        "java/lang/String" => strings::static_method(machine, call),
        "java/util/ResourceBundle" if call.name == "getBundle" && approximates => messages::find_bundle(machine, call),
        "java/text/MessageFormat" if call.is_static && approximates => messages::format_message(machine, call),
        "java/lang/reflect/Modifier" => objects::modifier_test(machine, call),
        owner
            if call.name.starts_with("set")
                && let Some(setter) = once::position(owner, call.name) =>
        {
            once::call(machine, call, setter)
        }
        "java/lang/Class" | "java/lang/ClassLoader" => classes::static_method(machine, call),
        "java/lang/System" | "java/lang/Runtime" => system::method(machine, call),
        "java/lang/Thread" | "java/security/AccessController" => threads::static_method(machine, call),
        "java/util/Objects" | "java/lang/Math" => objects::utility_static(machine, call),
        "java/util/stream/Stream" | "java/util/stream/Collectors" if call.is_static => {
            streams::static_method(machine, call)
        }
        "java/util/Arrays" if call.name == "stream" => streams::static_method(machine, call),
        "java/util/concurrent/ConcurrentHashMap" if call.name == "newKeySet" => {
            collections::static_method(machine, call)
        }
        "java/util/List" | "java/util/Set" | "java/util/Map" | "java/util/Arrays" | "java/util/Collections" => {
            collections::static_method(machine, call)
        }
        "java/util/Optional" | "java/lang/ThreadLocal" => holders::static_method(machine, call),
        "java/nio/file/Paths" | "java/nio/file/Path" | "java/net/URLClassLoader" => {
            url_loaders::static_method(machine, call)
        }
        "java/lang/Enum" if call.name == "valueOf" => objects::enum_constant(machine, call),
        "java/lang/reflect/Proxy" if call.name == "newProxyInstance" => proxies::new_proxy(machine, call),
        "java/util/ServiceLoader" => services::static_method(machine, call),
        "java/sql/DriverManager" => drivers::static_method(machine, call),
        owner
            if call.is_static
                && let Some(letter) = wrapped_letter(owner) =>
        {
            objects::wrapper_static(machine, call, letter)
        }
        _ => on_any_receiver(machine, call),
    }
}

/// An object on the heap, in which a model may have left its state.
fn on_object(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    match machine.heap.object(id).native {
        Native::Array(_) if call.name == "clone" => Ok(objects::copy_array(machine, id, None)),
        Native::Builder(_) => strings::builder_method(machine, call, id),
        Native::Collection(_) => collections::method(machine, call, id),
        Native::Iterator(ref collection) => iterators::method(machine, call, id, &collection.clone()),
        Native::MapEntry(key, _) if call.name == "getKey" => Ok(key),
        Native::MapEntry(_, value) if call.name == "getValue" => Ok(value),
        Native::Stream(ref stream) => streams::method(machine, call, &stream.clone()),
        Native::Element(ref element) => dom::element_method(machine, call, &element.clone()),
        Native::Children(ref parent) => dom::children_method(machine, call, &parent.clone()),
        Native::Bundle(ref bundle) => messages::bundle_method(machine, call, &bundle.clone()),
        Native::Optional(content) => holders::optional_method(machine, call, content),
        Native::Method(method) => reflection::reflected_method(machine, call, method),
        Native::Field(field) => reflection::reflected_field(machine, call, field),
        Native::Resource(..) => resources::method(machine, call, id),
        Native::Services(ref found) => services::method(machine, call, id, found.clone()),
        Native::Console(is_error) => text_output::console_method(machine, call, is_error),
        Native::Path(_) => url_loaders::path_method(machine, call, id),
        Native::Loader(loader) => classes::loader_method(machine, call, loader),
        Native::Module(class) => modules::method(machine, call, class),
        Native::RuntimeVersion if matches!(call.name, "feature" | "major") => {
            Ok(Value::Int(i32::from(machine.vm.world().jdk().release())))
        }
        Native::CommonPool => threads::common_pool_method(machine, call),
        _ => on_plain_object(machine, call, id),
    }
}

fn on_plain_object(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let class = machine.heap.object(id).class;
    let is_constructor = call.name == "<init>";
    // A subclass may override any method, which a model's own state would not see.
    let is_of_owner = class == call.method.class;
    match call.owner {
        "java/lang/Object" | "java/lang/Enum" | "java/lang/Record" => objects::method(machine, call, id),
        "java/lang/StringBuilder" | "java/lang/StringBuffer" if is_constructor => {
            strings::new_builder(machine, call, id)
        }
        "java/io/File" | "java/net/URL" | "java/net/URLClassLoader" if is_of_owner => {
            url_loaders::constructor(machine, call, id)
        }
        "java/lang/Thread" => threads::method(machine, call, id),
        "java/util/StringTokenizer" if is_constructor => iterators::new_tokenizer(machine, call, id),
        owner if is_constructor && readers::wraps_a_stream(owner) && readers::take_over_resource(machine, call, id) => {
            VOID
        }
        owner if serialisation::carries_objects(owner) && machine.strategy.uses_approximate_models => {
            serialisation::method(machine, call, id)
        }
        owner if holders::is_holder(owner) => holders::method(machine, call, id),
        _ if machine.extends(class, "java/lang/Throwable") => throwables::method(machine, call, id),
        owner if is_constructor && is_of_owner && owner.starts_with("java/util/") => {
            collections::constructor(machine, call, id)
        }
        _ => on_any_receiver(machine, call),
    }
}

/// The models that need to know nothing of the receiver.
fn on_any_receiver(machine: &mut Machine, call: &Call) -> Completion {
    if let Some(value) = parameters::look_up(machine, call) {
        return Ok(value);
    }
    match (call.owner, call.name) {
        (owner, "newInstance" | "newFactory") if let Some(error) = xml_factories::error_of(owner) => {
            xml_factories::new_factory(machine, call, error)
        }
        ("javax/naming/InitialContext" | "javax/naming/directory/InitialDirContext", "<init>") => {
            naming::new_initial_context(machine, call)
        }
        ("javax/naming/InitialContext" | "javax/naming/Context", "lookup") => naming::look_up(machine, call),
        (owner, _) if owner.starts_with("java/security/") || owner.starts_with("javax/crypto/") => {
            security::method(machine, call)
        }
        _ => opaque::call(machine, call),
    }
}
