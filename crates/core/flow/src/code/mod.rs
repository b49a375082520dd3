//! The code that is followed, and what its symbolic references have resolved to.

mod class;
mod constants;
mod descriptors;

use std::cell::RefCell;
use std::rc::Rc;

use classfile::ClassFile;
use loader::{ClassId, FieldId, MemberUse, Name, Origin, ResolvedMethod, Source, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use class::{Body, ClassCode, Handler};
pub(crate) use constants::Entry;
use descriptors::Descriptors;

use crate::state::{Budget, Doubted, Site, Value};
use crate::{Doubt, Frame};

/// Reading this many bytes of a class file counts as one step.
const BYTES_PER_STEP: u64 = 32;

/// A class, an index in its constant pool, and how an instruction uses the member there.
type Reference = (ClassId, u16, MemberUse);

/// The method area (JVMS 2.5.4), as far as the [`Vm`] does not have it.
#[derive(Clone, Default, Debug)]
pub(crate) struct MethodArea {
    /// By class.
    classes: Vec<Code>,
    /// Sources that are treated as the JDK is.
    unfollowed: FxHashSet<Source>,
    /// The applications' own classes, which are no library however they look.
    own_code: FxHashSet<Source>,
    positions: RefCell<FxHashMap<Site, SourcePosition>>,
    pub(crate) descriptors: Descriptors,
    // Only successes are kept. The `Vm` gives a failure again.
    pub(crate) resolved_methods: FxHashMap<Reference, ResolvedMethod>,
    pub(crate) resolved_fields: FxHashMap<Reference, FieldId>,
    /// The static arguments of each call site that has linked.
    pub(crate) linked_sites: FxHashMap<(ClassId, u16), Rc<[Value]>>,
}

#[derive(Clone, Debug)]
enum Code {
    NotRead,
    NotFollowed,
    Followed(Rc<ClassCode>),
}

/// The source file and line of an instruction, where the class file has them.
#[derive(Clone, Copy, Default, Debug)]
struct SourcePosition {
    file: Option<Name>,
    line: Option<u32>,
}

impl MethodArea {
    pub(crate) fn never_follow(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.unfollowed.extend(sources);
    }

    pub(crate) fn treat_as_own(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.own_code.extend(sources);
    }

    /// Whether the source is the JDK's, or is treated as if it were.
    pub(crate) fn is_platform(&self, source: &Source) -> bool {
        source.is_jdk() || self.unfollowed.contains(source)
    }

    /// Whether the class belongs to a released library.
    pub(crate) fn is_library(&self, vm: &Vm, class: ClassId) -> bool {
        let source = vm.class(class).source.as_ref();
        source.is_some_and(|source| !self.own_code.contains(source) && deployment::is_published(source))
    }

    pub(crate) fn is_followed(&self, vm: &Vm, class: ClassId) -> bool {
        match self.classes.get(class.index()) {
            Some(Code::Followed(_)) => true,
            Some(Code::NotFollowed) => false,
            Some(Code::NotRead) | None => {
                vm.class(class).source.as_ref().is_some_and(|source| !self.is_platform(source) && source.has_code())
            }
        }
    }

    /// The code of a class that is followed. It is read on first use, at the cost of `budget`.
    pub(crate) fn code(&mut self, vm: &Vm, class: ClassId, budget: &mut Budget) -> Option<Rc<ClassCode>> {
        match self.classes.get(class.index()) {
            Some(Code::Followed(code)) => return Some(code.clone()),
            Some(Code::NotFollowed) => return None,
            Some(Code::NotRead) => {}
            None => self.classes.resize(class.index() + 1, Code::NotRead),
        }
        let code = self.read(vm, class, budget);
        self.classes[class.index()] = code.clone().map_or(Code::NotFollowed, Code::Followed);
        code
    }

    fn read(&self, vm: &Vm, class: ClassId, budget: &mut Budget) -> Option<Rc<ClassCode>> {
        if !self.is_followed(vm, class) {
            return None;
        }
        let defined = vm.class(class);
        let bytes = defined.source.as_ref()?.class_bytes(defined.name())?;
        budget.spend(bytes.len() as u64 / BYTES_PER_STEP);
        ClassCode::read(&bytes).ok().map(Rc::new)
    }

    /// Few sites are ever reported, so their file and line are read from the class file only then.
    pub(crate) fn frame(&self, vm: &Vm, site: Site) -> Frame {
        let class = vm.origin(site.method.class);
        let mut positions = self.positions.borrow_mut();
        let position = positions.entry(site).or_insert_with(|| read_position(&class, site).unwrap_or_default());
        Frame { class, method: vm.method(site.method).name, file: position.file, line: position.line }
    }

    pub(crate) fn frames(&self, vm: &Vm, route: &[Site]) -> Vec<Frame> {
        route.iter().map(|&site| self.frame(vm, site)).collect()
    }

    /// `doubts`, which are innermost first, in the order of `route`. One about the whole entry point is at its start.
    pub(crate) fn placed_doubts(&self, vm: &Vm, doubts: &[Doubted], route: &[Frame]) -> Vec<Doubt> {
        let placed = doubts.iter().rev().filter_map(|doubt| {
            let at = doubt.site.map(|site| self.frame(vm, site)).or_else(|| route.first().cloned())?;
            Some(Doubt { kind: doubt.kind, at })
        });
        placed.collect()
    }
}

fn read_position(class: &Origin, site: Site) -> Option<SourcePosition> {
    let bytes = class.source.as_ref()?.class_bytes(class.name)?;
    let class_file = ClassFile::parse(&bytes).ok()?;
    let code = class_file.code(class_file.methods.get(usize::from(site.method.index))?).ok()??;
    let file = class_file.source_file().ok()?.map(|name| Name::new(&name));
    let line = code.line_number(&class_file.pool, site.pc).map(u32::from);
    Some(SourcePosition { file, line })
}
