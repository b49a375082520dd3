//! What a container or launcher does with a program: load, construct and call.
//!
//! Each method only says whether it can complete normally. What it throws is among [`Machine::take_escapes`].

use loader::{Cause, ClassId, Exception, Failure, LoaderId, MemberUse, MethodId, ResolvedMethod, Vm, name};

use crate::completion::Completion;
use crate::engine::{events, unknown_receivers};
use crate::models::reflection::{self, Members};
use crate::models::{collections, drivers, retention, services};
use crate::state::{Collection, Doubted, Native, RegionId, Shape, Value};
use crate::{DoubtKind, Instance, Machine, Trigger};

impl Machine {
    /// Runs `work` as something that may or may not happen: what it writes is not relied on afterwards. With `surely`,
    /// it is followed as closely as a sure path.
    pub fn perhaps<T>(&mut self, surely: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let doubt = if surely { None } else { Some(Doubted { kind: DoubtKind::Branch, site: None }) };
        self.heap.region = self.heap.regions.fork(RegionId::ROOT, doubt);
        let result = work(self);
        self.heap.region = RegionId::ROOT;
        result
    }

    /// Runs `work` for the application of `loader`, on a thread that lives on. Its context loader is the one that it
    /// was left with, or else `loader` for the time being.
    pub fn on_thread<T>(&mut self, thread: &str, loader: LoaderId, work: impl FnOnce(&mut Self) -> T) -> T {
        self.enter(loader);
        retention::on_named_thread(self, thread, work)
    }

    /// Runs `load`, which asks for a class by its name.
    pub fn by_name<T>(&mut self, load: impl FnOnce(&mut Vm) -> T) -> T {
        events::note_milestones(self, Trigger::Use);
        let result = load(&mut self.vm);
        events::note_milestones(self, Trigger::ByName);
        result
    }

    /// Throws a failure, such as one of the container's own making, to be taken with the other escapes.
    pub fn raise(&mut self, failure: Failure) {
        _ = self.fail::<()>(failure);
    }

    /// Initialises the class, and says whether that can succeed.
    pub fn initialise(&mut self, class: ClassId) -> bool {
        self.initialise_for(class, Trigger::ByName).is_ok()
    }

    /// `getDeclaredFields` and `getDeclaredMethods` on the class and its superclasses. Says whether they succeed.
    pub fn introspect(&mut self, class: ClassId) -> bool {
        let lineage: Vec<_> = self.vm.lineage(class).collect();
        lineage.iter().all(|&class| reflection::declared_fields(self, class, false).is_ok())
            && lineage.iter().all(|&class| reflection::declared_methods(self, class, Members::Methods, false).is_ok())
    }

    /// Makes an instance by reflection, with `constructor`, or the one that has no parameters, or else the only one.
    /// A container wraps what the constructor throws, and unwraps it for its log, so it is reported as it is.
    pub fn instantiate(&mut self, class: ClassId, constructor: Option<MethodId>) -> Option<Instance> {
        instantiate(self, class, constructor).ok().map(Instance)
    }

    /// The class of an instance.
    pub fn class_of_instance(&mut self, instance: Instance) -> Option<ClassId> {
        self.class_of(instance.0).map(|(class, _)| class)
    }

    /// Calls a method with unknown arguments, and says whether it can complete. With no instance, an instance method is
    /// called on an object of which nothing is known.
    pub fn call(&mut self, instance: Option<Instance>, method: MethodId) -> bool {
        let declared = self.vm.method(method);
        let (usage, receiver) = match instance {
            _ if declared.access.is_static() => (MemberUse::InvokeStatic, None),
            Some(instance) => (MemberUse::InvokeVirtual, Some(instance.0)),
            None if self.vm.class(method.class).summary.access.is_abstract() && self.initialise(method.class) => {
                (MemberUse::InvokeSpecial, Some(Value::SOMETHING))
            }
            None if self.initialise(method.class) => {
                (MemberUse::InvokeSpecial, Some(Value::Object(self.heap.stand_in(method.class, Native::None))))
            }
            None => return false,
        };
        self.invoke(usage, ResolvedMethod::new(method), self.unknown_arguments(receiver, method)).is_ok()
    }

