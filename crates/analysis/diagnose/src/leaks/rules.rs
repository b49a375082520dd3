//! The rules for leaks.

use crate::Rule;

pub(crate) const ALL: &[&Rule] = &[&DRIVER, &THREAD, &THREAD_LOCAL, &SHUTDOWN_HOOK, &STATIC];

pub(super) const DRIVER: Rule = Rule {
    id: "driver-leak",
    summary: "A webapp's JDBC driver stays registered after the webapp stops.",
    explanation: "A driver registers with `DriverManager`, which belongs to the JVM, as its class is initialised. \
        The driver's class refers to the webapp's loader, and that to all of the webapp's classes. Tomcat deregisters \
        such drivers by itself and logs a warning.",
    example: "A listener calls `Class.forName(\"org.h2.Driver\")`, and the driver's jar is in `WEB-INF/lib`.",
    fix: "Move the driver's jar to the container's `lib`, or call `DriverManager.deregisterDriver` in \
        `contextDestroyed`.",
};

pub(super) const THREAD: Rule = Rule {
    id: "thread-leak",
    summary: "A thread, timer or thread pool that a webapp starts runs on after the webapp stops.",
    explanation: "A new thread inherits the context loader of the one that makes it, and keeps that loader and all its \
        classes in memory for as long as it runs, even as a daemon. Tomcat only logs it, unless the context sets \
        `clearReferencesStopThreads` or `clearReferencesStopTimerThreads`.",
    example: "A listener schedules a task on `new Timer()`, and has no `contextDestroyed`.",
    fix: "In `contextDestroyed`, interrupt and join the thread, cancel the timer, or shut down the pool.",
};

pub(super) const THREAD_LOCAL: Rule = Rule {
    id: "thread-local-leak",
    summary: "An object of a webapp stays in a `ThreadLocal` on one of the container's threads.",
    explanation: "The thread holds the value, and the value's class holds the webapp's loader. With its \
        `ThreadLocalLeakPreventionListener`, Tomcat replaces its request threads after a webapp stops, which makes \
        this a note. The thread that starts webapps is never replaced.",
    example: "A listener calls `CURRENT.set(new Session())` in `contextInitialized`.",
    fix: "Call `remove` in a `finally` block, on the thread that sets the value.",
};

pub(super) const SHUTDOWN_HOOK: Rule = Rule {
    id: "shutdown-hook-leak",
    summary: "A shutdown hook that a webapp adds stays with the JVM after the webapp stops.",
    explanation: "The JVM keeps a hook until it exits, and the hook's thread has the webapp's context loader. When the \
        hook runs at last, that loader has stopped and loads nothing. Tomcat neither removes nor reports hooks.",
    example: "A listener calls `Runtime.getRuntime().addShutdownHook(new Thread(cache::flush))`.",
    fix: "Do the work in `contextDestroyed`, or call `removeShutdownHook` there.",
};

pub(super) const STATIC: Rule = Rule {
    id: "static-leak",
    summary: "A static field in a parent loader, or the JVM's list of security providers, refers to a stopped webapp.",
    explanation: "Classes in a shared loader outlive every webapp. One object, class or lambda of a webapp that they \
        refer to keeps its loader and all its classes in memory. Tomcat neither clears nor reports this.",
    example: "A webapp adds a listener to a static list of a library in the container's `lib`.",
    fix: "Remove the entry or the provider in `contextDestroyed`, hold it weakly, or move the library into the webapp.",
};
