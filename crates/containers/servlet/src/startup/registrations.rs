//! Entry points that code adds while the application starts (Servlet 4.4).

use deployment::{Action, Call, Registration};
use loader::Name;

use super::components::listener;
use crate::descriptor::Descriptor;
use crate::scanner::{Scanner, Subject, When};

impl Scanner<'_> {
    pub(super) fn registrations(&mut self, descriptor: &Descriptor) -> Vec<Registration> {
        const CONTEXT: &str = "servlet/ServletContext";
        vec![
            self.registration([CONTEXT, "addListener", "listener"], 0, |scanner, subject| {
                let listener = listener(subject);
                scanner.create(&listener, descriptor, &When::STARTUP);
                scanner.notify(&listener);
                scanner.notify_of_shutdown(&listener);
            }),
            self.registration([CONTEXT, "addFilter", "filter"], 1, |scanner, subject| {
                scanner.run_filter(subject, None, descriptor, &When::REQUEST);
            }),
            // Whether it loads on start-up is not known, but it has by the first request.
            self.registration([CONTEXT, "addServlet", "servlet"], 1, |scanner, subject| {
                scanner.run_servlet(subject, None, descriptor, [&When::REQUEST; 2]);
            }),
            self.registration(
                ["websocket/server/ServerContainer", "addEndpoint", "WebSocket endpoint"],
                0,
                |scanner, subject| {
                    let calls = ["onOpen", "onMessage", "onClose"].map(|method| Call::new(method, None));
                    scanner.add(&subject, Action::Use(calls.into()), &When::REQUEST.only_if("a client connects"));
                },
            ),
        ]
    }

    /// `list` adds the entries for a class with an empty name.
    fn registration(
        &mut self,
        [owner, method, role]: [&str; 3],
        argument: usize,
        list: impl FnOnce(&mut Self, Subject),
    ) -> Registration {
        let start = self.found.entries.len();
        list(self, Subject { role: role.to_owned(), class: Name::new(""), place: None });
        Registration::new(self.api(owner), Name::new(method), argument, self.found.entries.split_off(start))
    }
}
