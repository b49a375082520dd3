//! `[[expect]]`: what must stay true of who loads what.

use deployment::InputError;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Combination, Flag, Located, Settings};

/// One test of `wholoads test`. It names a `class` or a `resource`, and all that its other keys state must hold.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    /// The name of the test. The default says what is expected.
    pub name: Option<String>,
    /// The webapp, or any loader by its name, that is asked. `*` asks every webapp. It may be left out if
    /// there is only one.
    pub webapp: Option<Located<String>>,
    /// A class, or a pattern: `org.slf4j.*` is a package, and `org.slf4j.**` has the packages below it too.
    pub class: Option<Located<String>>,
    /// The path of a resource, or a pattern in which `*` stays within a folder and `**` does not.
    pub resource: Option<Located<String>>,
    /// The loader that it comes from, such as `common` or `/shop`. `webapp` is the one that is asked.
    pub loader: Option<Located<String>>,
    /// The jar or class folder that it comes from, by its path or the end of it. `*` is a wildcard.
    pub jar: Option<Located<String>>,
    /// Whether the search finds it.
    pub visible: Option<Located<Flag>>,
    /// The loaders whose own sources are searched, in order. The JDK's two count only where the search ends.
    pub searches: Option<Located<Vec<Located<String>>>>,
    /// Every step of the search as `wholoads which` prints it, such as `webapp:/shop asks common`.
    pub steps: Option<Located<Vec<Located<String>>>>,
    /// Another webapp or loader, which gets the very same class.
    pub same_as: Option<Located<String>>,
    /// Another webapp or loader, which gets a class of its own.
    pub distinct_from: Option<Located<String>>,
    /// What is done to the class, in a JVM in which nothing else has run. It succeeds, unless there is a `throws`.
    pub operation: Option<Located<Operation>>,
    /// For `resolve`: a field or method that the class's code uses, as `a.B.name` or `a.B.name(I)V`.
    pub member: Option<Located<String>>,
    /// The exact class of what the operation throws, with or without its package.
    pub throws: Option<Located<String>>,
    /// A part of the message of what is thrown.
    pub message: Option<Located<String>>,
    /// The test is skipped unless the Java, the Tomcat and the webapp's `delegate` are these.
    pub when: Combination,
}

/// What the JVM does to a class. Each includes those before it, but `resolve` does not initialise.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Load,
    Link,
    #[serde(alias = "initialize")]
    Initialise,
    Resolve,
}

impl Expectation {
    pub fn is_for_every_webapp(&self) -> bool {
        self.webapp.as_ref().is_some_and(|name| name.trim() == "*")
    }

    /// The operation that the keys state or imply.
    pub fn implied_operation(&self) -> Option<Operation> {
        let implied =
            self.member.as_ref().map(|_| Operation::Resolve).or(self.throws.as_ref().map(|_| Operation::Load));
        self.operation.as_deref().copied().or(implied)
    }

    /// What is wrong with the keys, whatever the deployment. `whole` stands for the section.
    pub fn mistake(&self, settings: &Settings, whole: &Located<Self>) -> Option<InputError> {
        let at = |value: &Option<Located<String>>, message: &str| Some(settings.error(value.as_ref()?, message));
        let texts = [&self.webapp, &self.class, &self.resource, &self.loader, &self.jar, &self.same_as];
        let mut texts = texts.into_iter().chain([&self.distinct_from, &self.member, &self.throws, &self.message]);
        if let Some(empty) = texts.find(|text| text.as_ref().is_some_and(|text| text.trim().is_empty())) {
            return at(empty, "this is empty");
        }
        let operation = self.implied_operation();
        let places = [&self.loader, &self.jar, &self.same_as, &self.distinct_from];
        let place = places.into_iter().find(|place| place.is_some());
        let states_search = self.visible.is_some() || self.searches.is_some() || self.steps.is_some();
        match (&self.class, &self.resource, place) {
            (None, None, _) => Some(settings.error(whole, "this expectation names no `class` and no `resource`")),
            (Some(_), Some(_), _) => at(&self.resource, "an expectation is about a `class` or a `resource`, not both"),
            (None, ..) if operation.is_some() => at(&self.resource, "only a class can be loaded, or throw"),
            (.., Some(place)) if self.visible.as_deref() == Some(&Flag(false)) => {
                at(place, "what is not visible comes from nowhere").map(|it| it.with_help("remove this, or `visible`"))
            }
            _ if self.message.is_some() && self.throws.is_none() => at(&self.message, "`message` needs `throws`"),
            _ if self.member.is_some() && operation != Some(Operation::Resolve) => {
                at(&self.member, "`member` goes with operation = \"resolve\"")
            }
            (.., None) if operation.is_none() && !states_search => {
                Some(settings.error(whole, "this expectation expects nothing").with_help(
                    "add loader, jar, visible, searches, steps, same_as, distinct_from, operation or throws",
                ))
            }
            _ => None,
        }
    }
}

pub(crate) fn validate(settings: &Settings) -> Result<(), InputError> {
    settings.expectations.iter().find_map(|expectation| expectation.mistake(settings, expectation)).map_or(Ok(()), Err)
}
