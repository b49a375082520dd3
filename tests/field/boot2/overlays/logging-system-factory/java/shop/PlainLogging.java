package shop;

import org.apache.commons.lang3.StringUtils;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.logging.LoggingSystemFactory;
import org.springframework.boot.logging.java.JavaLoggingSystem;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

@Order(Ordered.HIGHEST_PRECEDENCE)
public class PlainLogging implements LoggingSystemFactory {
    @Override
    public LoggingSystem getLoggingSystem(ClassLoader loader) {
        return StringUtils.isBlank(System.getProperty("shop.plain-logging")) ? null : new JavaLoggingSystem(loader);
    }
}
