//! The order in which HotSpot verifies the methods of a class.

use super::Subject;
use crate::Name;
use crate::scratch::scratch;
use crate::summary::Body;

/// HotSpot sorts methods by where their names are in its memory. The names of initialisers are there from the start,
/// and new names mostly follow in the order of the constant pool; the rest is up to the C library's allocator.
pub(super) fn methods<'s, 'a>(
    subject: &Subject<'s, 'a>,
) -> impl DoubleEndedIterator<Item = &'s Body<'a>> + use<'s, 'a> {
    let rank = |body: &Body| match subject.summary.methods[body.method].name {
        Name::CONSTRUCTOR => 0,
        Name::CLASS_INITIALISER => 1,
        _ => 2 + u64::from(subject.file.methods[body.method].name.0),
    };
    // Plain numbers sort fastest: the position is in the low half.
    let (bodies, mut order) = (&subject.scan.bodies, scratch!(u64));
    order.extend(bodies.iter().zip(0..).map(|(body, position)| rank(body) << 32 | position));
    order.sort_unstable();
    (0..order.len()).map(move |rank| &bodies[order[rank] as u32 as usize])
}
