//! What a framework does with an object by reflection, with arguments that come from its configuration.

use classfile::{FieldType, MethodDescriptor};
use deployment::{Argument, ObjectKey};
use loader::{ClassId, FieldId, MemberUse, MethodId, Name, ResolvedMethod};
use rustc_hash::FxHashMap;

use crate::engine::Completion;
use crate::state::{Collection, Native, Shape, Value};
use crate::{DoubtKind, Instance, Machine};

/// The managed objects that an application has made so far.
pub type Objects = FxHashMap<ObjectKey, Instance>;

const SETTING: Value = Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true };

impl Machine {
    /// Makes an instance with a constructor. Its annotated fields are unknown until they are assigned.
    pub fn construct_with(&mut self, constructor: MethodId, given: &[Argument], objects: &Objects) -> Option<Instance> {
        self.reflect_methods(constructor.class, true, false)?;
        let arguments = self.converted(constructor, given, objects)?;
        let object = self.new_instance(constructor.class)?;
        self.call_method(constructor, [vec![object], arguments].concat())?;
        self.inject_fields(object.object()?);
        Some(Instance(object))
    }

    /// Calls a method, which is static or else one of `receiver`, and gives its result unless it cannot complete.
    pub fn call_with(
        &mut self,
        receiver: Option<Instance>,
        method: MethodId,
        given: &[Argument],
        objects: &Objects,
    ) -> Option<Instance> {
        let mut arguments = self.converted(method, given, objects)?;
        let usage = if self.vm.method(method).access.is_static() {
            MemberUse::InvokeStatic
        } else {
            arguments.insert(0, receiver?.0);
            MemberUse::InvokeVirtual
        };
        let result = self.invoke(usage, ResolvedMethod::new(method), arguments)?;
        // A factory that may give null instead gives this object wherever it matters.
        let mut alternatives = self.heap.alternatives(result);
        alternatives.retain(|one| !one.is_null());
        Some(Instance(if let [only] = alternatives[..] { only } else { result }))
    }

    /// Some instance of a class, whose fields are unknown.
    pub fn some_instance(&mut self, class: ClassId) -> Option<Instance> {
        self.new_instance(class)?;
        Some(Instance(Value::Object(self.stand_in(class, Native::None))))
    }

    /// Sets the field of this name, if the object has one. Gives `None` if the value does not fit.
    pub fn assign(&mut self, instance: Instance, name: Name, given: &Argument, objects: &Objects) -> Option<()> {
        let Some(field) = self.instance_fields(instance).into_iter().find(|&id| self.vm.field(id).name == name) else {
            return Some(());
        };
        let wanted = FieldType::parse(self.vm.field(field).descriptor.as_str()).ok()?;
        let value = self.convert_argument(given, wanted, field.class, objects)?;
        self.put_field(instance.0, field, value)
    }

    /// Lets each field that has a setter hold what configuration may have put there, beside its default.
    pub fn configure(&mut self, instance: Instance) {
        for field in self.instance_fields(instance) {
            let member = self.vm.field(field);
            let is_its_setter = |id: MethodId| {
                let property = self.vm.method(id).name.as_str().strip_prefix("set");
                property.is_some_and(|property| property.eq_ignore_ascii_case(&member.name))
            };
            if self.vm.declared_methods(field.class).any(is_its_setter) {
                let default = self.get_field(instance.0, field).unwrap_or(Value::UNKNOWN);
                let is_flag = member.descriptor.len() == 1;
                let value = self.heap.join(default, Value::UNKNOWN, is_flag.then_some(DoubtKind::Setting));
                self.put_field(instance.0, field, value);
            }
        }
    }

    fn instance_fields(&mut self, instance: Instance) -> Vec<FieldId> {
        let Some(class) = self.class_of_instance(instance) else { return Vec::new() };
        let lineage = self.vm.lineage(class).filter(|&class| self.is_followed(class));
        let fields = lineage.flat_map(|class| self.vm.declared_fields(class));
        fields.filter(|&field| !self.vm.field(field).access.is_static()).collect()
    }

    fn converted(&mut self, method: MethodId, given: &[Argument], objects: &Objects) -> Option<Vec<Value>> {
        let descriptor = MethodDescriptor::parse(self.vm.method(method).descriptor.as_str()).ok()?;
        let given = given.iter().chain(std::iter::repeat(&Argument::Unknown));
        let pairs = descriptor.parameters().zip(given);
        pairs.map(|(wanted, argument)| self.convert_argument(argument, wanted, method.class, objects)).collect()
    }

    /// `argument` as a value of the type `wanted`, which the class `user` names.
    fn convert_argument(
        &mut self,
        argument: &Argument,
        wanted: FieldType<'_>,
        user: ClassId,
        objects: &Objects,
    ) -> Completion {
        Some(match argument {
            Argument::Unknown if wanted.class_name() == Some("java/lang/ClassLoader") => Value::of_loader(self.tenant),
            Argument::Unknown => Value::SOMETHING,
            Argument::Setting => SETTING,
            Argument::Null => Value::Unset,
            Argument::Text(text) => self.convert_text(text, wanted, user),
            Argument::Element(element) => self.dom_element(element.clone()),
            Argument::Object(key) => match objects.get(key) {
                Some(instance) => self.fitted(instance.0, wanted, user)?,
                None => Value::SOMETHING,
            },
            Argument::Several { items, open } => {
                let element = wanted.component().or(FieldType::parse("Ljava/lang/Object;").ok())?;
                let mut values = Vec::new();
                for item in items {
                    // The type of a list's elements is not known, so a text may stand for anything.
                    let is_untyped_text = matches!(item, Argument::Text(_)) && wanted.component().is_none();
                    let item = if is_untyped_text { &Argument::Unknown } else { item };
                    values.push(self.convert_argument(item, element, user, objects)?);
                }
                self.container_of(values, *open, wanted, user)
            }
            Argument::Stub(results) => self.stub_of(results, wanted, user, objects)?,
            Argument::Pairs(pairs) => self.map_of(pairs, wanted, user, objects)?,
        })
    }

