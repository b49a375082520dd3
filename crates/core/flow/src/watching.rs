//! Methods through which a program hands something to its container or framework, or starts a framework.

use deployment::Registration;
use loader::{LoaderId, MethodId, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::state::Value;
use crate::{Doubt, Frame, Instance, Machine};

/// The position of a registration, and that of the argument that it takes.
type Watch = (usize, Option<usize>);

/// By application, class and method.
#[derive(Clone, Default, Debug)]
pub(crate) struct Watches(FxHashMap<(LoaderId, Name, Name), SmallVec<[Watch; 1]>>);

/// A call of a watched method.
#[derive(Clone, Debug)]
pub struct WatchedCall {
    /// The position of the method among those given to [`Machine::watch`].
    pub watch: usize,
    /// What was handed over; `None` if the registration takes no argument.
    pub class: Option<Name>,
    /// Set if an object was handed over, and not only its class or the name of that.
    pub instance: Option<Instance>,
    /// Whether every run gets there.
    pub certain: bool,
    /// The calls that lead there, and the reasons why they may not be made, both outermost first.
    pub route: Vec<Frame>,
    pub doubts: Vec<Doubt>,
    /// Whether a handler on the route carries on after an error, and after an exception.
    pub catches_errors: bool,
    pub catches_exceptions: bool,
}

impl Machine {
    /// Reports the current application's calls of these methods.
    pub fn watch(&mut self, registrations: &[Registration]) {
        for (position, Registration { owner, method, argument, .. }) in registrations.iter().enumerate() {
            let watches = self.watches.0.entry((self.tenant, *owner, *method)).or_default();
            if !watches.contains(&(position, *argument)) {
                watches.push((position, *argument));
            }
        }
    }

    /// The calls of watched methods since the last call.
    pub fn take_watched_calls(&mut self) -> Vec<WatchedCall> {
        std::mem::take(&mut self.handoffs)
    }

    /// Notes what a call hands over, and says whether its method is watched.
    pub(crate) fn note_handoff(&mut self, method: MethodId, arguments: &[Value]) -> bool {
        let (owner, declared) = (self.vm.class(method.class).name(), self.vm.method(method));
        let Some(watches) = self.watches.0.get(&(self.tenant, owner, declared.name)).cloned() else { return false };
        let receivers = usize::from(!declared.access.is_static());
        for (watch, argument) in watches {
            let Some(argument) = argument else {
                self.hand_off(watch, None, None);
                continue;
            };
            match arguments.get(argument + receivers).copied() {
                Some(Value::Text { text, .. }) => self.hand_off(watch, Some(Name::from_dotted(&text)), None),
                Some(Value::Class(class)) => self.hand_off(watch, Some(self.vm.class(class).name()), None),
                // The container's own methods take instances. A framework's overloads that do mean something else.
                Some(handed @ Value::Object(id)) if !self.is_followed(method.class) => {
                    let class = self.vm.class(self.heap.object(id).class).name();
                    self.hand_off(watch, Some(class), Some(Instance(handed)));
                }
                _ => {}
            }
        }
        true
    }

    fn hand_off(&mut self, watch: usize, class: Option<Name>, instance: Option<Instance>) {
        let doubts = self.all_doubts();
        let strongest = doubts.iter().map(|doubt| doubt.kind).max();
        let is_known = |known: &WatchedCall| {
            (known.watch, known.class) == (watch, class) && known.doubts.iter().map(|it| it.kind).max() <= strongest
        };
        if self.handoffs.iter().any(is_known) {
            return;
        }
        let mut catches = |name| self.jdk_class(name).is_some_and(|class| self.is_recovered(class));
        let catches_errors = catches("java/lang/NoClassDefFoundError");
        let catches_exceptions = catches("java/lang/IllegalStateException");
        let route: Vec<_> = self.route().into_iter().map(|site| self.frame(site)).collect();
        // Hurrying makes a path rough, not doubtful.
        let certain = doubts.is_empty();
        let doubts = self.placed_doubts(&doubts, &route);
        self.handoffs.push(WatchedCall {
            watch,
            class,
            instance,
            certain,
            route,
            doubts,
            catches_errors,
            catches_exceptions,
        });
    }
}
