//! Which classes of a run name which others, and so could have caused them to load.

use std::borrow::Cow;

use classfile::{ClassFile, Constant, Instruction};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Mention {
    /// The position of the class that has it.
    pub(super) by: usize,
    pub(super) kind: Kind,
}

/// Methods go by their index in the class file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Kind {
    /// An instruction of this method resolves the class.
    Operand(usize),
    /// This method has the class's name as a string.
    Text(usize),
    /// A field or a method is declared with it, so reflection loads it.
    Signature,
    /// Only an annotation or a constant has it.
    Annotation,
    /// It is only in the type of something that is called or caught, so at most the verifier loads it.
    Type,
}

/// For each position, the mentions by the user's classes that still load.
pub(super) struct Mentions(Vec<Vec<Mention>>);

impl Mentions {
    pub(super) fn of(comparison: &Comparison) -> Self {
        let positions = 0..comparison.states.len();
        let in_class = |by| with_class_file(comparison, by, |file| mentions_in(comparison, file)).unwrap_or_default();
        let by_class: Vec<_> = positions.clone().into_par_iter().map(in_class).collect();
        let mut mentions = vec![Vec::new(); positions.len()];
        for (by, found) in by_class.into_iter().enumerate() {
            for (target, kind) in found.into_iter().filter(|&(target, _)| target != by) {
                mentions[target].push(Mention { by, kind });
            }
        }
        Self(mentions)
    }

    /// In the order of the classes that have them.
    pub(super) fn of_class(&self, position: usize) -> &[Mention] {
        &self.0[position]
    }
}

/// The mentions of the class at `position` in classes that were there before it.
pub(super) fn earlier_mentions(comparison: &Comparison, position: usize) -> Vec<Mention> {
    let all = comparison.mentions().of_class(position).iter();
    all.filter(|mention| comparison.may_precede(mention.by, position)).copied().collect()
}

/// `None` unless the class is the user's, and still loads.
pub(super) fn with_class_file<T>(
    comparison: &Comparison,
    position: usize,
    read: impl FnOnce(&ClassFile) -> T,
) -> Option<T> {
    let bytes = comparison.working_copy(position)?.source.class_bytes(comparison.load(position).class)?;
    Some(read(&ClassFile::parse(&bytes).ok()?))
}

/// The instructions of a method, each with its offset.
pub(super) fn instructions<'a>(file: &ClassFile<'a>, method: usize) -> impl Iterator<Item = (u32, Instruction<'a>)> {
    let code = file.methods.get(method).and_then(|method| file.code(method).ok()?);
    code.into_iter().flat_map(|code| code.instructions().map_while(Result::ok))
}

/// The class that an instruction resolves, in internal form.
pub(super) fn operand<'a>(file: &ClassFile<'a>, instruction: Instruction) -> Option<Cow<'a, str>> {
    use Instruction::*;
    match instruction {
        New(class) | CheckCast(class) | InstanceOf(class) | NewReferenceArray(class) => file.pool.class(class).ok(),
        GetStatic(member)
        | PutStatic(member)
        | GetField(member)
        | PutField(member)
        | InvokeVirtual(member)
        | InvokeSpecial(member)
        | InvokeStatic(member)
        | InvokeInterface(member) => file.pool.class(file.pool.member_indexes(member).ok()?.1).ok(),
        PushConstant(index) => match file.pool.get(index).ok()? {
            Constant::Class(name) => file.pool.text(name).ok(),
            _ => None,
        },
        _ => None,
    }
}

/// The name and the descriptor of the method that an instruction calls.
pub(super) fn callee<'a>(file: &ClassFile<'a>, instruction: Instruction) -> Option<(Cow<'a, str>, Cow<'a, str>)> {
    use Instruction::*;
    let (InvokeVirtual(member) | InvokeSpecial(member) | InvokeStatic(member) | InvokeInterface(member)) = instruction
    else {
        return None;
    };
    let (name, descriptor) = file.pool.name_and_type(file.pool.member_indexes(member).ok()?.2).ok()?;
    Some((file.pool.text(name).ok()?, file.pool.text(descriptor).ok()?))
}

fn mentions_in(comparison: &Comparison, file: &ClassFile) -> Vec<(usize, Kind)> {
    // `a.B`, or `a/B.class` as a resource.
    let named_by = |text: &str| {
        let name = text.strip_suffix(".class").unwrap_or(text).trim_start_matches('/');
        comparison.position_of(&name.replace('.', "/"))
    };
    let mut mentions = Vec::new();
    for method in 0..file.methods.len() {
        for (_, instruction) in instructions(file, method) {
            let resolved = operand(file, instruction).and_then(|class| comparison.position_of(&class));
            mentions.extend(resolved.map(|target| (target, Kind::Operand(method))));
            if let Instruction::PushConstant(index) = instruction
                && let Ok(Constant::String(text)) = file.pool.get(index)
                && let Some(target) = file.pool.text(text).ok().and_then(|text| named_by(&text))
            {
                mentions.push((target, Kind::Text(method)));
            }
        }
    }
    for descriptor in file.fields.iter().chain(&file.methods).filter_map(|it| file.pool.text(it.descriptor).ok()) {
        let targets = classes_in(&descriptor).filter_map(|class| comparison.position_of(class));
        mentions.extend(targets.map(|target| (target, Kind::Signature)));
    }

    let used: FxHashSet<_> = mentions.iter().map(|&(target, _)| target).collect();
    for (_, constant) in file.pool.iter() {
        let Constant::Utf8(text) = constant else { continue };
        let text = text.to_str();
        let as_value = text.strip_prefix('L').and_then(|name| comparison.position_of(name.strip_suffix(';')?));
        let as_value = as_value.or_else(|| text.contains('.').then(|| named_by(&text)).flatten());
        let as_types = classes_in(&text).chain([&*text]).filter_map(|class| comparison.position_of(class));
        let others = as_value.map(|it| (it, Kind::Annotation)).into_iter().chain(as_types.map(|it| (it, Kind::Type)));
        mentions.extend(others.filter(|(target, _)| !used.contains(target)));
    }
    mentions.sort_unstable();
    mentions.dedup();
    mentions
}

/// The classes in a descriptor or a generic signature.
fn classes_in(descriptor: &str) -> impl Iterator<Item = &str> {
    let ends = descriptor.split_inclusive([';', '<']).filter_map(|part| part.strip_suffix([';', '<']));
    ends.filter_map(|part| Some(part.split_once('L')?.1))
}
