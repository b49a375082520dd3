package wholoads.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.InputLocation;
import org.apache.maven.model.InputSource;
import org.apache.maven.project.MavenProject;
import wholoads.plugin.Place;

/** Finds the lines at which a project's poms declare dependencies. */
final class Declarations {
    private final List<Dependency> declared = new ArrayList<>();
    /** The poms that the user can edit. A parent from a repository has no file. */
    private final Set<File> ownPoms = new HashSet<>();

    Declarations(MavenProject project) {
        declared.addAll(project.getDependencies());
        if (project.getDependencyManagement() != null) {
            declared.addAll(project.getDependencyManagement().getDependencies());
        }
        for (MavenProject ancestor = project; ancestor != null; ancestor = ancestor.getParent()) {
            if (ancestor.getFile() != null) {
                ownPoms.add(ancestor.getFile().getAbsoluteFile());
            }
        }
    }

    /** The line of the {@code artifactId} of a dependency, or else of a managed one. */
    Optional<Place> find(String module) {
        for (Dependency dependency : declared) {
            InputLocation location = dependency.getLocation("artifactId");
            boolean isIt = module.equals(dependency.getGroupId() + ":" + dependency.getArtifactId());
            InputSource source = location == null ? null : location.getSource();
            if (isIt && source != null && source.getLocation() != null) {
                File pom = new File(source.getLocation()).getAbsoluteFile();
                if (ownPoms.contains(pom)) {
                    return Optional.of(new Place(pom, location.getLineNumber()));
                }
            }
        }
        return Optional.empty();
    }
}
