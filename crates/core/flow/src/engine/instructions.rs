//! What each instruction does to a path (JVMS 6.5).

use classfile::{Condition, Instruction, Kind};
use loader::{MemberRef, MemberUse, Name, name};

use super::activation::{Activation, Path, Test};
use super::arithmetic;
use crate::Machine;
use crate::code::Entry;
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

impl Machine {
    /// Runs one instruction, and gives the offset at which the path goes on, if it does.
    pub(super) fn execute(&mut self, activation: &mut Activation, path: &mut Path) -> Option<u32> {
        use Instruction as I;
        let body = activation.body.clone();
        let (instruction, next) = Instruction::decode(&body.bytes, path.pc).ok()?;
        let from = activation.method.class;
        let class_at = |index: u16| match *activation.code.entry(index) {
            Entry::Class(name) => Some(name),
            _ => None,
        };
        match instruction {
            I::Nop => {}
            I::PushNull => path.stack.push(Value::Null),
            I::PushInt(value) => path.stack.push(Value::Int(value)),
            I::PushLong(value) => path.push_slots(Value::Long(value), 2),
            I::PushFloat(value) => path.stack.push(Value::Float(value.to_bits())),
            I::PushDouble(value) => path.push_slots(Value::Double(value.to_bits()), 2),
            I::PushConstant(index) => path.stack.push(self.constant(from, &activation.code, index.0, 0)?),
            I::PushWideConstant(index) => path.push_slots(self.constant(from, &activation.code, index.0, 0)?, 2),
            I::Load(kind, local) => path.push_slots(*path.locals.get(usize::from(local))?, kind.slots()),
            I::Store(kind, local) => *path.locals.get_mut(usize::from(local))? = path.pop_slots(kind.slots()),
            I::Increment { local, by } => {
                let value = path.locals.get_mut(usize::from(local))?;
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
                    return self.throw_new("java/lang/ArithmeticException", Some("/ by zero"));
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
                let (right, left) = (path.pop_slots(kind.slots()), path.pop_slots(kind.slots()));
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
                return self.branch(activation, path, taken, [target, next], test);
            }
            I::IfSame(target) | I::IfNotSame(target) | I::IfNull(target) | I::IfNotNull(target) => {
                let right =
                    if matches!(instruction, I::IfNull(_) | I::IfNotNull(_)) { Value::Null } else { path.pop() };
                let left = path.pop();
                let taken =
                    self.same(left, right).map(|same| same == matches!(instruction, I::IfSame(_) | I::IfNull(_)));
                let if_unset = match instruction {
                    I::IfNull(_) => Some(target),
                    I::IfNotNull(_) => Some(next),
                    _ => None,
                };
                let test = Test { taint: left.taint().max(right.taint()), if_unset };
                return self.branch(activation, path, taken, [target, next], test);
            }
            I::Switch(switch) => {
                let key = path.pop();
                activation.note_branch(key.is_known());
                if let Some(key) = key.int() {
                    return Some(
                        switch.cases().find(|case| case.0 == key).map_or(switch.default_target(), |case| case.1),
                    );
                }
                let targets = switch.cases().map(|case| case.1).chain([switch.default_target()]).collect();
                self.fork(activation, path, targets, Test { taint: key.taint(), if_unset: None });
                return None;
            }
            I::Goto(target) => return Some(target),
            I::Jsr(target) => {
                path.stack.push(Value::Address(next));
                return Some(target);
            }
            I::Ret(local) => match path.locals.get(usize::from(local))? {
                &Value::Address(target) => return Some(target),
                // Calls of the subroutine have merged, and it is not known which this is.
                _ => {
                    self.leave(activation, Value::UNKNOWN, path.region);
                    return None;
                }
            },
            I::Return(kind) => {
                let value = path.pop_slots(kind.map_or(0, Kind::slots));
                self.leave(activation, value, path.region);
                return None;
            }
            I::Throw => {
                let thrown = path.pop();
                return self.throw(activation, path, thrown);
            }
            I::GetStatic(index) => self.access_field(activation, path, MemberUse::GetStatic, index.0)?,
            I::PutStatic(index) => self.access_field(activation, path, MemberUse::PutStatic, index.0)?,
            I::GetField(index) => self.access_field(activation, path, MemberUse::GetField, index.0)?,
            I::PutField(index) => self.access_field(activation, path, MemberUse::PutField, index.0)?,
            I::InvokeVirtual(index) => self.invoke_member(activation, path, MemberUse::InvokeVirtual, index.0)?,
            I::InvokeSpecial(index) => self.invoke_member(activation, path, MemberUse::InvokeSpecial, index.0)?,
            I::InvokeStatic(index) => self.invoke_member(activation, path, MemberUse::InvokeStatic, index.0)?,
            I::InvokeInterface(index) => self.invoke_member(activation, path, MemberUse::InvokeInterface, index.0)?,
            I::InvokeDynamic(index) => {
                let Entry::Dynamic { descriptor, .. } = *activation.code.entry(index.0) else { return None };
                let (arguments, slots) = self.pop_arguments(path, descriptor, false)?;
                path.push_slots(self.call_site(from, &activation.code, index.0, arguments)?, slots);
            }
            I::New(index) => {
                let class = self.vm.resolve_new(from, class_at(index.0)?);
                let class = self.succeed(class)?;
                path.stack.push(self.new_instance(class)?);
            }
            I::NewPrimitiveArray(element) => {
                let length = path.pop();
                path.stack.push(self.new_primitive_array(element?, length)?);
            }
            I::NewReferenceArray(index) => {
                let array = self.vm.resolve_class(from, class_at(index.0)?).and_then(|class| self.vm.array_of(class));
                let (array, length) = (self.succeed(array)?, path.pop());
                path.stack.push(self.new_array(array, &[length])?);
            }
            I::NewMultiArray { class, dimensions } => {
                let array = self.vm.resolve_class(from, class_at(class.0)?);
                let lengths = path.stack.split_off(path.stack.len().checked_sub(usize::from(dimensions))?);
                let array = self.succeed(array)?;
                path.stack.push(self.new_array(array, &lengths)?);
            }
            I::ArrayLength => {
                let array = path.pop();
                path.stack.push(self.array_length(array)?);
            }
            I::ArrayLoad(element) => {
                let (index, array) = (path.pop(), path.pop());
                path.push_slots(self.array_load(array, index)?, element.kind().slots());
            }
            I::ArrayStore(element) => {
                let (value, index, array) = (path.pop_slots(element.kind().slots()), path.pop(), path.pop());
                self.array_store(array, index, arithmetic::narrow(value, element))?;
            }
            I::CheckCast(index) => {
                let value = path.pop();
                path.stack.push(self.check_cast(from, class_at(index.0)?, value)?);
            }
            I::InstanceOf(index) => {
                let value = path.pop();
                path.stack.push(self.instance_of(from, class_at(index.0)?, value)?);
            }
        }
        Some(next)
    }

