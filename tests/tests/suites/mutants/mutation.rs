//! The ways in which a class file is damaged. Most keep it well-formed enough to reach the verifier.

use std::mem::discriminant;
use std::ops::Range;

use classfile::{ClassFile, Code, Constant, ConstantIndex, Instruction, Member};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::originals::{File, offset_in};

const PUBLIC: u16 = 0x0001;

pub(crate) struct Mutant {
    pub(crate) file: File,
    pub(crate) change: String,
    pub(crate) is_within_one_method: bool,
}

impl Mutant {
    pub(crate) fn unchanged(file: &File) -> Self {
        Self { file: file.clone(), change: "unchanged".into(), is_within_one_method: true }
    }
}

/// Bytes to write at an offset.
type Patch = (usize, Vec<u8>);

pub(crate) struct Mutator(TestRng);

impl Mutator {
    pub(crate) fn new(seed: [u64; 4]) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, seed.map(u64::to_le_bytes).as_flattened()))
    }

    fn within(&mut self, range: Range<usize>) -> usize {
        range.start + self.0.next_u32() as usize % range.len()
    }

    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.within(0..items.len())))
    }

    pub(crate) fn mutant(&mut self, originals: &[File]) -> Mutant {
        // The way in which the real JVM is made to link a class also loads the types of its public fields.
        let shows_a_class = |file: ClassFile| {
            let is_number = |field: &Member| file.pool.utf8(field.descriptor).is_ok_and(|text| text.0.len() == 1);
            file.fields.iter().any(|field| field.access & PUBLIC != 0 && !is_number(field))
        };
        loop {
            let mutant = self.any_mutant(originals);
            if !ClassFile::parse(&mutant.file.bytes).is_ok_and(shows_a_class) {
                return mutant;
            }
        }
    }

    fn any_mutant(&mut self, originals: &[File]) -> Mutant {
        loop {
            // The larger of two has more to damage.
            let candidates = [(); 2].map(|()| &originals[self.within(0..originals.len())]);
            let mut file = candidates.into_iter().max_by_key(|file| file.bytes.len()).expect("there are two").clone();
            let kind = self.within(0..100);
            if kind == 0 {
                let length = self.within(0..file.bytes.len() + 100);
                file.bytes.resize(length, 0);
                return Mutant { file, change: format!("length {length}"), is_within_one_method: true };
            }
            let is_within_one_method = kind > 35;
            let parsed = ClassFile::parse(&file.bytes).expect("the original is well-formed");
            let patch = if is_within_one_method {
                self.in_code(&file.bytes, &parsed)
            } else {
                self.anywhere(&file.bytes, &parsed)
            };
            if let Some((offset, new)) = patch.filter(|(offset, new)| offset + new.len() <= file.bytes.len()) {
                let old: Vec<_> = file.bytes.splice(offset..offset + new.len(), new.iter().copied()).collect();
                return Mutant {
                    file,
                    change: format!("{old:02x?} at {offset} becomes {new:02x?}"),
                    is_within_one_method,
                };
            }
        }
    }

    fn nudge(&mut self, bytes: &[u8], range: Range<usize>) -> Option<Patch> {
        let offset = self.pick(range)?;
        let new = match self.within(0..5) {
            0 => bytes[offset].wrapping_add(1),
            1 => bytes[offset].wrapping_sub(1),
            2 => bytes[offset] ^ 1 << self.within(0..8),
            3 => self.within(0..9) as u8,
            _ => self.within(0..256) as u8,
        };
        Some((offset, vec![new]))
    }

    /// Makes what looks like an index point to another constant of the same kind.
    fn redirect(&mut self, bytes: &[u8], offset: usize, file: &ClassFile) -> Option<Patch> {
        let old = file.pool.get(ConstantIndex(u16::from_be_bytes(*bytes.get(offset..)?.first_chunk()?))).ok()?;
        let (new, _) = self.pick(file.pool.iter().filter(|(_, other)| discriminant(other) == discriminant(&old)))?;
        Some((offset, new.0.to_be_bytes().into()))
    }

    fn anywhere(&mut self, bytes: &[u8], file: &ClassFile) -> Option<Patch> {
        match self.within(0..10) {
            0..=3 => self.nudge(bytes, 0..bytes.len()),
            4..=7 => {
                (0..8).find_map(|_| self.pick(8..bytes.len()).and_then(|offset| self.redirect(bytes, offset, file)))
            }
            8 => {
                let (_, Constant::Utf8(text)) = self.pick(file.pool.iter())? else { return None };
                let offset = offset_in(bytes, text.0) + self.pick(0..text.0.len())?;
                Some((offset, vec![self.pick(*b"./;[<>()-0LVJI")?]))
            }
            _ => {
                let member = self.pick(file.fields.iter().chain(&file.methods))?;
                let header = [member.access, member.name.0, member.descriptor.0].map(u16::to_be_bytes);
                let offset = bytes.windows(6).rposition(|window| window == header.as_flattened())?;
                Some((offset, (member.access ^ 1 << self.within(0..16)).to_be_bytes().into()))
            }
        }
    }

    /// Damages an entry of a table of local variables, or lists it twice.
    fn in_variables(&mut self, bytes: &[u8], file: &ClassFile, code: &Code) -> Option<Patch> {
        let name = self.pick(["LocalVariableTable", "LocalVariableTypeTable"])?;
        let entries = code.attributes.find(&file.pool, name)?.rest()[2..].chunks(10);
        let victim = offset_in(bytes, self.pick(entries.clone())?);
        match self.within(0..2) {
            0 => self.nudge(bytes, victim..victim + 10),
            _ => Some((victim, self.pick(entries)?.into())),
        }
    }

    fn in_code(&mut self, bytes: &[u8], file: &ClassFile) -> Option<Patch> {
        let bodies: Vec<Code> = file.methods.iter().filter_map(|method| file.code(method).ok()?).collect();
        let code = [self.pick(&bodies)?, self.pick(&bodies)?].into_iter().max_by_key(|code| code.bytes.len())?;
        let (start, end) = (offset_in(bytes, code.bytes), offset_in(bytes, code.bytes) + code.bytes.len());
        let instructions = |code: &Code| -> Vec<Range<usize>> {
            let start = offset_in(bytes, code.bytes);
            let extent = |(offset, _)| {
                Some(start + offset as usize..start + Instruction::decode(code.bytes, offset).ok()?.1 as usize)
            };
            code.instructions().flatten().filter_map(extent).collect()
        };
        let victim = self.pick(instructions(code))?;
        match self.within(0..18) {
            0 => self.nudge(bytes, start - 8..start - 4),
            1 => self.nudge(bytes, end + 2..end + 2 + 8 * code.handlers().len()),
            2..=4 => {
                let table =
                    code.attributes.find(&file.pool, "StackMapTable").filter(|_| file.major_version >= 50)?.rest();
                let range = offset_in(bytes, table)..offset_in(bytes, table) + table.len();
                let offset = self.pick(range.clone())?;
                self.redirect(bytes, offset, file).or_else(|| self.nudge(bytes, range))
            }
            5..=7 => self.nudge(bytes, victim),
            8 => Some((victim.start, vec![0; victim.len()])),
            9 => (victim.len() == 1).then(|| (victim.start, vec![self.within(0..196) as u8])),
            10..=11 => self.redirect(bytes, victim.start + 1, file).filter(|_| victim.len() > 2),
            12 => {
                let next = instructions(code).into_iter().find(|next| next.start == victim.end)?;
                Some((victim.start, [&bytes[next], &bytes[victim]].concat()))
            }
            13..=14 => self.in_variables(bytes, file, code),
            _ => {
                let donors = instructions(if self.within(0..2) == 0 { code } else { self.pick(&bodies)? });
                let donor = self.pick(donors.into_iter().filter(|donor| donor.len() == victim.len()))?;
                Some((victim.start, bytes[donor].into()))
            }
        }
    }
}
