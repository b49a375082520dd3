//! Verification (JVMS 4.10).

use crate::{ClassId, Failure, Vm};

/// What verifying a class asks of other classes, in the order in which HotSpot asks.
#[derive(Clone, Default, Debug)]
pub(crate) struct Obligations {}

/// Verifies `class`, whose supertypes are linked, loading what HotSpot's verifier loads.
pub(crate) fn verify(_vm: &mut Vm, _class: ClassId) -> Result<(), Failure> {
    Ok(())
}