    fn branch(
        &mut self,
        activation: &mut Activation,
        path: &Path,
        taken: Option<bool>,
        [target, next]: [u32; 2],
        test: Test,
    ) -> Option<u32> {
        activation.note_branch(taken.is_some());
        if taken.is_none() {
            self.fork(activation, path, vec![target, next], test);
        }
        taken.map(|taken| if taken { target } else { next })
    }

    fn access_field(&mut self, activation: &Activation, path: &mut Path, usage: MemberUse, index: u16) -> Option<()> {
        let reference = member_at(activation, index)?;
        let field = self.resolve_field(activation.method, usage, index, &reference)?;
        let slots = slots_of(reference.descriptor);
        match usage {
            MemberUse::GetStatic => path.push_slots(self.get_static(field), slots),
            MemberUse::PutStatic => self.put_static(field, path.pop_slots(slots)),
            MemberUse::GetField => {
                let object = path.pop();
                path.push_slots(self.get_field(object, field)?, slots);
            }
            _ => {
                let (value, object) = (path.pop_slots(slots), path.pop());
                self.put_field(object, field, value)?;
            }
        }
        Some(())
    }

    fn invoke_member(&mut self, activation: &Activation, path: &mut Path, usage: MemberUse, index: u16) -> Option<()> {
        let reference = member_at(activation, index)?;
        let (arguments, slots) = self.pop_arguments(path, reference.descriptor, usage != MemberUse::InvokeStatic)?;
        let key = (activation.method.class, index, usage);
        let resolved = match self.resolved_methods.get(&key) {
            Some(&resolved) => resolved,
            None => {
                let resolved = self.vm.resolve_method(key.0, usage, &reference);
                let resolved = self.succeed(resolved)?;
                *self.resolved_methods.entry(key).or_insert(resolved)
            }
        };
        let receiver = arguments.first().copied().filter(|_| usage == MemberUse::InvokeSpecial && self.is_exact());
        path.push_slots(self.invoke(usage, resolved, arguments)?, slots);
        if let Some((before, after)) = receiver.map(|one| (one, self.constructed(one))).filter(|pair| pair.0 != pair.1)
        {
            path.stack
                .iter_mut()
                .chain(&mut path.locals)
                .filter(|value| **value == before)
                .for_each(|value| *value = after);
        }
        Some(())
    }
}

fn member_at(activation: &Activation, index: u16) -> Option<MemberRef> {
    match *activation.code.entry(index) {
        Entry::Member(reference) => Some(reference),
        _ => None,
    }
}
