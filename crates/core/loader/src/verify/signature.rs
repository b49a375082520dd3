//! Descriptors as the verifiers' types. Each is worked out once in a run, for all threads.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use classfile::Element;
use smallvec::SmallVec;

use super::Type;
use crate::Name;
use crate::column::{Column, Indexes};
use crate::name::Notes;

/// No stack holds more slots than this.
const MOST_SLOTS: usize = u16::MAX as usize;
const CHUNK: usize = 1 << 17;

/// For each descriptor: the number of its parameters' slots, its result, and those slots.
static WORDS: Column<AtomicU64, CHUNK, { 1 << 13 }> = Column::new();
static FREE_WORDS: Indexes = Indexes::new(&RESERVED_WORDS);
thread_local!(static RESERVED_WORDS: Cell<(usize, usize)> = const { Cell::new((0, 0)) });

/// A descriptor as the types of the slots that it takes and gives. A field's descriptor only gives.
#[derive(Clone, Copy)]
pub(crate) struct Signature {
    parameters: &'static [AtomicU64],
    /// `Type::TOP` for `void`.
    result: Type,
}

impl Default for Signature {
    fn default() -> Self {
        Self { parameters: &[], result: Type::TOP }
    }
}

impl Signature {
    #[inline]
    pub(crate) fn of(descriptor: Name) -> Self {
        let start = match descriptor.notes().signature.load(Acquire) {
            0 => work_out(descriptor),
            start => start as usize,
        };
        let [count, result, rest @ ..] = WORDS.rest_of_chunk(start) else { return Self::default() };
        Self { parameters: &rest[..count.load(Relaxed) as usize], result: Type(result.load(Relaxed)) }
    }

    /// Starts to bring the signature of a name, if it has one, into the processor's cache.
    #[inline]
    pub(crate) fn prefetch(notes: &Notes) {
        WORDS.prefetch(notes.signature.load(Relaxed) as usize);
    }

    /// One type for each slot.
    #[inline]
    pub(crate) fn parameters(self) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator {
        self.parameters.iter().map(|word| Type(word.load(Relaxed)))
    }

    /// The first slot of what it gives.
    #[inline]
    pub(crate) fn result(self) -> Option<Type> {
        (self.result != Type::TOP).then_some(self.result)
    }
}

/// Returns where in [`WORDS`] it has put the descriptor.
#[inline(never)]
fn work_out(descriptor: Name) -> usize {
    let (mut slots, mut rest) = (SmallVec::<[Type; 32]>::new(), descriptor.as_str());
    if let Some(mut parameters) = rest.strip_prefix('(') {
        while let Some((first, after)) = field_type(parameters) {
            slots.push(first);
            first.second_half().into_iter().for_each(|half| slots.push(half));
            parameters = after;
        }
        rest = parameters.get(1..).unwrap_or_default();
    }
    slots.truncate(MOST_SLOTS);
    let result = field_type(rest).map_or(Type::TOP, |(result, _)| result);

    let length = 2 + slots.len();
    let (start, room) = loop {
        let start = FREE_WORDS.take(length);
        if let Some(room) = WORDS.rest_of_chunk(start).get(..length) {
            break (start, room);
        }
    };
    let words = [slots.len() as u64, result.0].into_iter().chain(slots.iter().map(|slot| slot.0));
    words.zip(room).for_each(|(word, place)| place.store(word, Relaxed));
    descriptor.notes().signature.store(start as u32, Release);
    start
}

/// The type that `descriptors` starts with, and what follows it.
fn field_type(descriptors: &str) -> Option<(Type, &str)> {
    let dimensions = descriptors.bytes().position(|byte| byte != b'[')?;
    let rest = descriptors.get(dimensions + 1..)?;
    match Element::of_letter(descriptors.as_bytes()[dimensions])? {
        Element::Reference => {
            let (class, rest) = rest.split_at(memchr::memchr(b';', rest.as_bytes())?);
            Some((Type::class(Name::new(class)).with_dimensions(dimensions), &rest[1..]))
        }
        element if dimensions == 0 => Some((Type::of(element.kind()), rest)),
        element => Some((Type::array_of(element).with_dimensions(dimensions), rest)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_descriptor_gives_one_type_for_each_slot() {
        let signature = Signature::of(Name::new("(J[[ILI;)[Ljava/lang/String;"));
        let (matrix, class) = (Type::array_of(Element::Int).with_dimensions(2), Type::class(Name::new("I")));
        assert!(signature.parameters().eq([Type::LONG, Type::LONG_2, matrix, class]));
        assert_eq!(signature.result(), Some(Type::STRING.with_dimensions(1)));
    }

    #[test]
    fn the_longest_descriptors_stay_whole_across_chunks() {
        for (letter, slot) in [("I", Type::INT), ("F", Type::FLOAT), ("Z", Type::INT), ("B", Type::INT)] {
            let signature = Signature::of(Name::new(&format!("({})V", letter.repeat(65_000))));
            assert!(signature.parameters().eq(std::iter::repeat_n(slot, 65_000)) && signature.result().is_none());
        }
    }
}
