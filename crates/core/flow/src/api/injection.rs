//! What a framework does with an object by reflection, with arguments that come from its configuration.

use classfile::{FieldType, MethodDescriptor};
use deployment::{Argument, ObjectKey};
use loader::{ClassId, FieldId, MemberUse, MethodId, Name, ResolvedMethod};
use rustc_hash::FxHashMap;

use crate::completion::{Completion, OrUndecodable};
use crate::models::{collections, dom, jdk_object, reflection, streams};
use crate::state::{Cell, Collection, Native, ObjectId, Shape, Slot, Value, setting_if};
use crate::{DoubtKind, Instance, Machine};

/// The managed objects that an application has made so far.
pub type Objects = FxHashMap<ObjectKey, Instance>;

const OBJECT: &str = "Ljava/lang/Object;";

impl Machine {
    /// Makes an instance with a constructor. Its annotated fields are unknown until they are assigned.
    pub fn construct_with(&mut self, constructor: MethodId, given: &[Argument], objects: &Objects) -> Option<Instance> {
        reflection::declared_methods(self, constructor.class, reflection::Members::Constructors, false).ok()?;
        let mut arguments = converted_arguments(self, constructor, given, objects).ok()?;
        let id = self.new_instance(constructor.class).ok()?;
        arguments.insert(0, Value::Object(id));
        self.call_method(constructor, arguments).ok()?;
        forget_annotated_fields(self, id);
        Some(Instance(Value::Object(id)))
    }

    /// Calls a method, which is static or else one of `receiver`, and gives its result unless it cannot complete.
    pub fn call_with(
        &mut self,
        receiver: Option<Instance>,
        method: MethodId,
        given: &[Argument],
        objects: &Objects,
    ) -> Option<Instance> {
        let mut arguments = converted_arguments(self, method, given, objects).ok()?;
        let usage = if self.vm.method(method).access.is_static() {
            MemberUse::InvokeStatic
        } else {
            arguments.insert(0, receiver?.0);
            MemberUse::InvokeVirtual
        };
        let result = self.invoke(usage, ResolvedMethod::new(method), arguments).ok()?;
        // A factory that may give null instead gives this object wherever it matters.
        Some(Instance(if let [only] = self.heap.non_null_alternatives(result)[..] { only } else { result }))
    }

    /// Some instance of a class, whose fields are unknown.
    pub fn some_instance(&mut self, class: ClassId) -> Option<Instance> {
        self.new_instance(class).ok()?;
        Some(Instance(Value::Object(self.heap.stand_in(class, Native::None))))
    }

    /// Sets the field of this name, if the object has one. Gives `None` if the value does not fit.
    pub fn assign(&mut self, instance: Instance, name: Name, given: &Argument, objects: &Objects) -> Option<()> {
        let Some(field) = instance_fields(self, instance).into_iter().find(|&id| self.vm.field(id).name == name) else {
            return Some(());
        };
        let wanted = FieldType::parse(self.vm.field(field).descriptor.as_str()).ok()?;
        let value = Converter { machine: self, user: field.class, objects }.convert(given, wanted).ok()?;
        self.put_field(instance.0, field, value).ok()
    }

    /// Lets each field that has a setter hold what configuration may have put there, beside its default.
    pub fn configure(&mut self, instance: Instance) {
        for field in instance_fields(self, instance) {
            let member = self.vm.field(field);
            let is_its_setter = |id: MethodId| {
                let property = self.vm.method(id).name.as_str().strip_prefix("set");
                property.is_some_and(|property| property.eq_ignore_ascii_case(&member.name))
            };
            if self.vm.declared_methods(field.class).any(is_its_setter) {
                let default = self.get_field(instance.0, field).unwrap_or(Value::UNKNOWN);
                let is_primitive = member.descriptor.len() == 1;
                let value = self.heap.join(default, Value::UNKNOWN, setting_if(is_primitive));
                _ = self.put_field(instance.0, field, value);
            }
        }
    }

