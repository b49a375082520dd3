//! Knows a webapp again after a release, which turns Maven's shop-1.0.war into shop-1.1.war and so changes its path.

use artifacts::without_version;

use crate::{Finding, Report};

/// `/shop` for `/shop-1.1-SNAPSHOT` and for `/shop##2`.
fn without_release(path: &str) -> &str {
    without_version(path.split("##").next().unwrap_or(path))
}

/// The path that `path`, one of `now`, had among `before`. Of releases that run side by side, none stands for another.
pub(super) fn earlier_path<'a>(path: &'a str, now: &[String], before: &'a [String]) -> &'a str {
    let is_release = |other: &&String| without_release(other) == without_release(path);
    let new: Vec<_> = now.iter().filter(is_release).filter(|it| !before.contains(it)).collect();
    let gone: Vec<_> = before.iter().filter(is_release).filter(|it| !now.contains(it)).collect();
    match (&new[..], &gone[..]) {
        ([successor], [predecessor]) if *successor == path => predecessor,
        _ => path,
    }
}

/// The finding's fingerprint, with `path` for its webapp.
pub(super) fn fingerprint_at(finding: &Finding, path: &str) -> String {
    match &finding.webapp {
        Some(webapp) => finding.fingerprint.replacen(&format!("|{webapp}|"), &format!("|{path}|"), 1),
        None => finding.fingerprint.clone(),
    }
}

impl Report {
    /// The finding's fingerprint without the release in its webapp's path, unless it takes that to tell two apart.
    pub fn lasting_fingerprint(&self, finding: &Finding) -> String {
        let path = finding.webapp.as_deref().unwrap_or_default();
        let releases = self.webapps.iter().filter(|other| without_release(other) == without_release(path));
        fingerprint_at(finding, if releases.count() == 1 { without_release(path) } else { path })
    }
}
