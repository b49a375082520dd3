//! Puts the assets, and for a report its contents, into one HTML file.

use base64::prelude::{BASE64_STANDARD, Engine};
use libdeflater::{CompressionLvl, Compressor};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Contents;

macro_rules! assets {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("../../assets/", $name))),*] };
}

const STYLES: &[&str] = assets!["theme.css", "frame.css", "findings.css", "loaders.css", "classes.css", "upgrade.css"];

/// Each module comes after those that it imports. They share one scope in the page, so no two may declare one name.
const MODULES: &[&str] = assets![
    "dom.js",
    "words.js",
    "address.js",
    "theme.js",
    "widgets.js",
    "class-index.js",
    "diagram.js",
    "finding.js",
    "findings-view.js",
    "loader-graph.js",
    "loaders-view.js",
    "overlaps-view.js",
    "answer.js",
    "classes-view.js",
    "class-loads.js",
    "trace-view.js",
    "upgrade-view.js",
    "what-if-bar.js",
    "masthead.js",
    "frame.js",
    "session.js",
    "main.js",
];

pub(crate) struct Page {
    pub(crate) html: String,
    /// The Content-Security-Policy, which admits the page's own script and style and nothing else.
    pub(crate) policy: String,
}

impl Page {
    /// A page that holds all it shows. In base64, no name can end the element that it is in.
    pub(crate) fn report(contents: &Contents) -> Self {
        let data = BASE64_STANDARD.encode(gzipped(contents));
        Self::new("'none'", &format!("<script id=\"contents\" type=\"application/gzip\">{data}</script>\n"))
    }

    /// A page that asks its server what to show.
    pub(crate) fn live() -> Self {
        Self::new("'self'", "")
    }

    fn new(connections: &str, data: &str) -> Self {
        // Browsers hash the text after turning CRLF, which a checkout may have, into LF.
        let joined = |files: &[&str]| {
            let lines = files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with("import "));
            lines.flat_map(|line| [line, "\n"]).collect::<String>()
        };
        let style = joined(STYLES);
        let script = joined(MODULES);
        let allowed = |text: &str| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)));
        let policy = format!(
            "default-src 'none'; script-src {}; style-src {}; img-src data:; connect-src {connections}; \
             base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
            allowed(&script),
            allowed(&style),
        );
        let version = env!("CARGO_PKG_VERSION");
        let html = format!(
            include_str!("../../assets/page.html"),
            policy = policy,
            version = version,
            style = style,
            data = data,
            script = script
        );
        Self { html, policy }
    }
}

/// `value` as JSON, compressed.
pub(crate) fn gzipped(value: &impl Serialize) -> Vec<u8> {
    let json = serde_json::to_vec(value).expect("the page's data is plain");
    let mut compressor = Compressor::new(CompressionLvl::default());
    let mut packed = vec![0; compressor.gzip_compress_bound(json.len())];
    let length = compressor.gzip_compress(&json, &mut packed).expect("the buffer is as long as the bound");
    packed.truncate(length);
    packed
}
