//! `jsr` and `ret` (JVMS 4.10.2.5).

use std::ops::Range;
use std::rc::Rc;

use classfile::Instruction;

use super::{Frame, Inference};
use crate::verify::subject::SLOT_LIMIT;
use crate::verify::types::Span;
use crate::verify::{Step, Stop, Type};

/// A subroutine that is running, and the locals that have been used since it was called.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Running {
    entry: u32,
    touched: Vec<u64>,
}

impl Running {
    fn has_touched(&self, local: usize) -> bool {
        self.touched.get(local / 64).is_some_and(|word| word >> (local % 64) & 1 != 0)
    }
}

/// The running subroutines, the outermost first.
#[derive(Clone, Default)]
pub(super) struct Subroutines(Option<Rc<[Running]>>);

impl Subroutines {
    fn list(&self) -> &[Running] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Inference<'_, '_, '_> {
    fn words(&self) -> usize {
        usize::from(self.body.code.max_locals).div_ceil(64)
    }

    fn share(&mut self, list: Vec<Running>) -> Step<Subroutines> {
        let words = list.len() * (self.words() + 6);
        self.subroutine_words += words;
        if self.subroutine_words > SLOT_LIMIT / 2 {
            return Err(Box::new(Stop::TooComplex));
        }
        self.subject.spend(words)?;
        Ok(Subroutines((!list.is_empty()).then(|| list.into())))
    }

    pub(super) fn enter_subroutine(&mut self, frame: &mut Frame, entry: u32) -> Step {
        let running = frame.subroutines.list();
        self.ensure(running.iter().all(|subroutine| subroutine.entry != entry), "Recursive call to jsr entry")?;
        frame.subroutines = self.share([running, &[Running { entry, touched: vec![0; self.words()] }]].concat())?;
        Ok(())
    }

    #[inline]
    pub(super) fn touch(&mut self, frame: &mut Frame, locals: Range<usize>) -> Step {
        let running = frame.subroutines.list();
        self.subject.spend(running.len())?;
        if running.iter().all(|subroutine| locals.clone().all(|local| subroutine.has_touched(local))) {
            return Ok(());
        }
        let mut running = running.to_vec();
        for subroutine in &mut running {
            locals.clone().for_each(|local| subroutine.touched[local / 64] |= 1 << (local % 64));
        }
        frame.subroutines = self.share(running)?;
        Ok(())
    }

    /// The subroutines that run on both paths, if that is news.
    #[inline]
    pub(super) fn merge_subroutines(&mut self, old: &Subroutines, new: &Subroutines) -> Step<Option<Subroutines>> {
        if old.0.is_none() {
            return Ok(None);
        }
        let (mut merged, mut candidates) = (Vec::new(), new.list());
        self.subject.spend(old.list().len() * (16 + candidates.len() + self.words()))?;
        for Running { entry, touched } in old.list() {
            if let Some(position) = candidates.iter().position(|other| other.entry == *entry) {
                let touched =
                    touched.iter().zip(&candidates[position].touched).map(|(one, other)| one | other).collect();
                merged.push(Running { entry: *entry, touched });
                candidates = &candidates[position + 1..];
            }
        }
        (merged != old.list()).then(|| self.share(merged)).transpose()
    }

    /// No uninitialised object passes into or out of a subroutine.
    pub(super) fn forget_new_objects(&mut self, frame: &mut Frame) -> Step {
        let is_new = |slot: Type| slot.is_uninitialised() && slot != Type::UNINITIALISED_THIS;
        for span in [&mut frame.stack, &mut frame.locals] {
            self.subject.spend(span.len())?;
            if self.slots[span.range()].iter().copied().any(is_new) {
                let forget = |slots: &mut [Type]| {
                    slots.iter_mut().filter(|slot| is_new(**slot)).for_each(|slot| *slot = Type::TOP)
                };
                *span = self.changed(*span, span.len(), forget)?;
            }
        }
        Ok(())
    }

    /// Goes on after every `jsr` to the subroutine, with the caller's types for the locals that it has not touched.
    pub(super) fn return_from_subroutine(&mut self, position: usize, local: usize, mut frame: Frame) -> Step {
        let entry = self.slot(frame.locals, local).map_or(0, Type::offset);
        self.forget_new_objects(&mut frame)?;
        self.subject.spend(self.nodes.len())?;
        for caller in (0..self.nodes.len()).rev() {
            if !matches!(self.nodes[caller].instruction, Instruction::Jsr(target) if target == entry) {
                continue;
            }
            self.ensure(caller + 1 < self.nodes.len(), "Falling off the end of the code")?;
            let returning = *self.nodes[caller].returning.get_or_insert(position);
            self.ensure(returning == position, "Multiple returns to single jsr")?;
            let Some(outside) = self.nodes[caller].frame.as_ref().map(|frame| frame.locals) else { continue };
            let running = frame.subroutines.list();
            let depth = running.iter().rposition(|subroutine| subroutine.entry == entry);
            let depth = depth.ok_or_else(|| self.reject("Illegal return from subroutine"))?;
            let locals = self.changed(Span::default(), outside.len().max(frame.locals.len()), |_| {})?;
            for (local, slot) in locals.range().enumerate() {
                let from = if running[depth].has_touched(local) { frame.locals } else { outside };
                self.slots[slot] = self.slot(from, local).unwrap_or(Type::TOP);
            }
            let subroutines = self.share(running[..depth].to_vec())?;
            self.flow(caller + 1, Frame { locals, subroutines, ..frame })?;
        }
        Ok(())
    }
}
