//! Models of the JDK calls that bear on class loading, and of the plumbing through which class names travel.
//!
//! A model that does not know a method, or its arguments, falls back on [`Machine::opaque`].

mod answers;
mod bootstraps;
mod classes;
mod collections;
mod dom;
mod drivers;
mod holders;
mod iterators;
mod look_ups;
mod maps;
mod messages;
mod modules;
mod objects;
mod once;
mod opaque;
mod providers;
mod proxies;
mod readers;
mod reflection;
mod resources;
mod retention;
mod security;
mod serialisation;
mod services;
mod set_accessible;
mod sorting;
mod streams;
mod strings;
mod system;
mod text_output;
mod threads;
mod throwables;
mod url_loaders;

pub use services::listed_names;

use std::path::PathBuf;
use std::rc::Rc;

use loader::{ClassId, FieldId, Library, LoaderId, MethodId, ModuleRef, Name, World};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use opaque::reads_setting;
pub use retention::{Hold, HoldKind};
pub(crate) use services::Services;
pub(crate) use streams::Stream;

use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Cell, Native, ObjectId, Value};

/// The JDK's own global state.
#[derive(Clone, Debug)]
pub(crate) struct JdkState {
    properties: FxHashMap<Name, Cell>,
    /// Whether properties may be set that we have not seen.
    properties_open: bool,
    context_loader: Cell,
    /// The objects that stand for the current thread and for the JDK's constants.
    current_thread: Option<ObjectId>,
    constants: FxHashMap<FieldId, Value>,
    modules: FxHashMap<ModuleRef, Value>,
    /// Whether the code runs in the common pool.
    in_common_pool: bool,
    /// The groups of members whose types reflection has loaded.
    reflected: FxHashSet<(ClassId, reflection::Members, bool)>,
    /// The applications that have loaded a class by a name that we do not know, which may have done anything.
    blind_loaders: FxHashSet<LoaderId>,
    drivers: drivers::Registry,
    pub(crate) retention: retention::Retention,
    security: security::Providers,
    answers: FxHashMap<LoaderId, answers::Answers>,
    /// The lines of the resource that each reader reads.
    lines: FxHashMap<ObjectId, Rc<[Value]>>,
    /// For each setter that works once and has been called: by which application, and whether surely.
    set_once: FxHashMap<usize, (Option<LoaderId>, bool)>,
    /// The stream that has written each file.
    written_files: FxHashMap<&'static str, ObjectId>,
    /// What the container answers to the entry point that is running.
    entry_answers: Vec<answers::Answers>,
    /// The resource bundles that have been read, by loader and name.
    bundles: FxHashMap<(LoaderId, &'static str), Value>,
    /// What JNDI names are bound to.
    bindings: FxHashMap<(LoaderId, String), Value>,
    /// What an exact run has printed.
    pub(crate) standard_output: String,
    exit_status: Option<i32>,
    /// Where the loaders that the program makes find their files, if they may.
    files: Option<(Library, PathBuf)>,
}

impl JdkState {
    pub(crate) fn new(world: &World) -> Self {
        Self {
            properties: system::initial_properties(world),
            properties_open: false,
            context_loader: Cell::new(Value::Loader(LoaderId::SYSTEM)),
            current_thread: None,
            constants: FxHashMap::default(),
            modules: FxHashMap::default(),
            in_common_pool: false,
            reflected: FxHashSet::default(),
            blind_loaders: FxHashSet::default(),
            drivers: drivers::Registry::default(),
            retention: retention::Retention::default(),
            security: security::Providers::default(),
            answers: FxHashMap::default(),
            lines: FxHashMap::default(),
            set_once: FxHashMap::default(),
            written_files: FxHashMap::default(),
            entry_answers: Vec::new(),
            bundles: FxHashMap::default(),
            bindings: FxHashMap::default(),
            standard_output: String::new(),
            exit_status: None,
            files: None,
        }
    }
}

impl Machine {
    /// Calls a method of the JDK or the container.
    pub(crate) fn call_unfollowed(&mut self, method: MethodId, arguments: Vec<Value>) -> Completion {
        let (declared, owner) = (self.vm.method(method), self.vm.class(method.class).name().as_str());
        let call =
            &Call { method, owner, name: declared.name.as_str(), descriptor: declared.descriptor.as_str(), arguments };
        self.retaining(call, Self::model)
    }

