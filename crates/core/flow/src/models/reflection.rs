//! Reflection on fields, methods and constructors, which loads the types in their signatures.

use classfile::{FieldType, Kind, MethodDescriptor};
use loader::{
    Cause, ClassId, Exception, Failure, FieldId, Member, MemberRef, MemberUse, MethodId, Name, ResolvedMethod, name,
};

use super::DONE;
use crate::Machine;
use crate::engine::{Call, Completion, adapt};
use crate::state::{Native, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Members {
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

fn object_type() -> Option<FieldType<'static>> {
    FieldType::parse("Ljava/lang/Object;").ok()
}

impl Machine {
    pub(crate) fn reflect_fields(&mut self, class: ClassId, public_only: bool) -> Option<Vec<FieldId>> {
        let is_hidden = self.vm.world().jdk().release() >= 12
            && FIELDS_HIDDEN_FROM_12.contains(&self.vm.class(class).name().as_str());
        let wanted = |&field: &FieldId| !is_hidden && (!public_only || self.vm.field(field).access.is_public());
        let fields: Vec<_> = self.vm.declared_fields(class).filter(wanted).collect();
        let types =
            |machine: &mut Self| fields.iter().map(|&field| machine.vm.field(field).descriptor.as_str()).collect();
        self.load_signatures(class, Members::Fields, public_only, types)?;
        Some(fields)
    }

    pub(crate) fn reflect_methods(
        &mut self,
        class: ClassId,
        constructors: bool,
        public_only: bool,
    ) -> Option<Vec<MethodId>> {
        let wanted = |&id: &MethodId| {
            let Member { name, access, .. } = self.vm.method(id);
            name != name!("<clinit>")
                && (name == name!("<init>")) == constructors
                && (!public_only || access.is_public())
        };
        let methods: Vec<_> = self.vm.declared_methods(class).filter(wanted).collect();
        let types = |machine: &mut Self| {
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
        self.load_signatures(
            class,
            if constructors { Members::Constructors } else { Members::Methods },
            public_only,
            types,
        )?;
        Some(methods)
    }

    fn load_signatures(
        &mut self,
        class: ClassId,
        members: Members,
        public_only: bool,
        types: impl FnOnce(&mut Self) -> Vec<&'static str>,
    ) -> Option<()> {
        if self.is_followed(class) && !self.jdk.reflected.contains(&(class, members, public_only)) {
            let types = types(self);
            let loaded = self
                .vm
                .link(class)
                .and_then(|()| types.iter().try_for_each(|one| self.vm.load_type(class, one).map(drop)));
            self.succeed(loaded)?;
            self.jdk.reflected.insert((class, members, public_only));
        }
        Some(())
    }

    /// The class, and with `inherited` all its supertypes.
    fn searched_types(&self, class: ClassId, inherited: bool) -> Vec<ClassId> {
        let all = self.vm.supertypes(class);
        all.take(if inherited { usize::MAX } else { 1 }).collect()
    }

    pub(super) fn reflect_on_class(&mut self, call: &Call, class: ClassId) -> Completion {
        let public_only = !call.name.contains("Declared");
        match call.name {
            "newInstance" => {
                self.reflect_methods(class, true, false)?;
                match self.vm.declared_method(class, name!("<init>"), name!("()V")) {
                    Some(constructor) => self.construct(constructor, Vec::new()),
                    None => {
                        self.throw_new("java/lang/InstantiationException", Some(&self.vm.class(class).name().dotted()))
                    }
                }
            }
            "getConstructor" | "getDeclaredConstructor" => {
                self.find_method(call, class, Some("<init>"), call.argument(1))
            }
            "getMethod" | "getDeclaredMethod" => {
                self.find_method(call, class, call.argument(1).text(), call.argument(2))
            }
            "getField" | "getDeclaredField" => self.find_field(call, class),
            "getDeclaredFields" => {
                let fields: Vec<_> =
                    self.reflect_fields(class, false)?.into_iter().map(|field| self.field_object(field)).collect();
                Some(self.array_of("[Ljava/lang/reflect/Field;", fields))
            }
            // The JVM lists methods in no fixed order, so only their side effect is modelled.
            "getDeclaredMethods" | "getMethods" | "getDeclaredConstructors" | "getConstructors" => {
                let constructors = call.name.ends_with("Constructors");
                for searched in self.searched_types(class, public_only && !constructors) {
                    self.reflect_methods(searched, constructors, public_only)?;
                }
                Some(Value::SOMETHING)
            }
            _ => self.opaque(call),
        }
    }

    fn find_method(&mut self, call: &Call, class: ClassId, name: Option<&str>, types: Value) -> Completion {
        let types = if types.is_null() { Some(Vec::new()) } else { self.elements(types) };
        let types: Option<Vec<_>> = types.and_then(|types| types.into_iter().map(Value::class).collect());
        let (Some(name), Some(types)) = (name, types) else { return self.opaque(call) };
        let (constructors, public_only) = (name == "<init>", !call.name.contains("Declared"));
        for searched in self.searched_types(class, public_only && !constructors) {
            let methods = self.reflect_methods(searched, constructors, public_only)?;
            let named = methods.into_iter().filter(|&id| &*self.vm.method(id).name == name).collect::<Vec<_>>();
            if let Some(method) = named.into_iter().find(|&id| self.parameter_classes(id).as_ref() == Some(&types)) {
                let kind = if constructors { "java/lang/reflect/Constructor" } else { "java/lang/reflect/Method" };
                return Some(self.jdk_object(kind, Native::Method(method)));
            }
        }
        let separator = if self.vm.world().jdk().release() < 17 { ", " } else { "," };
        let listed: Vec<_> = types.iter().map(|&one| self.vm.class(one).name().dotted()).collect();
        let message = format!("{}.{name}({})", self.vm.class(class).name().dotted(), listed.join(separator));
        self.member_not_found("java.lang.NoSuchMethodException", class, name, "()V", message)
    }

    fn parameter_classes(&mut self, method: MethodId) -> Option<Vec<ClassId>> {
        let descriptor = MethodDescriptor::parse(self.vm.method(method).descriptor.as_str()).ok()?;
        descriptor.parameters().map(|one| self.vm.load_type(method.class, one.as_str()).ok()).collect()
    }

    fn find_field(&mut self, call: &Call, class: ClassId) -> Completion {
        let Some(name) = call.argument(1).text() else { return self.opaque(call) };
        let public_only = call.name == "getField";
        for searched in self.searched_types(class, public_only) {
            if let Some(field) =
                self.reflect_fields(searched, public_only)?.into_iter().find(|&id| &*self.vm.field(id).name == name)
            {
                return Some(self.field_object(field));
            }
        }
        self.member_not_found("java.lang.NoSuchFieldException", class, name, "Ljava/lang/Object;", name.to_owned())
    }

    fn member_not_found(
        &mut self,
        exception: &str,
        class: ClassId,
        name: &str,
        descriptor: &str,
        message: String,
    ) -> Completion {
        let (owner, user) = (self.vm.origin(class), self.caller().map(|caller| self.vm.origin(caller)));
        let member = MemberRef::new(owner.name, Name::new(name), Name::new(descriptor));
        self.fail(Failure::new(Exception::named(exception), message, Cause::MissingMember { member, owner, user }))
    }

    fn field_object(&mut self, field: FieldId) -> Value {
        self.jdk_object("java/lang/reflect/Field", Native::Field(field))
    }

    pub(super) fn construct(&mut self, constructor: MethodId, arguments: Vec<Value>) -> Completion {
        if self.vm.class(constructor.class).summary.access.is_abstract() {
            return self.throw_new("java/lang/InstantiationException", None);
        }
        let object = self.new_instance(constructor.class)?;
        self.call_method(constructor, [vec![object], arguments].concat()).map(|_| object)
    }

    /// What `Method`, `Constructor` and `Field` have in common; `None` if the call is none of that.
    fn member_method(&mut self, call: &Call, class: ClassId, member: Member) -> Option<Completion> {
        Some(match call.name {
            "getName" if !member.name.starts_with('<') => Some(Value::literal(&member.name)),
            "getDeclaringClass" => Some(Value::Class(class)),
            "getModifiers" => Some(Value::Int(i32::from(member.access.bits()))),
            "isSynthetic" => Some(Value::boolean(member.access.is_synthetic())),
            "setAccessible" if call.argument(1) == Value::Int(0) => DONE,
            "setAccessible" => match self.opening_failure(class, member) {
                Some(failure) => self.fail(failure),
                None => DONE,
            },
            "trySetAccessible" => Some(Value::boolean(self.opening_failure(class, member).is_none())),
            _ => return None,
        })
    }

    pub(super) fn reflected_method(&mut self, call: &Call, method: MethodId) -> Completion {
        let member = self.vm.method(method);
        if let Some(completion) = self.member_method(call, method.class, member) {
            return completion;
        }
        if !matches!(call.name, "invoke" | "newInstance") {
            return self.opaque(call);
        }
        let descriptor = MethodDescriptor::parse(member.descriptor.as_str()).ok()?;
        let array = *call.arguments.last()?;
        let given = self.elements(array).unwrap_or_default().into_iter().chain(std::iter::repeat(Value::UNKNOWN));
        let arguments = given.zip(descriptor.parameters()).map(|(value, to)| Some(adapt(value, object_type()?, to)));
        let arguments = arguments.collect::<Option<Vec<_>>>()?;
        self.initialise_class(method.class)?;
        let result = self.wrap_thrown(
            ("java/lang/reflect/InvocationTargetException", None),
            None,
            |_, _| true,
            |machine| match call.name {
                "newInstance" => machine.construct(method, arguments),
                _ if member.access.is_static() => machine.call_method(method, arguments),
                _ => machine.invoke(
                    MemberUse::InvokeVirtual,
                    ResolvedMethod::new(method),
                    [vec![call.argument(1)], arguments].concat(),
                ),
            },
        )?;
        match descriptor.result() {
            Some(returned) => Some(adapt(result, returned, object_type()?)),
            None => Some(if call.name == "invoke" { Value::Null } else { result }),
        }
    }

    pub(super) fn reflected_field(&mut self, call: &Call, field: FieldId) -> Completion {
        let member = self.vm.field(field);
        if let Some(completion) = self.member_method(call, field.class, member) {
            return completion;
        }
        let declared = FieldType::parse(member.descriptor.as_str()).ok()?;
        let is_static = member.access.is_static();
        if is_static && (call.name == "get" || call.name.starts_with("set")) {
            self.initialise_class(field.class)?;
        }
        match call.name {
            "get" => {
                let value = if is_static { self.get_static(field) } else { self.get_field(call.argument(1), field)? };
                Some(adapt(value, declared, object_type()?))
            }
            name if name.starts_with("set") => {
                let is_exact = name == "set" && declared.kind() == Kind::Reference;
                let value = if is_exact { call.argument(2) } else { Value::UNKNOWN };
                if is_static {
                    self.put_static(field, value)
                } else {
                    self.put_field(call.argument(1), field, value)?
                }
                DONE
            }
            _ => self.opaque(call),
        }
    }
}
