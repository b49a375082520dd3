//! Look-ups of services and drivers that come from outside the program's code.

use loader::{ClassId, LoaderId, Name};

use crate::Machine;
use crate::engine::Call;
use crate::state::Value;

impl Machine {
    /// Iterates over `ServiceLoader.load(service)`, and gives the providers' classes unless that throws.
    pub fn look_up_service(&mut self, service: ClassId) -> Option<Vec<ClassId>> {
        let loader = self.context_loader().loader().filter(|&it| it != LoaderId::BOOTSTRAP).unwrap_or(LoaderId::SYSTEM);
        let path = format!("META-INF/services/{}", self.vm.class(service).name().dotted());
        if let Some(refusal) = self.vm.refusal_of_resource(loader, &path) {
            return self.fail(refusal);
        }
        let services = self.find_services(service, loader);
        let providers: Option<Vec<_>> = (0..services.count()).map(|index| self.provide(&services, index)).collect();
        Some(providers?.into_iter().filter_map(|provider| Some(self.class_of(provider)?.0)).collect())
    }

    /// `DriverManager.getDriver(url)`, called by the current application. It gives `None` if that throws, and
    /// `Some(None)` if it is not known whether some driver accepts the URL.
    pub fn look_up_driver(&mut self, url: &str) -> Option<Option<ClassId>> {
        let (owner, name, descriptor) =
            ("java/sql/DriverManager", "getDriver", "(Ljava/lang/String;)Ljava/sql/Driver;");
        let manager = self.vm.load(LoaderId::PLATFORM, Name::new(owner));
        let manager = self.succeed(manager)?;
        let method = self.vm.declared_method(manager, Name::new(name), Name::new(descriptor))?;
        let driver =
            self.driver_manager(&Call { method, owner, name, descriptor, arguments: vec![Value::literal(url)] })?;
        Some(self.class_of(driver).map(|class| class.0))
    }
}
