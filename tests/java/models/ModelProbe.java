package probe;

import static probe.Reflect.call;

import java.io.File;
import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.FindException;
import java.lang.module.ModuleFinder;
import java.lang.module.ResolutionException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Makes a real Jetty, real loaders and real module layers, and answers questions. tests/src/models.rs is the other end. */
public final class ModelProbe extends Peer {
    private final Map<String, ClassLoader> loaders = new HashMap<>();
    private final Map<ClassLoader, String> names = new IdentityHashMap<>();
    private final Map<String, ModuleLayer> layers = new HashMap<>(Map.of("boot", ModuleLayer.boot()));
    private final Map<String, Object> applications = new TreeMap<>();
    /** Each WAR, by the folder to which Jetty has unpacked it. */
    private final Map<String, String> wars = new HashMap<>();

    private ModelProbe() {
        names.put(null, "bootstrap");
        name("platform", ClassLoader.getPlatformClassLoader());
        name("system", ClassLoader.getSystemClassLoader());
    }

    public static void main(String[] arguments) throws IOException {
        new ModelProbe().serve();
    }

    @Override
    Object answer(String request, List<String> arguments) throws Exception {
        switch (request) {
            case "applications":
                return applications;
            case "load":
            case "link":
                return load(loaders.get(arguments.get(0)), arguments.get(1), request.equals("link"));
            case "resources":
                List<String> urls = new ArrayList<>();
                Collections.list(loaders.get(arguments.get(0)).getResources(arguments.get(1))).forEach(url -> urls.add(place(url)));
                return urls;
            case "jetty":
                startJetty(keys(arguments));
                return null;
            case "jetty12":
                startJetty12(arguments);
                return null;
            case "jvm":
                runEntries("system", keys(arguments), loaders.get("system"));
                return null;
            case "loader":
                makeLoader(keys(arguments));
                return null;
            case "layer":
                makeLayer(keys(arguments));
                return null;
            default:
                throw new Refusal("unknown request " + request);
        }
    }

    /** Each argument is a key of a TOML section and its values, with spaces between them. */
    private static Map<String, List<String>> keys(List<String> arguments) {
        Map<String, List<String>> keys = new HashMap<>();
        for (String argument : arguments) {
            List<String> words = List.of(argument.split(" "));
            keys.put(words.get(0), words.subList(1, words.size()));
        }
        return keys;
    }

    private static String one(Map<String, List<String>> keys, String key, String otherwise) {
        return keys.getOrDefault(key, List.of(otherwise)).get(0);
    }

    private void name(String name, ClassLoader loader) {
        loaders.put(name, loader);
        names.put(loader, name.startsWith("/") ? "webapp:" + name : name);
    }

