package shop;

import jakarta.ws.rs.core.Application;
import java.util.Set;

public class ShopApplication extends Application {
    @Override
    public Set<Class<?>> getClasses() {
        return Set.of(ProductResource.class);
    }
}
