//! What a container or launcher does with a program: load, construct, call, and collect what went wrong.

use classfile::{ClassFile, MethodDescriptor};
use loader::{
    Cause, ClassId, Exception, Failure, LoaderId, MemberUse, MethodId, Name, ResolvedMethod, Source, Vm, name,
};

use crate::engine::{MayThrow, Thrown};
use crate::machine::SourcePosition;
use crate::state::{Collection, Doubted, Native, RegionId, Shape, Site, Value};
use crate::{Doubt, DoubtKind, Escape, Frame, Machine, Observation};

/// An object of the program.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Instance(pub(crate) Value);

impl Machine {
    /// What has loaded so far.
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    /// What has loaded, at the end.
    pub fn into_vm(self) -> Vm {
        self.vm
    }

    /// For loading classes, and for adding loaders.
    pub fn vm_mut(&mut self) -> &mut Vm {
        &mut self.vm
    }

    /// Treats the classes of these sources as it treats the JDK's: calls into them give unknown values.
    pub fn never_follow(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.unfollowed.extend(sources);
    }

    /// Says which sources are the applications' own code.
    pub fn treat_as_own(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.own_code.extend(sources);
    }

    /// Runs what follows on behalf of the application with this loader, which is also the context loader.
    pub fn enter(&mut self, loader: LoaderId) {
        self.enter_with_context(loader, loader);
    }

    /// As [`enter`](Self::enter), for a container that runs the application under another context loader.
    pub fn enter_with_context(&mut self, loader: LoaderId, context: LoaderId) {
        self.tenant = loader;
        self.set_context_loader(Value::of_loader(context));
    }

    /// Allows `steps` more instructions, of which the first `unhurried` may go into following sure paths in full.
    pub fn allow_steps(&mut self, unhurried: u64, steps: u64) {
        (self.hurry_from, self.step_limit) = (self.steps.saturating_add(unhurried), self.steps.saturating_add(steps));
    }

    /// How many instructions have run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Runs `work` as something that may or may not happen: what it writes is not relied on afterwards. With `surely`,
    /// it is followed as closely as a sure path.
    pub fn perhaps<T>(&mut self, surely: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let doubt = Doubted { kind: DoubtKind::Branch, site: None };
        self.region = self.heap.regions.fork(RegionId::ROOT, Some(doubt).filter(|_| !surely));
        let result = work(self);
        self.region = RegionId::ROOT;
        result
    }

    /// Records a failure of the container's own making, to be taken with the other escapes.
    pub fn raise(&mut self, failure: Failure) {
        self.fail::<()>(failure);
    }

    /// Initialises the class, and says whether that can succeed.
    pub fn initialise(&mut self, class: ClassId) -> bool {
        self.initialise_for(class, crate::Trigger::ByName).is_some()
    }

    /// `getDeclaredFields` and `getDeclaredMethods` on the class and its superclasses. Says whether they succeed.
    pub fn introspect(&mut self, class: ClassId) -> bool {
        let lineage: Vec<_> = self.vm.lineage(class).collect();
        lineage.iter().all(|&class| self.reflect_fields(class, false).is_some())
            && lineage.iter().all(|&class| self.reflect_methods(class, false, false).is_some())
    }

    /// Makes an instance by reflection, with `constructor`, or the one that has no parameters, or else the only one.
    /// A container wraps what the constructor throws, and unwraps it for its log, so it is reported as it is.
    pub fn instantiate(&mut self, class: ClassId, constructor: Option<MethodId>) -> Option<Instance> {
        let constructors = self.reflect_methods(class, true, false)?;
        if self.vm.class(class).summary.access.is_abstract() {
            let cause = Cause::Incompatible { target: self.vm.origin(class), user: None };
            return self.fail(Failure::without_message(Exception::named("java.lang.InstantiationException"), cause));
        }
        let object = self.new_instance(class)?;
        let plain = constructor.or(self.vm.declared_method(class, name!("<init>"), name!("()V")));
        match plain.or(constructors.first().copied().filter(|_| constructors.len() == 1)) {
            Some(constructor) => {
                _ = self.call_method(constructor, self.unknown_arguments(Some(object), constructor))?
            }
            None => self.heap.object_mut(object.object()?).blank = true,
        }
        self.inject_fields(object.object()?);
        Some(Instance(object))
    }

