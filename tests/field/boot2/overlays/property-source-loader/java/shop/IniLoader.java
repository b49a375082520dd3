package shop;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.ResourcePropertySource;

public class IniLoader implements PropertySourceLoader {
    @Override
    public String[] getFileExtensions() {
        return StringUtils.split("ini conf");
    }

    @Override
    public List<PropertySource<?>> load(String name, Resource resource) throws IOException {
        return Collections.singletonList(new ResourcePropertySource(name, resource));
    }
}
