//! `setAccessible`, which needs the member's package to be open to the caller.

use classfile::{ClassFile, FieldType, MethodDescriptor};
use loader::{Cause, ClassId, Exception, Failure, Member, ModuleRef};

use crate::Machine;

/// The modifiers in the order in which reflection prints them: flag, word, and whether fields and methods have it.
const MODIFIERS: [(u16, &str, bool, bool); 11] = [
    (0x001, "public", true, true),
    (0x004, "protected", true, true),
    (0x002, "private", true, true),
    (0x400, "abstract", false, true),
    (0x008, "static", true, true),
    (0x010, "final", true, true),
    (0x080, "transient", true, false),
    (0x040, "volatile", true, false),
    (0x020, "synchronized", false, true),
    (0x100, "native", false, true),
    (0x800, "strictfp", false, true),
];

/// Why the running code may not make a member of `class` accessible, if it may not.
pub(super) fn opening_failure(machine: &mut Machine, class: ClassId, member: Member) -> Option<Failure> {
    let caller = machine.stack.caller()?;
    let target = machine.vm.class(class);
    let user = machine.vm.class(caller);
    let modules = machine.vm.world().modules();
    let ModuleRef::Named(module) = target.module else { return None };
    let package = target.name().package();
    let module = modules.get(module).name;
    let is_exported = target.summary.access.is_public() && modules.exports(target.module, package, user.module);
    let is_inherited =
        member.access.is_protected() && member.access.is_static() && machine.vm.is_subclass(caller, class);
    if target.module == user.module
        || (is_exported && (member.access.is_public() || is_inherited))
        || modules.opens(target.module, package, user.module)
    {
        return None;
    }
    let needs_opening = !(target.summary.access.is_public() && member.access.is_public());
    let message = format!(
        "Unable to make {} accessible: module {module} does not \"{} {}\" to {}",
        member_to_string(machine, class, member)?,
        if needs_opening { "opens" } else { "exports" },
        package.replace('/', "."),
        machine.vm.module_to_string(caller),
    );
    let cause = Cause::Encapsulated {
        target: machine.vm.origin(class),
        user: machine.vm.origin(caller),
        module,
        needs_opening,
    };
    Some(Failure::new(Exception::named("java.lang.reflect.InaccessibleObjectException"), message, cause))
}

fn member_to_string(machine: &mut Machine, class: ClassId, member: Member) -> Option<String> {
    let owner = machine.vm.class(class).name().dotted();
    let is_field = !member.descriptor.starts_with('(');
    let applies = |modifier: &&(u16, &str, bool, bool)| {
        member.access.bits() & modifier.0 != 0 && if is_field { modifier.2 } else { modifier.3 }
    };
    let modifiers: String = MODIFIERS.iter().filter(applies).map(|modifier| format!("{} ", modifier.1)).collect();
    if is_field {
        return Some(format!(
            "field {modifiers}{} {owner}.{}",
            type_name(machine, FieldType::parse(&member.descriptor).ok())?,
            member.name
        ));
    }
    let descriptor = MethodDescriptor::parse(member.descriptor.as_str()).ok()?;
    let parameters =
        descriptor.parameters().map(|one| type_name(machine, Some(one))).collect::<Option<Vec<_>>>()?.join(",");
    let head = match &*member.name {
        "<init>" => owner,
        name => format!("{} {owner}.{name}", type_name(machine, descriptor.result())?),
    };
    Some(format!("{modifiers}{head}({parameters}){}", throws_clause(machine, class, member).unwrap_or_default()))
}

fn type_name(machine: &mut Machine, field_type: Option<FieldType<'_>>) -> Option<String> {
    let Some(field_type) = field_type else { return Some("void".to_owned()) };
    let element = match field_type.element_class() {
        Some(class) => class.replace('/', "."),
        None => machine
            .vm
            .primitive(field_type.as_str().bytes().last()?)
            .map(|id| machine.vm.class(id).name().to_string())?,
    };
    Some(element + &"[]".repeat(field_type.dimensions()))
}

/// An index does not keep `throws` clauses, so only an installed JDK gives this part of the message.
fn throws_clause(machine: &Machine, class: ClassId, member: Member) -> Option<String> {
    let class = machine.vm.class(class);
    let bytes = class.source.as_ref()?.class_bytes(class.name())?;
    let file = ClassFile::parse(&bytes).ok()?;
    let thrown = file.exceptions(file.method(&member.name, &member.descriptor)?).ok()?;
    if thrown.is_empty() {
        return None;
    }
    Some(format!(" throws {}", thrown.join(",").replace('/', ".")))
}
