package wholoads.gradle;

import java.io.File;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.ResolveException;
import org.gradle.api.artifacts.component.ComponentIdentifier;
import org.gradle.api.artifacts.component.ModuleComponentIdentifier;
import org.gradle.api.artifacts.result.ResolvedArtifactResult;
import org.gradle.api.attributes.Usage;
import org.gradle.api.logging.Logger;
import org.gradle.api.tasks.compile.JavaCompile;
import wholoads.plugin.Build;
import wholoads.plugin.CheckException;
import wholoads.plugin.Dependency;
import wholoads.plugin.Place;

/** A Gradle project, and the repositories from which it resolves. */
final class GradleBuild implements Build {
    private final Project project;
    private final Logger logger;
    private final Set<File> repositories = new LinkedHashSet<>();

    GradleBuild(Project project, Logger logger) {
        this.project = project;
        this.logger = logger;
        repositories.add(new File(project.getGradle().getGradleUserHomeDir(), "caches/modules-2/files-2.1"));
    }

    /** Null in a project that compiles no Java. */
    String compiledFor() {
        JavaCompile compile = project.getTasks().withType(JavaCompile.class).findByName("compileJava");
        if (compile == null) {
            return null;
        }
        return compile.getOptions().getRelease().map(String::valueOf).getOrElse(compile.getTargetCompatibility());
    }

    @Override
    public String tool() {
        return file().getName().endsWith(".kts") ? "gradle-kotlin" : "gradle";
    }

    @Override
    public File file() {
        return project.getBuildFile();
    }

    @Override
    public List<Dependency> dependencies() {
        Configuration runtime = project.getConfigurations().findByName("runtimeClasspath");
        if (runtime != null) {
            addRepositoriesOf(runtime);
        }
        return ClassPaths.dependencies(project.getConfigurations());
    }

    @Override
    public File resolveBinary(String classifier) throws CheckException {
        String version = GradleBuild.class.getPackage().getImplementationVersion();
        String binary = "wholoads:wholoads:" + version + ":" + classifier + "@exe";
        try {
            return configurationOf(binary).getSingleFile();
        } catch (ResolveException failure) {
            throw new CheckException("no repository has " + binary + ": add one, or set `executable`", failure);
        }
    }

    @Override
    public boolean fetch(String coordinates) {
        Configuration candidate = configurationOf(coordinates);
        Usage runtime = project.getObjects().named(Usage.class, Usage.JAVA_RUNTIME);
        candidate.getAttributes().attribute(Usage.USAGE_ATTRIBUTE, runtime);
        try {
            addRepositoriesOf(candidate);
            return true;
        } catch (ResolveException failure) {
            logger.lifecycle("Cannot try {} as a fix: it does not resolve", coordinates);
            logger.info("The reason is:", failure);
            return false;
        }
    }

    private Configuration configurationOf(String notation) {
        return project.getConfigurations().detachedConfiguration(project.getDependencies().create(notation));
    }

    /** Gradle copies nothing from a repository on disk into its cache, so such a repository is known by its files. */
    private void addRepositoriesOf(Configuration configuration) {
        for (ResolvedArtifactResult artifact : configuration.getIncoming().getArtifacts()) {
            ComponentIdentifier component = artifact.getId().getComponentIdentifier();
            if (component instanceof ModuleComponentIdentifier) {
                ModuleComponentIdentifier id = (ModuleComponentIdentifier) component;
                String below = String.join("/", "", id.getGroup().replace('.', '/'), id.getModule(), id.getVersion());
                String folder = artifact.getFile().getParent().replace(File.separatorChar, '/');
                if (folder.endsWith(below)) {
                    repositories.add(new File(folder.substring(0, folder.length() - below.length())));
                }
            }
        }
    }

    @Override
    public Collection<File> repositories() {
        return repositories;
    }

    @Override
    public Optional<Place> declarationOf(String module) {
        File catalogue = new File(project.getRootDir(), "gradle/libs.versions.toml");
        return Declarations.find(module, file(), catalogue, project.getRootProject().getBuildFile());
    }

    @Override
    public void info(String text) {
        logger.lifecycle(text);
    }

    @Override
    public void warn(String text) {
        logger.warn(text);
    }

    @Override
    public void error(String text) {
        logger.error(text);
    }
}