    /// Makes each collection in the object's fields depend on a setting, once its items are no longer known.
    pub fn leave_collections_to_settings(&mut self, instance: Instance) {
        for field in instance_fields(self, instance) {
            if let Some(id) = self.get_field(instance.0, field).ok().and_then(Value::object) {
                self.heap.change_collection(id, |collection, _| collection.guarded = true);
            }
        }
    }
}

/// Makes the annotated fields of an object unknown, since whoever made it fills them in.
pub(super) fn forget_annotated_fields(machine: &mut Machine, id: ObjectId) {
    for class in machine.vm.lineage(machine.heap.object(id).class).collect::<Vec<_>>() {
        let Some(code) = machine.code(class) else { continue };
        for (field, _) in machine.vm.declared_fields(class).zip(&code.fields).filter(|(_, facts)| facts.annotated) {
            let is_setting = matches!(&*machine.vm.field(field).descriptor, "Z" | "I" | "Ljava/lang/String;");
            let value = Value::tainted(setting_if(is_setting));
            machine.heap.set(id, Slot::Field(field), value, value);
        }
    }
}

fn instance_fields(machine: &mut Machine, instance: Instance) -> Vec<FieldId> {
    let Some(class) = machine.class_of_instance(instance) else { return Vec::new() };
    let lineage = machine.vm.lineage(class).filter(|&class| machine.is_followed(class));
    let fields = lineage.flat_map(|class| machine.vm.declared_fields(class));
    fields.filter(|&field| !machine.vm.field(field).access.is_static()).collect()
}

fn converted_arguments(
    machine: &mut Machine,
    method: MethodId,
    given: &[Argument],
    objects: &Objects,
) -> Completion<Vec<Value>> {
    let descriptor = MethodDescriptor::parse(machine.vm.method(method).descriptor.as_str()).or_undecodable()?;
    let mut converter = Converter { machine, user: method.class, objects };
    let given = given.iter().chain(std::iter::repeat(&Argument::Unknown));
    descriptor.parameters().zip(given).map(|(wanted, argument)| converter.convert(argument, wanted)).collect()
}

/// Turns what configuration says into values of the types that the class `user` names.
struct Converter<'a> {
    machine: &'a mut Machine,
    user: ClassId,
    objects: &'a Objects,
}

