//! The class that is being verified: what both verifiers know of it, and how they ask about other classes.

use classfile::ClassFile;
use rustc_hash::FxHashSet;

use super::{Obligation, Signature, Type};
use crate::scratch::{Scratch, scratch};
use crate::summary::{Body, Scan, Site, Symbols};
use crate::{ClassId, ClassSummary, Exception, Failure, Member, Name, Vm};

/// How many slots and handlers the verification of one class may look at.
const WORK_LIMIT: usize = 1 << 28;
/// How many slots the frames of one method may hold together.
pub(super) const SLOT_LIMIT: usize = 1 << 24;

/// The verifier's verdict against a class, in the words of Java 17.
#[derive(Clone, Debug)]
pub(super) struct Rejection {
    pub(super) exception: Exception,
    pub(super) message: String,
    /// The method that the message goes on to name.
    pub(super) in_method: Option<usize>,
    pub(super) culprit: Option<Name>,
    /// Whether a Java 6 class is then given to the older verifier.
    pub(super) may_fail_over: bool,
}

impl Rejection {
    pub(super) fn new(exception: Exception, message: String) -> Self {
        Self { exception, message, in_method: None, culprit: None, may_fail_over: true }
    }

    pub(super) fn stop(self) -> Box<Stop> {
        Box::new(Stop::Rejected(self))
    }
}

/// Why a verifier does not go on.
pub(super) enum Stop {
    Rejected(Rejection),
    /// An obligation does not hold, at some instruction.
    Unmet(Rejection),
    /// A class that it needs does not load.
    Failed(Failure),
    /// It needs an answer, and has no JVM to ask.
    Undecided,
    TooComplex,
}

impl From<Failure> for Box<Stop> {
    fn from(failure: Failure) -> Self {
        Box::new(Stop::Failed(failure))
    }
}

pub(super) type Step<T = ()> = Result<T, Box<Stop>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Assignable(Type, Type),
    Protected(u32, Type),
    Superclass(Type),
}

pub(super) struct Subject<'s, 'a> {
    pub(super) file: &'a ClassFile<'a>,
    pub(super) summary: &'s ClassSummary,
    pub(super) scan: &'s Scan<'a>,
    pub(super) symbols: Symbols<'a>,
    pub(super) this: Type,
    pub(super) superclass: Option<Type>,
    /// Without a JVM, every obligation is recorded and taken to hold.
    pub(super) vm: Option<(&'s mut Vm, ClassId)>,
    pub(super) recorded: Scratch<Obligation>,
    granted: FxHashSet<Question>,
    /// Of the last obligation that did not hold.
    pub(super) culprit: Option<Name>,
    work: usize,
}

impl<'s, 'a> Subject<'s, 'a> {
    pub(super) fn new(
        file: &'a ClassFile<'a>,
        summary: &'s ClassSummary,
        scan: &'s Scan<'a>,
        mut symbols: Symbols<'a>,
        vm: Option<(&'s mut Vm, ClassId)>,
    ) -> Self {
        let this = symbols.class(file.this_class).unwrap_or(Type::OBJECT);
        let superclass = file.super_class.and_then(|index| symbols.class(index));
        let expected = summary.references.members.len();
        let (recorded, granted) =
            (scratch!(Obligation), FxHashSet::with_capacity_and_hasher(expected, Default::default()));
        Self { file, summary, scan, symbols, this, superclass, vm, recorded, granted, culprit: None, work: 0 }
    }

    /// Counts work that can grow faster than the class file does.
    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Step {
        self.work += work;
        if self.work > WORK_LIMIT { Err(Box::new(Stop::TooComplex)) } else { Ok(()) }
    }

    /// The descriptor of a method, and the receiver that comes before its parameters.
    #[inline(always)]
    pub(super) fn entry(&mut self, body: &Body) -> (Option<Type>, Signature) {
        let method = &self.summary.methods[body.method];
        let is_constructing = self.this != Type::OBJECT && method.name == Name::CONSTRUCTOR;
        let receiver = if is_constructing { Type::UNINITIALISED_THIS } else { self.this };
        let signature = Signature::of(method.descriptor);
        ((!method.access.is_static()).then_some(receiver), signature)
    }

    pub(super) fn is_in_pool(&self, index: u16) -> bool {
        (1..self.file.pool.count()).contains(&index.into())
    }

    /// A constructor may set such a field before it calls another constructor.
    pub(super) fn is_own_field(&mut self, site: &Site) -> bool {
        let is_it = |field: &Member| field.name == site.name && field.descriptor == site.descriptor;
        self.work += self.summary.fields.len();
        site.class == self.this && self.summary.fields.iter().any(is_it)
    }

    /// Requires that a class, an interface or an array may be used as the class or interface `to`.
    #[inline]
    pub(super) fn require_subtype(&mut self, from: Type, to: Type) -> Step<bool> {
        self.require(Question::Assignable(from, to))
    }

    /// As [`require_subtype`](Self::require_subtype), where the code is valid either way.
    pub(super) fn is_subtype(&mut self, from: Type, to: Type) -> Step<bool> {
        if self.vm.is_none() && !self.granted.contains(&Question::Assignable(from, to)) {
            return Err(Box::new(Stop::Undecided));
        }
        let answer = self.require_subtype(from, to);
        self.culprit = None;
        answer
    }

    /// Requires that the member is not a protected one that is out of reach on `receiver`.
    #[inline]
    pub(super) fn require_access(&mut self, site: &Site, receiver: Type) -> Step<bool> {
        let may_be_protected = match site.class {
            // Arrays make `clone` public.
            Type::OBJECT => site.name == Name::FINALIZE || (site.name == Name::CLONE && !receiver.is_array()),
            Type::STRING | Type::CLASS => false,
            class => class != self.this && class.is_object() && self.superclass != Some(Type::OBJECT),
        };
        if !may_be_protected || receiver == self.this || receiver == Type::NULL {
            return Ok(true);
        }
        self.require(Question::Protected(site.position, receiver))
    }

    pub(super) fn require_superclass(&mut self, class: Type) -> Step<bool> {
        Ok(class.is_object() && (Some(class) == self.superclass || self.require(Question::Superclass(class))?))
    }

    fn require(&mut self, question: Question) -> Step<bool> {
        if !self.granted.insert(question) {
            return Ok(true);
        }
        let name = |class: Type| class.is_object().then(|| class.element_name());
        let obligation = match question {
            Question::Assignable(from, to) => Obligation::Assignable { from: name(from), to: to.element_name() },
            Question::Protected(member, receiver) => Obligation::Protected { member, receiver: name(receiver) },
            Question::Superclass(class) => Obligation::Superclass(class.element_name()),
        };
        let Some((vm, class)) = &mut self.vm else {
            self.recorded.push(obligation);
            return Ok(true);
        };
        let holds = obligation.holds(vm, *class)?;
        if !holds {
            self.granted.remove(&question);
            self.culprit = obligation.culprit();
        }
        Ok(holds)
    }
}
