//! Beans that code registers, as namespace handlers and registrars do for Spring's own infrastructure.

use deployment::{Action, Argument, Call, ObjectKey, Recipe, Registration, Step};
use loader::Name;

use super::creation::{at, callbacks, grouped};
use super::knowledge::Time;
use super::{Context, ROLE};
use crate::scanner::{Scanner, Subject, When};

const PART: &str = "part of Spring";
const FACTORY: &str = "org/springframework/beans/factory/";
const READER: &str = "xml/XmlBeanDefinitionReader";
const DELEGATE: &str = "xml/BeanDefinitionParserDelegate";

/// The methods whose first argument is the class of a bean, or its name.
const DEFINING: [(&str, &str); 5] = [
    ("RootBeanDefinition", "<init>"),
    ("AbstractBeanDefinition", "setBeanClass"),
    ("AbstractBeanDefinition", "setBeanClassName"),
    ("BeanDefinitionBuilder", "genericBeanDefinition"),
    ("BeanDefinitionBuilder", "rootBeanDefinition"),
];

impl Scanner<'_> {
    /// Has each class that code gives to a bean definition made a bean, with properties that are not known.
    pub(super) fn watch_bean_definitions(&mut self) {
        if std::mem::replace(&mut self.started.watches_bean_definitions, true) {
            return;
        }
        let template = self.listed_apart(|scanner| {
            let subject = Subject { role: ROLE.to_owned(), class: Name::new(""), place: None };
            for (time, mut steps) in grouped(callbacks()) {
                if time == Time::Creation {
                    let construct = Step::Construct { descriptor: None, arguments: Vec::new() };
                    steps.splice(0..0, [Step::Introspect, construct, Step::Configure]);
                }
                scanner.add(&subject, Action::Manage(Recipe { object: None, steps }), &at(&time, &When::STARTUP));
            }
        });
        for (class, method) in DEFINING {
            let owner = Name::new(&format!("{FACTORY}support/{class}"));
            let mut registration = Registration::in_code(owner, Name::new(method), Some(0), template.clone());
            registration.needs_sure_call = true;
            self.found.registrations.push(registration);
        }
    }
}

/// Such code decides by what is registered already, so it is given Spring's real objects, made for the purpose.
impl Context<'_, '_> {
    pub(super) fn new_registry(&mut self, when: &When) -> Argument {
        Argument::Object(self.construct_part("support/DefaultListableBeanFactory", Vec::new(), when))
    }

    /// What a namespace handler is given beside its element.
    pub(super) fn parser_context(&mut self, when: &When) -> Argument {
        if let Some(known) = &self.parser_context {
            return known.clone();
        }
        let registry = self.new_registry(when);
        let reader = self.construct_part(READER, vec![("support/BeanDefinitionRegistry", registry)], when);
        let of_reader = self.scanner.new_object_key();
        let create =
            Step::Call { call: Call::new("createReaderContext", None), arguments: Vec::new(), gives: Some(of_reader) };
        self.add_part(READER, reader, create, when);
        let of_reader = ("xml/XmlReaderContext", Argument::Object(of_reader));
        let delegate = self.construct_part(DELEGATE, vec![of_reader.clone()], when);
        let context =
            self.construct_part("xml/ParserContext", vec![of_reader, (DELEGATE, Argument::Object(delegate))], when);
        self.parser_context.insert(Argument::Object(context)).clone()
    }

    /// The post-processors that make annotations work.
    pub(super) fn register_annotation_processors(&mut self, when: &When) {
        let class = Name::new("org/springframework/context/annotation/AnnotationConfigUtils");
        if self.scanner.classes.exists(class) {
            let call = Call::new(
                "registerAnnotationConfigProcessors",
                Some(&format!("(L{FACTORY}support/BeanDefinitionRegistry;)V")),
            );
            let steps = vec![Step::Call { call, arguments: vec![self.new_registry(when)], gives: None }];
            let subject = Subject { role: PART.to_owned(), class, place: None };
            self.scanner.add(&subject, Action::Manage(Recipe { object: None, steps }), when);
        }
    }

    /// `class`, and the type of each parameter, is named from the package `beans.factory` on.
    fn construct_part(&mut self, class: &str, parameters: Vec<(&str, Argument)>, when: &When) -> ObjectKey {
        let (types, arguments): (String, Vec<_>) =
            parameters.into_iter().map(|(class, it)| (format!("L{FACTORY}{class};"), it)).unzip();
        let object = self.scanner.new_object_key();
        self.add_part(
            class,
            object,
            Step::Construct { descriptor: Some(Name::new(&format!("({types})V"))), arguments },
            when,
        );
        object
    }

    fn add_part(&mut self, class: &str, object: ObjectKey, step: Step, when: &When) {
        let subject = Subject { role: PART.to_owned(), class: Name::new(&format!("{FACTORY}{class}")), place: None };
        if self.scanner.classes.exists(subject.class) {
            self.scanner.add(&subject, Action::Manage(Recipe { object: Some(object), steps: vec![step] }), when);
        }
    }
}
