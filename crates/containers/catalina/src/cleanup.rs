//! What Tomcat clears once a webapp has stopped: `WebappClassLoaderBase.clearReferences` and its listeners.

use deployment::Cleanup;

use crate::conf::Conf;
use crate::context::Context;

const THREAD_RENEWER: &str = "org.apache.catalina.core.ThreadLocalLeakPreventionListener";

pub(crate) fn cleanups(conf: &Conf, context: &Context) -> Vec<Cleanup> {
    // Without a server.xml, the server is taken to have the listeners that Tomcat ships with.
    let has_renewer = !conf.has_server_xml
        || conf.server.children_named("Listener").any(|listener| listener.get("className") == Some(THREAD_RENEWER));
    let is_on = |attribute| context.flag(attribute) == Some(true);
    let all = [
        (Cleanup::Drivers, true),
        (Cleanup::Timers, is_on("clearReferencesStopTimerThreads")),
        (Cleanup::Threads, is_on("clearReferencesStopThreads")),
        (Cleanup::RequestThreads, has_renewer && context.flag("renewThreadsWhenStoppingContext") != Some(false)),
    ];
    all.into_iter().filter_map(|(cleanup, is_done)| is_done.then_some(cleanup)).collect()
}
