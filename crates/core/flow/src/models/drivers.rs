//! `DriverManager`: which drivers have registered, and which of them a caller may use.

use loader::{Cause, Exception, Failure, LoaderId, Name, Origin};

use super::{Call, Facility, classes, iterators, opaque, services, system, threads};
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::state::{Collection, MayThrow, Shape, Value};
use crate::{DoubtKind, JvmState, Machine};

#[derive(Clone, Default, Debug)]
pub(crate) struct Registry {
    /// Whether the one search for drivers in service files has been made.
    has_searched: bool,
    drivers: Vec<Value>,
    /// The names of the drivers that applications on other machines have registered.
    foreign: Vec<Name>,
    /// Whether that search was made for an application, and not for the container.
    has_searched_for_application: bool,
}

impl Registry {
    /// Says whether the search is still to be made. It counts as made from now on.
    fn begin_search(&mut self) -> bool {
        !std::mem::replace(&mut self.has_searched, true)
    }

    pub(crate) fn inherit(&mut self, state: &JvmState) {
        self.has_searched |= state.has_searched_for_drivers;
        self.foreign = state.drivers.iter().copied().collect();
    }

    pub(crate) fn deregister(&mut self, driver: Value) {
        self.drivers.retain(|&registered| registered != driver);
    }
}

/// Writes what the application has done to `DriverManager` into `state`.
pub(crate) fn leave(machine: &Machine, application: LoaderId, state: &mut JvmState) {
    let registry = &machine.jdk.drivers;
    let classes = registry.drivers.iter().filter_map(|driver| Some(machine.heap.object(driver.object()?).class));
    let own = classes.map(|class| machine.vm.class(class)).filter(|class| class.loader == application);
    state.drivers = own.map(|class| class.name()).collect();
    state.has_searched_for_drivers = registry.has_searched_for_application;
}

/// Makes `DriverManager` search for drivers under the context loader, unless it has done so.
pub(crate) fn search(machine: &mut Machine) {
    if !machine.jdk.drivers.begin_search() {
        return;
    }
    let (Some(driver), Some(loader)) =
        (machine.jdk_class("java/sql/Driver"), threads::context_loader(machine).loader())
    else {
        return;
    };
    let services = services::find(machine, driver, loader);
    let mark = machine.exceptions.mark();
    _ = services::provide_all(machine, &services);
    let listed = system::property(machine, Value::literal("jdbc.drivers")).text().unwrap_or_default();
    for name in listed.split(':').filter(|name| !name.is_empty()) {
        _ = classes::for_name(machine, name, true, LoaderId::SYSTEM);
    }
    // `DriverManager` swallows whatever goes wrong.
    machine.exceptions.discard_since(mark);
}

/// `DriverManager.getDriver`, called from outside the program's code.
pub(crate) fn get_driver(machine: &mut Machine, url: &str) -> Completion {
    let manager = machine.vm.load(LoaderId::PLATFORM, Name::new("java/sql/DriverManager"));
    let manager = machine.or_throw(manager)?;
    let descriptor = Name::new("(Ljava/lang/String;)Ljava/sql/Driver;");
    let method = machine.vm.declared_method(manager, Name::new("getDriver"), descriptor).or_undecodable()?;
    let call = Call::new(machine, method, vec![Value::literal(url)]);
    static_method(machine, &call)
}

pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    let first = call.argument(0);
    let has_searched = machine.jdk.drivers.has_searched;
    // Java 8 searches as the class is initialised, and later releases when a driver is first asked for.
    if call.name.starts_with("get") || call.name == "drivers" || machine.vm.world().jdk().release() <= 8 {
        search(machine);
        machine.jdk.drivers.has_searched_for_application |= !has_searched;
        machine.jdk.footprint.asks_for_drivers |= call.name != "registerDriver" || !has_searched;
    }
    match call.name {
        "registerDriver" => machine.heap.non_null_alternatives(first).into_iter().for_each(|it| register(machine, it)),
        "deregisterDriver" if machine.is_certain() && first.is_known() => machine.jdk.drivers.deregister(first),
        "getDrivers" => {
            let drivers = Collection::of(Shape::List, visible_drivers(machine));
            return Ok(iterators::new_iterator(machine, drivers, None));
        }
        "getDriver" | "getConnection" => return find_driver(machine, call),
        _ => return opaque::call(machine, call),
    }
    VOID
}

