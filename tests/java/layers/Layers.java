import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.nio.file.Paths;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Prints the boot layer, or with the arguments "one|many MODULE_PATH" a child layer, a module to a line. */
public final class Layers {
    private Layers() {}

    public static void main(String[] arguments) {
        try {
            (arguments.length == 0 ? ModuleLayer.boot() : child(arguments[0], arguments[1])).modules().forEach(Layers::print);
        } catch (RuntimeException failure) {
            System.out.println(failure);
        }
    }

    private static ModuleLayer child(String loaders, String path) {
        ModuleFinder finder = ModuleFinder.of(Paths.get(path));
        Set<String> roots = finder.findAll().stream().map(it -> it.descriptor().name()).collect(Collectors.toSet());
        ModuleLayer boot = ModuleLayer.boot();
        Configuration resolved = boot.configuration().resolve(finder, ModuleFinder.of(), roots);
        ClassLoader parent = ClassLoader.getSystemClassLoader();
        return loaders.equals("one")
                ? boot.defineModulesWithOneLoader(resolved, parent)
                : boot.defineModulesWithManyLoaders(resolved, parent);
    }

    private static void print(Module module) {
        Module unnamed = Layers.class.getModule();
        Set<String> facts = new TreeSet<>();
        for (ModuleLayer layer : new ModuleLayer[] {ModuleLayer.boot(), module.getLayer()}) {
            layer.modules().stream().filter(module::canRead).forEach(other -> facts.add("reads:" + other.getName()));
        }
        if (module.canRead(unnamed)) {
            facts.add("reads:unnamed");
        }
        for (String name : module.getPackages()) {
            String access = module.isOpen(name, unnamed) ? "opens:" : module.isExported(name, unnamed) ? "exports:" : "has:";
            facts.add(access + name);
        }
        ClassLoader loader = module.getClassLoader();
        System.out.println(module.getName() + " " + (loader == null ? null : loader.getName()) + " " + String.join(" ", facts));
    }
}
