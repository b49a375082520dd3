//! `[matrix]`: the platforms on which the same tests run.

use deployment::InputError;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Flag, JavaRelease, Located, Settings, TomcatVersion};

/// The tests run once for each combination of these values.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Matrix {
    /// Java releases that have a built-in index.
    pub java: Option<Located<Vec<Located<JavaRelease>>>>,
    /// Tomcat versions that have a built-in index.
    pub tomcat: Option<Located<Vec<Located<TomcatVersion>>>>,
    /// Values of `delegate`, each set for all webapps at once.
    pub delegate: Option<Located<Vec<Located<Flag>>>>,
    /// Combinations to leave out, such as `{ java = 8, tomcat = "10.1" }`.
    pub exclude: Vec<Combination>,
}

/// A Java, a Tomcat and a way to delegate. What is left out may be anything.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Combination {
    /// A Java release.
    pub java: Option<Located<JavaRelease>>,
    /// A Tomcat version.
    pub tomcat: Option<Located<TomcatVersion>>,
    /// A value of `delegate`.
    pub delegate: Option<Located<Flag>>,
}

impl Combination {
    /// Whether `other` has every value that this one names.
    pub fn covers(&self, other: &Self) -> bool {
        fn allows<T: PartialEq>(wanted: &Option<Located<T>>, given: &Option<Located<T>>) -> bool {
            wanted.is_none() || wanted.as_deref() == given.as_deref()
        }
        allows(&self.java, &other.java)
            && allows(&self.tomcat, &other.tomcat)
            && allows(&self.delegate, &other.delegate)
    }
}

/// As `Java 17, Tomcat 9, delegate = true`.
impl std::fmt::Display for Combination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [
            self.java.as_deref().map(|java| format!("Java {}", java.0)),
            self.tomcat.as_deref().map(|tomcat| format!("Tomcat {tomcat}")),
            self.delegate.as_deref().map(|delegate| format!("delegate = {}", delegate.0)),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl Matrix {
    /// Every combination that is not excluded. Without a matrix there is one, which names nothing.
    pub fn combinations(&self) -> Vec<Combination> {
        fn axis<T: Clone + PartialEq>(values: &Option<Located<Vec<Located<T>>>>) -> Vec<Option<Located<T>>> {
            let Some(values) = values else { return vec![None] };
            let is_new = |&(at, value): &(usize, &Located<T>)| values[..at].iter().all(|other| **other != **value);
            values.iter().enumerate().filter(is_new).map(|(_, value)| Some(value.clone())).collect()
        }
        let mut all = Vec::new();
        for java in axis(&self.java) {
            for tomcat in axis(&self.tomcat) {
                let with = |delegate| Combination { java: java.clone(), tomcat: tomcat.clone(), delegate };
                all.extend(axis(&self.delegate).into_iter().map(with));
            }
        }
        all.retain(|combination| !self.exclude.iter().any(|excluded| excluded.covers(combination)));
        all
    }
}

pub(crate) fn validate(settings: &Settings) -> Result<(), InputError> {
    fn filled<T>(settings: &Settings, axis: &Option<Located<Vec<T>>>) -> Result<(), InputError> {
        match axis {
            Some(values) if values.is_empty() => {
                Err(settings.error(values, "with an empty list no test would run").with_help("leave the key out"))
            }
            _ => Ok(()),
        }
    }
    let matrix = &settings.matrix;
    filled(settings, &matrix.java)?;
    filled(settings, &matrix.tomcat)?;
    filled(settings, &matrix.delegate)
}
