//! The state of one emulated run, which the engine and the models share.

use std::cell::RefCell;
use std::rc::Rc;

use loader::{ClassId, Failure, FieldId, LoaderId, MemberUse, MethodId, Name, ResolvedMethod, Source, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ObservationKind;
use crate::code::{Body, ClassCode};
use crate::engine::{Descriptors, Guesses, History, Initialisation, LockLog, MayThrow, Suspicion, Thrown};
use crate::events::Events;
use crate::models::JdkState;
use crate::state::{Cell, Doubted, Heap, Hidden, ObjectId, RegionId, Site, Slot, Value};
use crate::watching::{WatchedCall, Watches};

/// Computed strings are interned for good, so their length and their total are bounded.
const LONGEST_TEXT: usize = 1 << 16;
const MOST_TEXT_BYTES: usize = 1 << 26;

/// What the machine does at a branch on an unknown value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// Follows both sides, and merges them where they meet.
    Merging,
    /// Halts: there is one path, and nothing is guessed.
    Exact,
}

/// The source file and line of an instruction, where the class file has them.
pub(crate) type SourcePosition = (Option<Name>, Option<u32>);

/// A method that is running.
#[derive(Clone, Debug)]
pub(crate) struct StackEntry {
    pub(crate) site: Site,
    pub(crate) body: Rc<Body>,
    pub(crate) entry: RegionId,
    /// Whether it was called on a path that may not be taken.
    pub(crate) in_doubt: bool,
    /// Whether more than a plain branch stands in front of it.
    pub(crate) is_guarded: bool,
}

/// Why, and where, an exact run cannot go on.
#[derive(Clone, Debug)]
pub(crate) struct Halt {
    pub(crate) reason: &'static str,
    pub(crate) route: Vec<Site>,
}

#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub(crate) kind: ObservationKind,
    pub(crate) route: Vec<Site>,
    pub(crate) context_loader: Option<LoaderId>,
    pub(crate) certain: bool,
}

/// Follows a program's bytecode on a [`Vm`]. The JDK's code is never followed: its calls are models.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) vm: Vm,
    pub(crate) mode: Mode,
    /// Sources that are treated as the JDK is.
    pub(crate) unfollowed: FxHashSet<Source>,
    pub(crate) watches: Watches,
    /// By class: `None` until it is asked for, then its code if that is followed.
    code: Vec<Option<Option<Rc<ClassCode>>>>,
    pub(crate) descriptors: Descriptors,
    pub(crate) resolved_methods: FxHashMap<(ClassId, u16, MemberUse), ResolvedMethod>,
    pub(crate) resolved_fields: FxHashMap<(ClassId, u16, MemberUse), FieldId>,
    /// The static arguments of each call site that has linked.
    pub(crate) linked_sites: FxHashMap<(ClassId, u16), Rc<[Value]>>,
    pub(crate) initialisation: Vec<Initialisation>,
    /// Set while a lock order is recorded.
    pub(crate) lock_order: Option<LockLog>,
    pub(crate) positions: RefCell<FxHashMap<Site, SourcePosition>>,

    pub(crate) heap: Heap,
    pub(crate) statics: FxHashMap<FieldId, Cell>,
    pub(crate) jdk: JdkState,
    text_bytes: usize,

    /// The loader of the application on whose behalf code runs. What is remembered of calls is kept apart by it.
    pub(crate) tenant: LoaderId,
    pub(crate) histories: FxHashMap<(MethodId, LoaderId), History>,
    pub(crate) guesses: Guesses,

    pub(crate) stack: Vec<StackEntry>,
    pub(crate) region: RegionId,
    /// The depth of the stack at which the innermost initialiser began; doubts below it do not count.
    pub(crate) sure_from: usize,
    /// Whether that initialiser, or the whole entry point, may not run at all.
    pub(crate) speculating: bool,
    /// Why it may not: the doubts on the way to that initialiser, outermost first.
    pub(crate) doubts_outside: Vec<Doubted>,
    pub(crate) raised: Vec<Thrown>,
    pub(crate) may_throw: MayThrow,
    pub(crate) suspicion: Option<Suspicion>,
    /// Whether the innermost initialiser has taken something likely for sure, such as the default of a setting.
    pub(crate) has_presumed: bool,
    /// The applications' own classes, which are no library however they look.
    pub(crate) own_code: FxHashSet<Source>,

    pub(crate) steps: u64,
    /// From this step on, every path counts as doubtful, which makes the work bounded.
    pub(crate) hurry_from: u64,
    pub(crate) step_limit: u64,
    pub(crate) halt: Option<Halt>,

    /// What was thrown on other threads.
    pub(crate) detached: Vec<Thrown>,
    pub(crate) caught: Vec<Failure>,
    caught_before: FxHashSet<(Failure, LoaderId)>,
    pub(crate) observations: Vec<Seen>,
    pub(crate) handoffs: Vec<WatchedCall>,
    pub(crate) events: Option<Events>,
}

