//! Keeps passwords out of reports, which end up in the logs of builds.

use loader::{Cause, Failure};

const SIGNS_OF_CREDENTIALS: [&str; 6] = ["@", "key", "pass", "pwd", "secret", "token"];

/// `message`, which is about `failure`, without the part of a JDBC URL that may hold a password.
pub(crate) fn without_credentials(message: &str, failure: &Failure) -> String {
    let Cause::NoDriver { url, .. } = &failure.cause else { return message.to_owned() };
    match url.splitn(3, ':').nth(2) {
        Some(rest) if SIGNS_OF_CREDENTIALS.iter().any(|sign| rest.to_lowercase().contains(sign)) => {
            message.replace(rest, "***")
        }
        _ => message.to_owned(),
    }
}
