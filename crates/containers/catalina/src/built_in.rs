//! The indexes of Tomcat's jars that are compiled in.

use deployment::InputError;
use loader::{Index, Source};
use settings::TomcatVersion;

use crate::installation::OwnJars;

const INDEXES: [(TomcatVersion, &[u8]); 4] = [
    (TomcatVersion::V8_5, include_bytes!("../indexes/tomcat-8.5.idx")),
    (TomcatVersion::V9, include_bytes!("../indexes/tomcat-9.idx")),
    (TomcatVersion::V10_1, include_bytes!("../indexes/tomcat-10.1.idx")),
    (TomcatVersion::V11, include_bytes!("../indexes/tomcat-11.idx")),
];

pub(crate) fn versions() -> Vec<TomcatVersion> {
    INDEXES.iter().map(|&(version, _)| version).collect()
}

/// The jars of this line of Tomcat.
pub(crate) fn jars(version: TomcatVersion) -> Result<OwnJars, InputError> {
    let &(_, bytes) = INDEXES.iter().find(|(indexed, _)| *indexed == version).expect("every line has an index");
    let index = Index::read(bytes, &format!("tomcat-{version}"))?;
    let jars_in = |folder: &str| -> Vec<Source> {
        index.sources().iter().filter(|(name, _)| name.starts_with(folder)).map(|(_, jar)| jar.clone()).collect()
    };
    Ok(OwnJars { system: jars_in("bin/"), common: jars_in("lib/") })
}

/// The servlet, JSP, EL, WebSocket and annotation APIs of Tomcat 9, to stand in for those of another container.
pub fn javax_apis() -> Result<Vec<Source>, InputError> {
    const APIS: [&str; 5] =
        ["annotations-api.jar", "el-api.jar", "jsp-api.jar", "servlet-api.jar", "websocket-api.jar"];
    let jars = jars(TomcatVersion::V9)?.common.into_iter();
    Ok(jars.filter(|jar| APIS.contains(&jar.location().file_name())).collect())
}
