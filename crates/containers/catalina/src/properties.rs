//! System properties: catalina.properties, and the `${name}` references to them.

use std::collections::BTreeMap;
use std::path::Path;

use deployment::java::{self, read_properties};
use deployment::{InputError, Place};
use loader::{JvmOptions, Location, image_root};

use crate::files::ConfigFiles;
use crate::version::Rules;

pub(crate) const JARS_TO_SKIP: &str = "tomcat.util.scan.StandardJarScanFilter.jarsToSkip";
pub(crate) const JARS_TO_SCAN: &str = "tomcat.util.scan.StandardJarScanFilter.jarsToScan";

const DEFAULT_COMMON_LOADER: &str = concat!(
    r#""${catalina.base}/lib","${catalina.base}/lib/*.jar","#,
    r#""${catalina.home}/lib","${catalina.home}/lib/*.jar""#
);

/// The libraries that Tomcat does not scan unless told to, without `.jar` and without Tomcat's own jars.
const SKIPPED_BY_DEFAULT: &str = "ant* asm-* aspectj* bcel* biz.aQute.bnd* cglib-* cobertura-* commons-beanutils* \
    commons-codec* commons-collections* commons-compress* commons-dbcp* commons-digester* commons-fileupload* \
    commons-httpclient* commons-io* commons-lang* commons-logging* commons-math* commons-pool* derby-* dom4j-* \
    easymock-* ecj-* el-api geronimo-spec-jaxrpc* h2* ha-api-* hamcrest-* hibernate* httpclient* icu4j-* jaxb-* \
    jaxen-* jaxws-rt-* jdom-* jetty-* jmx-tools jmx jsp-api jstl jta* junit-* junit log4j* mail* objenesis-* oraclepki \
    org.hamcrest.core_* org.junit_* oro-* servlet-api-* servlet-api slf4j* taglibs-standard-spec-* tagsoup-* tools \
    unboundid-ldapsdk-* wsdl4j* xercesImpl xml-apis xmlParserAPIs-* xmlParserAPIs xom-*";

/// What Tomcat sets as it starts, unless a `-D` option does.
const SET_BY_TOMCAT: [(&str, &str); 4] = [
    ("java.naming.factory.initial", "org.apache.naming.java.javaURLContextFactory"),
    ("java.naming.factory.url.pkgs", "org.apache.naming"),
    ("java.protocol.handler.pkgs", "org.apache.catalina.webresources"),
    ("java.util.logging.manager", "org.apache.juli.ClassLoaderLogManager"),
];

/// The system properties of a running Tomcat.
#[derive(Clone, Debug)]
pub(crate) struct Properties {
    /// Those that Tomcat sets, which win over the JVM's.
    pub(crate) own: BTreeMap<String, String>,
    places: BTreeMap<String, Place>,
    options: JvmOptions,
}

impl Properties {
    pub(crate) fn new(own: BTreeMap<String, String>, options: &JvmOptions) -> Self {
        Self { own, places: BTreeMap::new(), options: options.clone() }
    }

    /// Reads catalina.properties, or takes Tomcat's defaults if there is none.
    pub(crate) fn read(
        files: &ConfigFiles,
        [base, home]: [&Path; 2],
        options: &JvmOptions,
        rules: &Rules,
    ) -> Result<Self, InputError> {
        let unset = SET_BY_TOMCAT.iter().filter(|(name, _)| options.property(name).is_none());
        let mut properties = Self::new(unset.map(|&(name, value)| (name.into(), value.into())).collect(), options);
        properties.own.insert("catalina.base".into(), base.display().to_string());
        properties.own.insert("catalina.home".into(), home.display().to_string());

        let chosen = options.property("catalina.config").map(|config| match config.contains(':') {
            true => file_of_url(config).map(|file| image_root::join(base, file)).unwrap_or_default(),
            false => image_root::join(&base.join("conf"), config),
        });
        for file in chosen.into_iter().chain([base.join("conf/catalina.properties")]) {
            if let Some(bytes) = files.read(&file)? {
                let file = Location::new(file);
                for (name, value, line) in read_properties(&bytes, &file)? {
                    properties.places.insert(name.clone(), Place::new(file.clone(), Some(line)));
                    properties.own.insert(name, value);
                }
                return Ok(properties);
            }
        }
        let skipped: Vec<String> = SKIPPED_BY_DEFAULT.split(' ').map(|stem| format!("{stem}.jar")).collect();
        let scanned = format!("log4j-taglib*.jar,{},log4javascript*.jar,slf4j-taglib*.jar", rules.log4j_web_jar);
        properties.own.extend([
            ("common.loader".into(), DEFAULT_COMMON_LOADER.into()),
            (JARS_TO_SKIP.into(), skipped.join(",")),
            (JARS_TO_SCAN.into(), scanned),
        ]);
        Ok(properties)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.own.get(name).map(String::as_str).or_else(|| self.options.property(name))
    }

    /// The line of catalina.properties that sets `name`.
    pub(crate) fn place(&self, name: &str) -> Option<Place> {
        self.places.get(name).cloned()
    }

    /// The problem with a file whose byte order mark spoils a key, or in UTF-16 all of them.
    pub(crate) fn lost_to_byte_order_mark(&self) -> Option<deployment::Problem> {
        let spoils_key =
            |name: &str| name.strip_prefix("ï»¿").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let (name, place) = self.places.iter().find(|(name, _)| spoils_key(name) || name.starts_with(['ÿ', 'þ']))?;
        let lost = if spoils_key(name) { "the first line" } else { "all" };
        let summary = format!("Tomcat loses {lost} of this file, since Java does not skip a byte order mark (BOM)");
        Some(deployment::problem::skipped(summary, Some(place.clone())))
    }

    /// As `Bootstrap.replace` expands a loader's list: once, with no defaults.
    pub(crate) fn expand_once(&self, text: &str) -> String {
        java::expand_once(text, |name| self.get(name))
    }

    /// As `IntrospectionUtils.replaceProperties` expands an attribute: again and again, with `${name:-default}`.
    pub(crate) fn expand(&self, text: &str) -> String {
        java::expand(text, |name| self.get(name))
    }
}

/// The file that a `file:` URL names.
pub(crate) fn file_of_url(url: &str) -> Option<std::path::PathBuf> {
    let path = url.strip_prefix("file:")?;
    let path = path.strip_prefix("//localhost").or_else(|| path.strip_prefix("//")).unwrap_or(path);
    let path = if cfg!(windows) { path.trim_start_matches('/') } else { path };
    Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().as_ref().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loaders_expand_once_and_attributes_fully() {
        let own = [("a", "${b}"), ("b", "x"), ("twice", "${twice}${twice}")];
        let properties = Properties::new(own.map(|(k, v)| (k.into(), v.into())).into(), &JvmOptions::default());
        assert_eq!(properties.expand_once("${a}/${b}/${c:-d}/${"), "${b}/x/${c:-d}/${");
        assert_eq!(properties.expand("${a}/${b:-y}/${c:-d}/${c}"), "x/x/d/${c}");
        assert!(properties.expand("${twice}").len() < 20_000);
    }
}