impl Converter<'_> {
    fn convert(&mut self, argument: &Argument, wanted: FieldType<'_>) -> Completion {
        Ok(match argument {
            Argument::Unknown if wanted.class_name() == Some("java/lang/ClassLoader") => {
                Value::of_loader(self.machine.application)
            }
            Argument::Unknown => Value::SOMETHING,
            Argument::Setting => Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true },
            Argument::Null => Value::Unset,
            Argument::Text(text) => self.text(text, wanted).unwrap_or(Value::SOMETHING),
            Argument::Element(element) => dom::new_element(self.machine, element.clone()),
            Argument::Object(key) => match self.objects.get(key) {
                Some(instance) => self.object(instance.0, wanted)?,
                None => Value::SOMETHING,
            },
            Argument::Several { items, open } => {
                let element = wanted.component().or(FieldType::parse(OBJECT).ok()).or_undecodable()?;
                let mut values = Vec::new();
                for item in items {
                    // The type of a list's elements is not known, so a text may stand for anything.
                    let is_untyped_text = matches!(item, Argument::Text(_)) && wanted.component().is_none();
                    let item = if is_untyped_text { &Argument::Unknown } else { item };
                    values.push(self.convert(item, element)?);
                }
                self.container(values, *open, wanted)
            }
            Argument::Stub(results) => self.stub(results, wanted)?,
            Argument::Pairs(pairs) => self.map(pairs, wanted)?,
        })
    }

    fn load(&mut self, wanted: FieldType<'_>) -> Option<ClassId> {
        self.machine.vm.load_type(self.user, wanted.as_str()).ok()
    }

    /// The object, if it is of the type. To be of another class with the type's name is a failure.
    fn object(&mut self, value: Value, wanted: FieldType<'_>) -> Completion {
        let Some((class, (actual, _))) = self.load(wanted).zip(self.machine.class_of(value)) else {
            return Ok(Value::SOMETHING);
        };
        if self.machine.vm.is_subtype(actual, class) {
            Ok(value)
        } else if self.machine.has_namesake(actual, class) {
            self.machine.fail(self.machine.vm.cast_failure(actual, class))
        } else {
            Ok(Value::SOMETHING)
        }
    }

    fn container(&mut self, values: Vec<Value>, open: bool, wanted: FieldType<'_>) -> Value {
        let collection = |shape, values: Vec<Value>| Collection { exact: !open, open, ..Collection::of(shape, values) };
        match wanted.class_name() {
            Some("java/util/Set") => collections::new_object(self.machine, collection(Shape::Set, values)),
            Some("java/util/List" | "java/util/Collection" | "java/lang/Iterable") => {
                collections::new_object(self.machine, collection(Shape::List, values))
            }
            Some("java/util/stream/Stream") => streams::new_stream(self.machine, collection(Shape::List, values)),
            None if wanted.component().is_some() && !open => {
                let Some(class) = self.load(wanted) else { return Value::SOMETHING };
                let cells = values.into_iter().map(Cell::new).collect();
                self.machine.heap.new_object(class, Native::Array(Some(cells)))
            }
            _ => Value::SOMETHING,
        }
    }

    fn stub(&mut self, results: &[(Name, Argument)], wanted: FieldType<'_>) -> Completion {
        let Some(interface) = self.load(wanted) else { return Ok(Value::SOMETHING) };
        let vm = &self.machine.vm;
        let methods: Vec<_> = vm.declared_methods(interface).map(|id| vm.method(id)).collect();
        let mut values = Vec::new();
        for method in methods {
            if let Some((_, given)) = results.iter().find(|result| result.0 == method.name)
                && let Some(result) = method.descriptor.as_str().strip_prefix("()")
            {
                values.push((method.name, self.convert(given, FieldType::parse(result).or_undecodable()?)?));
            }
        }
        Ok(self.machine.heap.new_object(interface, Native::Stub(values.into())))
    }

    fn map(&mut self, pairs: &[(String, Argument)], wanted: FieldType<'_>) -> Completion {
        let Some(class @ ("java/util/Map" | "java/util/Properties")) = wanted.class_name() else {
            return Ok(Value::SOMETHING);
        };
        let mut map = Collection::of(Shape::Map, []);
        for (key, value) in pairs {
            let value = self.convert(value, FieldType::parse(OBJECT).or_undecodable()?)?;
            map.entries.push((self.machine.heap.text(key), value));
        }
        Ok(jdk_object(self.machine, class, Native::Collection(map)))
    }

    /// `None` if the value is not known.
    fn text(&mut self, text: &str, wanted: FieldType<'_>) -> Option<Value> {
        let machine = &mut *self.machine;
        let flag = || ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text.trim()));
        match wanted.as_str() {
            "Ljava/lang/String;" | OBJECT | "Ljava/lang/CharSequence;" => Some(machine.heap.text(text)),
            "Z" => flag().map(|flag| Value::Int(flag as i32)),
            "Ljava/lang/Boolean;" => flag().map(|flag| Value::Int(flag as i32).boxed(b'Z')),
            "I" => text.trim().parse().ok().map(Value::Int),
            "J" => text.trim().parse().ok().map(Value::Long),
            "Ljava/lang/Class;" => {
                machine.vm.load(machine.application, Name::from_dotted(text.trim())).ok().map(Value::Class)
            }
            "[Ljava/lang/String;" => {
                let parts: Vec<_> = text.split(',').map(|part| machine.heap.text(part.trim())).collect();
                Some(machine.array_of("[Ljava/lang/String;", parts))
            }
            _ => self.load(wanted).and_then(|class| self.enum_constant(class, text.trim())),
        }
    }

    /// The constant of an enum, in whatever case its name is written.
    fn enum_constant(&mut self, class: ClassId, name: &str) -> Option<Value> {
        let is_it = |&id: &FieldId| {
            let field = self.machine.vm.field(id);
            field.access.is_enum() && field.name.eq_ignore_ascii_case(&name.replace('-', "_"))
        };
        let field = self.machine.vm.declared_fields(class).find(is_it)?;
        self.machine.initialise_class(class).ok()?;
        Some(self.machine.get_static(field))
    }
}
