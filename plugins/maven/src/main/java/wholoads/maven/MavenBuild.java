package wholoads.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.maven.plugin.logging.Log;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;
import wholoads.plugin.Build;
import wholoads.plugin.CheckException;
import wholoads.plugin.Dependency;
import wholoads.plugin.Place;

/** A Maven project, and the repositories from which it resolves. */
final class MavenBuild implements Build {
    private final MavenProject project;
    private final RepositorySystem system;
    private final RepositorySystemSession session;
    private final ProjectDependenciesResolver resolver;
    private final String pluginVersion;
    private final Log log;

    MavenBuild(MavenProject project, RepositorySystem system, RepositorySystemSession session,
            ProjectDependenciesResolver resolver, String pluginVersion, Log log) {
        this.project = project;
        this.system = system;
        this.session = session;
        this.resolver = resolver;
        this.pluginVersion = pluginVersion;
        this.log = log;
    }

    @Override
    public String tool() {
        return "maven";
    }

    @Override
    public File file() {
        return new File(project.getBasedir(), "pom.xml");
    }

    @Override
    public List<Dependency> dependencies() throws CheckException {
        DefaultDependencyResolutionRequest request = new DefaultDependencyResolutionRequest(project, session);
        request.setResolutionFilter((node, parents) -> node.getDependency() == null || isForServer(node));
        try {
            List<Dependency> all = new ArrayList<>();
            addChildren(resolver.resolve(request).getDependencyGraph(), Collections.emptyList(), all);
            return all;
        } catch (org.apache.maven.project.DependencyResolutionException failure) {
            throw new CheckException(failure.getMessage(), failure);
        }
    }

    private static boolean isForServer(DependencyNode node) {
        return !node.getDependency().getScope().equals("test");
    }

    private static void addChildren(DependencyNode parent, List<String> via, List<Dependency> all) {
        for (DependencyNode node : parent.getChildren()) {
            Artifact artifact = node.getArtifact();
            String coordinates =
                    String.join(":", artifact.getGroupId(), artifact.getArtifactId(), artifact.getBaseVersion());
            if (isForServer(node)) {
                all.add(new Dependency(coordinates, artifact.getFile(), scopeOf(node), via));
            }
            // Maven may keep a packaged artifact below a test dependency, if that is the nearest route to it.
            List<String> longer = new ArrayList<>(via);
            longer.add(coordinates);
            addChildren(node, longer, all);
        }
    }

    /** The WAR plugin leaves out optional and system dependencies, as it does provided ones. */
    private static String scopeOf(DependencyNode node) {
        String scope = node.getDependency().getScope();
        return node.getDependency().isOptional() || scope.equals("system") ? "provided" : scope;
    }

    @Override
    public File resolveBinary(String classifier) throws CheckException {
        Artifact binary = new DefaultArtifact("wholoads", "wholoads", classifier, "exe", pluginVersion);
        ArtifactRequest request = new ArtifactRequest(binary, project.getRemotePluginRepositories(), null);
        try {
            return system.resolveArtifact(session, request).getArtifact().getFile();
        } catch (ArtifactResolutionException failure) {
            throw new CheckException("no plugin repository has " + binary + ": add one, or set `executable`", failure);
        }
    }

    @Override
    public boolean fetch(String coordinates) {
        CollectRequest collect = new CollectRequest();
        collect.addDependency(new org.eclipse.aether.graph.Dependency(new DefaultArtifact(coordinates), "runtime"));
        collect.setRepositories(project.getRemoteProjectRepositories());
        try {
            system.resolveDependencies(session, new DependencyRequest(collect, null));
            return true;
        } catch (DependencyResolutionException failure) {
            log.info("Cannot try " + coordinates + " as a fix: it does not resolve");
            log.debug(failure);
            return false;
        }
    }

    @Override
    public Collection<File> repositories() {
        return Collections.singletonList(session.getLocalRepository().getBasedir());
    }

    @Override
    public Optional<Place> declarationOf(String module) {
        return new Declarations(project).find(module);
    }

    @Override
    public void info(String text) {
        log.info(text);
    }

    @Override
    public void warn(String text) {
        log.warn(text);
    }

    @Override
    public void error(String text) {
        log.error(text);
    }
}
