package probe;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A loader as plugin systems write them, which does what docs/custom-loaders.md says of each key. */
final class PluginLoader extends URLClassLoader {
    final Map<String, ClassLoader> imports = new LinkedHashMap<>();
    private final Map<String, List<String>> keys;

    PluginLoader(URL[] sources, ClassLoader parent, Map<String, List<String>> keys) {
        super(sources, parent);
        this.keys = keys;
    }

    private static boolean covers(String item, String name) {
        String stem = item.replace(".*", "");
        return name.equals(stem) || name.startsWith(stem + ".") || name.startsWith(stem + "$");
    }

    private boolean lists(String key, String name) {
        return keys.getOrDefault(key, List.of()).stream().anyMatch(item -> covers(item, name));
    }

    /** The loaders to try for a dotted name, where this one stands for its own sources. */
    private List<ClassLoader> order(String name) {
        for (Map.Entry<String, ClassLoader> imported : imports.entrySet()) {
            if (covers(imported.getKey(), name)) {
                return List.of(imported.getValue());
            }
        }
        boolean hidden = lists("parent_hides", name) || keys.containsKey("parent_shows") && !lists("parent_shows", name);
        ClassLoader above = hidden ? ClassLoader.getPlatformClassLoader() : getParent();
        boolean delegates = !List.of("false").equals(keys.get("delegate")) || lists("parent_first", name);
        return name.startsWith("java.") || delegates && !lists("child_first", name) ? List.of(above, this) : List.of(this, above);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        for (ClassLoader next : order(name)) {
            try {
                return next == this ? findClass(name) : next.loadClass(name);
            } catch (ClassNotFoundException absent) {
                continue;
            }
        }
        throw new ClassNotFoundException(name);
    }

    @Override
    public Enumeration<URL> getResources(String path) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (ClassLoader next : order(path.replace('/', '.'))) {
            urls.addAll(Collections.list(next == this ? findResources(path) : next.getResources(path)));
        }
        return Collections.enumeration(urls);
    }
}
