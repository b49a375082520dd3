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

impl Machine {
    /// Why the running code may not make a member of `class` accessible, if it may not.
    pub(super) fn opening_failure(&mut self, class: ClassId, member: Member) -> Option<Failure> {
        let caller = self.caller()?;
        let (target, user, modules) = (self.vm.class(class), self.vm.class(caller), self.vm.world().modules());
        let ModuleRef::Named(module) = target.module else { return None };
        let (package, module) = (target.name().package(), modules.get(module).name);
        let is_exported = target.summary.access.is_public() && modules.exports(target.module, package, user.module);
        let is_inherited =
            member.access.is_protected() && member.access.is_static() && self.vm.is_subclass(caller, class);
        if target.module == user.module
            || (is_exported && (member.access.is_public() || is_inherited))
            || modules.opens(target.module, package, user.module)
        {
            return None;
        }
        let needs_opening = !(target.summary.access.is_public() && member.access.is_public());
        let message = format!(
            "Unable to make {} accessible: module {module} does not \"{} {}\" to {}",
            self.member_to_string(class, member)?,
            if needs_opening { "opens" } else { "exports" },
            package.replace('/', "."),
            self.vm.module_to_string(caller),
        );
        let cause =
            Cause::Encapsulated { target: self.vm.origin(class), user: self.vm.origin(caller), module, needs_opening };
        Some(Failure::new(Exception::named("java.lang.reflect.InaccessibleObjectException"), message, cause))
    }

    fn member_to_string(&mut self, class: ClassId, member: Member) -> Option<String> {
        let (owner, is_field) = (self.vm.class(class).name().dotted(), !member.descriptor.starts_with('('));
        let applies = |modifier: &&(u16, &str, bool, bool)| {
            member.access.bits() & modifier.0 != 0 && if is_field { modifier.2 } else { modifier.3 }
        };
        let modifiers: String = MODIFIERS.iter().filter(applies).map(|modifier| format!("{} ", modifier.1)).collect();
        if is_field {
            return Some(format!(
                "field {modifiers}{} {owner}.{}",
                self.type_name(FieldType::parse(&member.descriptor).ok())?,
                member.name
            ));
        }
        let descriptor = MethodDescriptor::parse(member.descriptor.as_str()).ok()?;
        let parameters =
            descriptor.parameters().map(|one| self.type_name(Some(one))).collect::<Option<Vec<_>>>()?.join(",");
        let head = match &*member.name {
            "<init>" => owner,
            name => format!("{} {owner}.{name}", self.type_name(descriptor.result())?),
        };
        Some(format!("{modifiers}{head}({parameters}){}", self.throws_clause(class, member).unwrap_or_default()))
    }

    fn type_name(&mut self, field_type: Option<FieldType<'_>>) -> Option<String> {
        let Some(field_type) = field_type else { return Some("void".to_owned()) };
        let element = match field_type.element_class() {
            Some(class) => class.replace('/', "."),
            None => {
                self.vm.primitive(field_type.as_str().bytes().last()?).map(|id| self.vm.class(id).name().to_string())?
            }
        };
        Some(element + &"[]".repeat(field_type.dimensions()))
    }

    /// An index does not keep `throws` clauses, so only an installed JDK gives this part of the message.
    fn throws_clause(&self, class: ClassId, member: Member) -> Option<String> {
        let class = self.vm.class(class);
        let bytes = class.source.as_ref()?.class_bytes(class.name())?;
        let file = ClassFile::parse(&bytes).ok()?;
        let thrown = file.exceptions(file.method(&member.name, &member.descriptor)?).ok()?;
        (!thrown.is_empty()).then(|| format!(" throws {}", thrown.join(",").replace('/', ".")))
    }
}
