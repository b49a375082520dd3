package wholoads.gradle;

import java.util.Collections;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.tasks.TaskContainer;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.bundling.AbstractArchiveTask;

/** Adds the task {@code wholoads}, and has {@code check} run it, in a project that builds a WAR or a Boot jar. */
public final class WholoadsPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        TaskContainer tasks = project.getTasks();
        DirectoryProperty buildFolder = project.getLayout().getBuildDirectory();
        TaskProvider<WholoadsTask> wholoads = tasks.register("wholoads", WholoadsTask.class, task -> {
            task.setGroup("verification");
            task.setDescription("Says what will fail to load or link once the application is deployed.");
            task.getFailOn().convention("error");
            task.getReports().convention(buildFolder.dir("reports/wholoads"));
            task.getArchive().convention(
                    project.provider(() -> packaging(tasks)).flatMap(AbstractArchiveTask::getArchiveFile));
        });
        Object ifPackaged = project.provider(
                () -> packaging(tasks) == null ? Collections.emptyList() : Collections.singleton(wholoads));
        project.getPluginManager().withPlugin("java", java -> tasks.named("check", it -> it.dependsOn(ifPackaged)));
    }

    /** Spring Boot's plugin packs the application in a task of its own, and leaves a plain archive to {@code war}. */
    private static AbstractArchiveTask packaging(TaskContainer tasks) {
        for (String name : new String[] {"bootWar", "war", "bootJar"}) {
            Object task = tasks.findByName(name);
            if (task instanceof AbstractArchiveTask && ((AbstractArchiveTask) task).getEnabled()) {
                return (AbstractArchiveTask) task;
            }
        }
        return null;
    }
}