    private void record(String application, Throwable thrown) {
        List<Object> chain = new ArrayList<>();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            chain.add(Failures.describe(cause));
        }
        applications.put(application, object("started", thrown == null, "failure", chain));
    }

    private static Object create(String jettyClass) throws ReflectiveOperationException {
        return Class.forName("org.eclipse.jetty." + jettyClass).getConstructor().newInstance();
    }

    /** What Jetty's own etc/jetty-deploy.xml sets up, in a server with no connector. */
    private void startJetty(Map<String, List<String>> keys) throws ReflectiveOperationException {
        Object server = create("server.Server");
        Object contexts = create("server.handler.ContextHandlerCollection");
        Object provider = create("deploy.providers.WebAppProvider");
        Object deployer = create("deploy.DeploymentManager");
        call(provider, "setMonitoredDirName", new File("webapps").getAbsolutePath());
        call(provider, "setScanInterval", 0);
        call(provider, "setExtractWars", true);
        call(provider, "setParentLoaderPriority", Boolean.valueOf(one(keys, "parent_loader_priority", "false")));
        call(deployer, "setContexts", contexts);
        call(deployer, "addAppProvider", provider);
        call(server, "setHandler", contexts);
        call(server, "addBean", deployer);
        call(server, "start");
        for (Object context : (Object[]) call(contexts, "getHandlers")) {
            String path = (String) call(context, "getContextPath");
            name(path, (ClassLoader) call(context, "getClassLoader"));
            record(path, (Throwable) call(context, "getUnavailableException"));
            wars.put(call(context, "getTempDirectory") + "/webapp/", String.valueOf(call(context, "getWar")).replaceFirst("^file:(//)?", ""));
        }
    }

    /** The arguments are those that start.jar gives. */
    private void startJetty12(List<String> arguments) throws ReflectiveOperationException {
        Method main = Class.forName("org.eclipse.jetty.xml.XmlConfiguration").getMethod("main", String[].class);
        main.invoke(null, (Object) arguments.toArray(new String[0]));
        Object server = System.getProperties().remove("probe.server");
        Class<?> environments = Class.forName("org.eclipse.jetty.util.component.Environment");
        for (Object environment : (Collection<?>) environments.getMethod("getAll").invoke(null)) {
            ClassLoader loader = (ClassLoader) environments.getMethod("getClassLoader").invoke(environment);
            names.putIfAbsent(loader, (String) environments.getMethod("getName").invoke(environment));
        }
        for (Object handler : (List<?>) call(server, "getDescendants", Class.forName("org.eclipse.jetty.server.handler.ContextHandler"))) {
            // In ee8 and ee9 the handler only wraps the WebAppContext.
            Object context = handler.getClass().isMemberClass() ? call(handler, "getContextHandler") : handler;
            String path = (String) call(context, "getContextPath");
            name(path, (ClassLoader) call(context, "getClassLoader"));
            record(path, (Throwable) call(context, "getUnavailableException"));
            wars.put(call(context, "getTempDirectory") + "/webapp/", String.valueOf(call(context, "getWar")).replaceFirst("^file:(//)?", ""));
        }
    }

    private void makeLoader(Map<String, List<String>> keys) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String source : keys.getOrDefault("sources", List.of())) {
            File file = new File(source);
            for (File found : source.endsWith("*.jar") ? file.getParentFile().listFiles() : new File[] {file}) {
                urls.add(found.toURI().toURL());
            }
        }
        URL[] sources = urls.toArray(new URL[0]);
        ClassLoader parent = loaders.get(one(keys, "parent", "system"));
        String name = one(keys, "name", "");
        if (Set.of("name", "parent", "sources", "entries", "entry_type").containsAll(keys.keySet())) {
            name(name, new URLClassLoader(sources, parent));
        } else {
            PluginLoader loader = new PluginLoader(sources, parent, keys);
            keys.getOrDefault("imports", List.of()).forEach(it -> loader.imports.put(it.split("=")[0], loaders.get(it.split("=")[1])));
            name(name, loader);
        }
        runEntries(name, keys, parent);
    }

    private void makeLayer(Map<String, List<String>> keys) {
        ModuleFinder finder = ModuleFinder.of(keys.get("module_path").stream().map(Path::of).toArray(Path[]::new));
        ModuleLayer above = layers.get(one(keys, "parent_layer", "boot"));
        ClassLoader parent = loaders.get(one(keys, "parent", "system"));
        boolean many = one(keys, "loader_per_module", "false").equals("true");
        String name = one(keys, "name", "");
        ModuleLayer layer;
        try {
            Set<String> roots = new TreeSet<>(keys.getOrDefault("roots", List.of()));
            if (roots.isEmpty()) {
                finder.findAll().forEach(module -> roots.add(module.descriptor().name()));
            }
            Configuration resolved = one(keys, "bind_services", "false").equals("true")
                    ? above.configuration().resolveAndBind(finder, ModuleFinder.of(), roots)
                    : above.configuration().resolve(finder, ModuleFinder.of(), roots);
            layer = many ? above.defineModulesWithManyLoaders(resolved, parent) : above.defineModulesWithOneLoader(resolved, parent);
        } catch (FindException | ResolutionException | LayerInstantiationException refusal) {
            record(name, refusal);
            return;
        }
        layers.put(name, layer);
        Map<String, List<String>> entriesOf = new TreeMap<>();
        for (Module module : layer.modules()) {
            String loader = many ? name + "/" + module.getName() : name;
            name(loader, module.getClassLoader());
            List<String> own = entriesOf.computeIfAbsent(loader, it -> new ArrayList<>());
            keys.getOrDefault("entries", List.of()).stream()
                    .filter(entry -> module.getPackages().contains(entry.substring(0, entry.lastIndexOf('.'))))
                    .forEach(own::add);
        }
        entriesOf.forEach((loader, entries) -> {
            Map<String, List<String>> own = new HashMap<>(keys);
            own.put("entries", entries);
            runEntries(loader, own, parent);
        });
    }

    private void runEntries(String application, Map<String, List<String>> keys, ClassLoader host) {
        ClassLoader loader = loaders.get(application);
        Thread.currentThread().setContextClassLoader(loader);
        try {
            for (String entry : keys.getOrDefault("entries", List.of())) {
                String[] parts = entry.split("#");
                run(loader.loadClass(parts[0]), parts.length > 1 ? parts[1] : "main", host.loadClass(one(keys, "entry_type", "java.lang.Object")));
            }
            record(application, null);
        } catch (ReflectiveOperationException | LinkageError | RuntimeException thrown) {
            record(application, thrown instanceof InvocationTargetException ? thrown.getCause() : thrown);
        }
    }

    private static void run(Class<?> entry, String name, Class<?> type) throws ReflectiveOperationException {
        for (Method method : entry.getMethods()) {
            if (method.getName().equals(name)) {
                Object target = Modifier.isStatic(method.getModifiers()) ? null : type.cast(entry.getConstructor().newInstance());
                method.invoke(target, new Object[method.getParameterCount()]);
                return;
            }
        }
        type.cast(entry.getConstructor().newInstance());
    }

    private Object load(ClassLoader loader, String name, boolean link) throws ReflectiveOperationException {
        try {
            Class<?> loaded = Class.forName(name, false, loader);
            CodeSource code = loaded.getProtectionDomain().getCodeSource();
            boolean inJdk = code == null || code.getLocation().getProtocol().equals("jrt");
            if (link && !inJdk) {
                Reflect.link(loaded);
            }
            return object("loader", names.getOrDefault(loaded.getClassLoader(), "other"), "source", inJdk ? null : place(code.getLocation()));
        } catch (ClassNotFoundException | LinkageError | SecurityException refusal) {
            return Failures.describe(refusal);
        }
    }

    private String place(URL url) {
        String place = url.toString();
        for (Map.Entry<String, String> war : wars.entrySet()) {
            place = place.replace(war.getKey(), war.getValue() + "!/");
        }
        return place;
    }
}