fn register(machine: &mut Machine, driver: Value) {
    let is_own =
        machine.class_of(driver).is_some_and(|(class, _)| machine.vm.class(class).loader == machine.application);
    machine.jdk.footprint.written.insert(if is_own { Facility::ForeignDrivers } else { Facility::SharedDrivers });
    machine.jdk.drivers.drivers.push(driver);
}

/// A caller may use a driver only if its own loader gives that very class for the name.
fn visible_drivers(machine: &mut Machine) -> Vec<Value> {
    let loader = machine.caller_loader();
    let mark = machine.exceptions.mark();
    let mut drivers = machine.jdk.drivers.drivers.clone();
    machine.jdk.footprint.read.insert(Facility::SharedDrivers);
    // The test of a neighbour's driver initialises the caller's own copy, which so registers.
    for name in machine.jdk.drivers.foreign.clone() {
        _ = classes::for_name(machine, &name.dotted(), true, loader);
    }
    drivers.retain(|&driver| {
        let Some((class, _)) = machine.class_of(driver) else { return true };
        classes::for_name(machine, &machine.vm.class(class).name().dotted(), true, loader) == Ok(class)
    });
    machine.exceptions.discard_since(mark);
    drivers
}

fn find_driver(machine: &mut Machine, call: &Call) -> Completion {
    let url = call.argument(0);
    for driver in visible_drivers(machine) {
        match machine.call_virtual("java/sql/Driver", "acceptsURL", "(Ljava/lang/String;)Z", vec![driver, url])? {
            Value::Int(0) => {}
            Value::Int(_) if call.name == "getDriver" => return Ok(driver),
            _ => {
                machine.exceptions.note_may_throw(MayThrow::Ordinary);
                return Ok(Value::SOMETHING);
            }
        }
    }
    let shown = url.text().unwrap_or("a URL that is computed at run time");
    let message = if call.name == "getDriver" {
        "No suitable driver".to_owned()
    } else {
        format!("No suitable driver found for {shown}")
    };
    let loader = machine.caller_loader();
    let cause = Cause::NoDriver { url: shown.to_owned(), loader, candidate: idle_driver(machine, loader) };
    let failure = Failure::new(Exception::named("java.sql.SQLException"), message, cause);
    if machine.jdk.loads_unknown_classes.contains(&machine.application) && !machine.strategy.sees_every_write {
        machine.may_fail(DoubtKind::Setting, failure);
        return Ok(Value::SOMETHING);
    }
    machine.fail(failure)
}

/// A driver that is deployed, and that the caller cannot use as things are.
fn idle_driver(machine: &mut Machine, loader: LoaderId) -> Option<Origin> {
    let world = machine.vm.world();
    let path = "META-INF/services/java.sql.Driver";
    let listed = [loader, machine.application].into_iter().find_map(|loader| {
        let bytes = world.locate_resource(loader, path)?.source.read(path).ok()??;
        let name = services::listed_names(&bytes).into_iter().next().map(|name| Name::from_dotted(&name))?;
        Some(world.locate(loader, name)?.origin_of(name))
    });
    machine.jdk.footprint.read.extend(listed.is_none().then_some(Facility::ForeignDrivers));
    let registered = machine.jdk.drivers.drivers.iter().find_map(|driver| driver.object());
    listed.or_else(|| registered.map(|id| machine.vm.origin(machine.heap.object(id).class)))
}
