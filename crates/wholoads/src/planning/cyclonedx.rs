//! The jars as a CycloneDX 1.6 bill of materials.

use diagnose::{JarUse, Use};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::JarsReport;

/// What a package URL does not leave as it is.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

impl JarsReport {
    /// It has no serial number and no time, so that the same deployment gives the same file.
    pub(crate) fn bill_of_materials(&self) -> Value {
        let tool = json!({ "type": "application", "name": "wholoads", "version": env!("CARGO_PKG_VERSION") });
        json!({
            "bomFormat": "CycloneDX",
            "specVersion": "1.6",
            "version": 1,
            "metadata": { "tools": { "components": [tool] } },
            "components": self.uses.jars.iter().map(component).collect::<Vec<_>>(),
        })
    }
}

fn component(jar: &JarUse) -> Value {
    let properties = [("use", json!(jar.usage)), ("evidence", json!(jar.evidence)), ("loader", json!(jar.loader))];
    let properties = properties.map(|(name, value)| json!({ "name": format!("wholoads:{name}"), "value": value }));
    let mut component = json!({
        "type": "library",
        "bom-ref": format!("{} in {}", jar.jar, jar.loader),
        "name": jar.artifact,
        // `excluded` would hide from a scanner a jar that is deployed.
        "scope": if jar.usage == Use::NoSignOfUse { "optional" } else { "required" },
        "evidence": { "occurrences": [{ "location": jar.jar }] },
        "properties": properties,
    });
    let purl = jar.group.as_ref().zip(jar.version.as_ref()).map(|(group, version)| {
        let [group, name, version] = [group, &jar.artifact, version].map(|part| utf8_percent_encode(part, RESERVED));
        format!("pkg:maven/{group}/{name}@{version}")
    });
    for (field, value) in [("group", &jar.group), ("version", &jar.version), ("purl", &purl)] {
        if let Some(value) = value {
            component[field] = json!(value);
        }
    }
    component
}