    /// Calls a method whose first parameter is a set of classes, or null if there are none.
    pub fn call_with_classes(&mut self, instance: Instance, method: MethodId, classes: &[ClassId]) -> bool {
        let mut arguments = self.unknown_arguments(Some(instance.0), method);
        let set = Collection::of(Shape::Set, classes.iter().map(|&class| Value::Class(class)));
        let set = if classes.is_empty() { Value::Null } else { collections::new_object(self, set) };
        if let Some(first) = arguments.get_mut(1) {
            *first = set;
        }
        self.invoke(MemberUse::InvokeVirtual, ResolvedMethod::new(method), arguments).is_ok()
    }

    /// Does what the `java` launcher does with the main class: finds `main` by reflection, and calls it. Says whether
    /// there is such a method; what it throws is among the escapes.
    pub fn call_main(&mut self, class: ClassId, arguments: &[String]) -> bool {
        let main = find_main(&self.vm, class);
        if reflection::declared_methods(self, class, Members::Methods, true).is_err() {
            return true;
        }
        let Some(main) = main else { return false };
        _ = run_main(self, class, main, arguments);
        true
    }

    /// Tries each call on an unknown receiver on the instances that were made after it, until there are no new ones.
    pub fn revisit_unknown_receivers(&mut self) {
        unknown_receivers::revisit(self);
    }

    /// Iterates over `ServiceLoader.load(service)`, and gives the providers' classes unless that throws.
    pub fn look_up_service(&mut self, service: ClassId) -> Option<Vec<ClassId>> {
        let providers = services::load_all(self, service).ok()?;
        Some(providers.into_iter().filter_map(|provider| self.class_of_instance(Instance(provider))).collect())
    }

    /// Makes `DriverManager` search for drivers under the context loader, unless it has done so.
    pub fn search_for_drivers(&mut self) {
        drivers::search(self);
    }

    /// `DriverManager.getDriver(url)`, called by the current application. It gives `None` if that throws, and
    /// `Some(None)` if it is not known whether some driver accepts the URL.
    pub fn look_up_driver(&mut self, url: &str) -> Option<Option<ClassId>> {
        let driver = drivers::get_driver(self, url).ok()?;
        Some(self.class_of_instance(Instance(driver)))
    }
}

fn instantiate(machine: &mut Machine, class: ClassId, wanted: Option<MethodId>) -> Completion {
    let constructors = reflection::declared_methods(machine, class, Members::Constructors, false)?;
    if machine.vm.class(class).summary.access.is_abstract() {
        let cause = Cause::Incompatible { target: machine.vm.origin(class), user: None };
        return machine.fail(Failure::without_message(Exception::named("java.lang.InstantiationException"), cause));
    }
    let id = machine.new_instance(class)?;
    let object = Value::Object(id);
    let plain = machine.vm.declared_method(class, name!("<init>"), name!("()V"));
    let only = if let [only] = constructors[..] { Some(only) } else { None };
    match wanted.or(plain).or(only) {
        Some(constructor) => {
            _ = machine.call_method(constructor, machine.unknown_arguments(Some(object), constructor))?
        }
        None => machine.heap.object_mut(id).blank = true,
    }
    super::injection::forget_annotated_fields(machine, id);
    Ok(object)
}

fn find_main(vm: &Vm, class: ClassId) -> Option<MethodId> {
    let with_arguments = vm.lookup_method(class, name!("main"), name!("([Ljava/lang/String;)V"));
    if vm.world().jdk().release() < 25 {
        return with_arguments.filter(|&id| vm.method(id).access.is_public() && vm.method(id).access.is_static());
    }
    // From Java 25 on, `main` need not be public or static, nor have a parameter.
    let main = with_arguments.or_else(|| vm.lookup_method(class, name!("main"), name!("()V")));
    main.filter(|&id| !vm.method(id).access.is_private())
}

fn run_main(machine: &mut Machine, class: ClassId, main: MethodId, arguments: &[String]) -> Completion {
    machine.initialise_for(class, Trigger::ByName)?;
    let arguments: Vec<_> = arguments.iter().map(|argument| machine.heap.text(argument)).collect();
    let array = machine.array_of("[Ljava/lang/String;", arguments);
    if machine.vm.method(main).access.is_static() {
        return machine.call_method(main, vec![array]);
    }
    let instance = instantiate(machine, class, None)?;
    machine.call_method(main, vec![instance, array])
}
