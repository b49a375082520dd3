package wholoads.plugin;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** The parts of docs/schemas/check.json that a plugin reads. */
final class Report {
    List<Finding> findings = new ArrayList<>();
    List<String> wanted = new ArrayList<>();

    static Report read(File file) throws CheckException, IOException {
        Gson gson = new GsonBuilder().setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES).create();
        try (Reader reader = Files.newBufferedReader(file.toPath())) {
            Report report = gson.fromJson(reader, Report.class);
            if (report == null) {
                throw new CheckException(file + " is empty");
            }
            return report;
        } catch (JsonParseException mistake) {
            throw new CheckException(file + " is not a report of wholoads", mistake);
        }
    }

    static final class Finding {
        String rule;
        String severity;
        String title;
        List<Side> sides = new ArrayList<>();
        List<Fix> fixes = new ArrayList<>();
        List<Fix> notTried = new ArrayList<>();
    }

    static final class Side {
        String source;
    }

    static final class Fix {
        String title;
        String maven;
        String gradle;
        String dependency;
        List<Edit> edits = new ArrayList<>();
    }

    static final class Edit {
        /** What it adds, as {@code group:artifact:version}. */
        String artifact;
    }
}
