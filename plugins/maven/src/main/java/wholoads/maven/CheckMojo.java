package wholoads.maven;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import javax.inject.Inject;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import wholoads.plugin.Check;
import wholoads.plugin.CheckException;
import wholoads.plugin.Options;

/** Says what will fail to load or link once the packaged application is deployed, and what cures it. */
@Mojo(name = "check", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class CheckMojo extends AbstractMojo {
    /** The Java release of the server. The default is the one that the project compiles for. */
    @Parameter(property = "wholoads.java")
    private String java;

    /** The Tomcat of the server, such as 10.1. */
    @Parameter(property = "wholoads.tomcat")
    private String tomcat;

    /** The mildest severity that fails the build: error, warning, note or never. */
    @Parameter(property = "wholoads.failOn", defaultValue = "error")
    private String failOn;

    /** More arguments for wholoads check. */
    @Parameter
    private List<String> arguments = new ArrayList<>();

    /** What to check. The default is the project's WAR, EAR or Spring Boot jar; any other project is skipped. */
    @Parameter(property = "wholoads.archive")
    private File archive;

    /** The folder for the reports. */
    @Parameter(property = "wholoads.reports", defaultValue = "${project.build.directory}/wholoads-reports")
    private File reports;

    /** A wholoads binary, to use in place of the one from the plugin repositories. */
    @Parameter(property = "wholoads.executable")
    private File executable;

    /** Skips the check. */
    @Parameter(property = "wholoads.skip", defaultValue = "false")
    private boolean skip;

    @Parameter(defaultValue = "${project}", readonly = true)
    private MavenProject project;

    @Parameter(defaultValue = "${repositorySystemSession}", readonly = true)
    private RepositorySystemSession session;

    @Parameter(defaultValue = "${plugin.version}", readonly = true)
    private String pluginVersion;

    private final RepositorySystem system;
    private final ProjectDependenciesResolver resolver;

    @Inject
    public CheckMojo(RepositorySystem system, ProjectDependenciesResolver resolver) {
        this.system = system;
        this.resolver = resolver;
    }

    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        if (skip) {
            getLog().info("Skipped, since wholoads.skip is set");
            return;
        }
        if (archive == null && !isDeployable()) {
            getLog().info("Skipped, since the project builds no application to deploy");
            return;
        }
        MavenBuild build = new MavenBuild(project, system, session, resolver, pluginVersion, getLog());
        File scratch = new File(project.getBuild().getDirectory(), "wholoads");
        try {
            Optional<String> failure = new Check(build, options(), scratch).run();
            if (failure.isPresent()) {
                throw new MojoFailureException(failure.get());
            }
        } catch (CheckException failure) {
            throw new MojoExecutionException(failure.getMessage(), failure);
        }
    }

    private boolean isDeployable() throws MojoExecutionException {
        if (!project.getPackaging().equals("jar")) {
            return project.getPackaging().equals("war") || project.getPackaging().equals("ear");
        }
        File jar = output();
        if (!jar.isFile()) {
            return project.getPlugin("org.springframework.boot:spring-boot-maven-plugin") != null;
        }
        try (JarFile opened = new JarFile(jar)) {
            Manifest manifest = opened.getManifest();
            return manifest != null && manifest.getMainAttributes().getValue("Start-Class") != null;
        } catch (IOException failure) {
            throw new MojoExecutionException(jar + " cannot be read", failure);
        }
    }

    private Options options() throws CheckException {
        Options options = new Options();
        options.archive = archive == null ? packaged() : archive;
        options.reports = reports;
        options.executable = executable;
        options.java = java;
        options.tomcat = tomcat;
        options.failOn = failOn;
        options.arguments = arguments;
        options.compiledFor = compiledFor();
        return options;
    }

    /** As the compiler plugin decides it: `release` before `target`, and its configuration before a property. */
    private String compiledFor() {
        Xpp3Dom compiler = project.getGoalConfiguration(
                "org.apache.maven.plugins", "maven-compiler-plugin", "default-compile", "compile");
        for (String name : new String[] {"release", "target"}) {
            Xpp3Dom configured = compiler == null ? null : compiler.getChild(name);
            String property = "maven.compiler." + name;
            String value = configured != null ? configured.getValue()
                    : session.getUserProperties().getOrDefault(property, project.getProperties().getProperty(property));
            if (value != null && !value.isEmpty()) {
                return value;
            }
        }
        return System.getProperty("java.specification.version");
    }

    private File packaged() throws CheckException {
        File file = output();
        if (!file.isFile()) {
            throw new CheckException(file + " is not built yet: run `mvn verify`, or set `archive`");
        }
        return file;
    }

    private File output() {
        File file = project.getArtifact().getFile();
        if (file != null && file.isFile()) {
            return file;
        }
        // The goal was called on its own, after an earlier build.
        String name = project.getBuild().getFinalName() + "." + project.getPackaging();
        return new File(project.getBuild().getDirectory(), name);
    }
}
