//! `[[framework]]`: how a framework finds the classes that it loads by name.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Located, Settings};

/// A framework that loads classes by name. In any class name, `{ee}` stands for both `javax` and `jakarta`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Framework {
    /// Its name in reports.
    pub name: String,
    /// The framework starts with each entry point that is one of these classes, or a subtype. With none, it starts
    /// after the servlets.
    #[serde(default)]
    pub started_by: Vec<String>,
    /// It also starts where code calls one of these methods, each written `Class#method`. It then starts after the
    /// servlets only if it has `only_if`.
    #[serde(default)]
    pub started_by_call: Vec<String>,
    /// It also starts with a program whose main class calls one of these methods, itself or through a helper.
    #[serde(default)]
    pub started_by_main: Vec<String>,
    /// It starts only if the application sees all of these classes.
    #[serde(default)]
    pub needs: Vec<String>,
    /// It starts only if the application sees none of these classes.
    #[serde(default)]
    pub unless: Vec<String>,
    /// It starts only if one of these files is there.
    #[serde(default)]
    pub needs_file: Vec<String>,
    /// It starts only if a class in `WEB-INF/classes` has one of these supertypes or annotations.
    #[serde(default)]
    pub needs_own: Vec<String>,
    /// Methods that surely run when it starts, each written `Class#method`. One that this version lacks is skipped.
    #[serde(default)]
    pub runs: Vec<String>,
    /// As `runs`, for the requests that it serves.
    #[serde(default)]
    pub runs_on_request: Vec<String>,
    /// It cannot start with what `needs` and `unless` have found, for the reason that these words give.
    pub fails: Option<String>,
    /// Files on the class path of which it refuses a second copy.
    #[serde(default)]
    pub refuses_twice: Vec<String>,
    /// Classes of which it cannot start with two copies, although the JVM raises no error.
    #[serde(default)]
    pub shares: Vec<SharedClass>,
    /// A condition that files cannot show, in words that complete "only if". It makes errors warnings.
    pub only_if: Option<String>,
    /// The Spring application context that it opens.
    pub spring: Option<SpringContext>,
    /// What it loads.
    #[serde(default)]
    pub load: Vec<LoadRule>,
}

/// A class that parts of a framework compare by identity, as they do with an annotation.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SharedClass {
    /// Its name.
    pub class: String,
    /// Classes of the framework that must all see one copy of it. If this is empty, the framework and the application must.
    #[serde(default)]
    pub between: Vec<String>,
}

/// Where a Spring application context finds its configuration.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpringContext {
    /// The parameter that lists its files, classes or packages.
    pub locations_from: Option<String>,
    /// The file that it reads without that parameter. `{name}` stands for the servlet's name.
    pub default_location: Option<String>,
    /// The parameter that names the context's class.
    pub class_from: Option<String>,
    /// Parameters that make the default location unsure.
    pub overridden_by: Vec<String>,
    /// Whether its configuration is the classes and files that the code of the starting class names.
    pub named_by_code: bool,
    /// Whether its controllers get requests.
    pub serves_requests: bool,
}

/// Some classes that a framework loads, and what it does with them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoadRule {
    /// What such a class is called in reports.
    pub role: Located<String>,

    /// Classes, by name.
    #[serde(default)]
    pub classes: Vec<String>,
    /// Init parameters or context parameters that list classes.
    #[serde(default)]
    pub parameters: Vec<String>,
    /// Files that name classes: `/WEB-INF/*.xml`, `classpath:a.xml`, or `classpath*:a.xml` for every copy. Without `xml`
    /// or `keys`, each line is a name.
    #[serde(default)]
    pub files: Vec<String>,
    /// Whether only the first of `files` that exists is read.
    #[serde(default)]
    pub first_file_only: bool,
    /// Where XML files have names: `unit/provider` is an element's text, and `appender/@class` an attribute.
    /// `property[@name='driver']` is only the elements with that attribute.
    #[serde(default)]
    pub xml: Vec<String>,
    /// The keys of properties files whose values list classes. `*` matches up to the next dot.
    #[serde(default)]
    pub keys: Vec<String>,
    /// Methods, each written `Class#method`, to which code passes a class or its name as the first argument.
    #[serde(default)]
    pub passed_to: Vec<String>,
    /// Concrete classes with one of these annotations.
    #[serde(default)]
    pub annotated: Vec<String>,
    /// Concrete subtypes of these classes.
    #[serde(default)]
    pub extends: Vec<String>,
    /// The packages that `annotated` and `extends` search. `*` is all that the container scans. With neither this nor
    /// `packages_from`, they search `WEB-INF/classes`.
    #[serde(default)]
    pub packages: Vec<String>,
    /// Parameters that list more packages.
    #[serde(default)]
    pub packages_from: Vec<String>,

    /// What is done with each class. The default is `construct`.
    #[serde(default)]
    pub action: LoadAction,
    /// The methods that are called on a constructed class, by name.
    #[serde(default)]
    pub calls: Vec<String>,
    /// The methods that are called on a constructed class, by annotation.
    #[serde(default)]
    pub calls_annotated: Vec<String>,
    /// The type to which the framework casts each class.
    pub cast_to: Option<String>,
    /// Whether the framework only logs a class that is missing.
    #[serde(default)]
    pub skips_missing: bool,
    /// Whether the framework needs one of the classes, and picks it. To find none is a failure, and of several, none is
    /// sure to be used.
    #[serde(default)]
    pub needs_one: bool,
    /// An init parameter or context parameter that turns this rule off if it is `true`.
    pub turned_off_by: Option<String>,
    /// Whether this waits for a request.
    #[serde(default)]
    pub on_request: bool,
    /// As the framework's own `only_if`, for this rule.
    pub only_if: Option<String>,
}

/// What a framework does with a class.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LoadAction {
    /// Loads it and no more.
    Load,
    /// Lists its fields and methods by reflection.
    Introspect,
    /// Runs its static initialiser.
    #[serde(alias = "initialize")]
    Initialise,
    /// Makes an instance, and calls methods on it.
    #[default]
    Construct,
}

/// Refuses rules that could never match, or whose parts would be ignored.
pub(crate) fn validate(settings: &Settings) -> Result<(), deployment::InputError> {
    for rule in settings.frameworks.iter().flat_map(|framework| &framework.load) {
        let any = |lists: &[&Vec<String>]| lists.iter().any(|list| !list.is_empty());
        let scans = any(&[&rule.annotated, &rule.extends]);
        let mistakes = [
            (any(&[&rule.xml, &rule.keys]) && rule.files.is_empty(), "`xml` and `keys` need `files`"),
            (!rule.xml.is_empty() && !rule.keys.is_empty(), "a rule reads `xml` or `keys`, not both"),
            (any(&[&rule.packages, &rule.packages_from]) && !scans, "packages need `annotated` or `extends`"),
            (
                !scans && !any(&[&rule.classes, &rule.parameters, &rule.files, &rule.passed_to]),
                "this rule names no class: give it `classes`, `parameters`, `files`, `passed_to`, `annotated` or `extends`",
            ),
            (
                any(&[&rule.calls, &rule.calls_annotated]) && rule.action != LoadAction::Construct,
                "calls need `action = \"construct\"`",
            ),
        ];
        if let Some((_, message)) = mistakes.into_iter().find(|&(is_made, _)| is_made) {
            return Err(settings.error(&rule.role, message));
        }
    }
    Ok(())
}
