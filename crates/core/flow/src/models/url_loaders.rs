//! `URLClassLoader`s that a program makes over its own folders and jars.

use classfile::MethodDescriptor;
use loader::{Loader, LoaderId, Name, ParentFirst};

use super::{Call, jdk_object, opaque};
use crate::Machine;
use crate::completion::{Completion, VOID};
use crate::state::{Heap, Native, ObjectId, Value};

/// Each loader keeps its sources open.
const MOST_LOADERS: usize = 1000;

pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    let has_more = machine.heap.elements(call.argument(1)).is_none_or(|more| !more.is_empty());
    match (call.name, call.argument(0).text()) {
        ("get" | "of", Some(path)) if !has_more => {
            Ok(jdk_object(machine, "java/nio/file/Path", Native::Path(Name::new(path))))
        }
        ("newInstance", _) => match new_url_loader(machine, call, 0) {
            Some(loader) => Ok(Value::Loader(loader)),
            None => opaque::call(machine, call),
        },
        _ => opaque::call(machine, call),
    }
}

pub(super) fn constructor(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let native = match (call.owner, call.name, call.descriptor, call.argument(1).text()) {
        ("java/io/File", "<init>", "(Ljava/lang/String;)V", Some(path)) => Some(Native::Path(Name::new(path))),
        ("java/net/URL", "<init>", "(Ljava/lang/String;)V", Some(url)) => {
            url.strip_prefix("file:").map(|path| Native::Path(Name::new(path)))
        }
        ("java/net/URLClassLoader", "<init>", ..) => new_url_loader(machine, call, 1).map(Native::Loader),
        _ => None,
    };
    let Some(native) = native else { return opaque::call(machine, call) };
    machine.heap.object_mut(id).native = native;
    VOID
}

pub(super) fn path_method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let result = MethodDescriptor::parse(call.descriptor).ok().and_then(|descriptor| descriptor.result()?.class_name());
    match (call.name, result) {
        ("toURI" | "toUri" | "toURL" | "toPath" | "toFile" | "toAbsolutePath" | "getAbsoluteFile", Some(class)) => {
            Ok(jdk_object(machine, class, machine.heap.object(id).native.clone()))
        }
        _ => opaque::call(machine, call),
    }
}

/// The arguments from `first` on are an optional name, the URLs, and an optional parent.
fn new_url_loader(machine: &mut Machine, call: &Call, first: usize) -> Option<LoaderId> {
    let (library, directory) = machine.jdk.url_loader_files.clone()?;
    let is_named = call.descriptor.starts_with("(Ljava/lang/String;");
    let urls = first + usize::from(is_named);
    let paths = machine
        .heap
        .elements(call.argument(urls))?
        .into_iter()
        .map(|url| Some(directory.join(&*path_of(&machine.heap, url)?)));
    let paths: Vec<_> = paths.collect::<Option<_>>()?;
    let parent = call.arguments.get(urls + 1).map_or(Some(LoaderId::SYSTEM), |parent| parent.loader())?;
    let world = machine.vm.world_mut();
    let number = Some(world.loaders().count()).filter(|&count| count < MOST_LOADERS)? - 2;
    let (sources, _unreadable) = library.class_path(&paths, world.jdk().release());
    let mut loader = Loader::new(format!("url:{number}"), parent, ParentFirst(parent), sources);
    loader.java_name = call.argument(first).text().filter(|_| is_named).map(str::to_owned);
    Some(world.add_loader(loader))
}

fn path_of(heap: &Heap, value: Value) -> Option<Name> {
    match heap.object(value.object()?).native {
        Native::Path(path) => Some(path),
        _ => None,
    }
}

/// The loader that an object has become in its constructor, if any.
pub(crate) fn constructed_loader(heap: &Heap, value: Value) -> Option<LoaderId> {
    match heap.object(value.object()?).native {
        Native::Loader(loader) => Some(loader),
        _ => None,
    }
}
