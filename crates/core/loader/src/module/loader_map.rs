//! Which of the three built-in loaders defines each module of the JDK.

use crate::LoaderId;

const BOOTSTRAP: &str = "java.base java.datatransfer java.desktop java.instrument java.logging java.management \
    java.management.rmi java.naming java.prefs java.rmi java.security.sasl java.xml jdk.incubator.foreign \
    jdk.incubator.vector jdk.incubator.concurrent jdk.internal.vm.ci jdk.jfr jdk.management jdk.management.agent \
    jdk.management.jfr jdk.naming.ldap jdk.naming.rmi jdk.net jdk.nio.mapmode jdk.sctp jdk.unsupported";

const PLATFORM: &str = "java.compiler java.net.http java.scripting java.se java.security.jgss java.smartcardio java.sql \
    java.sql.rowset java.transaction.xa java.xml.crypto jdk.accessibility jdk.charsets jdk.crypto.cryptoki \
    jdk.crypto.mscapi jdk.dynalink jdk.graal.compiler jdk.graal.compiler.management jdk.httpserver \
    jdk.internal.vm.compiler jdk.internal.vm.compiler.management jdk.jsobject jdk.localedata jdk.naming.dns \
    jdk.security.auth jdk.security.jgss jdk.xml.dom jdk.zipfs";

/// Modules of the platform loader up to a release. A library may bear one of these names afterwards.
const PLATFORM_UNTIL: [(u16, &str); 4] = [
    (10, "java.activation java.corba java.se.ee java.transaction java.xml.bind java.xml.ws java.xml.ws.annotation"),
    (14, "jdk.scripting.nashorn"),
    (16, "jdk.aot"),
    (21, "jdk.crypto.ec"),
];

pub(super) fn loader_of(module: &str, release: u16) -> LoaderId {
    let has = |list: &str| list.split(' ').any(|name| name == module);
    if has(BOOTSTRAP) {
        LoaderId::BOOTSTRAP
    } else if has(PLATFORM) || PLATFORM_UNTIL.iter().any(|&(last, list)| release <= last && has(list)) {
        LoaderId::PLATFORM
    } else {
        LoaderId::SYSTEM
    }
}