    /// The class of an instance.
    pub fn class_of_instance(&mut self, instance: Instance) -> Option<ClassId> {
        self.class_of(instance.0).map(|class| class.0)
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
                (MemberUse::InvokeSpecial, Some(Value::Object(self.stand_in(method.class, Native::None))))
            }
            None => return false,
        };
        self.invoke(usage, ResolvedMethod::new(method), self.unknown_arguments(receiver, method)).is_some()
    }

    /// Calls a method whose first parameter is a set of classes, or null if there are none.
    pub fn call_with_classes(&mut self, instance: Instance, method: MethodId, classes: &[ClassId]) -> bool {
        let mut arguments = self.unknown_arguments(Some(instance.0), method);
        let set = Collection::of(Shape::Set, classes.iter().map(|&class| Value::Class(class)));
        let set = if classes.is_empty() { Value::Null } else { self.collection_object(set) };
        arguments.iter_mut().skip(1).take(1).for_each(|first| *first = set);
        self.invoke(MemberUse::InvokeVirtual, ResolvedMethod::new(method), arguments).is_some()
    }

    /// Does what the `java` launcher does with the main class: finds `main` by reflection, and calls it. Says whether
    /// there is such a method; what it throws is among the escapes.
    pub fn call_main(&mut self, class: ClassId, arguments: &[String]) -> bool {
        // From Java 25 on, `main` need not be public or static, nor have a parameter.
        let is_lenient = self.vm.world().jdk().release() >= 25;
        let descriptors = [name!("([Ljava/lang/String;)V"), name!("()V")];
        let mut candidates = descriptors.into_iter().take(1 + usize::from(is_lenient));
        let main =
            candidates.find_map(|descriptor| self.vm.lookup_method(class, name!("main"), descriptor)).filter(|&id| {
                let access = self.vm.method(id).access;
                if is_lenient { !access.is_private() } else { access.is_public() && access.is_static() }
            });
        if self.reflect_methods(class, false, true).is_none() {
            return true;
        }
        let Some(main) = main else { return false };
        if !self.initialise(class) {
            return true;
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.text(argument)).collect();
        let array = self.array_of("[Ljava/lang/String;", arguments);
        if self.vm.method(main).access.is_static() {
            self.call_method(main, vec![array]);
        } else if let Some(instance) = self.instantiate(class, None) {
            self.call_method(main, vec![instance.0, array]);
        }
        true
    }

    /// Whether the method has been followed for the current application.
    pub fn has_followed(&self, method: MethodId) -> bool {
        self.histories.contains_key(&(method, self.tenant))
    }

    pub(crate) fn unknown_arguments(&self, receiver: Option<Value>, method: MethodId) -> Vec<Value> {
        let descriptor = self.vm.method(method).descriptor;
        let parameters = MethodDescriptor::parse(&descriptor).map_or(0, |descriptor| descriptor.parameters().count());
        receiver.into_iter().chain(std::iter::repeat_n(Value::SOMETHING, parameters)).collect()
    }

    /// The failures that code has caught and carried on from, since the last call.
    pub fn take_caught(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.caught)
    }

    /// What has been sighted since the last call.
    pub fn take_observations(&mut self) -> Vec<Observation> {
        let observations = std::mem::take(&mut self.observations).into_iter().map(|seen| Observation {
            kind: seen.kind,
            route: seen.route.iter().map(|&site| self.frame(site)).collect(),
            context_loader: seen.context_loader,
            certain: seen.certain,
        });
        observations.collect()
    }

    /// The failures that nothing has caught, since the last call. An exact run gives every exception.
    pub fn take_escapes(&mut self) -> Vec<Escape> {
        self.may_throw = MayThrow::No;
        self.suspicion = None;
        let mut thrown = std::mem::take(&mut self.raised);
        thrown.append(&mut self.detached);
        thrown.into_iter().filter_map(|thrown| self.escape(thrown)).collect()
    }

    /// Whether one of the failures that [`take_escapes`](Self::take_escapes) will give is on every path.
    pub fn has_surely_failed(&self) -> bool {
        self.raised.iter().any(|thrown| thrown.failure.is_some() && thrown.doubts.is_empty())
    }

    /// Why and where an exact run has stopped short, if it has.
    pub fn halted(&self) -> Option<(&'static str, Vec<Frame>)> {
        self.halt.as_ref().map(|halt| (halt.reason, halt.route.iter().map(|&site| self.frame(site)).collect()))
    }

    fn escape(&mut self, thrown: Thrown) -> Option<Escape> {
        let failure = match (thrown.failure, thrown.object) {
            (Some(failure), _) => failure,
            (None, Some(object)) if self.is_exact() => self.describe_throwable(object, Cause::Other, None),
            _ => return None,
        };
        let route: Vec<_> = thrown.route.iter().rev().map(|&site| self.frame(site)).collect();
        let doubts = self.placed_doubts(&thrown.doubts, &route);
        let doubt = doubts.iter().max_by_key(|doubt| doubt.kind).cloned();
        Some(Escape { failure, route, doubt, doubts, caused_by: thrown.caused_by })
    }

    /// `doubts`, which are innermost first, in the order of `route`.
    pub(crate) fn placed_doubts(&self, doubts: &[Doubted], route: &[Frame]) -> Vec<Doubt> {
        let placed = doubts.iter().rev().filter_map(|doubt| {
            let at = doubt.site.map(|site| self.frame(site)).or_else(|| route.first().cloned())?;
            Some(Doubt { kind: doubt.kind, at })
        });
        placed.collect()
    }

    pub(crate) fn frame(&self, site: Site) -> Frame {
        let class = self.vm.origin(site.method.class);
        let position = self.code_positions(&class, site);
        Frame { method: self.vm.method(site.method).name, file: position.0, line: position.1, class }
    }

    /// Few sites are ever reported, so their file and line are read from the class file only then.
    fn code_positions(&self, class: &loader::Origin, site: Site) -> SourcePosition {
        let read = || {
            let bytes = class.source.as_ref()?.class_bytes(class.name)?;
            let file = ClassFile::parse(&bytes).ok()?;
            let code = file.code(file.methods.get(usize::from(site.method.index))?).ok()??;
            let source_file = file.source_file().ok()?.map(|name| Name::new(&name));
            Some((source_file, code.line_number(&file.pool, site.pc).map(u32::from)))
        };
        *self.positions.borrow_mut().entry(site).or_insert_with(|| read().unwrap_or_default())
    }
}
