//! Array classes (JVMS 5.3.3) and primitive types, which the JVM makes itself.

use std::sync::Arc;

use super::{Class, ClassId, Vm};
use crate::{Access, ClassSummary, Failure, LoaderId, Name};

const PRIMITIVES: [(u8, &str); 9] = [
    (b'B', "byte"),
    (b'C', "char"),
    (b'D', "double"),
    (b'F', "float"),
    (b'I', "int"),
    (b'J', "long"),
    (b'S', "short"),
    (b'V', "void"),
    (b'Z', "boolean"),
];
const MOST_DIMENSIONS: usize = 255;
const PUBLIC_FINAL_ABSTRACT: Access = Access(0x0411);

/// The keyword of the primitive type with this descriptor letter.
pub(super) fn primitive_keyword(letter: u8) -> Option<&'static str> {
    PRIMITIVES.iter().find(|primitive| primitive.0 == letter).map(|primitive| primitive.1)
}

/// The class at the bottom of an array name such as `[[Lp/A;`.
pub(super) fn element_name(array: Name) -> Option<Name> {
    let element = array.strip_prefix('[')?.trim_start_matches('[');
    Some(Name::new(element.strip_prefix('L')?.strip_suffix(';')?))
}

impl Vm {
    /// The primitive type, or `void`, with this descriptor letter.
    pub fn primitive(&mut self, letter: u8) -> Option<ClassId> {
        let keyword = primitive_keyword(letter)?;
        // No class name has a semicolon, so no search finds a primitive type.
        let key = (LoaderId::BOOTSTRAP, Name::new(&format!("{keyword};")));
        if let Some(&id) = self.dictionary.get(&key) {
            return Some(id);
        }
        let class = self.synthetic_class(Name::new(keyword), None);
        let id = self.add_class(class);
        self.dictionary.remove(&(LoaderId::BOOTSTRAP, Name::new(keyword)));
        self.dictionary.insert(key, id);
        Some(id)
    }

    /// The array class whose components are of this class.
    pub fn array_of(&mut self, component: ClassId) -> Result<ClassId, Failure> {
        let class = self.class(component);
        let name = match PRIMITIVES.iter().find(|primitive| class.is_primitive() && primitive.1 == &*class.name()) {
            Some(&(letter, _)) => format!("[{}", char::from(letter)),
            None if class.component.is_some() => format!("[{}", class.name()),
            None => format!("[L{};", class.name()),
        };
        let name = Name::new(&name);
        if let Some(id) = self.find_loaded_class(class.loader, name) {
            return Ok(id);
        }
        let mut array = self.synthetic_class(name, Some(component));
        array.superclass = Some(self.load(LoaderId::BOOTSTRAP, Name::OBJECT)?);
        array.interfaces = Box::new([
            self.load(LoaderId::BOOTSTRAP, Name::CLONEABLE)?,
            self.load(LoaderId::BOOTSTRAP, Name::SERIALIZABLE)?,
        ]);
        array.all_interfaces = array.interfaces.iter().copied().collect();
        Ok(self.add_class(array))
    }

    /// The class at the bottom of an array class; any other class is its own.
    pub fn element_of(&self, id: ClassId) -> ClassId {
        self.class(id).component.map_or(id, |component| self.element_of(component))
    }

    pub(super) fn load_array(&mut self, loader: LoaderId, name: Name) -> Result<Option<ClassId>, Failure> {
        let element = name.trim_start_matches('[');
        let dimensions = name.len() - element.len();
        let element = match (element_name(name), element.as_bytes()) {
            _ if dimensions > MOST_DIMENSIONS => None,
            (Some(class), _) if !class.is_array() => self.initiate(loader, class)?,
            (None, &[letter]) if letter != b'V' => self.primitive(letter),
            _ => None,
        };
        let Some(element) = element else { return Ok(None) };
        let array = (0..dimensions).try_fold(element, |component, _| self.array_of(component))?;
        self.dictionary.insert((loader, name), array);
        Ok(Some(array))
    }

    fn synthetic_class(&self, name: Name, component: Option<ClassId>) -> Class {
        let (loader, module) = match component.map(|id| self.class(id)) {
            Some(component) => (component.loader, component.module),
            None => (LoaderId::BOOTSTRAP, self.world.modules().of(LoaderId::BOOTSTRAP, "java/lang")),
        };
        let summary = ClassSummary {
            version: Default::default(),
            access: PUBLIC_FINAL_ABSTRACT,
            name,
            superclass: None,
            interfaces: Box::default(),
            fields: Box::default(),
            methods: Box::default(),
            nest_host: None,
            nest_members: Box::default(),
            permitted: None,
            annotations: Box::default(),
            references: Default::default(),
            method_index: Default::default(),
            obligations: Default::default(),
        };
        Class {
            name,
            access: summary.access,
            is_open_to_unnamed: false,
            summary: Arc::new(summary),
            loader,
            source: None,
            module,
            superclass: None,
            interfaces: Box::default(),
            all_interfaces: Arc::default(),
            component,
            package: name.package(),
            depth: 1,
            has_defaults: false,
            lazy: Default::default(),
        }
    }
}
