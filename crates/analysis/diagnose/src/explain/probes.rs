//! Asks the JVM for what a message names, where no bytecode does: after reflection, or with a value from a setting.

use loader::{Cause, ClassId, Exception, Failure, LoaderId, MemberRef, ModuleRef, Name, Origin, ResolvedMethod, Vm};
use logs::{Symptom, Throwable, possible_classes, words};

use super::stack::Stack;
use crate::survey::Survey;

pub(super) struct Probe<'a> {
    survey: &'a Survey<'a>,
    vm: Vm,
    /// The application's loader, which is also the context loader.
    loader: LoaderId,
    stack: &'a Stack,
    thrown: &'a Throwable,
}

impl<'a> Probe<'a> {
    pub(super) fn new(survey: &'a Survey<'a>, loader: LoaderId, stack: &'a Stack, thrown: &'a Throwable) -> Self {
        Self { survey, vm: Vm::new(survey.world.clone()), loader, stack, thrown }
    }

    /// Failures that may be the logged one.
    pub(super) fn failures(&mut self, symptom: &Symptom) -> Vec<Failure> {
        let name = Name::from_dotted;
        let failure = match symptom {
            Symptom::MissingClass(class) => {
                let asked = self.stack.asked_loader(self.survey, self.loader);
                self.vm.load_class(asked, name(class)).err()
            }
            Symptom::MissingMethod { class, name: method, descriptor } => {
                self.missing_method(MemberRef::new(name(class), Name::new(method), Name::new(descriptor)))
            }
            Symptom::Lambda => self.unfit_lambda(),
            Symptom::Unimplemented if self.thrown.message.contains("$$Lambda") => self.outdated_lambda(),
            Symptom::Unimplemented => return self.unimplemented(),
            Symptom::Cast { actual, expected } => return self.casts(name(actual), name(expected)),
            Symptom::LostInterface { actual, expected } => self.lost_interface(name(actual), name(expected)),
            Symptom::Provider { service, provider } => self.provider(name(service), name(provider)),
            Symptom::Invisible(interface) => self.invisible(name(interface)),
            Symptom::NoDriver(scheme) => self.no_driver(scheme.as_deref()),
            Symptom::Closed { package, needs_opening } => self.closed(name(package), *needs_opening),
            _ => None,
        };
        failure.into_iter().collect()
    }

    fn caller(&self) -> Option<Origin> {
        self.stack.frames.first().map(|frame| frame.class.clone())
    }

    /// The loader of the code that fails.
    fn viewer(&self) -> LoaderId {
        self.stack.viewer(self.loader)
    }

    fn as_logged(&self, cause: Cause) -> Option<Failure> {
        Some(Failure::new(Exception::named(&self.thrown.class), &self.thrown.message, cause))
    }

    /// Where the calling class is known, its own references decide.
    fn missing_method(&mut self, member: MemberRef) -> Option<Failure> {
        let owner = self.vm.load(self.loader, member.class).ok().filter(|_| self.caller().is_none())?;
        let mut types = self.vm.supertypes(owner);
        let declares = |class: ClassId| self.vm.declared_method(class, member.name, member.descriptor).is_some();
        let is_present = if member.name.starts_with('<') { declares(owner) } else { types.any(declares) };
        self.as_logged(Cause::MissingMember { member, owner: self.vm.origin(owner), user: None })
            .filter(|_| !is_present)
    }

    fn named_classes(&mut self) -> Vec<ClassId> {
        let named = possible_classes(&self.thrown.message).into_iter();
        named.filter_map(|class| self.vm.load(self.loader, class).ok()).collect()
    }

    fn unfit_lambda(&mut self) -> Option<Failure> {
        let (changed, is_so) = match self.named_classes()[..] {
            [only] => (only, self.thrown.message.ends_with("not an interface") && !self.vm.class(only).is_interface()),
            [.., given, wanted] => (given, !self.vm.is_subtype(given, wanted) && !self.vm.is_subtype(wanted, given)),
            [] => return None,
        };
        self.as_logged(Cause::Incompatible { target: self.vm.origin(changed), user: self.caller() }).filter(|_| is_so)
    }

    /// A class cannot have a lambda for a method whose name is nowhere in its file.
    fn outdated_lambda(&mut self) -> Option<Failure> {
        let [host, .., interface] = self.named_classes()[..] else { return None };
        let (vm, host) = (&self.vm, self.vm.origin(host));
        let bytes = host.source.as_ref()?.class_bytes(host.name)?;
        let methods = vm.declared_methods(interface).map(|method| vm.method(method));
        let mut named = methods.filter(|method| self.thrown.message.contains(&format!("{}(", method.name)));
        named.find(|method| memchr::memmem::find(&bytes, method.name.as_bytes()).is_none())?;
        self.as_logged(Cause::Incompatible { target: vm.origin(interface), user: Some(host) })
    }

    fn unimplemented(&mut self) -> Vec<Failure> {
        let receivers = self.named_classes();
        let vm = &self.vm;
        let mut failures = Vec::new();
        for receiver in receivers.into_iter().filter(|&class| !vm.class(class).summary.access.is_abstract()) {
            let types = vm.supertypes(receiver);
            let methods = types.flat_map(|class| vm.declared_methods(class));
            let abstracts = methods.filter(|&method| vm.method(method).access.is_abstract());
            failures.extend(abstracts.filter_map(|it| vm.select_method(receiver, ResolvedMethod::new(it)).err()));
        }
        failures
    }