impl Machine {
    /// A machine on which nothing has run, with the system loader as the context loader.
    pub fn new(vm: Vm, mode: Mode) -> Self {
        Self {
            jdk: JdkState::new(vm.world()),
            vm,
            mode,
            unfollowed: FxHashSet::default(),
            watches: Watches::default(),
            code: Vec::new(),
            descriptors: Descriptors::default(),
            resolved_methods: FxHashMap::default(),
            resolved_fields: FxHashMap::default(),
            linked_sites: FxHashMap::default(),
            initialisation: Vec::new(),
            lock_order: None,
            positions: RefCell::default(),
            heap: Heap::default(),
            statics: FxHashMap::default(),
            text_bytes: 0,
            tenant: LoaderId::SYSTEM,
            histories: FxHashMap::default(),
            guesses: Guesses::default(),
            stack: Vec::new(),
            region: RegionId::ROOT,
            sure_from: 0,
            speculating: false,
            doubts_outside: Vec::new(),
            raised: Vec::new(),
            may_throw: MayThrow::No,
            suspicion: None,
            has_presumed: false,
            own_code: FxHashSet::default(),
            steps: 0,
            hurry_from: u64::MAX,
            step_limit: u64::MAX,
            halt: None,
            detached: Vec::new(),
            caught: Vec::new(),
            caught_before: FxHashSet::default(),
            observations: Vec::new(),
            handoffs: Vec::new(),
            events: None,
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.mode == Mode::Exact
    }

    /// Halts an exact run, and says whether it did.
    pub(crate) fn halts_on(&mut self, reason: &'static str) -> bool {
        if self.is_exact() && self.halt.is_none() {
            self.halt = Some(Halt { reason, route: self.route() });
        }
        self.is_exact()
    }

    /// Whether the steps that were allowed are used up.
    pub fn is_exhausted(&self) -> bool {
        self.steps >= self.step_limit
    }

    pub(crate) fn take_step(&mut self) -> bool {
        self.steps += 1;
        if self.is_exhausted() {
            self.halts_on("the step limit is reached");
        }
        !self.is_exhausted() && self.halt.is_none()
    }

    /// Whether the current path may not be taken, once the innermost initialiser or the entry point runs.
    pub(crate) fn in_doubt(&self) -> bool {
        let top = self.stack[self.sure_from.min(self.stack.len())..].last();
        let (entry, inherited) = top.map_or((RegionId::ROOT, false), |top| (top.entry, top.in_doubt));
        inherited || self.steps >= self.hurry_from || self.heap.regions.doubts(self.region, entry).next().is_some()
    }

    /// Whether more than a plain branch casts that doubt. No failure here can be an error, so less work is spent.
    pub(crate) fn is_guarded(&self) -> bool {
        let top = self.stack[self.sure_from.min(self.stack.len())..].last();
        let (entry, inherited) = top.map_or((RegionId::ROOT, false), |top| (top.entry, top.is_guarded));
        let guards = |doubt: Doubted| doubt.kind > crate::DoubtKind::Callback || doubt.site.is_none();
        inherited || self.steps >= self.hurry_from || self.heap.regions.doubts(self.region, entry).any(guards)
    }

    /// Whether every run gets here.
    pub(crate) fn is_certain(&self) -> bool {
        !self.speculating && !self.in_doubt()
    }

    /// Every reason why the current path may not be taken, innermost first.
    pub(crate) fn all_doubts(&self) -> Vec<Doubted> {
        self.heap.regions.doubts(self.region, RegionId::ROOT).chain(self.doubts_outside.iter().rev().copied()).collect()
    }

    /// The calls that are running, outermost first.
    pub(crate) fn route(&self) -> Vec<Site> {
        self.stack.iter().map(|entry| entry.site).collect()
    }

    /// Whether the class's code is the program's own, and can be read.
    pub(crate) fn is_followed(&self, class: ClassId) -> bool {
        if let Some(Some(code)) = self.code.get(class.index()) {
            return code.is_some();
        }
        let source = self.vm.class(class).source.as_ref();
        source.is_some_and(|source| !source.is_jdk() && source.has_code() && !self.unfollowed.contains(source))
    }

    pub(crate) fn code(&mut self, class: ClassId) -> Option<Rc<ClassCode>> {
        if let Some(Some(code)) = self.code.get(class.index()) {
            return code.clone();
        }
        let defined = self.vm.class(class);
        let bytes = defined
            .source
            .as_ref()
            .filter(|_| self.is_followed(class))
            .and_then(|source| source.class_bytes(defined.name()));
        let code = bytes.and_then(|bytes| {
            self.steps += bytes.len() as u64 / 32;
            ClassCode::read(&bytes).ok().map(Rc::new)
        });
        if self.code.len() <= class.index() {
            self.code.resize(class.index() + 1, None);
        }
        self.code[class.index()].insert(code).clone()
    }

    /// A string that the program has computed.
    pub(crate) fn text(&mut self, text: &str) -> Value {
        self.text_bytes += text.len();
        if text.len() > LONGEST_TEXT || self.text_bytes > MOST_TEXT_BYTES {
            return Value::SOMETHING;
        }
        if text == loader::WITHHELD {
            return Value::Unknown { taint: Some(crate::DoubtKind::Setting), non_null: true };
        }
        Value::Text { text: Name::new(text), literal: false }
    }

    pub(crate) fn hidden(&mut self, object: ObjectId, slot: Hidden) -> Value {
        self.heap.get(object, Slot::Hidden(slot), self.region).unwrap_or(Value::UNKNOWN)
    }

    pub(crate) fn set_hidden(&mut self, object: ObjectId, slot: Hidden, value: Value) {
        self.heap.set(object, Slot::Hidden(slot), Value::UNKNOWN, value, self.region);
    }

    /// Whether the running code is that of a released library.
    pub(crate) fn is_in_library(&self) -> bool {
        let source = self.caller().and_then(|caller| self.vm.class(caller).source.as_ref());
        source.is_some_and(|source| !self.own_code.contains(source) && deployment::is_published(source))
    }

    /// A setting that no file shows. A library gets none, as on a plain server: it has hundreds that nobody sets, and
    /// each would cast doubt on all that follows. The application's own settings are there to be set.
    pub(crate) fn unset_setting(&mut self) -> Value {
        if self.is_in_library() && !self.is_exact() {
            self.has_presumed = true;
            return Value::Unset;
        }
        Value::tainted(Some(crate::DoubtKind::Setting))
    }

    pub(crate) fn note_caught(&mut self, failure: Failure) {
        self.suspect_missing_class(&failure);
        if self.caught_before.insert((failure.clone(), self.tenant)) {
            self.caught.push(failure);
        }
    }

    pub(crate) fn sight(&mut self, kind: ObservationKind) {
        let (route, certain) = (self.route(), self.is_certain());
        let is_known = |seen: &Seen| seen.kind == kind && seen.route.last() == route.last() && seen.certain >= certain;
        if !self.observations.iter().any(is_known) {
            let context_loader = self.context_loader().loader();
            self.observations.push(Seen { kind, route, context_loader, certain });
        }
    }
}
