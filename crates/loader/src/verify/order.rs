//! The order in which HotSpot verifies the methods of a class.

use super::Subject;
use crate::summary::Body;

/// HotSpot sorts methods by where their names are in its memory. The names of initialisers are there from the start,
/// and new names mostly follow in the order of the constant pool; the rest is up to the C library's allocator.
pub(super) fn methods<'s, 'a>(subject: &Subject<'s, 'a>) -> Vec<&'s Body<'a>> {
    let mut bodies: Vec<_> = subject.scan.bodies.iter().collect();
    bodies.sort_by_cached_key(|body| {
        let name = subject.file.methods[body.method].name;
        match subject.symbols.bytes(name) {
            b"<init>" => 0,
            b"<clinit>" => 1,
            _ => 2 + u32::from(name.0),
        }
    });
    bodies
}
