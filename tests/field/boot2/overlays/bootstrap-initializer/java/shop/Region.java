package shop;

import org.apache.commons.lang3.StringUtils;
import org.springframework.boot.BootstrapRegistry;
import org.springframework.boot.BootstrapRegistryInitializer;

public class Region implements BootstrapRegistryInitializer {
    @Override
    public void initialize(BootstrapRegistry registry) {
        String region = StringUtils.defaultIfBlank(System.getProperty("shop.region"), "north");
        registry.register(String.class, BootstrapRegistry.InstanceSupplier.of(region));
    }
}
