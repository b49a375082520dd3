//! Reflection on fields, methods and constructors, which loads the types in their signatures.

use classfile::{FieldType, Kind, MethodDescriptor};
use loader::{
    Cause, ClassId, Exception, Failure, FieldId, Member, MemberRef, MemberUse, MethodId, Name, ResolvedMethod, name,
};

use super::{Call, jdk_object, opaque, set_accessible};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::engine::{Wrapper, Wraps, adapt};
use crate::state::{Native, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Members {
    Fields,
    Methods,
    Constructors,
}

/// From Java 12 on, reflection sees no field of these.
const FIELDS_HIDDEN_FROM_12: [&str; 6] = [
    "java/lang/ClassLoader",
    "java/lang/Module",
    "java/lang/reflect/AccessibleObject",
    "java/lang/reflect/Constructor",
    "java/lang/reflect/Field",
    "java/lang/reflect/Method",
];

fn object_type() -> Completion<FieldType<'static>> {
    FieldType::parse("Ljava/lang/Object;").or_undecodable()
}

pub(crate) fn declared_fields(machine: &mut Machine, class: ClassId, public_only: bool) -> Completion<Vec<FieldId>> {
    let is_hidden = machine.vm.world().jdk().release() >= 12
        && FIELDS_HIDDEN_FROM_12.contains(&machine.vm.class(class).name().as_str());
    let wanted = |&field: &FieldId| !is_hidden && (!public_only || machine.vm.field(field).access.is_public());
    let fields: Vec<_> = machine.vm.declared_fields(class).filter(wanted).collect();
    let types =
        |machine: &mut Machine| fields.iter().map(|&field| machine.vm.field(field).descriptor.as_str()).collect();
    load_signatures(machine, class, Members::Fields, public_only, types)?;
    Ok(fields)
}

pub(crate) fn declared_methods(
    machine: &mut Machine,
    class: ClassId,
    members: Members,
    public_only: bool,
) -> Completion<Vec<MethodId>> {
    let wanted = |&id: &MethodId| {
        let Member { name, access, .. } = machine.vm.method(id);
        name != name!("<clinit>")
            && (name == name!("<init>")) == (members == Members::Constructors)
            && (!public_only || access.is_public())
    };
    let methods: Vec<_> = machine.vm.declared_methods(class).filter(wanted).collect();
    let types = |machine: &mut Machine| {
        let code = machine.code(class);
        let of_method = |&id: &MethodId| {
            let descriptor = MethodDescriptor::parse(machine.vm.method(id).descriptor.as_str()).into_iter();
            let own = descriptor
                .flat_map(|descriptor| descriptor.parameters().chain(descriptor.result()))
                .map(FieldType::as_str);
            let thrown =
                code.iter().flat_map(move |code| code.declared_exceptions.get(usize::from(id.index))).flatten();
            own.chain(thrown.map(|class| Name::new(&format!("L{class};")).as_str()))
        };
        methods.iter().flat_map(of_method).collect()
    };
    load_signatures(machine, class, members, public_only, types)?;
    Ok(methods)
}

fn load_signatures(
    machine: &mut Machine,
    class: ClassId,
    members: Members,
    public_only: bool,
    types: impl FnOnce(&mut Machine) -> Vec<&'static str>,
) -> Completion<()> {
    if machine.is_followed(class) && !machine.jdk.caches.reflected.contains(&(class, members, public_only)) {
        let types = types(machine);
        let loaded = machine
            .vm
            .link(class)
            .and_then(|()| types.iter().try_for_each(|one| machine.vm.load_type(class, one).map(drop)));
        machine.or_throw(loaded)?;
        machine.jdk.caches.reflected.insert((class, members, public_only));
    }
    Ok(())
}

/// The class, and with `inherited` all its supertypes.
fn searched_types(machine: &Machine, class: ClassId, inherited: bool) -> Vec<ClassId> {
    let all = machine.vm.supertypes(class);
    all.take(if inherited { usize::MAX } else { 1 }).collect()
}

