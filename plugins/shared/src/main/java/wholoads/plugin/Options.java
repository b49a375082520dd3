package wholoads.plugin;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** What the user's configuration of a plugin comes to. A field that is null was not set. */
public final class Options {
    public File archive;
    public File reports;
    public File executable;
    public String java;
    public String tomcat;
    public String failOn = "error";
    public List<String> arguments = new ArrayList<>();
    /** The release that the build compiles for, as in {@code 1.8} or {@code 17}. */
    public String compiledFor;
}
