package wholoads.plugin;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import wholoads.plugin.Report.Edit;
import wholoads.plugin.Report.Finding;
import wholoads.plugin.Report.Fix;
import wholoads.plugin.Report.Side;

/** Shows findings at the lines of the build's files. */
final class Summary {
    private final Build build;
    private final List<Dependency> dependencies;

    Summary(Build build, List<Dependency> dependencies) {
        this.build = build;
        this.dependencies = dependencies;
    }

    void show(Report report) {
        for (Finding finding : report.findings) {
            if (finding.severity.equals("error")) {
                build.error(describe(finding));
            } else if (finding.severity.equals("warning")) {
                build.warn(describe(finding));
            }
        }
    }

    /** The words with which the build fails. They are the last that the user sees, so they hold the first fix. */
    static String failure(Report report) {
        if (report.findings.isEmpty()) {
            return "wholoads fails the check";
        }
        Finding first = report.findings.get(0);
        String fix = first.fixes.isEmpty() ? "" : "; fix: " + first.fixes.get(0).title;
        return printable("wholoads: " + first.title + fix);
    }

    private String describe(Finding finding) {
        List<String> lines = new ArrayList<>();
        lines.add(placeOf(finding) + ": " + finding.severity + "[" + finding.rule + "]: " + finding.title);
        if (!finding.fixes.isEmpty()) {
            addFix("fix", finding.fixes.get(0), lines);
        } else if (!finding.notTried.isEmpty()) {
            addFix("not tried", finding.notTried.get(0), lines);
        }
        return lines.stream().map(Summary::printable).collect(Collectors.joining(System.lineSeparator()));
    }

    private void addFix(String label, Fix fix, List<String> lines) {
        lines.add("  " + label + ": " + fix.title);
        String toPaste = build.tool().equals("maven") ? fix.maven : fix.gradle;
        if (toPaste != null) {
            for (String line : toPaste.split("\n")) {
                lines.add("    " + line);
            }
        }
    }

    private String placeOf(Finding finding) {
        for (String module : modulesOf(finding)) {
            Optional<Place> place = build.declarationOf(module);
            if (place.isPresent()) {
                return place.get().toString();
            }
        }
        return build.file().toString();
    }

    /** The dependencies at whose lines a finding may be shown, best first. */
    private List<String> modulesOf(Finding finding) {
        List<String> modules = new ArrayList<>();
        List<Fix> fixes = finding.fixes.isEmpty() ? finding.notTried : finding.fixes;
        if (!fixes.isEmpty()) {
            // The line that pins a version is the one to change, whichever dependency brings the jar in.
            for (Edit edit : fixes.get(0).edits) {
                if (edit.artifact != null) {
                    modules.add(edit.artifact.replaceFirst("^([^:]*:[^:]*):.*", "$1"));
                }
            }
            Optional.ofNullable(fixes.get(0).dependency).ifPresent(modules::add);
        }
        for (Side side : finding.sides) {
            for (Dependency dependency : dependencies) {
                if (side.source != null && dependency.isAt(side.source)) {
                    modules.add(dependency.module());
                    modules.add(dependency.directModule());
                }
            }
        }
        return modules;
    }

    /** Names in a report come from jars, and must not steer the terminal. */
    private static String printable(String line) {
        return line.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
    }
}
