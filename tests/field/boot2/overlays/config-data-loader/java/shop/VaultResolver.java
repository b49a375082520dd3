package shop;

import java.util.Collections;
import java.util.List;
import org.springframework.boot.context.config.ConfigDataLocation;
import org.springframework.boot.context.config.ConfigDataLocationResolver;
import org.springframework.boot.context.config.ConfigDataLocationResolverContext;
import org.springframework.boot.context.config.ConfigDataResource;

public class VaultResolver implements ConfigDataLocationResolver<VaultResolver.Vault> {
    public static class Vault extends ConfigDataResource {}

    @Override
    public boolean isResolvable(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return location.hasPrefix("vault:");
    }

    @Override
    public List<Vault> resolve(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return Collections.singletonList(new Vault());
    }
}
