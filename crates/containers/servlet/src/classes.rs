//! The class files that an application sees, read as a scanner reads them. Whether one loads is the [`Vm`]'s to say.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use deployment::{Call, Place};
use loader::{ClassSummary, Failure, LoaderId, Member, Name, Source, Vm, World, summarise_all};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ScanConfig;
use crate::annotations::{Annotation, Details, Slot};

/// One well-formed class file.
#[derive(Clone)]
pub(crate) struct Class {
    summary: Arc<ClassSummary>,
    pub(crate) source: Source,
}

impl Class {
    pub(crate) fn read(source: &Source, name: Name) -> Option<Self> {
        Some(Self { summary: source.class(name)?.ok()?, source: source.clone() })
    }

    pub(crate) fn place(&self) -> Place {
        Place::new(self.source.location().join(&format!("{}.class", self.name)), None)
    }

    pub(crate) fn constructors(&self) -> impl Iterator<Item = &Member> {
        self.methods.iter().filter(|method| &*method.name == "<init>" && !method.access.is_synthetic())
    }

    pub(crate) fn is_concrete(&self) -> bool {
        !self.access.is_abstract() && !self.access.is_interface()
    }
}

impl Deref for Class {
    type Target = ClassSummary;

    fn deref(&self) -> &ClassSummary {
        &self.summary
    }
}

/// A method with its annotations.
pub(crate) struct Method {
    pub(crate) declarer: Name,
    pub(crate) member: Member,
    pub(crate) annotations: Vec<Annotation>,
}

impl Method {
    pub(crate) fn call(&self) -> Call {
        Call::of(&self.member)
    }

    pub(crate) fn has(&self, annotation: Name) -> bool {
        self.annotations.iter().any(|it| it.class == annotation)
    }
}

/// Look-ups through the application's loader.
pub(crate) struct Classes<'a> {
    world: &'a World,
    app: &'a ScanConfig,
    /// Order-free, since a scan asks about classes in another order than the real start loads them.
    vm: RefCell<Vm>,
    located: RefCell<FxHashMap<Name, Option<Class>>>,
    details: RefCell<FxHashMap<(Source, Name), Rc<Details>>>,
}

impl<'a> Classes<'a> {
    pub(crate) fn new(world: &'a World, app: &'a ScanConfig) -> Self {
        let vm = RefCell::new(Vm::order_free(world.clone()));
        Self { world, app, vm, located: RefCell::default(), details: RefCell::default() }
    }

    /// The copy that the application's loader finds, if it is well-formed.
    pub(crate) fn get(&self, name: Name) -> Option<Class> {
        let locate = || Class::read(&self.world.locate(self.app.loader, name)?.source, name);
        self.located.borrow_mut().entry(name).or_insert_with(locate).clone()
    }

    pub(crate) fn exists(&self, name: Name) -> bool {
        self.world.locate(self.app.loader, name).is_some()
    }

    /// Spring also tries the last dot of a name as the mark of a nested class.
    pub(crate) fn plain_or_nested(&self, class: Name) -> Name {
        let nested = class.rsplit_once('/').map(|(outer, inner)| Name::new(&format!("{outer}${inner}")));
        nested.filter(|&nested| !self.exists(class) && self.exists(nested)).unwrap_or(class)
    }

    /// Whether the class belongs to the container or the JDK, whose code is never followed.
    pub(crate) fn is_provided(&self, class: &Class) -> bool {
        class.source.is_jdk() || self.app.provided.contains(&class.source)
    }

    /// The class and all its supertypes, including those that are missing.
    pub(crate) fn lineage(&self, name: Name) -> Vec<Name> {
        closure(vec![name], |name| self.get(name).map(|class| supertypes(&class).collect()).unwrap_or_default())
    }

    pub(crate) fn is_subtype(&self, name: Name, of: Name) -> bool {
        self.lineage(name).contains(&of)
    }

