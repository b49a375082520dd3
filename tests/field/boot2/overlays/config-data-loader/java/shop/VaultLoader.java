package shop;

import java.util.Collections;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.context.config.ConfigDataLoader;
import org.springframework.boot.context.config.ConfigDataLoaderContext;
import org.springframework.core.env.MapPropertySource;

public class VaultLoader implements ConfigDataLoader<VaultResolver.Vault> {
    @Override
    public ConfigData load(ConfigDataLoaderContext context, VaultResolver.Vault vault) {
        Map<String, Object> values = Collections.singletonMap("shop.featured", StringUtils.trim(" green teapot "));
        return new ConfigData(Collections.singleton(new MapPropertySource("vault", values)));
    }
}
