package felix;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/**
 * Runs a real Felix for each folder that is named, and writes what happens to its file `answers`. It uses reflection, so
 * that it compiles without Felix.
 */
public final class FelixProbe {
    private static final int INSTALLED = 2;

    private final Properties questions = new Properties();
    private final List<String> answers = new ArrayList<>();
    private final Map<Object, String> files = new LinkedHashMap<>();

    public static void main(String[] folders) throws Throwable {
        for (String folder : folders) {
            new FelixProbe().run(Path.of(folder));
        }
    }

    private void run(Path folder) throws Throwable {
        try (Reader reader = Files.newBufferedReader(folder.resolve("questions"))) {
            questions.load(reader);
        }
        Class<?> felix = Class.forName("org.apache.felix.framework.Felix");
        Object framework = felix.getConstructor(Map.class).newInstance(configuration(folder));
        call(framework, "Bundle", "start");
        Object context = call(framework, "Bundle", "getBundleContext");
        for (String file : list("bundles")) {
            try {
                files.put(call(context, "BundleContext", "installBundle", Path.of(file).toUri().toString()), file);
            } catch (Exception refused) {
                fails(file, refused);
            }
        }
        for (Object bundle : files.keySet()) {
            start(bundle);
        }
        List<Object> resolved = new ArrayList<>();
        for (Object bundle : files.keySet()) {
            if ((Integer) call(bundle, "Bundle", "getState") == INSTALLED) {
                answer("unresolved", files.get(bundle));
            } else if (!has(bundle, "Fragment-Host")) {
                resolved.add(bundle);
            }
        }
        for (Object bundle : resolved) {
            ask(bundle);
        }
        call(framework, "Bundle", "stop");
        felix.getMethod("waitForStop", long.class).invoke(framework, 0L);
        Files.write(folder.resolve("answers"), answers);
    }

    private Map<String, String> configuration(Path folder) {
        Map<String, String> configuration = new HashMap<>();
        questions.forEach((key, value) -> configuration.put((String) key, (String) value));
        if (Boolean.getBoolean("predates.modules")) {
            describeJdk(configuration);
        }
        configuration.put("org.osgi.framework.storage", folder.resolve("storage").toString());
        configuration.put("felix.service.urlhandlers", "false");
        configuration.put("felix.log.level", "0");
        return configuration;
    }

    /** Felix 4 predates Java 9, so it is told what later releases work out for themselves. */
    private static void describeJdk(Map<String, String> configuration) {
        configuration.put("org.osgi.framework.bundle.parent", "ext");
        String packages = ModuleLayer.boot().modules().stream()
            .flatMap(module -> module.getDescriptor().exports().stream())
            .filter(export -> !export.isQualified() && !export.source().startsWith("java."))
            .map(ModuleDescriptor.Exports::source)
            .collect(Collectors.joining(","));
        configuration.merge("org.osgi.framework.system.packages.extra", packages, (extra, jdk) -> extra + "," + jdk);
        configuration.put("org.osgi.framework.system.capabilities",
            "osgi.ee;osgi.ee=JavaSE;version:List<Version>=\"1.0,1.1,1.2,1.3,1.4,1.5,1.6,1.7,1.8,9,10,11,12,13,14,15,16,17\"");
    }

    private void start(Object bundle) throws Throwable {
        try {
            if (!has(bundle, "Fragment-Host")) {
                call(bundle, "Bundle", "start");
            }
        } catch (Exception failure) {
            fails(files.get(bundle), failure);
        }
    }

    private void ask(Object bundle) throws Throwable {
        String file = files.get(bundle);
        for (String name : list("classes")) {
            try {
                Class<?> loaded = (Class<?>) call(bundle, "Bundle", "loadClass", name);
                String loader = owner(loaded.getClassLoader());
                String path = name.replace('.', '/') + ".class";
                answer("class", file, name, loader, files.containsValue(loader) ? crc(loaded.getClassLoader().getResource(path)) : "");
            } catch (ClassNotFoundException | LinkageError failure) {
                answer("class", file, name, failure.getClass().getName(), failure.getMessage());
            }
        }
        for (String name : list("resources")) {
            Enumeration<?> found = (Enumeration<?>) call(bundle, "Bundle", "getResources", name);
            List<String> copies = new ArrayList<>();
            for (Object url : found == null ? List.of() : Collections.list(found)) {
                copies.add(crc((URL) url));
            }
            answer("resource", file, name, String.join(" ", copies));
        }
    }

    private String owner(ClassLoader loader) throws Throwable {
        if (loader == null || loader.getName() != null) {
            return loader == null ? "bootstrap" : loader.getName().replace("app", "system");
        }
        return files.get(call(loader, "BundleReference", "getBundle"));
    }

    private static String crc(URL url) throws IOException {
        try (InputStream in = url.openStream()) {
            CRC32 crc = new CRC32();
            crc.update(in.readAllBytes());
            return Long.toString(crc.getValue());
        }
    }

    private void fails(String file, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            answer("throws", file, cause.getClass().getName(), String.valueOf(cause.getMessage()));
        }
    }

    private void answer(String... fields) {
        answers.add(String.join("\t", fields).replace('\n', ' '));
    }

    private List<String> list(String key) {
        return questions.getProperty(key).lines().toList();
    }

    private static boolean has(Object bundle, String header) throws Throwable {
        return ((java.util.Dictionary<?, ?>) call(bundle, "Bundle", "getHeaders")).get(header) != null;
    }

    private static Object call(Object target, String type, String method, String... arguments) throws Throwable {
        Class<?>[] parameters = Collections.nCopies(arguments.length, String.class).toArray(new Class<?>[0]);
        try {
            return Class.forName("org.osgi.framework." + type).getMethod(method, parameters).invoke(target, (Object[]) arguments);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }
}