    /// What `Class.forName` throws for the class, if anything, without initialising it.
    pub(crate) fn failure_to_load(&self, name: Name) -> Option<Failure> {
        self.vm.borrow_mut().load(self.app.loader, name).err()
    }

    pub(crate) fn loads(&self, name: Name) -> bool {
        self.failure_to_load(name).is_none()
    }

    /// The class and its superclasses, up to the first that is provided.
    pub(crate) fn own_superclasses(&self, name: Name) -> Vec<Class> {
        let mut seen = FxHashSet::default();
        std::iter::successors(self.get(name), |class| self.get(class.superclass?))
            .take_while(|class| !self.is_provided(class) && seen.insert(class.name))
            .collect()
    }

    /// What the summary leaves out, which takes reading the class file again.
    pub(crate) fn details(&self, class: &Class) -> Rc<Details> {
        let read =
            || Rc::new(class.source.class_bytes(class.name).and_then(|it| Details::read(&it)).unwrap_or_default());
        self.details.borrow_mut().entry((class.source.clone(), class.name)).or_insert_with(read).clone()
    }

    /// The annotated methods that a class declares or inherits, those of supertypes first.
    pub(crate) fn annotated_methods(&self, name: Name) -> Vec<Method> {
        let mut methods = Vec::<Method>::new();
        let lineage = self.lineage(name).into_iter().rev().filter_map(|name| self.get(name));
        for class in lineage.filter(|class| !self.is_provided(class)) {
            for (&member, annotations) in class.methods.iter().zip(&self.details(&class).methods) {
                let is_inherited_constructor = &*member.name == "<init>" && class.name != name;
                if !annotations.is_empty() && !member.access.is_synthetic() && !is_inherited_constructor {
                    methods.retain(|it| (it.member.name, it.member.descriptor) != (member.name, member.descriptor));
                    methods.push(Method { declarer: class.name, member, annotations: annotations.clone() });
                }
            }
        }
        methods
    }

    /// The annotations and the parameters of a method that the class declares or inherits.
    pub(crate) fn parameters_of(&self, class: Name, method: &Member) -> (Vec<Annotation>, Vec<Slot>) {
        let is_it = |it: &Member| (it.name, it.descriptor) == (method.name, method.descriptor);
        let declared = self.own_superclasses(class).into_iter().find_map(|class| {
            let (position, details) = (class.methods.iter().position(is_it)?, self.details(&class));
            Some((details.methods.get(position)?.clone(), details.parameters.get(position)?.clone()))
        });
        declared.unwrap_or_default()
    }

    /// The types of some annotations, of the annotations on those, and so on.
    pub(crate) fn with_meta_names(&self, annotations: impl Iterator<Item = Name>) -> Vec<Name> {
        closure(annotations.collect(), |name| {
            self.get(name).map(|class| class.annotations.to_vec()).unwrap_or_default()
        })
    }

    /// Some annotations, the annotations on their types, and so on.
    pub(crate) fn with_meta(&self, annotations: &[Annotation]) -> Vec<Annotation> {
        let types = self.with_meta_names(annotations.iter().map(|annotation| annotation.class));
        let types = types.into_iter().filter_map(|name| self.get(name)).filter(|class| !class.source.is_jdk());
        annotations.iter().cloned().chain(types.flat_map(|class| self.details(&class).annotations.clone())).collect()
    }

    /// The loaders above the application's, nearest first, without the JDK's own.
    fn parents(&self) -> impl Iterator<Item = LoaderId> {
        let parent_of = |&id: &LoaderId| self.world.loader(id).parent;
        std::iter::successors(parent_of(&self.app.loader), parent_of).take_while(|&id| id >= LoaderId::SYSTEM)
    }

    /// The jars and folders of the parent loaders that are not the container's.
    pub(crate) fn shared_sources(&self) -> Vec<Source> {
        let sources = self.parents().flat_map(|id| self.world.loader(id).sources());
        sources.filter(|source| !source.is_jdk() && !self.app.provided.contains(source)).cloned().collect()
    }

