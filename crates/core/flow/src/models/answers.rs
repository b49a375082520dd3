//! Methods of a container that look a key up in the application's own configuration.

use deployment::Parameters;

use crate::Machine;
use crate::engine::Call;
use crate::state::Value;

/// What one method answers.
pub(super) type Answers = Parameters;

impl Machine {
    /// Says what a method that takes a key gives to the current application, unless that has been said.
    pub fn answer(&mut self, parameters: &Parameters) {
        self.jdk.answers.entry(self.tenant).or_insert_with(|| parameters.clone());
    }

    /// As [`answer`](Self::answer), until the next call of this.
    pub fn answer_for_entry(&mut self, parameters: &[Parameters]) {
        self.jdk.entry_answers = parameters.to_vec();
    }

    pub(super) fn given_answer(&mut self, call: &Call) -> Option<Value> {
        let mut all = self.jdk.answers.get_mut(&self.tenant).into_iter().chain(&mut self.jdk.entry_answers);
        let answers = all.find(|answers| answers.getter.0.as_str() == call.owner)?;
        let getter = answers.getter.1.as_str();
        if call.name.strip_prefix("set").is_some_and(|rest| getter.strip_prefix("get") == Some(rest)) {
            answers.complete = false;
            // From then on it is a setting like any placeholder.
            answers.values.extend(call.argument(1).text().map(|key| (key.to_owned(), format!("${{{key}}}"))));
        }
        let key = call.argument(1).text().filter(|_| getter == call.name)?;
        Some(match answers.values.get(key).cloned() {
            Some(value) if value.contains("${") => Value::tainted(Some(crate::DoubtKind::Setting)),
            Some(value) => self.text(&value),
            None if answers.complete => Value::Null,
            None => self.unset_setting(),
        })
    }
}
