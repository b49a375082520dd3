//! What differs between the lines of Tomcat.

use servlet::{ContainerVersion, Namespace, Reflection, StartupRules};
use settings::TomcatVersion;

/// The class loading rules of one line of Tomcat.
#[derive(Debug)]
pub(crate) struct Rules {
    pub(crate) version: TomcatVersion,
    pub(crate) container: ContainerVersion,
    pub(crate) oldest_java: u16,
    /// The API packages for which a webapp asks its parent first, beside Tomcat's own.
    pub(crate) api_packages: &'static [&'static str],
    /// The part of `api_packages` that a webapp may replace.
    pub(crate) jstl_package: &'static str,
    /// What catalina.sh opens to all unnamed modules, beside [`ALWAYS_OPENED`].
    pub(crate) also_opened: &'static [&'static str],
    pub(crate) has_endorsed_folder: bool,
    /// Whether it can convert a javax application: `jakartaConverter` and `legacyAppBase`.
    pub(crate) converts_javax: bool,
    /// Whether it enforces the `Extension-List` of manifests.
    pub(crate) validates_extensions: bool,
    /// The first update that refuses two fragments with different `<login-config>`s. Earlier ones only log it.
    pub(crate) refuses_differing_logins_since: Option<u16>,
    /// The update whose webapp loader takes a class that it fails to define for one that it does not have.
    pub(crate) swallows_linkage_errors_in: Option<u16>,
    /// The jar with Log4j's initializer, which is scanned although `log4j*.jar` is not.
    pub(crate) log4j_web_jar: &'static str,
}

pub(crate) const ALWAYS_OPENED: &[&str] = &[
    "java.base/java.lang",
    "java.base/java.io",
    "java.base/java.util",
    "java.base/java.util.concurrent",
    "java.rmi/sun.rmi.transport",
];

const JAVAX: ContainerVersion = ContainerVersion {
    namespace: Namespace::Javax,
    webapp_loader_class: "org.apache.catalina.loader.ParallelWebappClassLoader",
    enforces_sealing: false,
    scans_class_path: true,
    startup: StartupRules {
        ignores_prefixed_elements: true,
        blocks_external_entities: true,
        vets_descriptors: true,
        scans_shared_as_own: true,
        parses_every_class: true,
        ..StartupRules::SPECIFICATION
    },
};

const JAKARTA: ContainerVersion = ContainerVersion { namespace: Namespace::Jakarta, ..JAVAX };

const V8_5: Rules = Rules {
    version: TomcatVersion::V8_5,
    container: JAVAX,
    oldest_java: 7,
    api_packages: &[
        "javax/annotation/",
        "javax/el/",
        "javax/security/auth/message/",
        "javax/servlet/",
        "javax/websocket/",
    ],
    jstl_package: "javax/servlet/jsp/jstl/",
    also_opened: &[],
    has_endorsed_folder: true,
    converts_javax: false,
    validates_extensions: true,
    refuses_differing_logins_since: None,
    swallows_linkage_errors_in: Some(100),
    log4j_web_jar: "log4j-web*.jar",
};

const V9: Rules = Rules {
    version: TomcatVersion::V9,
    oldest_java: 8,
    refuses_differing_logins_since: Some(121),
    swallows_linkage_errors_in: None,
    also_opened: &["java.base/java.lang.invoke", "java.base/java.lang.reflect"],
    ..V8_5
};

const V10_1: Rules = Rules {
    version: TomcatVersion::V10_1,
    container: JAKARTA,
    oldest_java: 11,
    api_packages: &[
        "jakarta/annotation/",
        "jakarta/el/",
        "jakarta/security/auth/message/",
        "jakarta/servlet/",
        "jakarta/websocket/",
        "javax/websocket/",
    ],
    jstl_package: "jakarta/servlet/jsp/jstl/",
    also_opened: &["java.base/java.lang.reflect"],
    has_endorsed_folder: false,
    converts_javax: true,
    validates_extensions: false,
    refuses_differing_logins_since: Some(58),
    swallows_linkage_errors_in: None,
    log4j_web_jar: "log4j-jakarta-web*.jar",
};

const V11: Rules = Rules {
    version: TomcatVersion::V11,
    oldest_java: 17,
    container: ContainerVersion {
        startup: StartupRules { reflection: Reflection::AlwaysOnCreation, ..JAKARTA.startup },
        ..JAKARTA
    },
    refuses_differing_logins_since: Some(25),
    ..V10_1
};

impl Rules {
    pub(crate) fn of(version: TomcatVersion) -> &'static Self {
        [&V8_5, &V9, &V10_1].into_iter().find(|rules| rules.version == version).unwrap_or(&V11)
    }
}
