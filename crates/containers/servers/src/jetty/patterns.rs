//! The system and server classes: `ClasspathPattern`.

/// What a webapp cannot replace: the defaults of `WebAppContext`.
const SYSTEM: [&str; 15] = [
    "java.",
    "javax.",
    "org.xml.",
    "org.w3c.",
    "org.eclipse.jetty.jmx.",
    "org.eclipse.jetty.util.annotation.",
    "org.eclipse.jetty.continuation.",
    "org.eclipse.jetty.jndi.",
    "org.eclipse.jetty.jaas.",
    "org.eclipse.jetty.websocket.",
    "org.eclipse.jetty.util.log.",
    "org.eclipse.jetty.servlet.DefaultServlet",
    "org.eclipse.jetty.jsp.JettyJspServlet",
    "org.eclipse.jetty.servlets.PushCacheFilter",
    "org.eclipse.jetty.servlets.PushSessionCacheFilter",
];

/// What a webapp cannot see.
const SERVER: [&str; 18] = [
    "org.objectweb.asm.",
    "org.eclipse.jdt.",
    "org.eclipse.jetty.",
    "-org.eclipse.jetty.server.session.SessionData",
    "-org.eclipse.jetty.jmx.",
    "-org.eclipse.jetty.util.annotation.",
    "-org.eclipse.jetty.continuation.",
    "-org.eclipse.jetty.jndi.",
    "-org.eclipse.jetty.jaas.",
    "-org.eclipse.jetty.servlets.",
    "-org.eclipse.jetty.servlet.DefaultServlet",
    "-org.eclipse.jetty.servlet.NoJspServlet",
    "-org.eclipse.jetty.jsp.",
    "-org.eclipse.jetty.servlet.listener.",
    "-org.eclipse.jetty.websocket.",
    "-org.eclipse.jetty.apache.",
    "-org.eclipse.jetty.util.log.",
    "-org.eclipse.jetty.alpn.",
];

/// Packages (`a.b.`) and classes (`a.b.C`), less those written after a `-`. Their order does not count.
#[derive(Clone, Default, Debug)]
pub(crate) struct Patterns {
    included: Vec<String>,
    excluded: Vec<String>,
}

impl Patterns {
    pub(crate) fn system() -> Self {
        Self::of(&SYSTEM)
    }

    pub(crate) fn server() -> Self {
        Self::of(&SERVER)
    }

    fn of(all: &[&str]) -> Self {
        let mut patterns = Self::default();
        all.iter().for_each(|pattern| patterns.add(pattern));
        patterns
    }

    /// Whether `pattern` goes by where a class lies, and not by its name.
    pub(crate) fn is_location(pattern: &str) -> bool {
        ["file:", "jrt:"].iter().any(|scheme| pattern.trim_start_matches('-').starts_with(scheme))
    }

    pub(crate) fn add(&mut self, pattern: &str) {
        match pattern.strip_prefix('-') {
            Some(excluded) => self.excluded.push(excluded.to_owned()),
            None => self.included.push(pattern.to_owned()),
        }
    }

    /// Whether a class in internal form, or the path of a resource, is one of these.
    pub(crate) fn contains(&self, name: &str) -> bool {
        let name = name.strip_suffix(".class").unwrap_or(name).replace('/', ".");
        let matches = |pattern: &String| {
            let is_whole = |rest: &str| pattern.ends_with('.') || rest.is_empty() || rest.starts_with('$');
            pattern == "." || name.strip_prefix(pattern).is_some_and(is_whole)
        };
        (self.included.is_empty() || self.included.iter().any(matches)) && !self.excluded.iter().any(matches)
    }
}
