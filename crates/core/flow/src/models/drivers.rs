//! `DriverManager`: which drivers have registered, and which of them a caller may use.

use loader::{Cause, ClassId, Exception, Failure, LoaderId, Name, Origin};

use super::DONE;
use crate::engine::{Call, Completion, MayThrow};
use crate::state::{Collection, Shape, Value};
use crate::{DoubtKind, Machine};

#[derive(Clone, Default, Debug)]
pub(super) struct Registry {
    /// Whether the one search for drivers in service files has been made.
    has_searched: bool,
    pub(super) drivers: Vec<Value>,
}

impl Machine {
    /// Makes `DriverManager` search for drivers under the context loader, unless it has done so.
    pub fn search_for_drivers(&mut self) {
        if std::mem::replace(&mut self.jdk.drivers.has_searched, true) {
            return;
        }
        let (Some(driver), Some(loader)) = (self.jdk_class("java/sql/Driver"), self.context_loader().loader()) else {
            return;
        };
        let (services, mark) = (self.find_services(driver, loader), self.raised.len());
        self.provide_all(&services);
        let listed = self.property(Value::literal("jdbc.drivers")).text().unwrap_or_default();
        for name in listed.split(':').filter(|name| !name.is_empty()) {
            self.class_for_name(name, true, LoaderId::SYSTEM);
        }
        // `DriverManager` swallows whatever goes wrong.
        self.raised.truncate(mark);
    }

    /// The classes of the drivers that are registered.
    pub fn registered_drivers(&self) -> Vec<ClassId> {
        self.jdk.drivers.drivers.iter().filter_map(|driver| Some(self.heap.object(driver.object()?).class)).collect()
    }

    pub(super) fn driver_manager(&mut self, call: &Call) -> Completion {
        let first = call.argument(0);
        // Java 8 searches as the class is initialised, and later releases when a driver is first asked for.
        if call.name.starts_with("get") || call.name == "drivers" || self.vm.world().jdk().release() <= 8 {
            self.search_for_drivers();
        }
        match call.name {
            "registerDriver" => {
                self.jdk.drivers.drivers.extend(self.heap.alternatives(first).into_iter().filter(|one| !one.is_null()))
            }
            "deregisterDriver" if self.is_certain() && first.is_known() => {
                self.jdk.drivers.drivers.retain(|&driver| driver != first)
            }
            "getDrivers" => {
                let drivers = Collection::of(Shape::List, self.visible_drivers());
                return Some(self.new_iterator(drivers, None));
            }
            "getDriver" | "getConnection" => return self.find_driver(call),
            _ => return self.opaque(call),
        }
        DONE
    }

    /// A caller may use a driver only if its own loader gives that very class for the name.
    fn visible_drivers(&mut self) -> Vec<Value> {
        let (loader, mark) = (self.caller_loader(), self.raised.len());
        let mut drivers = self.jdk.drivers.drivers.clone();
        drivers.retain(|&driver| {
            let Some((class, _)) = self.class_of(driver) else { return true };
            self.class_for_name(&self.vm.class(class).name().dotted(), true, loader) == Some(class)
        });
        self.raised.truncate(mark);
        drivers
    }

    fn find_driver(&mut self, call: &Call) -> Completion {
        let url = call.argument(0);
        for driver in self.visible_drivers() {
            match self.call_virtual("java/sql/Driver", "acceptsURL", "(Ljava/lang/String;)Z", vec![driver, url])? {
                Value::Int(0) => {}
                Value::Int(_) if call.name == "getDriver" => return Some(driver),
                _ => {
                    self.may_throw = self.may_throw.max(MayThrow::Ordinary);
                    return Some(Value::SOMETHING);
                }
            }
        }
        let shown = url.text().unwrap_or("a URL that is computed at run time");
        let message = if call.name == "getDriver" {
            "No suitable driver".to_owned()
        } else {
            format!("No suitable driver found for {shown}")
        };
        let loader = self.caller_loader();
        let cause = Cause::NoDriver { url: shown.to_owned(), loader, candidate: self.idle_driver(loader) };
        let failure = Failure::new(Exception::named("java.sql.SQLException"), message, cause);
        if self.jdk.blind_loaders.contains(&self.tenant) && !self.is_exact() {
            self.doubting(DoubtKind::Setting, |machine| machine.fail::<()>(failure));
            return Some(Value::SOMETHING);
        }
        self.fail(failure)
    }

    /// A driver that is deployed, and that the caller cannot use as things are.
    fn idle_driver(&self, loader: LoaderId) -> Option<Origin> {
        let world = self.vm.world();
        let path = "META-INF/services/java.sql.Driver";
        let listed = [loader, self.tenant].into_iter().find_map(|loader| {
            let bytes = world.locate_resource(loader, path)?.source.read(path).ok()??;
            let name = super::services::listed_names(&bytes).into_iter().next().map(|name| Name::from_dotted(&name))?;
            Some(world.locate(loader, name)?.origin_of(name))
        });
        listed.or_else(|| self.registered_drivers().first().map(|&class| self.vm.origin(class)))
    }
}
