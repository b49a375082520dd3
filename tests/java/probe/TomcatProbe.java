package probe;

import static probe.Reflect.call;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Boots a real Tomcat and answers questions about it. tests/src/running.rs describes each request. */
public final class TomcatProbe extends Peer {
    private final Failures failures = new Failures();
    private final Map<ClassLoader, String> loaderNames = new IdentityHashMap<>();
    private Object service;
    private Object engine;
    private Object connector;

    private TomcatProbe() {}

    public static void main(String[] arguments) throws IOException {
        new TomcatProbe().serve();
    }

    @Override
    Object answer(String request, List<String> arguments) throws Exception {
        switch (request) {
            case "boot":
                boot();
                return null;
            case "webapps":
                return webapps();
            case "call-servlets":
                callServlets(arguments.get(0));
                return null;
            case "get":
                return get(arguments.get(0));
            case "load":
            case "link":
                return load(loaderOf(arguments.get(0)), arguments.get(1), request.equals("link"));
            case "resources":
                return resources(loaderOf(arguments.get(0)), arguments.get(1));
            case "reload":
                return call(contexts().get(arguments.get(0)), "reload");
            case "replace-webapps":
                replaceWebapps(arguments.get(0));
                return null;
            default:
                throw new Refusal("unknown request " + request);
        }
    }

    private void boot() throws ReflectiveOperationException {
        Logger.getLogger("").addHandler(failures);
        Object bootstrap = Class.forName("org.apache.catalina.startup.Bootstrap").getConstructor().newInstance();
        call(bootstrap, "init");
        call(bootstrap, "start");
        loaderNames.put(null, "bootstrap");
        loaderNames.put(ClassLoader.getSystemClassLoader().getParent(), "platform");
        loaderNames.put(ClassLoader.getSystemClassLoader(), "system");
        loaderNames.putIfAbsent((ClassLoader) Reflect.field(bootstrap, "commonLoader"), "common");
        loaderNames.putIfAbsent((ClassLoader) Reflect.field(bootstrap, "catalinaLoader"), "server");
        loaderNames.putIfAbsent((ClassLoader) Reflect.field(bootstrap, "sharedLoader"), "shared");
        service = ((Object[]) call(call(Reflect.field(bootstrap, "catalinaDaemon"), "getServer"), "findServices"))[0];
        engine = call(service, "getContainer");
    }

    private static Object[] children(Object container) throws ReflectiveOperationException {
        return (Object[]) call(container, "findChildren");
    }

    private Object create(String tomcatClass) throws ReflectiveOperationException {
        return engine.getClass().getClassLoader().loadClass(tomcatClass).getConstructor().newInstance();
    }

    private Map<String, Object> contexts() throws ReflectiveOperationException {
        Map<String, Object> contexts = new TreeMap<>();
        for (Object host : children(engine)) {
            for (Object context : children(host)) {
                contexts.put(Failures.webapp((String) call(context, "getName")), context);
            }
        }
        return contexts;
    }

    private Object webapps() throws ReflectiveOperationException {
        Map<String, Object> webapps = new TreeMap<>();
        failures.byWebapp.forEach((name, failure) -> webapps.put(name, object("started", false, "failure", failure)));
        for (Map.Entry<String, Object> context : contexts().entrySet()) {
            boolean started = call(context.getValue(), "getStateName").equals("STARTED");
            Object failure = failures.byWebapp.getOrDefault(context.getKey(), Collections.emptyList());
            webapps.put(context.getKey(), object("started", started, "failure", failure));
        }
        return webapps;
    }

    private ClassLoader loaderOf(String webapp) throws ReflectiveOperationException {
        ClassLoader loader = (ClassLoader) call(call(contexts().get(webapp), "getLoader"), "getClassLoader");
        loaderNames.put(loader, "webapp:" + webapp);
        return loader;
    }

