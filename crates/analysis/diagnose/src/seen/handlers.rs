//! Whether a method, or one that calls it, carries on after a failure to load a class.
//!
//! A log has no stacks, so any caller among the classes of the run may have been the one.

use std::borrow::Cow;

use classfile::{ClassFile, Handler, Instruction};
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::mentions::{self, Kind, instructions, operand, with_class_file};

/// How far up the callers are looked at. Code that tests for a class does so close to where it uses it.
const DEPTH: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Thrown {
    /// By `Class.forName` and `loadClass`.
    ClassNotFound,
    /// By the linker.
    LinkageError,
}

impl Thrown {
    fn is_caught_as(self, class: &str) -> bool {
        let supertypes: &[&str] = match self {
            Self::ClassNotFound => &["ClassNotFoundException", "ReflectiveOperationException", "Exception"],
            Self::LinkageError => &["NoClassDefFoundError", "LinkageError", "Error"],
        };
        class.strip_prefix("java/lang/").is_some_and(|name| name == "Throwable" || supertypes.contains(&name))
    }
}

/// A method, by the position of its class in the run and its index in the class file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct Method {
    pub(super) class: usize,
    pub(super) index: usize,
}

/// Whether the method catches what the instruction at `offset` throws, and throws nothing in its place.
pub(super) fn swallows(file: &ClassFile, method: usize, offset: u32, thrown: Thrown) -> bool {
    let Some(code) = file.methods.get(method).and_then(|method| file.code(method).ok()?) else { return false };
    let catches = |handler: &Handler| {
        let class = handler.catches.and_then(|class| file.pool.class(class).ok());
        (handler.start..handler.end).contains(&offset) && class.is_some_and(|class| thrown.is_caught_as(&class))
    };
    let Some(handler) = code.handlers().find(catches) else { return false };
    let mut handling = instructions(file, method).skip_while(|&(offset, _)| offset < handler.target);
    let end = handling.find(|(_, it)| matches!(it, Instruction::Throw | Instruction::Return(_) | Instruction::Goto(_)));
    !matches!(end, Some((_, Instruction::Throw)))
}

/// Whether a caller that loaded before the class at `deadline` swallows what `method` throws.
pub(super) fn is_swallowed_above(comparison: &Comparison, method: Method, thrown: Thrown, deadline: usize) -> bool {
    let mut visited = FxHashSet::from_iter([method]);
    let mut level = vec![method];
    for _ in 0..DEPTH {
        let mut callers = Vec::new();
        for callee in level {
            for (caller, is_swallowed) in calls_of(comparison, callee, thrown, deadline) {
                if is_swallowed {
                    return true;
                }
                if visited.insert(caller) {
                    callers.push(caller);
                }
            }
        }
        level = callers;
    }
    false
}

/// Each call of `callee`: the method that makes it, and whether that swallows the failure.
fn calls_of(comparison: &Comparison, callee: Method, thrown: Thrown, deadline: usize) -> Vec<(Method, bool)> {
    let class = comparison.load(callee.class).class;
    let declared = comparison.working_copy(callee.class).and_then(|found| found.source.class(class)?.ok());
    let Some(declared) = declared.and_then(|summary| summary.methods.get(callee.index).copied()) else {
        return Vec::new();
    };
    let is_call = |file: &ClassFile, instruction: Instruction| {
        let is_declared =
            |(name, descriptor): (Cow<str>, Cow<str>)| name == *declared.name && descriptor == *declared.descriptor;
        // Any use of a class may be the one that initialises it.
        let names_callee =
            &*declared.name == "<clinit>" || mentions::callee(file, instruction).is_some_and(is_declared);
        names_callee && operand(file, instruction).is_some_and(|owner| owner == class.as_str())
    };
    let mentions = comparison.mentions().of_class(callee.class).iter();
    let users = mentions.filter(|it| matches!(it.kind, Kind::Operand(_)) && comparison.may_precede(it.by, deadline));
    let mut users: Vec<_> = users.map(|mention| mention.by).collect();
    users.dedup();
    if &*declared.name != "<clinit>" {
        users.push(callee.class);
    }
    let mut calls = Vec::new();
    for user in users {
        with_class_file(comparison, user, |file| {
            for index in 0..file.methods.len() {
                let offsets = instructions(file, index).filter(|&(_, it)| is_call(file, it)).map(|(offset, _)| offset);
                calls.extend(offsets.map(|it| (Method { class: user, index }, swallows(file, index, it, thrown))));
            }
        });
    }
    calls
}
