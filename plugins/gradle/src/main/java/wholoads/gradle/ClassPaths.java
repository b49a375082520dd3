package wholoads.gradle;

import java.io.File;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.ConfigurationContainer;
import org.gradle.api.artifacts.ModuleIdentifier;
import org.gradle.api.artifacts.ModuleVersionIdentifier;
import org.gradle.api.artifacts.component.ComponentIdentifier;
import org.gradle.api.artifacts.result.DependencyResult;
import org.gradle.api.artifacts.result.ResolvedArtifactResult;
import org.gradle.api.artifacts.result.ResolvedComponentResult;
import org.gradle.api.artifacts.result.ResolvedDependencyResult;
import wholoads.plugin.Dependency;

/** Describes a project's class paths in Maven's scopes. */
final class ClassPaths {
    private ClassPaths() {
    }

    static List<Dependency> dependencies(ConfigurationContainer configurations) {
        Map<ModuleIdentifier, Node> runtime = resolve(configurations.findByName("runtimeClasspath"));
        Map<ModuleIdentifier, Node> compile = resolve(configurations.findByName("compileClasspath"));
        Map<ModuleIdentifier, Node> provided = resolve(configurations.findByName("providedRuntime"));
        List<Dependency> all = new ArrayList<>();
        runtime.forEach((module, node) -> {
            String packagedScope = compile.containsKey(module) ? "compile" : "runtime";
            all.add(node.inScope(provided.containsKey(module) ? "provided" : packagedScope));
        });
        compile.forEach((module, node) -> {
            // As with `compileOnly`.
            if (!runtime.containsKey(module)) {
                all.add(node.inScope("provided"));
            }
        });
        return all;
    }

    /** Breadth first, so that each module has its shortest route. A missing configuration has no modules. */
    private static Map<ModuleIdentifier, Node> resolve(Configuration configuration) {
        Map<ModuleIdentifier, Node> found = new LinkedHashMap<>();
        if (configuration == null || !configuration.isCanBeResolved()) {
            return found;
        }
        Map<ComponentIdentifier, File> files = new HashMap<>();
        for (ResolvedArtifactResult artifact : configuration.getIncoming().artifactView(view -> view.lenient(true))
                .getArtifacts()) {
            files.putIfAbsent(artifact.getId().getComponentIdentifier(), artifact.getFile());
        }

        ResolvedComponentResult root = configuration.getIncoming().getResolutionResult().getRoot();
        Queue<Node> waiting = new ArrayDeque<>();
        addChildren(root, Collections.emptyList(), files, waiting);
        while (!waiting.isEmpty()) {
            Node node = waiting.remove();
            if (found.putIfAbsent(node.id().getModule(), node) == null) {
                List<String> via = new ArrayList<>(node.via);
                via.add(node.coordinates());
                addChildren(node.component, via, files, waiting);
            }
        }
        return found;
    }

    private static void addChildren(ResolvedComponentResult parent, List<String> via,
            Map<ComponentIdentifier, File> files, Queue<Node> waiting) {
        for (DependencyResult edge : parent.getDependencies()) {
            // A constraint, such as a platform's, chooses a version and brings nothing in.
            if (edge instanceof ResolvedDependencyResult && !edge.isConstraint()) {
                ResolvedComponentResult child = ((ResolvedDependencyResult) edge).getSelected();
                if (child.getModuleVersion() != null) {
                    waiting.add(new Node(child, files.get(child.getId()), via));
                }
            }
        }
    }

    private static final class Node {
        private final ResolvedComponentResult component;
        private final File file;
        private final List<String> via;

        Node(ResolvedComponentResult component, File file, List<String> via) {
            this.component = component;
            this.file = file;
            this.via = via;
        }

        ModuleVersionIdentifier id() {
            return component.getModuleVersion();
        }

        String coordinates() {
            return id().getGroup() + ":" + id().getName() + ":" + id().getVersion();
        }

        Dependency inScope(String scope) {
            return new Dependency(coordinates(), file, scope, via);
        }
    }
}
