//! Controllers whose pages fail with no error at the start, because a jar that Spring can do without is missing.

use deployment::{Phase, Problem};
use loader::Name;

use super::Context;
use super::definition::{Maker, result_of};
use super::embedded::WebKind;
use super::knowledge::{KNOWLEDGE, WebStack};
use crate::classes::{Class, Method};
use crate::frameworks::{class_names, spelt};
use crate::scanner::When;

const WEB_ANNOTATIONS: &str = "org/springframework/web/bind/annotation/";
const DISPATCHERS: [&str; 2] =
    ["org/springframework/web/servlet/DispatcherServlet", "org/springframework/web/reactive/DispatcherHandler"];
const CONTROLLER: &str = "org/springframework/stereotype/Controller";
const REST_CONTROLLER: &str = "org/springframework/web/bind/annotation/RestController";
const RESPONSE_BODY: &str = "org/springframework/web/bind/annotation/ResponseBody";
/// Results that are written as JSON, if not as the text or bytes that they hold.
const CONTAINERS: [&str; 4] = ["java/util/List", "java/util/Set", "java/util/Collection", "java/util/Map"];
const WRITERS: [&str; 3] = [
    "org/springframework/http/converter/HttpMessageConverter",
    "org/springframework/core/codec/Encoder",
    "org/springframework/web/method/support/HandlerMethodReturnValueHandler",
];

impl Context<'_, '_> {
    /// Boot configures a dispatcher only with all its jars, and otherwise starts without one.
    pub(super) fn report_unserved_controllers(&mut self, when: &When) {
        let has_dispatcher = DISPATCHERS.into_iter().any(|class| !self.beans_of_type(Name::new(class)).is_empty());
        if has_dispatcher || !self.withheld.is_auto_configured || self.is_web_kind_chosen || !when.is_sure() {
            return;
        }
        let Some(controller) = self.own_controllers().into_iter().next() else { return };
        let Some(missing) = self.missing_from_web_stack() else { return };
        let summary = format!("{} serves nothing, since {} is missing", controller.name.dotted(), missing.dotted());
        let when = when.later(Phase::Request);
        let mut problem = Problem::new(when.problem_kind(), summary, Some(controller.place()));
        problem.missing = Some(missing);
        let effect = if self.web_kind == WebKind::NotWeb { "opens no port" } else { "its pages answer 404" };
        problem.details.push(format!("Spring Boot starts the application with no error, and {effect}."));
        self.scanner.keep_at(problem, &when);
    }

    /// A class that the most complete stack lacks, unless one is whole.
    fn missing_from_web_stack(&self) -> Option<Name> {
        let classes = &self.scanner.classes;
        let inventory = |stack: &WebStack| -> (Vec<_>, Vec<_>) {
            let needed = stack.classes.iter().chain(stack.modules.iter().filter(|_| self.is_modular()));
            let needed = needed.map(|class| Name::from_dotted(&spelt(class, self.scanner.app.namespace)));
            needed.partition(|&class| classes.exists(class))
        };
        let stacks = KNOWLEDGE.web_stack.iter().rev().map(inventory);
        let (_, missing) = stacks.max_by_key(|(present, missing)| (missing.is_empty(), present.len()))?;
        missing.first().copied()
    }

    /// The JVM ignores an annotation whose class is missing, so these go by the names in their class files.
    fn own_controllers(&self) -> Vec<Class> {
        let annotated = [REST_CONTROLLER, CONTROLLER].map(|it| self.scanner.catalogue.annotated(Name::new(it)));
        let own = annotated.iter().flat_map(|it| it.iter()).filter(|it| self.scanner.app.classes.contains(&it.source));
        own.filter(|class| !self.mapped_methods(class.name).is_empty()).cloned().collect()
    }

    fn mapped_methods(&self, class: Name) -> Vec<Method> {
        let is_mapping = |class: Name| class.starts_with(WEB_ANNOTATIONS) && class.ends_with("Mapping");
        let mut methods = self.scanner.classes.annotated_methods(class);
        methods.retain(|method| method.annotations.iter().any(|it| is_mapping(it.class)));
        methods
    }

    /// Spring writes an object into a response only through a library for JSON or XML.
    pub(super) fn report_unwritable_results(&mut self) {
        let classes = &self.scanner.classes;
        let is_usable = |library: &Vec<String>| class_names(library).into_iter().all(|class| classes.exists(class));
        if !self.serves_requests || KNOWLEDGE.json_libraries.iter().any(is_usable) {
            return;
        }
        let mut writers = WRITERS.iter().flat_map(|&writer| self.scanner.catalogue.subtypes(Name::new(writer)));
        if writers.any(|writer| !writer.starts_with("org/springframework/")) {
            return;
        }
        let beans = self.registry.ids().map(|id| self.registry.get(id));
        let mut beans = beans.filter(|bean| matches!(bean.maker, Maker::Constructor) && bean.when.is_sure());
        let found = beans.find_map(|bean| {
            let class = classes.get(bean.class.filter(|&class| self.is_own(class))?)?;
            let method = self.mapped_methods(class.name).into_iter().find(|it| self.needs_json(&class, it))?;
            Some((class, method.member.name, bean.when.later(Phase::Request)))
        });
        let Some((class, method, when)) = found else { return };
        let summary =
            format!("Spring has no library with which to write the result of {}.{method}", class.name.dotted());
        let mut problem = Problem::new(when.problem_kind(), summary, Some(class.place()));
        let is_begun = |library: &&Vec<String>| class_names(library).into_iter().any(|class| classes.exists(class));
        let meant = KNOWLEDGE.json_libraries.iter().find(is_begun).or(KNOWLEDGE.json_libraries.first());
        problem.missing = meant.and_then(|it| class_names(it).into_iter().find(|&class| !classes.exists(class)));
        problem.details.push("It finds neither Jackson, Gson nor JSON-B, and the page answers 406 or 500.".to_owned());
        self.scanner.keep_at(problem, &when);
    }

    /// Whether the method's result is the response's body, and is neither text nor a class for JAXB.
    fn needs_json(&self, controller: &Class, method: &Method) -> bool {
        let is_body = method.has(Name::new(RESPONSE_BODY)) || self.is_annotated(controller.name, &[RESPONSE_BODY]);
        let is_plain_data = |result: Name| {
            let classes = &self.scanner.classes;
            classes.get(result).is_some_and(|class| {
                self.is_own(result)
                    && !class.annotations.iter().any(|it| it.contains("/xml/bind/"))
                    && classes.lineage(result).iter().all(|it| !it.starts_with("org/springframework/"))
            })
        };
        is_body && result_of(&method.member).is_some_and(|it| CONTAINERS.contains(&it.as_str()) || is_plain_data(it))
    }
}
