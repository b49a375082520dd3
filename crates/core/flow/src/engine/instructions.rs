//! What each instruction does to a path (JVMS 6.5).

use classfile::{Condition, Instruction, Kind};
use loader::{MemberRef, MemberUse, Name, name};

use super::activation::{Activation, Test};
use super::path::Path;
use super::{arithmetic, dynamic};
use crate::code::Entry;
use crate::completion::{Abrupt, Completion, OrUndecodable};
use crate::models::url_loaders;
use crate::state::Value;

fn holds(condition: Condition, left: i32, right: i32) -> bool {
    match condition {
        Condition::Equal => left == right,
        Condition::NotEqual => left != right,
        Condition::Less => left < right,
        Condition::GreaterOrEqual => left >= right,
        Condition::Greater => left > right,
        Condition::LessOrEqual => left <= right,
    }
}

fn slots_of(descriptor: Name) -> usize {
    if descriptor == name!("J") || descriptor == name!("D") { 2 } else { 1 }
}

/// Copies the top `count` slots to below the `under` slots beneath them.
fn duplicate(stack: &mut Vec<Value>, count: usize, under: usize) {
    if let Some(start) = stack.len().checked_sub(count + under) {
        stack.extend_from_within(stack.len() - count..);
        stack[start..].rotate_right(count);
    }
}

/// Where a path goes after an instruction that completes normally.
pub(super) enum Next {
    At(u32),
    Returned,
    /// It is replaced by one waiting path for each target.
    Forked,
}

