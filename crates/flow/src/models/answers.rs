//! Methods of a container that look a key up in the application's own configuration.

use std::collections::BTreeMap;

use loader::Name;

use crate::engine::Call;
use crate::state::Value;
use crate::{DoubtKind, Machine};

/// What one method answers for the current application.
#[derive(Clone, Debug)]
pub(super) struct Answers {
    owner: Name,
    method: Name,
    values: BTreeMap<String, String>,
    /// Whether every other key gives null.
    complete: bool,
}

impl Machine {
    /// Says what a method that takes a key gives to the current application, unless that has been said.
    pub fn answer(&mut self, (owner, method): (Name, Name), values: &BTreeMap<String, String>, complete: bool) {
        self.jdk.answers.entry(self.tenant).or_insert_with(|| Answers {
            owner,
            method,
            values: values.clone(),
            complete,
        });
    }

    pub(super) fn given_answer(&mut self, call: &Call) -> Option<Value> {
        let answers = self.jdk.answers.get_mut(&self.tenant).filter(|answers| answers.owner.as_str() == call.owner)?;
        if call.name.strip_prefix("set").is_some_and(|rest| answers.method.strip_prefix("get") == Some(rest)) {
            answers.complete = false;
        }
        let key = call.argument(1).text().filter(|_| answers.method.as_str() == call.name)?;
        Some(match answers.values.get(key).cloned() {
            Some(value) => self.text(&value),
            None if answers.complete => Value::Null,
            None => Value::tainted(Some(DoubtKind::Setting)),
        })
    }
}