pub(super) fn class_method(machine: &mut Machine, call: &Call, class: ClassId) -> Completion {
    let public_only = !call.name.contains("Declared");
    match call.name {
        "newInstance" => {
            declared_methods(machine, class, Members::Constructors, false)?;
            match machine.vm.declared_method(class, name!("<init>"), name!("()V")) {
                Some(constructor) => construct(machine, constructor, Vec::new()),
                None => machine
                    .throw_new("java/lang/InstantiationException", Some(&machine.vm.class(class).name().dotted())),
            }
        }
        "getConstructor" | "getDeclaredConstructor" => {
            find_method(machine, call, class, Some("<init>"), call.argument(1))
        }
        "getMethod" | "getDeclaredMethod" => {
            find_method(machine, call, class, call.argument(1).text(), call.argument(2))
        }
        "getField" | "getDeclaredField" => find_field(machine, call, class),
        "getDeclaredFields" => {
            let fields: Vec<_> =
                declared_fields(machine, class, false)?.into_iter().map(|field| field_object(machine, field)).collect();
            Ok(machine.array_of("[Ljava/lang/reflect/Field;", fields))
        }
        // The JVM lists methods in no fixed order, so only their side effect is modelled.
        "getDeclaredMethods" | "getMethods" | "getDeclaredConstructors" | "getConstructors" => {
            let constructors = call.name.ends_with("Constructors");
            let members = if constructors { Members::Constructors } else { Members::Methods };
            for searched in searched_types(machine, class, public_only && !constructors) {
                declared_methods(machine, searched, members, public_only)?;
            }
            Ok(Value::SOMETHING)
        }
        _ => opaque::call(machine, call),
    }
}

fn find_method(machine: &mut Machine, call: &Call, class: ClassId, name: Option<&str>, types: Value) -> Completion {
    let types = if types.is_null() { Some(Vec::new()) } else { machine.heap.elements(types) };
    let types: Option<Vec<_>> = types.and_then(|types| types.into_iter().map(Value::class).collect());
    let (Some(name), Some(types)) = (name, types) else { return opaque::call(machine, call) };
    let constructors = name == "<init>";
    let members = if constructors { Members::Constructors } else { Members::Methods };
    let public_only = !call.name.contains("Declared");
    for searched in searched_types(machine, class, public_only && !constructors) {
        let methods = declared_methods(machine, searched, members, public_only)?;
        let named = methods.into_iter().filter(|&id| &*machine.vm.method(id).name == name).collect::<Vec<_>>();
        if let Some(method) = named.into_iter().find(|&id| parameter_classes(machine, id).as_ref() == Some(&types)) {
            let kind = if constructors { "java/lang/reflect/Constructor" } else { "java/lang/reflect/Method" };
            return Ok(jdk_object(machine, kind, Native::Method(method)));
        }
    }
    let separator = if machine.vm.world().jdk().release() < 17 { ", " } else { "," };
    let listed: Vec<_> = types.iter().map(|&one| machine.vm.class(one).name().dotted()).collect();
    let message = format!("{}.{name}({})", machine.vm.class(class).name().dotted(), listed.join(separator));
    member_not_found(machine, "java.lang.NoSuchMethodException", class, name, "()V", message)
}

fn parameter_classes(machine: &mut Machine, method: MethodId) -> Option<Vec<ClassId>> {
    let descriptor = MethodDescriptor::parse(machine.vm.method(method).descriptor.as_str()).ok()?;
    descriptor.parameters().map(|one| machine.vm.load_type(method.class, one.as_str()).ok()).collect()
}

fn find_field(machine: &mut Machine, call: &Call, class: ClassId) -> Completion {
    let Some(name) = call.argument(1).text() else { return opaque::call(machine, call) };
    let public_only = call.name == "getField";
    for searched in searched_types(machine, class, public_only) {
        if let Some(field) =
            declared_fields(machine, searched, public_only)?.into_iter().find(|&id| &*machine.vm.field(id).name == name)
        {
            return Ok(field_object(machine, field));
        }
    }
    member_not_found(machine, "java.lang.NoSuchFieldException", class, name, "Ljava/lang/Object;", name.to_owned())
}

fn member_not_found(
    machine: &mut Machine,
    exception: &str,
    class: ClassId,
    name: &str,
    descriptor: &str,
    message: String,
) -> Completion {
    let owner = machine.vm.origin(class);
    let user = machine.stack.caller().map(|caller| machine.vm.origin(caller));
    let member = MemberRef::new(owner.name, Name::new(name), Name::new(descriptor));
    machine.fail(Failure::new(Exception::named(exception), message, Cause::MissingMember { member, owner, user }))
}

