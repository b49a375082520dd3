//! Loads, links, initialises or resolves a class in a JVM in which nothing else has run.

use deployment::{Deployment, InputError};
use flow::{Machine, Mode};
use loader::{ClassId, Failure, LoaderId, MemberRef, Name, Vm};
use settings::{Expectation, Operation};

use super::Examiner;
use super::judgement::Judgement;
use crate::Target;

/// The instructions that an initialiser may take.
const STEPS: u64 = 5_000_000;

/// An operation, and how it is to end.
pub(super) struct Attempt {
    operation: Operation,
    member: Option<MemberName>,
    throws: Option<String>,
    message: Option<String>,
}

struct MemberName {
    text: String,
    /// In internal form, with slashes between nested classes too.
    class: String,
    name: String,
    descriptor: Option<String>,
}

#[derive(PartialEq)]
enum Outcome {
    Succeeds,
    Throws(Failure),
    /// The class has no reference to the member.
    Unused,
    Unknown(String),
}

impl Attempt {
    pub(super) fn of(examiner: &Examiner, stated: &Expectation) -> Result<Option<Self>, InputError> {
        let Some(operation) = stated.implied_operation() else { return Ok(None) };
        let member = stated.member.as_ref().map(|member| {
            MemberName::parse(member.trim()).ok_or_else(|| {
                let error = examiner.settings.error(member, "a member is written with its class");
                error.with_help("as in accounts.Accounts.signIn, or accounts.Accounts.signIn(Lmodel/User;)V")
            })
        });
        let throws = stated.throws.as_ref().map(|throws| throws.trim().to_owned());
        let message = stated.message.as_deref().map(|message| on_one_line(message));
        Ok(Some(Self { operation, member: member.transpose()?, throws, message }))
    }

    pub(super) fn describe(&self) -> String {
        let message = self.message.as_ref().map(|message| format!(", saying \"{message}\"")).unwrap_or_default();
        match &self.throws {
            Some(exception) => format!("fails to {} with {exception}{message}", self.verb()),
            None => format!("can {}", self.verb()),
        }
    }

    fn verb(&self) -> String {
        match (self.operation, &self.member) {
            (_, Some(member)) => format!("resolve {}", member.text),
            (Operation::Resolve, None) => "resolve its references".to_owned(),
            (Operation::Initialise, _) => "initialise".to_owned(),
            (Operation::Link, _) => "link".to_owned(),
            (Operation::Load, _) => "load".to_owned(),
        }
    }

    /// The verdict must be the same in every order of jars that a disk could have.
    pub(super) fn judge(&self, examiner: &Examiner, asked: LoaderId, target: &Target) -> Judgement {
        let Target::Class(class) = *target else { return Judgement::failed("is no class") };
        let (outcome, vm) = self.run(&examiner.deployment, asked, class);
        let judgement = self.assess(&outcome);
        let has_failed = matches!(outcome, Outcome::Throws(_));
        for (first, deployment) in examiner.orders().that_bear_on(&vm, class, has_failed) {
            let (other, _) = self.run(deployment, asked, class);
            let other = self.assess(&other);
            if other.verdict != judgement.verdict {
                let first = examiner.path_of(first);
                let both = format!("does one of these: {}; or, with {first} first, {}", judgement.actual, other.actual);
                return Judgement::undecided(both);
            }
        }
        judgement
    }

    fn assess(&self, outcome: &Outcome) -> Judgement {
        match outcome {
            Outcome::Succeeds => Judgement::passed_if(self.throws.is_none(), format!("can {}", self.verb())),
            Outcome::Unused => Judgement::failed("has no code that uses this member"),
            Outcome::Unknown(why) => Judgement::undecided(why.clone()),
            Outcome::Throws(failure) => {
                let thrown = failure.exception.as_str();
                let text = on_one_line(failure.message.as_deref().unwrap_or(""));
                let is_named = |name: &String| name == thrown || thrown.rsplit('.').next() == Some(name);
                let has_message = self.message.as_ref().is_none_or(|message| text.contains(message));
                let actual = format!("fails to {} with {}", self.verb(), on_one_line(&failure.to_string()));
                Judgement::passed_if(self.throws.as_ref().is_some_and(is_named) && has_message, actual)
            }
        }
    }