    /// The application's own sources, then the shared ones.
    pub(crate) fn visible_sources(&self) -> Vec<Source> {
        [self.world.loader(self.app.loader).sources(), &self.shared_sources()].concat()
    }

    /// The visible classes in a package and below it.
    pub(crate) fn in_packages(&self, wanted: impl Fn(&str) -> bool) -> Vec<Class> {
        let mut names = Vec::new();
        for source in self.visible_sources() {
            let packages: FxHashSet<_> =
                source.packages().iter().map(|it| it.as_str()).filter(|it| wanted(it)).collect();
            if !packages.is_empty() {
                names.extend(source.class_names().iter().filter(|name| packages.contains(name.package())));
            }
        }
        names.sort_unstable();
        names.dedup();
        names.into_iter().filter_map(|name| self.get(name)).collect()
    }
}

/// `names` and all that `next` leads to from them, each once, nearest first.
fn closure(mut names: Vec<Name>, next: impl Fn(Name) -> Vec<Name>) -> Vec<Name> {
    let mut seen: FxHashSet<_> = names.iter().copied().collect();
    let mut done = 0;
    while let Some(&name) = names.get(done) {
        names.extend(next(name).into_iter().filter(|&name| seen.insert(name)));
        done += 1;
    }
    names
}

/// Whether `package` is `ancestor` or lies below it.
pub(crate) fn is_below(package: &str, ancestor: &str) -> bool {
    package.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The method that sets a JavaBeans property.
pub(crate) fn setter(property: &str) -> String {
    format!("set{}", capitalised(property))
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn supertypes(class: &ClassSummary) -> impl Iterator<Item = Name> {
    class.superclass.into_iter().chain(class.interfaces.iter().copied())
}

/// Every class of some sources, by annotation and by supertype.
#[derive(Default)]
pub(crate) struct Catalogue {
    by_annotation: FxHashMap<Name, Vec<Class>>,
    direct_subtypes: FxHashMap<Name, Vec<Name>>,
    listed: FxHashSet<Name>,
}

impl Catalogue {
    pub(crate) fn new(sources: &[Source], classes: &Classes<'_>) -> Self {
        summarise_all(sources, &|_| ());
        let mut catalogue = Self::default();
        for source in sources {
            for summary in source.class_names().iter().filter_map(|&name| source.class(name)?.ok()) {
                for &annotation in &summary.annotations {
                    let class = Class { summary: summary.clone(), source: source.clone() };
                    catalogue.by_annotation.entry(annotation).or_default().push(class);
                }
                if catalogue.listed.insert(summary.name) {
                    catalogue.add_edges(&summary);
                }
            }
        }
        // A hierarchy may pass through classes of other sources.
        let mut outside: Vec<_> = catalogue.direct_subtypes.keys().copied().collect();
        let mut seen = FxHashSet::default();
        while let Some(name) = outside.pop() {
            if !catalogue.listed.contains(&name)
                && !name.starts_with("java/")
                && seen.insert(name)
                && let Some(class) = classes.get(name)
            {
                catalogue.add_edges(&class);
                outside.extend(supertypes(&class));
            }
        }
        catalogue
    }

    fn add_edges(&mut self, class: &ClassSummary) {
        for supertype in supertypes(class) {
            self.direct_subtypes.entry(supertype).or_default().push(class.name);
        }
    }

    /// In the order of the sources.
    pub(crate) fn annotated(&self, annotation: Name) -> &[Class] {
        self.by_annotation.get(&annotation).map_or(&[], Vec::as_slice)
    }

    /// The proper subtypes of a class, sorted.
    pub(crate) fn subtypes(&self, of: Name) -> Vec<Name> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![of];
        while let Some(name) = pending.pop() {
            pending.extend(self.direct_subtypes.get(&name).into_iter().flatten().filter(|&&it| seen.insert(it)));
        }
        let mut subtypes: Vec<_> = seen.into_iter().filter(|name| self.listed.contains(name)).collect();
        subtypes.sort_unstable();
        subtypes
    }
}
