//! `URLClassLoader`s that a program makes over its own folders and jars.

use std::path::PathBuf;

use classfile::MethodDescriptor;
use loader::{Library, Loader, LoaderId, Name, ParentFirst};

use super::DONE;
use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Native, ObjectId, Value};

/// Each loader keeps its sources open.
const MOST_LOADERS: usize = 1000;

impl Machine {
    /// Lets the program make `URLClassLoader`s, whose files are read through `library` from `directory`.
    pub fn allow_url_loaders(&mut self, library: Library, directory: PathBuf) {
        self.jdk.files = Some((library, directory));
    }

    fn path_of(&self, value: Value) -> Option<Name> {
        match self.heap.object(value.object()?).native {
            Native::Path(path) => Some(path),
            _ => None,
        }
    }

    pub(super) fn url_static(&mut self, call: &Call) -> Completion {
        let has_more = self.elements(call.argument(1)).is_none_or(|more| !more.is_empty());
        match (call.name, call.argument(0).text()) {
            ("get" | "of", Some(path)) if !has_more => {
                Some(self.jdk_object("java/nio/file/Path", Native::Path(Name::new(path))))
            }
            ("newInstance", _) => self.new_url_loader(call, 0).map(Value::Loader).or_else(|| self.opaque(call)),
            _ => self.opaque(call),
        }
    }

    pub(super) fn url_constructor(&mut self, call: &Call, id: ObjectId) -> Completion {
        let native = match (call.owner, call.name, call.descriptor, call.argument(1).text()) {
            ("java/io/File", "<init>", "(Ljava/lang/String;)V", Some(path)) => Some(Native::Path(Name::new(path))),
            ("java/net/URL", "<init>", "(Ljava/lang/String;)V", Some(url)) => {
                url.strip_prefix("file:").map(|path| Native::Path(Name::new(path)))
            }
            ("java/net/URLClassLoader", "<init>", ..) => self.new_url_loader(call, 1).map(Native::Loader),
            _ => None,
        };
        let Some(native) = native else { return self.opaque(call) };
        self.heap.object_mut(id).native = native;
        DONE
    }

    pub(super) fn path_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let result =
            MethodDescriptor::parse(call.descriptor).ok().and_then(|descriptor| descriptor.result()?.class_name());
        match (call.name, result) {
            ("toURI" | "toUri" | "toURL" | "toPath" | "toFile" | "toAbsolutePath" | "getAbsoluteFile", Some(class)) => {
                Some(self.jdk_object(class, self.heap.object(id).native.clone()))
            }
            _ => self.opaque(call),
        }
    }

    /// The arguments from `first` on are an optional name, the URLs, and an optional parent.
    fn new_url_loader(&mut self, call: &Call, first: usize) -> Option<LoaderId> {
        let (library, directory) = self.jdk.files.clone()?;
        let is_named = call.descriptor.starts_with("(Ljava/lang/String;");
        let urls = first + usize::from(is_named);
        let paths =
            self.elements(call.argument(urls))?.into_iter().map(|url| Some(directory.join(&*self.path_of(url)?)));
        let paths: Vec<_> = paths.collect::<Option<_>>()?;
        let parent = call.arguments.get(urls + 1).map_or(Some(LoaderId::SYSTEM), |parent| parent.loader())?;
        let world = self.vm.world_mut();
        let number = Some(world.loaders().count()).filter(|&count| count < MOST_LOADERS)? - 2;
        let (sources, _unreadable) = library.class_path(&paths, world.jdk().release());
        let mut loader = Loader::new(format!("url:{number}"), parent, ParentFirst(parent), sources);
        loader.java_name = call.argument(first).text().filter(|_| is_named).map(str::to_owned);
        Some(world.add_loader(loader))
    }

    /// A reference as the rest of the program sees it once its constructor has run.
    pub(crate) fn constructed(&self, value: Value) -> Value {
        match value.object().map(|id| &self.heap.object(id).native) {
            Some(&Native::Loader(loader)) => Value::Loader(loader),
            _ => value,
        }
    }
}