    fn model(&mut self, call: &Call) -> Completion {
        let (declared, owner) = (self.vm.method(call.method), call.owner);
        if !declared.access.is_static() {
            match call.argument(0) {
                receiver if call.name == "getClass" => return Some(self.get_class(receiver)),
                Value::Text { text, .. } => return self.string_method(call, text.as_str()),
                Value::Class(class) => return self.class_method(call, class),
                Value::Loader(loader) => return self.loader_method(call, loader),
                Value::Boxed(letter, _) => return self.wrapper_method(call, letter),
                Value::Object(id) => return self.object_method(call, id),
                _ => {}
            }
        }
        match owner {
            "java/lang/String" => self.string_static(call),
            "java/util/ResourceBundle" if call.name == "getBundle" && !self.is_exact() => self.find_bundle(call),
            "java/text/MessageFormat" if declared.access.is_static() && !self.is_exact() => self.format_message(call),
            "java/lang/reflect/Modifier" => self.modifier_test(call),
            _ if call.name.starts_with("set")
                && let Some(setter) = once::position(owner, call.name) =>
            {
                self.set_once(call, setter)
            }
            "java/lang/Class" | "java/lang/ClassLoader" => self.loading_static(call),
            "java/lang/System" | "java/lang/Runtime" => self.system_method(call),
            "java/lang/Thread" | "java/security/AccessController" => self.thread_static(call),
            "java/util/Objects" | "java/lang/Math" => self.utility_static(call),
            "java/util/stream/Stream" | "java/util/stream/Collectors" if declared.access.is_static() => {
                self.stream_static(call)
            }
            "java/util/Arrays" if call.name == "stream" => self.stream_static(call),
            "java/util/concurrent/ConcurrentHashMap" if call.name == "newKeySet" => self.collection_static(call),
            "java/util/List" | "java/util/Set" | "java/util/Map" | "java/util/Arrays" | "java/util/Collections" => {
                self.collection_static(call)
            }
            "java/util/Optional" | "java/lang/ThreadLocal" => self.holder_static(call),
            "java/nio/file/Paths" | "java/nio/file/Path" | "java/net/URLClassLoader" => self.url_static(call),
            "java/lang/Enum" if call.name == "valueOf" => self.enum_constant(call),
            "java/lang/reflect/Proxy" if call.name == "newProxyInstance" => self.new_proxy(call),
            "java/util/ServiceLoader" => self.service_static(call),
            "java/sql/DriverManager" => self.driver_manager(call),
            _ => match Self::wrapped_letter(owner) {
                Some(letter) if declared.access.is_static() => self.wrapper_static(call, letter),
                _ => self.given_answer(call).or_else(|| self.provider_look_up(call)),
            },
        }
    }

    fn object_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let object = self.heap.object(id);
        let class = object.class;
        match object.native {
            Native::Array(_) if call.name == "clone" => return Some(self.copy_array(id, None)),
            Native::Builder(_) => return self.builder_method(call, id),
            Native::Collection(_) => return self.collection_method(call, id),
            Native::Iterator(_) => return self.iterator_method(call, id),
            Native::MapEntry(key, _) if call.name == "getKey" => return Some(key),
            Native::MapEntry(_, value) if call.name == "getValue" => return Some(value),
            Native::Stream(ref stream) => return self.stream_method(call, &stream.clone()),
            Native::Element(ref element) => return self.element_method(call, &element.clone()),
            Native::Children(ref parent) => return self.children_method(call, &parent.clone()),
            Native::Bundle(ref messages) => return self.bundle_method(call, &messages.clone()),
            Native::Optional(content) => return self.optional_method(call, content),
            Native::Method(method) => return self.reflected_method(call, method),
            Native::Field(field) => return self.reflected_field(call, field),
            Native::Resource(..) => return self.resource_method(call, id),
            Native::Services(_) => return self.service_method(call, id),
            Native::Console(is_error) => return self.console_method(call, is_error),
            Native::Path(_) => return self.path_method(call, id),
            Native::Loader(loader) => return self.loader_method(call, loader),
            Native::Module(class) => return self.module_method(call, class),
            Native::RuntimeVersion if matches!(call.name, "feature" | "major") => {
                return Some(Value::Int(i32::from(self.vm.world().jdk().release())));
            }
            Native::CommonPool => return self.common_pool_method(call),
            _ => {}
        }
        match call.owner {
            "java/lang/Object" | "java/lang/Enum" | "java/lang/Record" => self.plain_object_method(call, id),
            "java/lang/StringBuilder" | "java/lang/StringBuffer" if call.name == "<init>" => self.new_builder(call, id),
            "java/io/File" | "java/net/URL" | "java/net/URLClassLoader" if class == call.method.class => {
                self.url_constructor(call, id)
            }
            "java/lang/Thread" => self.thread_method(call, id),
            "java/util/StringTokenizer" if call.name == "<init>" => self.new_tokenizer(call, id),
            owner if readers::wraps_a_stream(owner) && call.name == "<init>" && self.take_over_resource(call, id) => {
                DONE
            }
            owner if serialisation::carries_objects(owner) && !self.is_exact() => self.object_stream_method(call, id),
            "java/io/ObjectOutput" | "java/io/ObjectInput" if !self.is_exact() => self.object_stream_method(call, id),
            owner if holders::is_holder(owner) => self.holder_method(call, id),
            _ if self.extends(class, "java/lang/Throwable") => self.throwable_method(call, id),
            owner if call.name == "<init>" && class == call.method.class && owner.starts_with("java/util/") => {
                self.new_collection(call, id)
            }
            _ => self.given_answer(call).or_else(|| self.provider_look_up(call)),
        }
    }

    /// An object of some class of the JDK that is, or extends, `class`.
    pub(crate) fn jdk_object(&mut self, class: &str, native: Native) -> Value {
        let Some(class) = self.jdk_class(class) else { return Value::SOMETHING };
        let id = self.heap.allocate(class, native, self.region);
        self.heap.object_mut(id).approximate = true;
        Value::Object(id)
    }
}

/// What a `void` method completes with.
const DONE: Completion = Some(Value::UNKNOWN);
