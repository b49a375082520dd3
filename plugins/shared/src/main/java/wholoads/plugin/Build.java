package wholoads.plugin;

import java.io.File;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** What a check needs of Maven or Gradle. */
public interface Build {
    /** The language in which fixes are written: {@code maven}, {@code gradle} or {@code gradle-kotlin}. */
    String tool();

    /** The pom or build script. */
    File file();

    /** The resolved dependencies, without those of tests. */
    List<Dependency> dependencies() throws CheckException;

    /** The wholoads binary with this classifier, from the build's repositories. */
    File resolveBinary(String classifier) throws CheckException;

    /** Downloads an artifact with its pom and dependencies, and says whether that worked. */
    boolean fetch(String coordinates);

    /** The folders in which resolved artifacts lie. */
    Collection<File> repositories();

    /** Where the project's own files declare {@code group:name}. */
    Optional<Place> declarationOf(String module);

    void info(String text);

    void warn(String text);

    void error(String text);
}
