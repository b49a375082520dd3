package probe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks each webapp's first exception out of what Tomcat logs as severe. */
final class Failures extends Handler {
    private static final Pattern LOGGER = Pattern.compile("ContainerBase\\.\\[.*?]\\.\\[.*?]\\.\\[(.*?)]");
    private static final Pattern COMPONENT = Pattern.compile("StandardContext\\[(.*?)]");
    private static final Pattern DEPLOYMENT = Pattern.compile("^Error deploying .*/(.*?)(?i:\\.war|\\.xml)?]$");

    final Map<String, List<Object>> byWebapp = new ConcurrentHashMap<>();

    void add(String webapp, Throwable thrown) {
        List<Object> chain = new ArrayList<>();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            chain.add(describe(cause));
        }
        byWebapp.putIfAbsent(webapp, chain);
    }

    static Object describe(Throwable thrown) {
        return Peer.object("exception", thrown.getClass().getName(), "message", thrown.getMessage());
    }

    /** The context name for a context's own name or its file's base name. */
    static String webapp(String name) {
        String[] pathAndVersion = name.split("(?=##)", 2);
        String path = name.startsWith("##") ? "" : pathAndVersion[0];
        String version = name.substring(path.length());
        return "/" + path.replaceFirst("^(/|ROOT$)", "").replace('#', '/') + version;
    }

    @Override
    public void publish(LogRecord record) {
        if (record.getThrown() == null || record.getLevel().intValue() < Level.SEVERE.intValue()) {
            return;
        }
        String name = find(LOGGER, record.getLoggerName());
        for (Throwable cause = record.getThrown(); name == null && cause != null; cause = cause.getCause()) {
            name = find(COMPONENT, cause.getMessage());
        }
        if (name == null) {
            name = find(DEPLOYMENT, record.getMessage());
        }
        if (name == null) {
            name = startingContext();
        }
        if (name != null) {
            add(webapp(name), record.getThrown());
        }
    }

    private static String startingContext() {
        try {
            return (String) Reflect.call(Thread.currentThread().getContextClassLoader(), "getContextName");
        } catch (ReflectiveOperationException notAWebappLoader) {
            return null;
        }
    }

    private static String find(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(String.valueOf(text));
        return matcher.find() ? matcher.group(1) : null;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