fn field_object(machine: &mut Machine, field: FieldId) -> Value {
    jdk_object(machine, "java/lang/reflect/Field", Native::Field(field))
}

pub(super) fn construct(machine: &mut Machine, constructor: MethodId, arguments: Vec<Value>) -> Completion {
    if machine.vm.class(constructor.class).summary.access.is_abstract() {
        return machine.throw_new("java/lang/InstantiationException", None);
    }
    let object = Value::Object(machine.new_instance(constructor.class)?);
    machine.call_method(constructor, [vec![object], arguments].concat()).map(|_| object)
}

/// What `Method`, `Constructor` and `Field` have in common; `None` if the call is none of that.
fn member_method(machine: &mut Machine, call: &Call, class: ClassId, member: Member) -> Option<Completion> {
    Some(match call.name {
        "getName" if !member.name.starts_with('<') => Ok(Value::literal(&member.name)),
        "getDeclaringClass" => Ok(Value::Class(class)),
        "getModifiers" => Ok(Value::Int(i32::from(member.access.bits()))),
        "isSynthetic" => Ok(Value::boolean(member.access.is_synthetic())),
        "setAccessible" if call.argument(1) == Value::Int(0) => VOID,
        "setAccessible" => match set_accessible::opening_failure(machine, class, member) {
            Some(failure) => machine.fail(failure),
            None => VOID,
        },
        "trySetAccessible" => Ok(Value::boolean(set_accessible::opening_failure(machine, class, member).is_none())),
        _ => return None,
    })
}

pub(super) fn reflected_method(machine: &mut Machine, call: &Call, method: MethodId) -> Completion {
    let member = machine.vm.method(method);
    if let Some(completion) = member_method(machine, call, method.class, member) {
        return completion;
    }
    if !matches!(call.name, "invoke" | "newInstance") {
        return opaque::call(machine, call);
    }
    let descriptor = MethodDescriptor::parse(member.descriptor.as_str()).or_undecodable()?;
    let array = *call.arguments.last().or_undecodable()?;
    let given = machine.heap.elements(array).unwrap_or_default().into_iter().chain(std::iter::repeat(Value::UNKNOWN));
    let object = object_type()?;
    let arguments: Vec<_> = given.zip(descriptor.parameters()).map(|(value, to)| adapt(value, object, to)).collect();
    machine.initialise_class(method.class)?;
    let wrapper = Wrapper::new("java/lang/reflect/InvocationTargetException", Wraps::Everything);
    let result = machine.wrap_thrown(wrapper, |machine| match call.name {
        "newInstance" => construct(machine, method, arguments),
        _ if member.access.is_static() => machine.call_method(method, arguments),
        _ => machine.invoke(
            MemberUse::InvokeVirtual,
            ResolvedMethod::new(method),
            [vec![call.argument(1)], arguments].concat(),
        ),
    })?;
    match descriptor.result() {
        Some(returned) => Ok(adapt(result, returned, object)),
        None => Ok(if call.name == "invoke" { Value::Null } else { result }),
    }
}

pub(super) fn reflected_field(machine: &mut Machine, call: &Call, field: FieldId) -> Completion {
    let member = machine.vm.field(field);
    if let Some(completion) = member_method(machine, call, field.class, member) {
        return completion;
    }
    let declared = FieldType::parse(member.descriptor.as_str()).or_undecodable()?;
    let is_static = member.access.is_static();
    if is_static && (call.name == "get" || call.name.starts_with("set")) {
        machine.initialise_class(field.class)?;
    }
    match call.name {
        "get" => {
            let value =
                if is_static { machine.get_static(field) } else { machine.get_field(call.argument(1), field)? };
            Ok(adapt(value, declared, object_type()?))
        }
        name if name.starts_with("set") => {
            let stores_reference = name == "set" && declared.kind() == Kind::Reference;
            let value = if stores_reference { call.argument(2) } else { Value::UNKNOWN };
            if is_static {
                machine.put_static(field, value)
            } else {
                machine.put_field(call.argument(1), field, value)?
            }
            VOID
        }
        _ => opaque::call(machine, call),
    }
}
