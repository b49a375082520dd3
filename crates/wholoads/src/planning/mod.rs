//! The reports of `jars`, `share` and `upgrade`, for people and for programs.

mod cyclonedx;
mod jars;
mod markdown;
mod share;
mod upgrade;

pub(crate) use self::jars::JarsReport;
pub(crate) use self::share::ShareReport;
pub(crate) use self::upgrade::UpgradeReport;

/// `12 kB`, `3.4 MB`.
fn size(bytes: u64) -> String {
    if bytes < 1_000_000 { format!("{} kB", bytes.div_ceil(1000)) } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}

/// `/shop` for `webapp:/shop`.
fn loader_label(loader: &str) -> &str {
    loader.strip_prefix("webapp:").unwrap_or(loader)
}
