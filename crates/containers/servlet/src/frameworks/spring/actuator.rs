//! Whether an endpoint of Boot's actuator is available: it must be enabled, and exposed.

use loader::Name;

use super::conditions::Outcome;
use super::{Context, spring_name};
use crate::annotations::Annotation;
use crate::scanner::items;

/// The one endpoint that every release exposes unless it is told otherwise.
const EXPOSED_BY_DEFAULT: &str = "health";

impl Context<'_, '_> {
    /// `@ConditionalOnAvailableEndpoint`, on a class or on the method that makes a `made`.
    pub(super) fn has_endpoint(&self, condition: &Annotation, made: Option<Name>) -> Outcome {
        let class = condition.classes("endpoint").chain(condition.classes("value")).next().or(made);
        let declared = class.and_then(|class| self.endpoint_annotation(class));
        let Some((declared, id)) = declared.as_ref().and_then(|it| Some((it, it.texts("id").next()?))) else {
            return Outcome::Unsure("the actuator's endpoint is available".to_owned());
        };
        let is_for_web =
            condition.texts("exposure").next().is_none() || condition.texts("exposure").any(|it| it == "WEB");
        let in_jmx = match self.switch(["spring.jmx.enabled".to_owned()], false) {
            Outcome::Fails(reason) => Outcome::Fails(reason),
            _ => Outcome::Unsure(format!("JMX exposes the endpoint {id}")),
        };
        let on_web = if is_for_web { self.is_exposed_on_web(id) } else { Outcome::of(false) };
        Outcome::all([self.is_enabled(id, declared), Outcome::any(vec![on_web, in_jmx])])
    }

    /// The annotation that gives the id: the class's own, or that of the endpoint which it extends.
    fn endpoint_annotation(&self, class: Name) -> Option<Annotation> {
        let extended = self.annotations_of(class).iter().find_map(|it| it.classes("endpoint").next());
        let annotations = self.annotations_of(extended.unwrap_or(class));
        annotations.into_iter().find(|it| spring_name(it).ends_with("Endpoint"))
    }

    /// Since Boot 3.4 each `enabled` has an `access` beside it.
    fn is_enabled(&self, id: &str, declared: &Annotation) -> Outcome {
        let is_off =
            declared.number("enableByDefault") == Some(0) || declared.texts("defaultAccess").any(|it| it == "NONE");
        let own = ["access", "enabled"].map(|name| format!("management.endpoint.{id}.{name}"));
        let of_all = ["access.default", "enabled-by-default"].map(|name| format!("management.endpoints.{name}"));
        let is_permitted = self.switch(["management.endpoints.access.max-permitted".to_owned()], true);
        Outcome::all([self.switch(own.into_iter().chain(of_all), !is_off), is_permitted])
    }

    fn is_exposed_on_web(&self, id: &str) -> Outcome {
        let lists =
            ["include", "exclude"].map(|it| self.environment.list(&format!("management.endpoints.web.exposure.{it}")));
        let [Some(included), Some(excluded)] = lists else {
            return Outcome::Unsure(format!("the endpoint {id} is exposed"));
        };
        let has_it = |list: &str| items(list).any(|it| it == "*" || it.replace('-', "").eq_ignore_ascii_case(id));
        let is_included = if included.is_empty() { id == EXPOSED_BY_DEFAULT } else { has_it(&included) };
        Outcome::of(is_included && !has_it(&excluded))
    }
}