    /// The casts that fail only because a loader and its parent each have the expected class.
    fn casts(&mut self, actual: Name, expected: Name) -> Vec<Failure> {
        let loaders: Vec<_> = [self.viewer()].into_iter().chain(self.survey.world.lineage(self.loader)).collect();
        let mut copies = |class| loaders.iter().filter_map(|&it| self.vm.load(it, class).ok()).collect::<Vec<_>>();
        let (actuals, expecteds) = (copies(actual), copies(expected));
        let vm = &self.vm;
        let is_namesake = |&(actual, other): &(ClassId, ClassId)| {
            let mut types = vm.supertypes(actual);
            !vm.is_subtype(actual, other) && types.any(|class| vm.class(class).name() == expected)
        };
        let pairs = expecteds.iter().flat_map(|&expected| actuals.iter().map(move |&actual| (actual, expected)));
        pairs.filter(is_namesake).map(|(actual, expected)| vm.cast_failure(actual, expected)).collect()
    }

    fn lost_interface(&mut self, class: Name, interface: Name) -> Option<Failure> {
        let (class, interface) = (self.vm.load(self.loader, class).ok()?, self.vm.load(self.viewer(), interface).ok()?);
        let cause = Cause::Cast { actual: self.vm.origin(class), expected: self.vm.origin(interface) };
        self.as_logged(cause).filter(|_| !self.vm.is_subtype(class, interface))
    }

    /// A library makes a proxy with its own loader, which does not see the application's interface.
    fn invisible(&mut self, interface: Name) -> Option<Failure> {
        let own = self.vm.load(self.loader, interface).ok()?;
        let cause = match self.vm.load(self.viewer(), interface) {
            Ok(seen) if seen == own => return None,
            Ok(seen) => Cause::Cast { actual: self.vm.origin(seen), expected: self.vm.origin(own) },
            Err(failure) => failure.cause.clone(),
        };
        self.as_logged(cause)
    }

    fn provider(&mut self, service: Name, provider: Name) -> Option<Failure> {
        let listed_in = self.listed(service).into_iter().find(|(_, class)| *class == provider)?.0.source;
        let service = self.vm.load(self.viewer(), service).or_else(|_| self.vm.load(self.loader, service)).ok()?;
        let found = self.vm.load(self.loader, provider).ok();
        let is_so = match found {
            None => self.thrown.message.ends_with("not found"),
            Some(found) => self.thrown.message.ends_with("not a subtype") && !self.vm.is_subtype(found, service),
        };
        let (service, found) = (self.vm.origin(service), found.map(|class| self.vm.origin(class)));
        self.as_logged(Cause::Provider { service, provider, listed_in: Some(listed_in), found }).filter(|_| is_so)
    }

    /// The providers that the application's service files name.
    fn listed(&self, service: Name) -> Vec<(loader::Found, Name)> {
        let path = format!("META-INF/services/{}", service.dotted());
        let mut listed = Vec::new();
        for file in self.survey.world.resources(self.loader, &path) {
            let names = flow::listed_names(&file.source.read(&path).ok().flatten().unwrap_or_default());
            listed.extend(names.iter().map(|name| (file.clone(), Name::from_dotted(name))));
        }
        listed
    }

    /// A driver serves if the container's search has registered it, and the caller sees that very class.
    fn no_driver(&self, scheme: Option<&str>) -> Option<Failure> {
        let (world, viewer) = (self.survey.world, self.viewer());
        let mut drivers: Vec<_> = self.listed(Name::new("java/sql/Driver")).into_iter().map(|(_, it)| it).collect();
        // Most drivers have the name of their URL scheme in their own, as org.postgresql.Driver has.
        let vendor = scheme.and_then(|scheme| words(scheme).nth(1)).unwrap_or_default().to_lowercase();
        drivers.retain(|&driver| driver.to_lowercase().contains(&vendor) || self.knows_scheme(driver, scheme));
        let searcher = self.survey.deployment.driver_manager_loader.unwrap_or(self.loader);
        let definer = |loader, class| world.locate(loader, class).map(|found| found.loader);
        if drivers.iter().any(|&it| definer(searcher, it).is_some() && definer(searcher, it) == definer(viewer, it)) {
            return None;
        }
        let candidate = drivers.iter().find_map(|&class| Some(world.locate(self.loader, class)?.origin_of(class)));
        self.as_logged(Cause::NoDriver { url: scheme.unwrap_or_default().to_owned(), loader: viewer, candidate })
    }

    /// Whether a class of the driver's package has the start of the URL as a constant.
    fn knows_scheme(&self, driver: Name, scheme: Option<&str>) -> bool {
        let Some((found, scheme)) = self.survey.world.locate(self.loader, driver).zip(scheme) else { return false };
        let neighbours = found.source.class_names().iter().filter(|class| class.package() == driver.package());
        let mut files = neighbours.filter_map(|&class| found.source.class_bytes(class));
        files.any(|bytes| memchr::memmem::find(&bytes, scheme.as_bytes()).is_some())
    }

    fn closed(&mut self, package: Name, needs_opening: bool) -> Option<Failure> {
        let mut named = possible_classes(&self.thrown.message).into_iter().filter(|it| it.package() == &*package);
        let class = named.rfind(|&class| self.survey.world.locate(self.loader, class).is_some())?;
        let target = self.vm.load(self.loader, class).ok()?;
        let (modules, closed) = (self.survey.world.modules(), self.vm.class(target).module);
        let ModuleRef::Named(module) = closed else { return None };
        let user = self.caller().unwrap_or_else(|| {
            let mut unknown = self.vm.origin(target);
            (unknown.name, unknown.loader, unknown.source) = (Name::new("the webapp"), self.loader, None);
            unknown
        });
        let own = modules.of(user.loader, user.name.package());
        if modules.opens(closed, &package, own) || (!needs_opening && modules.exports(closed, &package, own)) {
            return None;
        }
        let (target, module) = (self.vm.origin(target), modules.get(module).name);
        self.as_logged(Cause::Encapsulated { target, user, module, needs_opening })
    }
}
