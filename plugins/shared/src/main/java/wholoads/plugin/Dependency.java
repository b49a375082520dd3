package wholoads.plugin;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** An entry of the file that {@code --dependencies} reads. The fields have the names of its JSON. */
public final class Dependency {
    private final String artifact;
    private final String file;
    private final String scope;
    private final List<String> via;

    /**
     * Describes a resolved artifact.
     *
     * @param artifact {@code group:name:version}
     * @param file its jar, or null if it has none
     * @param scope {@code compile}, {@code runtime} or {@code provided}
     * @param via the artifacts from the direct dependency down to the one that asks for this one
     */
    public Dependency(String artifact, File file, String scope, List<String> via) {
        this.artifact = artifact;
        this.file = file == null ? null : file.getAbsolutePath();
        this.scope = scope;
        this.via = new ArrayList<>(via);
    }

    /** Its {@code group:name}. */
    String module() {
        return withoutVersion(artifact);
    }

    /** The {@code group:name} of the direct dependency that brings it in, which may be itself. */
    String directModule() {
        return withoutVersion(via.isEmpty() ? artifact : via.get(0));
    }

    /** Whether a path that a report gives, such as {@code shop.war!/WEB-INF/lib/a.jar}, names its jar. */
    boolean isAt(String source) {
        return file != null && source.endsWith("/" + new File(file).getName());
    }

    private static String withoutVersion(String coordinates) {
        return coordinates.substring(0, coordinates.lastIndexOf(':'));
    }
}
