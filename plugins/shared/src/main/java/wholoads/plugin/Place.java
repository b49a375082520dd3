package wholoads.plugin;

import java.io.File;

/** A line of a build's file. */
public final class Place {
    private final File file;
    private final int line;

    /** The line is counted from 1. */
    public Place(File file, int line) {
        this.file = file;
        this.line = line;
    }

    /** As a compiler writes it, which IDEs and CI servers turn into a link. */
    @Override
    public String toString() {
        return file + ":" + line;
    }
}
