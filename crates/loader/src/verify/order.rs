//! The order in which HotSpot verifies the methods of a class.

use super::Subject;
use crate::name;
use crate::summary::Body;

/// HotSpot sorts methods by where their names are in its memory. The names of initialisers are there from the start,
/// and new names mostly follow in the order of the constant pool; the rest is up to the C library's allocator.
pub(super) fn methods<'s, 'a>(subject: &Subject<'s, 'a>) -> Vec<&'s Body<'a>> {
    let (constructor, initialiser) = (name!("<init>"), name!("<clinit>"));
    let rank = |body: &Body| match subject.summary.methods[body.method].name {
        name if name == constructor => 0,
        name if name == initialiser => 1,
        _ => 2 + u64::from(subject.file.methods[body.method].name.0),
    };
    // Plain numbers sort fastest: the position is in the low half.
    let bodies = &subject.scan.bodies;
    let mut order: Vec<u64> = bodies.iter().zip(0..).map(|(body, position)| rank(body) << 32 | position).collect();
    order.sort_unstable();
    order.into_iter().map(|key| &bodies[key as u32 as usize]).collect()
}