    /// Gives the JVM as the operation leaves it, too.
    fn run(&self, deployment: &Deployment, asked: LoaderId, class: Name) -> (Outcome, Vm) {
        // A reference that ties two loaders which disagree fails sooner or later, whatever has loaded by now.
        let start = if self.operation == Operation::Resolve { Vm::order_free } else { Vm::new };
        let mut vm = start(deployment.world.clone());
        let id = match vm.load(asked, class) {
            Ok(id) => id,
            Err(failure) => return (Outcome::Throws(failure), vm),
        };
        if self.operation != Operation::Load
            && let Err(failure) = vm.link(id)
        {
            return (Outcome::Throws(failure), vm);
        }
        match self.operation {
            Operation::Load | Operation::Link => (Outcome::Succeeds, vm),
            Operation::Resolve => (self.resolve(&mut vm, id), vm),
            Operation::Initialise => initialise(deployment, &vm, asked, id),
        }
    }

    fn resolve(&self, vm: &mut Vm, id: ClassId) -> Outcome {
        let summary = vm.class(id).summary.clone();
        let references = &summary.references;
        let is_meant = |reference: &MemberRef| self.member.as_ref().is_none_or(|member| member.names(reference));
        let members: Vec<_> = references.members.iter().filter(|(_, reference)| is_meant(reference)).collect();
        let mut resolve = || {
            if self.member.is_none() {
                references.classes.iter().try_for_each(|&name| vm.resolve_class(id, name).map(drop))?;
                references.instantiated.iter().try_for_each(|&name| vm.resolve_new(id, name).map(drop))?;
            }
            members.iter().try_for_each(|(usage, reference)| vm.resolve_member(id, *usage, reference))
        };
        match resolve() {
            Err(failure) => Outcome::Throws(failure),
            Ok(()) if members.is_empty() && self.member.is_some() => Outcome::Unused,
            Ok(()) => Outcome::Succeeds,
        }
    }
}

/// Follows the one path that the initialiser takes or, where that is not known, all of them.
fn initialise(deployment: &Deployment, vm: &Vm, asked: LoaderId, class: ClassId) -> (Outcome, Vm) {
    let follow = |mode| {
        let mut machine = Machine::new(vm.clone(), mode);
        machine.never_follow(deployment.provided.iter().cloned());
        deployment.properties.iter().for_each(|(name, value)| machine.set_property(name, value));
        if !deployment.options_known {
            machine.expect_other_properties();
        }
        machine.enter(asked);
        machine.allow_steps(STEPS, STEPS);
        (machine.initialise(class), machine)
    };
    let (mut completes, mut machine) = follow(Mode::Exact);
    if machine.halted().is_some() {
        (completes, machine) = follow(Mode::Merging);
    }
    // A failure without a doubt comes first.
    let escape = machine.take_escapes().into_iter().min_by_key(|escape| escape.doubt.as_ref().map(|it| it.kind));
    let outcome = match escape.map(|escape| (escape.failure, escape.doubt)) {
        Some((failure, None)) => Outcome::Throws(failure),
        Some((failure, Some(doubt))) => Outcome::Unknown(format!(
            "does one of these: initialises; or, depending on what happens at {}, fails with {}",
            doubt.at,
            on_one_line(&failure.to_string())
        )),
        None if completes && !machine.is_exhausted() => Outcome::Succeeds,
        None => Outcome::Unknown("has an initialiser that cannot be followed to its end".to_owned()),
    };
    (outcome, machine.into_vm())
}

impl MemberName {
    fn parse(text: &str) -> Option<Self> {
        let (path, descriptor) = match text.find('(') {
            Some(at) => (&text[..at], Some(text[at..].to_owned())),
            None => (text, None),
        };
        let (class, name) = path.rsplit_once(['.', '#'])?;
        Some(Self { text: text.to_owned(), class: class.replace(['.', '$'], "/"), name: name.to_owned(), descriptor })
    }

    fn names(&self, reference: &MemberRef) -> bool {
        *reference.name == self.name
            && reference.class.replace('$', "/") == self.class
            && self.descriptor.as_ref().is_none_or(|descriptor| *reference.descriptor == *descriptor)
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