    /// The object, if it is of the type. To be of another class with the type's name is a failure.
    fn fitted(&mut self, value: Value, wanted: FieldType<'_>, user: ClassId) -> Completion {
        let (Ok(class), Some((actual, _))) = (self.vm.load_type(user, wanted.as_str()), self.class_of(value)) else {
            return Some(Value::SOMETHING);
        };
        if self.vm.is_subtype(actual, class) {
            Some(value)
        } else if self.has_namesake(actual, class) {
            self.fail(self.vm.cast_failure(actual, class))
        } else {
            Some(Value::SOMETHING)
        }
    }

    fn container_of(&mut self, values: Vec<Value>, open: bool, wanted: FieldType<'_>, user: ClassId) -> Value {
        let shape = match wanted.class_name() {
            Some("java/util/Set") => Shape::Set,
            Some("java/util/List" | "java/util/Collection" | "java/lang/Iterable") => Shape::List,
            Some("java/util/stream/Stream") => {
                return self.new_stream(Collection { exact: !open, open, ..Collection::of(Shape::List, values) });
            }
            None if wanted.component().is_some() && !open => {
                let Ok(class) = self.vm.load_type(user, wanted.as_str()) else { return Value::SOMETHING };
                return self
                    .allocate(class, Native::Array(Some(values.into_iter().map(crate::state::Cell::new).collect())));
            }
            _ => return Value::SOMETHING,
        };
        self.collection_object(Collection { exact: !open, open, ..Collection::of(shape, values) })
    }

    fn stub_of(
        &mut self,
        results: &[(Name, Argument)],
        wanted: FieldType<'_>,
        user: ClassId,
        objects: &Objects,
    ) -> Completion {
        let Ok(interface) = self.vm.load_type(user, wanted.as_str()) else { return Some(Value::SOMETHING) };
        let mut values = Vec::new();
        for method in self.vm.declared_methods(interface).map(|id| self.vm.method(id)).collect::<Vec<_>>() {
            let given = results.iter().find(|result| result.0 == method.name);
            if let Some(((_, given), result)) = given.zip(method.descriptor.as_str().strip_prefix("()")) {
                let value = self.convert_argument(given, FieldType::parse(result).ok()?, user, objects)?;
                values.push((method.name, value));
            }
        }
        Some(self.allocate(interface, Native::Stub(values.into())))
    }

    fn map_of(
        &mut self,
        pairs: &[(String, Argument)],
        wanted: FieldType<'_>,
        user: ClassId,
        objects: &Objects,
    ) -> Completion {
        let Some(class @ ("java/util/Map" | "java/util/Properties")) = wanted.class_name() else {
            return Some(Value::SOMETHING);
        };
        let mut map = Collection::of(Shape::Map, []);
        for (key, value) in pairs {
            let value = self.convert_argument(value, FieldType::parse("Ljava/lang/Object;").ok()?, user, objects)?;
            map.entries.push((self.text(key), value));
        }
        Some(self.jdk_object(class, Native::Collection(map)))
    }

    fn convert_text(&mut self, text: &str, wanted: FieldType<'_>, user: ClassId) -> Value {
        let flag = || ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text.trim()));
        let converted = match wanted.as_str() {
            "Ljava/lang/String;" | "Ljava/lang/Object;" | "Ljava/lang/CharSequence;" => Some(self.text(text)),
            "Z" => flag().map(|flag| Value::Int(flag as i32)),
            "Ljava/lang/Boolean;" => flag().map(|flag| Value::Int(flag as i32).boxed(b'Z')),
            "I" => text.trim().parse().ok().map(Value::Int),
            "J" => text.trim().parse().ok().map(Value::Long),
            "Ljava/lang/Class;" => self.vm.load(self.tenant, Name::from_dotted(text.trim())).ok().map(Value::Class),
            "[Ljava/lang/String;" => {
                let parts: Vec<_> = text.split(',').map(|part| self.text(part.trim())).collect();
                Some(self.array_of("[Ljava/lang/String;", parts))
            }
            other => self.vm.load_type(user, other).ok().and_then(|class| self.constant_named(class, text.trim())),
        };
        converted.unwrap_or(Value::SOMETHING)
    }

    /// The constant of an enum, in whatever case its name is written.
    fn constant_named(&mut self, class: ClassId, name: &str) -> Option<Value> {
        let is_it = |&id: &FieldId| {
            let field = self.vm.field(id);
            field.access.is_enum() && field.name.eq_ignore_ascii_case(&name.replace('-', "_"))
        };
        let field = self.vm.declared_fields(class).find(is_it)?;
        self.initialise_class(class)?;
        Some(self.get_static(field))
    }
}