impl Activation<'_> {
    /// Runs one instruction.
    pub(super) fn execute(&mut self, path: &mut Path) -> Completion<Next> {
        use Instruction as I;
        let (instruction, next) = Instruction::decode(&self.body.bytes, path.pc).or_undecodable()?;
        let from = self.method.class;
        match instruction {
            I::Nop => {}
            I::PushNull => path.stack.push(Value::Null),
            I::PushInt(value) => path.stack.push(Value::Int(value)),
            I::PushLong(value) => path.push_slots(Value::Long(value), 2),
            I::PushFloat(value) => path.stack.push(Value::Float(value.to_bits())),
            I::PushDouble(value) => path.push_slots(Value::Double(value.to_bits()), 2),
            I::PushConstant(index) => path.stack.push(dynamic::constant(self.machine, from, self.code, index.0, 0)?),
            I::PushWideConstant(index) => {
                path.push_slots(dynamic::constant(self.machine, from, self.code, index.0, 0)?, 2)
            }
            I::Load(kind, local) => {
                path.push_slots(*path.locals.get(usize::from(local)).or_undecodable()?, kind.slots())
            }
            I::Store(kind, local) => {
                *path.locals.get_mut(usize::from(local)).or_undecodable()? = path.pop_slots(kind.slots())
            }
            I::Increment { local, by } => {
                let value = path.locals.get_mut(usize::from(local)).or_undecodable()?;
                *value = value.int().map_or(*value, |known| Value::Int(known.wrapping_add(i32::from(by))));
            }
            I::Pop | I::MonitorEnter | I::MonitorExit => _ = path.pop(),
            I::Pop2 => _ = path.pop_slots(2),
            I::Dup => duplicate(&mut path.stack, 1, 0),
            I::DupX1 => duplicate(&mut path.stack, 1, 1),
            I::DupX2 => duplicate(&mut path.stack, 1, 2),
            I::Dup2 => duplicate(&mut path.stack, 2, 0),
            I::Dup2X1 => duplicate(&mut path.stack, 2, 1),
            I::Dup2X2 => duplicate(&mut path.stack, 2, 2),
            I::Swap => {
                let pair = [path.pop(), path.pop()];
                path.stack.extend(pair);
            }
            I::Binary(operator, kind) => {
                let right = path.pop_slots(if arithmetic::is_shift(operator) { 1 } else { kind.slots() });
                let left = path.pop_slots(kind.slots());
                let Some(result) = arithmetic::binary(operator, left, right) else {
                    return self.machine.throw_new("java/lang/ArithmeticException", Some("/ by zero"));
                };
                path.push_slots(result, kind.slots());
            }
            I::Negate(kind) => {
                let value = path.pop_slots(kind.slots());
                path.push_slots(arithmetic::negate(value), kind.slots());
            }
            I::Convert { from, to } => {
                let value = path.pop_slots(from.slots());
                path.push_slots(arithmetic::convert(value, to), to.kind().slots());
            }
            I::Compare { kind, unordered } => {
                let right = path.pop_slots(kind.slots());
                let left = path.pop_slots(kind.slots());
                path.stack.push(arithmetic::compare(left, right, unordered));
            }
            I::If(condition, target) | I::IfCompare(condition, target) => {
                let right = if matches!(instruction, I::If(..)) { Value::Int(0) } else { path.pop() };
                let left = path.pop();
                let taken = left.int().zip(right.int()).map(|(left, right)| holds(condition, left, right));
                let if_unset = match (instruction, condition) {
                    (I::If(..), Condition::Equal) => Some(target),
                    (I::If(..), Condition::NotEqual) => Some(next),
                    _ => None,
                };
                let test = Test { taint: left.taint().max(right.taint()), if_unset };
                return self.branch(path, taken, [target, next], test);
            }
            I::IfSame(target) | I::IfNotSame(target) | I::IfNull(target) | I::IfNotNull(target) => {
                let right =
                    if matches!(instruction, I::IfNull(_) | I::IfNotNull(_)) { Value::Null } else { path.pop() };
                let left = path.pop();
                let taken = self
                    .machine
                    .heap
                    .same(left, right)
                    .map(|same| same == matches!(instruction, I::IfSame(_) | I::IfNull(_)));
                let if_unset = match instruction {
                    I::IfNull(_) => Some(target),
                    I::IfNotNull(_) => Some(next),
                    _ => None,
                };
                let test = Test { taint: left.taint().max(right.taint()), if_unset };
                return self.branch(path, taken, [target, next], test);
            }
            I::Switch(switch) => {
                let key = path.pop();
                self.loops.note_branch(key.is_known());
                if let Some(key) = key.int() {
                    let case = switch.cases().find(|case| case.0 == key);
                    return Ok(Next::At(case.map_or(switch.default_target(), |case| case.1)));
                }
                let targets = switch.cases().map(|case| case.1).chain([switch.default_target()]).collect();
                return self.fork(path, targets, Test { taint: key.taint(), if_unset: None });
            }
            I::Goto(target) => return Ok(Next::At(target)),
            I::Jsr(target) => {
                path.stack.push(Value::Address(next));
                return Ok(Next::At(target));
            }
            I::Ret(local) => match path.locals.get(usize::from(local)).or_undecodable()? {
                &Value::Address(target) => return Ok(Next::At(target)),
                // Calls of the subroutine have merged, and it is not known which this is.
                _ => {
                    self.leave(Value::UNKNOWN, path.region);
                    return Ok(Next::Returned);
                }
            },
            I::Return(kind) => {
                let value = path.pop_slots(kind.map_or(0, Kind::slots));
                self.leave(value, path.region);
                return Ok(Next::Returned);
            }
            I::Throw => {
                let thrown = path.pop();
                return Err(self.throw(path, thrown));
            }
            I::GetStatic(index) => self.access_field(path, MemberUse::GetStatic, index.0)?,
            I::PutStatic(index) => self.access_field(path, MemberUse::PutStatic, index.0)?,
            I::GetField(index) => self.access_field(path, MemberUse::GetField, index.0)?,
            I::PutField(index) => self.access_field(path, MemberUse::PutField, index.0)?,
            I::InvokeVirtual(index) => self.invoke_member(path, MemberUse::InvokeVirtual, index.0)?,
            I::InvokeSpecial(index) => self.invoke_member(path, MemberUse::InvokeSpecial, index.0)?,
            I::InvokeStatic(index) => self.invoke_member(path, MemberUse::InvokeStatic, index.0)?,
            I::InvokeInterface(index) => self.invoke_member(path, MemberUse::InvokeInterface, index.0)?,
            I::InvokeDynamic(index) => {
                let Entry::Dynamic { descriptor, .. } = *self.code.entry(index.0) else {
                    return Err(Abrupt::Undecodable);
                };
                let (arguments, slots) =
                    self.machine.method_area.descriptors.pop_arguments(&mut path.stack, descriptor, false)?;
                path.push_slots(dynamic::call_site(self.machine, from, self.code, index.0, arguments)?, slots);
            }
            I::New(index) => {
                let class = self.machine.vm.resolve_new(from, self.class_at(index.0)?);
                let class = self.machine.or_throw(class)?;
                path.stack.push(Value::Object(self.machine.new_instance(class)?));
            }
            I::NewPrimitiveArray(element) => {
                let length = path.pop();
                path.stack.push(self.machine.new_primitive_array(element.or_undecodable()?, length)?);
            }
            I::NewReferenceArray(index) => {
                let array = self
                    .machine
                    .vm
                    .resolve_class(from, self.class_at(index.0)?)
                    .and_then(|class| self.machine.vm.array_of(class));
                let array = self.machine.or_throw(array)?;
                let length = path.pop();
                path.stack.push(self.machine.new_array(array, &[length])?);
            }
            I::NewMultiArray { class, dimensions } => {
                let array = self.machine.vm.resolve_class(from, self.class_at(class.0)?);
                let lengths =
                    path.stack.split_off(path.stack.len().checked_sub(usize::from(dimensions)).or_undecodable()?);
                let array = self.machine.or_throw(array)?;
                path.stack.push(self.machine.new_array(array, &lengths)?);
            }
            I::ArrayLength => {
                let array = path.pop();
                path.stack.push(self.machine.array_length(array)?);
            }
            I::ArrayLoad(element) => {
                let index = path.pop();
                let array = path.pop();
                path.push_slots(self.machine.array_load(array, index)?, element.kind().slots());
            }
            I::ArrayStore(element) => {
                let value = path.pop_slots(element.kind().slots());
                let index = path.pop();
                let array = path.pop();
                self.machine.array_store(array, index, arithmetic::narrow(value, element))?;
            }
            I::CheckCast(index) => {
                let value = path.pop();
                path.stack.push(self.machine.check_cast(from, self.class_at(index.0)?, value)?);
            }
            I::InstanceOf(index) => {
                let value = path.pop();
                path.stack.push(self.machine.instance_of(from, self.class_at(index.0)?, value)?);
            }
        }
        Ok(Next::At(next))
    }

    fn branch(&mut self, path: &Path, taken: Option<bool>, [target, next]: [u32; 2], test: Test) -> Completion<Next> {
        self.loops.note_branch(taken.is_some());
        match taken {
            Some(true) => Ok(Next::At(target)),
            Some(false) => Ok(Next::At(next)),
            None => self.fork(path, vec![target, next], test),
        }
    }

    fn access_field(&mut self, path: &mut Path, usage: MemberUse, index: u16) -> Completion<()> {
        let reference = self.member_at(index)?;
        let field = self.machine.resolve_field(self.method, usage, index, &reference)?;
        let slots = slots_of(reference.descriptor);
        match usage {
            MemberUse::GetStatic => path.push_slots(self.machine.get_static(field), slots),
            MemberUse::PutStatic => self.machine.put_static(field, path.pop_slots(slots)),
            MemberUse::GetField => {
                let object = path.pop();
                path.push_slots(self.machine.get_field(object, field)?, slots);
            }
            _ => {
                let value = path.pop_slots(slots);
                let object = path.pop();
                self.machine.put_field(object, field, value)?;
            }
        }
        Ok(())
    }

    fn invoke_member(&mut self, path: &mut Path, usage: MemberUse, index: u16) -> Completion<()> {
        let reference = self.member_at(index)?;
        let (arguments, slots) = self.machine.method_area.descriptors.pop_arguments(
            &mut path.stack,
            reference.descriptor,
            usage != MemberUse::InvokeStatic,
        )?;
        let key = (self.method.class, index, usage);
        let resolved = match self.machine.method_area.resolved_methods.get(&key) {
            Some(&resolved) => resolved,
            None => {
                let resolved = self.machine.vm.resolve_method(key.0, usage, &reference);
                let resolved = self.machine.or_throw(resolved)?;
                *self.machine.method_area.resolved_methods.entry(key).or_insert(resolved)
            }
        };
        let receiver = arguments.first().copied();
        path.push_slots(self.machine.invoke(usage, resolved, arguments)?, slots);
        // `new` has made a plain object, and only its constructor tells which loader that is.
        if usage == MemberUse::InvokeSpecial
            && self.machine.strategy.uses_constructed_loaders
            && let Some(receiver) = receiver
            && let Some(loader) = url_loaders::constructed_loader(&self.machine.heap, receiver)
        {
            path.replace(receiver, Value::Loader(loader));
        }
        Ok(())
    }

    fn class_at(&self, index: u16) -> Completion<Name> {
        match *self.code.entry(index) {
            Entry::Class(name) => Ok(name),
            _ => Err(Abrupt::Undecodable),
        }
    }

    fn member_at(&self, index: u16) -> Completion<MemberRef> {
        match *self.code.entry(index) {
            Entry::Member(reference) => Ok(reference),
            _ => Err(Abrupt::Undecodable),
        }
    }
}
