//! Resources that code finds through a loader. They are read from the deployment, never from anywhere else.

use loader::{Found, LoaderId, Name};

use super::DONE;
use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Collection, Native, ObjectId, Shape, Value};

impl Machine {
    /// `method` is `getResource`, `getResources` or `getResourceAsStream`.
    pub(super) fn find_resource(&mut self, method: &str, loader: LoaderId, path: &str) -> Value {
        // Loaders differ in how they normalise such paths.
        if path.is_empty() || path.contains("..") || path.contains("./") {
            return Value::UNKNOWN;
        }
        let class = if method == "getResourceAsStream" { "java/io/InputStream" } else { "java/net/URL" };
        let entry = Name::new(path.trim_start_matches('/'));
        let object = |machine: &mut Self, found: Found| machine.jdk_object(class, Native::Resource(found, entry));
        if method == "getResources" {
            let urls: Vec<_> =
                self.vm.world().resources(loader, path).into_iter().map(|found| object(self, found)).collect();
            return self.new_iterator(Collection::of(Shape::List, urls), None);
        }
        self.vm.world().locate_resource(loader, path).map_or(Value::Null, |found| object(self, found))
    }

    pub(super) fn resource_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let native = self.heap.object(id).native.clone();
        match call.name {
            "openStream" | "getInputStream" => Some(self.jdk_object("java/io/InputStream", native)),
            "openConnection" => Some(self.jdk_object("java/net/URLConnection", native)),
            "close" | "setUseCaches" => DONE,
            "readLine" | "lines" | "hasNextLine" | "nextLine" => self.read_lines(call, id),
            _ => self.opaque(call),
        }
    }

    /// What a stream reads, if it is over a resource that can be read.
    pub(super) fn resource_bytes(&self, stream: Value) -> Option<Vec<u8>> {
        let Native::Resource(found, path) = &self.heap.object(stream.object()?).native else { return None };
        // An index keeps few files, and must agree with the installation that it was made from.
        if found.source.is_jdk() || self.unfollowed.contains(&found.source) {
            return None;
        }
        found.source.read(path).ok()?
    }

    /// The pairs of a stream over a properties file.
    pub(super) fn read_properties(&mut self, stream: Value) -> Option<Vec<(Value, Value)>> {
        let bytes = self.resource_bytes(stream)?;
        let lines = loader::parse_properties(&bytes).ok()?;
        let pairs: std::collections::BTreeMap<_, _> = lines.into_iter().map(|(key, value, _)| (key, value)).collect();
        Some(pairs.iter().map(|(key, value)| (self.text(key), self.text(value))).collect())
    }
}
