//! How one Tomcat treats one webapp's descriptors and classes.

use servlet::{Habits, Reflection};

use crate::server::Server;
use crate::webapp::{Webapp, unpacks};

pub(crate) const STRICT_COMPLIANCE: &str = "org.apache.catalina.STRICT_SERVLET_COMPLIANCE";

pub(super) fn of(server: &Server, webapp: &Webapp) -> Habits {
    let context = &webapp.context;
    let is_strict = server.properties.get(STRICT_COMPLIANCE).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let update = server.platform.version.split('.').nth(2).and_then(|update| update.parse::<u16>().ok());
    let since = server.rules.refuses_differing_logins_since;
    let reflection = match server.rules.reflection {
        // Earlier versions overwrite this attribute with `metadata-complete`.
        Reflection::AlwaysOnCreation if context.flag("ignoreAnnotations") == Some(true) => Reflection::Never,
        usual => usual,
    };
    Habits {
        ignores_prefixed_elements: !context.flag("xmlNamespaceAware").unwrap_or(is_strict),
        blocks_external_entities: context.flag("xmlBlockExternal").unwrap_or(true),
        vets_descriptors: true,
        refuses_differing_logins: update.zip(since).is_some_and(|(update, since)| update >= since),
        scans_shared_as_own: true,
        parses_every_class: true,
        streams_nested_jars: !unpacks(&server.conf.hosts[webapp.host], context),
        reflection,
    }
}
