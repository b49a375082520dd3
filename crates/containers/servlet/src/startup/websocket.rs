//! WebSocket endpoints that the container finds by scanning (WebSocket 6.2).

use deployment::{Action, Call};
use loader::Name;

use crate::classes::Class;
use crate::scanner::{Scanner, Subject, When};

const INITIALIZER: &str = "org.apache.tomcat.websocket.server.WsSci";
const SERVER_ENDPOINT: &str = "websocket/server/ServerEndpoint";
const ROLE: &str = "WebSocket endpoint";

impl Scanner<'_> {
    pub(super) fn scans_for_endpoints(&self) -> bool {
        self.container_has(SERVER_ENDPOINT) && self.admits_initializer(INITIALIZER)
    }

    pub(super) fn deploy_endpoints(&mut self) {
        if !self.scans_for_endpoints() {
            return;
        }
        let configurations = self.usable(self.catalogue.subtypes(self.api("websocket/server/ServerApplicationConfig")));
        for class in &configurations {
            let calls = ["getEndpointConfigs", "getAnnotatedEndpointClasses"].map(|name| Call::new(name, None));
            let subject = Subject::new("WebSocket configuration", class.name, class.place());
            self.add(&subject, Action::Use(calls.into()), &When::STARTUP);
        }
        let chosen = |when: When| match configurations.first() {
            Some(class) => when.only_if(format!("{} chooses the endpoint", class.name.dotted())),
            None => when,
        };

        let annotation = self.api(SERVER_ENDPOINT);
        for class in self.usable(self.catalogue.annotated(annotation).iter().map(|class| class.name).collect()) {
            let subject = Subject::new(ROLE, class.name, class.place());
            self.add(&subject, Action::Introspect, &chosen(When::STARTUP));
            let details = self.classes.details(&class);
            for role in ["configurator", "encoders", "decoders"] {
                for helper in details.annotation(annotation).into_iter().flat_map(|it| it.classes(role)) {
                    let helper = Subject::new("WebSocket helper", helper, class.place());
                    self.add(&helper, Action::Use(Vec::new()), &chosen(When::STARTUP));
                }
            }
            let events = ["annotation/PostConstruct", "websocket/OnOpen", "websocket/OnMessage", "websocket/OnClose"];
            let calls = events.iter().flat_map(|event| self.annotated_calls(class.name, event)).collect();
            self.add(&subject, Action::Use(calls), &chosen(When::REQUEST));
        }
        if !configurations.is_empty() {
            for class in self.usable(self.catalogue.subtypes(self.api("websocket/Endpoint"))) {
                let calls = ["onOpen", "onClose"].map(|name| Call::new(name, None));
                self.add(
                    &Subject::new(ROLE, class.name, class.place()),
                    Action::Use(calls.into()),
                    &chosen(When::REQUEST),
                );
            }
        }
    }

    /// The container passes over the others without a word.
    fn usable(&self, names: Vec<Name>) -> Vec<Class> {
        let classes =
            names.into_iter().filter(|&name| self.classes.loads(name)).filter_map(|name| self.classes.get(name));
        classes.filter(|class| class.is_concrete() && class.access.is_public()).collect()
    }
}
