//! Verification (JVMS 4.10).
//!
//! The verifiers run once for each class file, without a JVM, and take for granted what the code needs of other
//! classes. Those [`Obligations`] are all that is left to check when a loader links the class. The verifiers run again,
//! now asking the JVM, only to word a failure, and for old methods whose types depend on the answers.

mod check;
mod effects;
mod infer;
mod obligation;
mod order;
mod signature;
mod subject;
mod types;
mod wording;

use classfile::ClassFile;

use crate::summary::{Scan, Symbols, major};
use crate::{ClassId, ClassSummary, Failure, Vm};
use obligation::Obligation;
pub(crate) use signature::Signature;
use subject::{Rejection, Step, Stop, Subject};
pub(crate) use types::Type;
pub(crate) use wording::in_words_of;

/// What verifying a class asks of other classes, in the order in which HotSpot asks.
#[derive(Clone, Default, Debug)]
pub(crate) struct Obligations {
    list: Box<[Obligation]>,
    /// What is wrong with the code even if all of them hold.
    rejection: Option<Box<Rejection>>,
}

impl Obligations {
    /// Runs the verifier that the version of the class file calls for.
    pub(crate) fn of<'a>(
        file: &'a ClassFile<'a>,
        summary: &ClassSummary,
        scan: &Scan<'a>,
        symbols: Symbols<'a>,
    ) -> Self {
        let mut subject = Subject::new(file, summary, scan, symbols, None);
        let outcome =
            if file.major_version >= major::JAVA_6 { check::class(&mut subject) } else { infer::class(&mut subject) };
        let rejection = match outcome.map_err(|stop| *stop) {
            Err(Stop::Rejected(rejection)) => Some(Box::new(rejection)),
            Err(Stop::TooComplex) => {
                warn_too_complex(summary);
                None
            }
            _ => None,
        };
        Self { list: subject.recorded[..].into(), rejection }
    }
}

/// Verifies `class`, whose supertypes are linked, loading what HotSpot's verifier loads.
pub(crate) fn verify(vm: &mut Vm, class: ClassId) -> Result<(), Failure> {
    let summary = vm.class(class).summary.clone();
    let Obligations { list, rejection } = &summary.obligations;
    let is_open = |obligation: &Obligation| matches!(obligation, Obligation::Infer { .. });
    let outcome = match list.iter().any(is_open) {
        true => with_code(vm, class, |subject| infer::open_methods(subject, list)),
        false => None,
    };
    let outcome = outcome.unwrap_or_else(|| discharge(vm, class, list));
    let outcome = outcome.and_then(|()| rejection.clone().map_or(Ok(()), |rejection| Err(rejection.stop())));
    match outcome.or_else(|stop| second_opinion(vm, class, stop)).map_err(|stop| *stop) {
        Err(Stop::Failed(failure)) => Err(failure),
        Err(Stop::Rejected(rejection) | Stop::Unmet(rejection)) => Err(rejection.into_failure(vm, class)),
        Err(Stop::TooComplex | Stop::Undecided) => {
            warn_too_complex(&summary);
            Ok(())
        }
        Ok(()) => Ok(()),
    }
}

fn discharge(vm: &mut Vm, class: ClassId, obligations: &[Obligation]) -> Step {
    obligations.iter().try_for_each(|obligation| obligation.require(vm, class))
}

/// Finds the instruction behind an unmet obligation, and gives a Java 6 class its chance with the older verifier.
fn second_opinion(vm: &mut Vm, class: ClassId, mut stop: Box<Stop>) -> Step {
    let version = vm.class(class).summary.version.major;
    if matches!(*stop, Stop::Unmet(_)) {
        let verifier = if version >= major::JAVA_6 { check::class } else { infer::class };
        stop = with_code(vm, class, verifier).and_then(Result::err).unwrap_or(stop);
    }
    let Stop::Rejected(mut first) = *stop else { return Err(stop) };
    if version == major::JAVA_6 && first.may_fail_over {
        // Without the code nothing more is known, and most such classes pass.
        let Some(Err(second)) = with_code(vm, class, infer::class) else { return Ok(()) };
        let Stop::Rejected(second) = *second else { return Err(second) };
        first.exception = second.exception;
    }
    Err(first.stop())
}

/// Reads the class file again, and runs `verifier` on it with a JVM to ask. `None` if the bytes are not to be had.
fn with_code(vm: &mut Vm, class: ClassId, verifier: impl FnOnce(&mut Subject) -> Step) -> Option<Step> {
    let summary = vm.class(class).summary.clone();
    let bytes = vm.class(class).source.as_ref()?.class_bytes(summary.name)?;
    // A file in a folder may have changed since it was summarised.
    let (file, names) = crate::summary::check_format(&bytes, summary.name).ok()?;
    let mut symbols = Symbols::new(&file.pool, names);
    let (scan, references) = Scan::new(&file, &mut symbols).ok()?;
    let is_same = file.methods.len() == summary.methods.len() && references.members == summary.references.members;
    is_same.then(|| verifier(&mut Subject::new(&file, &summary, &scan, symbols, Some((vm, class)))))
}

fn warn_too_complex(class: &ClassSummary) {
    tracing::warn!("{} is too complex to verify in full; the rest of it is taken to be valid", class.name.dotted());
}