    private void callServlets(String webapp) throws ReflectiveOperationException {
        Object context = contexts().get(webapp);
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loaderOf(webapp));
        try {
            for (Object wrapper : children(context)) {
                // Tomcat's own servlets need a real request.
                if (!String.valueOf(call(wrapper, "getServletClass")).matches("null|org\\.apache\\.(catalina|jasper)\\..*")) {
                    callServlet(wrapper);
                }
            }
        } catch (InvocationTargetException wrapped) {
            String logger = "org.apache.catalina.core.ContainerBase.[Catalina].[localhost].[" + webapp + "]";
            Logger.getLogger(logger).log(Level.SEVERE, "A servlet threw an exception", wrapped.getCause());
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    private static void callServlet(Object wrapper) throws ReflectiveOperationException {
        Method allocate = wrapper.getClass().getMethod("allocate");
        Class<?> servlet = allocate.getReturnType();
        Class<?> request = Class.forName(servlet.getPackage().getName() + ".http.HttpServletRequest", true, servlet.getClassLoader());
        Class<?> response = Class.forName(request.getName().replace("Request", "Response"), true, servlet.getClassLoader());
        Method serve = servlet.getMethod("service", request.getInterfaces()[0], response.getInterfaces()[0]);
        serve.invoke(allocate.invoke(wrapper), blank(request), blank(response));
    }

    /** A request or response that holds nothing. */
    private static Object blank(Class<?> type) {
        Map<String, Object> answers = object(
                "getMethod", "GET", "getProtocol", "HTTP/1.1", "getDateHeader", -1L, "containsHeader", false,
                "getWriter", new PrintWriter(new StringWriter()));
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, with) -> answers.get(method.getName()));
    }

    private Object get(String path) throws ReflectiveOperationException, IOException {
        if (connector == null) {
            connector = create("org.apache.catalina.connector.Connector");
            call(connector, "setPort", 0);
            call(connector, "setProperty", "address", "127.0.0.1");
            call(service, "addConnector", connector);
        }
        URL url = URI.create("http://127.0.0.1:" + call(connector, "getLocalPort") + path).toURL();
        HttpURLConnection connection = (HttpURLConnection) url.openConnection(java.net.Proxy.NO_PROXY);
        connection.setInstanceFollowRedirects(false);
        int status = connection.getResponseCode();
        try (InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            Scanner whole = body == null ? new Scanner("") : new Scanner(body, "UTF-8").useDelimiter("\\A");
            return object("status", status, "body", whole.hasNext() ? whole.next() : "");
        }
    }

    private Object load(ClassLoader loader, String name, boolean link) throws ReflectiveOperationException {
        try {
            Class<?> loaded = Class.forName(name, false, loader);
            String source = sourceOf(loaded);
            if (link && source != null) {
                Reflect.link(loaded);
            }
            return object("loader", loaderNames.getOrDefault(loaded.getClassLoader(), "other"), "source", source);
        } catch (ClassNotFoundException | LinkageError | SecurityException refusal) {
            return Failures.describe(refusal);
        }
    }

    /** Tomcat gives every loose class the code source WEB-INF/classes, wherever it is, so its loader is asked. */
    private static String sourceOf(Class<?> loaded) {
        CodeSource code = loaded.getProtectionDomain().getCodeSource();
        if (code == null || code.getLocation() == null || code.getLocation().getProtocol().equals("jrt")) {
            return null;
        }
        if (code.getLocation().getPath().endsWith("/") && loaded.getClassLoader() instanceof URLClassLoader) {
            String file = loaded.getName().replace('.', '/') + ".class";
            return String.valueOf(((URLClassLoader) loaded.getClassLoader()).findResource(file));
        }
        return code.getLocation().toString();
    }

    private static Object resources(ClassLoader loader, String name) throws IOException {
        List<String> urls = new ArrayList<>();
        Collections.list(loader.getResources(name)).forEach(url -> urls.add(url.toString()));
        return urls;
    }

    private void replaceWebapps(String folder) throws ReflectiveOperationException {
        call(engine, "removeChild", children(engine)[0]);
        failures.byWebapp.clear();
        loaderNames.values().removeIf(name -> name.startsWith("webapp:"));
        Object host = create("org.apache.catalina.core.StandardHost");
        call(host, "setName", "localhost");
        call(host, "setAppBase", folder);
        call(host, "setUnpackWARs", false);
        call(host, "setAutoDeploy", false);
        call(host, "addLifecycleListener", create("org.apache.catalina.startup.HostConfig"));
        call(engine, "addChild", host);
    }
}
